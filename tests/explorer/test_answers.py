"""Trends, digests, themes and downloads in the explorer."""

import io
from xml.etree import ElementTree

import polars as pl
import pytest
from planted import articles, months, topic_of
from playwright.sync_api import expect

from steadytopics import TopicModel
from steadytopics.explorer.report import report


@pytest.fixture
def monthly_path(tmp_path):
    rows = months("garden sailing baking", "garden sailing baking", "garden sailing baking baking baking")
    model = TopicModel(3).fit([row for row in rows if row["date"] < "2026-03"])
    model.update(rows, new_topics=0)
    model.save(tmp_path / "monthly.topics")
    return tmp_path / "monthly.topics"


def test_the_digest_comes_first_in_trends_changes_and_the_report(open_site, monthly_path, parse):
    site = open_site(monthly_path)
    baking = topic_of(site.model, "baking")
    for page in (site.get("/trends"), site.get("/changes"), parse(report(site.model, "x"))):
        assert page.css_first("main section, main dl").id == "digest"
        assert page.texts("#digest h2") == ["March 2026 against January to February 2026"]
        assert page.texts("#digest .card :is(.badge, .tag)") == [str(baking), "rising"]
        assert page.texts("#digest blockquote") == site.model.digest()["examples"][0].to_list()
    assert "perplexity" in site.get("/changes").texts("details")[0]


def test_trends_go_by_period_or_column_and_by_topic_or_theme(open_site, monthly_path):
    site = open_site(monthly_path)
    site.model.regroup([0, 1])
    assert len(site.get("/trends").css("#shares .chart")) == 3
    assert len(site.get("/trends", themes="true").css("#shares .chart")) == 2
    assert "Only one year" in site.get("/trends", across="year").texts(".notice")[0]
    page = site.get("/trends", across="meta.wave", values_of="wave", now="2", before="3")
    assert page.texts("#digest h2") == ["Wave = 2 against wave = 3"]
    assert len(page.css("#shares table")) == 3


def test_share_by_does_not_lead_with_values_seen_once(open_site, tmp_path):
    rows = [
        row | {"shop": "big" if n > 7 else f"tiny {n}"} for n, row in enumerate(articles("garden sailing"))
    ]
    TopicModel(2).fit(rows).save(tmp_path / "shops.topics")
    page = open_site(tmp_path / "shops.topics").get("/topics/0", by="shop")
    assert page.texts("#shares [scope=row]")[0] == "big"
    assert page.texts("#shares td:last-child")[0] == "36 of 72"
    assert len(page.css("#shares .interval")) == 5


def test_themes_are_regrouped_and_named(site):
    page = site.post("/themes/regroup", topic=[0, 2], theme="")
    [theme] = site.model.themes().filter(pl.col("topics") == [0, 2])["id"]
    assert sorted(page.values(f"#theme-{theme} [name=topic]", "value")) == ["0", "2"]
    assert len(page.css(f".map [data-topic='{theme}']")) == 2
    assert site.post(f"/themes/{theme}/rename", name="Mine").texts(f"#theme-{theme} h2 bdi") == ["Mine"]
    assert "In the theme Mine" in site.get("/topics/2").texts(".facts")[0]


def test_every_download_is_the_file_that_it_claims_to_be(open_site, monthly_path):
    site = open_site(monthly_path)
    site.model.move(["garden-0-3"], topic_of(site.model, "baking"))
    site.post("/clusters", count=2), site.post("/evaluate")
    pages = [
        "/",
        "/themes",
        "/trends",
        "/trends?across=meta.wave&themes=true",
        "/topics/0",
        "/search?q=tulip",
    ]
    pages += ["/changes?before=1", "/clusters", "/mend"]
    links = {link for page in pages for link in site.get(page).values("[download]", "href")}
    assert len(links) > 50
    for link in links:
        response = site.client.get(link)
        assert response.status_code == 200, link
        form = response.headers["content-disposition"].rpartition(".")[2].strip('"')
        if form == "svg":
            assert ElementTree.fromstring(response.text)[0].text
        elif form in ("csv", "xlsx"):
            assert len((pl.read_csv if form == "csv" else pl.read_excel)(io.BytesIO(response.content))), link
        else:
            assert "documents against" in response.text
    found = pl.read_csv(site.client.get("/search?q=tulip&download=csv").content)
    assert found["id"].equals(site.model.search("tulip")["id"])
    assert found["text"].str.contains("tulip").all()


def test_a_report_of_themes_has_no_topics_pages(monthly_path, parse):
    model = TopicModel.open(monthly_path)
    model.regroup([topic_of(model, "baking")], name="Kitchen")
    page = parse(report(model, "x", themes=True))
    assert page.texts("#digest h3 bdi") == ["Kitchen"]
    assert not page.css(".profile")
    assert set(page.values("[href]", "href")) <= {f"#{id}" for id in page.values("[id]", "id")}


def test_the_keyboard_reaches_the_peak_and_walks_from_it(open_page, monthly_path):
    page = open_page(monthly_path)
    page.goto(f"/topics/{topic_of(TopicModel.open(monthly_path), 'baking')}")
    expect(page.locator(".peak")).to_contain_text("% in Mar 2026")
    page.locator(".snug .downloads a").last.focus()
    page.keyboard.press("Tab")
    expect(page.locator(".chart :focus title")).to_contain_text("Mar 2026")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.locator("[name=until]")).to_have_value("2026-02-28")
