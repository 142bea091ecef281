"""Everything numerical that one version of a model consists of."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import Inferrer, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, joined
from steadytopics.stability.labels import labels_of, topic_mass

_GRID = 128
_TRACE = 1e-9  # Keeps the label rule from dividing by zero.


@dataclass(frozen=True)
class State:
    """Arrays are indexed by a topic's column. `topic_ids` gives each column's permanent id."""

    tokens: Tokens
    word_topic: np.ndarray  # (words, topics) float32: counts averaged over samples
    mixtures: np.ndarray  # (documents, topics) float32: from the expected token assignments
    priors: Priors
    topic_ids: np.ndarray  # (topics,) ascending
    next_topic_id: int
    clock: int  # The next sweep's number. The seed decides where it starts.
    settled: int  # This many leading documents were there at the last pass over all of them,
    removed: int = 0  # and this many have been taken out since.

    @property
    def topic_count(self) -> int:
        return len(self.topic_ids)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """phi, as (words, topics)."""
        return word_probabilities(self.word_topic, self.priors.beta)

    @cached_property
    def inferrer(self) -> Inferrer:
        return Inferrer(self.probabilities, self.priors.alpha)

    @cached_property
    def mass(self) -> np.ndarray:
        return topic_mass(self.mixtures)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each document's column, by the label rule."""
        return labels_of(self.mixtures, self.mass, self.tokens.sizes > 0)

    def infer(self, counts: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Mixtures and labels for documents outside the model."""
        mixtures = self.inferrer.mixtures(counts)
        return mixtures, labels_of(mixtures, self.mass, has_words(counts))

    def chain(self, rows: np.ndarray) -> Chain:
        """A chain over documents `rows`, with every other document's tokens held where they are."""
        word_topic = self.tokens.word_topic(self.topic_count)
        return Chain(self.tokens.take(rows), word_topic, self.priors, self.clock)

    def after(self, chain: Chain, rows: np.ndarray, averaged: np.ndarray) -> "State":
        """This state with the outcome of `chain`. Mixtures are as they were; see `reinferred`."""
        sampled = chain.tokens()
        if len(rows) == len(self.tokens):
            tokens, word_topic = sampled, on_grid(averaged)
        else:
            tokens = self.tokens.reassigned(rows, sampled.topics)
            # The chain saw one sample of the other documents. Put their average back in its place.
            others = chain.word_topic - sampled.word_topic(self.topic_count)
            word_topic = on_grid(
                np.maximum(averaged - others.astype(np.float32), 0)
            ) + self.word_topic_without(rows)
        return replace(self, tokens=tokens, word_topic=word_topic, priors=chain.priors, clock=chain.clock)

    def reinferred(self, rows: np.ndarray | None = None) -> "State":
        """With the mixtures of `rows`, or of all documents, inferred under the present topics."""
        if rows is None or len(rows) == len(self.tokens):
            inferrer = self.inferrer  # So that workers are not sent the whole state.
            return replace(self, mixtures=self.tokens.stacked(lambda some: inferrer.mixtures(some.counts)))
        mixtures = self.mixtures.copy()
        mixtures[rows] = self.inferrer.mixtures(self.tokens.counts[rows])
        return replace(self, mixtures=mixtures)

    def with_documents(self, tokens: Tokens) -> "State":
        """With more documents, which may bring more words, each drawn from the present topics."""
        new_words = tokens.counts.shape[1] - len(self.word_topic)
        word_topic = np.pad(self.word_topic, ((0, new_words), (0, 0)))
        probabilities = word_probabilities(word_topic, self.priors.beta)
        # A word that no topic has seen says nothing about any. Left alone, it would favour small topics.
        probabilities[~word_topic.any(axis=1)] = probabilities.min()
        mixtures = Inferrer(probabilities, self.priors.alpha).mixtures(tokens.counts)
        tokens = tokens.drawn(probabilities, mixtures, self.clock)
        return replace(
            self,
            tokens=joined([self.tokens, tokens]),
            word_topic=word_topic + tokens.word_topic(self.topic_count).astype(np.float32),
            mixtures=np.concatenate([self.mixtures, mixtures]),
        )

    def without_documents(self, rows: np.ndarray) -> "State":
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self.tokens)), rows)
        # A repeat is sampled through its first copy, so it inherits the tokens if that copy leaves.
        sampled = rows[self.tokens.lengths[rows] > 0]
        repeats = np.flatnonzero(self.tokens.lengths[kept] == 0)
        _, leaving, heirs = np.intersect1d(
            self.tokens.keys[sampled], self.tokens.keys[kept[repeats]], return_indices=True
        )
        sources = kept.copy()
        sources[repeats[heirs]] = sampled[leaving]
        return replace(
            self,
            tokens=self.tokens.take(sources),
            word_topic=self.word_topic_without(np.delete(sampled, leaving)),
            mixtures=self.mixtures[kept],
            settled=int((kept < self.settled).sum()),
            removed=self.removed + len(rows),
        )

    def with_words(self, kept: np.ndarray) -> "State":
        """With only the words that the mask `kept` marks. Documents that lose some are inferred again."""
        if kept.all():
            return self
        tokens = self.tokens.with_words(kept)
        changed = np.flatnonzero(self.tokens.sizes != tokens.sizes)
        return replace(self, tokens=tokens, word_topic=self.word_topic[kept]).reinferred(changed)

    def with_empty_topics(self, count: int) -> "State":
        """With `count` more topics, under new ids, that have no tokens yet."""
        alpha = np.append(self.priors.alpha, np.full(count, np.median(self.priors.alpha), np.float32))
        return replace(
            self,
            word_topic=np.pad(self.word_topic, ((0, 0), (0, count))),
            mixtures=np.pad(self.mixtures, ((0, 0), (0, count)), constant_values=_TRACE),
            priors=replace(self.priors, alpha=alpha),
            topic_ids=np.append(self.topic_ids, self.next_topic_id + np.arange(count)),
            next_topic_id=self.next_topic_id + count,
        )

    def with_columns(self, columns: np.ndarray) -> "State":
        """With the topics in `columns`, in that order. The others must have no tokens."""
        places = np.zeros(self.topic_count, np.uint16)
        places[columns] = np.arange(len(columns))
        return replace(
            self,
            tokens=self.tokens.assigned(places[self.tokens.topics]),
            word_topic=np.ascontiguousarray(self.word_topic[:, columns]),
            mixtures=np.ascontiguousarray(self.mixtures[:, columns]),
            priors=replace(self.priors, alpha=self.priors.alpha[columns]),
            topic_ids=self.topic_ids[columns],
        )

    def reassigned(self, rows: np.ndarray, topics: np.ndarray) -> "State":
        """With the tokens of documents `rows` put in `topics`."""
        arriving = self.tokens.take(rows).assigned(topics).word_topic(self.topic_count)
        word_topic = self.word_topic_without(rows) + arriving.astype(np.float32)
        return replace(self, tokens=self.tokens.reassigned(rows, topics), word_topic=word_topic)

    def word_topic_without(self, rows: np.ndarray) -> np.ndarray:
        """Averages are not kept document by document, so take away these documents' last sample.

        Each word's total stays right, and the next pass over all documents clears any error.
        """
        word_topic = self.word_topic - self.tokens.take(rows).word_topic(self.topic_count).astype(np.float32)
        overdrawn = np.unique(np.flatnonzero(word_topic < 0) // self.topic_count)
        totals = np.maximum(word_topic[overdrawn].sum(axis=1, keepdims=True), 0)
        rest = np.maximum(word_topic[overdrawn], 0)
        word_topic[overdrawn] = on_grid(rest * totals / np.maximum(rest.sum(axis=1, keepdims=True), _TRACE))
        return word_topic


def on_grid(word_topic: np.ndarray) -> np.ndarray:
    """Rounded so that most cells are zero, and adding and taking away tokens is exact."""
    return np.rint(word_topic * np.float32(_GRID)) / np.float32(_GRID)


def has_words(counts: csr_array) -> np.ndarray:
    return np.diff(counts.indptr) > 0
