"""Keeping the guide in step with the labels that documents have, or are meant to have."""

from dataclasses import replace

import numpy as np

from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.teaching import grown
from steadytopics.inference.guide import Guide
from steadytopics.inference.noise import position_keys
from steadytopics.stability.labels import UNASSIGNED, one_hot
from steadytopics.stability.state import State

LABEL_PART = 0.7  # Of a target. The rest is the mixture, so that a doubtful document teaches doubt.
CORRECTION_ROUNDS = 2
CORRECTION_RATE = 1.0
MOVE_RATE = 4.0
LEARNT = 0.8  # A resemblance.


def retrained(state: State, labels: np.ndarray) -> State:
    """With a guide that has learnt `labels` afresh. Unassigned documents teach nothing."""
    if not state.guide:
        return state
    rows = state.tokens.distinct(np.flatnonzero(labels != UNASSIGNED))
    targets = LABEL_PART * one_hot(labels[rows], state.topic_count)
    # A document that is changing topic has the mixture of its old one.
    agrees = (state.labels[rows] == labels[rows])[:, None]
    targets += np.where(agrees, (1 - LABEL_PART) * state.mixtures[rows], targets * (1 / LABEL_PART - 1))
    return replace(state, guide=Guide.trained(state.tokens.take(rows), targets))


def corrected(state: State, labels: np.ndarray) -> State:
    """Teach the guide again where bare text would lose its label. Mixtures must be fresh, and are kept so."""
    for _ in range(CORRECTION_ROUNDS if state.guide else 0):
        slipped = np.flatnonzero((state.labels != labels) & (labels != UNASSIGNED))
        if not len(slipped):
            break
        state = _taught(state, slipped, labels[slipped], CORRECTION_RATE).reinferred()
    return state


def following(state: State, rows: np.ndarray, columns: np.ndarray) -> State:
    """With a guide that leans documents `rows`, and so later ones like them, towards `columns`."""
    if not state.guide:
        return state
    resemblance = state.guide.resemblance(state.tokens.counts[rows], state.tokens.embeddings[rows])
    unlearnt = resemblance[np.arange(len(rows)), columns] < LEARNT
    return _taught(state, rows[unlearnt], columns[unlearnt], MOVE_RATE)


def _taught(state: State, rows: np.ndarray, columns: np.ndarray, rate: float) -> State:
    if not state.guide or not state.tokens.readable[rows].any():
        return state
    labels = np.zeros(len(state.tokens), np.int64)
    labels[rows] = columns
    rows = state.tokens.distinct(rows)
    guide = state.guide.taught(state.tokens.take(rows), one_hot(labels[rows], state.topic_count), rate)
    return replace(state, guide=guide)


def regrouped(state: State, labels: np.ndarray) -> np.ndarray:
    """`labels`, with each unassigned document in the topic whose documents it is nearest."""
    rows = sample_of(state.tokens, state.tokens.distinct())
    space = Space.of(state.tokens.take(rows), position_keys(len(state.word_topic)))
    groups = grown(space, state.labels[rows], labels[rows])
    return np.where(labels == UNASSIGNED, spread_to_all(state, rows, groups), labels)


def rehoused(state: State, labels: np.ndarray, rows: np.ndarray) -> State:
    """With the tokens of documents `rows` put in their `labels`, for the sampler to start from."""
    return state.reassigned(rows, np.repeat(labels[rows], state.tokens.lengths[rows]))


def spread_to_all(state: State, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Labels for all documents, from the `columns` of the distinct documents `rows`.

    Their repeats take the same, and documents outside such a sample take those that they resemble.
    """
    tokens, identities = state.tokens, state.tokens.identities
    order = np.argsort(identities[rows])
    places = order[np.searchsorted(identities[rows], identities, sorter=order).clip(max=len(rows) - 1)]
    labels = np.where(tokens.readable, columns[places], UNASSIGNED)
    if len(outside := np.flatnonzero((identities[rows][places] != identities) & tokens.readable)):
        guide = Guide.trained(tokens.take(rows), one_hot(columns, state.topic_count))
        labels[outside] = guide.resemblance(tokens.counts[outside], tokens.embeddings[outside]).argmax(axis=1)
    return labels
