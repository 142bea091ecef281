"""Dates as people write them. The order of day and month is proved or given, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

DAY_FIRST, MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"
MIXED = ""  # In place of a format, once both orders have been met.
NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)(?:[./-] ?| )(\d\d?)(?:[./-] ?| )(?:\d{4}|\d\d)(?![\d:])")
NUMBER = re.compile(r"\d+(\.\d+)?")
YEAR_FIRST_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
UNIX_EPOCH, SPREADSHEET_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
UTC_EPOCH = UNIX_EPOCH.replace(tzinfo=UTC)
PLAUSIBLE_YEARS = range(1000, 2200)
NO_YEAR = datetime(1, 1, 1)
YEARS_AHEAD = 10  # A two-digit year that would be further off than this is of the last century.
# Hours east of UTC. The American names are as mail defines them. IST, with its three meanings, is absent.
ZONES = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MET": 1},
    **{"MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10},
}
# Names beside an offset. dateutil would read GMT-0800 as POSIX does, with the sign turned round.
ZONE_PADDING = re.compile(rf"(?:{'|'.join(ZONES)}) ?(?=[+-]\d)|(?<=\d{{4}}) \([^()]*\)$")


class AmbiguousDate(Exception):
    """Its argument could be day first or month first."""


def settle_format(values: Iterable[str], remembered: str | None) -> str | None:
    """A format with day and month in the order that the values prove, or else the remembered one."""
    proofs = set()
    doubtful = None
    for value in values:
        if match := NUMERIC.search(value):
            first, second = int(match[1]), int(match[2])
            if second <= 12 < first <= 31:
                proofs.add(DAY_FIRST)
            elif first <= 12 < second <= 31:
                proofs.add(MONTH_FIRST)
            elif first != second and max(first, second) <= 12:
                doubtful = doubtful or value
    if len(proofs) == 1:
        proved = proofs.pop()
        return remembered if _order(remembered) == proved else proved
    if doubtful and (proofs or not remembered):
        raise AmbiguousDate(doubtful)
    return MIXED if proofs else remembered


def format_to_remember(used: str | None, remembered: str | None) -> str | None:
    """A model that has met both orders can take neither for granted again."""
    if MIXED in (used, remembered) or {_order(used), _order(remembered)} == {DAY_FIRST, MONTH_FIRST}:
        return MIXED
    return remembered or used


def _order(date_format: str | None) -> str | None:
    fields = "".join(re.findall(r"%([dmYy])", date_format or ""))
    return {"dm": DAY_FIRST, "md": MONTH_FIRST}.get(fields[:2])


def parse_date(value: str, date_format: str | None) -> datetime | None:
    """The moment in UTC, without a zone; None for what is not a date."""
    try:
        moment = _parse(value, date_format)
        return UNIX_EPOCH + (moment - UTC_EPOCH) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _parse(value: str, date_format: str | None) -> datetime:
    if date_format:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(value, date_format)
            return _in_its_century(moment) if "%y" in date_format else moment
    if NUMBER.fullmatch(value):
        if (moment := _from_number(value)).year not in PLAUSIBLE_YEARS:
            raise ValueError("more likely some other number")
        return moment
    with suppress(ValueError):
        return datetime.fromisoformat(value)

    from dateutil import parser

    day_first = False
    if date_format and (numeric := NUMERIC.search(value)):
        day_first = date_format.find("%d") < date_format.index("%m")
        if int(numeric[2 if day_first else 1]) > 12:
            raise ValueError("the day and month are not in the format's order")
    value = ZONE_PADDING.sub("", YEAR_FIRST_CJK.sub(r"\1-\2-\3", value))
    moment = parser.parse(value, default=NO_YEAR, dayfirst=day_first, tzinfos=_zone_offset)
    if moment.year == NO_YEAR.year:
        raise ValueError("no year")
    return moment if str(moment.year) in value else _in_its_century(moment)


def _zone_offset(name: str | None, seconds: int | None) -> int:
    if seconds is None and name and name not in ZONES:
        raise ValueError("an unknown time zone")
    return int(3600 * ZONES.get(name or "UTC", 0)) if seconds is None else seconds


def _in_its_century(moment: datetime) -> datetime:
    is_far_off = moment.year > datetime.now(UTC).year + YEARS_AHEAD
    return moment.replace(year=moment.year - 100) if is_far_off else moment


def _from_number(value: str) -> datetime:
    """The number of digits tells a year from a spreadsheet's day count, a compact date and Unix time."""
    whole, _, fraction = value.partition(".")
    match len(whole):
        case 4 if not fraction:
            return datetime(int(whole), 1, 1)
        case 4:
            return datetime.strptime(value, "%Y.%m")
        case 5:
            return SPREADSHEET_EPOCH + timedelta(days=float(value))
        case 6 | 8 | 14:
            return datetime.strptime(whole, "%Y%m%d%H%M%S"[: len(whole) - 2])
        case 9 | 10:
            return UNIX_EPOCH + timedelta(seconds=float(value))
        case 12 | 13:
            return UNIX_EPOCH + timedelta(milliseconds=float(value))
    raise ValueError("not a date")
