"""CSV files and workbooks as people keep them: any delimiter, a title above the header, blank rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

from steadytopics.corpus import limits
from steadytopics.corpus.columns import plain
from steadytopics.corpus.reading import Record, Table
from steadytopics.corpus.streams import File
from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log

Row = tuple[int, Sequence[str]]

DELIMITERS = ",;\t|"
ONE_COLUMN = "\x1e"  # A delimiter that never occurs.
HEAD_ROWS = 30
TITLE_ROWS = 5
HEAD_CHARACTERS = 1 << 20
NUMBER_OR_DATE = re.compile(r"\d[\d\s.,:/T-]*")


def read_delimited(file: File, expected: set[str]) -> Iterator[Table]:
    lines = file.lines()
    head = _head(lines)
    delimiter = _delimiter(head, expected)
    rows = _delimited_rows(chain(head, lines), delimiter, _quoting(head, delimiter), file.name)
    yield Table(file.name, _records(rows, expected, file.name), "line")


def read_workbook(file: File, expected: set[str]) -> Iterator[Table]:
    """The sheet with the most text, and every sheet that has the same columns."""
    import fastexcel

    if file.head(2) == b"PK":
        with file.open_zip():
            pass
    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        frames = {
            name: workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in workbook.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise file.unreadable(error) from error
    main_columns = None
    for sheet in sorted(frames, key=lambda name: -frames[name].estimated_size()):
        name = f"{file.name} (sheet {sheet!r})"
        records = _records(enumerate(frames[sheet].fill_null("").iter_rows(), 1), expected, name)
        if first := next(records, None):
            main_columns = main_columns or first[1].keys()
            if first[1].keys() == main_columns:
                yield Table(name, chain([first], records))
            else:
                log.warning("Left out %s: its columns differ from the main sheet's.", name)


def is_table(file: File, expected: set[str]) -> bool:
    """Whether a file that could be plain text has a known header near its top, and rows to match."""
    head = _head(file.lines())
    rows = _trial(head, _delimiter(head, expected))
    for number, row in enumerate(rows[:TITLE_ROWS]):
        if len(row) > 1 and _is_header(row, expected):
            return all(len(below) == len(row) for below in rows[number : number + 5])
    return [cell.strip().lower() for cell in rows[0]] == ["text"]


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    while size <= HEAD_CHARACTERS and (line := next(lines, None)) is not None:
        head.append(line)
        size += len(line)
    return head


def _reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS + 2 * HEAD_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


def _is_header(cells: Sequence[str], expected: set[str]) -> bool:
    """Whether these cells name a known column, rather than being pieces of a sentence."""
    names = [plain(cell) for cell in cells if len(cell) < 200]
    return not expected.isdisjoint(names) and not cells[-1].endswith((".", "!"))


def _trial(head: list[str], delimiter: str) -> list[list[str]]:
    return list(islice(filter(None, _reader(head, delimiter)), HEAD_ROWS)) or [[""]]


def _delimiter(head: list[str], expected: set[str]) -> str:
    """The delimiter that reveals a header, or else the one that gives most rows the same width."""

    def merit(delimiter: str) -> tuple[bool, float, int]:
        rows = _trial(head, delimiter)
        for number, row in enumerate(rows):
            if _is_header(row, expected) and (len(row) > 1 or delimiter == ONE_COLUMN):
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


def _records(rows: Iterable[Row], expected: set[str], name: str) -> Iterator[tuple[int, Record]]:
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    start = _header_position([cells for _, cells in head], expected)
    if start is None:
        header: Sequence[str] = [""] * max(len(cells) for _, cells in head)
        log.info("%s has no header row, so its columns are called 'column 1', 'column 2' and so on.", name)
    else:
        header = head[start][1]
        if start:
            log.info("Skipped %d row(s) above the header of %s.", start, name)
        del head[: start + 1]
    names = _column_names(header)
    for number, cells in chain(head, rows):
        if any(map(str.strip, cells[len(names) :])):
            raise SteadyTopicsError(
                f"{name}, line {number} has {len(cells)} cells under a header of {len(names)}. "
                "Put quotes around cells that contain the delimiter."
            )
        if cells != header:  # Exports joined end to end repeat their header.
            yield number, {name: cell or None for name, cell in zip_longest(names, cells[: len(names)])}


def _header_position(head: list[Sequence[str]], expected: set[str]) -> int | None:
    """Titles and notes above a table fill fewer cells than its header does."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    full = [position for position, count in enumerate(filled) if 2 * count > max(filled)]
    for position in full:
        above = filled[:position]
        under_a_title = max(above, default=0) < filled[position] or (
            max(filled) == 1 and position < TITLE_ROWS
        )
        if under_a_title and _is_header(head[position], expected):
            return position
    return None if any(map(_is_data, head[full[0]])) else full[0]


def _is_data(cell: str) -> bool:
    """A number or a sentence. Surveys put whole questions in their header, so those do not count."""
    cell = cell.strip()
    return bool(NUMBER_OR_DATE.fullmatch(cell)) or (len(cell) > 40 and not cell.endswith(("?", ":")))


def _column_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)
