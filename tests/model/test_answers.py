"""Shares, trends, digests and whole rows."""

import shutil
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from planted import SUBJECTS, articles, months, topic_of
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.model import digesting, tallying
from steadytopics.store import arrays

USUAL = "garden sailing baking music"


@pytest.fixture(scope="module")
def monthly_path(tmp_path_factory):
    """In March, space is new and baking has trebled."""
    rows = months(USUAL, USUAL, f"{USUAL} baking baking space")
    model = TopicModel(4).fit([row for row in rows if row["wave"] < 3])
    model.update(rows)
    model.save(path := tmp_path_factory.mktemp("monthly") / "monthly.topics")
    return path


@pytest.fixture
def monthly(monthly_path):
    return TopicModel.load(monthly_path)


def fitted_with(**columns):
    """Each column is a function of the row's number."""
    rows = articles("garden sailing", each=60)
    return TopicModel(2).fit(
        [row | {name: of(n) for name, of in columns.items()} for n, row in enumerate(rows)]
    )


def test_a_share_is_the_mean_mixture_from_bare_text_whatever_holds_the_labels(hobbies):
    rows = [*articles(USUAL), {"id": "empty", "text": ""}]
    hobbies.update(rows)
    hobbies.move([f"garden-0-{n}" for n in range(20)], music := topic_of(hobbies, "music"))
    topics, bare = hobbies.topics(), hobbies.mixtures(rows[:-1]).drop("id").mean().row(0)
    assert topics["share"].to_list() == pytest.approx(bare, abs=1e-6)
    assert topics.filter(id=music)["documents"].item() == 60
    assert (hobbies.totals().documents, hobbies.totals().unassigned) == (161, 1)


def test_a_document_counts_once_however_many_passages_it_has():
    long = {"id": "long", "text": " ".join(row["text"] for row in articles("sailing")), "date": "2020-01-01"}
    model = TopicModel(2).fit([*articles("garden", each=9), long | {"subject": "sailing"}], passage_words=20)
    sailing = model.topics().filter(id=topic_of(model, "long")).row(0, named=True)
    assert (sailing["documents"], model.totals().documents) == (1, 10)
    assert sailing["passages"] > 20 > 100 * sailing["share"]
    for table in (model.topics(), model.themes(), model.trends(), model.trends(by="subject")):
        assert table["documents"].sum() == 10
    assert model.documents(full=True)["document"].n_unique() == 10


@pytest.mark.parametrize(
    ("every", "name", "start", "end"),
    [
        ("day", "2021-01-02", "2021-01-02", "2021-01-02"),
        ("week", "2020-W53", "2020-12-28", "2021-01-03"),
        ("month", "2021-01", "2021-01-01", "2021-01-31"),
        ("quarter", "2021-Q1", "2021-01-01", "2021-03-31"),
        ("year", "2021", "2021-01-01", "2021-12-31"),
        ("decade", "2020s", "2020-01-01", "2029-12-31"),
    ],
)
def test_periods_are_named_as_periods(every, name, start, end):
    trends = fitted_with(date=lambda _: "2021-01-02 23:00").trends(every)
    assert trends.select("period", pl.col("start", "end").cast(str)).unique().rows() == [(name, start, end)]


def test_stray_dates_collapse_nothing_and_empty_periods_have_no_rows():
    strays = {0: "1900-01-01", 1: "2099-05-05"}
    model = fitted_with(date=lambda n: strays.get(n, f"2020-{[1, 2, 3, 8, 9][n % 5]:02}-{1 + n % 28:02}"))
    periods = ["1900-01", "2020-01", "2020-02", "2020-03", "2020-08", "2020-09", "2099-05"]
    assert model.trends()["period"].unique(maintain_order=True).to_list() == periods
    page = model.digest_page()
    assert (page.now, page.note) == (
        "September 2020",
        "Left out: 1 document dated later, too few to speak for a month.",
    )
    assert "1900" not in page.before


@pytest.mark.parametrize("every", ["day", "week", "month", "quarter", "year", "decade"])
def test_placeholder_dates_at_the_ends_of_the_calendar_are_periods_too(every):
    model = fitted_with(date=lambda n: {0: date.min, 1: date.max}.get(n, date(2000 + n % 2 * 20, 5, 5)))
    assert (model.trends(every)["start"].min(), model.trends(every)["end"].max()) == (date.min, date.max)
    assert "2020" in model.digest_page(every).now
    assert "2020" in model.plot.trends(0, every).svg()


