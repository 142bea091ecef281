"""Groups of like documents that are recent, and that earlier documents shun.

A candidate starts from recent documents whose neighbours are recent too. Its centre then competes with the
old topics' centres for *all* documents. If it is a new subject, the documents that it wins are nearly all
recent. If it is more of an old one, earlier documents join it just as readily. New words are not needed.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.geometry.neighbours import nearest_neighbours, neighbourhoods
from steadytopics.geometry.space import Space
from steadytopics.geometry.tree import membership
from steadytopics.inference.products import highest

CANDIDATES, NEIGHBOURS, ROUNDS = 32, 6, 6
RIVALRY = 0.8  # How much of its affinity with an old topic counts against a document's joining.
# The part of a new subject's documents that is recent beyond chance: with look-alikes, and with none.
RECENT_PART, RECENT_PART_IF_PURE = 0.65, 0.97
CORE_PART, FEWEST_IN_CORE = 0.2, 16  # The core is those of a candidate's documents that suit it best.
BELONGS_BELOW = 1.2  # A document's affinity with an old topic, over that with the candidate.

# What makes a candidate a new subject:
EVIDENCE = 4.5  # Its log likelihood ratio, less the logarithm of the documents, any of which could start one.
MOST_EARLIER_IN_CORE = 0.13  # With more, it is an old subject that has grown.
MOST_EXPLAINED = 0.85  # Like BELONGS_BELOW, at the median. With more, it is an old subject in a new style.
MOST_TAKEN = 0.3  # With more of its documents in a stronger candidate, it is that one again.


@dataclass(frozen=True)
class Candidate:
    documents: np.ndarray
    look_alikes: np.ndarray  # Documents that it won too, but that are earlier, or better off in an old topic.
    evidence: float
    looks_new: bool


class Novelty:
    """A search among the documents of `space`, whose topics are `labels`."""

    def __init__(self, space: Space, labels: np.ndarray) -> None:
        self._space, self._labels = space, labels
        self._neighbours = nearest_neighbours(space.vectors, NEIGHBOURS)
        self._averaging = neighbourhoods(self._neighbours)

    def subjects(self, windows: list[np.ndarray], wanted: int | None) -> list[Candidate]:
        """Those that are new in any of the masks `windows`, or the `wanted` likeliest. They do not overlap.

        The strongest candidate speaks for each subject, so that a lucky weaker one cannot overrule it.
        """
        count = max(CANDIDATES, 2 * (wanted or 0))
        candidates = [found for recent in windows for found in self._candidates(recent, count)]
        taken, subjects = np.zeros(len(self._space), bool), list[Candidate]()
        for candidate in sorted(candidates, key=lambda candidate: -candidate.evidence):
            own = candidate.documents[~taken[candidate.documents]]
            if (part := len(own) / len(candidate.documents)) <= 1 - MOST_TAKEN:
                continue
            taken[own] = True
            if wanted or (candidate.looks_new and part * candidate.evidence >= EVIDENCE + np.log(len(taken))):
                subjects.append(replace(candidate, documents=own))
        return subjects[:wanted]

    def _candidates(self, recent: np.ndarray, count: int) -> list[Candidate]:
        rivals = self._space.affinities(membership(np.where(recent, -1, self._labels))).max(axis=1)
        # Earlier documents weigh against a centre, which so turns away from what was there before.
        groups, weights = self._seeds(recent, count), np.where(recent, 1, -1).astype(float32)
        for _ in range(ROUNDS):
            documents, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups)])
            centres = csr_array((weights[documents], documents, starts), (len(groups), len(recent)))
            margins = self._space.affinities(centres).T - float32(RIVALRY) * rivals
            groups = [_leaders(margin, recent) for margin in margins]
        centres.data = np.maximum(centres.data, 0)
        explained = rivals / np.maximum(self._space.affinities(centres).T, 1e-6)
        return [_judged(group, recent, ratios) for group, ratios in zip(groups, explained, strict=True)]

    def _seeds(self, recent: np.ndarray, count: int) -> list[np.ndarray]:
        """Small groups of recent documents, from the neighbourhoods that are most recent."""
        recency, free = self._averaging @ (self._averaging @ recent), recent.copy()
        seeds: list[np.ndarray] = []
        for row in np.argsort(-recency, kind="stable"):
            if free[row]:
                around = np.append(row, self._neighbours[row])
                seeds.append(around[recent[around]])
                free[around] = False
            if len(seeds) == count:
                break
        return seeds


def _leaders(margins: np.ndarray, recent: np.ndarray) -> np.ndarray:
    """Down the ranking by `margins`, the documents up to where they stop being mostly recent."""
    order = highest(margins, 2 * recent.sum())
    return order[: _running_evidence(order, recent, RECENT_PART).argmax() + 1]


def _running_evidence(order: np.ndarray, recent: np.ndarray, recent_part: float) -> np.ndarray:
    """The log likelihood ratio that the first documents of `order` are recent by being new, not by chance."""
    chance = recent.mean()
    if_new = chance + recent_part * (1 - chance)
    return np.cumsum(np.where(recent[order], np.log(if_new / chance), np.log(1 - recent_part)))


def _judged(group: np.ndarray, recent: np.ndarray, explained: np.ndarray) -> Candidate:
    """`group` has its best documents first. Of the earlier ones, only those in the core belong.

    `explained` is each document's affinity with an old topic, over that with the candidate.
    """
    in_core = np.arange(len(group)) < max(FEWEST_IN_CORE, CORE_PART * len(group))
    belongs = in_core | (recent[group] & (explained[group] < BELONGS_BELOW))
    is_shunned = np.mean(~recent[group[in_core]]) <= MOST_EARLIER_IN_CORE
    is_unexplained = np.median(explained[group[belongs]]) < MOST_EXPLAINED
    evidence = max(
        _running_evidence(group, recent, part).max() for part in (RECENT_PART, RECENT_PART_IF_PURE)
    )
    return Candidate(group[belongs], group[~belongs], float(evidence), bool(is_shunned and is_unexplained))
