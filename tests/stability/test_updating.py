from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from planted import fitted, planted_counts, tokens_of, word_keys

from steadytopics.inference.heldout import perplexity
from steadytopics.stability.measures import document_stability
from steadytopics.stability.updating import METHODS, Policy, update

# Mixed documents, and fewer topics fitted than planted, so that labels have reason to move.
COUNTS, _, MIXTURES = planted_counts(12, 2000, length=40, alpha=0.3)
ORDER = np.argsort(MIXTURES[:, :6].sum(axis=1) + np.random.default_rng(0).normal(0, 0.3, 2000))
OLD, NEW, HELD_OUT = COUNTS[ORDER[:800]], COUNTS[ORDER[800::2]], COUNTS[ORDER[801::2]]
KEYS = word_keys(COUNTS)


@cache
def first():
    """Plain LDA, as in the paper: without a guide, only the update's method keeps labels."""
    return replace(fitted(OLD, 8, label_rule="distinctive"), guide=None).reinferred()


def updated(method="stable", new=NEW, **policy):
    return update(first().with_documents(tokens_of(new)), first().labels, KEYS, Policy(method, **policy))


def kept(state, rows=slice(None)):
    return document_stability(first().labels[rows], state.labels[:800][rows])


def fit_to_new(state):
    return perplexity(HELD_OUT, state.probabilities, state.priors.alpha)


def test_the_stable_update_keeps_labels_and_still_learns():
    state, free = updated(), updated("rejuvenated-fold-in")
    assert kept(state) >= 0.99 > 0.9 > kept(free)
    assert fit_to_new(state) < 1.025 * fit_to_new(free) < fit_to_new(first())


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_the_ids_and_counts_each_token_once(method):
    state = updated(method)
    assert state.topic_ids.tolist() == list(range(8))
    np.testing.assert_allclose(state.word_topic.sum(axis=1), OLD.sum(axis=0) + NEW.sum(axis=0), atol=0.1)
    assert kept(state) > 0.4


def test_fixed_fold_in_leaves_old_tokens_alone_and_the_rejuvenated_one_does_not():
    old = first().tokens.topics
    assert (updated("fixed-fold-in").tokens.topics[: len(old)] == old).all()
    assert (updated("rejuvenated-fold-in").tokens.topics[: len(old)] != old).mean() > 0.05


def test_more_pairs_make_ntmu_more_stable():
    few, many = (kept(updated("ntmu", pairs=800 * times)) for times in (0, 300))
    assert few + 0.02 < many


def test_kept_topics_lose_no_document_and_released_ones_may():
    state = updated(keep=[0, 1], release=[2, 3, 4, 5])
    assert kept(state, np.isin(first().labels, [0, 1])) == 1
    assert kept(state, np.isin(first().labels, [2, 3, 4, 5])) < 0.95


def test_a_small_update_samples_only_the_new_documents():
    old, state = first().tokens.topics, updated(new=NEW[:8])
    assert (state.tokens.topics[: len(old)] == old).all()
    assert kept(state) >= 0.99
