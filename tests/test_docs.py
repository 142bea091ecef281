"""The manual's `sh` and `python` examples run, and its links lead somewhere."""

import re
import shlex
import tomllib
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import pytest
from planted import SUBJECTS, articles, months, write_mallet_state

import steadytopics
from steadytopics.cli.main import app
from steadytopics.explorer import server

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda *_: None)
    older = articles("garden sailing baking music")
    pl.DataFrame(older).write_csv("older.csv")
    pl.DataFrame(articles("garden music space", seed=1, year=2021)).write_csv("newer.csv")
    pl.DataFrame(articles("chess baking space")).write_csv("answers.csv")
    tickets = pl.DataFrame(
        months(*[f"garden sailing baking {more}" for more in ("music", "music baking space")])
    )
    for name, (_, month) in zip(
        ("january", "february"), tickets.group_by("wave", maintain_order=True), strict=True
    ):
        month.write_csv(f"{name}.csv")
    tickets.with_columns(age=18 + pl.int_range(pl.len()) % 50).write_csv("survey.csv")
    Path("reports").mkdir()
    for subject in SUBJECTS:
        Path(f"reports/{subject}.txt").write_text(
            ". ".join(row["text"] for row in articles(f"{subject} garden"))
        )
    write_mallet_state(Path("state.gz"), older, ["garden", "sailing", "baking", "music"])

    names = {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if language == "sh":
            for line in code.splitlines():
                assert not app(shlex.split(line, comments=True)[1:], standalone_mode=False), line
        elif "import tomotopy" not in code or find_spec("tomotopy"):
            exec(code, names)
    assert names["model"].document_count == 280


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-").replace("'", "") for heading in headings]


def test_the_release_is_the_packages_version():
    assert (
        steadytopics.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    )


def test_the_reference_names_every_command():
    reference = (ROOT / "docs/reference.md").read_text()
    commands = [command.callback.__name__.replace("_", "-") for command in app.registered_commands]
    assert [command for command in commands if f"`{command}`" not in reference] == []
