"""Following topics over time and across metadata."""

import json
from datetime import timedelta

import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.store.version import Version

MOST_PERIODS = 60
_PERIODS = {"1d": 1, "1w": 7, "1mo": 31, "1q": 92, "1y": 366, "5y": 1830, "10y": 3660}


def metadata(version: Version) -> pl.DataFrame:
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
    names = version.memo("columns", lambda: sorted(metadata(version)["column"].unique()))
    matches = [name for name in names if name == column] or [n for n in names if n.lower() == column.lower()]
    if not matches:
        choices = (
            f"Choose from {', '.join(map(repr, names))}." if names else "The documents have no metadata."
        )
        raise SteadyTopicsError(f"There is no metadata column {column!r}. {choices}")
    return version.memo(
        ("values", matches[0]), lambda: metadata(version).filter(column=matches[0]).drop("column")
    )


def value_counts(version: Version, column: str) -> pl.DataFrame:
    counts = values(version, column).group_by("value").len("documents")
    return counts.sort("documents", "value", descending=[True, False])


def shares_by(version: Version, column: str, topic: int | None) -> pl.DataFrame:
    cells = values(version, column)
    topics = version.topic_ids if topic is None else [version.topic_ids[version.column_of(topic)]]
    return _shares(cells.with_columns(version.labels["topic"][cells["row"]]), "value", topics)


def trends(version: Version) -> pl.DataFrame:
    dated = version.labels.select("topic", period=version.catalog["date"]).drop_nulls()
    span = dated.select(pl.col("period").max() - pl.col("period").min()).item() or timedelta()
    period = next((name for name, days in _PERIODS.items() if span.days / days <= MOST_PERIODS), "10y")
    periods = dated.with_columns(pl.col("period").dt.truncate(period).dt.date())
    return _shares(periods, "period", version.topic_ids)


def _shares(table: pl.DataFrame, group: str, topics: list[int]) -> pl.DataFrame:
    """For every group and each of `topics`: how many `documents`, and their `share` of the group's."""
    counts = table.drop_nulls("topic").group_by(group, "topic").len("documents")
    totals = counts.group_by(group).agg(total=pl.col("documents").sum())
    documents = pl.col("documents").fill_null(0).cast(pl.Int64)
    full = totals.join(pl.DataFrame({"topic": topics}), how="cross").join(counts, [group, "topic"], "left")
    return full.select(group, "topic", documents, share=documents / pl.col("total")).sort(group, "topic")
