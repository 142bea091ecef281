import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import PureWindowsPath

import numpy as np
import pytest
from planted import articles
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.errors import Stale
from steadytopics.progress import watching
from steadytopics.store import file
from steadytopics.store.codecs import pack_arrays, unpack_arrays
from steadytopics.store.transaction import Transaction

NEW = articles("garden space", seed=1)
posix_only = pytest.mark.skipif(os.name != "posix", reason="Needs POSIX limits and signals.")


def everything(path):
    """Reads every kind of part."""
    model = TopicModel.open(path)
    ids = model.documents()["id"].to_list()
    found = model.search("tulip")["id"].to_list()
    return model.topics().rows(), model.mixtures().rows(), model.texts(ids), model.mixture("tulip"), found


def test_updating_a_saved_model_equals_updating_in_memory(tmp_path):
    in_memory = TopicModel(4).fit(articles("garden sailing baking music"))
    in_memory.save(tmp_path / "m.topics")
    for change in (
        lambda model: model.update(NEW[:4]),
        lambda model: model.remove(["garden-0-1"]),
        lambda model: model.update(NEW),
        lambda model: model.split(1),
        lambda model: model.update(),
    ):
        assert change(in_memory).to_dict() == change(TopicModel.open(tmp_path / "m.topics")).to_dict()
        assert_frame_equal(
            in_memory.mixtures(), TopicModel.load(tmp_path / "m.topics").mixtures(), check_exact=True
        )


def test_a_small_update_adds_little_to_the_file(tmp_path):
    TopicModel(4).fit(articles("garden sailing baking music", each=1000)).save(path := tmp_path / "m.topics")
    size = path.stat().st_size
    TopicModel.open(path).update(articles("garden music", each=20, seed=1))
    assert path.stat().st_size < 1.06 * size


def test_saving_overwrites_nothing_unasked(hobbies_path):
    with pytest.raises(SteadyTopicsError, match="already exists"):
        TopicModel(1).fit(["tulip"]).save(hobbies_path)
    mine, theirs = TopicModel.load(hobbies_path), TopicModel.load(hobbies_path)
    mine.rename(0, "Mine"), theirs.rename(0, "Theirs")
    theirs.save(hobbies_path)
    with pytest.raises(SteadyTopicsError, match="has changed since it was loaded"):
        mine.save(hobbies_path)
    assert TopicModel.load(hobbies_path).topics()["name"][0] == "Theirs"


@posix_only
@pytest.mark.parametrize("ending", ["killed", "disk full"])
@pytest.mark.parametrize("part", [0.02, 0.6, 1.05])
def test_a_change_cut_short_leaves_the_old_version_whole(hobbies_path, ending, part):
    """The system stops the first write past an offset, which lands in the journal or in the file itself."""
    before, limit = everything(hobbies_path), int(part * hobbies_path.stat().st_size)
    script = f"""
import os, resource, signal
from steadytopics import TopicModel
model = TopicModel.open({str(hobbies_path)!r})
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if ending == "killed" else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
model.rename(0, "New", note=os.urandom(100_000).hex())
"""
    run = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert run.returncode < 0 if ending == "killed" else "The disk is full" in run.stderr
    assert everything(hobbies_path) == before
    assert TopicModel.open(hobbies_path).update(NEW).after == 2


@posix_only
def test_an_update_killed_while_it_commits_is_rolled_back(hobbies_path):
    TopicModel.load(hobbies_path).update(NEW)  # Fills the cache of compiled code, which the limit would stop.
    before, size = everything(hobbies_path), hobbies_path.stat().st_size
    script = f"""
import resource, signal
from steadytopics import TopicModel
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({size + 20_000},) * 2)
TopicModel.open({str(hobbies_path)!r}).update({NEW!r})
"""
    assert subprocess.run([sys.executable, "-B", "-c", script]).returncode < 0
    assert hobbies_path.stat().st_size > size, "The file was to be half written."
    assert everything(hobbies_path) == before


def test_an_interrupt_at_any_stage_changes_nothing(hobbies, hobbies_path):
    before, stages = hobbies_path.read_bytes(), []
    with watching(lambda stage, *_: stages.append(stage)):
        hobbies.update(NEW, dry_run=True)
    for fatal in set(stages):

        def interrupt(stage, *_, fatal=fatal):
            if stage == fatal:
                raise KeyboardInterrupt

        with watching(interrupt), pytest.raises(KeyboardInterrupt):
            hobbies.update(NEW)
        assert hobbies_path.read_bytes() == before
    assert len(set(stages)) > 3 and hobbies.update(NEW).after == 2


