"""The `steadytopics` command."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from steadytopics.cli import answers, demo, fitting, grouping, listing, mending, pages, versions
from steadytopics.cli.console import say
from steadytopics.errors import SteadyTopicsError
from steadytopics.release import RELEASE

_COMMANDS: dict[str, list[Any]] = {
    "Make and update": [demo.demo, fitting.fit, fitting.update, fitting.remove, fitting.adopt],
    "Read": [
        listing.topics,
        listing.documents,
        listing.assign,
        listing.search,
        listing.evaluate,
        listing.export,
    ],
    "Answer": [answers.trends, answers.digest, answers.themes],
    "Explore": [pages.explore, pages.report],
    "Vectors": [grouping.vectors, grouping.cluster, grouping.similar],
    "Mend": [
        mending.rename,
        mending.regroup,
        mending.merge,
        mending.split,
        mending.retire,
        mending.add_topic,
        listing.stop_words,
        mending.add_stop_words,
        mending.remove_stop_words,
        mending.mark,
        mending.move,
        mending.link,
        mending.unlink,
    ],
    "Versions": [versions.info, versions.diff, versions.history, versions.revert, versions.prune],
}

app = typer.Typer(
    help="Topic models that hold still while the collection grows.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"steadytopics {RELEASE}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release.")
    ] = False,
) -> None:
    pass


for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main(arguments: Sequence[str] | None = None) -> None:
    # No sum here goes through BLAS's threads, and starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Looking for some, now and at exit, is a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _leave)
    try:
        app(arguments, prog_name="steadytopics")
    except SteadyTopicsError as error:
        _fail(str(error))
    except OSError as error:
        cause = f"{error.filename or 'A file'}: {error.strerror or error}"
        _fail(f"{cause}. Check the path, its permissions and free space.")
    except MemoryError:
        _fail("Out of memory. Use fewer topics or documents, or a larger machine.")


def _leave(number: int, _: object) -> None:
    """By way of an exception, so that drafts and unpacked inputs are deleted."""
    sys.exit(128 + number)


def _fail(message: str) -> None:
    say(f"Error: {' '.join(message.split())}")
    sys.exit(1)
