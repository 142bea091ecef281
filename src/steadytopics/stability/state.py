"""Everything numerical that one version of a model consists of."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.chain import Chain
from steadytopics.inference.guide import Guide
from steadytopics.inference.mixtures import Inferrer, word_probabilities
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, joined, readable
from steadytopics.stability.labels import label_mass, labels_of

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
    guide: Guide | None = None  # None for plain LDA: topics that were adopted, or started at random.
    label_rule: str = "distinctive"
    # By the first row of each update's documents: the id that the next topic would have had until then.
    arrivals: dict[int, int] = field(default_factory=dict)
    next_review: int = 0  # At this many documents, the number of topics is chosen again. 0 is never.
    parents: dict[int, int] = field(default_factory=dict)  # By id: where each bud just born came from.
    outgrown: list[int] = field(
        default_factory=list
    )  # Ids of topics that would have budded, but for the user's name or mark.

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
        return label_mass(self.mixtures, self.label_rule)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each document's column, by the label rule."""
        return labels_of(self.mixtures, self.mass, self.tokens.readable)

    def infer(self, counts: csr_array, embeddings: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Mixtures and labels from bare text: with no pull, as for documents outside the model."""
        mixtures = _mixtures(self.inferrer, self.guide, counts, embeddings)
        return mixtures, labels_of(mixtures, self.mass, readable(counts, embeddings))

    def chain(self, rows: np.ndarray) -> Chain:
        """A chain over documents `rows`, with every other document's tokens held where they are."""
        word_topic = self.tokens.word_topic(self.topic_count)
        return Chain(self.tokens.take(rows), word_topic, self.priors, self.clock, self.guide)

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
            inferrer, guide = self.inferrer, self.guide  # So that workers are not sent the whole state.
            mixtures = self.tokens.stacked(
                lambda some: _mixtures(inferrer, guide, some.counts, some.embeddings)
            )
            return replace(self, mixtures=mixtures)
        mixtures = self.mixtures.copy()
        mixtures[rows] = _mixtures(
            self.inferrer, self.guide, self.tokens.counts[rows], self.tokens.embeddings[rows]
        )
        return replace(self, mixtures=mixtures)

    def with_documents(self, tokens: Tokens) -> "State":
        """With more documents, which may bring more words, each drawn from the present topics."""
        return replace(
            self._appended(tokens), arrivals={len(self.tokens): self.next_topic_id} | self.arrivals
        )

    def recounted(self, rows: np.ndarray, tokens: Tokens) -> "State":
        """With `tokens` in place of documents `rows`, whose words have been read afresh."""
        state = replace(self, word_topic=self.word_topic_without(rows))._appended(tokens)
        sources = np.arange(len(self.tokens))
        sources[rows] = len(self.tokens) + np.arange(len(rows))
        return replace(state, tokens=state.tokens.take(sources), mixtures=state.mixtures[sources])

    def _appended(self, tokens: Tokens) -> "State":
        new_words = tokens.counts.shape[1] - len(self.word_topic)
        word_topic = np.pad(self.word_topic, ((0, new_words), (0, 0)))
        guide = self.guide.widened(words=new_words) if self.guide and new_words else self.guide
        probabilities = word_probabilities(word_topic, self.priors.beta)
        # A word that no topic has seen says nothing about any. Left alone, it would favour small topics.
        probabilities[~word_topic.any(axis=1)] = probabilities.min()
        mixtures = _mixtures(
            Inferrer(probabilities, self.priors.alpha), guide, tokens.counts, tokens.embeddings
        )
        tokens = tokens.drawn(probabilities, mixtures, self.clock)
        return replace(
            self,
            tokens=joined([self.tokens, tokens]),
            word_topic=word_topic + tokens.word_topic(self.topic_count).astype(np.float32),
            mixtures=np.concatenate([self.mixtures, mixtures]),
            guide=guide,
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
            tokens=self.tokens.take(sources).with_embeddings(self.tokens.embeddings[kept]),
            word_topic=self.word_topic_without(np.delete(sampled, leaving)),
            mixtures=self.mixtures[kept],
            settled=int((kept < self.settled).sum()),
            removed=self.removed + len(rows),
            arrivals={int(np.searchsorted(kept, row)): id for row, id in sorted(self.arrivals.items())},
        )

    def with_words(self, kept: np.ndarray) -> "State":
        """With only the words that the mask `kept` marks. Documents that lose some are inferred again."""
        if kept.all():
            return self
        tokens = self.tokens.with_words(kept)
        changed = np.flatnonzero(self.tokens.sizes != tokens.sizes)
        guide = self.guide and self.guide.with_words(kept)
        return replace(self, tokens=tokens, word_topic=self.word_topic[kept], guide=guide).reinferred(changed)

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
            guide=self.guide and self.guide.widened(topics=count),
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
            guide=self.guide and self.guide.with_columns(columns),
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


def _mixtures(
    inferrer: Inferrer, guide: Guide | None, counts: csr_array, embeddings: np.ndarray | None
) -> np.ndarray:
    return inferrer.mixtures(counts, lean=guide.lean(counts, embeddings) if guide else None)
