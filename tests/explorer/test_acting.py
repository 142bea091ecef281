from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from planted import articles, labels_by_id, topic_of

from steadytopics import TopicModel
from steadytopics.explorer.uploads import KEPT_UPLOADS, safe_name
from steadytopics.explorer.wording import retold


def previewed(site, path, **fields):
    return site.post(f"{site.upload(path).path}/preview", **fields)


def applying(preview):
    """The arguments that `send` and `post` need to press Apply."""
    return {"path": preview.path.replace("/preview", "/apply"), **preview.hidden("header form")}


def undo(site, page, status=200):
    return site.post("/undo", status, **page.hidden(".notice"))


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


@pytest.mark.parametrize(
    "path", ["/undo", "/revert", "/topics/0/mark", "/topics/0/retire", "/move", "/release"]
)
def test_a_write_from_an_older_page_or_from_none_is_refused(site, hobbies, path):
    hobbies.move(["music-0-1"], 0)
    fields = {"version": 1, "document": "music-0-1", "topic": 1, "mark": "keep"}
    seen = site.client.get("/stamp").json()
    hobbies.rename(1, "Theirs")
    for stamp in (seen, "", "3", "3-0"):
        site.post(path, 409, seen=stamp, **fields)
    assert hobbies.at().version == 3


def test_a_change_that_slips_in_just_before_a_write_is_not_undone(site, hobbies, monkeypatch):
    page, revert = site.post("/topics/0/rename", name="Mine"), TopicModel.revert
    monkeypatch.setattr(TopicModel, "revert", lambda *given: (hobbies.rename(1, "Theirs"), revert(*given)))
    undo(site, page, 409)
    assert hobbies.at().topics()["name"][:2].to_list() == ["Mine", "Theirs"]


def test_a_page_of_a_model_that_was_since_fitted_afresh_is_refused(site, hobbies_path):
    seen = site.client.get("/stamp").json()
    TopicModel(2).fit(articles("space chess")).save(hobbies_path, overwrite=True)
    site.post("/topics/0/retire", 409, seen=seen)


def test_a_request_that_arrives_many_times_at_once_is_done_once(site):
    fields = site.get("/mend").hidden("[action='/topics']") | {"words": "village, winter"}
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda _: site.post("/topics", **fields), range(4)))
    assert {page.path for page in [*pages, site.post("/topics", **fields)]} == {"/topics/4"}
    assert site.model.history()["action"].to_list() == ["fit", "add topic"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Cannot tell. Give --text one of: 'a', 'b'.", "Cannot tell. Give “Text column” one of: 'a', 'b'."),
        (
            "Twice. Name it with --id, or give --id '' for none.",
            "Twice. Name it with “Id column”, or choose None there.",
        ),
        ("There is no topic 9. `topics` lists the ids.", "There is no topic 9."),
        ("Too slow. Try --scheduler. Use fewer topics.", "Too slow. Use fewer topics."),
        ("No column '--text' in a--id.csv.", "No column '--text' in a--id.csv."),
    ],
)
def test_messages_speak_of_fields(message, shown):
    assert retold(message) == shown


def test_a_name_note_and_mark_are_shown_and_can_be_cleared(site):
    default = site.get("/topics/2").texts("h1 bdi")
    site.post("/topics/2/mark", mark="keep")
    page = site.post("/topics/2/rename", name="Mine", note="Ask Ada.")
    assert page.texts("h1 bdi, .facts .tag, .note") == ["Mine", "kept", "Ask Ada."]
    site.post("/topics/2/mark", mark="")
    assert site.post("/topics/2/rename", name="", note="").texts("h1 bdi, .facts .tag, .note") == default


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
        ("/topics", {"words": "xyzzy"}, "none of the words 'xyzzy'."),
        ("/topics", {"words": " , "}, "needs a start"),
        ("/stop-words", {}, "No words"),
        ("/move", {"topic": 1}, "No document"),
        ("/revert", {"version": 7}, "no version 7"),
        ("/stop-words", {"words": "xyzzy plugh"}, "none of these words: xyzzy, plugh."),
        ("/uploads/old/apply", {"preview": "old"}, "Upload them again"),
        ("/uploads", {}, "“Files”"),
        ("/topics/0/split", {"parts": "many"}, "“Parts”"),
    ],
)
def test_a_refused_change_says_why_and_leaves_the_file_alone(site, hobbies_path, path, fields, message):
    before = hobbies_path.read_bytes()
    assert message in site.post(path, 400, **fields).texts("[role=alert]")[0]
    assert hobbies_path.read_bytes() == before


def test_an_update_is_previewed_then_applied_then_undone(site, news_path):
    preview = previewed(site, news_path)
    [[stored]] = [upload.paths for upload in site.workspace.uploads.waiting()]
    assert site.model.at().version == 1

    applied = site.post(**applying(preview))
    assert applied.texts(".figures dd, #new h3") == preview.texts(".figures dd, #new h3")
    assert site.model.document_count == 240
    assert not stored.exists()
    again = previewed(site, news_path)
    assert again.texts("h1, button") == ["These files bring nothing new", "Discard"]
    assert undo(site, applied).texts("h1") == ["4 topics in 160 documents"]


