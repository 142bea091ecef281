"""One version of a model, read piece by piece as it is needed. A version never changes."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.access import Access
from steadytopics.reading.fingerprints import stored_fingerprint
from steadytopics.store.codecs import unpack_frame, unpack_json
from steadytopics.store.file import Database
from steadytopics.store.format_1 import with_id_parts
from steadytopics.store.private import PrivateFile
from steadytopics.store.records import Parts, Record, Requests, Topic

if TYPE_CHECKING:  # Commands that only read must not pay for these imports.
    from steadytopics.stability.state import State
    from steadytopics.text.preprocessing import Preprocessor
    from steadytopics.text.vocabulary import Vectorizer

Value = TypeVar("Value")
_TEXT_BATCH = 1000


def decoded(file: Database, name: str, decode: Callable[[bytes], Value]) -> Value:
    data = file.part(name)
    try:
        return decode(data)
    except Exception as error:  # Each decoder has its own ways to fail, and they all mean the same.
        raise file.damaged("a part cannot be read") from error


def read_record(file: Database, name: str) -> Record:
    def decode(data: bytes) -> Record:
        fields = unpack_json(data)
        return Record(**fields | {"parts": Parts(**fields["parts"])})

    return decoded(file, name, decode)


def _restored(name: str, access: Access, content: bytes, record: Record) -> "Version":
    return Version(PrivateFile.from_bytes(name, access, content), record)


class Version:
    """Documents are numbered by *row* within a version, and by a *key* that is the same in all of them."""

    def __init__(self, file: Database, record: Record) -> None:
        self.file, self.record, self.number = file, record, record.number
        self._memo: dict[Any, Any] = {}
        self._locks: dict[Any, RLock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle has a database of its own, and needs no file."""
        copy = self.file if isinstance(self.file, PrivateFile) else PrivateFile.copy_of(self.file)
        return _restored, (copy.name, copy.access, copy.to_bytes(), self.record)

    def memo(self, name: Any, compute: Callable[[], Value]) -> Value:
        """Something derived from this version, computed once however many threads ask."""
        with self._locks.setdefault(name, RLock()):
            if name not in self._memo:
                self._memo[name] = compute()
        return self._memo[name]

    @cached_property
    def topics(self) -> list[Topic]:
        """In the order of the state's columns, which is the order of their ids."""
        return decoded(
            self.file, self.record.parts.topics, lambda data: [Topic(**t) for t in unpack_json(data)]
        )

    @cached_property
    def topic_ids(self) -> list[int]:
        return [topic.id for topic in self.topics]

    @cached_property
    def labels(self) -> pl.DataFrame:
        """`key`, `topic` (null when unassigned) and `weight`, for each row. Keys ascend."""
        return decoded(self.file, self.record.parts.labels, unpack_frame)

    @cached_property
    def keys(self) -> np.ndarray:
        return self.labels["key"].to_numpy()

    @cached_property
    def catalog(self) -> pl.DataFrame:
        """`key`, `id`, `title`, `date`, `metadata`, `fingerprint`, `given_id` and `parent`, for each row."""
        return self._catalog(self.record.parts.catalog)

    @cached_property
    def waiting(self) -> pl.DataFrame:
        """`key` and `word`, for each document's words that are too rare for the vocabulary."""
        return self._frames(self.record.parts.waiting)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self._frames(self.record.parts.vocabulary)["word"].to_list()

    @cached_property
    def requests(self) -> Requests:
        return decoded(self.file, self.record.parts.requests, lambda data: Requests(**unpack_json(data)))

    @cached_property
    def preprocessor(self) -> "Preprocessor":
        from steadytopics.text.preprocessing import Preprocessor

        return Preprocessor.from_json(decoded(self.file, self.record.parts.preprocessor, unpack_json))

    @cached_property
    def vectorizer(self) -> "Vectorizer":
        from steadytopics.text.vocabulary import Vectorizer

        return Vectorizer(self.preprocessor, self.vocabulary)

    @cached_property
    def state(self) -> "State":
        from steadytopics.store.arrays import read_state

        return read_state(self)

    def catalog_rows(self, rows: np.ndarray) -> pl.DataFrame:
        """`catalog[rows]`, reading only the parts that it takes."""
        # In format 1 it takes all of a document's rows to tell that they are passages.
        if "catalog" in vars(self) or not len(rows) or self._has_unmarked_passages:
            return self.catalog[rows]
        keys = self.keys[rows]
        needed = np.unique(np.searchsorted(self.record.catalog_starts, keys, side="right") - 1)
        some = self._catalog([self.record.parts.catalog[index] for index in needed])
        return some[np.searchsorted(some["key"].to_numpy(), keys)]

    def rows_of(self, ids: Sequence[str]) -> np.ndarray:
        wanted = pl.DataFrame({"id": [str(id) for id in ids]}, schema={"id": pl.String})
        known = self.catalog.select("id").with_row_index().filter(pl.col("id").is_in(wanted["id"].implode()))
        found = wanted.join(known, "id", "left", maintain_order="left")
        if unknown := found.filter(pl.col("index").is_null())["id"].to_list():
            more = f" (nor {len(unknown) - 1} more)" if len(unknown) > 1 else ""
            raise SteadyTopicsError(f"There is no document {unknown[0]!r}{more}. `documents` lists the ids.")
        return found["index"].to_numpy().astype(np.int64)

    def column_of(self, topic: int) -> int:
        if topic in self.topic_ids:
            return self.topic_ids.index(topic)
        if heirs := self.successors(topic):
            raise SteadyTopicsError(
                f"Topic {topic} has become {', '.join(map(str, heirs))}. Use that instead."
            )
        raise SteadyTopicsError(f"There is no topic {topic!r}. `topics` lists the ids.")

    def successors(self, topic: int) -> list[int]:
        """The present topics that `topic` lives on in."""
        if topic in self.topic_ids:
            return [topic]
        heirs = self.record.successors.get(str(topic), [])
        return sorted({living for heir in heirs for living in self.successors(heir)})

    def texts(self, rows: np.ndarray) -> Iterator[list[str]]:
        """The texts of `rows`, in batches."""
        query = "SELECT key, text FROM texts WHERE key IN (SELECT value FROM json_each(?))"
        for start in range(0, len(rows), _TEXT_BATCH):
            batch = self.catalog_rows(rows[start : start + _TEXT_BATCH])
            found = dict(self.file.rows(query, json.dumps(batch["key"].to_list())))
            texts = [found.get(key) for key in batch["key"]]
            if [isinstance(t, str) and stored_fingerprint(t) for t in texts] != batch[
                "fingerprint"
            ].to_list():
                self.file.part(
                    self.record.parts.labels
                )  # If this has gone too, the file was replaced or pruned.
                raise self.file.damaged("a text fails its checksum")
            yield texts  # type: ignore[misc]

    @property
    def _has_unmarked_passages(self) -> bool:
        return self.record.format == 1 and bool(self.record.reading["passage_words"])

    def _catalog(self, names: list[str]) -> pl.DataFrame:
        catalog = self._frames(names)
        return with_id_parts(catalog, self._has_unmarked_passages) if self.record.format == 1 else catalog

    def _frames(self, names: list[str]) -> pl.DataFrame:
        return pl.concat([decoded(self.file, name, unpack_frame) for name in names], rechunk=True)
