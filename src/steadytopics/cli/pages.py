"""Commands that make web pages."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Overwrite
from steadytopics.errors import SteadyTopicsError
from steadytopics.output.files import OutputFile, marked


def explore(
    model: Annotated[
        Path | None, Argument(help="The model file. With none, make one in the browser.")
    ] = None,
    port: Annotated[int | None, Option(help="By default, a free one.", min=0, max=65535, metavar="N")] = None,
    browser: Annotated[bool, Option(help="Open it in the browser.")] = True,
) -> None:
    """Explore a model in the browser, or make one there."""
    import webbrowser
    from threading import Thread

    from steadytopics.explorer.server import serve
    from steadytopics.explorer.workspace import Workspace

    def announce(address: str, single_use_address: str) -> None:
        say(f"{f'Exploring {model.name}' if model else 'Make a model'} at {address} (Ctrl-C to stop).")
        if browser:  # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[single_use_address], daemon=True).start()

    serve(Workspace(model), port, announce)


def report(
    model: o.Model,
    output: Annotated[Path, Option("--output", "-o", help="An .html page, or an .xlsx workbook.")],
    themes: o.Themes = False,
    overwrite: Overwrite = False,
) -> None:
    """Write one self-contained page or a workbook to share. It holds document text."""
    from steadytopics.explorer.report import report as page
    from steadytopics.explorer.report import report_tables
    from steadytopics.output.workbook import workbook, workbook_of

    file, earlier_report = OutputFile(output, [model], overwrite), marked("<title>Topics of ")
    is_workbook = output.suffix.lower() == ".xlsx"
    file.check(None if is_workbook else earlier_report)
    if (suffix := output.suffix.lower()) not in ("", ".html", ".htm", ".xlsx"):
        raise SteadyTopicsError(f"A report cannot be a {suffix} file. End its name with .html or .xlsx.")
    with o.opened(model) as opened:
        if is_workbook:
            sheets = report_tables(opened, themes)
            file.write(workbook(sheets), workbook_of({name: table.columns for name, table in sheets.items()}))
        else:
            file.write(page(opened, model.stem, themes).encode(), earlier_report)
    held = "the documents' whole text" if is_workbook else "titles and excerpts of documents"
    say(f"Wrote {output}. It holds {held}, so share it as you would them.")
