"""Adding, replacing and removing documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.inference.tokens import document_frequencies
from steadytopics.model import intake, meaning, removals
from steadytopics.model.arrivals import arrivals
from steadytopics.model.collection import rows_of
from steadytopics.model.identity import Answers
from steadytopics.model.recounting import with_waiting_words
from steadytopics.model.requests import Pairs, as_wishes, forgetting, linked
from steadytopics.progress import log
from steadytopics.reading.documents import Documents
from steadytopics.stability.updating import Policy, update
from steadytopics.store.contents import Contents
from steadytopics.store.records import Record
from steadytopics.store.transaction import Transaction
from steadytopics.store.version import Version
from steadytopics.text.languages import detect_languages
from steadytopics.text.sample import sample_of


@dataclass(frozen=True)
class UpdateOptions:
    method: str
    new_topics: int | None
    keep: Sequence[int]
    release: Sequence[int]
    pairs: int | None
    must_link: Pairs
    cannot_link: Pairs
    answers: Answers
    restore: bool
    client: Any = None


def updated(
    documents: Documents | None, options: UpdateOptions, version: Version, transaction: Transaction
) -> Contents | None:
    """The contents after an update, or None if it brings nothing. With no documents at all, it retrains."""
    contents = Contents.of(version)
    contents = replace(contents, requests=linked(contents.requests, options.must_link, options.cannot_link))
    policy = _policy(version, options)
    replaced = np.zeros(0, np.int64)
    if documents is not None:
        news = arrivals(version, documents, options.answers, options.restore)
        documents, replaced = news.fresh, news.replaced
        needs_sampling = (
            documents or len(replaced) or contents.requests != version.requests or options.release
        )
        requests, record = (
            replace(contents.requests, removed=news.removed),
            _remembering(version, documents, options),
        )
        contents = replace(contents, catalog=news.catalog, requests=requests, record=record)
        if not needs_sampling and news.catalog.equals(version.catalog) and record == version.record:
            return None
        transaction.file.restrict(documents.access)
        if not needs_sampling:
            return contents
    if documents:  # Before removing, so that there are topics to start from even if every text is replaced.
        contents = with_waiting_words(
            _with_documents(transaction, contents, version, documents, options.client), version
        )
    contents = _without_rows(contents, replaced)
    check_size(
        len(contents.catalog), len(contents.vocabulary), len(version.topics) + (options.new_topics or 0)
    )

    labels, word_keys = np.delete(version.state.labels, replaced), intake.word_keys(contents.vocabulary)
    with as_wishes(contents.requests, contents.catalog["id"], contents.state.topic_ids) as wishes:
        state = update(contents.state, labels, word_keys, replace(policy, wishes=wishes))
    for topic in sorted(set(state.outgrown) - set(contents.state.outgrown)):
        log.warning(
            "Topic %d now holds several subjects. To part them: steadytopics split MODEL %d", topic, topic
        )
    return replace(contents, state=state)


def _remembering(version: Version, documents: Documents, options: UpdateOptions) -> Record:
    """The record, with the choices that later updates must follow."""
    record = version.record
    return replace(
        record,
        reading=record.reading
        | {"passage_words": documents.reading.passage_words, "date_format": documents.reading.date_format},
        ids_repeat=record.ids_repeat or options.answers.known_ids == "add",
    )


def _with_documents(
    transaction: Transaction, contents: Contents, version: Version, documents: Documents, client: Any
) -> Contents:
    first_key = contents.record.next_key
    catalog = intake.keyed(documents, first_key)
    transaction.add_texts(catalog, documents.texts())
    known = intake.Known(contents.vocabulary, contents.waiting, contents.state.tokens)
    words, pin = [*contents.vocabulary, *contents.waiting["word"].unique()], contents.record.encoder
    preprocessor = contents.preprocessor.taught_by(documents, words)
    if pin and preprocessor.languages != contents.preprocessor.languages:
        meaning.check_language(pin, detect_languages(sample_of(documents))[0])
    tokens, vocabulary, waiting = intake.taken_in(documents, preprocessor, known, client)
    tokens = intake.embedded(tokens, meaning.embeddings_of(documents, pin, version))
    check_size(len(contents.catalog) + len(catalog), len(vocabulary), contents.state.topic_count)
    return replace(
        contents,
        state=contents.state.with_documents(tokens),
        catalog=pl.concat([contents.catalog, catalog]),
        preprocessor=preprocessor,
        vocabulary=vocabulary,
        waiting=pl.concat([contents.waiting, intake.keyed_words(waiting, first_key)]),
    )


def removed(version: Version, ids: Sequence[str]) -> tuple[Contents, np.ndarray]:
    """The contents without these documents, and the labels that the others had."""
    documents = removals.named(version, ids)
    rows, contents = np.unique(rows_of(documents)), Contents.of(version)
    traces = contents.requests.removed + [removals.trace(document) for document in documents]
    contents = replace(contents, requests=replace(contents.requests, removed=traces))
    return _without_rows(contents, rows), np.delete(version.state.labels, rows)


def _without_rows(contents: Contents, rows: np.ndarray) -> Contents:
    if not len(rows):
        return contents
    stays = ~pl.col("key").is_in(contents.catalog["key"][rows].to_list())
    state = contents.state.without_documents(rows)
    if not state.tokens.lengths.any():
        raise SteadyTopicsError("That would leave no document with usable words. Keep some, or fit anew.")
    catalog, waiting = contents.catalog.filter(stays), contents.waiting.filter(stays)
    gone = contents.catalog["id"][rows]
    requests = forgetting(contents.requests, set(gone.filter(~gone.is_in(catalog["id"].implode()))))
    contents = replace(contents, state=state, catalog=catalog, waiting=waiting, requests=requests)
    return _without_unused_words(contents)


def without_words(contents: Contents, kept: np.ndarray) -> Contents:
    vocabulary = [word for word, stays in zip(contents.vocabulary, kept, strict=True) if stays]
    return replace(contents, state=contents.state.with_words(kept), vocabulary=vocabulary)


def _without_unused_words(contents: Contents) -> Contents:
    """Words and phrases that only removed documents had are part of their text, and go with it."""
    contents = without_words(contents, document_frequencies(contents.state.tokens.counts) > 0)
    words = [*contents.vocabulary, *contents.waiting["word"].unique()]
    return replace(contents, preprocessor=contents.preprocessor.limited_to(words))


def _policy(version: Version, options: UpdateOptions) -> Policy:
    """Topics named for this update count above their standing marks."""
    if both := set(options.keep) & set(options.release):
        raise SteadyTopicsError(f"Topic {min(both)} is both kept and released. Choose one.")
    marked = options.method in ("stable", "ntmu")
    marks = {column: topic.mark for column, topic in enumerate(version.topics) if marked}
    marks |= {version.column_of(topic): "keep" for topic in options.keep}
    marks |= {version.column_of(topic): "release" for topic in options.release}
    keep, release = ([column for column in marks if marks[column] == mark] for mark in ("keep", "release"))
    named = [column for column, topic in enumerate(version.topics) if topic.given_name]
    return Policy(options.method, options.new_topics, keep, release, named, options.pairs)
