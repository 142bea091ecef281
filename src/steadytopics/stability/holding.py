"""Keeping documents in their topics by pulling only those that are about to leave.

A pull adds to one topic of a document's prior, measured in multiples of the document's length. It
changes which topics the document's tokens are expected in, and turns its lean part of the way. The label
rule then runs without the pull itself, so a document whose words cannot be read as its old topic still moves.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from steadytopics.inference.block import Block
from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import mixtures_of
from steadytopics.inference.tokens import row_totals
from steadytopics.stability.labels import UNASSIGNED, label_mass, label_scores, labels_of, one_hot
from steadytopics.stability.state import State

FIRST_PULL = 1 / 16
USUAL_LIMIT = 2.0
FIRM_LIMIT = 2.0**24  # Outweighs any difference in word probabilities.
STEERING_MARGIN = 1.25  # A topic's lead must be this large, or the pull grows.
# A guide holds a short document at no cost in fit, and has little say in a long one. So where there is a
# guide, the margin rises with the document's length, from one to this.
WIDEST_MARGIN, WIDEST_AT = 1.6, 1000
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
    tokens, mixtures = state.tokens, state.mixtures
    strengths = np.zeros(len(mixtures), np.float32)
    watched = (holds.topics != UNASSIGNED) & tokens.readable
    for _ in range(_ROUNDS):
        slipped = watched & (
            labels_of(mixtures, label_mass(mixtures, state.label_rule), watched) != holds.topics
        )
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
        mixtures[rows] = _pulled(state, rows, holds.topics[rows], strengths[rows, None])
    return state if mixtures is state.mixtures else replace(state, mixtures=mixtures)


def _pulled(state: State, rows: np.ndarray, topics: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    counts, home = state.tokens.counts[rows], one_hot(topics, state.topic_count)
    lean = state.guide.lean(counts, state.tokens.embeddings[rows]) if state.guide else None
    if lean is not None:
        lean = (lean + strengths * home * lean.sum(axis=1, keepdims=True)) / (1 + strengths)
    return state.inferrer.mixtures(counts, strengths * home * row_totals(counts)[:, None], lean=lean)


def steer(holds: Holds, other_mass: np.ndarray | None, chain: Chain) -> None:
    """The same feedback between sweeps, so that topics keep explaining the documents they label.

    `other_mass` is the topic mass of the documents that are not in the chain, if the label rule needs it.
    """
    alpha = chain.priors.alpha
    mass = np.ones_like(alpha)
    if other_mass is not None:
        mass = sum(chain.blocks.each(partial(_whole_mass, alpha))) / _MASS_UNITS + other_mass
    chain.blocks.each(partial(_strengthen, alpha, mass.astype(np.float32)), holds.topics)


def _sampled_mixtures(alpha: np.ndarray, block: Block, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return mixtures_of(counts + block.lean[rows] if len(block.lean) else counts, alpha)


def _whole_mass(alpha: np.ndarray, block: Block) -> np.ndarray:
    """In whole units, so that the blocks' sum does not depend on how documents are shared among them."""

    def mass(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return (_sampled_mixtures(alpha, block, rows, counts) * _MASS_UNITS).sum(axis=0, dtype=np.int64)

    return np.sum(block.in_pieces(mass), axis=0)


def _strengthen(alpha: np.ndarray, mass: np.ndarray, block: Block, topics: np.ndarray) -> None:
    def slipping(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        scores, held_in = label_scores(_sampled_mixtures(alpha, block, rows, counts), mass), topics[rows]
        guided_margin = np.interp(block.lengths[rows], [0, WIDEST_AT], [1, WIDEST_MARGIN])
        scores[np.arange(len(rows)), held_in] /= guided_margin if len(block.lean) else STEERING_MARGIN
        return rows[(scores.argmax(axis=1) != held_in) & (held_in != UNASSIGNED)]

    rows = np.concatenate(block.in_pieces(slipping))
    if not len(block.pull):
        block.set_pull(np.zeros((len(topics), len(alpha)), np.float32))
    own, lengths = (rows, topics[rows]), block.lengths[rows]
    lean = block.felt_lean(rows)[np.arange(len(rows)), topics[rows]]
    block.pull[own] = lean + np.clip(
        2 * (block.pull[own] - lean), FIRST_PULL * lengths, USUAL_LIMIT * lengths
    )
