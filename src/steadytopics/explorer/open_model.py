"""A model's file while it is explored: the version that readers see, kept current and quick."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.view import View
from steadytopics.model.topic_model import TopicModel
from steadytopics.progress import watching


class OpenModel:
    def __init__(self, path: Path) -> None:
        self.path, self.model = path, TopicModel.open(path)
        self._lock = threading.Lock()
        self._file_state, self.view = self._read_file_state(), View(self.model.at())
        self._earlier = lru_cache(2)(lambda version: View(self.model.at(version)))
        self._warming: dict[View, threading.Thread] = {}
        self._closed = False

    def refresh(self) -> None:
        """Bring `view` up to the present version, even if another program made it."""
        with self._lock:
            if (state := self._read_file_state()) != self._file_state:
                self._file_state, self.view = state, View(self.model.at())
                self._earlier.cache_clear()

    def view_at(self, version: int) -> View:
        present = self.view
        return present if version == present.version else self._earlier(version)

    def warm_soon(self) -> None:
        """Get ready for the other pages of the present version, in the background."""
        with self._lock:
            if self.view not in self._warming:
                thread = threading.Thread(target=self._warm, args=[self.view], daemon=True)
                running = {view: other for view, other in self._warming.items() if other.is_alive()}
                self._warming = running | {self.view: thread}
                thread.start()

    def warm_before_showing(self) -> None:
        """For the end of a job: readers stay on the old version until the new one is as quick."""
        with watching(None):  # The change is made, so it is too late to cancel.
            self._warm(View(self.model.at()))

    def close(self) -> None:
        self._closed = True
        for thread in self._warming.values():
            thread.join()

    def _warm(self, view: View) -> None:
        for step in [*view.warming_steps(), lambda: self.view_at(self.model.diff().before).representatives]:
            if self._closed or view.version < self.view.version:
                return
            with suppress(SteadyTopicsError):  # The page that needs it will say what is wrong.
                step()

    def _read_file_state(self) -> tuple[int, int, int]:
        try:
            status = self.path.stat()
        except OSError:
            raise SteadyTopicsError(f"{self.path} has gone. Put it back, or open another model.") from None
        return status.st_ino, status.st_mtime_ns, status.st_size
