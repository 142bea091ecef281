"""A model that has no file of its own: newly fitted, loaded, copied, or being tried out."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager

from steadytopics.output.access import Access
from steadytopics.store.file import SCHEMA, Database


class PrivateFile(Database):
    """SQLite's temporary database. It has no name on disk, so nothing is left however the process ends.

    Only the connection that made it can reach it. Threads share that one, and writers take turns.
    """

    def __init__(self, name: str, access: Access) -> None:
        super().__init__(name)
        self._access = access
        self._connect()

    @classmethod
    def empty(cls) -> "PrivateFile":
        file = cls("the model", Access())
        with file._connected() as connection:
            connection.executescript(SCHEMA)
        return file

    @classmethod
    def copy_of(cls, other: Database) -> "PrivateFile":
        file = cls(other.name, other.access)
        with file._connected() as connection:
            other.back_up(connection)
        return file

    @classmethod
    def from_bytes(cls, name: str, access: Access, content: bytes) -> "PrivateFile":
        file = cls(name, access)
        with closing(sqlite3.connect(":memory:")) as memory, file._connected() as connection:
            memory.deserialize(content)
            memory.backup(connection)
        return file

    def to_bytes(self) -> bytes:
        with self._between_changes() as connection:
            return connection.serialize()

    @property
    def access(self) -> Access:
        return self._access

    def restrict(self, access: Access) -> None:
        self._access &= access

    def _connect(self) -> None:
        # Threads that share a connection must not share its prepared statements.
        self._connection = sqlite3.connect(
            "", isolation_level=None, check_same_thread=False, cached_statements=0
        )
        self._process, self._turn = os.getpid(), threading.RLock()
        weakref.finalize(self, self._connection.close).atexit = False

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._explaining():
            if self._process != os.getpid():  # A forked child must not write in its parent's database.
                inherited = self._connection
                self._connect()
                inherited.backup(self._connection)
            yield self._connection

    @contextmanager
    def _between_changes(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection, self._turn:
            yield connection

    _for_writing = _between_changes
