"""The commands, the report and what a notebook shows."""

import os
import re
import signal
import subprocess
import sys

import httpx
import pytest
from planted import articles

from steadytopics import TopicModel
from steadytopics.cli.main import main
from steadytopics.explorer.report import report


def run(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    return exit.value.code


@pytest.fixture(scope="module")
def chosen():
    return TopicModel().fit([row["text"] for row in articles("garden sailing baking")])


def test_explore_serves_until_interrupted(hobbies_path):
    command = [sys.executable, "-m", "steadytopics", "explore", hobbies_path, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            [address] = re.findall(r"http://127\.0\.0\.1:\d+/\?token=\w+", process.stderr.readline())
            assert "4 topics in 160 documents" in httpx.get(address, timeout=60, trust_env=False).text
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_explorer_leaves_no_upload_or_model_behind(hobbies_path, news_path, tmp_path, name):
    (temporary := tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "steadytopics", "explore", hobbies_path, "--no-browser", "--port", "0"]
    settings = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=settings) as process:
        try:
            [(root, token)] = re.findall(r"(http:\S+)/\?token=(\w+)", process.stderr.readline())
            with httpx.Client(base_url=root, params={"token": token}, timeout=60, trust_env=False) as client:
                sent = client.post("/uploads", files={"files": (news_path.name, news_path.read_bytes())})
                assert client.post(f"{sent.headers['location']}/preview").is_redirect
            assert list(temporary.rglob(news_path.name))
        finally:
            process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    assert not list(temporary.iterdir())


def test_a_report_has_topics_documents_and_changes_and_needs_nothing_else(
    hobbies, hobbies_path, parse, capsys
):
    [merged] = hobbies.merge([0, 1]).new_topics
    path = hobbies_path.with_suffix(".html")
    assert run("report", hobbies_path, "-o", path) == 0
    page = parse(path.read_text(encoding="utf-8"))
    assert "excerpts of documents" in capsys.readouterr().err
    assert "holds document text" in page.texts(".notice")[0]
    typical = hobbies.representatives(merged)["id"].to_list()
    assert page.texts(f"#topic-{merged} .documents h3") == hobbies.texts(typical)
    assert len(page.css("#ended .card")) == 2
    assert not page.css("script, link, form, [src]")
    assert set(page.values("[href]", "href")) <= {f"#{id}" for id in page.values("[id]", "id")}


@pytest.mark.parametrize("name", ["hobbies.topics", "corpus.jsonl", "index.html"])
def test_a_report_does_not_overwrite_other_files(hobbies_path, name):
    if not (path := hobbies_path.with_name(name)).exists():
        path.write_text("<p>Mine</p>")
    before = path.read_bytes()
    assert run("report", hobbies_path, "-o", path) == 1
    assert path.read_bytes() == before


def test_a_report_is_html_as_private_as_its_model_and_replaces_an_earlier_one(hobbies_path):
    hobbies_path.chmod(0o600)
    assert run("report", hobbies_path, "-o", hobbies_path.with_suffix(".pdf")) == 1
    (path := hobbies_path.with_suffix(".html")).write_text("<p>Mine</p>")
    assert run("report", hobbies_path, "-o", path, "--overwrite") == 0
    assert run("report", hobbies_path, "-o", path) == 0
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_report_plots_the_topic_counts_if_they_were_compared(hobbies, chosen, parse):
    assert len(parse(report(chosen, "x")).css("#topic-count circle")) == 2 * len(chosen.topic_counts()) > 0
    assert not parse(report(hobbies, "x")).css("#topic-count")


def test_markup_stays_text_in_a_report_and_a_notebook(awkward, awkward_path, parse):
    markup, model = awkward[0], TopicModel.load(awkward_path)
    for html in (report(model, markup), model._repr_html_()):
        assert not parse(html).css("script, img")
        assert markup in parse(html).body.text()


def test_a_notebook_shows_topics_or_says_there_are_none(hobbies, parse):
    assert parse(hobbies._repr_html_()).texts("tbody b") == hobbies.topics()["name"].to_list()
    assert "No topics yet" in TopicModel()._repr_html_()