def test_days_are_worked_out_again_where_only_months_were_stored(monkeypatch):
    expected = fitted_with(date=lambda n: date(2020, 1, 1) + timedelta(3 * n))
    monkeypatch.setattr(tallying, "MOST_DAYS", 10)
    model = fitted_with(date=lambda n: date(2020, 1, 1) + timedelta(3 * n))
    assert model._version._memo["calendar"].by_month
    for every in ("week", "month"):
        assert_frame_equal(model.trends(every), expected.trends(every), abs_tol=1e-5)


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        (lambda n: 18 + n // 2, ["18 to 29", "30 to 39", "40 to 49", "50 to 59", "60 to 69", "70 to 77"]),
        (lambda n: [10, "9.0", 9, 2, 2, "n/a"][n % 6], ["2", "9", "10", "n/a"]),
        (lambda n: ["wave 10", "Wave 2", " ", None][n % 4], ["Wave 2", "wave 10"]),
        (lambda n: f"0{n % 14 + 10}", [f"0{n + 10}" for n in range(14)]),
    ],
)
def test_values_are_binned_and_ordered_as_a_reader_expects(cell, values):
    trends = fitted_with(column=cell).trends(by="column")
    assert trends["value"].unique(maintain_order=True).to_list() == values
    assert trends.group_by("value").agg(pl.sum("share"))["share"].to_list() == pytest.approx(
        [1] * len(values)
    )


def test_periods_and_values_can_be_crossed(monthly):
    crossed = monthly.trends("month", "subject").filter(value="baking", topic=topic_of(monthly, "baking"))
    assert crossed.select("period", "total").rows() == [("2026-01", 40), ("2026-02", 40), ("2026-03", 120)]
    assert monthly.shares_by("wave", 0)["share"].to_list() == pytest.approx(
        monthly.trends().filter(topic=0)["share"]
    )


def test_a_digest_has_sizes_words_and_quotes_of_the_latest_period(monthly):
    new, rising = monthly.digest().to_dicts()
    assert [(row["topic"], row["change"]) for row in (new, rising)] == [
        (topic_of(monthly, "space"), "new"),
        (topic_of(monthly, "baking"), "rising"),
    ]
    assert (rising["documents_before"], rising["documents_now"]) == (80, 120)
    assert (rising["share_before"], rising["share_now"]) == pytest.approx((1 / 4, 3 / 7), abs=0.04)
    assert len(set(new["words"]) & set(SUBJECTS["space"].split())) == 6
    assert rising["examples"] == monthly.texts(rising["example_ids"]) != []
    assert all(id.startswith("baking-2-") for id in rising["example_ids"])
    assert str(monthly.diff()).startswith("March 2026 against January to February 2026.\n")


def test_the_words_behind_a_rise_are_those_that_grew():
    rows = months(USUAL, f"{USUAL} baking baking")
    for row in rows:
        row["text"] += " sourdough" * (row["id"].startswith("baking-1") or row["id"] == "baking-0-2")
    assert TopicModel(4).fit(rows).digest()["words"][0][0] == "sourdough"


def test_a_digest_compares_groups_either_way_round():
    rows = [
        row | {"wave": ["before", "after"][row["wave"] - 1]} for row in months(USUAL, f"{USUAL} music music")
    ]
    model = TopicModel(4).fit(rows)
    assert model.digest(by="wave").select("topic", "change").rows() == [(topic_of(model, "music"), "rising")]
    fall = model.digest(by="wave", now="before").row(0, named=True)
    assert (fall["change"], fall["example_ids"][0][:7]) == ("falling", "music-1")
    with pytest.raises(SteadyTopicsError, match="Choose from 'before', 'after'"):
        model.digest(by="wave", now="later")


def test_without_dates_the_last_update_is_compared_with_the_rest():
    model = TopicModel(4).fit([row["text"] for row in articles(USUAL)])
    assert model.trends().is_empty()
    with pytest.raises(SteadyTopicsError, match="nothing to compare"):
        model.digest()
    digest = model.update([row["text"] for row in articles("garden", seed=1)]).digest
    assert (digest.now, digest.entries[0].change, digest.entries[0].documents_now) == (
        "the last update",
        "rising",
        40,
    )


def test_an_update_of_old_documents_is_not_reported_as_the_latest_period(monthly):
    assert monthly.update(articles("garden", seed=7, year=2019)).digest.now == "the last update"
    monthly.rename(0, "Mine")
    assert monthly.diff().digest is None


def test_a_rise_that_goes_no_further_is_mentioned_but_not_listed_again():
    model = TopicModel(4).fit(months(*[USUAL] * 4, *[f"{USUAL} music music"] * 2))
    assert model.digest().is_empty()
    assert f"no further since: {topic_of(model, 'music')} (" in str(model.digest_page())


