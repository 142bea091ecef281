"""How hot loops are compiled and spread over threads."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

from steadytopics.progress import log

Item = TypeVar("Item")
Result = TypeVar("Result")

# Numba's cache notices edits to a kernel's own file only, so the shared helpers go into its name.
_HELPERS = zlib.crc32(b"".join(Path(__file__).with_name(n).read_bytes() for n in ("lanes.py", "noise.py")))
_MIN_WORK_PER_THREAD = 20_000  # Below this many tokens, waking a thread costs more than it saves.
_RANGE_WORK = 400_000
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use and cache. Kernels are serial and release the GIL; see `in_parallel`."""
    function.__qualname__ += f"_{_HELPERS:08x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # Nowhere to write: compile in every process instead.
        compiled.enable_caching()
    return compiled


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("steadytopics"):
            self.given = True
            log.info("Compiling for this processor. This takes a few seconds, on first use only.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """Run kernels in this context on `threads` threads; None means one for each available core."""
    token = _threads.set(threads)
    try:
        yield
    finally:
        _threads.reset(token)


def thread_count() -> int:
    return _threads.get() or numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(threads, "steadytopics", initializer=_threads.set, initargs=(1,))


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. Calls nested inside `function` stay on their thread."""
    items = list(items)
    if thread_count() == 1 or len(items) < 2:
        return [function(item) for item in items]
    return list(_pool(os.getpid(), thread_count()).map(function, items))


def over_rows(function: Callable[[int, int], Result], offsets: np.ndarray) -> list[Result]:
    """`function(first, last)` over ranges of rows; row i costs `offsets[i + 1] - offsets[i]`."""
    work = int(offsets[-1])
    threads = min(thread_count(), work // _MIN_WORK_PER_THREAD)
    # Short ranges even out the threads' loads, keep scratch memory small and let Ctrl-C through promptly.
    parts = max(1, threads * (1 + work // _RANGE_WORK // max(threads, 1)))
    return in_parallel(lambda ends: function(*ends), even_ranges(offsets, parts))


def even_ranges(offsets: np.ndarray, parts: int) -> list[tuple[int, int]]:
    """`parts` ranges of rows, with about equal work in each."""
    start, work = int(offsets[0]), int(offsets[-1] - offsets[0])
    inner = np.searchsorted(offsets, start + np.arange(1, parts) * work // parts).tolist()
    return list(pairwise([0, *inner, len(offsets) - 1]))
