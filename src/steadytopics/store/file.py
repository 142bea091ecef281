"""The SQLite database: checked parts, version records, texts, and all-or-nothing changes.

docs/format.md describes the layout.
"""

import re
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path, PurePath

import xxhash

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.access import Access
from steadytopics.output.files import replacing
from steadytopics.progress import log

FORMAT = 2
APPLICATION_ID = 0x53544F50
WRITER_PATIENCE = 5  # Seconds to wait for another writer.
READER_PATIENCE = 120  # Readers wait only while a change is being written out.

SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE versions (number INTEGER PRIMARY KEY, part TEXT NOT NULL);
CREATE TABLE findings (name TEXT PRIMARY KEY, part TEXT NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE texts (key INTEGER PRIMARY KEY, title TEXT NOT NULL, text TEXT NOT NULL);
"""


class Unwritable(SteadyTopicsError):
    """The file is read-only, or someone else is changing it."""


class _Unreadable(SteadyTopicsError):
    """The file is damaged, or is no model at all."""


def part_name(data: bytes) -> str:
    """A part is named by its hash, which both checks it and lets versions share it."""
    return xxhash.xxh3_128_hexdigest(data)


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI. A Windows network path goes whole after an empty one."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


class Database(ABC):
    """A model's versions, wherever they are kept. It can be shared by threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._writing = threading.local()

    @property
    @abstractmethod
    def access(self) -> Access:
        """Who may read a copy."""

    @abstractmethod
    def restrict(self, access: Access) -> None:
        """Be no more open than `access` from now on."""

    @abstractmethod
    def _connected(self) -> AbstractContextManager[sqlite3.Connection]: ...

    @abstractmethod
    def _for_writing(self) -> AbstractContextManager[sqlite3.Connection]: ...

    def _between_changes(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._connected()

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
        with self._for_writing() as connection, connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")  # Fails now if it is read-only.
            connection.execute(f"PRAGMA busy_timeout = {READER_PATIENCE * 1000}")
            self._writing.connection, earlier_changes = connection, connection.total_changes
            try:
                yield connection
            finally:
                self._writing.connection = None
            if connection.total_changes == earlier_changes:  # Leave the very bytes alone.
                connection.rollback()

    def vacuum(self) -> None:
        with self._between_changes() as connection:
            connection.execute("VACUUM")

    def back_up(self, target: sqlite3.Connection) -> None:
        with self._between_changes() as source:
            source.backup(target)

    def copy_to(self, path: Path) -> None:
        """Replace whatever is at `path` in one step."""
        path = path.resolve()
        with replacing(path, self.access) as draft:
            with ModelFile(draft, str(path))._connected() as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                self.back_up(copy)
            if path.exists():
                # Taking the lock waits for a writer, and finishes off one that was killed.
                with suppress(_Unreadable), ModelFile(path)._for_writing() as old:
                    old.execute("BEGIN IMMEDIATE")
            Path(f"{path}-journal").unlink(missing_ok=True)

    def _not_a_model(self) -> SteadyTopicsError:
        return _Unreadable(f"{self.name} is not a steadytopics model. Give a file that fit has made.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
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


class ModelFile(Database):
    """Every operation opens its own connection, and so finds the file as it is now."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        super().__init__(name or str(path))
        self.path = path.absolute()

    @classmethod
    def open(cls, path: Path) -> "ModelFile":
        if not path.is_file():
            raise SteadyTopicsError(f"There is no model at {path}. Check the path, or make one with fit.")
        file = cls(path)
        file._check()
        return file

    @property
    def access(self) -> Access:
        return Access.of([self.path])

    def restrict(self, access: Access) -> None:
        try:
            if access.restrict(self.path):
                log.warning("%s is now closed to the accounts that cannot read the input.", self.name)
        except OSError:
            raise Unwritable(
                f"{self.name} is open to accounts that cannot read the input, and you cannot close it. "
                "Change the permissions of one or the other."
            ) from None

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

    @contextmanager
    def _connected(self, patience: int = READER_PATIENCE) -> Iterator[sqlite3.Connection]:
        """SQLite reads a write-protected file even in mode rw, which lets readers undo a killed change."""
        uri = f"{sqlite_uri(self.path)}?mode=rw"
        with self._explaining():
            connection = sqlite3.connect(
                uri, uri=True, timeout=patience, isolation_level=None, check_same_thread=False
            )
            with closing(connection):
                yield connection

    @contextmanager
    def _for_writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(WRITER_PATIENCE) as connection:
            connection.execute("PRAGMA cache_size = -262144")  # Readers go on until this fills.
            connection.execute("PRAGMA synchronous = FULL")
            yield connection
