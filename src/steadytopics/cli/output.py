"""Results: one table, rendered for a terminal, a spreadsheet or a program."""

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steadytopics.cli.console import UNSAFE, harmless, say
from steadytopics.cli.options import Format
from steadytopics.errors import SteadyTopicsError

if TYPE_CHECKING:
    import polars as pl

    from steadytopics.model.changes import Changes

SCREENFUL = 40
_NARROWEST = 16
# What a spreadsheet would run. A plain negative number is safe, and may be an id.
_FORMULA, _NUMBER = r"^\s*[=+\-@＝＋－＠]|^[\t\r]", r"^-\d+(\.\d+)?$"


def check_output(path: Path | None, inputs: Sequence[Path] | None = None) -> None:
    """Refuse to write results over a model or over the input, or where they cannot go."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise SteadyTopicsError(f"Cannot write to {path}. Name a file in a folder that exists.")
    if not path.is_file():
        return
    with path.open("rb") as file:
        is_database = file.read(15) == b"SQLite format 3"
    if is_database or any(other.exists() and path.samefile(other) for other in inputs or ()):
        raise SteadyTopicsError(f"Writing to {path} would destroy a model or the input. Choose another name.")


def chosen(format: Format | None, path: Path | None) -> str:
    suffix = path.suffix.lower().removeprefix(".") if path else ""
    return format or (suffix if suffix in ("csv", "json", "parquet", "npy") else Format.table)


def screenful(format: Format | None, path: Path | None, limit: int | None) -> int | None:
    """How many rows to show: only a table on standard output is cut short unasked."""
    return SCREENFUL if limit is None and path is None and chosen(format, path) == Format.table else limit


def show(table: "pl.DataFrame", format: Format | None, path: Path | None, total: int | None = None) -> None:
    import polars as pl

    check_output(path)
    match chosen(format, path):
        case "parquet" if path:
            table.write_parquet(path)
        case "npy" if path:
            import numpy as np

            np.save(path, table.select(pl.selectors.numeric()).to_numpy())
        case Format.json:
            write(_escaped(table.write_json()), path)
        case Format.csv:
            write(_as_csv(table), path)
        case _:
            write(
                as_table(
                    table, shutil.get_terminal_size().columns if not path and sys.stdout.isatty() else None
                ),
                path,
            )
    if total is not None and total > len(table):
        say(f"The first {len(table):,} of {total:,} rows. Use --limit, -o or --format for more.")


def show_part(table: "pl.DataFrame", format: Format | None, path: Path | None, limit: int | None) -> None:
    show(table[: screenful(format, path, limit)], format, path, len(table))


def show_changes(changes: "Changes", format: Format | None, path: Path | None, moved: bool = False) -> None:
    """In words by default. As rows, each topic's changes or the documents that `moved`, with the figures."""
    import polars as pl

    if chosen(format, path) == Format.table and not moved:
        check_output(path)
        write(harmless(str(changes)), path)
    elif moved:
        show(changes.moved, format, path)
    else:
        figures = {
            name: value
            for name, value in changes.figures().items()
            if "stability" in name or "perplexity" in name
        }
        show(
            changes.topics.with_columns(**{name: pl.lit(value) for name, value in figures.items()}),
            format,
            path,
        )


def write(text: str, path: Path | None = None) -> None:
    text = text.removesuffix("\n") + "\n"
    if path:
        path.write_text(text, encoding="utf-8", newline="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def write_json(value: Any, path: Path | None) -> None:
    check_output(path)
    write(_escaped(json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())), path)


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
        return (
            f"{value:.1%}"
            if name in ("share", "document_stability")
            else f"{value:.{0 if value >= 100 else 3}f}"
        )
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return " ".join(harmless(text).split())


def _escaped(text: str) -> str:
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _as_csv(table: "pl.DataFrame") -> str:
    import polars as pl

    lists = pl.selectors.list().as_expr().cast(pl.List(pl.String)).list.join(", ")
    text = pl.col(pl.String).str.replace_all(UNSAFE.pattern, " ")
    dangerous = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    safe = pl.when(dangerous).then(text.str.replace("^", "'")).otherwise(text)
    # Quoting every text keeps a semicolon from starting a new cell where that is the separator.
    return table.with_columns(lists).with_columns(safe).write_csv(quote_style="non_numeric")
