from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.metrics import silhouette_score

from steadytopics.analysis.clustering import (
    cluster,
    cluster_keywords,
    cluster_similarity,
    continued,
    matched_table,
    typical_documents,
)
from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.tree import silhouette
from steadytopics.inference.kernels import using_threads
from steadytopics.stability.labels import UNASSIGNED

quickly = settings(max_examples=40, deadline=None, derandomize=True)
labellings = arrays(np.int32, 20, elements=st.integers(UNASSIGNED, 3))

# The two halves of Table 1 in Cai et al. (2016): passages down, clusters across.
BY_PROPORTIONS = [
    [160, 0, 0, 0, 0, 20, 1, 2],
    [6, 5, 101, 1, 0, 69, 0, 0],
    [0, 1, 186, 0, 1, 1, 0, 0],
    [11, 7, 21, 1, 1, 139, 5, 1],
    [1, 0, 1, 1, 173, 3, 5, 0],
    [0, 0, 1, 0, 0, 179, 0, 1],
    [0, 0, 0, 0, 1, 1, 185, 1],
    [1, 0, 164, 0, 1, 20, 0, 1],
]
BY_SUMS = [
    [180, 0, 0, 1, 0, 1, 1, 0],
    [0, 176, 0, 0, 0, 6, 0, 0],
    [0, 1, 182, 0, 0, 5, 1, 0],
    [0, 0, 0, 179, 1, 6, 0, 0],
    [0, 0, 0, 0, 180, 4, 0, 0],
    [0, 1, 0, 0, 0, 179, 1, 0],
    [0, 0, 0, 0, 1, 1, 186, 0],
    [0, 0, 2, 0, 0, 4, 0, 181],
]


def blobs(sizes, spread=0.1):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(0, spread, (len(groups), len(sizes)))
    return (np.eye(len(sizes))[groups] + noise).astype(np.float32), groups


def clustered(vectors, clusters, seed=0):
    keys = np.array([hash(tuple(row)) % 2**64 for row in vectors.tolist()], np.uint64)
    return cluster(vectors, vectors.any(axis=1), clusters, seed, keys)


@pytest.mark.parametrize("clusters", [4, "auto"])
def test_clusters_are_found_and_numbered_from_the_largest(clusters):
    vectors, groups = blobs([10, 30, 5, 20])
    vectors[0] = 0
    expected = np.array([2, 0, 3, 1])[groups]
    expected[0] = UNASSIGNED
    labels = clustered(vectors, clusters)
    assert labels.dtype == np.int32
    np.testing.assert_array_equal(labels, expected)


def test_the_seed_matters_but_row_order_and_threads_do_not():
    vectors, _ = blobs([60] * 5, spread=2)
    order = np.random.default_rng(1).permutation(len(vectors))
    with using_threads(1):
        labels = clustered(vectors, 18)
    with using_threads(3):
        np.testing.assert_array_equal(clustered(vectors[order], 18), labels[order])
    assert cluster_similarity(labels, clustered(vectors, 18, seed=1)) < 1


@quickly
@given(arrays(np.int8, (10, 2), elements=st.integers(1, 3)), st.data())
def test_every_cluster_asked_for_has_documents_and_copies_stay_together(table, data):
    distinct = len(np.unique(table, axis=0))
    clusters = data.draw(st.integers(1, distinct))
    labels = clustered(table.astype(np.float32), clusters)
    assert set(labels) == set(range(clusters))
    assert len(np.unique(np.column_stack([table, labels]), axis=0)) == distinct


@pytest.mark.parametrize("clusters", [0, -1, 3, 1.5, "many"])
def test_an_impossible_count_is_refused_with_the_possible_ones(clusters):
    with pytest.raises(SteadyTopicsError, match="Ask for 1 to 2"):
        clustered(np.array([[1, 0], [1, 0], [0, 1], [0, 0]], np.float32), clusters)


def test_documents_without_words_cannot_be_clustered():
    with pytest.raises(SteadyTopicsError, match="No document has any usable words"):
        clustered(np.zeros((3, 2), np.float32), "auto")


def test_copies_of_one_text_make_one_cluster():
    assert clustered(np.ones((3, 2), np.float32), "auto").tolist() == [0, 0, 0]


def test_silhouette_agrees_with_scikit_learn():
    vectors, groups = blobs([12, 1, 7], spread=0.6)
    expected = silhouette_score(vectors, groups, metric="sqeuclidean")
    assert silhouette(vectors, groups) == pytest.approx(expected, abs=1e-5)


def test_typical_documents_are_central_and_never_copies():
    vectors = np.array([[9], [4], [4], [0], [5], [4], [7]], np.float32)
    labels = np.array([0, 0, 0, 0, 0, UNASSIGNED, 2])
    assert [rows.tolist() for rows in typical_documents(vectors, labels, 3)] == [[1, 4, 3], [], [6]]


def test_keywords_set_a_cluster_apart():
    counts = csr_array([[5, 3, 1, 0, 0], [5, 2, 0, 0, 0], [5, 0, 0, 1, 0], [5, 0, 0, 2, 0], [0, 0, 0, 0, 9]])
    first, second = cluster_keywords(counts, np.array([0, 0, 1, 1, UNASSIGNED]), 5)
    assert first.tolist() == [1, 2]
    assert second[0] == 3


def test_clusters_keep_their_ids_and_a_vanished_id_is_not_reused():
    earlier = np.array([4, 4, 4, 7, 7, 2, UNASSIGNED, UNASSIGNED, UNASSIGNED])
    labels = np.array([1, 1, 1, 0, 0, 0, 2, 2, UNASSIGNED])
    ids, next_id = continued(labels, earlier, 9)
    assert ids.tolist() == [4, 4, 4, 7, 7, 7, 9, 9, UNASSIGNED]
    assert next_id == 10


@quickly
@given(labellings, labellings)
def test_ids_rename_clusters_and_keep_as_many_documents_as_can_be(labels, earlier):
    ids, next_id = continued(labels, earlier, 6)
    assert len(set(zip(labels, ids, strict=True))) == len(set(labels)) == len(set(ids))
    np.testing.assert_array_equal(ids == UNASSIGNED, labels == UNASSIGNED)
    assert set(ids) <= {UNASSIGNED, *earlier, *range(6, next_id)}
    assert np.sum((ids == earlier) & (ids != UNASSIGNED)) == matched_table(earlier, labels).documents.trace()


@pytest.mark.parametrize(("table", "published"), [(BY_PROPORTIONS, 0.60), (BY_SUMS, 0.98)])
def test_similarity_of_the_papers_table_is_as_published(table, published):
    groups, labels = np.divmod(np.repeat(np.arange(64), np.ravel(table)), 8)
    assert cluster_similarity(groups, (labels + 3) % 8) == pytest.approx(published, abs=0.006)


@quickly
@given(labellings, labellings)
def test_similarity_is_that_of_the_best_pairing(a, b):
    both = (a != UNASSIGNED) & (b != UNASSIGNED)
    best = max(np.sum(np.array(pairing)[a[both]] == b[both]) for pairing in permutations(range(4)))
    assert cluster_similarity(a, b) == cluster_similarity(b, a) == best / max(both.sum(), 1)


def test_a_group_without_a_cluster_comes_last_in_the_matched_table():
    table = matched_table(np.array([0, 1, 1, 2, 2, 2]), np.array([5, 5, 5, 3, 3, UNASSIGNED]))
    assert table.groups.tolist() == [1, 2, 0]
    assert table.clusters.tolist() == [5, 3]
    assert table.documents.tolist() == [[2, 0], [0, 2], [1, 0]]
