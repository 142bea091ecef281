"""The guide: which topics a document resembles as a whole.

LDA judges a document token by token, and four tokens say too little. So a linear classifier reads all its
words at once, and its embedding if it has one. Its answer, counted as a few tokens, is the document's *lean*:

    resemblance_d = softmax(weighted words_d @ by_word + meaning_d @ by_meaning)
    lean_d = resemblance_d * min(LEAST_LEAN + LEAN_A_TOKEN * length_d, MOST_LEAN)

The lean joins alpha in the document's prior, and so counts in its mixture. It decides a short text's topic,
and hardly touches a long one's. The sampler feels still less of it, so that topics are learnt from the words
of any document that has enough.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import float16, float32, uint64
from scipy.sparse import csr_array

from steadytopics.inference.kernels import kernel
from steadytopics.inference.lanes import LANES, as_lanes, load, spread, store
from steadytopics.inference.noise import rekey
from steadytopics.inference.products import Targets, sparse_product_with_lanes
from steadytopics.inference.tokens import Tokens, row_totals
from steadytopics.inference.weighting import mean_embedding, meanings, rarities, weighted

LEAST_LEAN, LEAN_A_TOKEN, MOST_LEAN = 3, 1, 20
SAMPLED_LEAN, HALF_FADED = 4, 20  # The most that the sampler feels, and the length at which that is halved.
RARITY_POWER = 0.25
EPOCHS = 5
RATE = 3.0  # At first. It falls evenly to nothing.


@dataclass(frozen=True)
class Guide:
    rarity: np.ndarray  # (words,) float32, zero for a word that it has not met
    by_word: np.ndarray  # (words, topics) float16
    mean_embedding: np.ndarray  # (dimensions,) float32. Without embeddings there are no dimensions.
    by_meaning: np.ndarray  # (dimensions, topics) float16

    @classmethod
    def trained(cls, examples: Tokens, targets: np.ndarray) -> "Guide":
        """Logistic regression of `targets`, (examples, topics) with rows that sum to one."""
        rarity, mean = rarities(examples.counts, RARITY_POWER), mean_embedding(examples.embeddings)
        by_word, by_meaning = (np.zeros((len(rows), targets.shape[1]), float16) for rows in (rarity, mean))
        return cls(rarity, by_word, mean, by_meaning).taught(examples, targets)

    def taught(self, examples: Tokens, targets: np.ndarray, rate: float = RATE) -> "Guide":
        """After stochastic gradient descent on more examples, in an order that their content decides."""
        words, topics = weighted(examples.counts, self.rarity), targets.shape[1]
        meaning = meanings(examples.embeddings, self.mean_embedding)
        tables = as_lanes(self.by_word), as_lanes(self.by_meaning)
        order = np.concatenate([np.argsort(rekey(examples.identities, epoch)) for epoch in range(EPOCHS)])
        targets = np.ascontiguousarray(targets, float32)
        _descend(order, words.indptr, words.indices, words.data, meaning, targets, rate, *tables)
        by_word, by_meaning = (table[:, :topics].astype(float16) for table in tables)
        return replace(self, by_word=by_word, by_meaning=by_meaning)

    def resemblance(self, counts: csr_array, embeddings: np.ndarray | None = None) -> np.ndarray:
        """(documents, topics), with rows that sum to one. Without `embeddings`, the words alone decide."""
        by_word, by_meaning = self._tables
        scores = sparse_product_with_lanes(weighted(counts, self.rarity), by_word)[:, : self.by_word.shape[1]]
        if embeddings is not None and embeddings.size:
            scores += by_meaning.products(meanings(embeddings, self.mean_embedding))
        return softmax(scores)

    def lean(self, counts: csr_array, embeddings: np.ndarray | None = None) -> np.ndarray:
        """(documents, topics), in tokens."""
        lean = self.resemblance(counts, embeddings)
        lean *= np.minimum(LEAST_LEAN + LEAN_A_TOKEN * row_totals(counts), MOST_LEAN).astype(float32)[:, None]
        return lean

    def with_words(self, kept: np.ndarray) -> "Guide":
        return replace(self, rarity=self.rarity[kept], by_word=self.by_word[kept])

    def widened(self, words: int = 0, topics: int = 0) -> "Guide":
        """With more words and topics, of which it knows nothing until it is trained again."""
        return replace(
            self,
            rarity=np.pad(self.rarity, (0, words)),
            by_word=np.pad(self.by_word, ((0, words), (0, topics))),
            by_meaning=np.pad(self.by_meaning, ((0, 0), (0, topics))),
        )

    def with_columns(self, columns: np.ndarray) -> "Guide":
        return replace(self, by_word=self.by_word[:, columns], by_meaning=self.by_meaning[:, columns])

    def __reduce__(self) -> tuple[object, ...]:
        """Without `_tables`, whose alignment pickling would lose."""
        return Guide, (self.rarity, self.by_word, self.mean_embedding, self.by_meaning)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, Targets]:
        return as_lanes(self.by_word), Targets(self.by_meaning.T)


def sampled_part(lean: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(documents, 1): how much of each document's lean the sampler feels."""
    part = np.minimum(1, SAMPLED_LEAN / lean.sum(axis=1)) / (1 + lengths / HALF_FADED)
    return part.astype(float32)[:, None]


def softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


@kernel
def _descend(
    order: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    meaning: np.ndarray,
    targets: np.ndarray,
    first_rate: float,
    by_word: np.ndarray,
    by_meaning: np.ndarray,
) -> None:
    """For each example in `order`: score it, and move the rows of its features against the error."""
    topics, width = targets.shape[1], by_word.shape[1]
    scores, errors = np.zeros(width, float32), np.zeros(width, float32)
    for step, row in enumerate(order):
        first, last = uint64(starts[row]), uint64(starts[row + 1])
        for column in range(0, width, LANES):
            sums = spread(0)
            for entry in range(first, last):
                sums += load(by_word, words[entry] * width + column) * spread(weights[entry])
            for dimension in range(meaning.shape[1]):
                sums += load(by_meaning, dimension * width + column) * spread(meaning[row, dimension])
            store(scores, column, sums)

        highest, total = scores[0], float32(0)
        for topic in range(topics):
            highest = max(highest, scores[topic])
        for topic in range(topics):
            scores[topic] = np.exp(scores[topic] - highest)
            total += scores[topic]
        rate = float32(first_rate * (1 - step / len(order)))
        for topic in range(topics):
            errors[topic] = rate * (targets[row, topic] - scores[topic] / total)

        for column in range(0, width, LANES):
            error = load(errors, column)
            for entry in range(first, last):
                at = words[entry] * width + column
                store(by_word, at, load(by_word, at) + error * spread(weights[entry]))
            for dimension in range(meaning.shape[1]):
                at = dimension * width + column
                store(by_meaning, at, load(by_meaning, at) + error * spread(meaning[row, dimension]))
