"""Tokens and the sampler's blocks on workers, which exchange only changes in the word-topic counts."""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from distributed import Client
from scipy.sparse import csr_array

from steadytopics.inference.block import Block
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, joined
from steadytopics.inference.workers import Shards, Slot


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


class RemoteTokens(Tokens):
    """Tokens that stay in `shards`, as `slot.tokens`. What a fit needs runs there; the rest fetches them."""

    shards: Shards

    def __init__(
        self, shards: Shards, lengths: np.ndarray, keys: np.ndarray, sizes: np.ndarray, embeddings: np.ndarray
    ) -> None:
        vars(self).update(shards=shards, lengths=lengths, keys=keys, sizes=sizes, embeddings=embeddings)

    @property
    def counts(self) -> csr_array:
        return self._fetched.counts

    @property
    def topics(self) -> np.ndarray:
        return self._fetched.topics

    def mapped(self, function: Callable[[Tokens], Tokens]) -> "RemoteTokens":
        return self.replaced(lambda slot: function(slot.tokens))

    def replaced(self, make: Callable[[Slot], Tokens]) -> "RemoteTokens":
        """The workers drop the old tokens, so this object is of no further use."""
        self.shards.run(lambda *_: lambda slot: setattr(slot, "tokens", make(slot)))
        return RemoteTokens(self.shards, self.lengths, self.keys, self.sizes, self.embeddings)

    def with_embeddings(self, embeddings: np.ndarray) -> "RemoteTokens":
        self.shards.run(lambda first, last: partial(_embed, embeddings[first:last]))
        return RemoteTokens(self.shards, self.lengths, self.keys, self.sizes, embeddings)

    def stacked(self, function: Callable[[Tokens], np.ndarray]) -> np.ndarray:
        return np.concatenate(self.shards.run(lambda *_: lambda slot: function(slot.tokens)))

    def word_topic(self, topic_count: int) -> np.ndarray:
        return reduce(np.add, self.shards.run(lambda *_: lambda slot: slot.tokens.word_topic(topic_count)))

    def take(self, rows: np.ndarray) -> Tokens:
        ascending, places = np.unique(rows, return_inverse=True)

        def step(first: int, last: int) -> Callable[[Slot], Tokens]:
            own = ascending[(ascending >= first) & (ascending < last)] - first
            return lambda slot: slot.tokens.take(own)

        return joined(self.shards.run(step)).take(places)

    @cached_property
    def _fetched(self) -> Tokens:
        return self.take(np.arange(len(self)))


class RemoteBlocks:
    """A `Block` on each worker, as `slot.block`. Tokens that are not there yet are sent."""

    def __init__(self, client: Client, tokens: Tokens, word_topic: np.ndarray) -> None:
        self.word_topic = word_topic.astype(np.int32)
        self._tokens, self._change = tokens, Change.of(word_topic[:0])
        if isinstance(tokens, RemoteTokens):
            self._shards = tokens.shards
        else:
            self._shards = Shards(client, tokens.offsets)
            self._shards.run(lambda *ends: partial(_keep, tokens.take(np.arange(*ends))))
        self._shards.run(lambda *_: partial(_build, word_topic))

    def sweep(self, priors: Priors, clock: int) -> None:
        step, total = partial(_swept, self._change, priors, clock), np.zeros_like(self.word_topic)
        for change in self._shards.run(lambda *_: step):
            change.add_to(total)
        self.word_topic += total
        self._change = Change.of(total)

    def each(self, function: Callable[..., Any], *rows: np.ndarray) -> list[Any]:
        return self._shards.run(
            lambda first, last: partial(_applied, function, [a[first:last] for a in rows])
        )

    def tokens(self) -> Tokens:
        if isinstance(self._tokens, RemoteTokens):
            return self._tokens.replaced(lambda slot: slot.block.tokens())
        return self._tokens.assigned(np.concatenate(self.each(lambda block: block.tokens().topics)))


# The rest runs on workers.


def _keep(tokens: Tokens, slot: Slot) -> None:
    slot.tokens = tokens


def _embed(embeddings: np.ndarray, slot: Slot) -> None:
    slot.tokens = slot.tokens.with_embeddings(embeddings)


def _build(word_topic: np.ndarray, slot: Slot) -> None:
    slot.block = Block(slot.tokens, word_topic)


def _applied(function: Callable[..., Any], rows: list[np.ndarray], slot: Slot) -> Any:
    return function(slot.block, *rows)


def _swept(everyones: Change, priors: Priors, clock: int, slot: Slot) -> Change:
    """The block's own change is taken back, because it returns in the next sweep's `everyones`."""
    block = slot.block
    block.add(everyones.add_to(np.zeros(block.word_topic.shape, np.int32)))
    before = block.word_topic.copy()
    block.sweep(priors, clock)
    own = block.word_topic - before
    block.add(-own)
    return Change.of(own)
