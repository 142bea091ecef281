"""In Chromium: from a file to the map, and from a later file to an update."""

import polars as pl
import pytest
from browsing import button, expect_done, press, preview
from planted import articles
from playwright.sync_api import expect

from steadytopics import TopicModel

DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def start_page(open_page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return open_page(None)


def chosen(page):
    return page.locator("#first-rows option:checked")


def test_a_dropped_file_shows_its_columns_and_becomes_a_model(start_page, tmp_path):
    page, rows = start_page, pl.DataFrame(articles("garden sailing baking"))
    page.evaluate(DROP, ["hobbies.csv", rows.rename({"id": "code", "text": "story"}).write_csv()])
    automatic = [f"{column} (automatic)" for column in ("story", "None", "date", "None")]
    expect(chosen(page)).to_have_text(automatic)
    expect(page.locator(".first-rows td").first).to_contain_text(rows["text"][0][:100])

    page.get_by_label("Id column").select_option(label="code")
    expect(page.locator(".first-rows .id bdi")).to_have_text("code")
    page.get_by_label("Date column").select_option(label="None")
    expect(page.locator(".first-rows .date")).to_have_count(0)
    page.get_by_label("Number of topics").fill("3")
    press(page, "Find the topics")
    expect(page.locator(".map a")).to_have_count(3)
    expect(page.locator("[data-done]")).to_contain_text(f"Saved as {tmp_path / 'hobbies.topics'}")
    saved = TopicModel.load(tmp_path / "hobbies.topics").documents(details=True)
    assert (saved["id"].to_list(), saved["date"].null_count()) == (rows["id"].to_list(), len(rows))


def test_errors_name_the_pages_fields_and_keep_what_was_chosen(start_page, tmp_path):
    page, texts = start_page, [row["text"] for row in articles("garden sailing")]
    pl.DataFrame({"likes": texts, "dislikes": texts[::-1], "date": "03/04/2020"}).write_csv("survey.csv")
    page.get_by_label("Files").set_input_files(tmp_path / "survey.csv")
    expect(page.get_by_role("alert")).to_contain_text("“Text column”")
    page.get_by_label("Text column").select_option(label="dislikes")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Date column").select_option(label="date")
    page.get_by_label("Number of topics").fill("2")
    press(page, "Find the topics")
    expect(page.get_by_role("alert")).to_contain_text("“Date format”")
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    page.get_by_label("Date format").fill("%d/%m/%Y")
    press(page, "Find the topics")
    expect(page.locator("h1")).to_have_text("2 topics in 80 documents")
    expect(page.locator("#dates")).to_have_text("3 Apr 2020")


def test_a_fit_shows_its_progress_and_can_be_cancelled(start_page, tmp_path, news_path, pause):
    page, (_, released) = start_page, pause()
    page.get_by_label("Files").set_input_files(news_path)
    press(page, "Find the topics")
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_navigation():
        press(page, "Cancel")
    released.set()
    expect(page.get_by_role("alert")).to_have_text("You cancelled it.")
    expect(button(page, "Find the topics")).to_be_visible()
    assert not list(tmp_path.glob("*.topics"))


def test_an_update_shows_the_same_rows_and_columns(open_page, hobbies_path, news_path):
    page = open_page(hobbies_path)
    page.goto("/update")
    page.get_by_label("Files").set_input_files(news_path)
    expect(chosen(page)).to_have_text([f"{column} (automatic)" for column in ("text", "id", "date", "None")])
    expect(page.locator(".first-rows td:nth-child(2)").first).to_have_text("garden-1-0")


@pytest.mark.parametrize(("answer", "documents"), [("Add", 200), ("Replace", 160)])
def test_an_update_asks_about_known_ids(open_page, hobbies, hobbies_path, tmp_path, answer, documents):
    ids = hobbies.documents()["id"][:40]
    pl.DataFrame(articles("space", year=2021)).with_columns(ids).write_csv(path := tmp_path / "again.csv")
    page = open_page(hobbies_path)
    preview(page, path)
    expect(page.get_by_role("alert")).to_contain_text("40")
    expect(page.locator(".question")).not_to_contain_text("--")
    page.get_by_role("radio", name=f"{answer}:").check()
    press(page, "Preview the update")
    press(page, "Apply the update")
    expect_done(page)
    assert hobbies.at().document_count == documents
