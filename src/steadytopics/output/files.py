"""Writing a file whole or not at all, in private, and never over the user's own work."""

import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import fsync
from pathlib import Path

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.access import Access

Kind = Callable[[Path], bool]  # Whether a file is an earlier output of the kind about to be written.
_HEAD_BYTES = 1 << 18


@dataclass(frozen=True)
class OutputFile:
    """Where a result goes. `sources` are the model and the inputs that it is made from.

    >>> OutputFile(path, [model_path]).write(page.encode(), marked(GENERATOR))  # doctest: +SKIP
    """

    path: Path
    sources: Sequence[Path] = ()
    overwrite: bool = False

    def check(self, kind: Kind | None = None) -> None:
        """Refuse now what `write` would refuse after the work. Without a `kind`, as far as can be told."""
        path = self.path
        if path.is_dir() or not path.parent.is_dir():
            raise SteadyTopicsError(f"Cannot write to {path}. Name a file in a folder that exists.")
        if not path.exists() or _is_stream(path) or not (start := head(path)):
            return
        is_source = any(source.exists() and path.samefile(source) for source in self.sources)
        if is_source or start.startswith(b"SQLite format 3"):
            raise SteadyTopicsError(
                f"Writing to {path} would destroy a model or the input. Choose another name."
            )
        if kind and not self.overwrite and not kind(path):
            raise SteadyTopicsError(
                f"{path} already exists, and is not an earlier output of this kind. "
                "Choose another name, or give --overwrite."
            )

    def write(self, content: bytes, kind: Kind) -> None:
        """Put `content` there in one step, no more open to other accounts than the sources are."""
        self.check(kind)
        if _is_stream(self.path):
            with self.path.open("ab") as stream:
                stream.write(content)
            return
        with replacing(self.path, Access.of(self.sources)) as draft:
            draft.write_bytes(content)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, can be written to but not replaced."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


def head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def marked(pattern: str) -> Kind:
    """The kind of output that has this regular expression near its start."""
    return lambda path: bool(re.search(pattern.encode(), head(path)))


@contextmanager
def replacing(path: Path, access: Access) -> Iterator[Path]:
    """An empty draft, which takes the place of `path` if all goes well and is deleted if not."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        access.restrict(draft)
        yield draft
        with draft.open("rb+") as written:
            fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise SteadyTopicsError(
            f"Cannot write {path}: {error.strerror}. Check its folder, its permissions and free space."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
