"""Keeping documents in their topics by pulling only those that are about to leave.

A pull adds to one topic of a document's prior, measured in multiples of the document's length. It
changes which topics the document's tokens are expected in. The label rule then runs on those tokens
alone, so a document whose words cannot be read as its old topic still moves.
"""

from dataclasses import dataclass, replace

import numpy as np

from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import mixtures_of
from steadytopics.stability.labels import UNASSIGNED, label_scores, topic_mass
from steadytopics.stability.state import State, has_words

FIRST_PULL = 1 / 16
USUAL_LIMIT = 2.0
FIRM_LIMIT = 2.0**24  # Outweighs any difference in word probabilities.
STEERING_LIMIT = 1.0
STEERING_MARGIN = 1.1
_ROUNDS = 60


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
    counts, mixtures = state.tokens.counts, state.mixtures.copy()
    strengths = np.zeros(len(mixtures), np.float32)
    watched = (holds.topics != UNASSIGNED) & has_words(counts)
    for _ in range(_ROUNDS):
        slipped = watched & (label_scores(mixtures, topic_mass(mixtures)).argmax(axis=1) != holds.topics)
        if not slipped.any():
            break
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
    return replace(state, mixtures=mixtures)


class Steering:
    """The same feedback between sweeps, so that topics keep explaining the documents they label."""

    def __init__(self, holds: Holds, lengths: np.ndarray, other_mass: np.ndarray) -> None:
        """`other_mass` is the topic mass of the documents that are not in the chain."""
        self._rows = np.flatnonzero(holds.topics != UNASSIGNED)
        self._topics, self._lengths = holds.topics, lengths
        self._strengths = np.zeros(len(lengths), np.float32)
        self._other_mass = other_mass

    def __call__(self, chain: Chain) -> None:
        mixtures = mixtures_of(chain.document_topic(), chain.priors.alpha)
        scores = label_scores(mixtures[self._rows], topic_mass(mixtures) + self._other_mass)
        own = np.arange(len(scores)), self._topics[self._rows]
        scores[own] /= STEERING_MARGIN
        close = self._rows[scores.argmax(axis=1) != own[1]]
        self._strengths[close] = np.clip(2 * self._strengths[close], FIRST_PULL, STEERING_LIMIT)
        chain.pull = _pull(self._topics, self._strengths * self._lengths, mixtures.shape[1])


def _pull(topics: np.ndarray, tokens: np.ndarray, topic_count: int) -> np.ndarray:
    pull = np.zeros((len(topics), topic_count), np.float32)
    pull[np.arange(len(topics)), topics] = tokens
    return pull
