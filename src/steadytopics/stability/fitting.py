"""A model's first state."""

from dataclasses import replace

import numpy as np

from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import Inferrer, mixtures_of, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.sampling import sample
from steadytopics.inference.start import starting_topics
from steadytopics.inference.tokens import Tokens
from steadytopics.inference.warm_up import BETA
from steadytopics.progress import advance
from steadytopics.stability.state import State

START_WEIGHT = 0.5
RANDOM_START_SWEEPS = 300
_ROUGH_ROUNDS = 8


def fit(tokens: Tokens, priors: Priors, word_keys: np.ndarray, seed: int, sweeps: int | None = None) -> State:
    """Fit as many topics as `priors` has, from the data-driven start."""
    start = starting_topics(tokens, len(priors.alpha), word_keys)
    state = _sampled_from(word_probabilities(start, float(BETA)), tokens, priors, first_clock(seed), sweeps)
    # The start's expected counts and the samples estimate the same mode, with unrelated errors. Their
    # mean predicts better than either, and halves what the seed can change.
    covered = start.sum(axis=1) / np.maximum(state.word_topic.sum(axis=1), 1)
    sampled_part = state.word_topic * (1 - START_WEIGHT * covered)[:, None]
    return _labelled(replace(state, word_topic=sampled_part + START_WEIGHT * start))


def fit_from(
    probabilities: np.ndarray, tokens: Tokens, priors: Priors, clock: int, sweeps: int | None
) -> State:
    """Fit from given (words, topics) probabilities."""
    return _labelled(_sampled_from(probabilities, tokens, priors, clock, sweeps))


def fit_at_random(tokens: Tokens, priors: Priors, clock: int, sweeps: int | None = None) -> State:
    """Standard LDA: every token starts in a topic drawn uniformly."""
    flat = np.ones((tokens.counts.shape[1], len(priors.alpha)), np.float32)
    return fit_from(flat, tokens, priors, clock, sweeps or RANDOM_START_SWEEPS)


def first_clock(seed: int) -> int:
    """Seeds start four billion sweeps apart."""
    return seed % 2**31 << 32


def _sampled_from(
    probabilities: np.ndarray, tokens: Tokens, priors: Priors, clock: int, sweeps: int | None
) -> State:
    topics = len(priors.alpha)
    rough = Inferrer(probabilities, priors.alpha).topic_counts(tokens.counts, rounds=_ROUGH_ROUNDS)
    tokens = tokens.drawn(probabilities, mixtures_of(rough, priors.alpha), clock)
    del rough
    chain = Chain(tokens, tokens.word_topic(topics), priors, clock)
    chain.priors = chain.evidence().fitted(priors) if probabilities.std(axis=1).any() else priors
    word_topic = sample(chain, sweeps=sweeps)
    no_mixtures = np.zeros((0, topics), np.float32)
    ids = np.arange(topics)
    return State(chain.tokens(), word_topic, no_mixtures, chain.priors, ids, topics, chain.clock, len(tokens))


def _labelled(state: State) -> State:
    advance("Labelling")
    return state.reinferred()
