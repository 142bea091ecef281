"""Texts that are written once and streamed many times, on disk when there are many."""

import weakref
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO

import polars as pl

from steadytopics.errors import SteadyTopicsError

MEMORY_BYTES = 64 << 20


class Spool:
    def __init__(self) -> None:
        self._held: list[pl.Series] = []
        self._bytes = 0
        self.starts = [0]  # Each batch's first row, and then the number of rows.
        self._file: IO[bytes] | None = None
        self._extents: list[tuple[int, int]] = []
        self._lock = Lock()  # Readers share the file's position.

    def append(self, texts: pl.Series) -> None:
        self.starts.append(self.starts[-1] + len(texts))
        self._bytes += int(texts.estimated_size())
        if self._bytes <= MEMORY_BYTES:
            self._held.append(texts)
            return
        try:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115 (closed with the spool)
                weakref.finalize(self, self._file.close)
            start = self._file.tell()
            size = self._file.write(texts.to_frame().write_ipc(None).getbuffer())
            self._file.flush()
        except OSError as error:
            raise SteadyTopicsError(
                f"Cannot keep the texts in {gettempdir()}: {error.strerror}. Free some space, or set TMPDIR."
            ) from error
        self._extents.append((start, size))

    def batch(self, number: int) -> pl.Series:
        if self._file is None or number < len(self._held):
            return self._held[number]
        start, size = self._extents[number - len(self._held)]
        with self._lock:
            self._file.seek(start)
            content = self._file.read(size)
        return pl.read_ipc(content).to_series()