def test_an_update_that_straddles_two_months_does_not_make_the_digest_yearly(monthly):
    monthly.update(articles(USUAL, seed=5, year=2025))
    rows = [
        row | {"date": f"2026-{['04-25', '05-05'][n % 2]}"} for n, row in enumerate(articles(USUAL, 5, 6))
    ]
    rows += [row | {"date": "2026-03-30"} for row in articles("garden", 5, 8)]
    assert monthly.update(rows).digest.now == "May 2026"


def test_answers_need_none_of_the_arrays(monthly_path, monthly, monkeypatch):
    monkeypatch.setattr(digesting, "LARGE", 1)
    monthly.regroup([0, 1])
    monthly.save(path := monthly_path.with_name("large.topics"))
    monkeypatch.setattr(arrays, "read_state", None)
    model = TopicModel.open(path)
    for table in (
        model.topics(),
        model.themes(),
        model.trends("week"),
        model.digest("week"),
        model.digest(themes=True),
    ):
        assert len(table)


def test_format_1_is_answered_as_it_will_be_once_it_is_changed(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures/format-1.topics", tmp_path)
    model = TopicModel.open(path)
    before = model.topics()["share"], model.trends().drop("name"), model.themes().drop("name")
    assert model.info().commands == []
    model.rename_theme(0, "Mine")
    model = TopicModel.open(path)
    assert before[0].equals(model.topics()["share"])
    assert before[1].equals(model.trends().drop("name")) and before[2].equals(model.themes().drop("name"))


def test_users_text_stays_text_in_a_digests_pages(monthly):
    name = "<img src=x> [a](http://x.example) *b* \x1b[2J\n# c"
    monthly.rename(topic_of(monthly, "space"), name)
    page = monthly.digest_page()
    assert "<h3>&lt;img src=x&gt; [a](http://x.example) *b* [2J # c (topic" in page.html()
    assert "\x1b" not in str(page) + page.markdown()


def test_full_rows_have_names_the_second_topic_the_text_and_every_column(hobbies):
    text = "tulip rose soil lawn hedge violin piano"
    rows = [
        {"id": "a", "text": text, "date": "2024-05-06", "Name": "Ada", "score": 7, "mixed": 1, "tags": ["x"]},
        {"id": "b", "text": "", "score": 2.5, "mixed": "007"},
    ]
    assigned = hobbies.assign(rows, full=True)
    first, empty = assigned.to_dicts()
    garden, music = (
        hobbies.topics(details=True).filter(id=topic_of(hobbies, s)) for s in ("garden", "music")
    )
    assert (first["name"], first["theme"], first["text"]) == (garden["name"][0], garden["theme"][0], text)
    assert (first["second_topic"], first["second_name"]) == (music["id"][0], music["name"][0])
    assert first["second_weight"] == pytest.approx(hobbies.mixture(text)[music["id"][0]], abs=1e-5)
    assert assigned.select("Name_original", "score", "mixed", "tags").rows() == [
        ("Ada", 7, "1", '["x"]'),
        (None, 2.5, "007", None),
    ]
    assert empty["name"] is empty["second_topic"] is None
    hobbies.update(rows)
    kept = ["id", "name", "second_topic", "text", "date", "Name_original", "score", "mixed"]
    assert hobbies.documents(offset=160, full=True).sort("id").select(kept).equals(assigned.select(kept))
    assert hobbies.documents(limit=0, full=True).is_empty()


def test_the_recipe_names_no_file_that_is_a_document(tmp_path):
    for row in articles("garden sailing", each=5):
        (tmp_path / f"{row['id']}.md").write_text(row["text"])
    assert TopicModel(2).fit(sorted(tmp_path.iterdir())).info().inputs == ["FILES"]
    assert TopicModel(2).fit(tmp_path).info().inputs == [tmp_path.name]


def test_a_column_that_only_blanks_or_the_unassigned_have_gives_no_shares():
    rows = [row | {"blank": " "} for row in articles("garden sailing")] + [
        {"id": "x", "text": "", "odd": "a"}
    ]
    model = TopicModel(2).fit(rows)
    assert model.trends(by="blank").is_empty()
    assert model.trends(by="odd").select("share", "total", "unassigned").rows() == [(None, 0, 1)] * 2
    for column in ("blank", "odd"):
        with pytest.raises(SteadyTopicsError, match="No document with a topic"):
            model.plot.shares_by(column, 0)
        with pytest.raises(SteadyTopicsError, match="needs two values"):
            model.digest(by=column)
