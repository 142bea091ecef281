"""A catalog seen as whole documents, with each one's passages put back together."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, islice

import numpy as np
import orjson
import polars as pl

from steadytopics.reading.cells import as_label
from steadytopics.reading.documents import Documents
from steadytopics.reading.files import FILE_COLUMN
from steadytopics.reading.ids import ORIGIN, WHOLE_ID, plain_number
from steadytopics.store.version import Version

Texts = Callable[[np.ndarray], Iterable[Iterable[str]]]  # The texts of some rows, in batches.


@dataclass(eq=False, slots=True)
class Document:
    id: str  # Unique in its catalog. Repeats end in ~2, ~3 and so on.
    origin: str  # The input's own id or, if it had none, the one made from the text.
    given_id: str | None
    text: int  # A fingerprint.
    date: datetime | None
    metadata: str | None
    size: int  # In bytes. It is known only for an input.
    rows: list[int]
    _cells: dict[str, str] | None = None

    @property
    def named(self) -> bool:
        return self.given_id is not None

    @property
    def content(self) -> Hashable:
        """An id that is made from the text stands for it already, however it is cut into passages."""
        return (self.origin, self.text) if self.named else self.origin

    @property
    def cells(self) -> dict[str, str]:
        if self._cells is None:
            self._cells = comparable(orjson.loads(self.metadata or "{}"))
        return self._cells

    def cell(self, name: str) -> str:
        return self.cells.get(name, "")


def comparable(metadata: dict[str, object]) -> dict[str, str]:
    """The filled cells, without the differences that come only from a file's format, as in 5, "5" and 5.0."""
    return {name: plain_number(label) for name, value in metadata.items() if (label := as_label(value))}


class Collection:
    """Documents come in the order of their ids, so that no decision depends on the order of rows."""

    def __init__(self, catalog: pl.DataFrame, texts: Texts, named_by_file: bool = False) -> None:
        self._texts, self.named_by_file = texts, named_by_file
        rows = catalog.with_columns(id=WHOLE_ID, origin=ORIGIN).with_row_index("rows")
        columns = "id", "origin", "given_id", "fingerprint", "date", "metadata", "size", "rows"
        is_passage = pl.col("parent").is_not_null()
        joined = (
            rows.filter(is_passage)
            .group_by("id")
            .agg(
                pl.col("origin", "given_id", "date", "metadata").first(),
                pl.col("fingerprint", "size").sum(),
                "rows",
            )
        )
        uncut = rows.filter(~is_passage).with_columns(pl.concat_list("rows"))
        self._wholes = pl.concat([uncut.select(columns), joined.select(columns)]).rename(
            {"fingerprint": "text"}
        )

    @classmethod
    def given(cls, documents: Documents) -> "Collection":
        def texts(rows: np.ndarray) -> Iterable[pl.Series]:
            ascending = np.sort(rows)
            return [pl.concat(documents.take(ascending).texts())[np.searchsorted(ascending, rows)]]

        sizes = pl.concat(batch.str.len_bytes() for batch in documents.texts())
        return cls(documents.catalog.with_columns(size=sizes), texts, documents.reading.id == FILE_COLUMN)

    @classmethod
    def stored(cls, version: Version, catalog: pl.DataFrame) -> "Collection":
        return cls(catalog.with_columns(size=pl.lit(0, pl.UInt32)), version.texts)

    def __len__(self) -> int:
        return len(self._wholes)

    @cached_property
    def documents(self) -> list[Document]:
        return self.where(pl.lit(True))

    def where(self, condition: pl.Expr) -> list[Document]:
        return [Document(*row) for row in self._wholes.filter(condition).sort("id").iter_rows()]

    def sharing_anything_with(self, other: "Collection") -> list[Document]:
        shared = (pl.col(name).is_in(other._wholes[name].implode()) for name in ("id", "origin", "text"))
        return self.where(pl.any_horizontal(shared))

    def sample(self, count: int) -> list[Document]:
        """Fingerprints are as good as random numbers."""
        return [Document(*row) for row in self._wholes.bottom_k(count, by=["text", "id"]).iter_rows()]

    def dates(self, named: set[bool]) -> Counter[datetime | None]:
        """How many documents have each date, among those that have an id of their own, or none, or both."""
        dates = self._wholes.filter(pl.col("given_id").is_not_null().is_in(named))["date"]
        return Counter(dict(dates.value_counts().iter_rows()))

    def texts(self, documents: Sequence[Document]) -> Iterator[str]:
        passages = chain.from_iterable(self._texts(rows_of(documents)) if documents else ())
        return (" ".join(islice(passages, len(document.rows))) for document in documents)


def rows_of(documents: Iterable[Document]) -> np.ndarray:
    return np.array([row for document in documents for row in document.rows], np.int64)
