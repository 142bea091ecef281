"""Tables as the sheets of an Excel workbook."""

import io
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import polars as pl
import xxhash
from xlsxwriter import Workbook

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.cells import column_names, flattened
from steadytopics.output.files import Kind
from steadytopics.progress import log

ROWS, COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's limits, less a row for the header.
_EXACT = 10**15  # Excel keeps 15 digits of a number.
_FIRST_YEAR = 1900
_WIDEST = 60
_AUTHOR = "steadytopics"


def workbook(sheets: Mapping[str, pl.DataFrame]) -> bytes:
    """An .xlsx file with a sheet of each name. No text is taken for a formula, a link or a number."""
    tables = {name: _within_limits(name, flattened(table)) for name, table in sheets.items()}
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as book:
        layout = _layout({name: table.columns for name, table in tables.items()})
        book.set_properties({"author": _AUTHOR, "keywords": layout})
        for name, table in tables.items():
            _add_sheet(book, name, table)
    return content.getvalue()


def workbook_of(sheets: Mapping[str, Sequence[str]]) -> Kind:
    """A workbook of ours with these sheets and columns, which nobody has saved their own work in since."""

    def matches(path: Path) -> bool:
        try:
            with ZipFile(path) as archive:
                properties = archive.read("docProps/core.xml").decode(errors="replace")
                # Programs differ in which properties they renew, but each lays out the archive its own way.
                untouched = all(member.date_time[0] == 1980 for member in archive.infolist())
        except (BadZipFile, KeyError):
            return False
        return untouched and _layout(sheets) in properties and f"lastModifiedBy>{_AUTHOR}<" in properties

    return matches


def _layout(sheets: Mapping[str, Sequence[str]]) -> str:
    names = [(name, column_names(columns)) for name, columns in sheets.items()]
    return xxhash.xxh3_64_hexdigest(repr(names).encode())


def _within_limits(name: str, table: pl.DataFrame) -> pl.DataFrame:
    if table.height > ROWS or table.width > COLUMNS:
        raise SteadyTopicsError(
            f"The {name} table has {table.height:,} rows and {table.width:,} columns, and an Excel sheet "
            f"holds {ROWS:,} and {COLUMNS:,}. Write it as .csv or .parquet."
        )
    texts = [column for column in table if column.dtype == pl.String]
    # Excel counts an emoji as two characters.
    long = [column for column in texts if (column.str.len_chars() > CELL_CHARACTERS // 2).any()]
    shortened = [pl.Series(column.name, [text and _cut(text) for text in column]) for column in long]
    if cut := sum((old != new).sum() for old, new in zip(long, shortened, strict=True)):
        log.warning(
            "Excel holds %s characters in a cell, so %s text(s) in %s are cut short. CSV keeps them whole.",
            f"{CELL_CHARACTERS:,}",
            f"{cut:,}",
            name,
        )
    return table.with_columns(shortened)


def _cut(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_CHARACTERS:
        return text
    return units[: 2 * (CELL_CHARACTERS - 1)].decode("utf-16-le", errors="ignore") + "…"


def _add_sheet(book: Any, name: str, table: pl.DataFrame) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))

    def write_text(row: int, place: int, text: str, style: Any = None) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would store this as its own XML.
            sheet.write_rich_string(row, place, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, place, text, style)

    for place, column in enumerate(table):
        write_text(0, place, column.name, bold)
        for row, value in enumerate(column.to_list(), 1):
            if isinstance(value, date) and value.year >= _FIRST_YEAR:
                sheet.write_datetime(row, place, value, moment if isinstance(value, datetime) else day)
            elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT):
                sheet.write(row, place, value)
            elif value is not None:
                write_text(row, place, str(value))
        widest = max(len(str(value)) for value in (column.name, *column.head(100)))
        sheet.set_column(place, place, min(widest + 3, _WIDEST))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, table.width - 1)
