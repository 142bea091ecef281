"""Messages and progress, which go to standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from steadytopics.output.cells import harmless
from steadytopics.progress import log, watching


def say(message: object) -> None:
    print(harmless(str(message)), file=sys.stderr)


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def working() -> Iterator[None]:
    """Show what the library has to say, and on a terminal how far it has got."""
    handler = _Saying()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with _progress_bar() if sys.stderr.isatty() else nullcontext():
            yield
    except KeyboardInterrupt:
        say("Stopped. The model is as its last finished change left it.")
        raise
    finally:
        log.removeHandler(handler)


@contextmanager
def _progress_bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int | None) -> None:
            progress.tasks[task].total = total  # `update` cannot set it back to unknown.
            progress.update(task, description=stage, completed=done)

        with watching(show):
            yield
