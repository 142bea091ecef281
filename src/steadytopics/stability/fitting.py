"""A model's first state."""

from functools import partial

import numpy as np

from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import Inferrer, mixtures_of, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.sampling import sample
from steadytopics.inference.start import starting_topics
from steadytopics.inference.tokens import Tokens
from steadytopics.inference.warm_up import BETA
from steadytopics.progress import advance
from steadytopics.stability.holding import Holds, held, steer
from steadytopics.stability.labels import labels_of, topic_mass
from steadytopics.stability.state import State, has_words, on_grid

START_WEIGHT = 0.5
RANDOM_START_SWEEPS = 300
ADOPTION_SWEEPS = 10
_ROUGH_ROUNDS = 8


def fit(tokens: Tokens, priors: Priors, word_keys: np.ndarray, seed: int, sweeps: int | None = None) -> State:
    """Fit as many topics as `priors` has, from the data-driven start."""
    start = starting_topics(tokens, len(priors.alpha), word_keys)
    probabilities, clock = word_probabilities(start, float(BETA)), first_clock(seed)
    chain = _chain(tokens.mapped(partial(_roughly_drawn, probabilities, priors.alpha, clock)), priors, clock)
    chain.priors = chain.evidence().fitted(priors)
    sampled = sample(chain, sweeps=sweeps)
    # The start's expected counts and the samples estimate the same mode, with unrelated errors. Their
    # mean halves what the seed can change.
    covered = start.sum(axis=1) / np.maximum(sampled.sum(axis=1), 1)
    word_topic = sampled * (1 - START_WEIGHT * covered)[:, None] + START_WEIGHT * start
    state = _state(chain, on_grid(word_topic))
    del chain  # Or a large fit would peak here.
    return _labelled(state)


def fit_at_random(tokens: Tokens, priors: Priors, clock: int, sweeps: int = RANDOM_START_SWEEPS) -> State:
    """Standard LDA: every token starts in a topic drawn uniformly."""
    flat = np.ones((tokens.counts.shape[1], len(priors.alpha)), np.float32)
    chain = _chain(tokens.drawn(flat, np.ones((len(tokens), len(priors.alpha))), clock), priors, clock)
    return _labelled(_state(chain, on_grid(sample(chain, sweeps=sweeps))))


def adopt(
    probabilities: np.ndarray,
    tokens: Tokens,
    priors: Priors,
    seed: int,
    document_topic: np.ndarray | None = None,
) -> State:
    """Take over topics given as (words, topics), keeping the labels that they give the documents."""
    if document_topic is None:
        document_topic = Inferrer(probabilities, priors.alpha).topic_counts(tokens.counts)
    mixtures = mixtures_of(document_topic, priors.alpha)
    holds = Holds.on(labels_of(mixtures, topic_mass(mixtures), has_words(tokens.counts)), len(tokens))
    chain = _chain(tokens.drawn(probabilities, mixtures, first_clock(seed)), priors, first_clock(seed))
    word_topic = sample(chain, sweeps=ADOPTION_SWEEPS, steer=partial(steer, holds, np.zeros(1)))
    return held(_labelled(_state(chain, on_grid(word_topic))), holds)


def first_clock(seed: int) -> int:
    """Seeds start four billion sweeps apart."""
    return int(seed) % 2**31 << 32


def _roughly_drawn(probabilities: np.ndarray, alpha: np.ndarray, clock: int, tokens: Tokens) -> Tokens:
    rough = Inferrer(probabilities, alpha).mixtures(tokens.counts, rounds=_ROUGH_ROUNDS)
    return tokens.drawn(probabilities, rough, clock)


def _chain(tokens: Tokens, priors: Priors, clock: int) -> Chain:
    return Chain(tokens, tokens.word_topic(len(priors.alpha)), priors, clock)


def _state(chain: Chain, word_topic: np.ndarray) -> State:
    tokens, topics = chain.tokens(), word_topic.shape[1]
    no_mixtures = np.zeros((0, topics), np.float32)
    return State(
        tokens, word_topic, no_mixtures, chain.priors, np.arange(topics), topics, chain.clock, len(tokens)
    )


def _labelled(state: State) -> State:
    advance("Labelling")
    return state.reinferred()
