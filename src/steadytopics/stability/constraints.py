"""Must-link and cannot-link constraints between documents.

Yang et al. (2016) take their constrained sampler from an earlier paper. This is our own formulation:
constraints act on each document's prior, and are refreshed between sweeps.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.stability.labels import UNASSIGNED

MUST_LINK_PULL = 1.0  # In multiples of the document's length.
CANNOT_LINK_PULL = 0.25


def _no_pairs() -> np.ndarray:
    return np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class Links:
    """Pairs of document rows, each (pairs, 2)."""

    must: np.ndarray = field(default_factory=_no_pairs)
    cannot: np.ndarray = field(default_factory=_no_pairs)


def random_links(labels: np.ndarray, eligible: np.ndarray, size: int, rng: np.random.Generator) -> Links:
    """Algorithm 1, lines 5 to 12: S pairs of `eligible` rows, linked by whether their labels agree."""
    if len(eligible) < 2:
        return Links()
    first = rng.integers(len(eligible), size=size)
    second = (first + rng.integers(1, len(eligible), size=size)) % len(eligible)
    pairs = eligible[np.column_stack([first, second])]
    agree = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return Links(pairs[agree], pairs[~agree])


class LinkPull:
    """What links add to each document's prior, given everyone's present mixtures.

    Must-links pull towards the partners' mean mixture. Cannot-links pull towards the part of the
    document's own mixture that the partners' mean leaves free.
    """

    def __init__(self, links: Links, lengths: np.ndarray) -> None:
        self._lengths = lengths[:, None]
        self._must, self._cannot = (
            _partner_means(pairs, len(lengths)) for pairs in (links.must, links.cannot)
        )

    def __call__(self, mixtures: np.ndarray) -> np.ndarray:
        avoided = self._cannot @ mixtures
        free = np.maximum(mixtures - avoided, 0) * avoided.any(axis=1, keepdims=True)
        pull = MUST_LINK_PULL * (self._must @ mixtures) + CANNOT_LINK_PULL * free
        return np.ascontiguousarray(pull * self._lengths, np.float32)


def _partner_means(pairs: np.ndarray, documents: int) -> csr_array:
    rows, partners = np.concatenate([pairs, pairs[:, ::-1]]).T
    return csr_array((1 / np.bincount(rows)[rows], (rows, partners)), shape=(documents, documents))


class Contradiction(SteadyTopicsError):
    """Constraints that no labelling meets. `problem` has a {} for each of `rows`, to take their ids."""

    def __init__(self, problem: str, *rows: int) -> None:
        super().__init__(problem.format(*rows))
        self.problem, self.rows = problem, rows


@dataclass(frozen=True)
class Wishes:
    """What the user has asked for: links, and documents moved to a topic's column."""

    links: Links = field(default_factory=Links)
    moves: dict[int, int] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(len(self.links.must) or len(self.links.cannot) or self.moves)

    def resolved(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that wishes concern, and a column for each that meets all of them.

        Must-linked documents form a group. Each group takes the topic that most of it has, or else fits
        best by `scores`, among those that no cannot-linked group has taken.
        """
        groups = self._groups()
        leader = {row: min(group) for group in groups for row in group}
        rivals: dict[int, dict[int, tuple[int, int]]] = {row: {} for row in leader.values()}
        for one, other in self.links.cannot.tolist():
            if leader[one] == leader[other]:
                raise Contradiction("{} and {} are cannot-linked, but must-links join them", one, other)
            rivals[leader[one]][leader[other]] = rivals[leader[other]][leader[one]] = (one, other)

        chosen: dict[int, int] = {}
        mover: dict[int, int] = {}
        for row, topic in self.moves.items():
            if chosen.setdefault(leader[row], topic) != topic:
                problem = "{} and {} are moved to different topics, but must-links join them"
                raise Contradiction(problem, mover[leader[row]], row)
            mover[leader[row]] = row
        for group in chosen:
            for rival, pair in rivals[group].items():
                if chosen.get(rival) == chosen[group]:
                    raise Contradiction("{} and {} are cannot-linked, but moves put them in one topic", *pair)

        preferences = {min(group): _preference(scores[group], labels[group]) for group in groups}
        # The most constrained choose first, and among equals the surest.
        for group in sorted(rivals.keys() - chosen, key=lambda g: (-len(rivals[g]), -preferences[g].max())):
            taken = [chosen[rival] for rival in rivals[group] if rival in chosen]
            if len(set(taken)) == scores.shape[1]:
                raise Contradiction("{} is cannot-linked to documents in every topic", group)
            preferences[group][taken] = -1
            chosen[group] = int(preferences[group].argmax())
        return np.array(list(leader), np.int64), np.array(
            [chosen[group] for group in leader.values()], np.int32
        )

    def _groups(self) -> list[list[int]]:
        from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and most models have no wishes.

        groups = DisjointSet(
            [*self.links.must.ravel().tolist(), *self.links.cannot.ravel().tolist(), *self.moves]
        )
        for one, other in self.links.must.tolist():
            groups.merge(one, other)
        return [sorted(group) for group in groups.subsets()]


def _preference(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each topic, the group's votes, and a fraction for how well it fits."""
    votes = np.bincount(labels[labels != UNASSIGNED], minlength=scores.shape[1])
    return votes + (scores / scores.sum(axis=1, keepdims=True)).mean(axis=0, dtype=np.float64)
