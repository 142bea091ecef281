"""Uploaded files, kept in private folders until they are fitted, applied or discarded."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, gettempdir
from typing import IO, Any

from steadytopics.errors import Question, SteadyTopicsError
from steadytopics.model.changes import Changes

KEPT_UPLOADS = 5
_NAME_BYTES = 200
_PREFIX = "steadytopics-upload-"


@dataclass(frozen=True)
class Preview:
    """An update that has been tried on a copy."""

    changes: Changes
    stamp: str  # Of the version that it was tried on.
    options: dict[str, Any]  # For `update`,
    fields: dict[str, str]  # and as the page sent them.
    name: str = field(default_factory=token_hex)  # So that a page left open cannot apply a later preview.


class Upload:
    def __init__(self, files: Iterable[tuple[str, IO[bytes]]]) -> None:
        self.name = token_hex(8)
        self.questions: dict[str, Question] = {}  # That updates with these files have asked, by option.
        self.preview: Preview | None = None
        self._folder = TemporaryDirectory(prefix=_PREFIX)
        self.paths: list[Path] = []
        try:
            for name, content in files:
                self._add(safe_name(name), content)
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        self._folder.cleanup()

    def _add(self, name: str, content: IO[bytes]) -> None:
        path = Path(self._folder.name, name)
        try:
            path.touch(0o600, exist_ok=False)  # A model is no more open than its input.
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        except FileExistsError:
            raise SteadyTopicsError(f"Two files are called {name}. Rename one, or send a .zip.") from None
        except OSError as error:
            raise SteadyTopicsError(f"Cannot store {name}: {error.strerror}. Check free space.") from None
        self.paths.append(path)


class Uploads:
    """Each has a name, so that one tab cannot touch another's. Only the newest few are kept."""

    def __init__(self) -> None:
        self._waiting: dict[str, Upload] = {}

    def waiting(self) -> list[Upload]:
        return list(self._waiting.values())

    def add(self, upload: Upload) -> None:
        self._waiting[upload.name] = upload
        for old in self.waiting()[:-KEPT_UPLOADS]:
            self.discard(old.name)

    def get(self, name: str) -> Upload:
        if upload := self._waiting.get(name):
            return upload
        raise SteadyTopicsError("Those files have been used, or discarded. Upload them again if need be.")

    def discard(self, name: str) -> None:
        if upload := self._waiting.pop(name, None):
            upload.discard()

    def close(self) -> None:
        for upload in self.waiting():
            self.discard(upload.name)


def safe_name(name: str) -> str:
    """A name that stays in its folder. The rest is kept: it gives the format, and a text file's id."""
    last = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    return last.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore").strip(". ") or "upload"


def without_folders(message: str) -> str:
    """`message`, with uploaded files under the names that the user knows them by."""
    return re.sub(re.escape(str(Path(gettempdir(), _PREFIX))) + r"\w+[/\\]", "", message)
