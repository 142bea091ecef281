"""Grouping documents by their vectors, describing the groups, and comparing two groupings."""

from typing import Literal, NamedTuple

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.tree import membership, silhouette
from steadytopics.inference.kernels import in_parallel, kernel
from steadytopics.inference.lanes import LANES, as_lanes, load, spread, store
from steadytopics.inference.noise import rekey, uniform
from steadytopics.inference.products import highest, row_lengths
from steadytopics.inference.weighting import rarities, weighted
from steadytopics.stability.labels import UNASSIGNED, members, relabelled
from steadytopics.stability.measures import alignment, overlap

STARTS = 10
START_DOCUMENTS = 10_000  # The starts compete on this many, and only the winner sees the rest.
MOST_ROUNDS = 100
CANDIDATES = LANES  # Measuring fewer would take just as long.

KEYWORD_RARITY = 0.25

AUTO_MOST_CLUSTERS = 40
AUTO_LEAST_SIZE = 5  # Of the average cluster.
AUTO_DOCUMENTS = 3000
AUTO_STARTS = 3


def cluster(
    vectors: np.ndarray, readable: np.ndarray, clusters: int | Literal["auto"], seed: int, keys: np.ndarray
) -> np.ndarray:
    """Each document's k-means cluster, numbered from the largest; `UNASSIGNED` where it has no words.

    `keys` hashes each document's content, and stands in for row order wherever order would matter.
    """
    rows = np.flatnonzero(readable)
    if not len(rows):
        raise SteadyTopicsError("No document has any usable words to cluster by. Add some that do.")
    rows = rows[np.argsort(keys[rows], kind="stable")]
    points, keys = np.ascontiguousarray(vectors[rows], float32), rekey(keys[rows], seed)
    if clusters == "auto":
        clusters = _best_count(*_thinned(points, keys, AUTO_DOCUMENTS))
    distinct = len(_first_copies(points))
    if not (isinstance(clusters, int | np.integer) and 1 <= clusters <= distinct):
        raise SteadyTopicsError(
            f"Cannot make {clusters!r} clusters of {distinct:,} different documents with words."
            f" Ask for 1 to {distinct:,}, or for auto."
        )
    sample, sample_keys = _thinned(points, keys, max(START_DOCUMENTS, 20 * clusters))
    found, _ = _settled(points, _centres(sample, _k_means(sample, clusters, sample_keys, STARTS)))
    labels = np.full(len(vectors), UNASSIGNED, np.int32)
    labels[rows] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    return labels


