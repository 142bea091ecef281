"""From the rows of a spreadsheet to records, past titles, units, totals and blank rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading.headers import column_names, filled, header_rows
from steadytopics.reading.reading import Record

Row = tuple[int, Sequence[str]]

HEAD_ROWS = 30
UNIT = re.compile(r"[(\[].{1,6}[)\]]|[-–%€$£¥]|EUR|USD|GBP")
TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计):?", re.IGNORECASE)
FIGURE = re.compile(r"=.*|\W*\d[\d\W]*")


def grid_records(rows: Iterable[Row], expected: set[str], name: str) -> Iterator[tuple[int, Record]]:
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    if span := header_rows([cells for _, cells in head], expected):
        header = [cells for _, cells in head[span.start : span.stop]]
        if span.start:
            log.info("Skipped %d row(s) above the header of %s.", span.start, name)
        if len(span) > 1:
            log.info("The header of %s has %d rows.", name, len(span))
        del head[: span.stop]
        if head and _is_units(head[0][1]):
            log.info("Skipped the row of units under the header of %s.", name)
            del head[0]
    else:
        header = [[""] * max(len(cells) for _, cells in head)]
        log.info("%s has no header row, so its columns are called 'column 1', 'column 2' and so on.", name)
    names = column_names(header)
    for number, cells in _without_footer(chain(head, rows), name):
        if any(map(str.strip, cells[len(names) :])):
            raise SteadyTopicsError(
                f"{name}, line {number} has {len(cells)} cells under a header of {len(names)}. "
                "Put quotes around cells that contain the delimiter."
            )
        if cells not in header:  # Exports joined end to end repeat their header.
            yield number, {name: cell or None for name, cell in zip_longest(names, cells[: len(names)])}


def _is_units(cells: Sequence[str]) -> bool:
    """Only some columns have units, and the first, which labels the rows, is not among them."""
    return not cells[0].strip() and all(map(UNIT.fullmatch, filled(cells)))


def _without_footer(rows: Iterator[Row], name: str) -> Iterator[Row]:
    """The last row may be of totals, or close the Markdown fence that the table was pasted in."""
    if (last := next(rows, None)) is None:
        return
    for row in rows:
        yield last
        last = row
    label, *figures = filled(last[1])
    if label == "```" or (figures and TOTAL.fullmatch(label) and all(map(FIGURE.fullmatch, figures))):
        log.info("Skipped the last row of %s, which starts with %r.", name, label)
    else:
        yield last
