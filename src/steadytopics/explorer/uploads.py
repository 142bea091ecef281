"""Uploaded files, kept in a private folder between an update's preview and its end."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import IO

from steadytopics.errors import SteadyTopicsError

_NAME_BYTES = 200
_PREFIX = "steadytopics-upload-"


class Upload:
    def __init__(self, files: Iterable[tuple[str, IO[bytes]]]) -> None:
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
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        except FileExistsError:
            raise SteadyTopicsError(f"Two files are called {name}. Rename one, or send a .zip.") from None
        except OSError as error:
            raise SteadyTopicsError(f"Cannot store {name}: {error.strerror}. Check free space.") from None
        self.paths.append(path)


def safe_name(name: str) -> str:
    """A name that stays in its folder. The rest is kept: it gives the format, and a text file's id."""
    last = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    return last.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore").strip(". ") or "upload"


def without_folders(message: str) -> str:
    """`message`, with uploaded files under the names that the user knows them by."""
    return re.sub(re.escape(str(Path(gettempdir(), _PREFIX))) + r"\w+[/\\]", "", message)
