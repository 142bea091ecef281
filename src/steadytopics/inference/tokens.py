"""A count matrix laid out token by token, with a topic for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from steadytopics.inference.kernels import kernel, over_rows, using_threads
from steadytopics.inference.noise import rekey, scramble, uniform

_ENTRIES_AT_ONCE = 4_000_000
_HASHED_DIMENSIONS = 8
# The sampler sees at most this many times the length of a longish document, but never under the floor.
GIANT_FACTOR, GIANT_FLOOR = 10, 200


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def positions(starts: np.ndarray, lengths: np.ndarray, step: int = 1) -> np.ndarray:
    """`start, start + step, ...` for each start and length, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - step * offsets[:-1], lengths) + np.arange(0, step * offsets[-1], step)


def widened(counts: csr_array, words: int) -> csr_array:
    return csr_array((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], words))


def compact(counts: csr_array) -> csr_array:
    """The one layout that kernels are compiled for."""
    parts = (part.astype(np.int32, copy=False) for part in (counts.data, counts.indices, counts.indptr))
    return csr_array(tuple(parts), shape=counts.shape)


def row_totals(counts: csr_array) -> np.ndarray:
    """`counts.sum(axis=1)`, which would first copy every count to a wider type."""
    return (counts @ np.ones(counts.shape[1], counts.dtype)).astype(np.int64)


def document_frequencies(counts: csr_array) -> np.ndarray:
    """In how many documents each word is."""
    frequencies = np.zeros(counts.shape[1], np.int64)
    for start in range(0, counts.nnz, _ENTRIES_AT_ONCE):
        frequencies += np.bincount(
            counts.indices[start : start + _ENTRIES_AT_ONCE], minlength=len(frequencies)
        )
    return frequencies


def row_keys(counts: csr_array, word_keys: np.ndarray) -> np.ndarray:
    """A hash of each row's words and counts, whatever numbers the words have."""

    def keys(first: int, last: int) -> np.ndarray:
        starts = counts.indptr[first : last + 1]
        entries = slice(starts[0], starts[-1])
        hashes = scramble(word_keys[counts.indices[entries]], counts.data[entries].astype(np.uint64))
        return np.diff(np.append(np.uint64(0), np.cumsum(hashes))[starts - starts[0]])

    return np.concatenate(over_rows(keys, counts.indptr))


def readable(counts: csr_array, embeddings: np.ndarray | None = None) -> np.ndarray:
    """Which documents have anything to go by: a known word, or an embedding."""
    has_words = np.diff(counts.indptr) > 0
    return has_words if embeddings is None else has_words | embeddings.any(axis=1)


def sampled_lengths(
    totals: np.ndarray,
    keys: np.ndarray,
    ranks: np.ndarray,
    known_keys: ArrayLike = (),
    known_lengths: ArrayLike = (),
) -> np.ndarray:
    """Of documents with the same words, only the lowest in `ranks` is sampled, and a giant only in part."""
    by_rank = np.argsort(ranks, kind="stable")
    firsts = by_rank[np.unique(keys[by_rank], return_index=True)[1]]
    firsts = firsts[~np.isin(keys[firsts], np.asarray(known_keys, np.uint64))]
    lengths = np.zeros(len(totals), np.int64)
    lengths[firsts] = totals[firsts]
    everyone = np.append(lengths, known_lengths)
    longish = np.quantile(everyone[everyone > 0], 0.9, method="lower") if everyone.any() else 0
    return np.minimum(lengths, max(GIANT_FLOOR, GIANT_FACTOR * int(longish)))


