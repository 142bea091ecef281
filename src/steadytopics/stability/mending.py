"""Changing some topics while the documents of all the others hold still."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.factorisation import tf_idf
from steadytopics.inference.mixtures import Inferrer, word_probabilities
from steadytopics.inference.start import starting_topics
from steadytopics.inference.tokens import Tokens, compact
from steadytopics.stability.discovery import planted
from steadytopics.stability.holding import Holds
from steadytopics.stability.labels import UNASSIGNED, label_scores, relabelled
from steadytopics.stability.state import State
from steadytopics.stability.updating import steered

MEND_SWEEPS = 20
EXAMPLE_WORDS = 12
SEED_LIKENESS = 0.5  # How near a document must come to the best few, to start in a seeded topic.

# A state that is still to be `honoured`, and where each document belongs in it.
Mended = tuple[State, np.ndarray]


def merged(state: State, columns: Sequence[int]) -> Mended:
    """One new topic in place of those in `columns`."""
    labels, new = state.labels, state.topic_count
    state = state.with_empty_topics(1)
    for table in (state.word_topic, state.mixtures, state.priors.alpha[None, :]):
        table[:, new] = table[:, columns].sum(axis=1)
    successors = np.where(np.isin(np.arange(new + 1), columns), new, np.arange(new + 1))
    state = replace(state, tokens=state.tokens.assigned(successors[state.tokens.topics]))
    return _without(state, columns, relabelled(labels, successors))


def split(state: State, column: int, parts: int, word_keys: np.ndarray) -> Mended:
    """`parts` new topics in place of one, found by fitting its own tokens alone."""
    labels, first = state.labels, state.topic_count
    own = state.tokens.topics == column
    inside = state.tokens.counts_of(own)
    # Only the topic's own documents say how it divides; its tokens elsewhere follow.
    core = np.flatnonzero((labels == column) & (inside.sum(axis=1) > 0))
    if len(core) < parts:
        raise SteadyTopicsError(f"The topic has too few distinct documents for {parts} parts. Ask for fewer.")
    start = starting_topics(Tokens.of(inside[core], state.tokens.keys[core]), parts, word_keys)
    probabilities = word_probabilities(start, state.priors.beta)
    shares = Inferrer(probabilities, np.full(parts, 0.1)).mixtures(inside)
    topics = state.tokens.topics.copy()
    topics[own] = (
        first + Tokens.of(inside, state.tokens.keys).drawn(probabilities, shares, state.clock).topics
    )

    state = state.with_empty_topics(parts)
    state.priors.alpha[first:] = state.priors.alpha[column] / parts
    state.mixtures[:, first:] = state.mixtures[:, [column]] * shares
    state, labels = _without(_moved_out(state, column, topics), [column], labels)
    state = _settled(state, np.flatnonzero(labels == UNASSIGNED), labels)
    best_part = first - 1 + label_scores(state.mixtures, state.mass)[:, first - 1 :].argmax(axis=1)
    return state, np.where(labels == UNASSIGNED, best_part, labels)


def retired(state: State, column: int) -> Mended:
    """Without one topic. Its tokens and documents go wherever they fit best."""
    labels, own = state.labels, state.tokens.topics == column
    probabilities = state.probabilities.copy()
    probabilities[:, column] = 0
    topics = state.tokens.topics.copy()
    orphans = Tokens.of(state.tokens.counts_of(own), state.tokens.keys)
    topics[own] = orphans.drawn(probabilities, state.mixtures, state.clock).topics
    state, labels = _without(_moved_out(state, column, topics), [column], labels)
    return _settled(state, np.flatnonzero(labels == UNASSIGNED), labels), labels


def seeded(state: State, words: np.ndarray, examples: np.ndarray) -> Mended:
    """With a new topic grown from seed `words`, and from the words that mark the documents `examples`."""
    labels, column = state.labels.copy(), state.topic_count
    weights = tf_idf(state.tokens.counts)
    if len(examples):
        words = np.union1d(words, _marking_words(weights, examples))
    likeness = weights[:, words].sum(axis=1) * (state.tokens.lengths > 0)
    average_topic = max(1, np.count_nonzero(state.tokens.lengths) // (column + 1))
    best = np.lexsort((state.tokens.keys, -likeness))[:average_topic]
    best = best[likeness[best] > 0]
    if not len(best):
        raise SteadyTopicsError("No document has any of those words. Try other seed words or examples.")
    bar = SEED_LIKENESS * np.quantile(likeness[best], 0.9)
    rows = np.union1d(best[likeness[best] >= bar], examples).astype(np.int64)
    state = planted(state, [(rows, words)]).reinferred(rows)
    # Documents that use a seed word may follow it; all others are held.
    near = np.union1d(np.flatnonzero(likeness), rows)
    labels[rows] = column
    state = _settled(state, near, labels)
    joining = near[state.mixtures[near].argmax(axis=1) == column]
    labels[joining] = column
    return state, labels


def _marking_words(weights: csr_array, examples: np.ndarray) -> np.ndarray:
    """Words that weigh much in the examples, most of all those that several of them share."""
    own = weights[examples]
    scores = (own.mean(axis=0) - weights.mean(axis=0)) * compact(own.sign()).sum(axis=0)
    best = np.argsort(-scores, kind="stable")[:EXAMPLE_WORDS]
    return best[scores[best] > 0]


def _moved_out(state: State, column: int, topics: np.ndarray) -> State:
    """Assign `topics`, which empty `column`, and share its averaged counts as its tokens were shared."""
    tokens = state.tokens.assigned(topics)
    own = state.tokens.topics == column
    arrived = (
        Tokens.of(tokens.counts_of(own), tokens.keys).assigned(topics[own]).word_topic(state.topic_count)
    )
    # A word with an average there but no token in the last sample goes where the rest of it is.
    shares = np.where(arrived.any(axis=1, keepdims=True), arrived, tokens.word_topic(state.topic_count))
    shares = (shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return replace(state, tokens=tokens, word_topic=state.word_topic + state.word_topic[:, [column]] * shares)


def _without(state: State, columns: Sequence[int], labels: np.ndarray) -> Mended:
    kept = np.delete(np.arange(state.topic_count), columns)
    places = np.full(state.topic_count, UNASSIGNED)
    places[kept] = np.arange(len(kept))
    return state.with_columns(kept), relabelled(labels, places)


def _settled(state: State, rows: np.ndarray, labels: np.ndarray) -> State:
    return steered(state, rows, MEND_SWEEPS, Holds.on(labels, len(labels))).reinferred()
