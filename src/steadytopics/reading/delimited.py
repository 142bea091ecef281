"""CSV and its kin, with whichever delimiter and quoting they were saved."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import limits
from steadytopics.reading.grids import HEAD_ROWS, Row, grid_records
from steadytopics.reading.headers import TITLE_ROWS, is_data, is_header
from steadytopics.reading.reading import Table
from steadytopics.reading.streams import File

DELIMITERS = "\t|;,"  # A tie goes to the first, which is the least likely to be part of a text.
ONE_COLUMN = "\x1e"  # A delimiter that never occurs.
HEAD_CHARACTERS = 1 << 20


def read_delimited(file: File, expected: set[str]) -> Iterator[Table]:
    yield Table(file.name, grid_records(read_rows(file, expected), expected, file.name), "line")


def read_rows(file: File, expected: set[str]) -> Iterator[Row]:
    """Each row's line number and cells. `expected` has the plain names that a header may have."""
    lines = file.lines()
    head = head_of(lines)
    delimiter = _delimiter(head, expected)
    return _delimited_rows(chain(head, lines), delimiter, _quoting(head, delimiter), file.name)


def has_known_header(head: list[str], expected: set[str]) -> bool:
    """Whether lines that could be plain text have a known header near their top, and rows to match."""
    rows = _trial(head, _delimiter(head, expected))
    for number, row in enumerate(rows[:TITLE_ROWS]):
        if len(row) > 1 and is_header(row, expected):
            return all(len(below) == len(row) for below in rows[number : number + 5])
    return [cell.strip().lower() for cell in rows[0]] == ["text"]


def has_columns(head: list[str]) -> bool:
    """Whether lines with no known header are rows of a table all the same."""
    delimiter = _delimiter(head, set())
    rows = _trial(head, delimiter, quoting=_quoting(head, delimiter))
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if count < max(3, 0.9 * len(rows)):
        return False
    if sum(any(map(str.strip, column)) for column in zip_longest(*rows, fillvalue="")) < 2:
        return False  # Indented paragraphs.
    # Prose has commas and semicolons too, but with a space after them, and no row of names on top.
    return delimiter in "\t|" or (
        len(rows[0]) == width and f"{delimiter} " not in head[0] and not is_data(rows[0], rows[1:])
    )


def head_of(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    while size <= HEAD_CHARACTERS and (line := next(lines, None)) is not None:
        head.append(line)
        size += len(line)
    return head


def _reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS + 2 * HEAD_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


def _trial(head: list[str], delimiter: str, **dialect: Any) -> list[list[str]]:
    return list(islice(filter(None, _reader(head, delimiter, **dialect)), HEAD_ROWS)) or [[""]]


def _delimiter(head: list[str], expected: set[str]) -> str:
    """The delimiter that reveals a header, or else the one that gives most rows the same width."""

    def merit(delimiter: str) -> tuple[bool, float, int]:
        rows = _trial(head, delimiter)
        for number, row in enumerate(rows):
            if is_header(row, expected) and (len(row) > 1 or delimiter == ONE_COLUMN):
                return True, sum(len(below) == len(row) for below in rows[number:]) / len(rows), len(row)
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if delimiter == ONE_COLUMN:
            return False, 0.7, 1
        return False, count / len(rows) * (width > 1), width

    return max(DELIMITERS + ONE_COLUMN, key=merit)


def _quoting(head: list[str], delimiter: str) -> int:
    """Tab-separated files and plain lists often have no escaping: a quote is then only a quote."""
    if delimiter not in ("\t", ONE_COLUMN):
        return csv.QUOTE_MINIMAL
    cut_short = sum(map(len, head)) > HEAD_CHARACTERS
    rows = _reader(head, delimiter, strict=True)
    with suppress(csv.Error):
        for _ in rows:
            pass
        return csv.QUOTE_MINIMAL
    return csv.QUOTE_MINIMAL if cut_short and rows.line_num == len(head) else csv.QUOTE_NONE


def _delimited_rows(lines: Iterable[str], delimiter: str, quoting: int, name: str) -> Iterator[Row]:
    rows = _reader(lines, delimiter, quoting=quoting, strict=True)
    line = 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        raise SteadyTopicsError(
            f"{name}, line {line}: a quoted cell does not end properly ({error}). "
            'Close it, and write each quote inside it twice ("").'
        ) from error
