import csv
import shutil
import threading

import pytest
from fastapi.testclient import TestClient
from planted import articles
from selectolax.lexbor import LexborHTMLParser

from steadytopics import TopicModel
from steadytopics.explorer import server
from steadytopics.explorer.app import create_app
from steadytopics.explorer.workspace import Workspace


class Page(LexborHTMLParser):
    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.css(selector)]

    def values(self, selector, attribute):
        return [node.attributes[attribute] for node in self.css(selector)]


class Site:
    """The explorer without a browser."""

    def __init__(self, client):
        self.client, self.workspace = client, client.app.state.workspace
        self.model = self.workspace.model

    def get(self, path, status=200, **parameters):
        return self._page(self.client.get(path, params=parameters or None), status)

    def post(self, path, status=200, files=None, **fields):
        """Send a form, wait for any job that it starts, and return the page of the outcome."""
        response = self.client.post(path, data=fields, files=files, follow_redirects=False)
        if response.is_redirect:
            self.workspace.job.join()
            response = self.client.get("/job")
        return self._page(response, status)

    def _page(self, response, status):
        assert response.status_code == status, response.text
        page = Page(response.text)
        page.path = response.url.path
        return page


@pytest.fixture
def open_site(request):
    def open_site(path):
        client = TestClient(create_app(Workspace(path)), base_url="http://127.0.0.1").__enter__()
        request.addfinalizer(lambda: client.__exit__(None, None, None))
        return Site(client)

    return open_site


@pytest.fixture
def site(open_site, hobbies_path):
    return open_site(hobbies_path)


@pytest.fixture
def parse():
    return Page


@pytest.fixture(scope="session")
def news_path(tmp_path_factory):
    """More articles for the hobbies, with a subject that they lack."""
    path, rows = tmp_path_factory.mktemp("news") / "news.csv", articles("garden space", seed=1, year=2021)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def awkward():
    """Ids that are hard on URLs and forms, and markup in every field that a user writes."""
    markup = "<img src=x onerror=alert(1)></title></textarea>\"'><script>alert(2)</script>"
    ids = ["..", "a/b/../c", "what?x=1&y#z", "50%25 +", "日本語", markup]
    rows = articles("garden sailing baking", each=15)
    for row, id in zip(rows, ids, strict=False):
        row |= {"id": id, "title": markup, "text": f"{markup} {row['text']} 東京の地震", markup: markup}
    return markup, ids, [*rows, {"id": "empty", "text": ""}]


@pytest.fixture
def awkward_path(awkward, tmp_path):
    markup, ids, rows = awkward
    model = TopicModel(3).fit(rows)
    model.rename(0, markup, note=markup)
    model.move(ids, 0)
    model.save(tmp_path / "awkward.topics")
    return tmp_path / "awkward.topics"


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (executable := next(found, None)):
        pytest.skip("There is no Chromium on PATH, so the tests in a real browser were skipped.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_page(browser, request):
    """A browser's page on a real server. The test fails on a script error, a dialog or a refused resource."""
    complaints = []

    def open_page(path, **settings):
        listener = server.listening(0)
        running = server.server_for(Workspace(path))
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        page = browser.new_page(base_url=server.address(listener), **settings)
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and complaints.append(line.text))

        def close():
            page.close()
            running.should_exit = True
            thread.join()

        request.addfinalizer(close)
        return page

    yield open_page
    assert not complaints
