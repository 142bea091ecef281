"""How long jobs speak: messages go to `log`, and progress to whoever is `watching`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int | None], None]

log = logging.getLogger("steadytopics")
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Call `watcher(stage, done, total)` as work in this context advances; `total` may be None."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def advance(stage: str, done: int = 0, total: int | None = None) -> None:
    """Report that `done` of `total` steps of `stage` are finished."""
    if watcher := _watcher.get():
        watcher(stage, done, total)
