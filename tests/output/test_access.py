"""Nothing is more open to other accounts than what it was made from."""

import os
import pickle

import polars as pl
import pytest
from planted import articles

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.output import files
from steadytopics.output.access import Access
from steadytopics.output.files import OutputFile, marked

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Needs POSIX permissions.")


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def mode(path):
    return path.stat().st_mode & 0o777


def export(path, permissions, seed=0):
    pl.DataFrame(articles("garden music", each=8, seed=seed)).write_csv(path)
    path.chmod(permissions)
    return path


@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o644])
def test_a_model_its_copies_and_its_outputs_follow_the_input(tmp_path, permissions):
    (folder := tmp_path / "in").mkdir()
    export(folder / "a.csv", permissions)
    TopicModel(2).fit(folder).save(first := tmp_path / "first")
    pickle.loads(pickle.dumps(TopicModel.load(first))).save(second := tmp_path / "second")
    (output := tmp_path / "out.txt").write_text("ours")
    OutputFile(output, [second]).write(b"ours again", marked("ours"))
    assert mode(first) == mode(second) == mode(output) == permissions


def test_a_private_update_closes_the_model_and_an_open_one_leaves_it_shared(hobbies, hobbies_path, tmp_path):
    hobbies_path.chmod(0o664)
    hobbies.update(export(tmp_path / "a.csv", 0o644, seed=1))
    hobbies.update(private := export(tmp_path / "b.csv", 0o600, seed=2), dry_run=True)
    assert mode(hobbies_path) == 0o664
    hobbies.update(private)
    assert mode(hobbies_path) == 0o600


def test_another_group_is_not_let_in(tmp_path):
    (path := tmp_path / "a").touch()
    Access(frozenset({(path.stat().st_gid + 1, 0o640)})).restrict(path)
    assert mode(path) == 0o600


def test_a_failed_write_leaves_the_earlier_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.txt").write_text("ours")
    monkeypatch.setattr(files, "fsync", full)
    with pytest.raises(SteadyTopicsError, match="No space left"):
        OutputFile(path).write(b"ours again", marked("ours"))
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "ours"
