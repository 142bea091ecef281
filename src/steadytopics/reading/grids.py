"""From the rows of a spreadsheet to records, past titles, units, totals and blank rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading.columns import plain
from steadytopics.reading.reading import Record

Row = tuple[int, Sequence[str]]

HEAD_ROWS = 30
TITLE_ROWS = 5
NUMBER_OR_DATE = re.compile(r"\d[\d\s.,:/T-]*")
UNIT = re.compile(r"[(\[].{1,6}[)\]]|[-–%€$£¥]|EUR|USD|GBP")
TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计):?", re.IGNORECASE)
FIGURE = re.compile(r"=.*|\W*\d[\d\W]*")


def is_header(cells: Sequence[str], expected: set[str]) -> bool:
    """Whether these cells name a known column, rather than being pieces of a sentence."""
    names = [plain(cell) for cell in cells if len(cell) < 200]
    return not expected.isdisjoint(names) and not cells[-1].endswith((".", "!"))


def grid_records(rows: Iterable[Row], expected: set[str], name: str) -> Iterator[tuple[int, Record]]:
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
        if head and _is_units(head[0][1]):
            log.info("Skipped the row of units under the header of %s.", name)
            del head[0]
    names = _column_names(header)
    for number, cells in _without_footer(chain(head, rows), name):
        if any(map(str.strip, cells[len(names) :])):
            raise SteadyTopicsError(
                f"{name}, line {number} has {len(cells)} cells under a header of {len(names)}. "
                "Put quotes around cells that contain the delimiter."
            )
        if cells != header:  # Exports joined end to end repeat their header.
            yield number, {name: cell or None for name, cell in zip_longest(names, cells[: len(names)])}


def _is_units(cells: Sequence[str]) -> bool:
    """Only some columns have units, and the first, which labels the rows, is not among them."""
    return not cells[0].strip() and all(map(UNIT.fullmatch, _filled(cells)))


def _without_footer(rows: Iterator[Row], name: str) -> Iterator[Row]:
    """The last row may be of totals, or close the Markdown fence that the table was pasted in."""
    if (last := next(rows, None)) is None:
        return
    for row in rows:
        yield last
        last = row
    label, *figures = _filled(last[1])
    if label == "```" or (figures and TOTAL.fullmatch(label) and all(map(FIGURE.fullmatch, figures))):
        log.info("Skipped the last row of %s, which starts with %r.", name, label)
    else:
        yield last


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _header_position(head: list[Sequence[str]], expected: set[str]) -> int | None:
    """Titles and notes above a table fill fewer cells than its header does."""
    filled = [len(_filled(cells)) for cells in head]
    full = [position for position, count in enumerate(filled) if 2 * count > max(filled)]
    for position in full:
        fullest_yet = max(filled[:position], default=0) < filled[position]
        could_be_header = fullest_yet or (max(filled) == 1 and position < TITLE_ROWS)
        if could_be_header and is_header(head[position], expected):
            return position
    first = full[0]
    if not _is_data(head[first], head[first + 1 :]):
        return first
    return first - 1 if first and is_header(head[first - 1], expected) else None  # A mostly blank header.


def _is_data(cells: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Whether a row has a number, a statement (a question could head a survey) or a value that recurs."""
    longest_name = 40 if len(cells) > 1 else 12
    for cell in map(str.strip, cells):
        is_sentence = len(cell) > longest_name and not cell.isidentifier() and not cell.endswith(("?", ":"))
        if is_sentence or NUMBER_OR_DATE.fullmatch(cell):
            return True
    return any(
        cell and cell == other
        for row in below
        if row != cells
        for cell, other in zip(cells, row, strict=False)
    )


def _column_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)