def centre_distances(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How far each document is from the centre of its label. Unassigned ones are infinitely far."""
    distances = np.full(len(labels), np.inf, float32)
    for label, centre in enumerate(_centres(vectors, labels)):
        rows = np.flatnonzero(labels == label)
        distances[rows] = row_lengths(vectors[rows] - centre)
    return distances


def typical_documents(vectors: np.ndarray, labels: np.ndarray, count: int) -> list[np.ndarray]:
    """For each label from 0 up, the rows nearest its centre. Copies of a text share a vector: one is kept."""
    typical, distances = [], centre_distances(vectors, labels)
    for label in range(_label_count(labels)):
        rows = np.flatnonzero(labels == label)
        rows = rows[_first_copies(vectors[rows])]
        typical.append(rows[highest(-distances[rows], count)])
    return typical


def cluster_keywords(counts: csr_array, labels: np.ndarray, count: int) -> list[np.ndarray]:
    """For each label from 0 up, the words whose mean weight most exceeds that of the other documents."""
    sums = (membership(labels) @ weighted(counts, rarities(counts, KEYWORD_RARITY))).toarray()
    sizes = members(labels, len(sums))[:, None]
    excess = sums / np.maximum(sizes, 1) - (sums.sum(axis=0) - sums) / np.maximum(sizes.sum() - sizes, 1)
    return [highest(scores, count)[: np.count_nonzero(scores > 0)] for scores in excess]


def continued(labels: np.ndarray, earlier_ids: np.ndarray, next_id: int) -> tuple[np.ndarray, int]:
    """Each document's permanent cluster id, and the next unused one.

    A cluster inherits the id of the earlier one that it is paired with, if they share any document.
    """
    shared = overlap(earlier_ids, labels, (_label_count(earlier_ids), _label_count(labels)))
    ids = alignment(shared)
    new = np.array([partner >= len(shared) or not shared[partner, i] for i, partner in enumerate(ids)], bool)
    ids[new] = next_id + np.arange(new.sum())
    return relabelled(labels, ids), next_id + int(new.sum())


class MatchedTable(NamedTuple):
    groups: np.ndarray  # The group of each row,
    clusters: np.ndarray  # the cluster of each column,
    documents: np.ndarray  # and how many documents they share. Pairs lie on the diagonal.


def matched_table(groups: np.ndarray, labels: np.ndarray) -> MatchedTable:
    """The paper's Table 1. Groups and clusters that found no partner come last."""
    shared = overlap(groups, labels, (_label_count(groups), _label_count(labels)))
    rows, columns = np.flatnonzero(shared.any(axis=1)), np.flatnonzero(shared.any(axis=0))
    partners = alignment(shared[np.ix_(rows, columns)])
    rows = rows[np.argsort(~np.isin(np.arange(len(rows)), partners), kind="stable")]
    columns = columns[np.argsort(partners)]
    return MatchedTable(rows, columns, shared[np.ix_(rows, columns)])


def cluster_similarity(a: np.ndarray, b: np.ndarray) -> float:
    """Sim: the share of documents that paired clusters have in common, among those that both assign."""
    shared = matched_table(a, b).documents
    return float(shared.trace() / max(shared.sum(), 1))


def _label_count(labels: np.ndarray) -> int:
    return int(labels.max(initial=UNASSIGNED)) + 1


def _centres(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    rows = membership(labels)
    return rows @ points / np.maximum(rows.sum(axis=1), 1)[:, None]


def _first_copies(points: np.ndarray) -> np.ndarray:
    """The first row of each distinct point, in an order that depends on the points alone."""
    whole_rows = np.ascontiguousarray(points).view(f"V{points.shape[1] * points.itemsize}")
    return np.unique(whole_rows, return_index=True)[1]


def _thinned(points: np.ndarray, keys: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)
    return points[rows], keys[rows]


def _best_count(points: np.ndarray, keys: np.ndarray) -> int:
    """The number of clusters with the highest silhouette."""
    most = min(AUTO_MOST_CLUSTERS, len(_first_copies(points)), max(2, len(points) // AUTO_LEAST_SIZE))
    return max(
        range(2, most + 1),
        key=lambda count: silhouette(points, _k_means(points, count, keys, AUTO_STARTS)),
        default=1,
    )


def _k_means(points: np.ndarray, clusters: int, keys: np.ndarray, starts: int) -> np.ndarray:
    """The best of several runs. Written here because scikit-learn's sums depend on the thread count."""

    def run(start: int) -> tuple[np.ndarray, float]:
        return _settled(points, _first_centres(points, clusters, rekey(keys, start)))

    return min(in_parallel(run, range(starts)), key=lambda outcome: outcome[1])[0]


def _first_centres(points: np.ndarray, clusters: int, keys: np.ndarray) -> np.ndarray:
    """Greedy k-means++: each is the best of a few points, drawn by their distance from those before."""
    chosen, errors = [], np.full(len(points), np.finfo(float32).max)
    for number in range(clusters):
        # A race of exponential clocks is a weighted draw in which each point keeps its own luck.
        waits = -np.log(uniform(keys, np.array([number], np.uint64)).astype(float) + 2.0**-25)
        candidates = highest(errors / waits, CANDIDATES)
        outcomes = np.minimum(_squared_distances(points, points[candidates]), errors[:, None])
        best = outcomes.sum(axis=0, dtype=float).argmin()
        chosen.append(candidates[best])
        errors = outcomes[:, best]
    return points[chosen]


def _settled(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """Lloyd's algorithm: the labels, and their squared error."""
    rows, labels = np.arange(len(points)), np.full(len(points), UNASSIGNED)
    for _ in range(MOST_ROUNDS):
        distances = _squared_distances(points, centres)
        before, labels = labels, distances.argmin(axis=1)
        errors = distances[rows, labels]
        _fill_empty(labels, errors, len(centres))
        if np.array_equal(before, labels):
            break
        centres = _centres(points, labels)
    return labels, float(errors.sum(dtype=float))


def _fill_empty(labels: np.ndarray, errors: np.ndarray, clusters: int) -> None:
    """Give each cluster that has no points the worst-fitting one that another can spare."""
    for empty in np.flatnonzero(members(labels, clusters) == 0):
        labels[np.where(members(labels, clusters)[labels] > 1, errors, -1).argmax()] = empty


def _squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    columns = as_lanes(centres.T)
    distances = np.empty((len(points), columns.shape[1]), float32)
    _measure(points, columns, distances)
    return distances[:, : len(centres)]


@kernel
def _measure(points: np.ndarray, columns: np.ndarray, distances: np.ndarray) -> None:
    width = columns.shape[1]
    for row in range(len(points)):
        for column in range(0, width, LANES):
            squares = spread(0)
            for dimension in range(points.shape[1]):
                gaps = load(columns, dimension * width + column) - spread(points[row, dimension])
                squares += gaps * gaps
            store(distances, row * width + column, squares)
