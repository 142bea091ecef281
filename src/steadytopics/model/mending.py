"""Mends in the user's terms: ids and words in, and the record of what became of each topic."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.model import intake, requests
from steadytopics.model.growing import without_words
from steadytopics.model.recounting import recounted
from steadytopics.progress import log
from steadytopics.stability import mending
from steadytopics.stability.guiding import rehoused
from steadytopics.stability.holding import FIRM_LIMIT, Holds
from steadytopics.stability.updating import honoured
from steadytopics.store.contents import Contents
from steadytopics.store.version import Version


def settled(contents: Contents, labels: np.ndarray) -> Contents:
    """With documents held to `labels`, and the user's links and moves met."""
    with requests.as_wishes(contents.requests, contents.catalog["id"], contents.state.topic_ids) as wishes:
        return replace(
            contents,
            state=honoured(contents.state, Holds.on(labels, len(labels), FIRM_LIMIT), labels, wishes),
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
    columns = np.flatnonzero(contents.preprocessor.containing(contents.vocabulary, words))
    if not len(columns) and not len(examples):
        raise SteadyTopicsError(
            f"The model has none of the words {list(words)}. Give others, or example documents."
        )
    _say_unknown(contents, words, "Seed")
    kept = [column for column, topic in enumerate(contents.topics) if topic.mark == "keep"]
    state, labels = mending.seeded(
        contents.state, columns, examples, intake.word_keys(contents.vocabulary), kept
    )
    moves = dict.fromkeys(contents.catalog["id"][examples], int(state.topic_ids[-1]))
    return settled(with_moves(replace(contents, state=state), moves), labels)


def moved(version: Version, ids: Sequence[str], topic: int) -> Contents:
    rows = version.rows_of(ids)
    if empty := [id for id, label in zip(ids, version.labels["topic"][rows], strict=True) if label is None]:
        raise SteadyTopicsError(
            f"{empty[0]!r} has no usable words, so it can have no topic. Give it more text."
        )
    moves = dict.fromkeys(ids, int(topic))
    labels = version.state.labels.copy()
    labels[rows] = version.column_of(topic)
    state = rehoused(version.state, labels, np.unique(rows))
    return settled(with_moves(replace(Contents.of(version), state=state), moves), labels)


def linked(version: Version, must_link: requests.Pairs, cannot_link: requests.Pairs) -> Contents:
    contents = replace(
        Contents.of(version), requests=requests.linked(version.requests, must_link, cannot_link)
    )
    return settled(contents, version.state.labels)


def unlinked(version: Version, ids: Sequence[str]) -> Contents:
    version.rows_of(ids)
    return replace(Contents.of(version), requests=requests.forgetting(version.requests, set(ids)))


def with_stop_words(version: Version, words: Sequence[str]) -> Contents:
    """A phrase with one of the words comes apart, so the documents that have it are counted again."""
    contents, vocabulary = Contents.of(version), version.vocabulary
    stopped = np.array(version.preprocessor.containing(vocabulary, words))
    if not version.state.word_topic[~stopped].any():
        raise SteadyTopicsError("That would leave no words. Stop fewer.")
    _say_unknown(contents, words, "Stop")
    phrases = np.flatnonzero(stopped & [" " in word for word in vocabulary])
    rows = np.flatnonzero(version.state.tokens.counts[:, phrases].sum(axis=1))
    contents = without_words(
        replace(contents, preprocessor=version.preprocessor.with_stop_words(words)), ~stopped
    )
    return settled(recounted(contents, version, rows, new_words=True), version.state.labels)


def without_stop_words(version: Version, words: Sequence[str]) -> Contents:
    before = version.preprocessor
    if others := [word for word in words if before.without_stop_words([word]) == before]:
        raise SteadyTopicsError(
            f"{others[0]!r} is not one of the model's own stop words. `stop-words` lists them."
        )
    contents = replace(Contents.of(version), preprocessor=before.without_stop_words(words))
    return settled(
        recounted(contents, version, np.arange(len(version.keys)), new_words=True), version.state.labels
    )


def with_moves(contents: Contents, moves: dict[str, int]) -> Contents:
    return replace(contents, requests=replace(contents.requests, moves=contents.requests.moves | moves))


def _say_unknown(contents: Contents, words: Sequence[str], kind: str) -> None:
    known = {*contents.vocabulary, *(part for word in contents.vocabulary for part in word.split(" "))}
    spelled = zip(words, contents.preprocessor.normalize_all(words), strict=True)
    if unknown := [word for word, spelling in spelled if spelling not in known]:
        log.warning("%s words that the model does not have: %s.", kind, ", ".join(map(repr, unknown)))


def _succeeded(version: Version, mended: mending.Mended) -> Contents:
    """Record which new topics replace those that ended. A document moved to one follows to its heir."""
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
