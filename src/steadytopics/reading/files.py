"""From paths to tables: which reader each file, folder and archive goes to."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading.bag_of_words import holds_counts, read_bag_of_words, vocabulary_of
from steadytopics.reading.columns import expected_names
from steadytopics.reading.delimited import is_table, read_delimited
from steadytopics.reading.json_files import as_record, read_json, read_json_lines
from steadytopics.reading.prose_files import PROSE_READERS
from steadytopics.reading.reading import Reading, Record, Table
from steadytopics.reading.streams import File
from steadytopics.reading.workbooks import read_workbook

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
JSON_LINES = {".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq"}
TABLES = DELIMITED | WORKBOOKS | JSON_LINES | PARQUET | {".json"}
KNOWN_SUFFIXES = (TABLES | PROSE_READERS.keys() | {".zip"}) - {""}
FRAME_BATCH_ROWS = 2000
PLAIN_TEXT = {"", ".txt", ".text"}
# The columns that plain text is read into. A model remembers them, and so reads later files the same way.
FILE_COLUMN, LINE_COLUMN = "file", "line"


class FileReader:
    """Reads paths as tables. Its temporary files last as long as `cleanup`."""

    def __init__(self, reading: Reading, remembered: Reading, cleanup: ExitStack) -> None:
        self._reading, self._remembered, self._cleanup = reading, remembered, cleanup
        self._expected = expected_names(reading, remembered)

    def tables(self, paths: Sequence[Path]) -> Iterator[Table]:
        files = _without_vocabularies([self._open(path) for path in paths])
        text_files = sum(file.suffix in PLAIN_TEXT and file.path.is_file() for file in files)
        prose = []
        for file in files:
            if file.path.is_dir():
                yield from self._folder(file)
            elif file.suffix == ".zip":
                yield from self._archive(file)
            elif self._is_one_document(file, alone=text_files == 1):
                prose.append(file)
            else:
                yield from self._table_file(file)
        if prose:
            root = Path(os.path.commonpath([file.path.absolute().parent for file in prose]))
            yield _one_document_each(prose, root, "the files given")

    def _open(self, path: Path) -> File:
        if str(path) == "-":
            return self._copy(sys.stdin.buffer, "standard input")
        path = path.expanduser()
        try:
            path.stat()
        except (OSError, ValueError):
            raise SteadyTopicsError(
                f"No file or folder {str(path)[:200]!r}. Check the path; in Python, texts go in a list."
            ) from None
        if path.is_fifo() or path == Path("/dev/stdin"):
            with path.open("rb") as pipe:
                return self._copy(pipe, str(path))
        return File(path, str(path), self._reading.encoding)

    def _copy(self, pipe: IO[bytes], name: str) -> File:
        """A pipe can be read only once, and its format is told by looking first."""
        path = self._scratch() / "input.piped"
        with path.open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        return File(path, name, self._reading.encoding)

    def _scratch(self) -> Path:
        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="steadytopics-")))

    def _is_one_document(self, file: File, alone: bool) -> bool:
        if file.suffix not in PLAIN_TEXT:
            return file.suffix in PROSE_READERS
        if holds_counts(file) or self._remembered.text == LINE_COLUMN or self._format_of(file) in TABLES:
            return False
        return not alone or self._remembered.id == FILE_COLUMN or bool(self._reading.passage_words)

    def _archive(self, file: File) -> Iterator[Table]:
        folder = self._scratch()
        with file.open_zip() as archive:
            archive.extractall(folder)
        yield from self._folder(replace(file, path=folder))

    def _folder(self, folder: File) -> Iterator[Table]:
        """A folder holds either documents or tables of them; a README or an index among them is left out."""
        relative = (
            path.relative_to(folder.path) for path in sorted(folder.path.rglob("*")) if path.is_file()
        )
        files = _without_vocabularies(
            [
                replace(folder, path=folder.path / path, name=str(folder.name / path))
                for path in relative
                if not any(part.startswith((".", "~$", "__MACOSX", "_SUCCESS")) for part in path.parts)
            ]
        )
        tables = [file for file in files if file.suffix in TABLES or holds_counts(file)]
        prose = [file for file in files if _prose_suffix(file) in PROSE_READERS and not holds_counts(file)]
        used = prose if len(prose) > len(tables) else tables
        if left_out := sorted({file.name for file in files} - {file.name for file in used}):
            if not used:
                raise SteadyTopicsError(
                    f"{folder.name} has only files like {left_out[0]}. Save them as text, HTML, PDF or CSV."
                )
            log.warning("Left out %d file(s) of another kind, such as %s.", len(left_out), left_out[0])
        if used is prose:
            yield _one_document_each(prose, folder.path.absolute(), folder.name)
        else:
            for file in tables:
                yield from self._table_file(file)

    def _table_file(self, file: File) -> Iterator[Table]:
        if holds_counts(file):
            return read_bag_of_words(file)
        suffix = self._format_of(file)
        if suffix in DELIMITED:
            return read_delimited(file, self._expected)
        if suffix in WORKBOOKS:
            return read_workbook(file, self._expected)
        if suffix in JSON_LINES:
            return read_json_lines(file)
        if suffix in PARQUET:
            return _read_parquet(file)
        return read_json(file) if suffix == ".json" else _read_lines(file)

    def _format_of(self, file: File) -> str:
        """The file's suffix, or the one that its first line calls for."""
        if file.suffix in JSON_LINES and re.match(rb"\s*(\[\s*\{|\{\s*\n)", file.head(512)):
            return ".json"
        if file.suffix in TABLES:
            return file.suffix
        head = file.head(512)
        if head.startswith(b"PAR1"):
            return ".parquet"
        if head.startswith((b"PK\x03\x04", b"%PDF", b"SQLite format")) or head[257:262] == b"ustar":
            raise SteadyTopicsError(
                f"{file.name} is not a table or a text file. Unpack it, or save it as .csv, .xlsx or .txt."
            )
        line = next(filter(str.strip, file.lines()), "").strip()
        if re.match(r'\{\s*".*\}$', line):
            return ".jsonl"
        if re.match(r'[{\[]$|\[\s*(\{\s*("|$)|\[?".*[],]$)', line):
            return ".json"
        return ".csv" if is_table(file, self._expected) else ".txt"