def test_during_an_update_a_writer_is_told_and_a_reader_sees_the_old_version(hobbies_path, monkeypatch):
    monkeypatch.setattr(file, "WRITER_PATIENCE", 0.05)
    before, written, carry_on = everything(hobbies_path), threading.Event(), threading.Event()
    add_version = Transaction.add_version

    def pausing(*arguments, **fields):
        add_version(*arguments, **fields)
        written.set(), carry_on.wait(30)

    monkeypatch.setattr(Transaction, "add_version", pausing)
    writer = threading.Thread(target=TopicModel.open(hobbies_path).update, args=[NEW])
    writer.start(), written.wait(30)
    try:
        assert everything(hobbies_path) == before
        with pytest.raises(SteadyTopicsError, match="Something else is changing"):
            TopicModel.open(hobbies_path).rename(0, "Late")
    finally:
        carry_on.set(), writer.join()
    assert TopicModel.open(hobbies_path).document_count == 240


def test_a_writer_builds_on_what_another_has_done(hobbies, hobbies_path):
    TopicModel.open(hobbies_path).update(NEW)
    hobbies.update(["tulip soil"])
    assert (hobbies.version, hobbies.document_count) == (3, 241)


@posix_only
def test_a_read_only_model_is_read_and_not_changed(hobbies_path, monkeypatch):
    before = everything(hobbies_path)
    hobbies_path.chmod(0o444)
    if os.geteuid() == 0:  # Permissions do not bind root, so open the file as they would have it opened.
        connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda name, **k: connect(name.replace("=rw", "=ro"), **k))
    assert everything(hobbies_path) == before
    assert len(TopicModel.open(hobbies_path).cluster(4).clusters) == 4
    with pytest.raises(SteadyTopicsError, match="read-only"):
        TopicModel.open(hobbies_path).update(NEW)


def test_a_windows_network_path_has_no_host_in_its_uri():
    assert (
        file.sqlite_uri(PureWindowsPath(r"\\server\share\a #1.topics"))
        == "file:////server/share/a%20%231.topics"
    )
    assert file.sqlite_uri(PureWindowsPath(r"C:\a.topics")) == "file:///C:/a.topics"


def execute(path, query, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query, values).fetchall()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "not a steadytopics model"),
        (lambda path: path.write_text("id,text\n" * 100), "not a steadytopics model"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "not a steadytopics model"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "has format 99.*Upgrade"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), "damaged"),
        (lambda path: execute(path, "DELETE FROM versions"), "damaged"),
        (lambda path: execute(path, "UPDATE texts SET text = 'x' WHERE key = 3"), "damaged"),
        (lambda path: path.unlink(), "There is no model"),
    ],
)
def test_a_file_that_is_no_whole_model_gets_a_clear_error(hobbies_path, spoil, message):
    spoil(hobbies_path)
    with pytest.raises(SteadyTopicsError, match=message):
        everything(hobbies_path)


def test_a_flipped_byte_gives_an_error_or_the_right_answer(hobbies_path):
    clean, refused = np.frombuffer(hobbies_path.read_bytes(), np.uint8), 0
    expected = everything(hobbies_path)[:-1]  # SQLite's search index has no checksum.
    for place in np.random.default_rng(0).choice(np.flatnonzero(clean), 40):
        hobbies_path.write_bytes((clean ^ (np.arange(len(clean)) == place) * np.uint8(0x55)).tobytes())
        try:
            assert everything(hobbies_path)[:-1] == expected
        except SteadyTopicsError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("topics", 4),
        ("words", 10**6),
        ("lengths", 10**6),
        ("entries", 0),
        ("counts", 0),
        ("mixtures", np.nan),
    ],
)
def test_arrays_with_good_checksums_are_still_checked(hobbies, hobbies_path, monkeypatch, array, value):
    [name], read = hobbies._version.record.parts.blocks, file.ModelFile.part
    arrays = unpack_arrays(hobbies._file.part(name))
    arrays[array] = arrays[array].astype(type(value))
    arrays[array][0] = value
    monkeypatch.setattr(
        file.ModelFile, "part", lambda f, n: pack_arrays(**arrays) if n == name else read(f, n)
    )
    with pytest.raises(SteadyTopicsError, match="damaged"):
        TopicModel.open(hobbies_path).update()


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.update(NEW),
        lambda model: model.retire(0),
        lambda model: model.rename(0, note="Late"),
        lambda model: model.revert(),
        lambda model: model.prune(),
    ],
)
def test_a_change_meant_for_an_earlier_version_is_refused(hobbies, hobbies_path, change):
    TopicModel.open(hobbies_path).rename(0, "Theirs")
    before = hobbies_path.read_bytes()
    with pytest.raises(Stale, match=r"version 1.*now at version 2"), hobbies.expecting(1):
        change(hobbies)
    assert hobbies_path.read_bytes() == before
    with hobbies.expecting(2):
        change(hobbies)


def test_a_note_leaves_the_name_alone(hobbies):
    hobbies.rename(0, "Mine"), hobbies.rename(0, note="Why")
    assert hobbies.topics(details=True).select("name", "note").row(0) == ("Mine", "Why")
