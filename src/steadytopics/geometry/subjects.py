"""Sorting some groups of documents into subjects, one to a group."""

from collections.abc import Callable

import numpy as np

from steadytopics.geometry.space import Space
from steadytopics.geometry.tree import membership

# The likeness at which two groups are one subject. It takes more if they would be over the `largest`:
# all that is written in a new age is alike in style, and would make one catch-all topic.
SAME_SUBJECT, SAME_LARGE_SUBJECT = 0.25, 0.75


def sorted_out(
    space: Space,
    halves: Callable[[np.ndarray], np.ndarray],
    groups: list[np.ndarray],
    fewest: float,
    largest: float,
    wanted: int | None,
) -> list[np.ndarray]:
    """Part the groups that hold several subjects, and join those that hold the same. The largest is first.

    There are `wanted` groups in the end, or as many as have `fewest` documents.
    """

    def halved(group: np.ndarray) -> list[np.ndarray]:
        sides = halves(group := np.sort(group))
        return [group[sides == side] for side in (0, 1)]

    def excess(groups: list[np.ndarray]) -> np.ndarray:
        """For each pair, above zero if it is one subject."""
        together = np.add.outer(*[list(map(len, groups))] * 2)
        return likenesses(space, groups) - np.where(together > largest, SAME_LARGE_SUBJECT, SAME_SUBJECT)

    def parts(group: np.ndarray) -> list[np.ndarray]:
        if len(group) < 2 * fewest or min(map(len, two := halved(group))) < fewest:
            return [group]
        return [group] if excess(two)[0, 1] > 0 else parts(two[0]) + parts(two[1])

    groups = [part for group in _competed(space, groups) for part in parts(group)]
    while len(groups) > (wanted or 1) and (pairs := excess(groups)).max() > 0:
        one, other = np.unravel_index(pairs.argmax(), pairs.shape)
        groups[one] = np.append(groups[one], groups[other])
        del groups[other]
    groups.sort(key=len, reverse=True)
    while wanted and 0 < len(groups) < wanted and len(groups[0]) > 1:
        groups = sorted(halved(groups[0]) + groups[1:], key=len, reverse=True)
    return groups[:wanted] if wanted else [group for group in groups if len(group) >= fewest]


def _affinities(space: Space, groups: list[np.ndarray]) -> np.ndarray:
    numbers = np.full(len(space), -1)
    for number, group in enumerate(groups):
        numbers[group] = number
    return space.affinities(membership(numbers))


def _competed(space: Space, groups: list[np.ndarray]) -> list[np.ndarray]:
    """With each of their documents in the group that suits it best."""
    if len(groups) < 2:
        return groups
    documents = np.concatenate(groups)
    best = _affinities(space, groups)[documents].argmax(axis=1)
    return [documents[best == number] for number in np.unique(best)]


def likenesses(space: Space, groups: list[np.ndarray]) -> np.ndarray:
    """For each pair, above the diagonal: their affinity with each other, over that with themselves.

    Both are counted from what any document has, which is much for long texts and little for short ones.
    """
    affinities = _affinities(space, groups)
    means = np.array([affinities[group].mean(axis=0) for group in groups]) - np.median(affinities, axis=0)
    return np.triu((means + means.T) / np.maximum(np.add.outer(means.diagonal(), means.diagonal()), 1e-6), 1)
