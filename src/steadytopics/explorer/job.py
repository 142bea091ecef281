"""Long work, done on its own thread so that reading goes on."""

import logging
import threading
from collections.abc import Callable

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.uploads import without_folders
from steadytopics.progress import log, watching


class _Cancelled(BaseException):
    """Like Ctrl-C, this passes every handler and rolls the change back."""


class Job(threading.Thread):
    """`work` returns the address of its result. `finish` is called after it, whatever happened."""

    def __init__(self, title: str, work: Callable[[], str], finish: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self.title, self._work, self._finish = title, work, finish
        self.progress: tuple[str, int, int | None] = ("Starting", 0, None)
        self.notes: list[str] = []
        self.destination = self.error = ""
        self._cancelled = False

    def cancel(self) -> None:
        """Stop at the work's next report of progress."""
        self._cancelled = True

    def run(self) -> None:
        notes = _Notes(self)
        log.addHandler(notes)
        log.setLevel(logging.INFO)
        try:
            with watching(self._advance):
                self.destination = self._work()
        except _Cancelled:
            self.error = "You cancelled it."
        except SteadyTopicsError as error:
            self.error = without_folders(str(error))
        except Exception as error:
            self.error = f"{error!r}. The terminal has the details."
            raise
        finally:
            log.removeHandler(notes)
            self._finish()

    def _advance(self, stage: str, done: int, total: int | None) -> None:
        if self._cancelled:
            raise _Cancelled
        self.progress = stage, done, total


class _Notes(logging.Handler):
    """What the library would have said on the command line."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._job.ident:
            self._job.notes.append(without_folders(record.getMessage()))
