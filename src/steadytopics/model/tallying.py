"""From a version's arrays to sums over groups of whole documents. This loads compiled code."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.analysis import periods
from steadytopics.analysis.prevalence import POWERS, Tally
from steadytopics.inference.tokens import row_totals
from steadytopics.stability.labels import UNASSIGNED, labels_of, relabelled
from steadytopics.store.answers import Calendar, Theme
from steadytopics.store.version import Version

MOST_DAYS = 1200  # More would make every version of a large model megabytes larger.
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Wholes:
    """Whole documents, each with its passages put back together."""

    rows: np.ndarray  # (documents,): the first of each
    mixtures: np.ndarray  # (documents, topics)
    labels: np.ndarray  # (documents,)


def wholes(version: Version) -> Wholes:
    """Mixtures come from bare text, or the holds on old documents would make new ones look like a change."""
    state = version.state
    mixtures, catalog = state.reinferred().mixtures, version.catalog
    if catalog["parent"].null_count() == len(catalog):
        return Wholes(np.arange(len(catalog)), mixtures, state.labels)
    first = pl.int_range(pl.len()).alias("row")
    firsts = catalog.select("parent", first).select(
        pl.when(pl.col("parent").is_null()).then("row").otherwise(pl.col("row").min().over("parent"))
    )
    rows, documents = np.unique(firsts.to_series().to_numpy(), return_inverse=True)
    tokens = np.maximum(row_totals(state.tokens.counts), 1) * (state.labels != UNASSIGNED)
    totals = np.bincount(documents, tokens)
    parts = csr_array((tokens / np.maximum(totals, 1)[documents], (documents, np.arange(len(documents)))))
    labels = labels_of((parts @ state.mixtures).astype(np.float32), state.mass, totals > 0)
    return Wholes(rows, (parts @ mixtures).astype(np.float32), labels)


def tally(
    version: Version, themes: list[Theme], documents: Wholes, members: np.ndarray, groups: np.ndarray
) -> Tally:
    """Document `members[i]` is in `groups[i]`. The columns are the topics, then the `themes`."""
    count, topics = groups.max(initial=-1) + 1, len(version.topics)
    homes = {topic: column for column, theme in enumerate(themes) for topic in theme.topics}
    theme_of = np.array([homes[topic] for topic in version.topic_ids])
    into_themes = csr_array((np.ones(topics), (np.arange(topics), theme_of)))

    is_assigned = documents.labels[members] != UNASSIGNED
    unassigned = np.bincount(groups[~is_assigned], minlength=count)
    order = np.argsort(groups[is_assigned], kind="stable")
    members, groups = members[is_assigned][order], groups[is_assigned][order]
    labels = np.zeros((count, topics + len(themes)), np.int64)
    for columns in (documents.labels[members], topics + relabelled(documents.labels[members], theme_of)):
        np.add.at(labels, (groups, columns), 1)

    sums, step = np.zeros((*labels.shape, POWERS)), 1 + _CELLS_AT_ONCE // topics
    for start in range(0, len(members), step):
        weights = documents.mixtures[members[start : start + step]].astype(float)
        weights = np.hstack([weights, weights @ into_themes])
        present, firsts = np.unique(groups[start : start + step], return_index=True)
        for power, powered in enumerate((weights, weights * weights, weights * weights * weights)):
            sums[present, :, power] += np.add.reduceat(powered, firsts)
    return Tally(np.bincount(groups, minlength=count), unassigned, labels, sums.astype(np.float32))


def calendar(version: Version, themes: list[Theme], documents: Wholes, by_day: bool = False) -> Calendar:
    days = days_of(version)[documents.rows]
    by_month = not by_day and len(np.unique(days)) > MOST_DAYS
    if by_month:
        days = np.where(np.isnat(days), days, periods.starts(days, "month"))
    distinct, places = np.unique(days.astype(np.int64), return_inverse=True)
    cells, groups = np.unique(2 * places + is_recent(version)[documents.rows], return_inverse=True)
    sums = tally(version, themes, documents, np.arange(len(groups)), groups)
    return Calendar(distinct[cells // 2].astype("datetime64[D]"), cells % 2 == 1, by_month, sums)


def days_of(version: Version) -> np.ndarray:
    """Each row's day, or NaT."""
    return version.catalog["date"].dt.date().to_numpy()


def is_recent(version: Version) -> np.ndarray:
    """Whether each row came with the last update that brought any."""
    first = version.record.recent_key
    return (version.keys >= first) & (first > 0)
