import csv
import shutil
import threading
from contextlib import ExitStack, contextmanager
from secrets import token_hex

import pytest
from fastapi.testclient import TestClient
from planted import articles
from selectolax.lexbor import LexborHTMLParser

from steadytopics import TopicModel
from steadytopics.explorer import server
from steadytopics.explorer.app import create_app
from steadytopics.explorer.guard import Tokens
from steadytopics.explorer.workspace import Workspace
from steadytopics.model import describing
from steadytopics.progress import advance


class Page(LexborHTMLParser):
    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.css(selector)]

    def values(self, selector, attribute):
        return [node.attributes[attribute] for node in self.css(selector)]

    def hidden(self, form):
        return {
            node.attributes["name"]: node.attributes["value"] for node in self.css(f"{form} [type=hidden]")
        }


class Site:
    """The explorer without a browser."""

    def __init__(self, client):
        self.client, self.workspace = client, client.app.state.workspace

    @property
    def model(self):
        return self.workspace.opened.model

    def get(self, path, status=200, **parameters):
        return self._page(self.client.get(path, params=parameters or None), status)

    def send(self, path, files=None, **fields):
        """Send a form, as from a page that has just been loaded unless `fields` say otherwise."""
        ticket = {"seen": self.client.get("/stamp").json(), "once": token_hex()}
        return self.client.post(path, data=ticket | fields, files=files, follow_redirects=False)

    def post(self, path, status=200, files=None, **fields):
        """`send`, wait for any job that it starts, and return the page of the outcome."""
        response = self.send(path, files, **fields)
        if response.is_redirect:
            if job := self.workspace.jobs.running:
                job.join()
            response = self.client.get(response.headers["location"])
        return self._page(response, status)

    def upload(self, path, name=None):
        return self.post("/uploads", files={"files": (name or path.name, path.read_bytes())})

    def _page(self, response, status):
        assert response.status_code == status, response.text
        page = Page(response.text)
        page.path = response.url.path
        return page


@pytest.fixture
def open_site(request):
    def open_site(path):
        tokens = Tokens()
        client = TestClient(create_app(Workspace(path), tokens), base_url="http://127.0.0.1").__enter__()
        request.addfinalizer(lambda: client.__exit__(None, None, None))
        client.get("/stamp", params={"token": tokens.lasting})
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


@pytest.fixture
def pause(monkeypatch):
    """Holds each change inside its transaction, from `reached` until `released`."""
    reached, released, described = threading.Event(), threading.Event(), describing.described

    def paused(*arguments, **keywords):
        reached.set()
        assert released.wait(60)
        advance("Describing")
        return described(*arguments, **keywords)

    def start():
        monkeypatch.setattr(describing, "described", paused)
        return reached, released

    yield start
    released.set()


@contextmanager
def serving(path):
    listener, tokens = server.listening(0), Tokens()
    running = server.server_for(Workspace(path), tokens)
    thread = threading.Thread(target=running.run, args=[[listener]])
    thread.start()
    try:
        yield server.address(listener, tokens.lasting)
    finally:
        running.should_exit = True
        thread.join()


@pytest.fixture
def serve():
    """Starts a real server for a model's path, or for None, and returns its address with the token."""
    with ExitStack() as servers:
        yield lambda path: servers.enter_context(serving(path))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        if not (executable := next(filter(None, map(shutil.which, names)), None)):
            pytest.fail("The tests in a browser need Chromium. `make browser` fetches it.")
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_page(browser, serve):
    """A browser's page on a real server. The test fails on a script error, an alert or a refused resource."""
    complaints, contexts = [], []

    def watch(page):
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and complaints.append(line.text))

    def open_page(path, **settings):
        address = serve(path)
        contexts.append(context := browser.new_context(base_url=address, **settings))
        context.on("page", watch)
        (page := context.new_page()).goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not complaints
