"""Long work, done on its own thread so that reading goes on."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from secrets import token_hex

from steadytopics.errors import Question, Stale, SteadyTopicsError
from steadytopics.explorer.wording import retold
from steadytopics.progress import log, watching

KEPT_JOBS = 50


class _Cancelled(BaseException):
    """Like Ctrl-C, this passes every handler and rolls the change back."""


@dataclass(frozen=True)
class Result:
    address: str  # Of the page that shows it.
    version: int | None = None  # That the job made, if it made one.
    undoable: bool = True


@dataclass(frozen=True)
class Order:
    """What a page asked for. Both clicks of a double click give equal orders."""

    title: str
    path: str  # That the form was sent to,
    fields: Sequence[tuple[str, object]]  # and all that it sent.
    page: str  # The address that it came from.
    fails_on_page: bool  # Whether that page shows an error itself, beside its fields.


class Job(threading.Thread):
    def __init__(self, order: Order, work: Callable[[], Result]) -> None:
        super().__init__(name=token_hex(8), daemon=True)
        self.order, self._work = order, work
        self.progress: tuple[str, int, int | None] = ("Starting", 0, None)
        self.notes: list[str] = []
        self.result: Result | None = None
        self.error = ""
        self.stale = self.asks = self._cancelled = False

    def cancel(self) -> None:
        """Stop at the work's next report of progress."""
        self._cancelled = True

    def run(self) -> None:
        notes = _Notes(self)
        log.addHandler(notes)
        log.setLevel(logging.INFO)
        try:
            with watching(self._advance):
                self.result = self._work()
        except _Cancelled:
            self.error = "You cancelled it."
        except SteadyTopicsError as error:
            self.error = retold(str(error))
            self.stale, self.asks = isinstance(error, Stale), isinstance(error, Question)
        except Exception as error:
            self.error = f"{error!r}. The terminal has the details."
            raise
        finally:
            log.removeHandler(notes)
            del self._work  # It holds a whole version in memory, and jobs are kept.

    def _advance(self, stage: str, done: int, total: int | None) -> None:
        if self._cancelled:
            raise _Cancelled
        self.progress = stage, done, total


class Jobs:
    """One runs at a time. The last few are kept by name, so that each tab hears of its own."""

    def __init__(self) -> None:
        self.last: Job | None = None
        self._kept: dict[str, Job] = {}
        self._lock = threading.Lock()

    @property
    def running(self) -> Job | None:
        last = self.last
        return last if last and last.is_alive() else None

    def get(self, name: str) -> Job | None:
        return self._kept.get(name)

    def start(self, order: Order, work: Callable[[], Result]) -> Job:
        """A request that arrives twice gets the same job both times."""
        with self._lock:
            if self.last and self.last.order == order and not self.last.error:
                return self.last
            if running := self.running:
                raise SteadyTopicsError(
                    f"“{running.order.title}” is still running. Wait for it, or cancel it."
                )
            job = Job(order, work)
            job.start()
            self._kept = dict([*self._kept.items(), (job.name, job)][-KEPT_JOBS:])
            self.last = job
        return job

    def close(self) -> None:
        if running := self.running:
            running.cancel()
            running.join()


class _Notes(logging.Handler):
    """What the library would have said on the command line."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._job.ident:
            self._job.notes.append(retold(record.getMessage()))
