"""All that one explorer holds: its model, if it has one yet, its jobs and its uploads."""

from pathlib import Path

from steadytopics.explorer.job import Jobs
from steadytopics.explorer.open_model import OpenModel
from steadytopics.explorer.uploads import Uploads


class Workspace:
    def __init__(self, path: Path | None) -> None:
        self.opened = OpenModel(path) if path else None
        self.folder = Path.cwd()  # Where a model that is made in the browser is saved.
        self.jobs, self.uploads = Jobs(), Uploads()

    @property
    def name(self) -> str:
        return self.opened.path.stem if self.opened else "steadytopics"

    def close(self) -> None:
        try:
            self.jobs.close()
            if self.opened:
                self.opened.close()
        finally:  # Even if a second Ctrl-C cuts the wait short.
            self.uploads.close()
