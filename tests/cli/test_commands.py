import csv
import io
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from planted import SUBJECTS, articles, labels_by_id

from steadytopics import TopicModel
from steadytopics.cli.main import main


@pytest.fixture
def run(hobbies_path, monkeypatch, capsys):
    """Runs a command beside the model `m` and the files `old.csv` and `new.jsonl`."""
    monkeypatch.chdir(hobbies_path.parent)
    hobbies_path.rename("m")
    pl.DataFrame(articles("garden sailing baking music")).write_csv("old.csv")
    pl.DataFrame(articles("garden space", seed=1)).write_ndjson("new.jsonl")

    def run(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    run.rows = lambda line: json.loads(run(f"{line} --format json").out)
    return run


def test_trends_and_a_digest_are_written_in_each_form(run):
    run("update m new.jsonl")
    rows = run.rows("trends m --every quarter --topic 1")
    assert [row["period"] for row in rows] == ["2020-Q1", "2020-Q2", "2020-Q3", "2020-Q4"]
    assert list(rows[0])[:7] == ["topic", "name", "period", "documents", "share", "low", "high"]
    question = "digest m --by subject --before music --now space"
    assert [row["change"] for row in run.rows(question)] == ["new", "falling"]
    for name, opening in [
        ("d.html", "<!doctype html>"),
        ("d.md", "<!-- steadytopics"),
        ("d.txt", "Subject ="),
    ]:
        run(f"{question} -o {name}"), run(f"{question} -o {name}")
        assert Path(name).read_text().startswith(opening)
    assert "no period called 'mnth'" in run("trends m --every mnth", 1).err
    assert "not both" in run("digest m --every month --by subject", 1).err


def test_a_report_can_be_a_workbook(run):
    run("report m -o r.xlsx"), run("report m -o r.xlsx")
    sheets = pl.read_excel("r.xlsx", sheet_id=0, raise_if_empty=False)
    assert list(sheets) == ["digest", "themes", "topics", "trends", "documents"]
    assert sheets["documents"]["text"].to_list() == [row["text"] for row in run.rows("documents m --full")]


def test_an_edited_listing_names_topics_in_one_version(run):
    run("rename m 3 =Sums"), run("topics m -o names.csv")
    listing = pl.read_csv("names.csv")
    listing.with_columns(listing["name"].scatter([0, 2], ["One, two", "Three"])).write_csv("names.csv")
    run("rename m --from names.csv")
    assert [row["given_name"] for row in run.rows("topics m --details")] == ["One, two", "", "Three", "=Sums"]
    Path("names.csv").write_text("1;Fine\n9;Wrong\n")
    assert "no topic 9" in run("rename m --from names.csv", 1).err
    assert len(run.rows("history m")) == 3


def test_the_commands_in_info_make_the_same_model_again(run):
    Path("stop.txt").write_text("winter\n")
    run("fit old.csv -o n --topics 5 --seed 3 --stop-words stop.txt --seed-words flour,oven --no-phrases")
    for line in ("rename n 0 'My name'", "merge n 1 2", "revert n", "split n 3", "add-stop-words n village"):
        run(line)
    run("update n new.jsonl --keep 1"), run("prune n")
    info = run.rows("info n")
    assert (info["inputs"], info["seed"], info["columns"]["text"]) == (["old.csv", "new.jsonl"], 3, "text")
    assert {"winter", "village"} <= set(info["dropped_words"])
    assert run("--version").out.strip() in info["methods"]
    for command in info["commands"]:
        run(command.removeprefix("steadytopics "))
    again, original = (TopicModel.open(name).mixtures().drop("id").to_numpy() for name in ("MODEL", "n"))
    assert np.array_equal(again, original)


def test_fit_update_and_list(run):
    assert "Saved 4 topics of 160 documents" in run("fit old.csv -o n --topics 4").err
    assert run.rows("topics n") == run.rows("topics m")
    assert "100% of documents kept their topic" in run("update n new.jsonl").out
    topics, documents = run.rows("topics n"), run.rows("documents n")
    assert list(topics[0])[:5] == ["id", "name", "keywords", "documents", "share"]
    assert set(topics[4]["keywords"]) <= set(SUBJECTS["space"].split())
    assert (len(documents), list(documents[0])) == (240, ["id", "topic", "weight", "title", "unsure"])
    assert run.rows("assign n new.jsonl") == documents[160:]
    assert [row["status"] for row in run.rows("diff n")] == ["kept"] * 4 + ["new"]


def test_only_a_table_on_the_screen_is_cut_short(run):
    printed = run("documents m")
    assert len(printed.out.splitlines()) == 41 and "first 40 of 160" in printed.err
    run("documents m -o all.csv")
    assert len(pl.read_csv("all.csv")) == 160


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet", "npy", "txt"])
def test_only_an_earlier_output_of_the_same_kind_is_replaced(run, suffix):
    run(f"export m mixtures -o out.{suffix}")
    for _ in range(2):
        run(f"update m new.jsonl -o changes.{suffix}")
    run(f"export m mixtures -o out.{suffix}")
    if suffix == "npy":
        np.save("out.npy", np.load("out.npy"))
    before = Path(f"out.{suffix}").read_bytes()
    assert "--overwrite" in run(f"topics m -o out.{suffix}", status=1).err
    assert Path(f"out.{suffix}").read_bytes() == before
    run(f"topics m -o out.{suffix} --overwrite")
    assert Path(f"out.{suffix}").read_bytes() != before


@pytest.mark.parametrize(
    "line", ["topics m --details", "documents m", "history m", "search m tulip", "diff m"]
)
def test_a_workbook_has_the_rows_that_are_printed(run, line):
    run(f"{line} -o out.xlsx")
    rows, sheet = run.rows(line), pl.read_excel("out.xlsx", drop_empty_cols=False)
    assert sheet.columns == list(rows[0]) and sheet.to_series().to_list() == [
        row[sheet.columns[0]] for row in rows
    ]


def test_a_question_is_answered_with_its_flag(run):
    pl.read_ndjson("new.jsonl").with_columns(pl.read_csv("old.csv")["id"][:80]).write_csv("again.csv")
    assert "--known-ids add|replace" in run("update m again.csv", status=1).err
    assert "80 documents added" in run("update m again.csv --known-ids add").out


def test_each_change_is_a_version_in_the_history(run):
    Path("links.csv").write_text("a;b;link\ngarden-0-0;music-0-0;must\n")
    changes = {
        "rename m 0 First": "rename",
        "mark m 0 keep": "mark",
        "split m 1": "split",
        "merge m 4 5": "merge",
        "retire m 6": "retire",
        "add-topic m comet tulip": "add topic",
        "add-stop-words m rose,soil": "add stop words",
        "move m baking-0-1 --to 0": "move",
        "link m links.csv": "link",
        "unlink m garden-0-0": "unlink",
        "remove m baking-0-2": "remove",
        "update m --method ntmu --pairs 500 --release 2,3": "retrain",
        "revert m 2": "revert to 2",
    }
    for line in changes:
        run(line)
    run("update m new.jsonl --dry-run")
    assert [row["action"] for row in run.rows("history m")] == ["fit", *changes.values()]
    run("prune m")
    assert len(run.rows("history m")) == 1 and run.rows("topics m")[0]["name"] == "First"


def test_vectors_clusters_and_neighbours(run):
    run("vectors m --kind sums -o v.npy"), run("vectors m --kind sums -o v.parquet")
    np.testing.assert_array_equal(np.load("v.npy"), pl.read_parquet("v.parquet").drop("id").to_numpy())
    assert list(run.rows("cluster m --clusters 4")[0]) == ["id", "cluster"]
    assert "Sim against subject: 1.000" in run("cluster m --groups subject").err
    assert run.rows("similar m --text 'mast and keel'")[0]["id"].startswith("sailing")
    assert len(run.rows("evaluate m")) == 4


def test_exported_topics_can_be_adopted(run):
    run("export m topic-words -o words.csv"), run("adopt words.csv old.csv -o n")
    assert labels_by_id(TopicModel.load("n")) == labels_by_id(TopicModel.load("m"))


def test_users_text_stays_text_in_a_spreadsheet_and_a_terminal(run):
    titles = ["=1+1", " @SUM(A1)", "-2+3", "\x1b[2Jwiped\x9b\u202e"]
    pl.DataFrame({"id": ["007", "-5", "+x", "b"], "title": titles, "text": "tulip soil"}).write_ndjson(
        "odd.jsonl"
    )
    rows = list(csv.DictReader(io.StringIO(run("assign m odd.jsonl --format csv").out)))
    assert [row["id"] for row in rows] == ["007", "-5", "'+x", "b"]
    assert all(row["title"].startswith("'") for row in rows[:3])
    for format in ("table", "csv", "json"):
        assert not {"\x1b", "\x9b", "\u202e"} & set(run(f"assign m odd.jsonl --format {format}").out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv -o n", "absent.csv"),
        ("fit old.csv -o n --text body", "'body'"),
        ("fit empty.csv -o n", "no documents"),
        ("fit old.csv -o n --topics 900", "Ask for at most"),
        ("fit old.csv -o n --topics many", "or auto"),
        ("fit old.csv -o m", "--overwrite"),
        ("fit old.csv -o old.csv --overwrite", "also the input"),
        ("fit old.csv -o nowhere/n", "folder that exists"),
        ("topics old.csv", "not a steadytopics model"),
        ("topics m -o m", "would destroy"),
        ("assign m old.csv -o old.csv", "would destroy"),
        ("update m new.jsonl --keep first", "not a topic id"),
        ("update m new.jsonl -o nowhere/changes.csv", "folder that exists"),
        ("update m new.jsonl --scheduler nonsense://", "No Dask scheduler"),
        ("documents m -o old.csv", "--overwrite"),
        ("update m new.jsonl -o old.csv", "--overwrite"),
        ("update m empty.csv", "is empty"),
        ("topics m -o m --overwrite", "would destroy"),
        ("topics m -o topics.pdf", "Cannot write a .pdf"),
        ("topics m -o topics.xlsx --format csv", "cannot hold"),
        ("export m pyldavis -o topics.csv", "one JSON object"),
        ("vectors m --kind best", "Choose from"),
        ("revert m 7", "no version 7"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, line, message):
    Path("empty.csv").write_text("id,text\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    printed = run(line, status=1)
    assert printed.err.splitlines()[-1].startswith("Error: ") and message in printed.err.splitlines()[-1]
    assert not printed.out and {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "--version",
        "topics m",
        "documents m",
        "history m",
        "search m tulip",
        "diff m",
        "trends m",
        "digest m",
        "themes m",
    ],
)
def test_commands_that_only_read_load_no_heavy_library(run, line):
    run("update m new.jsonl")
    arguments = [sys.executable, "-X", "importtime", "-m", "steadytopics", *line.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split()
    assert not {"numba", "scipy", "sklearn", *["polars"] * line.startswith("--")} & set(imports)


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX signals.")
def test_ctrl_c_ends_cleanly_and_leaves_no_file(run):
    pl.DataFrame(articles("garden sailing baking music", each=1000)).write_csv("large.csv")
    arguments = [sys.executable, "-m", "steadytopics", "fit", "large.csv", "-o", "n"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Language"))
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130 and "Stopped." in said and "Traceback" not in said
    assert not list(Path().glob("*n.*partial")) and not Path("n").exists()


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX signals.")
def test_sigterm_leaves_no_copy_of_the_input(run):
    (scratch := Path("scratch").absolute()).mkdir()
    arguments = [sys.executable, "-m", "steadytopics", "fit", "-", "-o", "n"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}
    ) as process:
        process.stdin.write(b"tulip soil\n" * 100_000)  # More than a pipe holds, so it is being copied.
        process.terminate()
    assert process.returncode == 143 and not [path for path in scratch.rglob("*") if path.is_file()]


def test_the_demo_holds_its_topics_and_finds_new_ones(run):
    assert "New topics:" in run("demo --no-serve -o sotu").out
    assert TopicModel.load("sotu").diff().document_stability >= 0.99
