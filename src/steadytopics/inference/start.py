"""Where a fit starts: topics found from the data alone, whatever the seed or the order of rows.

Asking a factorisation for exactly K topics gives whichever K it happens upon. So this asks for up to
three times as many and merges them down, first by squared error on TF-IDF and then by likelihood.
What survives is much the same after a small change to the collection.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.factorisation import Factorisation, column_lengths, cosines, hashed_factor, tf_idf
from steadytopics.inference.tokens import Tokens, compact, document_frequencies
from steadytopics.inference.warm_up import WarmUp
from steadytopics.progress import advance

MOST_TOKENS = 6_000_000
FACTORISED_WORDS = 4000
MOST_SPARE_TOPICS = 100
# Each stage is (the part of the spare topics still there, rounds).
_FACTORISING = [(1.0, 20), (0.7, 5), (0.5, 5), (0.35, 5), (0.25, 5), (0.18, 10)]
_CLIMBING = [(0.18, 12), (0.1, 3), (0.05, 3), (0.0, 15)]
_SHRINKING_ROUNDS = 4


def starting_topics(tokens: Tokens, topics: int, word_keys: np.ndarray) -> np.ndarray:
    """(words, topics) expected counts in a sample of the documents; `word_keys` hashes each word."""
    return next(shrinking_starts(sample_counts(tokens, MOST_TOKENS), [topics], word_keys))


def shrinking_starts(counts: csr_array, sizes: Sequence[int], word_keys: np.ndarray) -> Iterator[np.ndarray]:
    """A start for each of the descending `sizes`, each merged down from the one before."""
    topics = sizes[0]
    spare = min(2 * topics, MOST_SPARE_TOPICS)
    stages = len(_FACTORISING) + len(_CLIMBING)

    frequencies = document_frequencies(counts)
    common = np.sort(np.argsort(-frequencies, kind="stable")[:FACTORISED_WORDS])
    factorisation = Factorisation(tf_idf(compact(counts[:, common])))
    words = hashed_factor(word_keys[common], topics + spare)
    documents = np.zeros((0, topics + spare), np.float32)
    for stage, (part, rounds) in enumerate(_FACTORISING):
        advance("Finding topics", stage, stages)
        if stage:
            words = _merged_factor(documents, words, topics + round(part * spare))
        documents, words = factorisation.fit(words, rounds)

    warm_up = WarmUp(counts)
    # The floor lets a component that died take up words again.
    floor = 1e-4 * (1 + hashed_factor(np.arange(len(documents), dtype=np.uint64), documents.shape[1]))
    documents, words = warm_up.begin(documents * column_lengths(words) + floor)
    for stage, (part, rounds) in enumerate(_CLIMBING, len(_FACTORISING)):
        advance("Finding topics", stage, stages)
        documents, words = warm_up.climb(
            *_merged_counts(documents, words, topics + round(part * spare)), rounds
        )
    yield words[:, np.argsort(-words.sum(axis=0), kind="stable")]
    for size in sizes[1:]:
        documents, words = warm_up.climb(*_merged_counts(documents, words, size), _SHRINKING_ROUNDS)
        yield words


def sample_counts(tokens: Tokens, most_tokens: int) -> csr_array:
    """The documents with the lowest keys, in that order, as the sampler sees them."""
    order = np.argsort(tokens.keys, kind="stable")
    order = order[tokens.lengths[order] > 0]
    enough = np.searchsorted(np.cumsum(tokens.lengths[order]), most_tokens) + 1
    sample = tokens.take(order[:enough])
    return sample.counts_of(np.ones(len(sample.topics), bool))


def _merged_factor(documents: np.ndarray, words: np.ndarray, target: int) -> np.ndarray:
    """Merge the components whose sum is nearest to rank one."""
    energy = (column_lengths(documents) * column_lengths(words)).astype(float) ** 2
    weight = np.outer(energy, energy) / np.add.outer(energy, energy)
    costs = weight * (1 - cosines(documents) ** 2) * (1 - cosines(words) ** 2)
    return _sums(words * column_lengths(documents), _hosts(costs, energy, target))


def _merged_counts(documents: np.ndarray, words: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Merge the topics that say least by being apart: small ones, with like words in like documents."""
    if words.shape[1] <= target:
        return documents, words
    sizes = words.sum(axis=0, dtype=float) + 1e-9
    together, own = np.add.outer(sizes, sizes), sizes * np.log(sizes)
    information = together * np.log(together) - np.add.outer(own, own)
    costs = information * (1 - cosines(np.sqrt(documents))) * (1 - cosines(np.sqrt(words)))
    hosts = _hosts(costs, sizes, target)
    return _sums(documents, hosts), _sums(words, hosts)


def _hosts(costs: np.ndarray, sizes: np.ndarray, target: int) -> np.ndarray:
    """Each column's new number, once the cheapest have each joined a larger one and `target` remain."""
    order = np.argsort(-sizes, kind="stable")
    ranks = np.argsort(order)
    costs = np.where(ranks[None, :] < ranks[:, None], costs, np.inf)
    leaving = np.argsort(costs.min(axis=1), kind="stable")[: len(sizes) - target]
    hosts = np.arange(len(sizes))
    for column in order[np.isin(order, leaving)]:
        hosts[column] = hosts[costs[column].argmin()]
    return np.unique(hosts, return_inverse=True)[1]


def _sums(table: np.ndarray, hosts: np.ndarray) -> np.ndarray:
    order = np.argsort(hosts, kind="stable")
    return np.add.reduceat(table[:, order], np.flatnonzero(np.diff(hosts[order], prepend=-1)), axis=1)