@dataclass(frozen=True)
class Tokens:
    """Documents as the sampler sees them.

    A document's tokens are in word order. Where `lengths` is less than a row's sum, the sampler sees
    that many evenly spaced tokens, which is how repeats and giant documents are kept from dominating.
    """

    counts: csr_array  # (documents, words) int32, indices sorted
    lengths: np.ndarray  # (documents,) int64
    keys: np.ndarray  # (documents,) uint64, a hash of each document's content
    topics: np.ndarray  # (lengths.sum(),) uint16
    embeddings: np.ndarray  # (documents, dimensions) float16, with no dimensions if there is no encoder

    @classmethod
    def of(cls, counts: csr_array, keys: np.ndarray, lengths: np.ndarray | None = None) -> "Tokens":
        """Tokens that are all in topic 0, until they are `drawn`."""
        lengths = row_totals(counts) if lengths is None else lengths.astype(np.int64)
        no_embeddings = np.zeros((len(keys), 0), np.float16)
        return cls(compact(counts), lengths, keys, np.zeros(lengths.sum(), np.uint16), no_embeddings)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_of(self.lengths)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many different words each document has."""
        return np.diff(self.counts.indptr)

    @cached_property
    def readable(self) -> np.ndarray:
        return (self.sizes > 0) | self.embeddings.any(axis=1)

    @cached_property
    def identities(self) -> np.ndarray:
        """Like `keys`, but different for texts that have the same words and mean different things."""
        identities = self.keys
        for bits in self.embeddings[:, :_HASHED_DIMENSIONS].T:
            identities = scramble(identities, bits.view(np.uint16).astype(np.uint64))
        return identities

    def distinct(self, rows: np.ndarray | None = None) -> np.ndarray:
        """One copy of each readable text among `rows`, or among all, in an order that content decides."""
        rows = np.flatnonzero(self.readable) if rows is None else rows[self.readable[rows]]
        rows = rows[np.argsort(self.lengths[rows] == 0, kind="stable")]
        return rows[np.unique(self.identities[rows], return_index=True)[1]]

    def with_embeddings(self, embeddings: np.ndarray) -> "Tokens":
        return replace(self, embeddings=embeddings)

    def mapped(self, function: Callable[["Tokens"], "Tokens"]) -> "Tokens":
        """`function(self)`, for one that treats each document alone and so can run wherever it is kept."""
        return function(self)

    def stacked(self, function: Callable[["Tokens"], np.ndarray]) -> np.ndarray:
        """Like `mapped`, for a function that gives a row for each document."""
        return function(self)

    def words(self, first: int = 0, last: int | None = None) -> np.ndarray:
        """The word of each token of documents `first` to `last`."""
        last = len(self) if last is None else last
        words = np.empty(self.offsets[last] - self.offsets[first], np.int32)
        counts = self.counts
        _expand(counts.indptr[first : last + 1], counts.indices, counts.data, self.lengths[first:last], words)
        return words

    def counts_of(self, chosen: np.ndarray) -> csr_array:
        """The count matrix of the tokens that the mask `chosen` marks."""
        words = self.words()[chosen]
        parts = np.ones(len(words), np.int32), words, offsets_of(chosen)[self.offsets]
        counts = csr_array(parts, shape=self.counts.shape)
        counts.sum_duplicates()
        return compact(counts)

    def word_topic(self, topic_count: int) -> np.ndarray:
        """(words, topics) int32: how many tokens of each word are in each topic."""
        table = np.zeros((self.counts.shape[1], topic_count), np.int32)
        with using_threads(1):  # The ranges share one table, and are there only to save memory.
            over_rows(lambda *ends: _tally(self.words(*ends), self._topics_of(*ends), table), self.offsets)
        return table

    def document_topic(self, topic_count: int) -> np.ndarray:
        """(documents, topics) int32: how many tokens of each document are in each topic."""
        table = np.zeros((len(self), topic_count), np.int32)
        _tally(np.repeat(np.arange(len(self), dtype=np.int32), self.lengths), self.topics, table)
        return table

    def _topics_of(self, first: int, last: int) -> np.ndarray:
        return self.topics[self.offsets[first] : self.offsets[last]]

    def slots(self, rows: np.ndarray) -> np.ndarray:
        """Where the tokens of documents `rows` are in `topics`."""
        return positions(self.offsets[rows], self.lengths[rows])

    def topics_in(self, rows: np.ndarray) -> np.ndarray:
        """The topics of the tokens of documents `rows`, which ascend."""
        chosen = np.zeros(len(self), bool)
        chosen[rows] = True
        return self.topics[np.repeat(chosen, self.lengths)]

    def take(self, rows: np.ndarray) -> "Tokens":
        if np.array_equal(rows, np.arange(len(rows))):  # The leading documents need no copy.
            first = slice(len(rows))
            counts = csr_array(
                (self.counts.data, self.counts.indices, self.counts.indptr[: len(rows) + 1]),
                (len(rows), self.counts.shape[1]),
            )
            topics = self._topics_of(0, len(rows))
            return Tokens(counts, self.lengths[first], self.keys[first], topics, self.embeddings[first])
        counts, topics = compact(self.counts[rows]), self.topics[self.slots(rows)]
        return Tokens(counts, self.lengths[rows], self.keys[rows], topics, self.embeddings[rows])

    def with_words(self, kept: np.ndarray) -> "Tokens":
        """With only the words that the mask `kept` marks, numbered afresh."""
        staying = kept[self.words()]
        counts = compact(self.counts[:, np.flatnonzero(kept)])
        lengths = np.diff(offsets_of(staying)[self.offsets])
        return replace(self, counts=counts, lengths=lengths, topics=self.topics[staying])

    def assigned(self, topics: np.ndarray) -> "Tokens":
        return Tokens(
            self.counts, self.lengths, self.keys, topics.astype(np.uint16, copy=False), self.embeddings
        )

    def reassigned(self, rows: np.ndarray, topics: np.ndarray) -> "Tokens":
        """With the tokens of documents `rows` put in `topics`."""
        everyone = self.topics.copy()
        everyone[self.slots(rows)] = topics
        return self.assigned(everyone)

    def drawn(self, probabilities: np.ndarray, mixtures: np.ndarray, clock: int) -> "Tokens":
        """Each token drawn afresh, in proportion to `probabilities[word] * mixtures[document]`."""
        topics = np.empty_like(self.topics)
        keys = rekey(self.keys, ~clock)  # Not the stream that the sweep at `clock` uses.
        probabilities, mixtures = (np.ascontiguousarray(a, np.float32) for a in (probabilities, mixtures))

        def draw(first: int, last: int) -> None:
            rows, out = slice(first, last), topics[self.offsets[first] : self.offsets[last]]
            _draw(self.words(first, last), self.lengths[rows], keys[rows], probabilities, mixtures[rows], out)

        over_rows(draw, self.offsets)
        return self.assigned(topics)


def joined(parts: Sequence[Tokens]) -> Tokens:
    """One after another. Later parts may have more words than earlier ones."""
    words = parts[-1].counts.shape[1]
    return Tokens(
        compact(vstack([widened(part.counts, words) for part in parts], format="csr")),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.keys for part in parts]),
        np.concatenate([part.topics for part in parts]),
        np.concatenate([part.embeddings for part in parts]),
    )


@kernel
def _expand(
    starts: np.ndarray, indices: np.ndarray, counts: np.ndarray, lengths: np.ndarray, words: np.ndarray
) -> None:
    token = 0
    for document, length in enumerate(lengths):
        full_length = credit = 0
        for entry in range(starts[document], starts[document + 1]):
            full_length += counts[entry]
        for entry in range(starts[document], starts[document + 1]):
            credit += counts[entry] * length
            while credit >= full_length > 0:
                words[token] = indices[entry]
                token += 1
                credit -= full_length


@kernel
def _tally(words: np.ndarray, topics: np.ndarray, table: np.ndarray) -> None:
    for token in range(len(words)):
        table[words[token], topics[token]] += 1


@kernel
def _draw(
    words: np.ndarray,
    lengths: np.ndarray,
    keys: np.ndarray,
    probabilities: np.ndarray,
    mixtures: np.ndarray,
    topics: np.ndarray,
) -> None:
    running = np.empty(mixtures.shape[1], np.float32)
    token = 0
    for document, length in enumerate(lengths):
        for position in range(length):
            if position == 0 or words[token] != words[token - 1]:
                total = np.float32(0)
                for topic in range(len(running)):
                    total += probabilities[words[token], topic] * mixtures[document, topic]
                    running[topic] = total
            limit, chosen = running[-1] * uniform(keys[document], np.uint64(position)), 0
            for topic in range(len(running) - 1):
                chosen += running[topic] <= limit
            topics[token] = chosen
            token += 1