def test_only_an_uploads_latest_preview_can_be_applied(site, news_path):
    first = previewed(site, news_path)
    second = site.post(first.path, new_topics=0)
    site.post(**applying(first), status=409)
    site.post(**applying(second))
    assert len(site.model.topics()) == 4


def test_removed_documents_come_back_only_if_the_box_is_ticked(site, news_path):
    site.model.update(news_path)
    site.model.remove(["garden-1-0"])
    assert site.upload(news_path).texts(".choice") == ["Restore removed documents"]
    assert "“Restore removed documents” brings them back" in previewed(site, news_path).texts(".notice")[0]
    site.post(**applying(previewed(site, news_path, restore="true")))
    assert site.model.document_count == 240


def test_only_the_newest_uploads_are_kept(site, news_path):
    oldest = site.upload(news_path)
    [[stored]] = [upload.paths for upload in site.workspace.uploads.waiting()]
    for _ in range(KEPT_UPLOADS):
        site.upload(news_path)
    assert not stored.exists()
    assert "Upload them again" in site.get(oldest.path, 400).texts("[role=alert]")[0]


@pytest.mark.parametrize(
    ("content", "fields", "message"),
    [
        ("id,text\n1,tulip rose\n1,oven dough\n", {}, "two different texts (odd.csv, line"),
        ("id,text\n1,tulip rose\n", {"encoding": "nonesuch"}, "no encoding 'nonesuch'"),
        ("id,text\n1,tulip rose\n", {"text": ":body"}, "“Text column”"),
    ],
)
def test_an_unreadable_upload_is_explained_beside_its_fields(open_site, tmp_path, content, fields, message):
    (path := tmp_path / "odd.csv").write_text(content)
    site = open_site(None)
    site.workspace.folder = tmp_path
    upload = site.upload(path, "../../odd.csv")
    page = site.post(f"{upload.path}/fit", **fields)
    [alert] = page.texts("[role=alert]")
    assert (page.path, message in alert, "--" in alert) == (upload.path, True, False)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("empty.csv", b"id,text\n", "These files have no rows."),
        ("broken.zip", b"PK\x03\x04", "Cannot read broken.zip"),
        ("half.jsonl", b'{"text": "tulip \\ud800"}', "tulip"),
    ],
)
def test_any_file_gets_its_first_rows_or_a_reason(open_site, name, content, shown):
    page = open_site(None).post("/uploads", files={"files": (name, content)})
    assert page.texts("#first-rows :is([role=alert], td)")[0].startswith(shown)


def test_a_first_model_is_private_and_replaces_no_file(open_site, hobbies_path, news_path):
    site, before = open_site(None), hobbies_path.read_bytes()
    site.workspace.folder = hobbies_path.parent
    assert site.get("/topics/0").path == "/start"
    page, other = site.upload(news_path, "hobbies.csv"), site.upload(news_path)
    assert page.values("[name=file_name]", "value") == ["hobbies-2.topics"]
    for name in ("hobbies", "../up", "a/b"):
        assert "“Save as”" in site.post(f"{page.path}/fit", file_name=name).texts("[role=alert]")[0]
    assert site.post(f"{page.path}/fit", topics=2, file_name="mine").texts("h1") == [
        "2 topics in 80 documents"
    ]
    assert hobbies_path.with_stem("mine").stat().st_mode & 0o077 == 0
    assert hobbies_path.read_bytes() == before
    assert "made meanwhile" in site.post(f"{other.path}/fit").texts("[role=alert]")[0]


@pytest.mark.parametrize(
    "name", ["../../x.csv", "/etc/x.csv", "..\\x.csv", "..", "", "a\0.csv", "é" * 300 + ".csv"]
)
def test_an_uploads_name_stays_in_its_folder_and_keeps_its_suffix(name, tmp_path):
    path = tmp_path / safe_name(name)
    path.touch()
    assert list(tmp_path.iterdir()) == [path.resolve()]
    assert path.suffix == Path(name).suffix


def test_reading_goes_on_during_an_update_and_other_changes_wait(site, news_path, pause):
    apply, (reached, released) = applying(previewed(site, news_path)), pause()
    paths = ["/", "/topics/0", "/document?id=music-0-1", "/search?q=tulip", "/changes"] * 4
    with ThreadPoolExecutor(len(paths)) as pool:
        site.send(**apply)
        assert reached.wait(60)
        pages = list(pool.map(site.get, paths))
        assert all(page.css("[data-job] progress") for page in pages)
        assert pages[0].texts("h1") == ["4 topics in 160 documents"]
        assert "still running" in site.post("/topics/0/retire", 400).texts("[role=alert]")[0]
        released.set()
        while site.workspace.jobs.running:
            list(pool.map(site.get, paths))
    assert site.get("/").texts("h1")[0].endswith(" in 240 documents")


def test_a_cancelled_update_changes_nothing_and_can_be_tried_again(site, hobbies_path, news_path, pause):
    before, apply = hobbies_path.read_bytes(), applying(previewed(site, news_path))
    reached, released = pause()
    job = site.send(**apply).headers["location"]
    assert reached.wait(60)
    site.client.post(f"{job}/cancel")
    released.set()
    site.workspace.jobs.last.join()
    assert site.get(job, 400).texts("h1") == ["Nothing was changed"]
    assert hobbies_path.read_bytes() == before
    site.post(**apply)
    assert site.model.document_count == 240
