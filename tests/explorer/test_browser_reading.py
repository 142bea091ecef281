"""In Chromium: pages say what is so, and are easy to read."""

from itertools import product
from random import Random

import numpy as np
import pytest
from browsing import press
from planted import articles, topic_of
from playwright.sync_api import expect

from steadytopics import TopicModel
from steadytopics.charts.appearance import PALETTE
from steadytopics.explorer import prose
from steadytopics.explorer.report import report
from steadytopics.model import differences

PHONE = {"width": 360, "height": 700}
WORDS = ["".join(letters) for letters in product("bdfgkz", "aeiou", repeat=2)]


@pytest.fixture
def page(open_page, hobbies_path):
    return open_page(hobbies_path)


@pytest.fixture
def page_of(open_page, tmp_path):
    def page_of(model):
        model.save(tmp_path / "own.topics")
        return open_page(tmp_path / "own.topics")

    return page_of


def many_topics(count):
    rng = Random(0)
    return TopicModel(count, language="en").fit([rng.sample(WORDS[:300], 12) for _ in range(400)])


def test_the_token_leaves_the_address_and_other_browsers_are_refused(page, browser):
    expect(page).to_have_url("/")
    with browser.new_page() as stranger:
        assert stranger.goto(page.url).status == 403
        expect(stranger.locator("body")).to_contain_text("with its token")


def test_a_filter_that_matches_no_topic_offers_the_search(page):
    page.locator("#filter").fill("tulip violin")
    page.get_by_role("link", name="Search the documents for “tulip violin”").click()
    expect(page.locator("[name=q]")).to_have_value("tulip violin")
    page.go_back()
    expect(page.locator("#no-match")).to_be_visible()
    page.locator("#filter").fill("")
    expect(page.locator("#no-match")).to_be_hidden()


def test_the_years_and_shares_are_of_the_whole_collection(page_of):
    rows = articles("garden sailing", year=1791) + [
        {"id": str(n), "text": "", "date": "2026-02-01"} for n in range(20)
    ]
    page = page_of(TopicModel(2).fit(rows))
    expect(page.locator("#dates")).to_have_text("1791 to 2026")
    expect(page.locator(".card .facts").first).to_contain_text("40 documents · 50% of the text")
    expect(page.locator("#totals")).to_contain_text("in no share: 20 (20.0%)")
    page.goto("/topics/0")
    expect(page.locator("header .facts")).to_contain_text("40 documents of 100 (20 unassigned)")


def test_changes_list_drifted_topics_that_are_otherwise_the_same(page, hobbies, monkeypatch):
    hobbies.mark(0, "keep")
    monkeypatch.setattr(differences, "DRIFTED", -1)
    page.goto("/changes")
    expect(page.locator("#topics .warning")).to_have_text(["drifted"] * 4)


def test_flows_start_from_the_earlier_names(page, hobbies):
    garden, music = (topic_of(hobbies, subject) for subject in ("garden", "music"))
    hobbies.rename(garden, "Earlier")
    hobbies.move(["garden-0-1"], music)
    hobbies.move(["music-0-1"], garden)
    hobbies.rename(garden, "Later")
    page.goto("/changes?before=2")
    expect(page.locator(".flows text", has_text="Earlier")).to_contain_text("−1")
    expect(page.locator(".flows text", has_text="Later")).to_contain_text("+1")


def test_a_topics_history_leaves_out_other_topics_splits(page, hobbies):
    [part, *_] = hobbies.split(0, 4).new_topics
    hobbies.retire(part)
    hobbies.rename(1, "Mine")
    page.goto("/topics/1")
    expect(page.locator(".history li").first).to_contain_text("Version 4 rename")
    expect(page.locator(".history")).not_to_contain_text("Version 2")
    page.goto(f"/topics/{part + 1}")
    expect(page.locator(".history li").last).to_contain_text("Version 2 split")


def test_a_long_pasted_text_is_read_whole(page, hobbies):
    text = "tulip rose\n" * 50 + "." * prose.COLOURED_CHARACTERS + "\nviolin chord piano" * 200
    page.goto("/try")
    page.locator("#text").evaluate("(area, text) => { area.value = text }", text)
    press(page, "Show its topics")
    expect(page.locator("#label a")).to_have_attribute("href", f"/topics/{topic_of(hobbies, 'music')}")
    expect(page.locator(".notice")).to_have_text("All of the text was read, but only its start is shown.")
    assert page.locator("#text").get_attribute("maxlength") is None


def test_pasted_text_is_cut_into_passages_as_assign_cuts_it(page_of):
    model = TopicModel(2).fit(articles("garden music"), passage_words=30)
    text, page = "tulip rose soil " * 20 + "violin chord piano " * 10, page_of(model)
    page.goto("/try")
    page.locator("#text").fill(text)
    press(page, "Show its topics")
    topics = model.assign([text])["topic"].to_list()
    assert (len(topics), len(set(topics))) == (3, 2)
    expect(page.locator(".passage .badge")).to_have_text(list(map(str, topics)))
    expect(page.locator(".mixture li > span")).to_have_text(["67%", "33%"])


def test_clusters_outlast_a_restart_and_an_update_under_the_present_names(
    page, open_page, hobbies, hobbies_path
):
    page.goto("/clusters")
    page.get_by_label("How many").fill("4")
    press(page, "Find clusters")
    expect(page.locator("h1")).to_have_text("4 clusters")
    hobbies.rename(0, "Mine")
    hobbies.update(articles("garden", each=3, seed=1))
    (later := open_page(hobbies_path)).goto("/clusters")
    expect(later.locator(".card [href='/topics/0'] bdi")).to_have_text("Mine")
    expect(later.locator(".heading b")).to_have_text("These leave out 3 later documents.")


