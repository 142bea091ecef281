"""Documents with all that is known of them, so that nothing has to be joined on afterwards."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson
import polars as pl

from steadytopics.model.themes import theme_of_topics
from steadytopics.store.version import Version

_ROWS_AT_ONCE = 20_000


def stored(version: Version, table: pl.DataFrame) -> pl.DataFrame:
    """`table`, which lists some of the version's own documents, with everything else about them."""
    rows = version.rows_of(table["id"].to_list())
    return extended(version, table, version.catalog[rows], version.state.mixtures[rows], version.texts(rows))


def extended(
    version: Version,
    table: pl.DataFrame,
    catalog: pl.DataFrame,
    mixtures: np.ndarray,
    texts: Iterable[Sequence[str] | pl.Series],
) -> pl.DataFrame:
    """`table` has a `topic` for each row of `catalog`. `texts` come in batches."""
    names = {topic.id: topic.name for topic in version.topics}
    themes = theme_of_topics(version)
    second, second_weight = _second(version, table["topic"], mixtures)

    def looked_up(topics: pl.Series, values: dict[int, object], dtype: type[pl.DataType]) -> pl.Series:
        return topics.replace_strict(values, default=None, return_dtype=dtype)

    full = table.select(pl.exclude("date", "metadata")).with_columns(
        name=looked_up(table["topic"], dict(names), pl.String),
        theme=looked_up(table["topic"], {topic: theme.id for topic, theme in themes.items()}, pl.Int64),
        theme_name=looked_up(
            table["topic"], {topic: theme.name for topic, theme in themes.items()}, pl.String
        ),
        second_topic=second,
        second_name=looked_up(second, dict(names), pl.String),
        second_weight=second_weight,
        text=pl.concat([pl.Series(batch, dtype=pl.String) for batch in [[], *texts]]),
        date=catalog["date"],
    )
    if version.record.reading["passage_words"] or catalog["parent"].is_not_null().any():
        full = full.with_columns(document=catalog["parent"].fill_null(catalog["id"]))
    for column in _original_columns(catalog["metadata"]):
        name = column.name
        while name.casefold() in map(str.casefold, full.columns):
            name += "_original"
        full = full.with_columns(column.alias(name))
    return full


def _second(version: Version, topics: pl.Series, mixtures: np.ndarray) -> tuple[pl.Series, pl.Series]:
    """The largest topic besides the label, and its weight. Null if there is no label, or no other topic."""
    ids = np.array(version.topic_ids)
    own, columns = np.searchsorted(ids, topics.fill_null(ids[0]).to_numpy()), np.zeros(len(topics), np.int64)
    for start in range(0, len(topics), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        columns[rows] = np.where(np.arange(len(ids)) == own[rows, None], -1, mixtures[rows]).argmax(axis=1)
    none = topics.is_null() | (len(ids) == 1)
    weights = mixtures[np.arange(len(topics)), columns].astype(float).round(6)
    return pl.Series(ids[columns], dtype=pl.Int64).set(none, None), pl.Series(weights).set(none, None)


def _original_columns(metadata: pl.Series) -> list[pl.Series]:
    """A column keeps its type if all its cells have one. Otherwise each cell is text, as it was written."""
    records: list[dict[str, Any]] = [orjson.loads(cells) if cells else {} for cells in metadata]
    columns = []
    for name in dict.fromkeys(name for record in records for name in record):
        cells = [record.get(name) for record in records]
        types = set(map(type, cells)) - {type(None)}
        if types == {int, float}:
            columns.append(pl.Series(name, cells, pl.Float64, strict=False))
        elif types in ({str}, {int}, {float}, {bool}):
            columns.append(pl.Series(name, cells))
        else:
            texts = [
                cell if cell is None or type(cell) is str else orjson.dumps(cell).decode() for cell in cells
            ]
            columns.append(pl.Series(name, texts, pl.String))
    return columns
