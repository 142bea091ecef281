"""Which rows at the top of a table are its header, and what they call the columns."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from steadytopics.reading.columns import plain

Cells = Sequence[str]

TITLE_ROWS = 5
NUMBER_OR_DATE = re.compile(r"\d[\d\s.,:/T-]*(?:Z|[AP]M)?")
IMPORT_ID = re.compile(r"""\{["']ImportId["']""")  # In each cell of a Qualtrics header's last row.
OPEN_ANSWER, CLOSED_ANSWER = "Open-Ended Response", "Response"  # What SurveyMonkey writes under a question.


def filled(cells: Cells) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def is_header(cells: Cells, expected: set[str]) -> bool:
    """Whether these cells name a known column, rather than being pieces of a sentence."""
    names = [plain(cell) for cell in cells if len(cell) < 200]
    return not expected.isdisjoint(names) and not cells[-1].endswith((".", "!"))


def is_data(cells: Cells, below: Sequence[Cells]) -> bool:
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


def header_rows(head: Sequence[Cells], expected: set[str]) -> range:
    """The positions of the header's rows among a table's first rows; none if it has no header."""
    single = _single_row(head, expected)
    for start in range(min(TITLE_ROWS if single is None else single + 1, len(head) - 1)):
        names, second, *below = head[start:]
        if len(filled(names)) < 2 or any(map(NUMBER_OR_DATE.fullmatch, filled(names))):
            continue  # A title or a note.
        for position, cells in enumerate(head[start + 1 : start + 3], start + 1):
            if any(map(IMPORT_ID.match, cells)):
                return range(start, position + 1)
        if _subdivides(names, second, below):
            return range(start, start + 2)
        if _describes(names, second, below):
            only_groups = len(set(filled(names))) < len(set(filled(second)))  # Then the names are below.
            return range(start + only_groups, start + 2)
    return range(0) if single is None else range(single, single + 1)


def column_names(header: Sequence[Cells]) -> list[str]:
    """The top row's names. One that spans several columns is joined to the name below it in each."""
    top = [cell.strip() for cell in header[0]]
    names: dict[str, None] = {}
    spanning = ""
    for column, (name, below) in enumerate(zip_longest(top, header[1] if header[1:] else (), fillvalue="")):
        spanning = name or spanning
        if below.strip() not in ("", OPEN_ANSWER, CLOSED_ANSWER) and not all(
            top[column : column + 2] or [""]
        ):
            name = ": ".join(filled([spanning, below]))
        name = name or f"column {column + 1}"
        names[f"{name} ({column + 1})" if name in names else name] = None
    return list(names)


def _single_row(head: Sequence[Cells], expected: set[str]) -> int | None:
    """Titles and notes above a table fill fewer cells than its header does."""
    counts = [len(filled(cells)) for cells in head]
    full = [position for position, count in enumerate(counts) if 2 * count > max(counts)]
    for position in full:
        fullest_yet = max(counts[:position], default=0) < counts[position]
        could_be_header = fullest_yet or (max(counts) == 1 and position < TITLE_ROWS)
        if could_be_header and is_header(head[position], expected):
            return position
    first = full[0]
    if not is_data(head[first], head[first + 1 :]):
        return first
    return first - 1 if first and is_header(head[first - 1], expected) else None  # A mostly blank header.


def _subdivides(names: Cells, second: Cells, below: Sequence[Cells]) -> bool:
    """Whether the second row names the parts of a question, as SurveyMonkey's and merged cells do."""
    if OPEN_ANSWER in second:
        return True
    if second[0].strip() or not names[0].strip():
        return False
    if CLOSED_ANSWER in second:
        return True
    under_a_blank = any(part.strip() and not name.strip() for name, part in zip(names, second, strict=False))
    return under_a_blank and bool(below) and all(row[0].strip() for row in below)


def _describes(names: Cells, second: Cells, below: Sequence[Cells]) -> bool:
    """Whether the second row spells out codes such as Q1: it has words over columns of numbers and dates.

    A first answer of "n/a" is a word over numbers too, so one must repeat its column's name, or three
    must differ.
    """
    over_numbers = [
        (name, label)
        for name, label, *values in zip_longest(names, second, *below, fillvalue="")
        if filled(values) and all(map(NUMBER_OR_DATE.fullmatch, filled(values))) and label.strip()
    ]
    if not all(plain(label) and not NUMBER_OR_DATE.fullmatch(label.strip()) for _, label in over_numbers):
        return False
    labels = {label for _, label in over_numbers if not any(map(str.isdigit, label))}
    return len(labels) >= 3 or any(plain(name) == plain(label) for name, label in over_numbers)
