"""The documents that show a topic best: typical, substantial, and not repeats of each other."""

from itertools import islice, pairwise

import numpy as np

from steadytopics.stability.state import State

REPRESENTATIVES = 5
_CANDIDATES = 60
_TOO_ALIKE = 0.6  # Shared words, as a part of the shorter document's.


def representatives(state: State, keywords: list[np.ndarray]) -> list[list[int]]:
    """Rows for each topic, best first."""
    sizes = state.tokens.sizes
    substance = np.minimum(1, sizes / np.median(sizes[sizes > 0]))
    # Repeats have no sampled tokens, which leaves each text's first copy to speak for it.
    promise = state.mixtures[np.arange(len(sizes)), state.labels] * substance * (state.tokens.lengths > 0)
    order = np.lexsort((state.tokens.keys, -promise, state.labels))
    starts = np.searchsorted(state.labels[order], np.arange(state.topic_count + 1))

    candidates = [order[first:last][:_CANDIDATES] for first, last in pairwise(starts)]
    counts = state.tokens.take(np.concatenate(candidates)).counts
    all_bags = (counts.indices[first:last] for first, last in pairwise(counts.indptr))

    chosen = []
    for rows, words in zip(candidates, keywords, strict=True):
        bags = list(islice(all_bags, len(rows)))
        is_keyword = np.zeros(counts.shape[1], bool)
        is_keyword[words] = True
        coverage = np.array([np.count_nonzero(is_keyword[bag]) for bag in bags])
        # A very long document has every keyword without being about any.
        density = (1 + coverage) / sizes[rows] ** 0.25
        picked: dict[int, set[int]] = {}
        for index in np.argsort(-promise[rows] * density, kind="stable"):
            bag = set(bags[index].tolist())
            if all(len(bag & other) <= _TOO_ALIKE * min(len(bag), len(other)) for other in picked.values()):
                picked[int(rows[index])] = bag
            if len(picked) == REPRESENTATIVES:
                break
        chosen.append(list(picked))
    return chosen
