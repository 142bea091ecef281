"""A Markov chain over the topic assignments of some documents, wherever they are kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from steadytopics.inference.block import Block
from steadytopics.inference.guide import Guide
from steadytopics.inference.kernels import over_rows
from steadytopics.inference.priors import Evidence, Priors, Tally
from steadytopics.inference.tokens import Tokens


class Blocks(Protocol):
    """The seam between one machine and several: one `Block` here, or one on each of a cluster's workers."""

    word_topic: np.ndarray

    def sweep(self, priors: Priors, clock: int) -> None: ...

    def each(self, function: Callable[..., Any], *rows: np.ndarray) -> list[Any]:
        """`function(block, ...)` of each block in order, given its documents' share of each of `rows`."""

    def tokens(self) -> Tokens:
        """The documents, with the topics that their tokens have now."""


Placement = Callable[[Tokens, np.ndarray], Blocks]
_placement: ContextVar[Placement] = ContextVar("placement", default=Block)


@contextmanager
def placing(placement: Placement) -> Iterator[None]:
    """Keep the documents of chains started in this context wherever `placement` puts them."""
    token = _placement.set(placement)
    try:
        yield
    finally:
        _placement.reset(token)


class Chain:
    """Samples `tokens`, against word-topic counts that may also include tokens held fixed."""

    def __init__(
        self, tokens: Tokens, word_topic: np.ndarray, priors: Priors, clock: int, guide: Guide | None = None
    ) -> None:
        self.priors = priors
        self.clock = clock  # Numbers the sweeps, and so picks their random numbers.
        self.blocks = _placement.get()(tokens, word_topic)
        if guide:
            self.blocks.each(partial(Block.set_guide, guide=guide))
        self._lengths = Tally.of(tokens.lengths[:, None])

    @property
    def word_topic(self) -> np.ndarray:
        return self.blocks.word_topic

    def sweep(self) -> None:
        self.blocks.sweep(self.priors, self.clock)
        self.clock += 1

    def set_pull(self, pull: np.ndarray) -> None:
        """Add `pull`, (documents, topics) float32, to each document's prior from now on."""
        self.blocks.each(Block.set_pull, pull)

    def document_topic(self) -> np.ndarray:
        return np.concatenate(self.blocks.each(Block.document_topic))

    def evidence(self) -> Evidence:
        def tally(first: int, last: int) -> Tally:
            return Tally.of(self.word_topic[first:last])

        words, topics = self.word_topic.shape
        cells = Tally.merged(over_rows(tally, np.arange(words + 1) * topics))
        sizes = np.bincount(cells.columns, cells.counts * cells.cells).astype(np.int64)
        return Evidence(
            Tally.merged(self.blocks.each(Block.tally)),
            self._lengths,
            Tally.merged([replace(cells, columns=0 * cells.columns)]),  # One beta serves every topic.
            Tally.of(sizes[:, None]),
            words,
        )

    def tokens(self) -> Tokens:
        return self.blocks.tokens()
