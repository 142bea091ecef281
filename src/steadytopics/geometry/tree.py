"""Groups of points at every scale: many small ones, merged a few at a time by Ward's rule.

Points may change group after each merge. That mends early mistakes, so a small change to the collection
seldom changes the groups.
"""

from collections.abc import Iterator

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.inference.products import products, row_lengths, sparse_product, unit_rows

LEAVES = 240
LEAVES_TO_A_GROUP = 3
MERGED_AT_ONCE = 0.1
_ROUNDS_BETWEEN_MERGES = 2
_LAST_ROUNDS = 10


def membership(groups: np.ndarray, count: int = 0) -> csr_array:
    """(groups, documents), with a one where a document is in a group. Group -1 stands for none."""
    rows = np.flatnonzero(groups >= 0)
    shape = max(count, groups.max(initial=-1) + 1), len(groups)
    return csr_array((np.ones(len(rows), float32), (groups[rows], rows)), shape)


def sums_by(groups: np.ndarray, points: np.ndarray, count: int = 0) -> np.ndarray:
    return sparse_product(membership(groups, count), points)


def centres_of(groups: np.ndarray, points: np.ndarray, count: int = 0) -> np.ndarray:
    return unit_rows(sums_by(groups, points, count))


def polished(points: np.ndarray, groups: np.ndarray, rounds: int = _LAST_ROUNDS) -> np.ndarray:
    """Move each point to the nearest centre, again and again, unless that would empty a group."""
    count = groups.max() + 1
    for _ in range(rounds):
        nearest = products(points, centres_of(groups, points)).argmax(axis=1)
        while len(emptied := np.flatnonzero(np.bincount(nearest, minlength=count) == 0)):
            nearest = np.where(np.isin(groups, emptied), groups, nearest)
        if np.array_equal(nearest, groups):
            break
        groups = nearest
    return groups


def cuts(points: np.ndarray, fewest: int = 1) -> Iterator[np.ndarray]:
    """Each point's group, with ever fewer groups, down to `fewest`. Points must be in an arbitrary order."""
    leaves = min(len(points), max(LEAVES, LEAVES_TO_A_GROUP * fewest))
    groups = products(points, points[:leaves]).argmax(axis=1)
    groups[:leaves] = np.arange(leaves)
    while True:
        groups = polished(points, groups, _ROUNDS_BETWEEN_MERGES)
        yield groups
        count = groups.max() + 1
        if count <= fewest:
            return
        groups = _merged(points, groups, min(count - fewest, max(1, int(MERGED_AT_ONCE * count))))


def grouped(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's group, of `count`."""
    *_, groups = cuts(points, count)
    return polished(points, groups)


def silhouette(points: np.ndarray, groups: np.ndarray) -> float:
    """Rousseeuw's mean silhouette on squared distances, whose means follow from the centres alone."""
    sizes = np.bincount(groups)
    squares = np.square(row_lengths(points)).astype(float)
    means = sums_by(groups, points) / sizes[:, None].astype(float32)
    distances = squares[:, None] + np.bincount(groups, squares) / sizes - 2 * products(points, means)
    own = np.arange(len(points)), groups
    inside = distances[own] * (sizes / np.maximum(sizes - 1, 1))[groups]
    distances[own] = np.inf
    outside = distances.min(axis=1)
    return float(np.mean((sizes[groups] > 1) * (outside - inside) / np.maximum(outside, inside).clip(1e-4)))


def _merged(points: np.ndarray, groups: np.ndarray, merges: int) -> np.ndarray:
    """Join the pairs of groups that add least to the squared error, each group at most once."""
    sizes = np.bincount(groups).astype(float32)
    means = sums_by(groups, points) / sizes[:, None]
    squares = np.square(row_lengths(means))
    costs = (np.add.outer(squares, squares) - 2 * products(means, means)) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    hosts, partners, taken = np.arange(len(sizes)), costs.argmin(axis=1), set[int]()
    for one in np.argsort(costs.min(axis=1), kind="stable")[: 2 * merges].tolist():
        if len(taken) < 2 * merges and taken.isdisjoint(pair := (one, int(partners[one]))):
            hosts[max(pair)] = min(pair)
            taken.update(pair)
    return np.unique(hosts, return_inverse=True)[1][groups]
