"""Who besides its owner may use a file. What is made from an input is no more open than that input."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_OWNER = 0o700


@dataclass(frozen=True)
class Access:
    """The most that may be allowed: a POSIX mode's three bits for others, and for each input's group."""

    limits: frozenset[tuple[int, int]] = frozenset()  # (group id, mode)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Access":
        """What these files, and the files in these folders, allow. A pipe's mode says nothing of its text."""
        inside = (found for path in paths for found in (path, *(path.rglob("*") if path.is_dir() else ())))
        statuses = (path.stat() for path in inside if path.is_file() or path.is_dir())
        return cls(frozenset((status.st_gid, stat.S_IMODE(status.st_mode)) for status in statuses))

    def __and__(self, other: "Access") -> "Access":
        return Access(self.limits | other.limits)

    def restrict(self, path: Path) -> bool:
        """Take from `path` whatever is not allowed, and say whether there was any."""
        status = path.stat()
        mode = allowed = stat.S_IMODE(status.st_mode)
        for group, limit in self.limits:
            others = limit & 0o7
            # To an input of another group, the members of this file's group are just others.
            allowed &= _OWNER | (limit & 0o70 if group == status.st_gid else others << 3) | others
        if allowed == mode or os.name != "posix":
            return False
        path.chmod(allowed)
        return True
