"""Whatever a caller passes as input, as tables."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.files import FileReader
from steadytopics.reading.formats.frames import frame_records
from steadytopics.reading.formats.json_files import as_record
from steadytopics.reading.reading import Reading, Record, Table
from steadytopics.reading.recognition import KNOWN_SUFFIXES
from steadytopics.reading.streams import File

PANDAS_BATCH_ROWS = 10_000


class Paths(list[Path]):
    """A source that is known to name files."""


def with_paths_listed(source: Any) -> Any:
    """`Paths`, if that is what the source holds; otherwise the same documents."""
    if isinstance(source, str | os.PathLike):
        return Paths([Path(source)])
    if isinstance(source, Iterator):
        source = _listed_if_paths(source)
    return Paths(map(Path, source)) if isinstance(source, list | tuple) and _are_paths(source) else source


def tables_in(source: Any, reading: Reading, remembered: Reading) -> Iterator[Table]:
    if isinstance(source := with_paths_listed(source), Paths):
        with ExitStack() as cleanup:
            yield from FileReader(reading, remembered, cleanup).tables(source)
    else:
        yield _table_of(source)


def _are_paths(items: Sequence[object]) -> bool:
    if items and all(isinstance(item, str) for item in items):
        return all(map(_has_form_of_path, map(str, items)))
    return bool(items) and all(isinstance(item, str | os.PathLike) for item in items)


def _has_form_of_path(item: str) -> bool:
    """Judged by form where possible, so that a mistyped path is an error and not a document."""
    if len(item) > 250 or not item.isprintable() or "://" in item:
        return False
    path = Path(item)
    named_like_a_file = File(path, item).suffix in KNOWN_SUFFIXES
    in_a_folder = len(path.parts) > 1 and os.path.isdir(path.parent)  # noqa: PTH112 (Path.is_dir can raise)
    if " " in item:
        return named_like_a_file and (in_a_folder or os.path.exists(item))  # noqa: PTH110
    return item == "-" or named_like_a_file or in_a_folder


def _listed_if_paths(items: Iterator[Any]) -> Iterable[Any]:
    """`folder.glob("*.txt")` is a generator too, but a generator of texts must stay a stream."""
    head = list(islice(items, 1))
    return [*head, *items] if _are_paths(head) else chain(head, items)


def _table_of(source: Any) -> Table:
    if isinstance(source, pl.Series):
        records, is_bare = frame_records(source.to_frame("text").lazy()), True
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        records, is_bare = frame_records(source.lazy()), False
    elif hasattr(source, "iloc"):  # pandas, without importing it.
        is_bare = source.ndim == 1
        records = _pandas_records(source.to_frame("text") if is_bare else source)
    elif isinstance(source, Mapping | bytes) or not isinstance(source, Iterable) or hasattr(source, "nnz"):
        raise SteadyTopicsError(
            f"Cannot read documents from a {type(source).__name__}. "
            "Pass a path, a data frame, or a list of texts, token lists or dicts."
        )
    else:
        items = iter(source)
        head = list(islice(items, 1))
        is_bare = not any(isinstance(item, Mapping) for item in head)
        records = (
            as_record({str(name): item[name] for name in item} if isinstance(item, Mapping) else item)
            for item in chain(head, items)
        )
    return Table("the input", enumerate(records), is_bare=is_bare)


def _pandas_records(frame: Any) -> Iterator[Record]:
    if all(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    for start in range(0, len(frame), PANDAS_BATCH_ROWS):
        batch = frame.iloc[start : start + PANDAS_BATCH_ROWS].astype(object)
        for row in batch.where(batch.notna(), None).itertuples(index=False, name=None):
            yield as_record(dict(zip(names, row, strict=True)))
