"""Shares of topics and themes: in all, over time, and across a column."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from steadytopics.analysis import periods
from steadytopics.analysis.prevalence import FEW, Tally, intervals
from steadytopics.errors import SteadyTopicsError
from steadytopics.model import binning, metadata
from steadytopics.model.changes import some
from steadytopics.model.themes import themes_of
from steadytopics.store.answers import Calendar
from steadytopics.store.version import Version, decoded

if TYPE_CHECKING:
    from steadytopics.model.tallying import Wholes

MOST_ROWS = 5_000_000


@dataclass(frozen=True)
class Totals:
    """What shares are shares of. A document that was cut into passages counts once."""

    documents: int
    unassigned: int  # These have no usable words, and are in no share.
    undated: int
    passages: int | None  # None if no document was cut.

    def __str__(self) -> str:
        cut = f", in {self.passages:,} passages" if self.passages else ""
        if not self.unassigned:
            return f"Shares are of the text of all {some(self.documents, 'document')}{cut}."
        return (
            f"Shares are of the text of {self.documents - self.unassigned:,} of the "
            f"{some(self.documents, 'document')}{cut}. Unassigned, and in no share: {self.unassigned:,} "
            f"({self.unassigned / self.documents:.1%})."
        )


@dataclass(frozen=True)
class Level:
    """Topics or themes."""

    noun: str
    ids: list[int]
    names: list[str]
    topics: list[list[int]]  # The ids of the topics that each covers.
    columns: slice  # Of a tally.

    @classmethod
    def of(cls, version: Version, themes: bool) -> "Level":
        count = len(version.topics)
        if themes:
            found = themes_of(version)
            ids, names = [theme.id for theme in found], [theme.name for theme in found]
            return cls("theme", ids, names, [theme.topics for theme in found], slice(count, None))
        names = [topic.name for topic in version.topics]
        return cls("topic", version.topic_ids, names, [[id] for id in version.topic_ids], slice(count))

    def place(self, id: int) -> int:
        if id not in self.ids:
            raise SteadyTopicsError(f"There is no {self.noun} {id!r}. `{self.noun}s` lists the ids.")
        return self.ids.index(id)

    def only(self, place: int) -> "Level":
        one, column = slice(place, place + 1), (self.columns.start or 0) + place
        return Level(self.noun, self.ids[one], self.names[one], self.topics[one], slice(column, column + 1))


def calendar_of(version: Version, every: str | None = None) -> Calendar:
    """The stored one, unless format 1 had none, or `every` is finer than it can tell."""

    def stored() -> Calendar:
        if name := version.record.parts.calendar:
            return decoded(version.file, name, Calendar.unpacked)
        from steadytopics.model import tallying

        return tallying.calendar(version, themes_of(version), tallying.wholes(version))

    def by_day() -> Calendar:
        from steadytopics.model import tallying

        return tallying.calendar(version, themes_of(version), _wholes(version), by_day=True)

    calendar = version.memo("calendar", stored)
    return version.memo("days", by_day) if calendar.by_month and every in ("day", "week") else calendar


def totals(version: Version) -> Totals:
    calendar = calendar_of(version)
    sizes = calendar.tally.total + calendar.tally.unassigned
    documents, rows = int(sizes.sum()), version.record.documents
    undated, unassigned = int(sizes[np.isnat(calendar.days)].sum()), int(calendar.tally.unassigned.sum())
    return Totals(documents, unassigned, undated, rows if rows > documents else None)


def overall(version: Version, themes: bool = False) -> pl.DataFrame:
    """`documents` and `share` of each topic or theme."""
    whole = calendar_of(version).tally.whole().with_columns(Level.of(version, themes).columns)
    return pl.DataFrame({"documents": whole.labels[0], "share": whole.shares[0]})


def themes_table(version: Version) -> pl.DataFrame:
    level = Level.of(version, themes=True)
    table = pl.DataFrame({"id": level.ids, "name": level.names, "topics": level.topics})
    return table.hstack(overall(version, themes=True))


def usual_period(version: Version) -> str | None:
    """What `trends` goes by unless told. None if no document has a date."""
    calendar = calendar_of(version)
    dated = is_dated(calendar)
    if not dated.any():
        return None
    return periods.for_trends(calendar.days[dated], calendar.tally.total[dated], calendar.is_recent[dated])


def is_dated(calendar: Calendar) -> np.ndarray:
    return ~np.isnat(calendar.days) & (calendar.tally.total > 0)


def over_time(version: Version, every: str | None, themes: bool) -> pl.DataFrame:
    every = periods.checked(every or usual_period(version) or "month")
    calendar = calendar_of(version, every)
    dated = ~np.isnat(calendar.days)
    starts, groups = np.unique(periods.starts(calendar.days[dated], every), return_inverse=True)
    tally = calendar.tally[dated].merged(groups, len(starts))
    return _rows(Level.of(version, themes), _named(pl.Series(starts), every), tally)


def across(version: Version, cells: pl.DataFrame, every: str | None, level: Level) -> pl.DataFrame:
    """By the values in `cells`, which has `row`, `value` and `rank`, and with `every` by period too."""
    keys = ["rank", "value"]
    if every:
        from steadytopics.model.tallying import days_of

        days = days_of(version)[cells["row"].to_numpy()]
        dated = ~np.isnat(days)
        cells = cells.filter(dated).with_columns(start=periods.starts(days[dated], periods.checked(every)))
        keys = ["start", *keys]
    groups = cells.select(keys).unique().sort(keys).with_row_index("group")
    if len(groups) * len(version.topics) > MOST_ROWS:
        raise SteadyTopicsError(
            f"That column makes {len(groups):,} groups, which is too many. Choose one with fewer values."
        )
    cells = cells.join(groups, keys)
    tally = tally_of(version, cells["row"].to_numpy(), cells["group"].to_numpy(), len(groups))
    named = _named(groups["start"], every).hstack(groups.select("value")) if every else groups.select("value")
    return _rows(level, named, tally)


def by_column(version: Version, column: str, every: str | None, themes: bool) -> pl.DataFrame:
    return across(version, binning.binned(version, column), every, Level.of(version, themes))


def leading_values(version: Version, column: str, id: int, count: int, themes: bool = False) -> pl.DataFrame:
    """One topic's or theme's rows for the `count` values that have most of it, the largest first.

    By share alone, values seen once would lead. Bins of numbers stay in their own order, and say `is_bin`.
    """

    def tallied() -> tuple[pl.DataFrame, Tally]:
        cells = binning.binned(version, column)
        values = cells.unique("rank").sort("rank")
        groups = np.searchsorted(values["rank"].to_numpy(), cells["rank"].to_numpy())
        kept = np.argsort(-np.bincount(groups), kind="stable")[: MOST_ROWS // 10 // len(version.topics)]
        kept, is_kept = np.sort(kept), np.isin(groups, kept)
        rows, places = cells["row"].to_numpy()[is_kept], np.searchsorted(kept, groups[is_kept])
        return values[kept].select("value", "is_bin"), tally_of(version, rows, places, len(kept))

    level = Level.of(version, themes)
    values, tally = version.memo(("by value", column), tallied)
    rows = _rows(level.only(level.place(id)), values, tally).drop_nulls("share")
    if rows["is_bin"].any():
        return rows[:count]
    if len(rows) > count and rows["documents"].sum():  # The rest have only the trace that every text has.
        rows = rows.filter(pl.col("documents") > 0)
    most = rows.sort(pl.col("share") * pl.col("total"), descending=True, maintain_order=True)[:count]
    return most.sort(pl.col("total") >= FEW, "share", descending=True, maintain_order=True)


def by_value(version: Version, column: str, topic: int | None) -> pl.DataFrame:
    cells = metadata.values(version, column).unique().with_columns(rank=0)
    if topic is None:
        return across(version, cells, None, Level.of(version, False))
    return across(version, cells, None, Level.of(version, False).only(version.column_of(topic)))


def tally_of(version: Version, rows: np.ndarray, groups: np.ndarray, count: int) -> Tally:
    """Row `rows[i]` is in `groups[i]`, of `count`. A document is wherever its first passage is."""
    from steadytopics.model import tallying

    documents = _wholes(version)
    is_first = np.isin(rows, documents.rows)
    members, groups = np.searchsorted(documents.rows, rows[is_first]), groups[is_first].astype(np.int64)
    found = tallying.tally(version, themes_of(version), documents, members, groups)
    return found.merged(np.arange(len(found.total)), count)


def _wholes(version: Version) -> "Wholes":
    from steadytopics.model import tallying

    return version.memo("wholes", lambda: tallying.wholes(version))


def _named(starts: pl.Series, every: str) -> pl.DataFrame:
    days = starts.to_list()
    return pl.DataFrame(
        {
            "period": [periods.name(day, every) for day in days],
            "start": days,
            "end": [periods.last_day(day, every) for day in days],
        },
        {"period": pl.String, "start": pl.Date, "end": pl.Date},
    )


def _rows(level: Level, groups: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    """A row for each group and each topic or theme. Where no document has a topic, there is no share."""
    tally = tally.with_columns(level.columns)
    group, column = np.indices(tally.labels.shape).reshape(2, -1)
    figures = zip(("share", "low", "high"), (tally.shares, *intervals(tally)), strict=True)
    empty = pl.Series(tally.total[group] == 0)
    days = pl.selectors.date()
    return pl.DataFrame(
        [
            pl.Series(level.noun, level.ids, pl.Int64)[column],
            pl.Series("name", level.names, pl.String)[column],
            *groups.drop(days)[group],
            pl.Series("documents", tally.labels.ravel()),
            *(pl.Series(name, values.ravel(), pl.Float64).set(empty, None) for name, values in figures),
            pl.Series("total", tally.total[group]),
            pl.Series("unassigned", tally.unassigned[group]),
            *(series[group] for series in groups.select(days)),
        ]
    )
