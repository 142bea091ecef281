"""Models written by released formats. A fixture is never made again: a new format gets a new one."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from planted import SUBJECTS, SubjectEncoder, articles, labels_by_id

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.store.file import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
SIGNATURE = " Sent from the mailing list of the parish hobby circle, where replies reach every member."


@pytest.fixture
def stored(tmp_path):
    return TopicModel.open(shutil.copy(FIXTURES / "format-1.topics", tmp_path))


def test_it_opens_whole(stored):
    actions = ["fit", "rename", "mark", "merge", "update", "move", "link", "remove", "update"]
    assert stored.history()["action"].to_list() == actions
    topics = stored.topics(details=True)
    assert topics.select("id", "documents").rows() == [(1, 10), (3, 25), (4, 24), (5, 13)]
    assert topics.select("name", "note", "mark").row(1) == ("Gärten", "Out of doors", "keep")
    assert stored.successors(0) == [4]
    assert stored.search("edelweiss").select("id", "topic").rows() == [("late", 3)]
    assert stored.texts(["late", "empty"]) == ["Tulip, rose and edelweiss on the lawn", ""]
    assert stored.at(1).document_count == 48
    assert stored.diff(1, 9).new_topics == [4, 5]
    assert stored.cluster(3).clusters["documents"].to_list() == [35, 25, 12]


def test_it_reads_text_as_it_did(stored):
    expected = {3: 0.8961, 1: 0.1005, 4: 0.0019, 5: 0.0015}
    assert stored.mixture("tulip soil in New York violin" + SIGNATURE) == pytest.approx(expected, abs=1e-3)
    assert stored.mixture("winter") == {}


def test_it_updates_with_its_links_moves_and_waiting_words(stored):
    changes = stored.update(
        [*articles("music space", each=10, seed=2), {"id": "x", "text": "edelweiss hedge"}]
    )
    labels = labels_by_id(stored)
    assert changes.document_stability == 1
    assert labels["music-0-0"] == labels["x"] == 3
    assert labels["garden-0-1"] == labels["space-1-1"]
    assert "edelweiss" in stored.vocabulary
    stored.revert(1)
    assert stored.topics()["id"].to_list() == [0, 1, 2, 3]


# What `ids-1.topics` was fitted on, in format 1, with passages of 24 words.
LONG = [f"{SUBJECTS[subject].capitalize()}. " * 6 for subject in ("garden", "music", "baking")]
IDS_1 = [
    *({"id": f"repo#{number}", "text": f"tulip {'soil ' * number}"} for number in range(3)),
    *({"id": id, "text": text} for id, text in [("long", LONG[0]), ("1.0", "violin"), ("1.0", "violin")]),
    *({"id": None, "text": text} for text in [LONG[1], LONG[1], LONG[2], "flour oven", "flour oven"]),
]


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def format_1(tmp_path):
    return Path(shutil.copy(FIXTURES / "ids-1.topics", tmp_path))


def test_format_1_is_left_alone_until_a_change_succeeds(format_1):
    before, model = format_1.read_bytes(), TopicModel.open(format_1)
    model.documents(), model.search("tulip"), model.assign(["tulip"]), model.update(IDS_1)
    model.update(["violin drum"], dry_run=True), TopicModel.load(format_1).retire(0)
    with pytest.raises(SteadyTopicsError, match="no document"):
        model.update(["violin drum"], must_link=[("a", "b")])
    assert format_1.read_bytes() == before
    model.cluster(2)
    assert format_of(format_1) == 1
    model.update(["violin drum"])
    assert format_of(format_1) == FORMAT


def test_a_read_only_format_1_file_works(format_1, monkeypatch):
    format_1.chmod(0o444)
    if os.name == "posix" and os.geteuid() == 0:  # Permissions do not bind root.
        connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda name, **k: connect(name.replace("=rw", "=ro"), **k))
    assert len(TopicModel.open(format_1).documents()) == 19
    assert TopicModel.load(format_1).update(["violin drum"]).added == 1


@pytest.mark.parametrize("migrated", [False, True])
def test_format_1_ids_and_passages_still_match(format_1, migrated):
    model = TopicModel.open(format_1)
    if migrated:
        model.update([{"id": "repo#9999", "text": "tulip"}])
    assert model.update(IDS_1).after == 1 + migrated
    assert model.update([*IDS_1, {"id": None, "text": "flour oven"}]).added == 1
    assert model.update([{"id": "long", "text": LONG[0][: len(LONG[0]) * 2 // 3]}]).removed == 1
    assert [model.remove(id).removed for id in ("1", "long", "repo#1")] == [2, 2, 1]
    model.revert(1)
    assert TopicModel.open(format_1).remove("long").removed == 3


def test_format_2_opens_whole_and_takes_more(tmp_path):
    model = TopicModel.open(shutil.copy(FIXTURES / "format-2.topics", tmp_path), meaning=SubjectEncoder())
    actions = ["fit", "rename", "merge", "update", "move", "remove", "add stop words"]
    assert model.history()["action"].to_list() == actions
    assert model.topics().select("id", "documents").rows() == [(0, 30), (2, 10), (4, 28)]
    assert model.topics(details=True).select("name", "note").row(0) == ("Gärten", "Out of doors")
    assert model.themes()["topics"].to_list() == [[0], [4], [2]]
    assert (model.document_count, model.totals().documents, len(model.search("comets"))) == (69, 68, 11)
    expected = {0: 0.9675, 2: 0.0243, 4: 0.0083}
    assert model.mixture("tulip soil and violins in winter") == pytest.approx(expected, abs=1e-3)
    assert model.update(articles("garden music", each=3, seed=2), new_topics=0).document_stability == 1
    assert labels_by_id(model)["music-0-0"] == 0
