"""The documents that show a topic best: typical, substantial, and not repeats of each other."""

from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np
from scipy.sparse import csr_array

from steadytopics.stability.state import State

REPRESENTATIVES = 5
_CANDIDATES = 60
_TOO_ALIKE = 0.6  # Shared words, as a part of the shorter document's.


def representatives(state: State, keywords: list[np.ndarray]) -> list[list[int]]:
    """Rows for each topic, best first."""
    # Repeats have no sampled tokens, which leaves each text's first copy to speak for it.
    promise = _promise(state, np.arange(len(state.tokens))) * (state.tokens.lengths > 0)
    order = np.lexsort((state.tokens.keys, -promise, state.labels))
    starts = np.searchsorted(state.labels[order], np.arange(state.topic_count + 1))
    candidates = [order[first:last][:_CANDIDATES] for first, last in pairwise(starts)]
    bags = iter(_bags(state.tokens.take(np.concatenate(candidates)).counts))
    return [
        _varied(rows, promise[rows], list(islice(bags, len(rows))), words)
        for rows, words in zip(candidates, keywords, strict=True)
    ]


def best_among(state: State, rows: np.ndarray, words: np.ndarray) -> list[int]:
    """Those of `rows` that best show their topic, and `words` in it."""
    promise = _promise(state, rows)
    best = np.lexsort((state.tokens.keys[rows], -promise))[:_CANDIDATES]
    return _varied(rows[best], promise[best], list(_bags(state.tokens.take(rows[best]).counts)), words)


def _promise(state: State, rows: np.ndarray) -> np.ndarray:
    sizes = state.tokens.sizes[rows]
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 1
    return state.mixtures[rows, state.labels[rows]] * np.minimum(1, sizes / usual)


def _bags(counts: csr_array) -> Iterable[set[int]]:
    return (set(counts.indices[first:last].tolist()) for first, last in pairwise(counts.indptr))


def _varied(rows: np.ndarray, promise: np.ndarray, bags: list[set[int]], words: np.ndarray) -> list[int]:
    wanted = set(words.tolist())
    # A very long document has every keyword without being about any.
    density = np.array([(1 + len(bag & wanted)) / max(len(bag), 1) ** 0.25 for bag in bags])
    picked: dict[int, set[int]] = {}
    for index in np.argsort(-promise * density, kind="stable"):
        bag = bags[index]
        if all(len(bag & other) <= _TOO_ALIKE * min(len(bag), len(other)) for other in picked.values()):
            picked[int(rows[index])] = bag
        if len(picked) == REPRESENTATIVES:
            break
    return list(picked)
