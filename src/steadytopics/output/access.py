"""Who besides its owner may use a file. What is made from an input is no more open than that input."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Access:
    """The most that may be allowed: each input's POSIX group and mode."""

    limits: frozenset[tuple[int, int]] = frozenset()

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Access":
        """What these files, and the files in these folders, allow. A pipe's mode says nothing of its text."""
        paths = [Path("/dev/stdin") if str(path) == "-" else path.expanduser() for path in paths]
        inside = (found for path in paths for found in (path, *(path.rglob("*") if path.is_dir() else ())))
        statuses = (path.stat() for path in inside if path.is_file() or path.is_dir())
        return cls(frozenset((status.st_gid, stat.S_IMODE(status.st_mode)) for status in statuses))

    def __and__(self, other: "Access") -> "Access":
        return Access(self.limits | other.limits)

    def restrict(self, path: Path) -> bool:
        """Close `path` to whoever cannot read an input, and say whether it had been open to them."""
        status = path.stat()
        mode = allowed = stat.S_IMODE(status.st_mode)
        for group, limit in self.limits:
            if not limit & stat.S_IROTH:
                allowed &= ~stat.S_IRWXO
            # To an input of another group, the members of this file's group are just others.
            if not limit & (stat.S_IRGRP if group == status.st_gid else stat.S_IROTH):
                allowed &= ~stat.S_IRWXG
        if allowed == mode or os.name != "posix":
            return False
        path.chmod(allowed)
        return True
