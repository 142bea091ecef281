"""A real scheduler and worker processes, on loopback."""

import os
import signal
from contextlib import nullcontext

import pytest
from distributed import Client, LocalCluster
from planted import articles
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.analysis import quality
from steadytopics.cli.main import app
from steadytopics.geometry import space
from steadytopics.inference import remote, workers
from steadytopics.model import remote_intake
from steadytopics.progress import watching
from steadytopics.stability import start, updating
from steadytopics.store import arrays

# Too few topics for the subjects, so that holding documents takes a pull.
OLD, NEW = articles("garden sailing baking music"), articles("garden music space", seed=1)


def local_cluster(size):
    return LocalCluster(
        n_workers=size, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def short_updates(monkeypatch):
    monkeypatch.setattr(updating, "FULL_SWEEPS", 20)


def assert_same(one, other):
    assert_frame_equal(one.mixtures(), other.mixtures(), check_exact=True)
    assert_frame_equal(one.word_vectors(), other.word_vectors(), check_exact=True)


@pytest.mark.parametrize("method", ["stable", "ntmu"])
def test_workers_give_the_same_model(client, method):
    here, there = TopicModel(3).fit(OLD), TopicModel(3).fit(OLD, client=client)
    assert_same(here, there)
    here.update(NEW, method=method), there.update(NEW, method=method, client=client)
    assert_same(here, there)


def test_the_command_takes_a_scheduler_and_more_workers_than_documents(client, tmp_path):
    (tmp_path / "one.txt").write_text("tulip soil")
    arguments = ["fit", str(tmp_path / "one.txt"), "-o", str(tmp_path / "m.topics")]
    app([*arguments, "--scheduler", client.scheduler.address], standalone_mode=False)
    assert TopicModel.load(tmp_path / "m.topics").documents()["topic"].to_list() == [0]


def test_a_fit_fetches_only_samples_and_blocks_of_its_tokens(client, monkeypatch):
    fetched, take = [], remote.RemoteTokens.take
    monkeypatch.setattr(
        remote.RemoteTokens, "take", lambda s, rows: fetched.append(len(rows)) or take(s, rows)
    )
    monkeypatch.setattr(space, "MOST_TOKENS", 2000)
    monkeypatch.setattr(start, "FLOOD_SEARCH_DOCUMENTS", 100)
    monkeypatch.setattr(quality, "_COHESION_DOCUMENTS", 100)
    monkeypatch.setattr(arrays, "BLOCK_NUMBERS", 3000)
    monkeypatch.setattr(remote_intake, "BYTES_AT_ONCE", 50_000)
    rows = articles("garden sailing baking", each=300) + [{"id": "empty", "text": ""}] * 2
    assert_same(TopicModel(3).fit(rows, client=client), TopicModel(3).fit(rows))
    assert 0 < max(fetched) < len(rows) / 4


def test_seeded_and_chosen_topics_are_the_same_on_workers(client):
    seeded = {"seed_words": [["violin"]]}
    assert_same(TopicModel().fit(OLD, **seeded), TopicModel().fit(OLD, client=client, **seeded))


@pytest.mark.parametrize(("in_fit", "moment"), [(True, ("Labelling", 0)), (False, ("Sampling", 12))])
def test_losing_a_worker_costs_only_time(client, caplog, in_fit, moment):
    client.wait_for_workers(2)
    victims = [min(client.run(os.getpid).values())]

    def kill(stage, done, total):
        if (stage, done) == moment and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    here, there = TopicModel(3).fit(OLD), TopicModel(3)
    here.update(NEW)
    with watching(kill) if in_fit else nullcontext():
        there.fit(OLD, client=client)
    with watching(kill):
        there.update(NEW, client=client)
    assert "A worker was lost" in caplog.text
    assert_same(here, there)


def test_a_scheduler_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.1)
    with local_cluster(0) as cluster, pytest.raises(SteadyTopicsError, match="no workers"):
        TopicModel(3).fit(OLD, client=cluster.scheduler_address)
