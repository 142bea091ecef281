"""Blocks of documents on Dask workers, which exchange only changes in the word-topic counts.

Every step is deterministic. So when a worker is lost, its block is built again on another, and the
steps so far are replayed there.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import dask
import numpy as np
from distributed import Client, Future, KilledWorker, get_worker

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.block import Block
from steadytopics.inference.kernels import using_threads
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens
from steadytopics.progress import log

PATIENCE = 60  # Seconds to wait when there is no worker at all.
MOST_REBUILDS = 5  # Of one block within one step.


class Change(NamedTuple):
    """The cells of a (words, topics) table that are not zero, in the narrowest types that hold them."""

    gaps: np.ndarray
    amounts: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> "Change":
        cells = np.flatnonzero(table)
        gaps, amounts = np.diff(cells, prepend=0), table.ravel()[cells]
        signed = np.min_scalar_type(-1 - np.abs(amounts).max(initial=0))
        return cls(gaps.astype(np.min_scalar_type(gaps.max(initial=0))), amounts.astype(signed))

    def add_to(self, table: np.ndarray) -> np.ndarray:
        table.ravel()[np.cumsum(self.gaps, dtype=np.int64)] += self.amounts
        return table


class WorkerBlocks:
    def __init__(self, client: Client, tokens: Tokens, word_topic: np.ndarray) -> None:
        self.word_topic = word_topic.astype(np.int32)
        self._client, self._change = client, Change.of(word_topic[:0])
        self._homes = _addresses(client)
        even = np.linspace(0, tokens.offsets[-1], len(self._homes) + 1)[1:-1]
        self._rows = list(pairwise([0, *np.searchsorted(tokens.offsets, even), len(tokens)]))
        self._slots = [self._submit(block, _Slot) for block in range(len(self._rows))]
        # Each step gives the function for the block of some rows. Its arguments are cut only when needed.
        self._steps: list[Callable[[int, int], Callable[..., Any]]] = []
        self._run(lambda *ends: partial(_built, tokens.take(np.arange(*ends)), word_topic))

    def sweep(self, priors: Priors, clock: int) -> None:
        step, total = partial(_swept, self._change, priors, clock), np.zeros_like(self.word_topic)
        for change in self._run(lambda *_: step):
            change.add_to(total)
        self.word_topic += total
        self._change = Change.of(total)

    def each(self, function: Callable[..., Any], *rows: np.ndarray) -> list[Any]:
        return self._run(lambda first, last: partial(_applied, function, [a[first:last] for a in rows]))

    def _run(self, step: Callable[[int, int], Callable[..., Any]]) -> list[Any]:
        self._steps.append(step)
        started = [self._start(block, len(self._steps) - 1) for block in range(len(self._rows))]
        return [self._finish(block, future) for block, future in enumerate(started)]

    def _start(self, block: int, number: int) -> Future:
        function = self._steps[number](*self._rows[block])
        return self._submit(block, partial(_take_step, number, function), self._slots[block])

    def _finish(self, block: int, future: Future) -> Any:
        result = self._result(future)
        for _ in range(MOST_REBUILDS):
            if result is not _Lost:
                return result
            log.warning("A worker was lost. Redoing its share on another.")
            self._homes[block] = min(_addresses(self._client), key=self._homes.count)
            self._slots[block] = self._submit(block, _Slot)
            for number in range(len(self._steps)):
                if (result := self._result(self._start(block, number))) is _Lost:
                    break
        raise SteadyTopicsError("Workers keep dying. Give them more memory, or add more of them.")

    def _result(self, future: Future) -> Any:
        while True:
            try:
                return future.result(timeout=5)
            except KilledWorker:
                return _Lost
            except TimeoutError:
                _addresses(self._client)

    def _submit(self, block: int, function: Callable[..., Any], *futures: Future) -> Future:
        # Without `allow_other_workers`, a task for a dead worker would wait for ever.
        place = {"workers": [self._homes[block]], "allow_other_workers": True}
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self._client.submit(function, *futures, pure=False, **place)


def connect(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise SteadyTopicsError(
            f"No Dask scheduler answers at {address}. Start one, and give an address like tcp://host:8786."
        ) from None


def _addresses(client: Client) -> list[str]:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise SteadyTopicsError("The Dask scheduler has no workers. Start some, and try again.") from None
    return sorted(client.nthreads()) or _addresses(client)


# The rest runs on workers.


class _Lost:
    """The answer of a worker that does not have the block as it should be."""


class _Slot:
    """Where a worker keeps a block. Dask frees it with its future, and any copy that Dask makes is empty."""

    block: Block
    steps = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Slot, ()


def _take_step(number: int, function: Callable[[_Slot], Any], slot: _Slot) -> Any:
    if slot.steps != number:
        return _Lost
    slot.steps += 1
    with using_threads(get_worker().state.nthreads):
        return function(slot)


def _built(tokens: Tokens, word_topic: np.ndarray, slot: _Slot) -> None:
    slot.block = Block(tokens, word_topic)


def _applied(function: Callable[..., Any], rows: list[np.ndarray], slot: _Slot) -> Any:
    return function(slot.block, *rows)


def _swept(everyones: Change, priors: Priors, clock: int, slot: _Slot) -> Change:
    """The block's own change is taken back, because it returns in the next sweep's `everyones`."""
    block = slot.block
    block.add(everyones.add_to(np.zeros(block.word_topic.shape, np.int32)))
    before = block.word_topic.copy()
    block.sweep(priors, clock)
    own = block.word_topic - before
    block.add(-own)
    return Change.of(own)
