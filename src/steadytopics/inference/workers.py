"""Shards of a collection on Dask workers, which outlive the loss of any worker.

Every step is deterministic. So when a worker is lost, its shard is built again on another, by replaying
the steps so far.
"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import dask
import numpy as np
from distributed import Client, Future, KilledWorker, get_worker

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.kernels import even_ranges, using_threads
from steadytopics.progress import log

PATIENCE = 60  # Seconds to wait when there is no worker at all.
MOST_REBUILDS = 5  # Of one shard within one step.


class Slot(SimpleNamespace):
    """Where a worker keeps a shard. Dask frees it with its future, and any copy that Dask makes is empty."""

    steps = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Slot, ()


# Given a shard's first and last rows, what to do with its slot. Arguments are cut only when needed.
Step = Callable[[int, int], Callable[[Slot], Any]]


class Shards:
    """A range of rows for each worker."""

    def __init__(self, client: Client, offsets: np.ndarray) -> None:
        self._client, self._homes = client, _addresses(client)
        self.rows = even_ranges(offsets, len(self._homes))
        self._slots = [self._submit(shard, Slot) for shard in range(len(self.rows))]
        self._steps: list[Step] = []

    def run(self, step: Step) -> list[Any]:
        """Each shard's answer, in order."""
        self._steps.append(step)
        started = [self._start(shard, len(self._steps) - 1) for shard in range(len(self.rows))]
        return [self._finish(shard, future) for shard, future in enumerate(started)]

    def _start(self, shard: int, number: int) -> Future:
        function = self._steps[number](*self.rows[shard])
        return self._submit(shard, partial(_take_step, number, function), self._slots[shard])

    def _finish(self, shard: int, future: Future) -> Any:
        result = self._result(future)
        for _ in range(MOST_REBUILDS):
            if result is not _Lost:
                return result
            log.warning("A worker was lost. Redoing its share on another.")
            self._homes[shard] = min(_addresses(self._client), key=self._homes.count)
            self._slots[shard] = self._submit(shard, Slot)
            for number in range(len(self._steps)):
                if (result := self._result(self._start(shard, number))) is _Lost:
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

    def _submit(self, shard: int, function: Callable[..., Any], *futures: Future) -> Future:
        # Without `allow_other_workers`, a task for a dead worker would wait for ever.
        place = {"workers": [self._homes[shard]], "allow_other_workers": True}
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
    """The answer of a worker that does not have the shard as it should be."""


def _take_step(number: int, function: Callable[[Slot], Any], slot: Slot) -> Any:
    if slot.steps != number:
        return _Lost
    slot.steps += 1
    with using_threads(get_worker().state.nthreads):
        return function(slot)
