"""Words and embeddings in the form in which documents are compared: rows of unit length."""

import numpy as np
from numpy import float32
from scipy.sparse import csr_array

from steadytopics.inference.products import mean_row, unit_rows
from steadytopics.inference.tokens import document_frequencies

_ADDED_DOCUMENTS = 3  # To each word's frequency, so that the very rarest do not outweigh the rest.


def rarities(counts: csr_array, power: float = 0.45) -> np.ndarray:
    """Each word's document frequency to minus that `power`, and zero for a word that no document has."""
    frequencies = document_frequencies(counts)
    return ((frequencies > 0) * (frequencies + _ADDED_DOCUMENTS) ** -power).astype(float32)


def log_counts(counts: csr_array) -> csr_array:
    return csr_array((np.log1p(counts.data, dtype=float32), counts.indices, counts.indptr), counts.shape)


def weighted(counts: csr_array, word_weights: np.ndarray) -> csr_array:
    """log(1 + count) times the word's weight."""
    weights = log_counts(counts)
    weights.data *= word_weights[counts.indices]
    sizes = np.diff(counts.indptr)
    squares = np.bincount(np.repeat(np.arange(len(sizes)), sizes), np.square(weights.data), len(sizes))
    weights.data /= np.repeat(np.sqrt(np.where(squares > 0, squares, 1)).astype(float32), sizes)
    return weights


def mean_embedding(embeddings: np.ndarray) -> np.ndarray:
    return mean_row(embeddings[embeddings.any(axis=1)])


def meanings(embeddings: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """What sets each embedding apart from its collection's `mean`. A blank text's zeros stay so."""
    return unit_rows((embeddings - mean) * embeddings.any(axis=1, keepdims=True))
