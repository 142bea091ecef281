"""Calendar periods: their names, and which length suits some dates.

Dates come as NumPy days, each with the number of documents that it has.
"""

from datetime import date, timedelta

import numpy as np

from steadytopics.errors import SteadyTopicsError

DAYS = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25, "decade": 3652.5}
MOST_PERIODS = 25
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_MONDAY = np.datetime64("1970-01-05")
_STRAYS = 0.02  # At most this part of the documents, at either end.
_SLIVER = 0.1  # Of the usual period's documents,
_ENOUGH = 30  # unless that is this many.


def checked(every: str) -> str:
    if every not in DAYS:
        raise SteadyTopicsError(f"There is no period called {every!r}. Choose from {', '.join(DAYS)}.")
    return every


def starts(days: np.ndarray, every: str, later: int = 0) -> np.ndarray:
    """The first day of each day's period, or of one so many `later`. Weeks start on Monday."""
    if every in _MONTHS:
        months = days.astype("datetime64[M]")
        firsts = months - months.astype(int) % _MONTHS[every] + later * _MONTHS[every]
        return np.maximum(firsts.astype("datetime64[D]"), np.datetime64(date.min))  # There is no year 0.
    return days - (days - _MONDAY).astype(int) % int(DAYS[every]) + later * int(DAYS[every])


def last_day(start: date, every: str) -> date:
    following = starts(np.array([start], "datetime64[D]"), every, later=1)[0]
    return min(following - 1, np.datetime64(date.max)).item()


def name(start: date, every: str) -> str:
    """For tables. Names sort in the order of time."""
    week = start.isocalendar()
    return {
        "day": start.isoformat(),
        "week": f"{week.year:04}-W{week.week:02}",
        "month": start.isoformat()[:7],
        "quarter": f"{start.year:04}-Q{(start.month + 2) // 3}",
        "year": f"{start.year:04}",
        "decade": f"{start.year:04}s",
    }[every]


def in_words(start: date, every: str, brief: bool = False) -> str:
    if every == "week":
        end = min(start, date.max - timedelta(6)) + timedelta(6)
        first = f"{start.day}" if start.month == end.month else f"{start.day} {start:%b}"
        return f"{first}–{in_words(end, 'day')}"
    return {
        "day": f"{start.day} {start:%b} {start.year}",
        "month": f"{start:{'%b' if brief else '%B'}} {start.year}",
        "quarter": f"Q{(start.month + 2) // 3} {start.year}",
    }.get(every) or name(start, every)


def for_trends(days: np.ndarray, documents: np.ndarray, is_recent: np.ndarray) -> str:
    """The shortest period that gives a readable number, and is no shorter than what an update brings."""
    return max(
        _readable(days, documents), _of_update(days, documents, is_recent) or "day", key=DAYS.__getitem__
    )


def for_digest(days: np.ndarray, documents: np.ndarray, is_recent: np.ndarray, shortest: str) -> str:
    """The period that the last update brought, if it brought one. Otherwise months, if there are any."""
    if every := _of_update(days, documents, is_recent, shortest):
        return every
    first, last = _bulk(days, documents)
    every, span = _readable(days, documents), (last - first).astype(int)
    longer = [name for name in ("week", "month") if DAYS[every] < DAYS[name] < span / 1.5]
    return longer[-1] if longer else every


def _readable(days: np.ndarray, documents: np.ndarray) -> str:
    """The shortest period of which there are not too many, whatever a few stray dates say."""
    first, last = _bulk(days, documents)
    span = (last - first).astype(int)
    shortest = next((every for every, length in DAYS.items() if span / length < MOST_PERIODS), "decade")
    return _precision(days[(first <= days) & (days <= last)], shortest)


def _of_update(
    days: np.ndarray, documents: np.ndarray, is_recent: np.ndarray, shortest: str = "day"
) -> str | None:
    """The shortest period that holds the last update and little else, if there are other such periods."""
    if not is_recent.any():
        return None
    ends = np.array(_bulk(days[is_recent], documents[is_recent]))
    for every in from_length(_precision(days, shortest)):
        first, last = starts(ends, every)
        is_filled = documents[starts(days, every) == last].sum() <= 2 * documents[is_recent].sum()
        if first == last and is_filled and len(compared(days, documents, every)) > 1:
            return every
    return None


def compared(days: np.ndarray, documents: np.ndarray, every: str) -> np.ndarray:
    """The starts of the periods with documents, less any at the ends that have too few to speak for one."""
    periods, places = np.unique(starts(days, every), return_inverse=True)
    sizes = np.bincount(places, documents)
    full = np.flatnonzero(sizes >= min(_SLIVER * np.median(sizes), _ENOUGH))
    return periods[full[0] : full[-1] + 1]


def from_length(shortest: str) -> list[str]:
    return [every for every, length in DAYS.items() if length >= DAYS[shortest]]


def _precision(days: np.ndarray, shortest: str) -> str:
    """The longest period that parts the days as `shortest` does: one date a month is no series of days."""
    filled = {every: len(np.unique(starts(days, every))) for every in from_length(shortest)}
    alike = [every for every, count in filled.items() if count == filled[shortest] > 1]
    return alike[-1] if alike else shortest


def _bulk(days: np.ndarray, documents: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """The first and last day, without the strays: the few that lie further out than the rest stretch."""
    order = np.argsort(days)
    days, running = days[order], documents[order].cumsum()
    few = max(_STRAYS * running[-1], 1) if running[-1] >= 10 else 0
    first, last = (
        days[np.searchsorted(running, few, "right")],
        days[np.searchsorted(running, running[-1] - few)],
    )
    reach = (last - first) // 4
    near = days[(first - reach <= days) & (days <= last + reach)]
    return near[0], near[-1]
