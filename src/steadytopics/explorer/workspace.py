"""One open model: the version that readers see, and the one job that may be changing it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.clusters import Clusters
from steadytopics.explorer.job import Job
from steadytopics.explorer.uploads import Upload
from steadytopics.explorer.view import View
from steadytopics.model.changes import Changes
from steadytopics.model.topic_model import TopicModel
from steadytopics.progress import watching

if TYPE_CHECKING:
    from steadytopics.model.evaluating import Evaluation


@dataclass(frozen=True)
class Preview:
    """An update that has been tried on a copy."""

    upload: Upload
    changes: Changes
    update: Callable[[], Changes]
    name: str = field(default_factory=token_hex)  # So that a page left open cannot apply a later preview.


class Workspace:
    def __init__(self, path: Path) -> None:
        self.name, self._path = path.stem, path
        self.model = TopicModel.open(path)
        self.job: Job | None = None
        self.undo_to: int | None = None  # The version before the last job, while the next is that job's.
        self.preview: Preview | None = None
        self.clusters: Clusters | None = None
        self.evaluation: tuple[int, Evaluation] | None = None  # With the version it is of.
        self._lock = threading.Lock()
        self._stamp, self._view = self._file_stamp(), View(self.model.at())
        self._earlier = lru_cache(2)(lambda version: View(self.model.at(version)))
        self._warming: dict[View, threading.Thread] = {}
        self._closed = False

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.is_alive()

    def view(self) -> View:
        """The present version, even if another program made it. During a job, the one before the job."""
        if not self.busy:
            self._refresh()
        return self._view

    def view_at(self, version: int) -> View:
        present = self._view
        return present if version == present.version else self._earlier(version)

    def start(self, title: str, work: Callable[[], str]) -> Job:
        before = self.view().version

        def finish() -> None:
            self._refresh()
            self.undo_to = before if self._view.version == before + 1 and not job.error else None

        with self._lock:
            if self.job and self.busy:
                raise SteadyTopicsError(f"“{self.job.title}” is still running. Wait for it, or cancel it.")
            job = Job(title, work, finish)
            job.start()
            self.job = job
        return job

    def warm_soon(self) -> None:
        """Get ready for the other pages of the present version, in the background."""
        with self._lock:
            if self._view not in self._warming:
                thread = threading.Thread(target=self._warm, args=[self._view], daemon=True)
                running = {view: other for view, other in self._warming.items() if other.is_alive()}
                self._warming = running | {self._view: thread}
                thread.start()

    def warm_before_showing(self) -> None:
        """For the end of a job: readers stay on the old version until the new one is as quick."""
        with watching(None):  # The change is made, so it is too late to cancel.
            self._warm(View(self.model.at()))

    def set_preview(self, preview: Preview | None) -> None:
        earlier, self.preview = self.preview, preview
        if earlier:
            earlier.upload.discard()

    def close(self) -> None:
        self._closed = True
        if self.job:
            self.job.cancel()
            self.job.join()
        for thread in self._warming.values():
            thread.join()
        self.set_preview(None)

    def _warm(self, view: View) -> None:
        for step in [*view.warming_steps(), lambda: self.view_at(self.model.diff().before).representatives]:
            if self._closed or view.version < self._view.version:
                return
            with suppress(SteadyTopicsError):  # The page that needs it will say what is wrong.
                step()

    def _refresh(self) -> None:
        with self._lock:
            if (stamp := self._file_stamp()) != self._stamp:
                self._stamp, self._view, self.undo_to = stamp, View(self.model.at()), None
                self._earlier.cache_clear()

    def _file_stamp(self) -> tuple[int, int, int]:
        try:
            status = self._path.stat()
        except OSError:
            raise SteadyTopicsError(f"{self._path} has gone. Put it back, or open another model.") from None
        return status.st_ino, status.st_mtime_ns, status.st_size
