"""Mends in the user's terms: ids and words in, and the record of what became of each topic."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.model import intake, requests
from steadytopics.model.growing import without_words
from steadytopics.stability import mending
from steadytopics.stability.holding import Holds
from steadytopics.stability.updating import honoured
from steadytopics.store.contents import Contents
from steadytopics.store.records import Requests
from steadytopics.store.version import Version


def settled(contents: Contents, labels: np.ndarray) -> Contents:
    """With documents held to `labels`, and the user's links and moves met."""
    with requests.as_wishes(contents.requests, contents.catalog["id"], contents.state.topic_ids) as wishes:
        return replace(
            contents, state=honoured(contents.state, Holds.on(labels, len(labels)), labels, wishes)
        )


def merged(version: Version, topics: Sequence[int]) -> Contents:
    columns = sorted({version.column_of(topic) for topic in topics})
    if len(columns) < 2:
        raise SteadyTopicsError("A merge needs two different topics. Name at least two.")
    return _succeeded(version, mending.merged(version.state, columns))


def split(version: Version, topic: int, parts: int) -> Contents:
    check_size(len(version.keys), len(version.vocabulary), len(version.topics) + parts)
    word_keys = intake.word_keys(version.vocabulary)
    return _succeeded(version, mending.split(version.state, version.column_of(topic), parts, word_keys))


def retired(version: Version, topic: int) -> Contents:
    column = version.column_of(topic)
    if len(version.topics) == 1:
        raise SteadyTopicsError("That is the only topic. Split it, or fit a new model.")
    return _succeeded(version, mending.retired(version.state, column))


def seeded(contents: Contents, words: Sequence[str], examples: np.ndarray) -> Contents:
    """With a topic started from `words` and from the documents in rows `examples`, which move to it."""
    wanted = {contents.preprocessor.normalize(word) for word in words}
    columns = np.flatnonzero([_has_any(word, wanted) for word in contents.vocabulary])
    if not len(columns) and not len(examples):
        raise SteadyTopicsError(
            f"The model has none of the words {list(words)}. Give others, or example documents."
        )
    state, labels = mending.seeded(contents.state, columns, examples)
    moves = dict.fromkeys(contents.catalog["id"][examples], int(state.topic_ids[-1]))
    return settled(replace(contents, state=state, requests=_moving(contents.requests, moves)), labels)


def moved(version: Version, ids: Sequence[str], topic: int) -> Contents:
    version.column_of(topic)
    rows = version.rows_of(ids)
    if empty := [id for id, label in zip(ids, version.labels["topic"][rows], strict=True) if label is None]:
        raise SteadyTopicsError(
            f"{empty[0]!r} has no usable words, so it can have no topic. Give it more text."
        )
    moves = dict.fromkeys(ids, int(topic))
    return settled(
        replace(Contents.of(version), requests=_moving(version.requests, moves)), version.state.labels
    )


def linked(version: Version, must_link: requests.Pairs, cannot_link: requests.Pairs) -> Contents:
    contents = replace(
        Contents.of(version), requests=requests.linked(version.requests, must_link, cannot_link)
    )
    return settled(contents, version.state.labels)


def unlinked(version: Version, ids: Sequence[str]) -> Contents:
    version.rows_of(ids)
    return replace(Contents.of(version), requests=requests.forgetting(version.requests, set(ids)))


def with_stop_words(version: Version, words: Sequence[str]) -> Contents:
    preprocessor = version.preprocessor.with_stop_words(words)
    stopped = {preprocessor.normalize(word) for word in words}
    kept = np.array([not _has_any(word, stopped) for word in version.vocabulary])
    if not version.state.word_topic[kept].any():
        raise SteadyTopicsError("That would leave no words. Stop fewer.")
    contents = without_words(replace(Contents.of(version), preprocessor=preprocessor), kept)
    return settled(contents, version.state.labels)


def _has_any(word: str, wanted: set[str]) -> bool:
    """Whether a word, or a word of a phrase, is one of `wanted`."""
    return word in wanted or not wanted.isdisjoint(word.split())


def _moving(earlier: Requests, moves: dict[str, int]) -> Requests:
    return replace(earlier, moves=earlier.moves | moves)


def _succeeded(version: Version, mended: mending.Mended) -> Contents:
    """Lead the ids that ended to the new ones, and moved documents with them."""
    state, labels = mended
    ended = set(version.topic_ids) - set(state.topic_ids.tolist())
    heirs = sorted(set(state.topic_ids.tolist()) - set(version.topic_ids))
    moves = {id: topic for id, topic in version.requests.moves.items() if topic not in ended}
    if heirs and (orphans := sorted(version.requests.moves.keys() - moves)):
        moves |= dict(zip(orphans, state.topic_ids[labels[version.rows_of(orphans)]].tolist(), strict=True))
    contents = replace(
        Contents.of(version),
        state=state,
        record=replace(
            version.record, successors=version.record.successors | {str(id): heirs for id in ended}
        ),
        requests=replace(version.requests, moves=moves),
    )
    return settled(contents, labels)