def frame_records(frame: pl.LazyFrame) -> Iterator[Record]:
    for batch in frame.collect_batches(chunk_size=FRAME_BATCH_ROWS):
        yield from map(as_record, batch.iter_rows(named=True, buffer_size=32))


def _read_parquet(file: File) -> Iterator[Table]:
    def records() -> Iterator[Record]:
        size = 0
        try:
            for record in frame_records(pl.scan_parquet(file.path, glob=False)):
                size += sum(len(value) if isinstance(value, str | list) else 1 for value in record.values())
                file.check_unpacked(size)
                yield record
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise file.unreadable(error) from error

    yield Table(file.name, enumerate(records(), 1))


def _read_lines(file: File) -> Iterator[Table]:
    log.info("Taking each line of %s as a document.", file.name)
    lines = enumerate(file.lines(), 1)
    yield Table(file.name, ((number, {LINE_COLUMN: line}) for number, line in lines if line.strip()), "line")


def _one_document_each(files: list[File], root: Path, name: str) -> Table:
    log.info("Taking each of %s files as one document.", f"{len(files):,}")
    records = (
        PROSE_READERS[_prose_suffix(file)](file)
        | {FILE_COLUMN: file.path.absolute().relative_to(root).as_posix()}
        for file in files
    )
    return Table(name, enumerate(records, 1), "file", id_column=FILE_COLUMN)


def _prose_suffix(file: File) -> str:
    """Mail and news archives number their files, as in `inbox.0042`."""
    return "" if file.suffix[1:].isdigit() else file.suffix


def _without_vocabularies(files: list[File]) -> list[File]:
    vocabularies = {vocabulary_of(file).path for file in files if holds_counts(file)}
    return [file for file in files if file.path not in vocabularies]
