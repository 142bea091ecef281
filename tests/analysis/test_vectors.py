from dataclasses import replace
from math import log

import numpy as np
import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from steadytopics.analysis.clustering import cluster, cluster_similarity
from steadytopics.analysis.vectors import (
    AXES,
    DEFAULT_KIND,
    KINDS,
    VectorSpace,
    nearest,
    probability_sums,
    row_lengths,
)
from steadytopics.errors import SteadyTopicsError

GROUPS, GROUP_WORDS, DOCUMENTS, TOPICS = 6, 20, 240, 2
GROUP_OF = np.arange(DOCUMENTS) % GROUPS
EMPTY = 7


def fitted(counts):
    return planted.fitted(csr_array(counts), TOPICS)


@pytest.fixture(scope="module")
def state():
    """Six groups of documents, each with favourite words of its own, under a model of only two topics."""
    favourite = np.arange(GROUPS * GROUP_WORDS) // GROUP_WORDS == GROUP_OF[:, None]
    counts = np.random.default_rng(0).poisson(np.where(favourite, 0.8, 0.05))
    counts[EMPTY] = 0
    return fitted(counts)


def test_probability_sums_match_a_case_worked_by_hand():
    probabilities = np.array([[0.5, 0.1], [0.3, 0.2], [0.2, 0.7]], np.float32)
    counts = csr_array([[3, 0, 1], [0, 2, 0], [0, 0, 0]])
    expected = [[1.2 * log(2), 0.9 * log(2)], [0.3 * log(3), 0.2 * log(3)], [0, 0]]
    np.testing.assert_allclose(probability_sums(counts, probabilities), expected, rtol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_document_without_words_gets_zeros(state, kind):
    vectors = VectorSpace(state).vectors(kind)
    assert vectors.dtype == np.float32
    assert vectors.shape == (DOCUMENTS, TOPICS + AXES * (kind == DEFAULT_KIND))
    assert np.isfinite(vectors).all()
    assert np.flatnonzero(~vectors.any(axis=1)).tolist() == [EMPTY]


@pytest.mark.parametrize("kind", ["context-sums", "unit-proportions", "unit-sums"])
def test_unit_kinds_have_length_one(state, kind):
    np.testing.assert_allclose(np.delete(row_lengths(VectorSpace(state).vectors(kind)), EMPTY), 1, rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[3], [EMPTY], [200, 3, EMPTY, 3, 41], []])
def test_a_text_gets_the_same_vector_stored_alone_or_in_a_batch(state, kind, rows):
    space = VectorSpace(state)
    outside = space.vectors(kind, state.tokens.counts[np.array(rows, int)])
    np.testing.assert_array_equal(outside, space.vectors(kind)[rows])


def test_default_vectors_ignore_row_order_and_copies(state):
    rows = np.random.default_rng(1).permutation(np.r_[:DOCUMENTS, [5] * 50])
    shuffled = replace(state, tokens=state.tokens.take(rows), mixtures=state.mixtures[rows])
    np.testing.assert_array_equal(
        VectorSpace(shuffled).vectors(DEFAULT_KIND), VectorSpace(state).vectors(DEFAULT_KIND)[rows]
    )


def test_default_vectors_separate_more_groups_than_there_are_topics(state):
    def similarity(kind):
        vectors = VectorSpace(state).vectors(kind)
        return cluster_similarity(
            GROUP_OF, cluster(vectors, vectors.any(axis=1), GROUPS, 0, state.tokens.keys)
        )

    assert similarity(DEFAULT_KIND) > 0.98
    assert similarity("proportions") < 0.7


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("counts", [[[2, 1]], [[2, 1], [2, 1]], [[2, 1, 0], [0, 1, 0], [0, 0, 0]]])
def test_default_vectors_of_tiny_collections_are_finite(counts):
    assert np.isfinite(VectorSpace(fitted(np.array(counts))).vectors(DEFAULT_KIND)).all()


def test_an_unknown_kind_is_refused_with_the_choices(state):
    with pytest.raises(SteadyTopicsError, match=r"'lsa'.*unit-sums"):
        VectorSpace(state).vectors("lsa")


def test_nearest_words_belong_to_the_same_group(state):
    words, _ = VectorSpace(state).nearest_words(GROUP_WORDS, GROUP_WORDS - 1)
    assert sorted(words) == list(range(GROUP_WORDS + 1, 2 * GROUP_WORDS))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(arrays(np.int8, (12, 3), elements=st.integers(-3, 3)), st.integers(1, 15))
def test_nearest_gives_the_highest_cosines(table, count):
    vectors = table.astype(np.float32)
    query = vectors[0]
    cosines = {
        row: vector @ query / np.linalg.norm(vector) / np.linalg.norm(query)
        for row, vector in enumerate(vectors)
        if row and vector.any() and query.any()
    }
    rows, similarities = nearest(vectors, query, count, exclude=0)
    assert len(set(rows)) == len(rows)
    np.testing.assert_allclose(similarities, sorted(cosines.values(), reverse=True)[:count], atol=1e-6)
    np.testing.assert_allclose(similarities, [cosines[row] for row in rows], atol=1e-6)


def test_nearest_leaves_kept_lengths_as_they_were():
    vectors = np.array([[1, 0], [2, 0], [1, 1]], np.float32)
    lengths = row_lengths(vectors)
    assert nearest(vectors, vectors[0], 3, [0, 1], lengths=lengths)[0].tolist() == [2]
    assert nearest(vectors, vectors[0], 3, [], lengths=lengths)[0].tolist() == [0, 1, 2]


def test_nearest_refuses_to_list_none():
    with pytest.raises(SteadyTopicsError, match="at least one"):
        nearest(np.eye(2), np.ones(2), 0)
