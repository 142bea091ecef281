import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from planted import fitted, planted_counts, tokens_of, word_keys
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.stats import chisquare

from steadytopics.inference.chain import Chain
from steadytopics.inference.heldout import perplexity
from steadytopics.inference.mixtures import word_probabilities
from steadytopics.inference.noise import rekey
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens
from steadytopics.stability.fitting import fit, fit_at_random
from steadytopics.stability.start import find_start


@pytest.mark.parametrize("topics", [2, 16, 17, 100])
def test_a_draw_follows_the_exact_conditional(topics):
    """Many documents are in one same state, so their first tokens are draws from one distribution."""
    rng, copies, beta = np.random.default_rng(topics), 40_000, 0.3
    words, assigned = np.array([0, 0, 1, 2]), np.array([1, 0, 1, topics - 1])
    # Counts this small make any slip in leaving out the token's own count plain.
    table = rng.integers(0, 3, (3, topics)).astype(np.int32)
    np.add.at(table, (words, assigned), 1)
    alpha, pull = rng.uniform(0.2, 1, (2, topics)).astype(np.float32)

    counts = csr_array(np.tile(np.bincount(words), (copies, 1)))
    tokens = Tokens.of(counts, rekey(np.arange(copies, dtype=np.uint64), 1))
    chain = Chain(tokens.assigned(np.tile(assigned, copies)), table, Priors(alpha, beta), clock=0)
    chain.set_pull(np.tile(pull, (copies, 1)))
    chain.sweep()

    table[words[0], assigned[0]] -= 1
    in_document = np.bincount(assigned[1:], minlength=topics)
    exact = (in_document + alpha + pull) * (table[0] + beta) / (table.sum(axis=0) + 3 * beta)
    drawn = np.bincount(chain.tokens().topics[:: len(words)], minlength=topics)
    assert chisquare(drawn, copies * exact / exact.sum()).pvalue > 0.001


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arrays(np.int32, st.tuples(st.integers(1, 40), st.integers(1, 6)), elements=st.integers(0, 4)),
    st.integers(1, 35),
)
def test_counts_equal_a_recount_after_sweeps(counts, topics):
    tokens = tokens_of(csr_array(counts))
    chain = Chain(tokens, tokens.word_topic(topics), Priors.initial(topics, 1, 1), clock=0)
    for _ in range(3):
        chain.sweep()
    after = chain.tokens()
    word_topic, document_topic = np.zeros((counts.shape[1], topics)), np.zeros((len(counts), topics))
    np.add.at(word_topic, (after.words(), after.topics), 1)
    np.add.at(document_topic, (np.repeat(np.arange(len(counts)), counts.sum(axis=1)), after.topics), 1)
    np.testing.assert_array_equal(chain.word_topic, word_topic)
    np.testing.assert_array_equal(chain.document_topic(), document_topic)
    np.testing.assert_array_equal(word_topic.sum(axis=1), counts.sum(axis=0))


def test_planted_topics_and_their_prior_are_recovered():
    counts, truth, _ = planted_counts(10, 2000, alpha=0.2)
    state = fitted(counts, 10)
    distances = np.abs(truth[:, :, None] - state.probabilities[:, None, :]).sum(axis=0) / 2
    assert distances[linear_sum_assignment(distances)].max() < 0.08
    assert state.priors.alpha.mean() == pytest.approx(0.2, abs=0.03)


@numba.njit
def sequential_sampler(documents, words, vocabulary, topics, alpha, beta, sweeps, seed):
    """The textbook sampler, with every count live. Returns counts averaged over the last 20 sweeps."""
    np.random.seed(seed)
    assigned = np.random.randint(0, topics, len(words))
    by_document, by_word = np.zeros((documents.max() + 1, topics)), np.zeros((vocabulary, topics))
    for token, topic in enumerate(assigned):
        by_document[documents[token], topic] += 1
        by_word[words[token], topic] += 1
    sizes, average, running = by_word.sum(axis=0), np.zeros_like(by_word), np.zeros(topics)
    for sweep in range(sweeps):
        for token in range(len(words)):
            mixture, uses, topic = by_document[documents[token]], by_word[words[token]], assigned[token]
            mixture[topic], uses[topic], sizes[topic] = mixture[topic] - 1, uses[topic] - 1, sizes[topic] - 1
            total = 0.0
            for k in range(topics):
                total += (mixture[k] + alpha) * (uses[k] + beta) / (sizes[k] + vocabulary * beta)
                running[k] = total
            assigned[token] = topic = np.searchsorted(running, np.random.random() * total)
            mixture[topic], uses[topic], sizes[topic] = mixture[topic] + 1, uses[topic] + 1, sizes[topic] + 1
        if sweep >= sweeps - 20:
            average += by_word / 20
    return average


@pytest.mark.parametrize("documents", [100, 2000])
def test_held_out_fit_is_no_worse_than_a_sequential_samplers(documents):
    everything = planted_counts(8, documents + 500, length=40)[0]
    counts, held_out = everything[:documents], everything[documents:]
    tokens, priors = tokens_of(counts), Priors.initial(8, 0.1, 0.05)
    rows = np.repeat(np.arange(documents), tokens.lengths)

    def mean_perplexity(fitted):
        tables = (word_probabilities(fitted(seed), priors.beta) for seed in range(3))
        return np.mean([perplexity(held_out, table, priors.alpha) for table in tables])

    plain = mean_perplexity(lambda s: sequential_sampler(rows, tokens.words(), 400, 8, 0.1, 0.05, 200, s))
    assert (
        mean_perplexity(
            lambda s: (
                fit(tokens, find_start(tokens, word_keys(counts), len(priors.alpha)), priors, s).word_topic
            )
        )
        < 1.01 * plain
    )
    # From a random start too, so that the start cannot hide a poor sampler.
    assert mean_perplexity(lambda s: fit_at_random(tokens, priors, s << 32, 200).word_topic) < 1.05 * plain
