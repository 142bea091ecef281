"""Commands that make web pages."""

from pathlib import Path
from typing import Annotated

from typer import Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import check_output, write


def explore(
    model: o.Model,
    port: Annotated[int | None, Option(help="By default, a free one.", min=0, max=65535, metavar="N")] = None,
    browser: Annotated[bool, Option(help="Open it in the browser.")] = True,
) -> None:
    """Explore a model in the browser."""
    import webbrowser
    from threading import Thread

    from steadytopics.explorer.server import serve
    from steadytopics.explorer.workspace import Workspace

    def announce(address: str) -> None:
        say(f"Exploring {model.name} at {address} (Ctrl-C to stop).")
        if browser:  # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(Workspace(model), port, announce)


def report(model: o.Model, output: Annotated[Path, Option("--output", "-o", help="The HTML file.")]) -> None:
    """Write one self-contained page to share. It holds document text."""
    from steadytopics.explorer.report import report as page

    check_output(output)
    with o.opened(model) as opened:
        write(page(opened, model.stem), output)
    say(f"Wrote {output}. It holds titles and excerpts of documents, so share it as you would them.")
