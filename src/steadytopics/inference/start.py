"""Where a fit starts: topics found from the data alone, whatever the seed or the order of rows.

Asking a factorisation for exactly K topics gives whichever K it happens upon. So this asks for up to
three times as many and merges them down, first by squared error on TF-IDF and then by likelihood.
What survives is much the same after a small change to the collection.
"""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.factorisation import Factorisation, gram, hashed_factor, tf_idf
from steadytopics.inference.lanes import as_lanes
from steadytopics.inference.tokens import Tokens, compact
from steadytopics.inference.warm_up import WarmUp
from steadytopics.progress import advance

MOST_TOKENS = 6_000_000
FACTORISED_WORDS = 4000
MOST_SPARE_TOPICS = 100
# Each stage is (the part of the spare topics still there, rounds).
_FACTORISING = [(1.0, 12), (0.7, 3), (0.5, 3), (0.35, 3), (0.25, 3), (0.18, 4)]
_CLIMBING = [(0.18, 12), (0.1, 3), (0.05, 3), (0.0, 15)]


def starting_topics(tokens: Tokens, topics: int, word_keys: np.ndarray) -> np.ndarray:
    """(words, topics) expected counts in a sample of the documents; `word_keys` hashes each word."""
    counts = _sample(tokens)
    spare = min(2 * topics, MOST_SPARE_TOPICS)
    stages = len(_FACTORISING) + len(_CLIMBING)

    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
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
    documents, words = warm_up.begin(documents * _lengths(words) + floor)
    for stage, (part, rounds) in enumerate(_CLIMBING, len(_FACTORISING)):
        advance("Finding topics", stage, stages)
        documents, words = warm_up.climb(
            *_merged_counts(documents, words, topics + round(part * spare)), rounds
        )
    return words[:, np.argsort(-words.sum(axis=0), kind="stable")]


def _sample(tokens: Tokens) -> csr_array:
    """The documents with the lowest keys, in that order, as the sampler sees them."""
    order = np.argsort(tokens.keys, kind="stable")
    order = order[tokens.lengths[order] > 0]
    enough = np.searchsorted(np.cumsum(tokens.lengths[order]), MOST_TOKENS) + 1
    return tokens.take(order[:enough]).sampled_counts()


def _lengths(factor: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(factor).sum(axis=0)) + np.float32(1e-12)


def _cosines(factor: np.ndarray) -> np.ndarray:
    size = factor.shape[1]
    return gram(as_lanes(factor / _lengths(factor)))[:size, :size].astype(float)


def _merged_factor(documents: np.ndarray, words: np.ndarray, target: int) -> np.ndarray:
    """Merge the components whose sum is nearest to rank one."""
    energy = (_lengths(documents) * _lengths(words)).astype(float) ** 2
    weight = np.outer(energy, energy) / np.add.outer(energy, energy)
    costs = weight * (1 - _cosines(documents) ** 2) * (1 - _cosines(words) ** 2)
    return _sums(words * _lengths(documents), _hosts(costs, energy, target))


def _merged_counts(documents: np.ndarray, words: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Merge the topics that say least by being apart: small ones, with like words in like documents."""
    if words.shape[1] <= target:
        return documents, words
    sizes = words.sum(axis=0, dtype=float) + 1e-9
    together, own = np.add.outer(sizes, sizes), sizes * np.log(sizes)
    information = together * np.log(together) - np.add.outer(own, own)
    costs = information * (1 - _cosines(np.sqrt(documents))) * (1 - _cosines(np.sqrt(words)))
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
