"""The documents' metadata, as columns and values."""

import json

import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.store.version import Version


def all_values(version: Version) -> pl.DataFrame:
    """`row`, `column` and `value` (as text) for all metadata. A list gives a row for each of its items."""

    def parse() -> pl.DataFrame:
        stored = version.catalog.select("metadata").with_row_index("row").drop_nulls()
        distinct = stored["metadata"].unique()
        cells = [
            (text, name, item if isinstance(item, str) else json.dumps(item, ensure_ascii=False))
            for text in distinct
            for name, value in json.loads(text).items()
            for item in (value if isinstance(value, list) else [value])
            if item is not None
        ]
        schema = dict.fromkeys(("metadata", "column", "value"), pl.String)
        return stored.join(pl.DataFrame(cells, schema, orient="row"), "metadata").drop("metadata").sort("row")

    return version.memo("metadata", parse)


def values(version: Version, column: str) -> pl.DataFrame:
    """`row` and `value` for one metadata column, named in any letter case."""
    names = version.memo("columns", lambda: sorted(all_values(version)["column"].unique()))
    matches = [name for name in names if name == column] or [n for n in names if n.lower() == column.lower()]
    if not matches:
        choices = (
            f"Choose from {', '.join(map(repr, names))}." if names else "The documents have no metadata."
        )
        raise SteadyTopicsError(f"There is no metadata column {column!r}. {choices}")
    return version.memo(
        ("values", matches[0]), lambda: all_values(version).filter(column=matches[0]).drop("column")
    )


def value_counts(version: Version, column: str) -> pl.DataFrame:
    counts = values(version, column).group_by("value").len("documents")
    return counts.sort("documents", "value", descending=[True, False])
