"""The SQLite file: checked parts, version records, texts, and all-or-nothing changes.

docs/format.md describes the layout. Every operation opens its own connection, so a `ModelFile` can be
shared by threads and survives a fork.
"""

import os
import secrets
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

import xxhash

from steadytopics.errors import SteadyTopicsError

FORMAT = 2
APPLICATION_ID = 0x53544F50
WRITER_PATIENCE = 5  # Seconds to wait for another writer.
READER_PATIENCE = 120  # Readers wait only while a change is being written out.

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE versions (number INTEGER PRIMARY KEY, part TEXT NOT NULL);
CREATE TABLE findings (name TEXT PRIMARY KEY, part TEXT NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE texts (key INTEGER PRIMARY KEY, title TEXT NOT NULL, text TEXT NOT NULL);
CREATE VIRTUAL TABLE search USING fts5(title, text, content=texts, content_rowid=key);
INSERT INTO search (search, rank) VALUES ('hashsize', 32000000);
"""


class Unwritable(SteadyTopicsError):
    """The file is read-only, or someone else is changing it."""


class _Unreadable(SteadyTopicsError):
    """The file is damaged, or is no model at all."""


def part_name(data: bytes) -> str:
    """A part is named by its hash, which both checks it and lets versions share it."""
    return xxhash.xxh3_128_hexdigest(data)


def _discard(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's file alone.
        shutil.rmtree(folder, ignore_errors=True)


class ModelFile:
    def __init__(self, path: Path, *, copy_on_write: bool = False) -> None:
        """With `copy_on_write`, the first change moves to a private copy and `path` stays as it is."""
        self.path = path.absolute()
        self.name = str(path)
        self._copy_on_write = copy_on_write
        self._private = False
        self._writing = threading.local()

    @classmethod
    def open(cls, path: Path, *, copy_on_write: bool = False) -> "ModelFile":
        if not path.is_file():
            raise SteadyTopicsError(f"There is no model at {path}. Check the path, or make one with fit.")
        file = cls(path, copy_on_write=copy_on_write)
        file._check()
        return file

    @classmethod
    def private(cls) -> "ModelFile":
        """An empty file that lasts as long as this object."""
        file = cls(Path("the model"))
        file.path, file._private = file._private_path(), True
        with file._connected("rwc") as connection:
            connection.executescript(_SCHEMA)
        return file

    def private_copy(self) -> "ModelFile":
        """The same contents, for changes that this file will never see."""
        copy = ModelFile(self.path, copy_on_write=True)
        copy.name = self.name
        copy._detach()
        return copy

    def damaged(self, detail: str) -> SteadyTopicsError:
        return _Unreadable(f"{self.name} is damaged ({detail}). Restore it from a copy, or fit again.")

    def rows(self, query: str, *values: object) -> list[tuple]:
        # A second connection would be locked out by this thread's own change.
        own = getattr(self._writing, "connection", None)
        with nullcontext(own) if own else self._connected() as connection:
            return connection.execute(query, values).fetchall()

    def part(self, name: str) -> bytes:
        found = self.rows("SELECT data FROM parts WHERE name = ?", name)
        if not found:
            raise SteadyTopicsError(
                f"Part of {self.name} is missing. If it was just pruned or replaced, open it again; "
                "otherwise it is damaged, so restore it from a copy."
            )
        if not isinstance(found[0][0], bytes) or part_name(found[0][0]) != name:
            raise self.damaged("a part fails its checksum")
        return found[0][0]

    def versions(self) -> dict[int, str]:
        """The name of each version's record, oldest first."""
        return dict(self.rows("SELECT number, part FROM versions ORDER BY number"))

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which keeps other writers out from its start."""
        self._detach()
        with self._connected(patience=WRITER_PATIENCE) as connection:
            connection.execute("PRAGMA cache_size = -262144")  # Readers go on until this fills.
            connection.execute(f"PRAGMA synchronous = {'OFF' if self._private else 'FULL'}")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"PRAGMA user_version = {FORMAT}")  # Fails now if the file is read-only.
            connection.execute(f"PRAGMA busy_timeout = {READER_PATIENCE * 1000}")
            self._writing.connection = connection
            try:
                yield connection
            finally:
                self._writing.connection = None
            connection.execute("COMMIT")

    def copy_to(self, path: Path) -> None:
        """Replace whatever is at `path` in one step."""
        path = path.resolve()
        draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
        try:
            self._back_up(ModelFile(draft), str(path))
            if path.exists():
                shutil.copymode(path, draft)
                # Taking the lock waits for a writer, and finishes off one that was killed.
                with suppress(_Unreadable), ModelFile(path)._connected(patience=WRITER_PATIENCE) as old:
                    old.execute("BEGIN IMMEDIATE")
            Path(f"{path}-journal").unlink(missing_ok=True)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _back_up(self, target: "ModelFile", name: str) -> None:
        target.name = name
        with self._connected() as source, target._connected("rwc") as destination:
            destination.execute("PRAGMA journal_mode = OFF")
            source.backup(destination)

    def _detach(self) -> None:
        if self._copy_on_write:
            path = self._private_path()
            self._back_up(ModelFile(path), self.name)
            self.path, self._copy_on_write, self._private = path, False, True

    def _private_path(self) -> Path:
        folder = tempfile.mkdtemp(prefix="steadytopics-")
        weakref.finalize(self, _discard, folder, os.getpid())
        return Path(folder, "model.topics")

    def _check(self) -> None:
        [(application, version, pages, page_size)] = self.rows(
            "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_count, pragma_page_size"
        )
        if application != APPLICATION_ID:
            raise self._not_a_model()
        if version > FORMAT:
            raise SteadyTopicsError(
                f"{self.name} has format {version}, and this release reads up to {FORMAT}. "
                "Upgrade steadytopics."
            )
        if self.path.stat().st_size < pages * page_size:
            raise self.damaged("it is cut short")

    def _not_a_model(self) -> SteadyTopicsError:
        return _Unreadable(f"{self.name} is not a steadytopics model. Give a file that fit has made.")

    @contextmanager
    def _connected(self, mode: str = "rw", patience: int = READER_PATIENCE) -> Iterator[sqlite3.Connection]:
        """SQLite reads a write-protected file even in mode rw, which lets readers undo a killed change."""
        try:
            connection = sqlite3.connect(
                f"{self.path.as_uri()}?mode={mode}",
                uri=True,
                timeout=patience,
                isolation_level=None,
                check_same_thread=False,
            )
            with closing(connection):
                yield connection
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.Error) -> SteadyTopicsError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return Unwritable(f"Something else is changing {self.name}. Try again when it has finished.")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                return Unwritable(f"{self.name} or its folder is read-only. Change a copy of it instead.")
            case sqlite3.SQLITE_CANTOPEN:
                return Unwritable(f"Cannot open {self.name}. Check that its folder exists and is yours.")
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return SteadyTopicsError(
                    f"The disk is full or failing, so {self.name} was left as it was. Free some space."
                )
            case sqlite3.SQLITE_NOTADB:
                return self._not_a_model()
        return self.damaged(str(error))
