import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import planted_counts, tokens_of, word_keys
from scipy.sparse import csr_array

from steadytopics.geometry.contexts import topical_weights
from steadytopics.geometry.floods import floods
from steadytopics.geometry.group_count import choose_count
from steadytopics.geometry.neighbours import nearest_neighbours
from steadytopics.geometry.space import Space
from steadytopics.geometry.subjects import sorted_out
from steadytopics.geometry.tree import cuts, grouped, membership
from steadytopics.inference.products import products, sparse_product, unit_rows
from steadytopics.inference.tokens import compact

sizes = st.integers(1, 70)


@settings(max_examples=40, derandomize=True)
@given(sizes, sizes, sizes)
def test_products_are_right_and_a_row_ignores_its_batch(rows, others, dimensions):
    rng = np.random.default_rng(rows)
    left, right = (rng.normal(size=(count, dimensions)).astype(np.float32) for count in (rows, others))
    np.testing.assert_allclose(products(left, right), left @ right.T, atol=1e-4)
    np.testing.assert_allclose(sparse_product(csr_array(left), right.T), left @ right.T, atol=1e-4)
    np.testing.assert_array_equal(products(left[-1:], right)[0], products(left, right)[-1])


def test_neighbours_are_the_nearest_others():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(150, 7)).astype(np.float32))
    cosines = products(vectors, vectors) - 9 * np.eye(150)
    np.testing.assert_array_equal(nearest_neighbours(vectors, 5), np.argsort(-cosines, axis=1)[:, :5])


@pytest.mark.parametrize("count", [1, 3, 40])
def test_every_group_has_a_point_even_if_the_points_are_the_same(count):
    assert len(set(grouped(np.ones((40, 1), np.float32), count))) == count


def test_the_tree_finds_groups_of_unlike_sizes():
    truth = np.random.default_rng(0).permutation(np.repeat(range(4), [400, 100, 30, 20]))
    points = unit_rows(
        (np.eye(4)[truth] + np.random.default_rng(0).normal(0, 0.08, (550, 4))).astype(np.float32)
    )
    assert len(set(zip(truth, grouped(points, 4), strict=True))) == 4
    counts = [groups.max() + 1 for groups in cuts(points)]
    assert counts == sorted(set(counts), reverse=True) and counts[-1] == 1


def test_a_word_of_one_subject_outweighs_an_equally_common_word_of_none():
    counts, _, mixtures = planted_counts(5, 600, alpha=0.02)
    of_one = mixtures[:, 0] > 0.5
    of_none = np.random.default_rng(0).permutation(of_one)
    counts = compact(csr_array(np.column_stack([counts.toarray(), of_one, of_none])))
    *_, topical, general = topical_weights(counts, word_keys(counts), 16)
    assert topical > 2 * general


def test_an_affinity_leaves_the_document_out_of_its_own_group():
    counts = planted_counts(3, 60)[0]
    space, groups = Space.of(tokens_of(counts), word_keys(counts)), np.arange(60) % 3
    without = np.where(np.arange(60) == 7, -1, groups)
    np.testing.assert_allclose(*(space.affinities(membership(g))[7] for g in (groups, without)), atol=1e-5)


def test_a_flood_is_many_copies_of_a_text_of_some_length_give_or_take_rare_words():
    table = np.zeros((100, 200), int)
    table[:, 100:] = np.eye(100)
    table[:30, :5] = table[30:45, 5:10] = table[45:90, 10:13] = 1
    counts = compact(csr_array(table))
    assert [flood.tolist() for flood in floods(counts, word_keys(counts))] == [list(range(30))]


def test_two_broad_halves_do_not_pass_for_the_only_topics():
    rng = np.random.default_rng(0)
    subjects = rng.integers(16, size=3000)
    parts = 1.3 * np.eye(2)[subjects % 2], np.eye(16)[subjects] + rng.normal(0, 0.28, (3000, 16))
    points, counts = unit_rows(np.hstack(parts).astype(np.float32)), planted_counts(2, 3000, length=1)[0]
    choice = choose_count(tokens_of(counts), word_keys(counts), points)
    assert max(choice.candidates, key=lambda candidate: candidate.separation).topics == 2
    assert choice.count == pytest.approx(16, abs=2)


@pytest.mark.parametrize(
    ("shared", "largest", "sizes"), [(0, 999, [50, 50]), (5, 999, [100]), (5, 80, [50, 50]), (10, 80, [100])]
)
def test_groups_that_share_words_are_one_subject_unless_that_would_be_very_large(shared, largest, sizes):
    rates = np.full((400, 60), 0.02)
    rates[:50, :10] = rates[50:100, 10 - shared : 20 - shared] = rates[100:250, 30:40] = rates[
        250:, 40:50
    ] = 1
    counts = compact(csr_array(np.random.default_rng(0).poisson(rates)))
    space = Space.of(tokens_of(counts), word_keys(counts))
    found = sorted_out(
        space, lambda rows: (rows >= np.median(rows)).astype(int), [np.arange(100)], 30, largest, None
    )
    assert list(map(len, found)) == sizes
