"""Failing at once in a forked child, where Polars would wait for ever for threads that were left behind."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from steadytopics.errors import SteadyTopicsError

_THREADS = Path("/proc/self/task")
_POLARS_THREAD = re.compile(r"polars-\d|async-executor|tokio")
_had_threads = _lost_threads = False


def refuse_if_forked() -> None:
    if _lost_threads:
        raise SteadyTopicsError(
            "This process was forked from one that had used Polars, so it would hang. Start workers with "
            "multiprocessing.get_context('spawn'), and hand them the model or its path."
        )


def _before_fork() -> None:
    global _had_threads
    if "polars" in sys.modules and not _had_threads:
        # Only Linux names a process's threads. Elsewhere, assume the worst.
        _had_threads = not _THREADS.exists() or any(map(_is_of_polars, _THREADS.iterdir()))


def _is_of_polars(thread: Path) -> bool:
    with suppress(OSError):  # It has just ended.
        return bool(_POLARS_THREAD.match((thread / "comm").read_text(errors="replace")))
    return False


def _in_child() -> None:
    global _lost_threads
    _lost_threads = _had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
