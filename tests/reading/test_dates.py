"""Time zones, two-digit years, and the order of day and month over a model's life."""

from datetime import datetime

import pytest

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.dates import parse_date
from steadytopics.reading.documents import Reading, read_documents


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


def dated(written, model=None, joining=True, **asked):
    records = [{"text": "a", "Timestamp": written}]
    return read_documents(records, Reading(**asked), remembered=model and model.reading, joining=joining)


def test_ambiguous_dates_that_nobody_asked_for_are_metadata(caplog):
    first = dated("6/2/2025 9:10")
    assert first.catalog.select("date", "metadata").rows() == [(None, '{"Timestamp":"6/2/2025 9:10"}')]
    assert "day first or month first" in caplog.text
    assert dated("6/3/2025", first).catalog["date"][0] is None
    assert dated("6/3/2025", dated("2025-01-31"), joining=False).catalog["date"][0] is None


@pytest.mark.parametrize(
    ("written", "asked"), [("04/25/2024", {}), ("04/02/2024", {"date_format": "%m/%d/%Y"})]
)
def test_a_model_that_has_met_both_orders_asks_from_then_on(written, asked):
    day_first = dated("25/03/2024")
    assert dated("05/01/2024", day_first).catalog["date"][0] == datetime(2024, 1, 5)
    mixed = dated(written, day_first, **asked)
    assert mixed.catalog["date"][0].month == 4
    for model in (mixed, dated("26/05/2024", mixed)):
        with pytest.raises(SteadyTopicsError, match="day first or month first"):
            dated("05/01/2024", model)
