"""A closer look at one topic."""

import numpy as np
import polars as pl

from steadytopics.analysis.keywords import keyword_columns
from steadytopics.analysis.quality import topic_likeness
from steadytopics.errors import SteadyTopicsError
from steadytopics.store.version import Version


def keywords(version: Version, topic: int, count: int, distinctiveness: float) -> pl.DataFrame:
    if not 0 <= distinctiveness <= 1:
        raise SteadyTopicsError(
            f"Cannot use {distinctiveness!r} for distinctiveness. Give a number from 0 to 1."
        )
    column, word_topic = version.column_of(topic), version.state.word_topic
    totals = version.memo("word totals", lambda: word_topic.sum(axis=1))
    [words] = keyword_columns(word_topic[:, [column]], count, distinctiveness, totals)
    table = {
        "word": [version.vocabulary[w] for w in words],
        "tokens": word_topic[words, column],
        "total": totals[words],
    }
    return pl.DataFrame(table, {"word": pl.String, "tokens": pl.Float64, "total": pl.Float64})


def related(version: Version, topic: int, count: int) -> pl.DataFrame:
    column = version.column_of(topic)
    likeness = version.memo("likeness", lambda: topic_likeness(version.state.word_topic))[column]
    others = [other for other in np.argsort(-likeness, kind="stable") if other != column][:count]
    rows = [(version.topics[other].id, version.topics[other].name, likeness[other]) for other in others]
    return pl.DataFrame(rows, {"id": pl.Int64, "name": pl.String, "likeness": pl.Float64}, orient="row")
