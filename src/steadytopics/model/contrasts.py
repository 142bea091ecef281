"""What a digest compares: the latest period with those before, an update with the rest, or two groups."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadytopics.analysis import periods
from steadytopics.analysis.prevalence import Tally
from steadytopics.errors import SteadyTopicsError
from steadytopics.model import binning
from steadytopics.model.arguments import strings
from steadytopics.model.changes import some
from steadytopics.model.prevalence import calendar_of, is_dated, tally_of
from steadytopics.store.version import Version

BASELINE_PERIODS = 12
_OF_THE_UPDATE = 1 / 3
_STARTING_POINTS = ("before", "pre", "baseline", "control", "old")  # These would sort after their partners.


class NothingToCompare(SteadyTopicsError):
    pass


@dataclass(frozen=True)
class Contrast:
    """Groups of documents in order. The last is compared with the others."""

    tally: Tally
    names: list[str]
    groups: Callable[[], np.ndarray]  # Each row's group, or -1. Finding them is slow.
    kind: str | None  # The name under which a version stores its evidence, if it can.
    note: str = ""

    def baseline(self, since: int = 0) -> str:
        first, last = self.names[since], self.names[-2]
        year = " " + last.rpartition(" ")[2]
        return last if first == last else f"{first.removesuffix(year)} to {last}"


def asked(version: Version, every: str | None, by: str | None, before: object, now: object) -> Contrast:
    if by is not None and every is None:
        return by_column(
            version, by, *(None if value is None else strings(value)[0] for value in (before, now))
        )
    if by is not None:
        raise SteadyTopicsError("A digest compares periods or groups. Give --every or --by, but not both.")
    if before is not None or now is not None:
        raise SteadyTopicsError("--before and --now are values of a column. Name the column with --by.")
    return by_period(version, every) if every else usual(version)


def usual(version: Version) -> Contrast:
    """By period if the dates allow it, and otherwise by update."""
    try:
        return by_period(version, None)
    except NothingToCompare:
        return by_update(version)


def after_update(version: Version) -> Contrast:
    """`usual`, unless the latest period has little of the update."""
    contrast, calendar = usual(version), calendar_of(version)
    if contrast.kind in periods.DAYS:
        dated = is_dated(calendar)
        latest = periods.compared(calendar.days[dated], calendar.tally.total[dated], contrast.kind)[-1]
        recent = calendar.tally.total * calendar.is_recent
        in_latest = recent[dated][periods.starts(calendar.days[dated], contrast.kind) == latest].sum()
        if in_latest < _OF_THE_UPDATE * recent.sum():
            return by_update(version)
    return contrast


def by_period(version: Version, every: str | None) -> Contrast:
    calendar = calendar_of(version, every and periods.checked(every))
    dated = is_dated(calendar)
    if not dated.any():
        raise NothingToCompare("No document has a date. Fit with a date column, or compare groups with --by.")
    days, documents = calendar.days[dated], calendar.tally.total[dated]
    shortest = "month" if calendar.by_month else "day"
    length = every or periods.for_digest(days, documents, calendar.is_recent[dated], shortest)
    starts = periods.compared(days, documents, length)[-BASELINE_PERIODS - 1 :]
    if len(starts) < 2:
        raise NothingToCompare(
            f"Only one {length} has enough documents, so there is nothing to compare it with. "
            "Give a shorter period with --every, or compare groups with --by."
        )

    def places(days: np.ndarray) -> np.ndarray:
        own = periods.starts(days, length)
        return np.where(~np.isnat(days) & np.isin(own, starts), np.searchsorted(starts, own), -1)

    def groups() -> np.ndarray:
        from steadytopics.model.tallying import days_of

        return places(days_of(version))

    later = int(documents[periods.starts(days, length) > starts[-1]].sum())
    return Contrast(
        calendar.tally.merged(places(calendar.days), len(starts)),
        [periods.in_words(start, length) for start in starts.tolist()],
        groups,
        length,
        f"Left out: {some(later, 'document')} dated later, too few to speak for a {length}." if later else "",
    )


def by_update(version: Version) -> Contrast:
    calendar = calendar_of(version)
    tally = calendar.tally.merged(calendar.is_recent.astype(np.int64), 2)
    if not tally.total.all():
        raise NothingToCompare(
            "There is nothing to compare: the documents have no dates in different periods, and no update "
            "has added any. Compare groups with --by, or fit with a date column."
        )

    def groups() -> np.ndarray:
        from steadytopics.model.tallying import is_recent

        return is_recent(version).astype(np.int64)

    return Contrast(tally, ["the earlier documents", "the last update"], groups, "update")


def by_column(version: Version, column: str, before: str | None, now: str | None) -> Contrast:
    """The value `now` against the value `before`: by default, the last value against all the others."""
    cells = binning.binned(version, column)
    ranked = binning.in_order(version, column)
    ranked.sort(key=lambda value: value.casefold() not in _STARTING_POINTS)
    for value in (before, now):
        if value is not None and value not in ranked:
            choices = ", ".join(map(repr, ranked[:20])) + ", and more" * (len(ranked) > 20)
            raise SteadyTopicsError(f"No document has {value!r} as its {column}. Choose from {choices}.")
    later = [value for value in ranked if value != before and now in (None, value)][-1:]
    earlier = [value for value in ranked if value not in later and before in (None, value)]

    groups = np.full(len(version.keys), -1)
    for group, chosen in enumerate((earlier, later)):
        groups[cells.filter(pl.col("value").is_in(chosen))["row"].to_numpy()] = group
    rows = np.flatnonzero(groups >= 0)
    tally = tally_of(version, rows, groups[rows], 2)
    if not tally.total.all():
        raise NothingToCompare(f"A comparison needs two values of {column} whose documents have topics.")
    names = [f"{column} = {earlier[0]}" if len(earlier) == 1 else "the others", f"{column} = {later[0]}"]
    return Contrast(tally, names, lambda: groups, None)
