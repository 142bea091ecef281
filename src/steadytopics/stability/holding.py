"""Keeping documents in their topics by pulling only those that are about to leave.

A pull adds to one topic of a document's prior, measured in multiples of the document's length. It
changes which topics the document's tokens are expected in. The label rule then runs on those tokens
alone, so a document whose words cannot be read as its old topic still moves.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from steadytopics.inference.block import Block
from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import mixtures_of
from steadytopics.stability.labels import UNASSIGNED, label_scores, labels_of, topic_mass
from steadytopics.stability.state import State, has_words

FIRST_PULL = 1 / 16
USUAL_LIMIT = 2.0
FIRM_LIMIT = 2.0**24  # Outweighs any difference in word probabilities.
STEERING_MARGIN = 1.25  # A topic's lead must be this large, or the pull grows.
_ROUNDS = 60
_MASS_UNITS = 2**30


@dataclass(frozen=True)
class Holds:
    topics: np.ndarray  # (documents,) the column to hold each in, or UNASSIGNED
    limits: np.ndarray  # (documents,) the strongest pull allowed

    @classmethod
    def on(cls, labels: np.ndarray, documents: int, limit: float = USUAL_LIMIT) -> "Holds":
        """Hold the leading documents to `labels`, and leave the rest free."""
        topics = np.full(documents, UNASSIGNED, np.int32)
        topics[: len(labels)] = labels
        return cls(topics, np.full(documents, limit, np.float32))

    def firmly(self, rows: np.ndarray, topics: np.ndarray) -> "Holds":
        held = Holds(self.topics.copy(), self.limits.copy())
        held.topics[rows], held.limits[rows] = topics, FIRM_LIMIT
        return held

    def take(self, rows: np.ndarray) -> "Holds":
        return Holds(self.topics[rows], self.limits[rows])


def held(state: State, holds: Holds) -> State:
    """Double the pull on each document that has slipped, until it is back or at its limit."""
    counts, mixtures = state.tokens.counts, state.mixtures
    strengths = np.zeros(len(mixtures), np.float32)
    watched = (holds.topics != UNASSIGNED) & has_words(counts)
    for _ in range(_ROUNDS):
        slipped = watched & (labels_of(mixtures, topic_mass(mixtures), watched) != holds.topics)
        if not slipped.any():
            break
        if mixtures is state.mixtures:
            mixtures = mixtures.copy()
        lost = slipped & (strengths >= holds.limits)
        mixtures[lost] = state.mixtures[lost]  # A pull that failed should leave no trace.
        watched &= ~lost
        rows = np.flatnonzero(slipped & watched)
        strengths[rows] = np.maximum(
            FIRST_PULL, strengths[rows] * np.where(strengths[rows] < USUAL_LIMIT, 2, 8)
        )
        some = counts[rows]
        pull = _pull(holds.topics[rows], strengths[rows] * some.sum(axis=1), state.topic_count)
        mixtures[rows] = state.inferrer.mixtures(some, pull)
    return state if mixtures is state.mixtures else replace(state, mixtures=mixtures)


def steer(holds: Holds, other_mass: np.ndarray, chain: Chain) -> None:
    """The same feedback between sweeps, so that topics keep explaining the documents they label.

    `other_mass` is the topic mass of the documents that are not in the chain.
    """
    alpha = chain.priors.alpha
    mass = sum(chain.blocks.each(partial(_whole_mass, alpha))) / _MASS_UNITS + other_mass
    chain.blocks.each(partial(_strengthen, alpha, mass.astype(np.float32)), holds.topics)


def _whole_mass(alpha: np.ndarray, block: Block) -> np.ndarray:
    """In whole units, so that the blocks' sum does not depend on how documents are shared among them."""

    def mass(_: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return (mixtures_of(counts, alpha) * _MASS_UNITS).sum(axis=0, dtype=np.int64)

    return np.sum(block.in_pieces(mass), axis=0)


def _strengthen(alpha: np.ndarray, mass: np.ndarray, block: Block, topics: np.ndarray) -> None:
    def slipping(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        scores, held_in = label_scores(mixtures_of(counts, alpha), mass), topics[rows]
        scores[np.arange(len(rows)), held_in] /= STEERING_MARGIN
        return rows[(scores.argmax(axis=1) != held_in) & (held_in != UNASSIGNED)]

    rows = np.concatenate(block.in_pieces(slipping))
    if not len(block.pull):
        block.set_pull(np.zeros((len(topics), len(alpha)), np.float32))
    own, lengths = (rows, topics[rows]), block.lengths[rows]
    block.pull[own] = np.clip(2 * block.pull[own], FIRST_PULL * lengths, USUAL_LIMIT * lengths)


def _pull(topics: np.ndarray, tokens: np.ndarray, topic_count: int) -> np.ndarray:
    pull = np.zeros((len(topics), topic_count), np.float32)
    pull[np.arange(len(topics)), topics] = tokens
    return pull
