"""Adding a version to a file, and dropping old ones."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from steadytopics.store import index
from steadytopics.store.codecs import pack_json
from steadytopics.store.file import FORMAT, Database, part_name
from steadytopics.store.version import Version, read_record


class Transaction:
    """Whatever is written here appears together when the transaction ends, or not at all."""

    def __init__(self, file: Database, connection: sqlite3.Connection, indexer: ThreadPoolExecutor) -> None:
        self.file, self._connection, self._indexer = file, connection, indexer
        self._indexing: Future[None] | None = None
        self._abandoned = False

    @property
    def next_key(self) -> int:
        """The first key that no document has had."""
        names = list(self.file.versions().values())
        return read_record(self.file, names[-1]).next_key if names else 0

    def put(self, data: bytes) -> str:
        name = part_name(data)
        self._execute("INSERT OR IGNORE INTO parts VALUES (?, ?)", name, data)
        return name

    def add_texts(self, catalog: pl.DataFrame, batches: Iterable[pl.Series]) -> None:
        """Store the texts now, and index them for search while the caller gets on with the model."""
        texts = (text for batch in batches for text in batch.to_list())
        rows = zip(catalog["key"], catalog["title"], texts, strict=True)
        self._connection.executemany("INSERT INTO texts VALUES (?, ?, ?)", rows)
        self._index_from(catalog["key"][0] if index.is_current(self.file) else 0)

    def retitle(self, old: pl.DataFrame, new: pl.DataFrame) -> None:
        """Have search go by the titles in the catalog `new`, where they are not those in `old`."""
        self._upgrade()
        titles = new.select("title", "key").join(old, ["key", "title"], "anti")
        self.finish_indexing()
        index.remove(self._connection, index.texts_of(self._connection, titles["key"].to_list()))
        self._connection.executemany("UPDATE texts SET title = ? WHERE key = ?", titles.iter_rows())
        index.add(self._connection, index.texts_of(self._connection, titles["key"].to_list()))

    def add_version(self, version: Version, **fields: Any) -> None:
        """Make `version` the model's present one, with the time and these last `fields` in its record."""
        version.record = replace(
            version.record, created=datetime.now(UTC).isoformat(timespec="seconds"), **fields
        )
        self._upgrade()
        self._execute(
            "INSERT INTO versions VALUES (?, ?)", version.number, self.put(pack_json(asdict(version.record)))
        )

    def set_finding(self, name: str, data: bytes) -> None:
        """Keep a result that is worked out from the model but is no part of it."""
        earlier = self._execute("SELECT part FROM findings WHERE name = ?", name)
        self._execute("INSERT OR REPLACE INTO findings VALUES (?, ?)", name, self.put(data))
        for (part,) in earlier:
            self._execute(
                "DELETE FROM parts WHERE name = ? AND name NOT IN (SELECT part FROM findings)", part
            )

    def prune(self, keep: int) -> int:
        """Drop all but the newest `keep` versions, and every part and text that only they used."""
        names = self.file.versions()
        records = [read_record(self.file, name) for name in names.values()]
        kept = [Version(self.file, record) for record in records[-keep:]]
        corrected = any(record.summary.get("corrected") for record in records)  # The index keeps old titles.
        parts = {name for version in kept for name in version.record.parts.names()}
        keys = np.unique(np.concatenate([version.keys for version in kept]))
        self._execute("DELETE FROM versions WHERE number < ?", kept[0].number)
        self._execute(
            """DELETE FROM parts WHERE name NOT IN (SELECT value FROM json_each(?)
               UNION SELECT part FROM versions UNION SELECT part FROM findings)""",
            json.dumps(list(parts)),
        )
        self._execute(
            "DELETE FROM texts WHERE key NOT IN (SELECT value FROM json_each(?))", str(keys.tolist())
        )
        if self._execute("SELECT changes()") != [(0,)] or corrected:
            self._index_from(0)
        return len(names) - len(kept)

    def _upgrade(self) -> None:
        """A format 1 file becomes format 2 by getting the present index."""
        self.finish_indexing()
        if not index.is_current(self.file):
            self._index_from(0)

    def _index_from(self, first_key: int) -> None:
        """Index the texts from this key on, in the background. From 0, nothing is kept of the old index."""
        if not first_key:
            self._execute(f"PRAGMA user_version = {FORMAT}")
            index.start_afresh(self._connection)
        texts = takewhile(lambda _: not self._abandoned, index.texts_from(self._connection, first_key))
        self._indexing = self._indexer.submit(index.add, self._connection, texts)

    def _execute(self, query: str, *values: object) -> list[tuple]:
        self.finish_indexing()
        return self._connection.execute(query, values).fetchall()

    def finish_indexing(self) -> None:
        if self._indexing:
            self._indexing.result()

    def stop_indexing(self) -> None:
        self._abandoned = True


@contextmanager
def transaction(file: Database) -> Iterator[Transaction]:
    with file.writing() as connection, ThreadPoolExecutor(1) as indexer:
        changes = Transaction(file, connection, indexer)
        try:
            yield changes
            changes.finish_indexing()
        except BaseException:
            changes.stop_indexing()  # Or Ctrl-C would wait for it.
            raise
