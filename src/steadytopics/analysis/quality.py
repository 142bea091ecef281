"""Measures of topics that need only counts. Those that need word order are in `coherence`."""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.analysis.coherence import npmi
from steadytopics.geometry.floods import floods
from steadytopics.inference.heldout import perplexity
from steadytopics.inference.mixtures import word_probabilities
from steadytopics.inference.noise import position_keys, rekey
from steadytopics.inference.priors import Priors
from steadytopics.inference.products import column_cosines
from steadytopics.inference.tokens import widened
from steadytopics.stability.fitting import fit
from steadytopics.stability.labels import members
from steadytopics.stability.measures import best_matches, overlap
from steadytopics.stability.start import find_start
from steadytopics.stability.state import State

JUNK_COHESION = 0.05  # NPMI of the keywords, over whole documents.
DUPLICATE_LIKENESS = 0.8
FLOODED_PART = 0.5
RESAMPLES = 3
RESAMPLED_PART = 0.8
_COHESION_DOCUMENTS = 20_000


def document_cohesion(counts: csr_array, top_words: list[np.ndarray]) -> np.ndarray:
    """Each topic's NPMI over pairs of its words, with whole documents as the windows.

    A pair counts by how often it meets, or should by chance. In texts of four words most pairs never meet,
    and that says nothing.
    """
    words = np.unique(np.concatenate(top_words))
    uses = counts[:, words].tocsc()
    scores = []
    for own in top_words:
        present = np.zeros((len(own), counts.shape[0]), bool)
        for row, column in zip(present, np.searchsorted(words, own), strict=True):
            row[uses.indices[uses.indptr[column] : uses.indptr[column + 1]]] = True
        bits = np.packbits(present, axis=1)
        joint = np.bitwise_count(bits[:, None] & bits).sum(axis=2) / counts.shape[0]
        weights = np.triu(np.maximum(joint, np.outer(joint.diagonal(), joint.diagonal())), 1)
        scores.append(np.sum(weights * npmi(joint[None])[0]) / max(weights.sum(), 1e-12))
    return np.array(scores)


def topic_likeness(word_topic: np.ndarray) -> np.ndarray:
    """(topics, topics): the Bhattacharyya coefficient of each pair's words, from 0 to 1."""
    return column_cosines(np.sqrt(word_topic))


def faults(state: State, keywords: list[np.ndarray], likeness: np.ndarray) -> list[list[str]]:
    """Each topic's flags. docs/topics.md says what they mean."""
    sample = np.sort(np.argsort(state.tokens.keys, kind="stable")[:_COHESION_DOCUMENTS])
    counts, sizes = state.tokens.take(sample).counts, members(state.labels, state.topic_count)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    flooding = floods(counts, position_keys(counts.shape[1]))
    copies = members(state.labels[sample[np.concatenate([sample[:0], *flooding])]], state.topic_count)
    flags = {
        "junk": (sizes == 0) | (document_cohesion(counts, keywords) < JUNK_COHESION),
        "duplicate": ((likeness > DUPLICATE_LIKENESS) & (ranks[None, :] < ranks[:, None])).any(axis=1),
        "copies": copies > FLOODED_PART * members(state.labels[sample], state.topic_count),
    }
    return [[name for name, raised in flags.items() if raised[column]] for column in range(state.topic_count)]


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
        part = tokens.take(np.sort(inside))
        refit = fit(
            part,
            find_start(part, word_keys, topics),
            Priors.initial(topics),
            trial,
            label_rule=state.label_rule,
        )
        labels = refit.infer(tokens.counts, tokens.embeddings)[1]
        matches.append(best_matches(overlap(state.labels[rows], labels, (topics, topics))))
        perplexities.append(
            perplexity(tokens.counts[outside], refit.probabilities, refit.priors.alpha, refit.guide)
        )
    return np.mean(matches, axis=0), float(np.mean(perplexities))
