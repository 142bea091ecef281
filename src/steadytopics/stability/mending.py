"""Changing some topics while the documents of all the others hold still."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.subjects import likenesses
from steadytopics.geometry.teaching import grown
from steadytopics.geometry.tree import grouped, membership
from steadytopics.inference.mixtures import word_probabilities
from steadytopics.inference.tokens import Tokens
from steadytopics.inference.weighting import rarities, weighted
from steadytopics.stability.guiding import corrected, rehoused, retrained, spread_to_all
from steadytopics.stability.holding import Holds
from steadytopics.stability.labels import UNASSIGNED, members, one_hot, relabelled
from steadytopics.stability.start import nearness, tree_points
from steadytopics.stability.state import State
from steadytopics.stability.updating import steered

MEND_SWEEPS = 20
SEED_LIKENESS = 0.3  # How near a document must come to the best few, to be an example of the seed words.
GROUPS_TO_A_TOPIC, SMALLEST_GROUP = 6, 10
NEARLY_ALL = 0.95
SAME_GROUP = 0.85  # A likeness.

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
    state, labels = _without(state, columns, relabelled(labels, successors))
    return _settled(state, np.zeros(0, np.int64), labels)


def split(state: State, column: int, parts: int, word_keys: np.ndarray) -> Mended:
    """`parts` new topics in place of one, found among its own documents alone."""
    labels, first, tokens = state.labels, state.topic_count, state.tokens
    own = np.flatnonzero(labels == column)
    rows = sample_of(tokens, tokens.distinct(own))
    if len(rows) < parts:
        raise SteadyTopicsError(f"The topic has too few distinct documents for {parts} parts. Ask for fewer.")
    space = Space.of(tokens.take(rows), word_keys, parts)
    points = tree_points(space, parts)
    groups = np.append(
        leading := grouped(points, parts), nearness(space, points, leading)[len(points) :].argmax(axis=1)
    )
    state = state.with_empty_topics(parts)
    labels = np.where(labels == column, spread_to_all(state, rows, first + groups), labels)

    # The topic's tokens follow their document's part, and in other documents their word's.
    probabilities = word_probabilities(
        (membership(groups) @ tokens.counts[rows]).toarray().T, state.priors.beta
    )
    shares = one_hot(labels - first, parts) + np.float32(1e-3)
    inside, topics = tokens.topics == column, tokens.topics.copy()
    topics[inside] = (
        first
        + Tokens.of(tokens.counts_of(inside), tokens.keys).drawn(probabilities, shares, state.clock).topics
    )
    state.priors.alpha[first:] = state.priors.alpha[column] / parts
    state.mixtures[:, first:] = state.mixtures[:, [column]] * shares / shares.sum(axis=1, keepdims=True)
    state, labels = _without(_moved_out(state, column, topics), [column], labels)
    return _settled(state, own, labels)


def retired(state: State, column: int) -> Mended:
    """Without one topic. Its tokens and documents go wherever they fit best."""
    labels, own = state.labels, state.tokens.topics == column
    probabilities = state.probabilities.copy()
    probabilities[:, column] = 0
    topics = state.tokens.topics.copy()
    orphans = Tokens.of(state.tokens.counts_of(own), state.tokens.keys)
    topics[own] = orphans.drawn(probabilities, state.mixtures, state.clock).topics
    rows = np.flatnonzero(labels == column)
    state, labels = _without(_moved_out(state, column, topics), [column], labels)
    state = state.reinferred(rows)
    labels[rows] = state.labels[rows]
    return _settled(state, rows, labels)


def seeded(
    state: State,
    words: np.ndarray,
    examples: np.ndarray,
    word_keys: np.ndarray,
    guarded: Collection[int] = (),
) -> Mended:
    """With a new topic grown from the documents `examples`, and from those that are most about `words`.

    It competes with the other topics for their documents, except with those in the `guarded` columns.
    """
    labels, column, tokens = state.labels, state.topic_count, state.tokens
    starters = tokens.distinct(np.union1d(examples, _most_about(state, words)).astype(np.int64))
    if not len(starters):
        raise SteadyTopicsError("No document has any of those words. Try other seed words or examples.")
    rows = tokens.distinct(np.concatenate([starters, sample_of(tokens, tokens.distinct())]))
    joining = _around(
        Space.of(tokens.take(rows), word_keys),
        np.isin(tokens.identities[rows], tokens.identities[starters]),
        column,
    )
    state = state.with_empty_topics(1)
    proposed = spread_to_all(state, rows, np.where(joining, column, labels[rows]))
    joins = (proposed == column) & ~np.isin(labels, list(guarded))
    # A topic that is the subject already gives up only the starters, or it would be left empty.
    emptied = np.flatnonzero(members(labels[joins], column) > NEARLY_ALL * members(labels, column))
    joins &= ~np.isin(labels, emptied) | np.isin(tokens.identities, tokens.identities[starters])
    joins[examples] = tokens.readable[examples]
    if not joins.any():
        raise SteadyTopicsError("All the documents about that are in topics marked keep. Clear a mark first.")
    labels, joining = np.where(joins, column, labels), np.flatnonzero(joins)
    return _settled(rehoused(state, labels, joining), joining, labels)


def _around(space: Space, is_starter: np.ndarray, topics: int) -> np.ndarray:
    """Which documents are on the starters' subject.

    Its rivals are small groups, and not the topics: a subject's own centre would win its siblings too from a
    topic that is a blur of several.
    """
    count = min(GROUPS_TO_A_TOPIC * topics, len(space) // SMALLEST_GROUP + 1)
    points = tree_points(space, count)
    groups = nearness(space, points, grouped(points, count)).argmax(axis=1)
    density = np.bincount(groups, is_starter) / np.maximum(np.bincount(groups), 1)
    inside = (density >= density.max() / 2)[groups]
    # A group that only chance has parted from the subject is no rival.
    others = [np.flatnonzero(groups == group) for group in np.unique(groups[~inside])]
    for rows, likeness in zip(
        others, likenesses(space, [np.flatnonzero(inside), *others])[0, 1:], strict=True
    ):
        inside[rows] = likeness > SAME_GROUP
    return (
        grown(space, np.where(inside, count, groups), np.where(inside & is_starter, count, UNASSIGNED))
        == count
    )


def _most_about(state: State, words: np.ndarray) -> np.ndarray:
    """The documents in which `words` weigh most: at most half an average topic's."""
    tokens, rows = state.tokens, state.tokens.distinct()
    counts = tokens.counts[rows]
    uses = weighted(counts, rarities(counts, 0))[:, words]
    # Several of the words say more than one of them several times.
    likeness = uses.sum(axis=1) * np.diff(uses.indptr)
    best = np.argsort(-likeness, kind="stable")[: max(1, len(rows) // (2 * state.topic_count))]
    best = best[likeness[best] > 0]
    return rows[
        best[likeness[best] >= SEED_LIKENESS * np.quantile(likeness[best], 0.8)] if len(best) else best
    ]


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


def _settled(state: State, rows: np.ndarray, labels: np.ndarray) -> Mended:
    """Teach the guide the `labels`, and sample documents `rows` again."""
    state = retrained(state, labels)
    if len(rows):
        state = steered(state, rows, MEND_SWEEPS, Holds.on(labels, len(labels)))
    return corrected(state.reinferred(), labels), labels
