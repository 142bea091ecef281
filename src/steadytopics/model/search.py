"""Finding documents.

A document has a word if its title or text has it as typed, which the index knows, or if the model counted
it there. The counts bring in whatever the model has learned: "refunded" for refund, "mice" for mouse, and
"hasn't been paid" for not paid. Each of the two gives a BM25 score, and they are added.
"""

import re
from collections.abc import Mapping
from datetime import date
from itertools import combinations

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.model.metadata import values
from steadytopics.store import index
from steadytopics.store.version import Version
from steadytopics.text.terms import term_lists

MOST_PHRASES = 32
MOST_BY_MEANING = 100  # Every document is a little like the query, so the list must end somewhere.
LONGEST_KEYWORD = 5  # In words: a negator and the longest phrase.
_PHRASE = re.compile(r'["“„«「]([^"“”»」]+)["“”»」]|(\S+)')


def search(
    version: Version,
    query: str,
    topic: int | None,
    since: date | None,
    until: date | None,
    where: Mapping[str, str],
    meaning: bool,
    threads: int | None,
) -> np.ndarray:
    """The rows that match, best first."""
    rows = _filtered(version, topic, since, until, where)
    if meaning and not knows_meaning(version):
        raise SteadyTopicsError(
            "This model has no encoder to read a query's meaning. Search by words, or fit it with --meaning."
        )
    if not query.strip():
        return rows
    return (
        _by_meaning(version, query, rows, threads) if meaning else _by_words(version, phrases_in(query), rows)
    )


def knows_meaning(version: Version) -> bool:
    """A model of the user's own embeddings has no way to make one for a query."""
    return "name" in version.record.encoder


def phrases_in(query: str) -> list[str]:
    """What stands in quotes, and each other word."""
    found = _PHRASE.findall(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", query))
    return [" ".join((quoted or word).split()) for quoted, word in found[:MOST_PHRASES]]


def _filtered(
    version: Version, topic: int | None, since: date | None, until: date | None, where: Mapping[str, str]
) -> np.ndarray:
    table = version.labels.select("key", "topic").with_row_index("row")
    if topic is not None:
        version.column_of(topic)
        table = table.filter(topic=topic)
    conditions = [version.catalog["date"].dt.date() >= since] if since else []
    conditions += [version.catalog["date"].dt.date() <= until] if until else []
    rows = table["row"].to_numpy()
    for condition in conditions:
        rows = rows[condition.fill_null(False).to_numpy()[rows]]
    for name, value in where.items():
        rows = rows[np.isin(rows, values(version, name).filter(value=str(value))["row"].to_numpy())]
    return rows


def _by_words(version: Version, phrases: list[str], rows: np.ndarray) -> np.ndarray:
    """Those of `rows` that have every phrase."""
    from steadytopics.model.counted_words import CountedWords

    has = np.zeros((len(phrases), len(version.keys)), bool)
    for place, phrase in enumerate(phrases):
        has[place] = np.isin(version.keys, index.keys_with(version.file, phrase))
    # BM25 gives no weight to a phrase that half the documents have, and scoring them all would be slow.
    telling = [phrase for phrase, found in zip(phrases, has, strict=True) if 0 < found.mean() < 0.5]

    counted, scores = CountedWords.of(version), np.zeros(len(version.keys))
    # Words side by side may be one keyword, with or without quotes.
    runs = [run for run in combinations(range(len(phrases) + 1), 2) if run[1] - run[0] <= LONGEST_KEYWORD]
    keywords = [" ".join(phrases[first:last]) for first, last in runs]
    for (first, last), uses in zip(runs, counted.uses(keywords), strict=True):
        if uses is not None:
            has[first:last] |= uses > 0
            scores += counted.scores(uses)

    is_word = has.any(axis=1) | np.array(list(map(bool, term_lists(phrases))), bool)  # Not a lone dash.
    rows = rows[has[is_word].all(axis=0)[rows] & is_word.any()]
    together = [" ".join(phrases)] if telling and len(phrases) > 1 else []
    scores = scores[rows] + index.scores(version.file, telling + together, version.keys[rows])
    return rows[np.argsort(-scores, kind="stable")]


def _by_meaning(version: Version, query: str, rows: np.ndarray, threads: int | None) -> np.ndarray:
    """Those of `rows` that are nearest the query."""
    from steadytopics.inference.kernels import using_threads
    from steadytopics.model.grouping import nearest_rows, text_vector

    others = np.delete(np.arange(len(version.keys)), rows)
    with using_threads(threads):
        return nearest_rows(version, text_vector(version, query), MOST_BY_MEANING, others)[0]
