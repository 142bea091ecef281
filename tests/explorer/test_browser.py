"""In real Chromium."""

from itertools import product
from random import Random

from browsing import press
from planted import labels_by_id, topic_of
from playwright.sync_api import expect

from steadytopics import TopicModel
from steadytopics.explorer.rendering import url
from steadytopics.explorer.report import report


def looks(cell):
    colour = cell.locator("polygon").evaluate("polygon => getComputedStyle(polygon).fill")
    return cell.get_attribute("transform"), cell.get_attribute("href"), colour


def test_an_article_is_found_again_under_the_same_topic_after_an_update(
    open_page, hobbies, hobbies_path, news_path
):
    page = open_page(hobbies_path)
    page.goto("/")
    cell = page.locator(f".map [data-topic='{topic_of(hobbies, 'garden')}']")
    remembered = looks(cell)
    cell.click()
    page.locator(".documents h3 a").nth(2).click()
    text, address = page.locator(".prose").inner_text(), page.url

    page.get_by_role("link", name="Update").click()
    page.get_by_label("Files").set_input_files(news_path)
    press(page, "Preview the update")
    press(page, "Apply the update")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    page.get_by_role("link", name="Topics", exact=True).click()
    expect(page.locator("h1")).to_contain_text("topics in 240 documents")
    assert looks(cell) == remembered
    cell.click()
    page.wait_for_url(f"**{remembered[1]}")
    while not (article := page.get_by_role("link", name=text)).count():
        page.goto(page.get_by_role("link", name="Next").get_attribute("href"))
    article.click()
    expect(page).to_have_url(address)
    expect(page.locator("#label a")).to_have_attribute("href", remembered[1])


def test_the_map_the_slider_and_naming_work_by_keyboard(open_page, hobbies, hobbies_path):
    page = open_page(hobbies_path)
    page.goto("/")
    page.locator("#order").press("Tab")
    reached = set()
    for key in ["Left", "Up", "Right", "Down", "Down", "Left", "Up", "Up", "Right", "Right", "Down", "Left"]:
        page.keyboard.press(f"Arrow{key}")
        reached.add(topic := int(page.locator(".map :focus").get_attribute("data-topic")))
    assert len(reached) == 4
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/topics/{topic}")

    words, distinctive = page.locator("#keywords th a"), hobbies.keywords(topic, 20, 1)["word"].to_list()
    assert words.all_inner_texts() != distinctive
    page.get_by_role("slider").press("End")
    expect(words).to_have_text(distinctive)

    page.get_by_role("button", name="Name", exact=True).press("Enter")
    page.keyboard.type("Mine\n")
    expect(page.locator("h1 bdi")).to_have_text("Mine")
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator(".card bdi")).to_have_text(hobbies.topics()["name"].to_list())


def test_topics_can_be_filtered_and_ticked_documents_moved(open_page, hobbies, hobbies_path):
    page, music = open_page(hobbies_path), topic_of(hobbies, "music")
    page.goto("/")
    page.locator("#filter").fill(hobbies.keywords(music, 1)["word"][0].upper())
    expect(page.locator(".card:visible")).to_have_attribute("data-topic", str(music))
    expect(page.locator(".map .faded")).to_have_count(3)

    page.goto("/search?meta.subject=baking")
    expect(page.locator("#ticked")).to_be_hidden()
    for box in page.locator(".documents input").all()[:2]:
        box.check()
    page.locator("#ticked select").select_option(str(music))
    press(page, "Move the ticked there")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert list(labels_by_id(hobbies.at()).values()).count(music) == 42


def test_a_topic_can_be_merged_without_javascript(open_page, hobbies_path):
    page = open_page(hobbies_path, java_script_enabled=False)
    page.goto("/topics/0")
    press(page, "Merge")
    press(page, "Merge the two")
    page.wait_for_url("**/topics/4?job=*")
    assert page.locator("h1 .badge").inner_text() == "4"


def test_awkward_pages_fit_a_phone_run_no_markup_and_load_nothing_foreign(open_page, awkward, awkward_path):
    page = open_page(awkward_path, viewport={"width": 360, "height": 700}, color_scheme="dark")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    paths = ["/", "/topics/0", "/search", "/try", "/changes", "/clusters", "/mend", "/update"]
    for path in [*paths, *(url("/document", id=id) for id in awkward[1])]:
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert {address.split("/")[2] for address in requested} == {page.url.split("/")[2]}

    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    dark = brightness()
    page.emulate_media(color_scheme="light")
    assert dark < 50 < 200 < brightness()


def test_three_hundred_topics_have_a_readable_cell_each(open_page, tmp_path):
    words, rng = ["".join(letters) for letters in product("bdfgkz", "aeiou", repeat=2)], Random(0)
    TopicModel(300, language="en").fit([rng.sample(words, 12) for _ in range(400)]).save(
        tmp_path / "many.topics"
    )
    page = open_page(tmp_path / "many.topics", viewport={"width": 360, "height": 700})
    page.goto("/")
    boxes = page.locator(".map polygon").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect())"
    )
    assert len({(box["x"], box["y"]) for box in boxes}) == 300
    assert min(box["width"] for box in boxes) > 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_another_page_in_the_browser_cannot_write(open_page, hobbies, hobbies_path):
    page = open_page(hobbies_path)
    address = page.url
    page.goto("about:blank")
    page.set_content(f"<form method=post action={address}topics/0/retire><button>Win</button></form>")
    press(page, "Win")
    expect(page.locator("body")).to_contain_text("own pages")
    assert hobbies.at().version == 1


def test_a_report_is_styled_and_navigable_offline(browser, hobbies, tmp_path):
    (path := tmp_path / "report.html").write_text(report(hobbies, "hobbies"), encoding="utf-8")
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        cell = page.locator(".map [data-topic='2']")
        assert looks(cell)[2] != "rgb(0, 0, 0)"
        cell.click()
        expect(page.locator("#topic-2 h2")).to_be_in_viewport()
