import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from steadytopics.stability import measures
from steadytopics.stability.constraints import random_links
from steadytopics.stability.labels import UNASSIGNED, labels_of, relabelled, topic_mass


def test_a_label_is_the_topic_that_a_document_has_the_largest_part_of():
    mixtures = np.array([[0.9, 0.1], [0.7, 0.3], [0.95, 0.05], [0.5, 0.5]], np.float32)
    has_words = np.array([True, True, True, False])
    # Masses are 3.05 and 0.95, and 0.3 / 0.95 beats 0.7 / 3.05.
    assert labels_of(mixtures, topic_mass(mixtures), has_words).tolist() == [0, 1, 0, UNASSIGNED]


def test_the_three_stabilities_of_a_small_case():
    assert measures.document_stability(np.array([0, 0, 1, 2, UNASSIGNED]), np.array([0, 1, 1, 2, 0])) == 0.75
    assert measures.keyword_stability({0: "abcd", 1: "efgh"}, {0: "dcbx", 1: "axyz"}) == 3 / 8
    assert measures.token_stability(np.array([0, 1, 1, 0, 2]), np.array([0, 1, 0, 1, 1])) == 0.4


@settings(derandomize=True)
@given(st.permutations(range(6)))
def test_alignment_undoes_any_renumbering(order):
    before = np.arange(60) % 6
    after = np.array(order)[before]
    partners = measures.alignment(measures.overlap(before, after, (6, 6)))
    np.testing.assert_array_equal(relabelled(after, partners), before)


def test_alignment_is_best_overall_and_leaves_extra_topics_unmatched():
    assert measures.alignment(np.array([[5, 4, 0], [4, 0, 1]])).tolist() == [1, 0, 2]


def test_random_links_follow_the_labels():
    labels = np.arange(50) % 3
    links = random_links(labels, np.arange(10, 50), 500, np.random.default_rng(0))
    pairs = np.concatenate([links.must, links.cannot])
    assert len(pairs) == 500
    assert pairs.min() >= 10 and (pairs[:, 0] != pairs[:, 1]).all()
    assert (np.diff(labels[links.must]) == 0).all() and np.diff(labels[links.cannot]).all()
