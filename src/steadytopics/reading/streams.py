"""Opening a file as bytes or text, decompressed and within the limits."""

import io
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading import limits

COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
CHUNK_BYTES = 1 << 20


def encoding_of(content: bytes) -> str | None:
    """None for what is not text. Every byte is looked at: the first accent can be on the last line."""
    import chardet

    return chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]


@dataclass(frozen=True)
class File:
    """A file on disk, under the name that messages call it by."""

    path: Path
    name: str
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        """The suffix that tells the format: `.csv` for `news.CSV.gz`."""
        name = Path(self.path.name.lower())
        return name.with_suffix("").suffix if name.suffix in COMPRESSION_SUFFIXES else name.suffix

    @contextmanager
    def open_bytes(self, ahead: bool = False) -> Iterator[IO[bytes]]:
        """With `ahead`, gzip is unpacked on another thread. For other formats xopen would start a program."""
        from xopen import xopen

        try:
            with xopen(self.path, "rb", threads=int(ahead and self.path.suffix == ".gz")) as stream:
                yield io.BufferedReader(_Metered(stream, self), 1 << 16)
        except OSError as error:
            raise self.unreadable(error.strerror or error) from error

    @cached_property
    def _codec(self) -> str:
        """Either way the whole file is unpacked, so a flood is refused before hours go on parsing it."""
        if self.encoding:
            with self.open_bytes() as stream:
                while stream.read(CHUNK_BYTES):
                    pass
            return self.encoding
        content = self.read_bytes()
        if (encoding := encoding_of(content)) is None:
            raise SteadyTopicsError(
                f"{self.name} is not text. Save it as CSV, JSON Lines or plain text, or give its --encoding."
            )
        if not content.isascii() and not encoding.lower().startswith("utf"):
            log.warning("Reading %s as %s; if letters look wrong, give --encoding.", self.name, encoding)
        return encoding

    @contextmanager
    def open_text(self) -> Iterator[io.TextIOWrapper]:
        encoding = self._codec
        try:
            with self.open_bytes(ahead=True) as stream:
                yield io.TextIOWrapper(stream, encoding)
        except UnicodeError as error:
            raise SteadyTopicsError(
                f"{self.name}, line {self._undecodable_line()} is not {encoding}. "
                "Mend that line, or name the file's encoding, as in --encoding cp1252."
            ) from error

    def _undecodable_line(self) -> int:
        content = self.read_bytes()
        try:
            content.decode(self._codec)
        except UnicodeDecodeError as error:
            content = error.object[: error.start]
        return io.StringIO(content.decode(self._codec), newline=None).read().count("\n") + 1

    def read_bytes(self) -> bytes:
        content = io.BytesIO()  # It grows in place, where joining the chunks would need twice the memory.
        with self.open_bytes() as stream:
            shutil.copyfileobj(stream, content, CHUNK_BYTES)
        return content.getvalue()

    def head(self, size: int) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(size)

    def read_text(self, limit: int = limits.DOCUMENT_CHARACTERS, complaint: str = limits.TOO_LONG) -> str:
        with self.open_text() as stream:
            text = stream.read(limit + 1)
        if len(text) > limit:
            raise SteadyTopicsError(f"{self.name} {complaint}")
        return text.removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        with self.open_text() as stream:
            while line := stream.readline(limits.DOCUMENT_CHARACTERS + 1):
                if len(line) > limits.DOCUMENT_CHARACTERS:
                    raise SteadyTopicsError(f"A line of {self.name} {limits.TOO_LONG}")
                yield line.removeprefix("\ufeff")  # Files joined end to end keep their byte-order marks.

    @contextmanager
    def open_zip(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                self.check_unpacked(sum(member.file_size for member in archive.infolist()))
                yield archive
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, RuntimeError) as error:
            raise self.unreadable(error) from error

    def check_unpacked(self, size: int) -> None:
        if size > limits.UNPACKED_BYTES and size > limits.UNPACKED_RATIO * self.path.stat().st_size:
            raise SteadyTopicsError(
                f"{self.name} unpacks to over {limits.UNPACKED_RATIO} times its size, past the limit. "
                "If it is sound, unpack it or save it as CSV first."
            )

    def needs_extra(self, kind: str, extra: str) -> SteadyTopicsError:
        return SteadyTopicsError(f"{self.name} is {kind}. To read it: pip install 'steadytopics[{extra}]'")

    def unreadable(self, cause: object) -> SteadyTopicsError:
        summary = str(cause).strip().partition("\n")[0].rstrip(".")
        return SteadyTopicsError(f"Cannot read {self.name}: {summary}. Check the file, or save it again.")


class _Metered(io.RawIOBase):
    """A decompressing stream that stops at the limit."""

    def __init__(self, stream: Any, file: File) -> None:
        self._stream, self._file, self._size = stream, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except Exception as error:  # Each decompressor has an error class of its own.
            raise self._file.unreadable(error) from error
        self._size += size
        self._file.check_unpacked(self._size)
        return size
