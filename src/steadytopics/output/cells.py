"""What the forms of a table share: harmless text, flat cells and comparable headers."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# Control characters other than tab and newline, and those that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return UNSAFE.sub(" ", text)


def flattened(table: "pl.DataFrame") -> "pl.DataFrame":
    """Each list as one text, for the forms that have no lists."""
    import polars as pl

    return table.with_columns(
        column.cast(pl.List(pl.String)).list.join(list_separator(column.name))
        for column in table.select(pl.selectors.list())
    )


def list_separator(column: str) -> str:
    """Between the items of a list. Whole sentences have commas of their own."""
    return " | " if column in ("examples", "quotes") else ", "


def column_names(names: Iterable[str]) -> list[str]:
    """Numbered columns count as one, since a table with a column for each topic grows with the model."""
    return list(dict.fromkeys(re.sub(r"_\d+$", "_", name) for name in names))
