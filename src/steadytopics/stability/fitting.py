"""A model's first state."""

from dataclasses import replace
from functools import partial

import numpy as np

from steadytopics.inference.chain import Chain
from steadytopics.inference.guide import Guide
from steadytopics.inference.mixtures import Inferrer, mixtures_of, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.sampling import sample
from steadytopics.inference.tokens import Tokens
from steadytopics.inference.warm_up import BETA
from steadytopics.progress import advance
from steadytopics.stability.holding import Holds, held, steer
from steadytopics.stability.labels import label_mass, labels_of
from steadytopics.stability.start import Start
from steadytopics.stability.state import State, on_grid

START_WEIGHT = 0.25
RANDOM_START_SWEEPS = 300
ADOPTION_SWEEPS = 10
_ROUGH_ROUNDS = 8


def fit(
    tokens: Tokens,
    start: Start,
    priors: Priors,
    seed: int,
    sweeps: int | None = None,
    label_rule: str = "largest",
) -> State:
    """Sample every document, beginning with the topics of `start`."""
    probabilities, clock = word_probabilities(start.word_topic, BETA), first_clock(seed)
    drawn = tokens.mapped(partial(_roughly_drawn, probabilities, priors.alpha, start.guide, clock))
    chain = _chain(drawn, priors, clock, start.guide)
    chain.priors = chain.evidence().fitted(priors)
    sampled = sample(chain, sweeps=sweeps)
    # The start's expected counts and the samples estimate the same mode, with unrelated errors. Mixing
    # them lessens what the seed can change.
    covered = start.word_topic.sum(axis=1) / np.maximum(sampled.sum(axis=1), 1)
    word_topic = sampled * (1 - START_WEIGHT * covered)[:, None] + START_WEIGHT * start.word_topic
    state = replace(_state(chain, on_grid(word_topic)), guide=start.guide, label_rule=label_rule)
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
    label_rule: str = "largest",
) -> State:
    """Take over topics given as (words, topics), keeping the labels that they give the documents."""
    if document_topic is None:
        document_topic = Inferrer(probabilities, priors.alpha).topic_counts(tokens.counts)
    mixtures = mixtures_of(document_topic, priors.alpha)
    holds = Holds.on(labels_of(mixtures, label_mass(mixtures, label_rule), tokens.readable), len(tokens))
    chain = _chain(tokens.drawn(probabilities, mixtures, first_clock(seed)), priors, first_clock(seed))
    other_mass = np.zeros(1) if label_rule == "distinctive" else None
    word_topic = sample(chain, sweeps=ADOPTION_SWEEPS, steer=partial(steer, holds, other_mass))
    return held(_labelled(replace(_state(chain, on_grid(word_topic)), label_rule=label_rule)), holds)


def first_clock(seed: int) -> int:
    """Seeds start four billion sweeps apart."""
    return int(seed) % 2**31 << 32


def _roughly_drawn(
    probabilities: np.ndarray, alpha: np.ndarray, guide: Guide, clock: int, tokens: Tokens
) -> Tokens:
    lean = guide.lean(tokens.counts, tokens.embeddings)
    rough = Inferrer(probabilities, alpha).mixtures(tokens.counts, rounds=_ROUGH_ROUNDS, lean=lean)
    return tokens.drawn(probabilities, rough, clock)


def _chain(tokens: Tokens, priors: Priors, clock: int, guide: Guide | None = None) -> Chain:
    return Chain(tokens, tokens.word_topic(len(priors.alpha)), priors, clock, guide)


def _state(chain: Chain, word_topic: np.ndarray) -> State:
    tokens, topics = chain.tokens(), word_topic.shape[1]
    no_mixtures = np.zeros((0, topics), np.float32)
    return State(
        tokens, word_topic, no_mixtures, chain.priors, np.arange(topics), topics, chain.clock, len(tokens)
    )


def _labelled(state: State) -> State:
    advance("Labelling")
    return state.reinferred()
