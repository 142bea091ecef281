"""A Markov chain over the topic assignments of some documents."""

import numpy as np

from steadytopics.inference import sampler
from steadytopics.inference.kernels import over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, padded
from steadytopics.inference.priors import Evidence, Priors, Tally
from steadytopics.inference.tokens import Tokens, offsets_of, positions


class Chain:
    """Samples `tokens`, against word-topic counts that may also include tokens held fixed elsewhere."""

    def __init__(self, tokens: Tokens, word_topic: np.ndarray, priors: Priors, clock: int) -> None:
        words, topics = word_topic.shape
        self.priors = priors
        self.clock = clock  # Numbers the sweeps, and so picks their random numbers.
        self.pull = np.zeros((0, topics), np.float32)  # Or (documents, topics), added to alpha.
        self._tokens = tokens
        self._table = aligned_zeros(words + 1, padded(topics), np.int32)
        self.word_topic = self._table[1:, :topics]
        self.word_topic[:] = word_topic
        self._sizes = word_topic.sum(axis=0, dtype=np.int64)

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
        over_rows(self._interleave, tokens.offsets)

    def _slots(self, first: int, last: int) -> np.ndarray:
        return positions(self._first_slots[first:last], self._tokens.lengths[first:last], LANES)

    def _interleave(self, first: int, last: int) -> None:
        slots, offsets = self._slots(first, last), self._tokens.offsets
        self._bundles.words[slots] = self._tokens.words(first, last) + 1
        self._bundles.topics[slots] = self._tokens.topics[offsets[first] : offsets[last]]

    def _draw(self, first: int, last: int) -> np.ndarray:
        alpha, beta = self.priors.alpha, self.priors.beta
        totals = self._sizes + beta * len(self.word_topic)
        scratch = aligned_zeros(2 * self._table.shape[1] + 1, LANES, np.float32)
        moves = np.empty(self._bundles.offsets[last] - self._bundles.offsets[first] + 1, sampler.MOVE)
        table, pull = self._table, self.pull
        moved = sampler.sweep(
            self._bundles, first, last, self.clock, table, totals, beta, alpha, pull, scratch, moves
        )
        return moves[:moved]

    def sweep(self) -> None:
        for moves in over_rows(self._draw, self._bundles.offsets):
            sampler.apply_moves(moves, self._table, self._sizes)
        self.clock += 1

    def document_topic(self) -> np.ndarray:
        """(documents, topics) int32: how many tokens of each document are in each topic."""
        counts = np.zeros((len(self._tokens), len(self._sizes)), np.int32)
        over_rows(
            lambda *ends: sampler.count_document_topics(self._bundles, *ends, counts), self._bundles.offsets
        )
        return counts

    def evidence(self) -> Evidence:
        return Evidence(
            Tally.of(self.document_topic()),
            Tally.of(self._tokens.lengths[:, None]),
            Tally.of(self._table[1:].reshape(-1, 1)),
            Tally.of(self._sizes[:, None]),
            len(self.word_topic),
        )

    def tokens(self) -> Tokens:
        parts = over_rows(lambda *ends: self._bundles.topics[self._slots(*ends)], self._tokens.offsets)
        return self._tokens.assigned(np.concatenate(parts))
