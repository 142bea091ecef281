import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from planted import labels_by_id, topic_of

from steadytopics.explorer.uploads import safe_name
from steadytopics.model import describing
from steadytopics.progress import advance


def upload(site, path, status=200, name=None, **fields):
    return site.post("/update", status, files={"files": (name or path.name, path.read_bytes())}, **fields)


def undo(site, page):
    return site.post("/revert", version=page.values(".notice [name=version]", "value")[0])


def preview_name(page):
    return page.values("[name=preview]", "value")[0]


@pytest.fixture
def pause(monkeypatch):
    """Holds each change inside its transaction, from `reached` until `released`."""
    reached, released, described = threading.Event(), threading.Event(), describing.described

    def paused(contents):
        reached.set()
        assert released.wait(60)
        advance("Describing")
        return described(contents)

    def start():
        monkeypatch.setattr(describing, "described", paused)
        return reached, released

    yield start
    released.set()


@pytest.mark.parametrize(
    ("path", "fields", "action"),
    [
        ("/topics/0/rename", {"name": "Mine"}, "rename"),
        ("/topics/0/mark", {"mark": "release"}, "mark"),
        ("/topics/0/merge", {"other": 1}, "merge"),
        ("/topics/0/split", {"parts": 3}, "split"),
        ("/topics/0/retire", {}, "retire"),
        ("/stop-words", {"words": "tulip, oven"}, "add stop words"),
        ("/topics", {"words": "village, winter"}, "add topic"),
        ("/topics", {"document": ["music-0-1", "music-0-2"]}, "add topic"),
        ("/move", {"document": ["music-0-1", "garden-0-1"], "topic": 0}, "move"),
    ],
)
def test_each_mend_is_a_version_that_can_be_undone(site, path, fields, action):
    def state():
        return site.model.topics(details=True).to_dicts(), labels_by_id(site.model)

    before, page = state(), site.post(path, **fields)
    assert site.model.history()["action"].to_list() == ["fit", action]
    assert state() != before
    undo(site, page)
    assert state() == before


def test_a_name_note_and_mark_are_shown_and_can_be_cleared(site):
    default = site.get("/topics/2").texts("h1 bdi")
    site.post("/topics/2/mark", mark="keep")
    page = site.post("/topics/2/rename", name="Mine", note="Ask Ada.")
    assert page.texts("h1 bdi, .facts .tag, .note") == ["Mine", "kept", "Ask Ada."]
    site.post("/topics/2/mark", mark="")
    assert site.post("/topics/2/rename", name="").texts("h1 bdi, .facts .tag, .note") == default


def test_an_ended_topics_address_leads_to_its_successors(site):
    assert site.post("/topics/0/merge", other=1).path == "/topics/4"
    page = site.get("/topics/0")
    assert (page.path, page.texts(".notice")) == ("/topics/4", ["Topic 0 has become this one."])
    site.post("/topics/4/split")
    assert site.get("/topics/1").values(".ranked a", "href") == ["/topics/5", "/topics/6"]
    site.post("/topics/2/retire")
    [where] = site.get("/topics/2", 410).values("main a[href$=moved]", "href")
    assert site.get(where).texts("#moved .pager span") == ["1–20 of 40"]


def test_flags_are_shown_wherever_a_topic_is(site):
    garden = topic_of(site.model, "garden")
    site.post(f"/topics/{garden}/split", parts=4)
    page = site.post("/evaluate")
    assert len(page.css("#quality a")) == 7
    flagged = {id: flags for id, flags in site.model.topics().select("id", "flags").iter_rows() if flags}
    assert any("unreliable" in flags for flags in flagged.values())
    assert set(page.values("#flagged a", "href")) == {f"/topics/{id}" for id in flagged}
    for id, flags in flagged.items():
        assert site.get("/").texts(f".card[data-topic='{id}'] .warning") == flags
        assert site.get(f"/topics/{id}").texts(".warning") == flags


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/topics/0/merge", {"other": 0}, "two different topics"),
        ("/topics/9/rename", {"name": "x"}, "no topic 9"),
        ("/topics", {"words": "xyzzy"}, "none of the words"),
        ("/topics", {"words": " , "}, "needs a start"),
        ("/stop-words", {}, "No words"),
        ("/move", {"topic": 1}, "No document"),
        ("/revert", {"version": 7}, "no version 7"),
        ("/update/apply", {"preview": "old"}, "Upload the files again"),
        ("/update", {}, "'files'"),
    ],
)
def test_a_refused_change_says_why_and_leaves_the_file_alone(site, hobbies_path, path, fields, message):
    before = hobbies_path.read_bytes()
    assert message in site.post(path, 400, **fields).texts("[role=alert]")[0]
    assert hobbies_path.read_bytes() == before


