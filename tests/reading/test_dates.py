"""Time zones and two-digit years."""

from datetime import datetime

import pytest

from steadytopics.reading.dates import parse_date


@pytest.mark.parametrize(
    "written",
    [
        *("25 Mar 2024 20:00 GMT-0800", "Mon Mar 25 2024 20:00:00 GMT-0800 (Pacific Standard Time)"),
        *("2024-03-25 20:00 PST", "3/25/2024 11:00 PM EST", "2024-03-26 09:30 UTC+5:30"),
        *("26 Mar 2024 05:00 CET", "25 Mar 2024 20:00 -0800 (PST)", "25 Mar 2024 20:00 PST-0800"),
    ],
)
def test_zones(written):
    assert parse_date(written, None) == datetime(2024, 3, 26, 4)


def test_a_zone_with_several_meanings_is_not_taken_for_utc():
    assert parse_date("2024-03-25 20:00 IST", None) is None


@pytest.mark.parametrize(
    ("written", "date_format", "year"),
    [
        ("25 March 68", None, 1968),
        ("25.3.68", "%d.%m.%y", 1968),
        ("25 March 24", None, 2024),
        ("25 March 2068", None, 2068),
    ],
)
def test_two_digit_years(written, date_format, year):
    assert parse_date(written, date_format) == datetime(year, 3, 25)
