"""Formats that are read as data frames: Parquet and SPSS."""

import io
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import unquote

import polars as pl

from steadytopics.reading.formats.json_files import as_record
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File

FRAME_BATCH_ROWS = 2000
BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def frame_records(frame: pl.LazyFrame) -> Iterator[Record]:
    for batch in frame.collect_batches(chunk_size=FRAME_BATCH_ROWS):
        yield from map(as_record, batch.iter_rows(named=True, buffer_size=32))


def read_parquet(file: File) -> Iterator[Table]:
    def records() -> Iterator[Record]:
        size, partition = 0, _partition(file)
        try:
            for record in frame_records(pl.scan_parquet(file.path, glob=False)):
                size += sum(len(value) if isinstance(value, str | list) else 1 for value in record.values())
                file.check_unpacked(size)
                yield partition | record
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise file.unreadable(error) from error

    yield Table(file.name, enumerate(records(), 1))


def _partition(file: File) -> Record:
    """The columns that a partitioned table keeps in its folders' names, as in `year=2024/desk=food/`."""
    folders = takewhile(lambda folder: "=" in folder, reversed(file.path.absolute().parent.parts))
    pairs = (map(unquote, folder.split("=", 1)) for folder in reversed(list(folders)))
    return {name: None if value == BLANK_PARTITION else value for name, value in pairs}


def read_spss(file: File) -> Iterator[Table]:
    """Coded answers are given their labels: "Agree", and not 4."""
    try:
        import pyreadstat
    except ImportError:
        raise file.needs_extra("an SPSS file", "spss") from None

    try:
        columns, about = pyreadstat.read_sav(
            io.BytesIO(file.read_bytes()), encoding=file.encoding, output_format="dict"
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise file.unreadable(error) from error
    for name, labels in about.variable_value_labels.items():
        columns[name] = [labels.get(value, value) for value in columns[name]]
    rows = zip(*columns.values(), strict=True)
    yield Table(file.name, enumerate((dict(zip(columns, row, strict=True)) for row in rows), 1), "case")
