"""What programs expect of a model: copies, threads, processes, and arguments taken as they were meant."""

import copy
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import date, datetime

import numpy as np
import pytest
from planted import articles

from steadytopics import SteadyTopicsError, TopicModel

ROWS = [
    row | {"id": str(number)} for number, row in enumerate(articles("garden sailing baking music", each=8))
]


def test_a_loaded_model_does_not_follow_its_file(hobbies, hobbies_path):
    loaded, texts = TopicModel.load(hobbies_path), hobbies.texts("garden-0-0")
    hobbies.remove("garden-0-0")
    loaded.rename(0, "Mine")
    assert loaded.document_count == 160
    unread, opened = TopicModel.load(hobbies_path), TopicModel.open(hobbies_path)
    opened.lookup("garden-0-1"), opened.remove("garden-0-2")
    TopicModel(2).fit(articles("space chess")).save(hobbies_path, overwrite=True)
    assert loaded.texts("garden-0-0") == texts and len(unread.mixtures()) == 159
    with pytest.raises(SteadyTopicsError, match="replaced, open it again"):
        opened.texts("garden-0-1")


def test_a_fit_in_an_open_model_is_its_files_next_version(hobbies, hobbies_path):
    earlier = hobbies.documents()
    hobbies.fit(articles("space chess", each=10)).update(articles("space", each=5, seed=1))
    stored = TopicModel.open(hobbies_path)
    assert stored.history()["action"].to_list() == ["fit", "fit", "update"]
    assert stored.document_count == 25 and stored.topics()["id"].min() >= 4
    assert "comet" in stored.texts(stored.search("comet")["id"][0])[0] and stored.diff(1, 2).removed == 160
    stored.revert(1)
    assert stored.documents().equals(earlier)


@pytest.mark.parametrize("get", [TopicModel.load, TopicModel.open])
def test_threads_changes_are_all_kept(hobbies_path, get):
    model = get(hobbies_path)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(model.rename, range(4), "abcd"))
    assert model.topics()["name"].to_list() == list("abcd")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_is_whole_and_its_own(hobbies, hobbies_path, duplicate):
    mixtures, before = hobbies.mixtures(), hobbies_path.read_bytes()
    twin, snapshot = duplicate(hobbies), duplicate(hobbies.at())
    duplicate(twin).retire(0), twin.rename(0, "Mine")
    assert hobbies_path.read_bytes() == before and twin.version == 2
    hobbies_path.unlink()
    assert twin.mixtures().equals(mixtures) and snapshot.mixtures().equals(mixtures)
    assert duplicate(TopicModel(2)).fit(ROWS).version == 1


def test_a_spawned_worker_takes_a_model(hobbies):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        assert workers.submit(hobbies.assign, ["tulip"]).result(120).equals(hobbies.assign(["tulip"]))


@pytest.mark.skipif(sys.platform != "linux", reason="Needs fork, and threads with names.")
@pytest.mark.parametrize(("first", "said"), [("pass", "assigned"), ("model.documents()", "spawn")])
def test_a_forked_child_works_or_fails_at_once(hobbies_path, first, said):
    script = f"""
import os, signal
from steadytopics import TopicModel
model = TopicModel.load({str(hobbies_path)!r})
{first}
if os.fork():
    os.wait()
else:
    signal.alarm(60)
    model.assign(["tulip"])
    print("assigned")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert said in (run.stdout + run.stderr).splitlines()[-1]


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX signals.")
def test_a_killed_program_leaves_no_copy_of_its_model(hobbies_path, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    script = f"""
import os, signal
from steadytopics import TopicModel
model = TopicModel.load({str(hobbies_path)!r})
model.rename(0, note=os.urandom(20_000_000).hex())
os.kill(os.getpid(), signal.SIGTERM)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(scratch)}).returncode
        == -15
    )
    assert not [path for path in scratch.rglob("*") if path.is_file()]


def test_one_item_stands_for_a_list_of_it():
    model = TopicModel(4, stop_words=None, language=["en", "de"]).fit(ROWS)
    assert model.texts("12") == model.texts(np.int64(12)) == [ROWS[12]["text"]]
    assert model.lookup("12")["id"].to_list() == model.lookup([12.0])["id"].to_list() == ["12"]
    assert model.remove(np.int64(12)).removed == 1
    assert model.update(keep=3, release=np.int64(2)).after == 3
    assert model._version.preprocessor.languages == ("en", "de")


def test_a_day_may_be_text_or_a_moment(hobbies):
    found = [
        len(hobbies.search(since=since))
        for since in (date(2020, 12, 15), "2020-12-15", datetime(2020, 12, 15, 9))
    ]
    assert found == [12] * 3
    with pytest.raises(SteadyTopicsError, match="2024-01-31"):
        hobbies.search(until="yesterday")


def test_a_languages_name_means_its_stop_list():
    rows = [row | {"text": row["text"] + " they were english" * (n % 4 == 0)} for n, row in enumerate(ROWS)]
    assert "english" not in TopicModel(4, stop_words=["english"]).fit(rows).vocabulary
    assert {"english", "they"} & set(TopicModel(4, stop_words="english").fit(rows).vocabulary) == {"english"}
    assert TopicModel(4, language="de", stop_words="english").fit(rows)._version.preprocessor.languages == (
        "de",
        "en",
    )
