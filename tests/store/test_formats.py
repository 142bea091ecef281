"""Models written by released formats. A fixture is never made again: a new format gets a new one."""

import shutil
from pathlib import Path

import pytest
from planted import articles, labels_by_id

from steadytopics import TopicModel

FIXTURES = Path(__file__).parents[1] / "fixtures"
SIGNATURE = " Sent from the mailing list of the parish hobby circle, where replies reach every member."


@pytest.fixture(params=sorted(FIXTURES.glob("format-*.topics")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    return TopicModel.open(shutil.copy(request.param, tmp_path))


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
