"""Dialogs, double clicks and Back, in Firefox.

Playwright drives only a Firefox of its own making, so this uses Marionette, which every Firefox has.
"""

import shutil
import subprocess

import pytest
from browsing import actions
from marionette_driver import Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

# On port 0, Marionette takes a free one and writes its number into the profile.
SETTINGS = 'user_pref("marionette.port", 0);'


def until(condition):
    return Wait(None, 60, 0.05, (MarionetteException, FileNotFoundError)).until(lambda _: condition())


class Tab:
    def __init__(self, driver, address):
        self.driver, self.root = driver, address.partition("/?")[0]
        driver.navigate(address)

    def goto(self, path):
        self.driver.navigate(self.root + path)

    def find(self, selector):
        return until(lambda: self.driver.find_element("css selector", selector))

    def count(self, selector):
        return len(self.driver.find_elements("css selector", selector))

    def wait_for(self, selector, text):
        until(lambda: text in self.driver.find_element("css selector", selector).text)

    def click(self, selector, count=1):
        """With the mouse, so that whatever lies on top gets the click."""
        mouse = self.driver.actions.sequence("pointer", "mouse").pointer_move(
            0, 0, origin=self.find(selector)
        )
        for _ in range(count):
            mouse.pointer_down().pointer_up()
        mouse.perform()

    def type(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("There is no Firefox on the PATH.")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(SETTINGS)
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            driver = Marionette(port=int(until((profile / "MarionetteActivePort").read_text)))
            driver.start_session()
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


@pytest.fixture
def tab(firefox, serve, hobbies_path):
    return Tab(firefox, serve(hobbies_path))


def test_a_dialog_holds_clicks_and_focus(tab):
    tab.goto("/topics/0")
    tab.click("[commandfor=split]")
    tab.click("nav [href='/try']")
    for _ in range(2):
        tab.type(Keys.TAB)
        assert tab.count("#split[open] :focus") == 1
    tab.type(Keys.ESCAPE)
    tab.find("[commandfor=split]:focus")
    assert tab.count("dialog[open]") == 0


def test_a_double_click_acts_once(tab, hobbies):
    tab.goto("/mend")
    tab.find("[action='/topics'] [name=words]").send_keys("village winter")
    tab.click("[action='/topics'] button", count=2)
    tab.wait_for("[data-done]", "Start a topic: done.")
    tab.click("[data-done] button", count=2)
    tab.wait_for("[data-done]", "Undo: done.")
    assert actions(hobbies) == ["fit", "add topic", "revert to 1"]


def test_back_brings_the_present_version_and_its_forms_work(tab, hobbies):
    tab.goto("/topics/0")
    tab.click("[commandfor=rename]")
    tab.type("Mine" + Keys.ENTER)
    tab.wait_for("[data-done]", "version 2")
    tab.driver.execute_script("history.back()")
    until(lambda: tab.driver.get_url().endswith("/topics/0"))
    tab.wait_for("h1", "Mine")
    assert tab.count("dialog[open], [data-done]") == 0
    until(lambda: tab.driver.execute_script("return document.readyState") == "complete")
    tab.click("[commandfor=retire]")
    tab.type(Keys.ENTER)
    tab.wait_for("[data-done]", "version 3")
    assert actions(hobbies) == ["fit", "rename", "retire"]


def test_ticks_last_through_next_and_back_and_enter_moves_nothing(tab, hobbies):
    tab.goto("/topics/0")
    tab.find("[form=ticked]").click()
    tab.find("#ticked option[value='1']").click()
    tab.find("[form=ticked]").send_keys(Keys.ENTER)
    tab.find("[rel=next]").click()
    tab.wait_for("#ticked output", "1 ticked, 1 on other pages")
    tab.find("[form=ticked]").click()
    tab.driver.go_back()
    tab.wait_for("#ticked output", "2 ticked, 1 on other pages")
    assert actions(hobbies) == ["fit"]
