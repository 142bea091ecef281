"""Everything numerical that one version of a model consists of."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import Inferrer, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens
from steadytopics.stability.labels import labels_of, topic_mass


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
        return labels_of(self.mixtures, self.mass, has_words(self.tokens.counts))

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
            tokens, word_topic = sampled, averaged
        else:
            topics = self.tokens.topics.copy()
            topics[self.tokens.slots(rows)] = sampled.topics
            tokens = self.tokens.assigned(topics)
            # The chain saw one sample of the other documents. Put their average back in its place.
            others = chain.word_topic - sampled.word_topic(self.topic_count)
            word_topic = np.maximum(averaged - others.astype(np.float32), 0) + self._word_topic_without(rows)
        return replace(self, tokens=tokens, word_topic=word_topic, priors=chain.priors, clock=chain.clock)

    def reinferred(self, rows: np.ndarray | None = None) -> "State":
        """With the mixtures of `rows`, or of all documents, inferred under the present topics."""
        if rows is None or len(rows) == len(self.tokens):
            return replace(self, mixtures=self.inferrer.mixtures(self.tokens.counts))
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
            tokens=self.tokens.followed_by(tokens),
            word_topic=word_topic + tokens.word_topic(self.topic_count).astype(np.float32),
            mixtures=np.concatenate([self.mixtures, mixtures]),
        )

    def without_documents(self, rows: np.ndarray) -> "State":
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self.tokens)), rows)
        return replace(
            self,
            tokens=self.tokens.take(kept),
            word_topic=self._word_topic_without(rows),
            mixtures=self.mixtures[kept],
            settled=int((kept < self.settled).sum()),
            removed=self.removed + len(rows),
        )

    def with_words(self, kept: np.ndarray) -> "State":
        """With only the words that the mask `kept` marks. Documents that lose some are inferred again."""
        if kept.all():
            return self
        before = self.tokens.counts
        tokens = self.tokens.with_words(kept)
        changed = np.flatnonzero(np.diff(before.indptr) != np.diff(tokens.counts.indptr))
        return replace(self, tokens=tokens, word_topic=self.word_topic[kept]).reinferred(changed)

    def _word_topic_without(self, rows: np.ndarray) -> np.ndarray:
        """Averages are not kept document by document, so take away these documents' last sample.

        Each word's total stays exact, and the next pass over all documents clears any error.
        """
        leaving = self.tokens.take(rows).word_topic(self.topic_count)
        words = np.flatnonzero(leaving.any(axis=1))
        rest = np.maximum(self.word_topic[words] - leaving[words], 0)
        totals = np.rint(self.word_topic[words].sum(axis=1)) - leaving[words].sum(axis=1)
        word_topic = self.word_topic.copy()
        word_topic[words] = rest * (totals / np.maximum(rest.sum(axis=1), 1e-9))[:, None]
        return word_topic


def has_words(counts: csr_array) -> np.ndarray:
    return np.diff(counts.indptr) > 0
