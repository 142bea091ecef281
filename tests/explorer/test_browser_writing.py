"""In Chromium: a write happens once, and only to what its page showed."""

import pytest
from browsing import actions, button, expect_done, name_topic, press, preview
from planted import articles, labels_by_id, topic_of
from playwright.sync_api import expect


@pytest.fixture
def page(open_page, hobbies_path):
    return open_page(hobbies_path)


def tab(page, address):
    (other := page.context.new_page()).goto(address)
    return other


def test_an_old_banner_undoes_nothing(page, hobbies, news_path):
    preview(page, news_path)
    press(page, "Apply the update")
    expect_done(page)
    banner = page.url
    hobbies.rename(0, "By command")
    press(page, "Undo")
    expect(page.get_by_role("alert")).to_contain_text("has changed since")
    page.get_by_role("link", name="See the page as it is now").click()
    expect(page).to_have_url(banner)
    expect(page.locator("[data-done]")).to_contain_text("That made version 2, and this is 3.")
    expect(button(page, "Undo")).to_have_count(0)
    assert actions(hobbies) == ["fit", "update", "rename"]


def test_a_preview_from_before_a_correction_must_be_made_again(page, hobbies, news_path):
    preview(page, news_path)
    expect(button(page, "Apply the update")).to_be_visible()
    hobbies.update(articles("garden", each=3, seed=7, year=2021))
    press(page, "Apply the update")
    page.get_by_role("link", name="See the page as it is now").click()
    assert hobbies.at().document_count == 163
    press(page, "Preview again")
    press(page, "Apply the update")
    expect_done(page)
    assert hobbies.at().document_count == 243


def test_a_name_from_an_older_tab_keeps_the_note_and_a_rival_note_is_handed_back(page, hobbies):
    older, oldest = tab(page, "/topics/0"), tab(page, "/topics/0")
    page.goto("/topics/0")
    name_topic(page, note="Ask Ada.")
    expect_done(page)
    name_topic(older, name="Mine")
    expect(older.locator("h1 bdi, .note")).to_have_text(["Mine", "Ask Ada."])
    name_topic(oldest, note="Ask Bo.")
    expect(oldest.get_by_label("Your note")).to_have_value("Ask Bo.")
    assert hobbies.at().topics(details=True)["note"][0] == "Ask Ada."


def test_one_tabs_discard_leaves_anothers_preview(page, news_path):
    other = tab(page, "/")
    for each in (page, other):
        preview(each, news_path)
        expect(button(each, "Apply the update")).to_be_visible()
    press(page, "Discard")
    page.wait_for_url("**/update")
    press(other, "Apply the update")
    expect_done(other)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_acts_once(open_page, hobbies, hobbies_path, scripts):
    page = open_page(hobbies_path, java_script_enabled=scripts)
    page.goto("/mend")
    page.get_by_label("Seed words").fill("village winter")
    button(page, "Start it").dblclick(delay=40)
    expect_done(page)
    button(page, "Undo").dblclick(delay=40)
    expect(page.locator("[data-done]")).to_have_text("Undo: done. This is version 3.")
    assert actions(hobbies) == ["fit", "add topic", "revert to 1"]


def test_a_second_click_presses_no_button_that_has_come_under_it(page, hobbies):
    page.goto("/topics/0")
    press(page, "Retire")
    button(page, "Retire it").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Cancel")
    name_topic(page, name="Still here")
    expect_done(page)
    assert actions(hobbies) == ["fit", "rename"]


def test_back_brings_the_present_version(page):
    page.goto("/topics/0")
    name_topic(page, name="Mine")
    expect_done(page)
    page.go_back(wait_until="commit")
    expect(page).to_have_url("/topics/0")
    expect(page.locator("h1 bdi")).to_have_text("Mine")
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_ticks_last_through_pages_and_enter_moves_nothing(page, hobbies):
    baking, music = (topic_of(hobbies, subject) for subject in ("baking", "music"))
    page.goto(f"/topics/{baking}")
    box, ids = page.locator(".documents input").first, []
    box.check()
    ids.append(box.get_attribute("value"))
    page.locator("#ticked select").select_option(str(music))
    box.press("Enter")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#ticked output")).to_have_text("1 ticked, 1 on other pages")
    box.check()
    ids.append(box.get_attribute("value"))
    page.get_by_role("link", name="Previous").click()
    expect(box).to_be_checked()
    press(page, "Move the ticked there")
    expect(page.locator("#ticked select")).to_be_focused()  # No topic has been chosen on this page.
    assert actions(hobbies) == ["fit"]

    page.locator("#ticked select").select_option(str(music))
    press(page, "Move the ticked there")
    expect_done(page)
    assert [labels_by_id(hobbies.at())[id] for id in ids] == [music, music]
    page.goto(f"/topics/{baking}")
    expect(page.locator("#ticked output")).to_have_text("0 ticked")


def test_a_moved_document_says_so_and_can_be_released(page, hobbies):
    page.goto("/document?id=music-0-1")
    expect(button(page, "Release it")).to_have_count(0)
    page.get_by_label("Belongs elsewhere?").select_option(index=1)
    press(page, "Move it there")
    expect(page.locator("#label .tag")).to_have_text("moved here")
    press(page, "Release it")
    expect(page.locator("[data-done]")).to_contain_text("Release the document: done.")
    expect(page.locator("#label .tag")).to_have_count(0)
    assert actions(hobbies) == ["fit", "move", "unlink"]


def test_stop_words_can_be_parted_by_spaces_or_semicolons(page, hobbies):
    page.goto("/mend")
    page.get_by_label("Words to drop").fill("Tulip oven; violin xyzzy")
    press(page, "Drop these words")
    expect(page.locator("[data-done]")).to_contain_text("Dropped: Tulip, oven, violin. Not in the model")
    assert set(hobbies.vocabulary) - set(hobbies.at().vocabulary) >= {"tulip", "oven", "violin"}


def test_a_dialog_holds_clicks_and_focus(page):
    page.goto("/topics/0")
    link = page.get_by_role("link", name="Paste").bounding_box()
    press(page, "Split")
    page.mouse.click(link["x"] + 5, link["y"] + 15)
    for _ in range(6):
        page.keyboard.press("Tab")
        assert page.locator(":focus:not(dialog, dialog *)").count() == 0
    expect(page.locator("#split")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "Split")).to_be_focused()
