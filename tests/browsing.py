"""Steps that the tests in a browser share."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def preview(page, path):
    page.goto("/update")
    page.get_by_label("Files").set_input_files(path)
    press(page, "Preview the update")


def name_topic(page, **fields):
    press(page, "Name")
    for name, text in fields.items():
        page.locator(f"#rename [name={name}]").fill(text)
    press(page, "Save the name")


def expect_done(page):
    expect(page.locator("[data-done]")).to_contain_text(": done.")


def actions(model):
    return model.history()["action"].to_list()
