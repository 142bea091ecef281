"""The tables that need nothing but a version's stored descriptions. They load no compiled code."""

from html import escape
from typing import Any

import numpy as np
import polars as pl

from steadytopics.analysis.drift import DRIFTED, drift
from steadytopics.charts.appearance import colour
from steadytopics.model import prevalence
from steadytopics.model.themes import theme_of_topics
from steadytopics.store.file import Database
from steadytopics.store.findings import recall
from steadytopics.store.version import Version, read_record

UNRELIABLE = 0.5
ROW_COLUMNS = ["id", "topic", "weight", "title", "unsure"]
SURE_PART = 0.5  # Of the median document's weight.
_HISTORY = {
    "version": pl.Int64,
    "created": pl.String,
    "action": pl.String,
    "documents": pl.Int64,
    "topics": pl.Int64,
    "added": pl.Int64,
    "removed": pl.Int64,
    "document_stability": pl.Float64,
    "perplexity_before": pl.Float64,
    "perplexity_after": pl.Float64,
    "text_stability": pl.Float64,
}
_WORDS = pl.List(pl.String)
_TOPIC_HISTORY: dict[str, Any] = {
    "id": pl.Int64,
    "version": pl.Int64,
    "action": pl.String,
    "name": pl.String,
    "documents": pl.Int64,
    "keywords": _WORDS,
    "drift": pl.Float64,
}


def topics(version: Version, details: bool, reliability: dict[int, float] | None = None) -> pl.DataFrame:
    """Reliability is what `evaluate` last found, unless it is given."""
    if reliability is None:
        found = recall(version.file, "reliability")
        reliability = {} if found is None else dict(found.iter_rows())
    sizes, has_passages = prevalence.overall(version).to_dicts(), prevalence.totals(version).passages
    themes = theme_of_topics(version)
    rows = []
    for topic, size in zip(version.topics, sizes, strict=True):
        distance = drift(topic.reference, topic.signature)
        flags = topic.faults + ["unreliable"] * bool(reliability.get(topic.id, 1) < UNRELIABLE)
        row = {
            "id": topic.id,
            "name": topic.name,
            "keywords": topic.keywords,
            **size,
            "flags": flags + ["drifted"] * (distance > DRIFTED),
        }
        if has_passages:
            row["passages"] = topic.documents
        more = {
            "given_name": topic.given_name,
            "note": topic.note,
            "mark": topic.mark,
            "drift": distance,
            "born": topic.born,
            **dict(zip("xy", topic.position, strict=True)),
            "theme": themes[topic.id].id,
        }
        rows.append(row | more if details else row)
    return pl.DataFrame(rows, schema_overrides={"keywords": _WORDS, "flags": _WORDS})


def document_rows(version: Version, rows: np.ndarray, details: bool = False) -> pl.DataFrame:
    table = version.catalog_rows(rows).hstack(version.labels[rows].drop("key")).with_columns(unsure(version))
    return table.select(ROW_COLUMNS + ["date", "metadata"] * details)


def least_sure_weight(version: Version) -> float:
    """Long documents mix more topics than short ones, so a low weight is low beside the model's usual one."""
    return version.memo("sure", lambda: SURE_PART * version.labels.select(pl.median("weight")).item())


def unsure(version: Version) -> pl.Expr:
    """Whether a document fits no topic well."""
    return (pl.col("weight") < least_sure_weight(version)).fill_null(True).alias("unsure")


def rows_of_topic(version: Version, topic: int) -> np.ndarray:
    """The documents that `topic` labels, the most strongly first."""
    version.column_of(topic)
    own = version.labels.with_row_index().filter(topic=topic)
    return own.sort("weight", descending=True, maintain_order=True)["index"].to_numpy()


def topic_history(version: Version) -> pl.DataFrame:
    """Every topic in every kept version up to this one, oldest first."""
    records = [read_record(version.file, name) for name in version.file.versions().values()]
    rows = [
        (t.id, record.number, record.action, t.name, t.documents, t.keywords, drift(t.reference, t.signature))
        for record in records
        if record.number <= version.number
        for t in Version(version.file, record).topics
    ]
    return pl.DataFrame(rows, _TOPIC_HISTORY, orient="row")


def as_html(version: Version) -> str:
    """The topics, for a notebook."""
    total = prevalence.totals(version).documents
    left = 'style="text-align: left"'
    rows = "".join(
        f'<tr><td style="border-left: 6px solid {colour(id)}">{id}</td><td {left}><b>{escape(name)}</b></td>'
        f"<td {left}>{escape(', '.join(keywords))}</td><td>{documents:,}</td><td>{share:.1%}</td>"
        f"<td {left}>{', '.join(flags)}</td></tr>"
        for id, name, keywords, documents, share, flags, *_ in topics(version, details=False).iter_rows()
    )
    return (
        f"<table><caption>{len(version.topics):,} topics in {total:,} documents, "
        f"version {version.number}</caption><thead><tr><th>id</th><th {left}>name</th>"
        f"<th {left}>keywords</th><th>documents</th><th>share</th><th {left}>flags</th></tr></thead>"
        f"<tbody>{rows}</tbody></table>"
    )


def history(file: Database) -> pl.DataFrame:
    records = [read_record(file, name) for name in file.versions().values()]
    rows = [{"added": 0, "removed": 0} | r.summary | vars(r) | {"version": r.number} for r in records]
    return pl.DataFrame([{name: row.get(name) for name in _HISTORY} for row in rows], _HISTORY)
