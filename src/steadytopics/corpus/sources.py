"""Whatever a caller passes as input, as tables."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from steadytopics.corpus.files import KNOWN_SUFFIXES, FileReader, frame_records
from steadytopics.corpus.json_files import as_record
from steadytopics.corpus.reading import Reading, Record, Table
from steadytopics.corpus.streams import File
from steadytopics.errors import SteadyTopicsError

PANDAS_BATCH_ROWS = 10_000


def tables_in(source: Any, reading: Reading, remembered: Reading) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike):
        source = [Path(source)]
    if isinstance(source, Iterator):
        source = _listed_if_paths(source)
    if isinstance(source, list | tuple) and source and all(map(_is_path, source)):
        with ExitStack() as cleanup:
            yield from FileReader(reading, remembered, cleanup).tables([Path(path) for path in source])
    else:
        yield Table("the input", enumerate(_records(source)))


def _is_path(item: object) -> bool:
    """In a list, a string is a text unless it has the form of a path; so a mistyped path is still a path."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) > 1000 or "\n" in item or "://" in item:
        return False
    named_like_a_file = File(Path(item), item).suffix in KNOWN_SUFFIXES
    if item == "-" or (named_like_a_file and " " not in item):
        return True
    return (named_like_a_file or os.sep in item) and os.path.exists(item)  # noqa: PTH110 (Path.exists can raise)


def _listed_if_paths(items: Iterator[Any]) -> Iterable[Any]:
    """`folder.glob("*.txt")` is a generator too, but a generator of texts must stay a stream."""
    head = list(islice(items, 1))
    return [*head, *items] if head and _is_path(head[0]) else chain(head, items)


def _records(source: Any) -> Iterator[Record]:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frame_records(source.lazy())
    if hasattr(source, "iloc"):  # pandas, without importing it.
        return _pandas_records(source.to_frame("text") if source.ndim == 1 else source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable) or hasattr(source, "nnz"):
        raise SteadyTopicsError(
            f"Cannot read documents from a {type(source).__name__}. "
            "Pass a path, a data frame, or a list of texts, token lists or dicts."
        )
    return (
        as_record({str(name): item[name] for name in item} if isinstance(item, Mapping) else item)
        for item in source
    )


def _pandas_records(frame: Any) -> Iterator[Record]:
    if all(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    for start in range(0, len(frame), PANDAS_BATCH_ROWS):
        batch = frame.iloc[start : start + PANDAS_BATCH_ROWS].astype(object)
        for row in batch.where(batch.notna(), None).itertuples(index=False, name=None):
            yield as_record(dict(zip(names, row, strict=True)))
