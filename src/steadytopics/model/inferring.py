"""Applying a version's topics to text, its own or anyone's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from steadytopics.model import meaning, tables
from steadytopics.model.inputs import read_for
from steadytopics.progress import advance, log
from steadytopics.store.contents import label_table
from steadytopics.store.version import Version

_SHADED = 0.4  # A word is coloured only if one topic has this much of it.


@dataclass(frozen=True)
class Inferred:
    """Documents with their counts and mixtures under one version."""

    catalog: pl.DataFrame
    counts: csr_array
    embeddings: np.ndarray
    mixtures: np.ndarray
    labels: np.ndarray
    texts: Callable[[], Iterable[Sequence[str] | pl.Series]]  # In batches.


def inferred(version: Version, source: Any, reading: dict[str, Any]) -> Inferred:
    """The documents of `source`, or the version's own if that is None."""
    state = version.state
    if source is None:
        texts, tokens = partial(version.texts, np.arange(len(version.keys))), state.tokens
        return Inferred(
            version.catalog, tokens.counts, tokens.embeddings, state.mixtures, state.labels, texts
        )
    documents = read_for(version.record, source, reading)

    def batches() -> Iterator[csr_array]:
        done = 0
        for texts in documents.texts() if len(documents) else [pl.Series(dtype=pl.String)]:
            advance("Counting words", done, len(documents))
            yield version.vectorizer.count(texts)
            done += len(texts)

    first, *rest = batches()
    counts = vstack([first, *rest], format="csr") if rest else first
    embeddings = meaning.embeddings_of(documents, version.record.encoder, version)
    result = Inferred(
        documents.catalog, counts, embeddings, *state.infer(counts, embeddings), texts=documents.texts
    )
    if empty := np.count_nonzero(result.labels < 0):
        log.info(
            "%s of %s documents have no known words, and stay unassigned.",
            f"{empty:,}",
            f"{len(documents):,}",
        )
    return result


def assigned(version: Version, documents: Inferred) -> pl.DataFrame:
    labels = label_table(version.state, documents.mixtures, documents.labels)
    return pl.DataFrame([documents.catalog["id"], *labels, documents.catalog["title"]]).with_columns(
        tables.unsure(version)
    )


@dataclass(frozen=True)
class Explanation:
    """One text as the model reads it."""

    text: str
    topic: int | None
    unsure: bool
    mixture: dict[int, float]  # By topic id, largest first; empty if the text has no known words.
    spans: list[tuple[int, int, int]]  # (first character, character after the last, topic id)


def evidence_in(version: Version, text: str) -> tuple[csr_array, np.ndarray]:
    """One text's counts and embedding, each as a row."""
    return version.vectorizer.count([text]), meaning.embed([text], version.record.encoder)


def read_text(version: Version, text: str) -> tuple[np.ndarray, int]:
    """One text's mixture and label."""
    mixtures, labels = version.state.infer(*evidence_in(version, text))
    return mixtures[0], int(labels[0])


def by_topic_id(version: Version, mixture: np.ndarray, label: int) -> dict[int, float]:
    order = np.argsort(-mixture, kind="stable") if label >= 0 else ()
    return {version.topic_ids[column]: float(mixture[column]) for column in order}


def explanation(version: Version, text: str, mixture: np.ndarray, label: int) -> Explanation:
    numbers = word_numbers(version)
    spans = [
        (start, end, numbers[word])
        for start, end, word in version.preprocessor.spans(text)
        if word in numbers
    ]
    weights = version.state.probabilities[[word for _, _, word in spans]] * mixture
    clear = weights.max(axis=1) >= _SHADED * weights.sum(axis=1)
    topics = version.state.topic_ids[weights.argmax(axis=1)].tolist()
    shaded = [
        (start, end, topic) for (start, end, _), topic, ok in zip(spans, topics, clear, strict=True) if ok
    ]
    topic = version.topic_ids[label] if label >= 0 else None
    return Explanation(
        text,
        topic,
        bool(label < 0 or mixture[label] < tables.least_sure_weight(version)),
        by_topic_id(version, mixture, label),
        shaded,
    )


def word_numbers(version: Version) -> dict[str, int]:
    return version.memo("word numbers", lambda: {word: n for n, word in enumerate(version.vocabulary)})
