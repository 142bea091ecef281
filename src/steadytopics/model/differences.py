"""The changes that stored descriptions and labels give. They need no arrays, so they come at once."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
import polars as pl

from steadytopics.analysis.drift import DRIFTED, drift
from steadytopics.model.changes import Changes
from steadytopics.store.records import Topic
from steadytopics.store.version import Version

TOPIC_COLUMNS: dict[str, Any] = {
    "id": pl.Int64,
    "name": pl.String,
    "status": pl.String,
    "documents_before": pl.Int64,
    "documents": pl.Int64,
    "gained": pl.List(pl.String),
    "lost": pl.List(pl.String),
    "drift": pl.Float64,
    "drifted": pl.Boolean,
    "parent": pl.Int64,
}


def recorded(before: Version, after: Version) -> Changes | None:
    """The changes as they were measured when `after` was made, if it was made from `before`."""
    summary = after.record.summary
    if (
        summary.get("before") != before.number or "text_stability" not in summary
    ):  # Format 1 has fewer figures.
        return None
    _, old_rows, new_rows = np.intersect1d(before.keys, after.keys, assume_unique=True, return_indices=True)
    if summary["replaced"]:  # These have new keys.
        old_rows, new_rows = (rows.to_numpy() for rows in in_both(before, after).select("old", "new"))
    tables: dict[str, Any] = {
        "topics": topic_changes(before.topics, after.topics, after.topic_ids),
        "moved": moves(after, new_rows, before.labels["topic"][old_rows], after.labels["topic"][new_rows]),
    }
    known = summary | tables
    return Changes(**{field.name: known[field.name] for field in fields(Changes) if field.name in known})


def in_both(before: Version, after: Version) -> pl.DataFrame:
    """For each id that both have: its `old` and `new` row, `same_text`, and `same_details`."""
    both = before.catalog.with_row_index().join(after.catalog.with_row_index(), "id", maintain_order="left")

    def same(*names: str) -> pl.Expr:
        return pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in names)

    return both.select(
        old="index",
        new="index_right",
        same_text=same("fingerprint"),
        same_details=same("title", "date", "metadata"),
    )


def moves(after: Version, rows: np.ndarray, old: pl.Series, new: pl.Series) -> pl.DataFrame:
    """Those of `rows` that had a topic, and now have another or none."""
    moved = (old.is_not_null() & old.ne_missing(new)).arg_true().to_numpy()
    return after.catalog_rows(rows[moved]).select(
        "id", "title", old[moved].alias("from"), new[moved].alias("to")
    )


def topic_changes(before: list[Topic], after: list[Topic], after_ids: Iterable[int]) -> pl.DataFrame:
    earlier, later = {topic.id: topic for topic in before}, dict(zip(after_ids, after, strict=True))
    return pl.DataFrame(
        [_change(id, earlier.get(id), later.get(id)) for id in sorted(earlier | later)], TOPIC_COLUMNS
    )


def _change(id: int, old: Topic | None, new: Topic | None) -> dict[str, object]:
    old_words, new_words = (topic.keywords if topic else [] for topic in (old, new))
    distance = drift(new.reference, new.signature) if new else 0.0
    return {
        "id": id,
        "name": new.name if new else old and old.name,
        "status": "kept" if old and new else "new" if new else "ended",
        "documents_before": old.documents if old else 0,
        "documents": new.documents if new else 0,
        "gained": [word for word in new_words if word not in old_words],
        "lost": [word for word in old_words if word not in new_words],
        "drift": distance,
        "drifted": distance > DRIFTED,
        "parent": new.parent if new else None,
    }
