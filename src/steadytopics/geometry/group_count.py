"""Choosing how many groups some points have."""

from dataclasses import astuple, dataclass

import numpy as np
from scipy.sparse import csr_array

from steadytopics.geometry.space import Space
from steadytopics.geometry.tree import cuts, grouped, silhouette
from steadytopics.inference.tokens import Tokens, compact

MOST_GROUPS = 150
LEAST_SIZE = 4  # Of the average group.
# What a count pays for being e times fewer, or more, than the usual one. Most collections have two or three
# broad halves that stand well apart, but those are themes, not topics.
TOO_FEW, TOO_MANY = 0.05, 0.012
CHANCE = 2.0  # Groups of a few documents stand apart by chance: by this, over their size to the power 1.5.
NEAR_TIE = 0.012
SMALL_COLLECTION = 2000  # Documents. In more, groups that arise by chance are too small to be chosen.
CLEAR_OF_CHANCE = 0.3  # Of the way from the separation that chance gives to a perfect one.


@dataclass(frozen=True)
class Candidate:
    topics: int
    separation: float  # The silhouette: near one if the groups are tight and far apart.
    score: float


@dataclass(frozen=True)
class Choice:
    count: int
    candidates: list[Candidate]
    is_clear: bool = True  # If not, the count is only the usual one for so many documents.


def choose_count(tokens: Tokens, word_keys: np.ndarray, points: np.ndarray) -> Choice:
    """How many groups there are among the documents `tokens`, the first of which are at `points`."""
    candidates = _compared(points)
    if not candidates:
        return Choice(1, [])
    # The mean of the counts that nearly tie for best, so that a few more documents change little.
    counts, separations, scores = np.array([astuple(candidate) for candidate in candidates]).T
    count = round(np.exp(np.average(np.log(counts), weights=np.exp((scores - scores.max()) / NEAR_TIE))))
    usual = round(_usual_count(len(points)))
    if count > usual and len(tokens) < SMALL_COLLECTION and not tokens.embeddings.size:
        chance = _separation_by_chance(tokens, word_keys, count)
        if np.interp(count, counts, separations) - chance < CLEAR_OF_CHANCE * (1 - chance):
            return Choice(usual, candidates, is_clear=False)
    return Choice(count, candidates)


def _usual_count(documents: int) -> float:
    """As many groups as a reader can use in so many documents."""
    return np.clip(documents**0.5 / 3.5, 3, 25)


def _separation_by_chance(tokens: Tokens, word_keys: np.ndarray, count: int) -> float:
    """With the same words dealt out to the documents at random."""
    counts = tokens.counts
    words = np.random.default_rng(0).permutation(counts.indices)
    dealt = csr_array((counts.data, words, counts.indptr), counts.shape, copy=True)
    dealt.sum_duplicates()
    points = Space.of(Tokens.of(compact(dealt), tokens.keys), word_keys).points(len(tokens))
    return silhouette(points, grouped(points, count))


def _compared(points: np.ndarray) -> list[Candidate]:
    """Every cut of the tree, in ascending order.

    Where no cut stands out, the score prefers the usual count.
    """
    most = max(2, min(MOST_GROUPS, len(points) // LEAST_SIZE))
    usual = _usual_count(len(points))
    candidates = []
    for groups in cuts(points, 2):
        if 2 <= (count := int(groups.max()) + 1) <= most:
            separation = silhouette(points, groups)
            restraint = (TOO_FEW if count < usual else TOO_MANY) * np.log(count / usual) ** 2
            score = separation - restraint - CHANCE * (count / len(points)) ** 1.5
            candidates.append(Candidate(count, separation, float(score)))
    return candidates[::-1]