def test_automatic_clusters_and_the_same_number_typed_have_the_same_ids(page, hobbies):
    def subjects_found(count):
        page.goto("/clusters")
        page.get_by_label("How many").fill(count)
        press(page, "Find clusters")
        page.wait_for_url("/clusters?job=*")
        links = page.locator(".one-liners li:first-child a").evaluate_all("all => all.map(a => a.search)")
        return [link.split("-")[0] for link in links]

    first = subjects_found("")
    # Numbered afresh, the largest cluster would come first.
    hobbies.update(articles(first[-1].removeprefix("?id="), each=20, seed=1))
    assert subjects_found(str(len(first))) == subjects_found("") == first


def test_a_clusters_documents_run_from_the_most_typical(page, hobbies):
    members = hobbies.cluster(4).documents.join(hobbies.vectors(), "id").filter(cluster=0).drop("cluster")
    points = members.drop("id").to_numpy()
    nearest = members["id"][np.argsort(np.linalg.norm(points - points.mean(axis=0), axis=1))]
    page.goto("/clusters/0")
    expect(page.locator(".documents h3")).to_have_text(hobbies.texts(nearest[:20].to_list()))


def test_scores_outlast_a_restart_under_the_present_names(page, open_page, hobbies, hobbies_path):
    page.goto("/mend")
    press(page, "Measure the topics")
    expect(page.locator("#quality a")).to_have_count(4)
    hobbies.rename(0, "Mine")
    (later := open_page(hobbies_path)).goto("/mend")
    expect(later.locator("#quality [href='/topics/0'] bdi")).to_have_text("Mine")


def test_progress_says_when_the_server_stops_answering(page, pause):
    _, released = pause()
    page.goto("/topics/0")
    press(page, "Retire")
    press(page, "Retire it")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("status")).to_contain_text("not answering")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.context.set_offline(False)
    released.set()
    expect(page.locator("[data-done]")).to_be_visible()


def test_a_short_text_is_shown_whole_and_once(page_of):
    text = "Tulip &amp; rose, " + "soil and compost for the orchard, " * 8 + "xyzzy."
    assert prose.EXCERPT_LETTERS < len(text) < prose.WHOLE_LETTERS
    page = page_of(TopicModel(2).fit([*articles("garden music"), {"id": "tweet", "text": text}]))
    page.goto("/search?q=xyzzy")
    expect(page.locator(".documents .excerpt, .documents h3")).to_have_text([text.replace("&amp;", "&")])
    page.locator(".documents h3 a").click()
    expect(page.locator("h1, .prose")).to_have_text(["Document tweet", text.replace("&amp;", "&")])


def test_two_topics_of_a_mixture_differ_in_colour(page_of):
    model, twins = many_topics(len(PALETTE) + 1), (0, len(PALETTE))
    page = page_of(model)
    page.goto("/try")
    page.locator("#text").fill(" ".join(word for id in twins for word in model.keywords(id, 5)["word"]) + " ")
    press(page, "Show its topics")

    def colours(selector):
        found = page.locator(selector)
        expect(found.first).to_be_visible()
        return set(found.evaluate_all("all => all.map(e => getComputedStyle(e).getPropertyValue('--topic'))"))

    keys = [colours(f".mixture [data-topic='{id}'] .badge") for id in twins]
    assert keys[0] != keys[1]
    assert [colours(f".prose [data-topic='{id}']") for id in twins] == keys


def test_passages_link_to_their_neighbours(page_of):
    rows = [{"id": "long", "text": "tulip rose soil " * 120}, {"id": "long#99", "text": "tulip rose"}]
    page = page_of(TopicModel(2).fit([*articles("garden music"), *rows], passage_words=30))
    page.goto("/document?id=long%239")
    page.get_by_role("link", name="Next passage").click()
    expect(page.locator("h1, .pager span")).to_have_text(["Document long#10", "10 of 12"])
    page.get_by_role("link", name="Previous passage").click()
    expect(page).to_have_url("/document?id=long%239")
    page.goto("/document?id=long%2399")
    expect(page.locator(".pager")).to_have_count(0)


def test_next_keeps_the_pages_controls(page):
    page.goto("/topics/0")
    page.get_by_role("slider").press("End")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager span")).to_have_text("21–40 of 40")
    expect(page.get_by_role("slider")).to_have_value("1")


@pytest.mark.parametrize("topics", [20, 60])
def test_a_report_is_legible_on_a_phone(browser, tmp_path, topics):
    (path := tmp_path / "report.html").write_text(report(many_topics(topics), "many"), encoding="utf-8")
    with browser.new_page(viewport=PHONE) as page:
        page.goto(path.as_uri())
        cells = page.locator(".map polygon").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        assert all(cell["left"] >= 0 and cell["right"] <= PHONE["width"] for cell in cells)
        size = "all => all.map(e => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a)"
        sizes = page.locator(".map text:visible").evaluate_all(size)
        assert len(sizes) >= topics
        assert min(sizes) >= 9

        page.locator("#overview .map [data-topic='7']").click()
        keywords, excerpts = (page.locator(f"#topic-7 {part}").bounding_box() for part in (".fields", "ol"))
        assert keywords["y"] < excerpts["y"]
        expect(page.locator("h1")).not_to_be_in_viewport()
        page.get_by_role("link", name="Top", exact=False).last.click()
        expect(page.locator("h1")).to_be_in_viewport()
