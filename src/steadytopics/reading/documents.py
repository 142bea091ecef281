"""Documents from any input: a catalog in memory, and texts that are streamed."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.access import Access
from steadytopics.reading.catalog import Cataloguer
from steadytopics.reading.fingerprints import fingerprint
from steadytopics.reading.reading import Reading
from steadytopics.reading.sources import Paths, tables_in, with_paths_listed
from steadytopics.reading.spool import Spool

__all__ = ["Documents", "Reading", "fingerprint", "read_documents"]


@dataclass(frozen=True, eq=False)
class Documents:
    """Documents in input order.

    `catalog` has a row for each: `id` (unique), `title`, `date`, `metadata` (a JSON object of the other
    columns), `fingerprint`, `given_id` (null if the input had none) and `parent` (the id of the document that
    a passage was cut from). `reading` says which columns they came from.
    """

    catalog: pl.DataFrame
    reading: Reading
    access: Access  # Who may read the files that they came from.
    _spool: Spool
    _spool_rows: np.ndarray

    def __len__(self) -> int:
        return len(self.catalog)

    def texts(self) -> Iterator[pl.Series]:
        """The texts in the catalog's order, in batches of about a megabyte. Each call starts afresh."""
        starts = self._spool.starts
        for number, rows in enumerate(
            np.split(self._spool_rows, np.searchsorted(self._spool_rows, starts[1:]))
        ):
            if len(rows):
                batch = self._spool.batch(number)
                yield batch if len(rows) == len(batch) else batch[rows - starts[number]]

    def take(self, rows: np.ndarray) -> "Documents":
        """The documents at these ascending row numbers."""
        rows = np.asarray(rows, dtype=np.int64)
        if np.any(np.diff(rows) <= 0):
            raise ValueError("Row numbers must ascend.")
        return replace(self, catalog=self.catalog[rows], _spool_rows=self._spool_rows[rows])


def read_documents(
    source: Any,
    reading: Reading = Reading(),  # noqa: B008 (it is frozen)
    *,
    remembered: Reading | None = None,
    ids_repeat: bool = False,
    joining: bool = False,
) -> Documents:
    """Read a path, "-", a list of paths, a data frame, or an iterable of texts, token lists or dicts.

    A lone string is always a path. `remembered` is how a model's first documents were read: its passage
    length applies, and a table must have its text column. Documents that are `joining` the model need its id
    column too, and dates that leave no doubt. Unless `ids_repeat`, one id on two texts is an error.
    """
    remembered = remembered or Reading()
    if reading.passage_words is None:
        reading = replace(reading, passage_words=remembered.passage_words)
    _check(reading)
    source = with_paths_listed(source)
    cataloguer = Cataloguer(reading, remembered, ids_repeat, joining)
    for table in tables_in(source, reading, remembered):
        cataloguer.add(table)
    catalog = cataloguer.finish()
    access = Access.of(source if isinstance(source, Paths) else [])
    return Documents(catalog, cataloguer.reading, access, cataloguer.spool, np.arange(len(catalog)))


def _check(reading: Reading) -> None:
    if reading.passage_words is not None and reading.passage_words < 1:
        raise SteadyTopicsError("A passage needs at least one word. Try --passage-words 200.")
    try:
        io.TextIOWrapper(io.BytesIO(), reading.encoding or "utf-8")
    except LookupError:
        raise SteadyTopicsError(
            f"There is no encoding {reading.encoding!r}. Usual ones are utf-8, utf-16 and cp1252."
        ) from None
