"""A few words from a document, to stand for it."""

import html
import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl

from steadytopics.reading.given_tokens import MARK
from steadytopics.store.version import Version

QUOTES = 3
CHARACTERS = 240
_SEARCHED = 5000  # Characters.
_SENTENCE_START = re.compile(r"(?<=[.!?]) (?=\w)|(?<=[。！？])")
_ENTITY = re.compile(r"&#?\w+;")


def of_topics(version: Version) -> pl.Series:
    """From each topic's representatives."""
    keys = [topic.representatives[:QUOTES] for topic in version.topics]
    rows = np.searchsorted(version.keys, list(chain.from_iterable(keys)))
    texts = chain.from_iterable(version.texts(rows))
    found = [
        [quote(next(texts), topic.keywords) for _ in own]
        for topic, own in zip(version.topics, keys, strict=True)
    ]
    return pl.Series(found, dtype=pl.List(pl.String))


def quotes(version: Version, rows: np.ndarray, words: Sequence[str]) -> list[str]:
    return [quote(text, words) for batch in version.texts(rows) for text in batch]


def quote(text: str, words: Sequence[str]) -> str:
    """A short text whole. Of a long one, from the start of a sentence, the stretch with most of `words`."""
    line = readable(" ".join(text[:_SEARCHED].replace(MARK, "").split()))
    if len(line) <= CHARACTERS and len(text) <= _SEARCHED:
        return line

    def merit(start: int) -> tuple[int, int]:
        stretch = line[start : start + CHARACTERS].casefold()
        places = [place for word in words if (place := stretch.find(word.casefold())) >= 0]
        return len(places), -min(places, default=0)

    start = max([0, *(found.end() for found in _SENTENCE_START.finditer(line))], key=merit)
    stretch = line[start : start + CHARACTERS]
    if start + CHARACTERS < len(line):
        stretch = re.sub(r" \S{0,20}$", "", stretch) + "…"
    return f"…{stretch}" if start else stretch


def readable(text: str) -> str:
    """Exports from the web leave `&amp;` and its like in plain text."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
