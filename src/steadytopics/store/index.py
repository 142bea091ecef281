"""The search index: where each term is in the titles and texts. `text/terms.py` says what a term is."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from steadytopics.reading.scripts import UNSPACED
from steadytopics.reading.titles import openings
from steadytopics.store.file import Database
from steadytopics.text.terms import term_lists, terms

Rows = Iterable[tuple[int, str, str]]  # A key, a title and a text.

_DEFINITION = "CREATE VIRTUAL TABLE search USING fts5(title, text, content='', tokenize=ascii)"
_BATCH_CHARACTERS = 1_000_000
_IN_KEYS = "IN (SELECT value FROM json_each(?))"


def is_current(file: Database) -> bool:
    """Format 1 left it to SQLite to cut the texts into words. A new file has no index yet."""
    return bool(file.rows("SELECT 1 FROM sqlite_master WHERE sql = ?", _DEFINITION))


def start_afresh(connection: sqlite3.Connection) -> None:
    connection.execute("DROP TABLE IF EXISTS search")
    connection.execute(_DEFINITION)
    connection.execute("INSERT INTO search (search, rank) VALUES ('hashsize', 32000000)")


def texts_from(connection: sqlite3.Connection, first_key: int) -> Rows:
    return connection.execute("SELECT key, title, text FROM texts WHERE key >= ?", [first_key])


def texts_of(connection: sqlite3.Connection, keys: list[int]) -> Rows:
    return connection.execute(f"SELECT key, title, text FROM texts WHERE key {_IN_KEYS}", [str(keys)])


def add(connection: sqlite3.Connection, rows: Rows) -> None:
    connection.executemany("INSERT INTO search (rowid, title, text) VALUES (?, ?, ?)", _as_terms(rows))


def remove(connection: sqlite3.Connection, rows: Rows) -> None:
    """The index keeps no texts, so it must be told what they were."""
    query = "INSERT INTO search (search, rowid, title, text) VALUES ('delete', ?, ?, ?)"
    connection.executemany(query, _as_terms(rows))


def keys_with(file: Database, phrase: str) -> np.ndarray:
    """Of the documents that have these words together, in any version."""
    if not is_current(file) and re.search(f"[{UNSPACED}]", phrase):
        source, sought = "texts WHERE instr(title || ' ' || text, ?)", phrase
    else:
        source, sought = "search WHERE search MATCH ?", _quoted(file, [phrase])[0]
    [(keys,)] = file.rows(f"SELECT json_group_array(rowid) FROM {source}", sought)
    return np.array(json.loads(keys), np.int64)


def scores(file: Database, phrases: list[str], keys: np.ndarray) -> np.ndarray:
    """BM25 for each of these ascending keys."""
    result = np.zeros(len(keys))
    # The plus stops SQLite from running the search once for each key.
    query = f"SELECT rowid, -bm25(search) FROM search WHERE search MATCH ? AND +rowid {_IN_KEYS}"
    if phrases and (found := file.rows(query, " OR ".join(_quoted(file, phrases)), str(keys.tolist()))):
        scored, values = zip(*found, strict=True)
        result[keys.searchsorted(scored)] = values
    return result


def _quoted(file: Database, phrases: list[str]) -> list[str]:
    """In quotes, nothing is an operator."""
    if is_current(file):
        phrases = list(map(" ".join, term_lists(phrases)))
    return ['"' + phrase.replace('"', '""') + '"' for phrase in phrases]


def _as_terms(rows: Rows) -> Iterator[tuple[int, str, str]]:
    for batch in _batches(rows):
        keys, *columns = zip(*batch, strict=True)
        titles, texts = (pl.Series(column, dtype=pl.String) for column in columns)
        # A title that was made from the text adds nothing to it, and may end in half a word.
        titles = titles.set(titles == openings(texts), "")
        yield from zip(keys, terms(titles).to_list(), terms(texts).to_list(), strict=True)


def _batches(rows: Rows) -> Iterator[Rows]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row[2])
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
