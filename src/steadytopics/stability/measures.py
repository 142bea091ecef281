"""How much of one model survives in another (Yang et al. 2016, section 2). All are shares from 0 to 1.

Topics must carry the same numbers in both models: `alignment` arranges that for unrelated ones.
"""

from collections.abc import Collection, Hashable, Mapping

import numpy as np

from steadytopics.stability.labels import UNASSIGNED


def overlap(before: np.ndarray, after: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many items have each pair of labels, among those that have both."""
    both = (before != UNASSIGNED) & (after != UNASSIGNED)
    cells = before[both].astype(np.int64) * shape[1] + after[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def alignment(similarity: np.ndarray) -> np.ndarray:
    """For each column, the row that the Hungarian algorithm pairs it with.

    Columns left over get numbers past the last row, so they match nothing.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and most runs never align.

    rows, columns = linear_sum_assignment(similarity, maximize=True)
    partners = np.full(similarity.shape[1], -1)
    partners[columns] = rows
    spare = partners < 0
    partners[spare] = len(similarity) + np.arange(spare.sum())
    return partners


def best_matches(shared: np.ndarray) -> np.ndarray:
    """For each row of an `overlap`, the F1 score of the column that is most like it."""
    sizes = np.add.outer(shared.sum(axis=1), shared.sum(axis=0))
    return (2 * shared / np.maximum(sizes, 1)).max(axis=1)


def document_stability(before: np.ndarray, after: np.ndarray) -> float:
    """S_d (equation 1): the share of labelled documents that keep their label."""
    labelled = before != UNASSIGNED
    return float(np.mean(before[labelled] == after[labelled])) if labelled.any() else 1.0


def keyword_stability(
    before: Mapping[int, Collection[Hashable]], after: Mapping[int, Collection[Hashable]]
) -> float:
    """S_k (equation 2): the share of each topic's keywords that are still its keywords."""
    kept = sum(len(set(items) & set(after.get(topic, ()))) for topic, items in before.items())
    total = sum(map(len, before.values()))
    return kept / total if total else 1.0


def token_stability(before: np.ndarray, after: np.ndarray) -> float:
    """S_t (equation 3): the share of tokens that keep their topic."""
    return np.count_nonzero(before == after) / len(before) if len(before) else 1.0


def representative_stability(before: np.ndarray, after: np.ndarray, representative: np.ndarray) -> float:
    """The share of the documents that represented a topic which are still found under it.

    This stands in for the task in the paper's user study: finding an article again.
    """
    return document_stability(before[representative], after[representative])
