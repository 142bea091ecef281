"""Commands on a model's versions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Output, gives_output
from steadytopics.output.cells import harmless
from steadytopics.output.files import marked


@gives_output
def diff(
    model: o.Model,
    before: Annotated[int | None, Argument(help="By default, the version before the later one.")] = None,
    after: Annotated[int | None, Argument(help="By default, the present version.")] = None,
    against: Annotated[Path | None, Option(help="An unrelated model, to align and compare with.")] = None,
    moved: Annotated[bool, Option("--moved", help="List the documents that moved.")] = False,
    *,
    output: Output,
) -> None:
    """Say what changed between two versions, or how two models differ."""
    with o.opened(model) as opened:
        changes = opened.compare(opened.open(against)) if against else opened.diff(before, after)
    if moved:
        output.show(changes.moved)
    else:
        output.show_changes(changes)


@gives_output
def info(model: o.Model, version: o.Version = None, *, output: Output) -> None:
    """Say how the model was made, with a methods paragraph and the commands to repeat it."""
    with o.opened(model) as opened:
        found = opened.at(version).info()
    match output.form:
        case "table":
            output.show_text(harmless(str(found)), marked(r"\Aversion +\d+, made "))
        case "json":
            output.show_json(found.to_dict())
        case _:
            output.show(found.table())


@gives_output
def history(model: o.Model, *, output: Output) -> None:
    """List the versions."""
    with o.opened(model) as opened:
        table = opened.history()
    output.show(table)


def revert(
    model: o.Model, version: Annotated[int | None, Argument(help="By default, undo the last change.")] = None
) -> None:
    """Return exactly to an earlier version."""
    with o.opened(model) as opened:
        opened.revert(version)
        say(f"Version {opened.version} is a {opened.history()['action'][-1]}.")


def prune(
    model: o.Model, keep: Annotated[int, Option(help="How many of the newest versions to keep.")] = 1
) -> None:
    """Drop old versions for good, and with them the text of removed documents."""
    with o.opened(model) as opened:
        say(f"Versions dropped: {opened.prune(keep)}.")
