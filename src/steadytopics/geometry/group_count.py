"""Choosing how many groups some points have."""

from dataclasses import dataclass

import numpy as np

from steadytopics.geometry.tree import cuts, silhouette

MOST_GROUPS = 150
LEAST_SIZE = 4  # Of the average group.
RESTRAINT = 0.012  # What a count pays for being e times more, or fewer, than the usual one.
CHANCE = 2.0  # Groups of a few documents stand apart by chance: by this, over their size to the power 1.5.
NEAR_TIE = 0.012


@dataclass(frozen=True)
class Candidate:
    topics: int
    separation: float  # The silhouette: near one if the groups are tight and far apart.
    score: float


def compare_counts(points: np.ndarray) -> list[Candidate]:
    """Every cut of the tree, in ascending order.

    Where no cut stands out, the score prefers as many groups as a reader can use in so many documents.
    """
    most = max(2, min(MOST_GROUPS, len(points) // LEAST_SIZE))
    usual = np.clip(len(points) ** 0.5 / 3.5, 3, 25)
    candidates = []
    for groups in cuts(points, 2):
        if 2 <= (count := int(groups.max()) + 1) <= most:
            separation = silhouette(points, groups)
            score = (
                separation - RESTRAINT * np.log(count / usual) ** 2 - CHANCE * (count / len(points)) ** 1.5
            )
            candidates.append(Candidate(count, separation, float(score)))
    return candidates[::-1]


def chosen_count(candidates: list[Candidate]) -> int:
    """The mean of the counts that nearly tie for best, so that a few more documents change little."""
    if not candidates:
        return 1
    counts, scores = np.array([(candidate.topics, candidate.score) for candidate in candidates]).T
    return round(np.exp(np.average(np.log(counts), weights=np.exp((scores - scores.max()) / NEAR_TIE))))
