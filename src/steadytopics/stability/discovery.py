"""Finding the subjects that recent documents have and earlier ones lack.

A candidate starts from recent documents whose neighbours are recent too. Its centre then competes with the
old topics' centres for *all* documents. If it is a new subject, the documents that it wins are nearly all
recent. If it is more of an old one, earlier documents join it just as readily. New words are not needed.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.floods import floods
from steadytopics.geometry.neighbours import nearest_neighbours, neighbourhoods
from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.subjects import sorted_out
from steadytopics.geometry.tree import grouped, membership
from steadytopics.inference.products import highest
from steadytopics.inference.tokens import Tokens
from steadytopics.stability.guiding import spread_to_all
from steadytopics.stability.labels import UNASSIGNED, members
from steadytopics.stability.state import State

EVIDENCE = 12.5  # A log likelihood ratio. Chance gives this to one candidate in 270,000.
RECENT_PART = 0.65  # Of a new subject's documents, beyond the part that chance makes recent.
CORE_PART, FEWEST_IN_CORE = 0.2, 16  # The core is those of a candidate's documents that suit it best.
MOST_EARLIER_IN_CORE = 0.13
FEWEST_DOCUMENTS = 8
SMALLEST_SUBJECT = 0.08  # As a part of the average topic's documents.
SAME_SUBJECT = 0.3  # Of a candidate's documents, that a stronger candidate has taken.
MOST_EXPLAINED, BELONGS_BELOW = 0.85, 1.2  # For the median document, and for each. See `_judged`.
RIVALRY = 0.8  # How much of its affinity with an old topic counts against a document's joining.
EARLIER_WEIGHT = -1  # In a candidate's centre, which so turns away from what was there before.
CANDIDATES, NEIGHBOURS, ROUNDS = 32, 6, 6
FEW_WORDS, MOST_COPIES = 5, 3
WINDOW_GROWTH = 3
SPACE_PART = 0.2  # For the latest documents, and as much again for the recent and for the earlier ones.


@dataclass(frozen=True)
class _Candidate:
    documents: np.ndarray  # As the search numbers them.
    evidence: float
    is_new: bool
    column: int | None  # Of the topic that it already is, if any.


def with_new_subjects(
    state: State, labels: np.ndarray, word_keys: np.ndarray, wanted: int | None, guarded: Collection[int]
) -> tuple[State, np.ndarray]:
    """The state with an empty topic for each new subject, and every document's label.

    There are `wanted` subjects, or as many as are found. They take no document from the `guarded` columns.
    """
    old, windows, labels = state.topic_count, _windows(state), labels.copy()
    if windows:
        for rows in _floods(state, word_keys, windows[0])[:wanted]:
            labels[rows] = state.topic_count
            state = state.with_empty_topics(1)
        if (missing := wanted and wanted - (state.topic_count - old)) != 0:
            state, labels = _with_subjects(state, labels, word_keys, windows, missing, guarded)
    if wanted and state.topic_count - old < wanted:
        raise SteadyTopicsError(
            f"The new documents are too few or too alike for {wanted} new topics. "
            "Ask for fewer, or start a topic from seed words."
        )
    return state, labels


def _with_subjects(
    state: State,
    labels: np.ndarray,
    word_keys: np.ndarray,
    windows: list[int],
    wanted: int | None,
    guarded: Collection[int],
) -> tuple[State, np.ndarray]:
    tokens, old = state.tokens, state.topic_count
    everyone = _independent(tokens)
    ages = np.split(everyone, np.searchsorted(everyone, [windows[-1], windows[0]]))
    if not len(ages[0]) or len(everyone) - len(ages[0]) < (1 if wanted else _fewest(len(everyone), old)):
        return state, labels
    rows = np.concatenate([sample_of(tokens, _by_content(tokens, age), SPACE_PART) for age in ages])
    rows = _by_content(tokens, rows)
    search, columns = _Search(state, word_keys, rows, labels[rows], windows[0]), labels[rows]
    for subject in search.subjects(windows, wanted):
        if subject.column is None:
            state = state.with_empty_topics(1)
        columns[subject.documents] = state.topic_count - 1 if subject.column is None else subject.column
    columns = search.with_young_topics_fed(columns)
    gainers = np.unique(columns[columns != labels[rows]])
    if not len(gainers):
        return state, labels
    proposed = spread_to_all(state, rows, columns)
    is_latest = np.arange(len(labels)) >= windows[0]
    free = is_latest | ((proposed >= old) & ~np.isin(labels, list(guarded)))
    return state, np.where(free & np.isin(proposed, gainers), proposed, labels)


def _independent(tokens: Tokens) -> np.ndarray:
    """The rows that count as evidence, ascending.

    A text of many words comes twice because it was copied, so only its first row counts. But different people
    write the same few words, so several of those count, spread evenly from the first to the last.
    """
    rows = _by_content(tokens, np.flatnonzero(tokens.readable))
    _, firsts, texts, copies = np.unique(tokens.identities[rows], True, True, True)
    rank, copies = np.arange(len(rows)) - firsts[texts], copies[texts]
    counted = np.minimum(copies, np.where(tokens.sizes[rows] <= FEW_WORDS, MOST_COPIES, 1))
    return np.sort(rows[rank * counted % copies < counted])


def _by_content(tokens: Tokens, rows: np.ndarray) -> np.ndarray:
    return rows[np.lexsort((rows, tokens.identities[rows]))]


def _windows(state: State) -> list[int]:
    """The first row of each stretch to call recent: the last update, then ever more, for slow subjects."""
    documents = len(state.tokens)
    starts, windows = sorted(row for row in state.arrivals if 0 < row < documents), list[int]()
    for start in reversed(starts):
        if (
            not windows
            or documents - start >= WINDOW_GROWTH * (documents - windows[-1])
            or start == starts[0]
        ):
            windows.append(start)
    return windows


def _floods(state: State, word_keys: np.ndarray, first: int) -> list[np.ndarray]:
    """Floods among the documents from row `first` on, of a text that the earlier ones lack."""
    tokens = state.tokens
    found = [first + rows for rows in floods(tokens.counts[first:], word_keys, len(tokens))]
    return [
        rows for rows in found if np.isin(tokens.keys[:first], tokens.keys[rows]).sum() < FEWEST_DOCUMENTS
    ]


def _fewest(documents: int, topics: int) -> float:
    return max(FEWEST_DOCUMENTS, SMALLEST_SUBJECT * documents / topics)


class _Search:
    """A search among the documents `rows`, which have `labels`. The last update began at row `latest`."""

    def __init__(
        self, state: State, word_keys: np.ndarray, rows: np.ndarray, labels: np.ndarray, latest: int
    ) -> None:
        self._state, self._rows, self._labels, self._topics = state, rows, labels, state.topic_count
        self._word_keys = word_keys
        self._shown = np.where(rows < latest, labels, UNASSIGNED)  # The labels that users have seen.
        self._space = Space.of(state.tokens.take(rows), word_keys)
        self._neighbours = nearest_neighbours(self._space.vectors, NEIGHBOURS)
        self._averaging = neighbourhoods(self._neighbours)
        self._fewest = _fewest(len(rows), self._topics)

    def subjects(self, windows: list[int], wanted: int | None) -> list[_Candidate]:
        """The strongest candidate speaks for each subject, so that a lucky weaker one cannot overrule it."""
        candidates = [found for first in windows for found in self._candidates(self._recent(first), wanted)]
        taken, subjects = np.zeros(len(self._rows), bool), list[_Candidate]()
        for candidate in sorted(candidates, key=lambda candidate: -candidate.evidence):
            own = candidate.documents[~taken[candidate.documents]]
            part = len(own) / len(candidate.documents)
            if part <= 1 - SAME_SUBJECT:
                continue
            taken[own] = True
            if wanted:
                subjects.append(replace(candidate, documents=own, column=None))
            elif candidate.is_new and part * candidate.evidence >= EVIDENCE:
                subjects.append(replace(candidate, documents=own))
        known = [subject for subject in subjects if subject.column is not None]
        new = [subject.documents for subject in subjects if subject.column is None][:wanted]
        new = sorted_out(self._space, self._halves, new, self._fewest, wanted)
        return known + [_Candidate(documents, np.inf, True, None) for documents in new]

    def with_young_topics_fed(self, columns: np.ndarray) -> np.ndarray:
        """`columns`, with each of the latest documents in a small young topic if that suits it best.

        The guide learnt such a topic from a handful of documents, and would give it too few of the next.
        """
        sizes, first_id = members(self._shown, self._topics), min(self._state.arrivals.values())
        hungry = np.flatnonzero(
            (self._state.topic_ids >= first_id) & (sizes > 0) & (sizes < sizes.mean() / 2)
        )
        if not len(hungry):
            return columns
        best = self._space.affinities(membership(self._shown)).argmax(axis=1)
        return np.where(
            (self._shown == UNASSIGNED) & (columns == self._labels) & np.isin(best, hungry), best, columns
        )

    def _halves(self, documents: np.ndarray) -> np.ndarray:
        """0 or 1 for each, by axes that are fitted to these documents alone."""
        own = Space.of(self._state.tokens.take(self._rows[documents]), self._word_keys, 2)
        return grouped(own.points(len(own)), 2)

    def _recent(self, first: int) -> np.ndarray:
        """The documents from row `first` on, but for those that have been given a new topic since."""
        is_young = self._state.topic_ids >= self._state.arrivals[first]
        return (self._rows >= first) & ~np.isin(self._shown, np.flatnonzero(is_young))

    def _candidates(self, recent: np.ndarray, wanted: int | None) -> list[_Candidate]:
        if recent.all() or recent.sum() < (1 if wanted else self._fewest):
            return []
        rivals = self._space.affinities(membership(np.where(recent, UNASSIGNED, self._labels))).max(axis=1)
        groups = self._seeds(recent, max(CANDIDATES, 2 * (wanted or 0)))
        weights = np.where(recent, 1, EARLIER_WEIGHT).astype(float32)
        for _ in range(ROUNDS):
            documents, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups)])
            centres = csr_array((weights[documents], documents, starts), (len(groups), len(recent)))
            margins = self._space.affinities(centres).T - float32(RIVALRY) * rivals
            leaders = [_best_leaders(margin, recent) for margin in margins]
            groups = [group for group, _ in leaders]
        centres.data = np.maximum(centres.data, 0)
        own = self._space.affinities(centres).T
        return [
            self._judged(group, evidence, recent, rivals / np.maximum(affinities, 1e-6))
            for (group, evidence), affinities in zip(leaders, own, strict=True)
        ]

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

    def _judged(
        self, group: np.ndarray, evidence: float, recent: np.ndarray, explained: np.ndarray
    ) -> _Candidate:
        """`group` has its best documents first. Of the earlier ones, only those in the core belong.

        `explained` is each document's affinity with an old topic, over that with the candidate. Where that is
        near one throughout, the candidate is only an old subject in a new style, as under a new signature.
        """
        in_core = np.arange(len(group)) < max(FEWEST_IN_CORE, CORE_PART * len(group))
        own = group[in_core | (recent[group] & (explained[group] < BELONGS_BELOW))]
        is_new = (
            np.mean(~recent[group[in_core]]) <= MOST_EARLIER_IN_CORE
            and np.median(explained[own]) < MOST_EXPLAINED
        )
        return _Candidate(own, evidence, bool(is_new), self._same_topic(group))

    def _same_topic(self, group: np.ndarray) -> int | None:
        """A topic that would lose most of the documents it had before this update is the subject already."""
        lost = members(self._shown[group], self._topics) / np.maximum(members(self._shown, self._topics), 1)
        return int(lost.argmax()) if lost.max() > 0.5 else None


def _best_leaders(margins: np.ndarray, recent: np.ndarray) -> tuple[np.ndarray, float]:
    """Down the ranking by `margins`, the documents up to where they stop being mostly recent.

    Also the log likelihood ratio that so many of them are recent because they are new, and not by chance.
    """
    chance = recent.mean()
    if_new = chance + RECENT_PART * (1 - chance)
    gains = np.where(recent, np.log(if_new / chance), np.log(1 - RECENT_PART))
    order = highest(margins, 2 * recent.sum())
    sums = np.cumsum(gains[order])
    return order[: sums.argmax() + 1], float(sums.max())
