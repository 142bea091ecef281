"""Some documents laid out for the sampler, with their own copy of the word-topic counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from steadytopics.inference import sampler
from steadytopics.inference.guide import Guide, sampled_part
from steadytopics.inference.kernels import over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, padded
from steadytopics.inference.priors import Priors, Tally
from steadytopics.inference.tokens import Tokens, offsets_of, positions


class Block:
    """`word_topic` counts these tokens, and may also count tokens that are elsewhere."""

    def __init__(self, tokens: Tokens, word_topic: np.ndarray) -> None:
        words, topics = word_topic.shape
        self._tokens, self.lengths = tokens, tokens.lengths
        self.lean = np.zeros((0, topics), np.float32)  # Or (documents, topics), which mixtures count.
        self.pull = self.lean  # Or likewise, added to alpha: a part of the lean, and any hold.
        self._table = aligned_zeros(words + 1, padded(topics), np.int32)
        self._sizes = np.zeros(topics, np.int64)
        self.word_topic = self._table[1:, :topics]
        self.add(word_topic)

        # Documents of like length share a bundle, so little of it is padding.
        order = np.argsort(-tokens.lengths, kind="stable")
        offsets = offsets_of(tokens.lengths[order[::LANES]] * LANES)
        place = np.argsort(order)
        self._first_slots = offsets[place // LANES] + place % LANES
        lanes = np.pad(order, (0, -len(order) % LANES), mode="edge").reshape(-1, LANES)
        slots = offsets[-1]
        self._bundles = sampler.Bundles(
            offsets, np.zeros(slots, np.uint32), np.zeros(slots, np.uint16), lanes, tokens.keys[lanes]
        )

        def interleave(first: int, last: int) -> None:
            slots = self._slots(first, last)
            self._bundles.words[slots] = tokens.words(first, last) + 1
            self._bundles.topics[slots] = tokens.topics[tokens.offsets[first] : tokens.offsets[last]]

        over_rows(interleave, tokens.offsets)

    def add(self, change: np.ndarray) -> None:
        """Count tokens that have come or gone elsewhere; `change` is (words, topics)."""
        self.word_topic += change
        self._sizes += change.sum(axis=0)

    def sweep(self, priors: Priors, clock: int) -> None:
        bundles, table, alpha, beta = self._bundles, self._table, priors.alpha, priors.beta
        totals = self._sizes + beta * len(self.word_topic)

        def draw(first: int, last: int) -> np.ndarray:
            scratch = aligned_zeros(2 * table.shape[1] + 1, LANES, np.float32)
            moves = np.empty(bundles.offsets[last] - bundles.offsets[first] + 1, sampler.MOVE)
            moved = sampler.sweep(
                bundles, first, last, clock, table, totals, beta, alpha, self.pull, scratch, moves
            )
            return moves[:moved]

        for moves in over_rows(draw, bundles.offsets):
            sampler.apply_moves(moves, table, self._sizes)

    def each(self, function: Callable[..., Any], *rows: np.ndarray) -> list[Any]:
        return [function(self, *rows)]

    def in_pieces(self, function: Callable[[np.ndarray, np.ndarray], Any]) -> list[Any]:
        """`function(rows, document_topic[rows])` for some rows at a time, without the whole table."""

        def piece(first: int, last: int) -> Any:
            counts = np.zeros((last - first, LANES, len(self._sizes)), np.int32)
            sampler.count_document_topics(self._bundles, first, last, counts)
            rows = self._bundles.documents.ravel()[: len(self.lengths)][first * LANES : last * LANES]
            return function(rows, counts.reshape(-1, len(self._sizes))[: len(rows)])

        return over_rows(piece, self._bundles.offsets)

    def document_topic(self) -> np.ndarray:
        """(documents, topics) int32: how many tokens of each document are in each topic."""
        counts = np.zeros((len(self.lengths), len(self._sizes)), np.int32)
        self.in_pieces(counts.__setitem__)
        return counts

    def tally(self) -> Tally:
        return Tally.merged(self.in_pieces(lambda _, counts: Tally.of(counts)))

    def tokens(self) -> Tokens:
        topics = over_rows(lambda *ends: self._bundles.topics[self._slots(*ends)], self._tokens.offsets)
        return self._tokens.assigned(np.concatenate(topics))

    def set_guide(self, guide: Guide) -> None:
        self.lean = guide.lean(self._tokens.counts, self._tokens.embeddings)
        self.pull = self.felt_lean(slice(None))

    def felt_lean(self, rows: np.ndarray | slice) -> np.ndarray:
        """The part of `pull[rows]` that comes from the guide."""
        if not len(self.lean):
            return np.zeros((len(self.lengths[rows]), len(self._sizes)), np.float32)
        return self.lean[rows] * sampled_part(self.lean[rows], self.lengths[rows])

    def set_pull(self, pull: np.ndarray) -> None:
        self.pull = pull + self.felt_lean(slice(None))

    def _slots(self, first: int, last: int) -> np.ndarray:
        return positions(self._first_slots[first:last], self.lengths[first:last], LANES)