def test_an_update_is_previewed_then_applied_then_undone(site, news_path):
    preview = upload(site, news_path)
    [stored] = site.workspace.preview.upload.paths
    assert site.model.at().version == 1

    applied = site.post("/update/apply", preview=preview_name(preview))
    assert applied.texts(".figures dd, #new h3") == preview.texts(".figures dd, #new h3")
    assert site.get("/").texts("h1") == ["5 topics in 240 documents"]
    assert not stored.exists()
    again = upload(site, news_path)
    assert again.texts(".notice, button") == ["80 documents are already in the model.", "Discard"]
    assert undo(site, applied).texts("h1") == ["4 topics in 160 documents"]


def test_only_the_latest_preview_can_be_applied(site, news_path):
    first, second = upload(site, news_path), upload(site, news_path, new_topics=0)
    site.post("/update/apply", 400, preview=preview_name(first))
    site.post("/update/discard")
    site.post("/update/apply", 400, preview=preview_name(second))
    assert site.model.at().version == 1


def test_an_unreadable_upload_is_explained_under_its_own_name(site, tmp_path):
    (path := tmp_path / "twice.csv").write_text("id,text\n1,tulip rose\n1,oven dough\n")
    [message] = upload(site, path, 400, name="../../twice.csv").texts("[role=alert]")
    assert "two different texts (twice.csv, line" in message
    assert site.workspace.preview is None


@pytest.mark.parametrize(
    "name", ["../../x.csv", "/etc/x.csv", "..\\x.csv", "..", "", "a\0.csv", "é" * 300 + ".csv"]
)
def test_an_uploads_name_stays_in_its_folder_and_keeps_its_suffix(name, tmp_path):
    path = tmp_path / safe_name(name)
    path.touch()
    assert list(tmp_path.iterdir()) == [path.resolve()]
    assert path.suffix == Path(name).suffix


def test_reading_goes_on_during_an_update_and_other_changes_wait(site, news_path, pause):
    name, (reached, released) = preview_name(upload(site, news_path)), pause()
    paths = ["/", "/topics/0", "/document?id=music-0-1", "/search?q=tulip", "/changes"] * 4
    with ThreadPoolExecutor(len(paths)) as pool:
        site.client.post("/update/apply", data={"preview": name})
        assert reached.wait(60)
        pages = list(pool.map(site.get, paths))
        assert all(page.css("[data-job] progress") for page in pages)
        assert pages[0].texts("h1") == ["4 topics in 160 documents"]
        assert "still running" in site.post("/topics/0/retire", 400).texts("[role=alert]")[0]
        released.set()
        while site.workspace.busy:
            list(pool.map(site.get, paths))
    assert site.get("/").texts("h1") == ["5 topics in 240 documents"]


def test_a_cancelled_update_changes_nothing_and_can_be_tried_again(site, hobbies_path, news_path, pause):
    before, name = hobbies_path.read_bytes(), preview_name(upload(site, news_path))
    reached, released = pause()
    site.client.post("/update/apply", data={"preview": name})
    assert reached.wait(60)
    site.client.post("/job/cancel")
    released.set()
    site.workspace.job.join()
    assert site.get("/job", 400).texts("h1") == ["Nothing was changed"]
    assert hobbies_path.read_bytes() == before
    site.post("/update/apply", preview=name)
    assert site.model.document_count == 240
