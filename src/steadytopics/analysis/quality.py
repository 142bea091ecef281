"""Measures of topics that need only counts. Those that need word order are in `coherence`."""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.analysis.coherence import mean_of_pairs, npmi
from steadytopics.inference.factorisation import cosines
from steadytopics.inference.heldout import perplexity
from steadytopics.inference.mixtures import word_probabilities
from steadytopics.inference.noise import rekey
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import widened
from steadytopics.stability.fitting import fit
from steadytopics.stability.labels import members
from steadytopics.stability.measures import best_matches, overlap
from steadytopics.stability.state import State

JUNK_COHESION = 0.05  # NPMI of the keywords, over whole documents.
DUPLICATE_LIKENESS = 0.8
RESAMPLES = 3
RESAMPLED_PART = 0.8
_COHESION_DOCUMENTS = 20_000


def document_cohesion(counts: csr_array, top_words: list[np.ndarray]) -> np.ndarray:
    """Each topic's mean NPMI over pairs of its words, with whole documents as the windows."""
    words = np.unique(np.concatenate(top_words))
    uses = counts[:, words].tocsc()
    scores = []
    for own in top_words:
        present = np.zeros((len(own), counts.shape[0]), bool)
        for row, column in zip(present, np.searchsorted(words, own), strict=True):
            row[uses.indices[uses.indptr[column] : uses.indptr[column + 1]]] = True
        bits = np.packbits(present, axis=1)
        joint = np.bitwise_count(bits[:, None] & bits).sum(axis=2) / counts.shape[0]
        scores.append(mean_of_pairs(npmi(joint[None]))[0] if len(own) > 1 else 0.0)
    return np.array(scores)


def topic_likeness(word_topic: np.ndarray) -> np.ndarray:
    """(topics, topics): the Bhattacharyya coefficient of each pair's words, from 0 to 1."""
    return cosines(np.sqrt(word_topic))


def faults(state: State, keywords: list[np.ndarray], likeness: np.ndarray) -> list[list[str]]:
    """Junk labels nothing, or has keywords that keep no company. A duplicate is like a larger topic."""
    sample = np.sort(np.argsort(state.tokens.keys, kind="stable")[:_COHESION_DOCUMENTS])
    counts = state.tokens.take(sample).counts
    sizes = members(state.labels, state.topic_count)
    junk = (sizes == 0) | (document_cohesion(counts, keywords) < JUNK_COHESION)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    twins = (likeness > DUPLICATE_LIKENESS) & (ranks[None, :] < ranks[:, None])
    return [["junk"] * int(a) + ["duplicate"] * int(b.any()) for a, b in zip(junk, twins, strict=True)]


def exclusivity(probabilities: np.ndarray, top_words: np.ndarray) -> np.ndarray:
    """For each topic, its mean share of its top words' probability across all topics."""
    shares = probabilities / probabilities.sum(axis=1, keepdims=True)
    return np.take_along_axis(shares.T, top_words, axis=1).mean(axis=1)


def diversity(top_words: np.ndarray) -> float:
    """The share of all topics' top words that are different words."""
    return len(np.unique(top_words)) / top_words.size


def left_out_perplexity(state: State, rows: np.ndarray, counts: csr_array) -> float:
    """Perplexity on `counts`, which may have more words, once documents `rows` are out of the topics."""
    word_topic = state.word_topic_without(rows)
    word_topic = np.pad(word_topic, ((0, max(0, counts.shape[1] - len(word_topic))), (0, 0)))
    probabilities = word_probabilities(word_topic, state.priors.beta)
    return perplexity(widened(counts, len(word_topic)), probabilities, state.priors.alpha)


def resampling(state: State, rows: np.ndarray, word_keys: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit afresh on parts of documents `rows`. Return how well each topic recurs, and the fit to the rest.

    A topic's reliability is the mean F1 score between its documents and those of its best match.
    """
    tokens, topics = state.tokens.take(rows), state.topic_count
    sampled = np.flatnonzero(tokens.lengths)
    matches, perplexities = [], []
    for trial in range(RESAMPLES):
        order = sampled[np.argsort(rekey(tokens.keys[sampled], trial), kind="stable")]
        inside, outside = np.split(order, [max(1, int(RESAMPLED_PART * len(order)))])
        refit = fit(tokens.take(np.sort(inside)), Priors.initial(topics), word_keys, trial)
        matches.append(
            best_matches(overlap(state.labels[rows], refit.infer(tokens.counts)[1], (topics, topics)))
        )
        perplexities.append(perplexity(tokens.counts[outside], refit.probabilities, refit.priors.alpha))
    return np.mean(matches, axis=0), float(np.mean(perplexities))
