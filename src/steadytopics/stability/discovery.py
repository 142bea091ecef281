"""Giving topics to the subjects that recent documents have and earlier ones lack."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.geometry.floods import SHARED_PART, floods
from steadytopics.geometry.novelty import Candidate, Novelty
from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.subjects import sorted_out
from steadytopics.geometry.tree import grouped, membership
from steadytopics.inference.tokens import Tokens, document_frequencies
from steadytopics.stability.guiding import spread_to_all
from steadytopics.stability.labels import UNASSIGNED, members
from steadytopics.stability.state import State

FEWEST_DOCUMENTS = 8
SMALLEST_SUBJECT, LARGEST_SUBJECT = 0.08, 2  # Times the average topic's documents.
FEW_WORDS, MOST_COPIES = 5, 3  # See `_independent`.
WINDOW_GROWTH = 3
SPACE_PART = 0.2  # For the latest documents, and as much again for the recent and for the earlier ones.


def with_new_subjects(
    state: State, labels: np.ndarray, word_keys: np.ndarray, wanted: int | None, guarded: Collection[int]
) -> tuple[State, np.ndarray]:
    """The state with an empty topic for each new subject, and every document's label.

    There are `wanted` subjects, or as many as are found. They take no document from the `guarded` columns.
    """
    old, proposed = state.topic_count, labels.copy()
    if windows := _windows(state):
        for rows in _floods(state, labels, word_keys, windows[-1])[:wanted]:
            proposed[rows] = state.topic_count
            state = state.with_empty_topics(1)
        missing = None if wanted is None else wanted - (state.topic_count - old)
        if missing != 0:
            state, proposed = _with_subjects(state, proposed, word_keys, windows, missing)
        # An earlier document moves only to a new topic.
        stays = (np.arange(len(labels)) < windows[0]) & ((proposed < old) | np.isin(labels, list(guarded)))
        proposed = np.where(stays, labels, proposed)
        taken = old + np.flatnonzero(members(proposed, state.topic_count)[old:])
        state, proposed = _with_only(state, proposed, old, taken)
    if wanted and state.topic_count - old < wanted:
        raise SteadyTopicsError(
            f"The new documents are too few or too alike for {wanted} new topics. "
            "Ask for fewer, or start a topic from seed words."
        )
    return state, proposed


def _with_only(state: State, labels: np.ndarray, old: int, taken: np.ndarray) -> tuple[State, np.ndarray]:
    """Without the new columns that were left no document, as when all of theirs are in kept topics."""
    if old + len(taken) == state.topic_count:
        return state, labels
    unused = state.topic_count - old - len(taken)
    state = replace(
        state.with_columns(np.arange(old + len(taken))), next_topic_id=state.next_topic_id - unused
    )
    return state, np.where(labels < old, labels, old + np.searchsorted(taken, labels))


def _with_subjects(
    state: State, labels: np.ndarray, word_keys: np.ndarray, windows: list[int], wanted: int | None
) -> tuple[State, np.ndarray]:
    tokens, everyone = state.tokens, _independent(state.tokens)
    ages = np.split(everyone, np.searchsorted(everyone, [windows[-1], windows[0]]))
    if not len(ages[0]) or len(everyone) - len(ages[0]) < (1 if wanted else _fewest(len(everyone), state)):
        return state, labels
    samples = [sample_of(tokens, _by_content(tokens, age), SPACE_PART) for age in ages]
    rows = _by_content(tokens, np.concatenate(samples))
    sample, fewest = tokens.take(rows), _fewest(len(rows), state)
    space, columns = Space.of(sample, word_keys), labels[rows]
    shown = np.where(rows < windows[0], columns, UNASSIGNED)  # The labels that users have seen.

    # A document that has been given a topic born since a window began is dealt with, and no longer recent.
    masks = [(rows >= first) & ~np.isin(shown, _born_since(state, first)) for first in windows]
    masks = [mask for mask in masks if (1 if wanted else fewest) <= mask.sum() < len(mask)]
    candidates = Novelty(space, columns).subjects(masks, wanted)
    columns, new = _with_young_topics_fed(state, space, columns, shown), []
    for candidate in candidates:
        if wanted or (column := _same_topic(candidate, shown, state.topic_count)) is None:
            new.append(candidate.documents)
        else:
            columns[candidate.documents] = column
    largest = LARGEST_SUBJECT * len(rows) / state.topic_count
    for documents in sorted_out(space, partial(_halves, sample, word_keys), new, fewest, largest, wanted):
        columns[documents] = state.topic_count
        state = state.with_empty_topics(1)

    if not len(gainers := np.unique(columns[columns != labels[rows]])):
        return state, labels
    proposed = spread_to_all(state, rows, columns)
    return state, np.where(np.isin(proposed, gainers), proposed, labels)


def _windows(state: State) -> list[int]:
    """The first row of each stretch to call recent: the last update, then ever more, for slow subjects."""
    documents = len(state.tokens)
    starts = sorted((row for row in state.arrivals if 0 < row < documents), reverse=True)
    windows = starts[:1]
    for start in starts[1:]:
        if documents - start >= WINDOW_GROWTH * (documents - windows[-1]) or start == starts[-1]:
            windows.append(start)
    return windows


def _born_since(state: State, first: int) -> np.ndarray:
    """The columns of the topics that came with or after the update that began at row `first`."""
    return np.flatnonzero(state.topic_ids >= state.arrivals[first])


def _floods(state: State, labels: np.ndarray, word_keys: np.ndarray, first: int) -> list[np.ndarray]:
    """Floods among the documents from row `first` on, unless their topic is mostly their text already."""
    counts, shown = state.tokens.counts, labels[: max(state.arrivals)]

    def has_a_topic(rows: np.ndarray) -> bool:
        words = document_frequencies(counts[rows]) > len(rows) / 2
        topic = counts[np.flatnonzero(shown == members(labels[rows], state.topic_count).argmax())]
        return (topic @ words).sum() > SHARED_PART * topic.sum()

    return [
        first + rows
        for rows in floods(counts[first:], word_keys, len(labels))
        if not has_a_topic(first + rows)
    ]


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


def _fewest(documents: int, state: State) -> float:
    return max(FEWEST_DOCUMENTS, SMALLEST_SUBJECT * documents / state.topic_count)


def _same_topic(candidate: Candidate, shown: np.ndarray, topics: int) -> int | None:
    """A topic that would lose most of the documents it had before this update is the subject already."""
    won = np.append(candidate.documents, candidate.look_alikes)
    lost = members(shown[won], topics) / np.maximum(members(shown, topics), 1)
    return int(lost.argmax()) if lost.max() > 0.5 else None


def _with_young_topics_fed(state: State, space: Space, columns: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """A copy of `columns`, with each of the latest documents in a small young topic if that suits it best.

    The guide learnt such a topic from a handful of documents, and would give it too few of the next.
    """
    sizes, young = members(shown, state.topic_count), _born_since(state, min(state.arrivals))
    hungry = young[(sizes[young] > 0) & (sizes[young] < sizes.mean() / 2)]
    best = space.affinities(membership(shown)).argmax(axis=1) if len(hungry) else columns
    return np.where((shown == UNASSIGNED) & np.isin(best, hungry), best, columns)


def _halves(sample: Tokens, word_keys: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """0 or 1 for each, by axes that are fitted to these documents alone."""
    own = Space.of(sample.take(documents), word_keys, 2)
    return grouped(own.points(len(own)), 2)
