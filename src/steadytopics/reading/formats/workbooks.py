"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading import limits
from steadytopics.reading.grids import grid_records
from steadytopics.reading.reading import Table
from steadytopics.reading.streams import File

FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,9})(\d{1,12})"[^<>/]*>')
REPEATS = re.compile(rb"""[^<>]*number-(?:rows|columns)-repeated=["'](\d{1,12})""")


def read_workbook(file: File, expected: set[str]) -> Iterator[Table]:
    """The visible sheet with the most text, and every visible sheet that has the same columns."""
    import fastexcel

    if file.head(2) == b"PK":
        _check_extent(file)
    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        frames = {}
        for sheet in workbook.sheet_names:
            loaded = workbook.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
            if loaded.visible == "visible":
                frames[sheet] = loaded.to_polars()
            else:
                log.info("Left out %s (sheet %r): it is hidden.", file.name, sheet)
    except fastexcel.FastExcelError as error:
        raise file.unreadable(error) from error
    main_columns = None
    for sheet in sorted(frames, key=lambda name: -frames[name].estimated_size()):
        name = f"{file.name} (sheet {sheet!r})"
        records = grid_records(enumerate(frames[sheet].fill_null("").iter_rows(), 1), expected, name)
        if first := next(records, None):
            main_columns = main_columns or set(first[1])
            if first[1].keys() == main_columns:
                yield Table(name, chain([first], records))
            else:
                log.warning("Left out %s: its columns differ from the main sheet's.", name)


def _check_extent(file: File) -> None:
    """A sheet is loaded as a full grid, so one stray cell in a far corner would need gigabytes."""
    with file.open_zip() as archive:
        if "content.xml" in archive.namelist():
            file.check_unpacked(_written_out(archive.read("content.xml")))
        for member in archive.namelist():
            cells = FILLED_CELL.findall(archive.read(member)) if member.startswith("xl/worksheets/") else []
            height = max((int(row) for _, row in cells), default=0)
            width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
            if height * width > limits.SHEET_CELLS:
                raise SteadyTopicsError(
                    f"{file.name} has a sheet of {height:,} rows by {width:,} columns, over the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
                )


def _written_out(content: bytes) -> int:
    """The size of an OpenDocument's filled cells, with each repeated as often as it and its row say."""

    def repeats(element: bytes) -> int:
        return int(match[1]) if (match := REPEATS.match(element)) else 1

    return sum(
        repeats(row) * repeats(cell) * len(cell)
        for row in content.split(b"<table:table-row")
        for cell in row.split(b"<table:table-cell")
        if b"office:value-type" in cell
    )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
