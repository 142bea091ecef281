"""One table in each form that a person, a spreadsheet or a program takes, and knowing such a file again."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steadytopics.output.cells import UNSAFE, column_names, flattened, harmless, list_separator
from steadytopics.output.files import Kind, head

if TYPE_CHECKING:
    import polars as pl

# The form that each suffix stands for.
FORMS = {f".{form}": form for form in ("csv", "tsv", "json", "jsonl", "xlsx", "parquet", "npy")}
_SEPARATORS = {"csv": ",", "tsv": "\t"}
_SHEET = "results"
_SHARES = ("share", "low", "high", "document_stability")
_NARROWEST = 16
# What a spreadsheet would run. A plain negative number is safe, and may be an id.
_FORMULA, _NUMBER = r"^\s*[=+\-@＝＋－＠]|^[\t\r]", r"^-\d+(\.\d+)?$"
# An array has no column names to be known by. NumPy reads no further than its last number.
_ARRAY_ENDING = b"steadytopics"


def encoded(table: "pl.DataFrame", form: str) -> bytes:
    """The content of a file that holds `table` in one of the `FORMS`, or else as aligned text."""
    import numpy as np
    import polars as pl

    content = io.BytesIO()
    match form:
        case "xlsx":
            from steadytopics.output.workbook import workbook

            return workbook({_SHEET: table})
        case "parquet":
            table.write_parquet(content)
            return content.getvalue()
        case "npy":
            np.save(content, table.select(pl.selectors.numeric()).to_numpy())
            return content.getvalue() + _ARRAY_ENDING
        case "json":
            return as_lines(escaped(table.write_json()))
        case "jsonl":
            return escaped(table.write_ndjson()).encode()
        case "csv" | "tsv":
            return as_lines(_delimited(table, _SEPARATORS[form]))
    return as_lines(as_table(table))


def table_of(columns: Sequence[str], form: str) -> Kind:
    """The kind of file that `encoded` makes of a table with these columns."""
    import polars as pl

    if form == "xlsx":
        from steadytopics.output.workbook import workbook_of

        return workbook_of({_SHEET: columns})

    def matches(path: Path) -> bool:
        if form == "npy":
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - len(_ARRAY_ENDING)))
                return file.read() == _ARRAY_ENDING
        try:
            found = _columns_in(path, form)
        except (ValueError, csv.Error, pl.exceptions.PolarsError):
            return False
        return found is None or column_names(found) == column_names(columns)

    return matches


def as_lines(text: str) -> bytes:
    return (text.removesuffix("\n") + "\n").encode()


def escaped(json_text: str) -> str:
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def unguarded(cell: str) -> str:
    """A cell of our CSV, without the mark that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell[1:]) else cell


def _columns_in(path: Path, form: str) -> list[str] | None:
    """None for an empty list in JSON, which has no columns and nothing to lose."""
    import polars as pl

    if form == "parquet":
        with path.open("rb") as file:
            return list(pl.read_parquet_schema(file))
    start = head(path).decode(errors="replace")
    if form in _SEPARATORS:
        return next(csv.reader(io.StringIO(start), delimiter=_SEPARATORS[form]))
    if form == "table":
        return start.partition("\n")[0].split()
    if start.strip() == "[]":
        return None
    first, _ = json.JSONDecoder().raw_decode(start.removeprefix("["))
    return list(first) if isinstance(first, dict) else []


def as_table(table: "pl.DataFrame", width: int | None = None) -> str:
    """Aligned columns, with the widest text cut down until it all fits in `width`."""
    from rich.cells import cell_len, set_cell_size

    columns = [[_cell(column.name, value) for value in (column.name, *column.to_list())] for column in table]
    widths = [max(map(cell_len, cells)) for cells in columns]
    while width and sum(widths) + 2 * len(widths) - 2 > width and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1

    def fitted(text: str, size: int, right: bool) -> str:
        if cell_len(text) > size:
            return set_cell_size(text, size - 1) + "…"
        return text.rjust(size) if right else set_cell_size(text, size)

    numeric = [dtype.is_numeric() for dtype in table.dtypes]
    return "\n".join(
        "  ".join(map(fitted, row, widths, numeric)).rstrip() for row in zip(*columns, strict=True)
    )


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float):
        if name == "document_stability":  # Rounded down, so that 100% means all.
            value = int(value * 1000 + 1e-9) / 1000
        is_share = name in _SHARES
        return f"{value:.1%}" if is_share else f"{value:.{0 if value >= 100 else 3}f}"
    text = (
        list_separator(name).join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )
    return " ".join(harmless(text).split())


def _delimited(table: "pl.DataFrame", separator: str) -> str:
    import polars as pl

    text = pl.col(pl.String).str.replace_all(UNSAFE.pattern, " ")
    dangerous = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    safe = pl.when(dangerous).then(text.str.replace("^", "'")).otherwise(text)
    # Quoting every text keeps a semicolon from starting a new cell where that is the separator.
    return flattened(table).with_columns(safe).write_csv(separator=separator, quote_style="non_numeric")
