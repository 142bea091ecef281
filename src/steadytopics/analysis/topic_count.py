"""Choosing how many topics a collection has.

Two halves of a sample are each fitted with many topics, which are then merged down through a range
of counts. A good count predicts the other half, has keywords that keep company, and sorts the
documents the same way from either half.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from steadytopics.analysis.keywords import KEYWORDS, keyword_columns
from steadytopics.analysis.quality import document_cohesion
from steadytopics.inference.heldout import halves, log_probabilities
from steadytopics.inference.kernels import in_parallel
from steadytopics.inference.mixtures import Inferrer, word_probabilities
from steadytopics.inference.start import sample_counts, shrinking_starts
from steadytopics.inference.tokens import Tokens, compact
from steadytopics.inference.warm_up import ALPHA, BETA
from steadytopics.progress import advance
from steadytopics.stability.labels import labels_of, topic_mass
from steadytopics.stability.measures import best_matches, overlap
from steadytopics.stability.state import has_words

# The next range is tried only if the best so far is one of the largest few, so small answers come cheaply.
RANGES = [(12, 10, 8, 7, 6, 5, 4, 3, 2), (36, 31, 27, 23, 20, 17, 14), (100, 88, 77, 68, 60, 53, 47, 41)]
DOCUMENTS_PER_TOPIC = 12
SAMPLE_TOKENS = 1_000_000
_SCORED_TOKENS = 100_000
_ROUNDS = 10


@dataclass(frozen=True)
class Candidate:
    topics: int
    perplexity: float  # On the other half.
    coherence: float  # NPMI of the keywords, over whole documents.
    stability: float  # How well the halves' topics match, as F1 over documents.
    score: float


def compare_topic_counts(tokens: Tokens, word_keys: np.ndarray) -> list[Candidate]:
    """The counts tried, in ascending order. The one with the highest score is the choice."""
    counts = sample_counts(tokens, SAMPLE_TOKENS)
    most = max(2, min(counts.shape[0] // DOCUMENTS_PER_TOPIC, counts.shape[1] // 2))
    judge = _Judge(counts)
    tried: list[Candidate] = []
    for number, sizes in enumerate(RANGES):
        sizes = tuple(size for size in sizes if size <= most)
        if not sizes:
            break
        advance("Choosing the number of topics", number, len(RANGES))
        starts = in_parallel(list, [shrinking_starts(half, sizes, word_keys) for half in judge.parts])
        tried = in_parallel(lambda pair: judge.candidate(*pair), zip(*starts, strict=True)) + tried
        if max(tried, key=lambda candidate: candidate.score).topics < 0.7 * sizes[0]:
            break
    return tried[::-1]


class _Judge:
    def __init__(self, counts: csr_array) -> None:
        self.parts = [compact(counts[first::2]) for first in (0, 1)]
        scored = 1 + np.searchsorted(np.cumsum(counts.sum(axis=1)), 2 * _SCORED_TOKENS)
        self._scored = compact(counts[:scored])
        self._seen, hidden = halves(self._scored)
        self._hidden = [compact(hidden[first::2]) for first in (1, 0)]
        self._one_topic = self._loss([part.sum(axis=0)[:, None] for part in self.parts])[0]

    def candidate(self, *word_topics: np.ndarray) -> Candidate:
        topics = word_topics[0].shape[1]
        loss, (first, second) = self._loss(list(word_topics))
        shared = overlap(first, second, (topics, topics))
        stability = float(np.mean([best_matches(shared), best_matches(shared.T)]))
        coherence = float(document_cohesion(self._scored, keyword_columns(word_topics[0], KEYWORDS)).mean())
        gain = max(self._one_topic - loss, 1e-6)
        score = gain * np.sqrt(stability * (1 + coherence) / 2)
        return Candidate(topics, float(np.exp(loss)), coherence, stability, float(score))

    def _loss(self, word_topics: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
        """Each half's log loss per token on the other's documents, and its labels for all of them."""
        loss, labels = 0.0, []
        for word_topic, hidden, first in zip(word_topics, self._hidden, (1, 0), strict=True):
            probabilities = word_probabilities(word_topic, float(BETA))
            alpha = np.full(word_topic.shape[1], ALPHA)
            mixtures = Inferrer(probabilities, alpha).mixtures(self._seen, rounds=_ROUNDS)
            loss -= (log_probabilities(hidden, mixtures[first::2], probabilities) * hidden.data).sum()
            labels.append(labels_of(mixtures, topic_mass(mixtures), has_words(self._seen)))
        return loss / max(1, sum(hidden.data.sum() for hidden in self._hidden)), labels
