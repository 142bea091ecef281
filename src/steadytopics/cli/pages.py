"""Commands that make web pages."""

from pathlib import Path
from typing import Annotated

from typer import Option

from steadytopics.cli import options as o


def explore(
    model: o.Model,
    port: Annotated[int | None, Option(help="By default, a free one.")] = None,
    browser: Annotated[bool, Option(help="Open it in the browser.")] = True,
) -> None:
    """Explore a model in the browser."""
    raise NotImplementedError


def report(model: o.Model, output: Annotated[Path, Option("--output", "-o", help="The HTML file.")]) -> None:
    """Write one self-contained page to share. It holds document text."""
    raise NotImplementedError
