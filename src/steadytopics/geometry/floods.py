"""Floods: many near-copies of one text, such as a retweeted advert or an automatic reply."""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.tokens import compact, document_frequencies, row_keys, row_totals

FEWEST_COPIES = 20
LEAST_SHARE = 0.01  # Of the documents.
FEWEST_WORDS = 4  # Many people write "great service" without copying each other.
SHARED_PART = 0.7  # Of a copy's tokens.


def floods(counts: csr_array, word_keys: np.ndarray, collection: int = 0) -> list[np.ndarray]:
    """The rows of each flood, largest first. The documents may be part of a larger `collection`.

    Copies differ in handles, names and numbers, which are rare words. Without those they are the same.
    """
    fewest = max(FEWEST_COPIES, LEAST_SHARE * max(collection, counts.shape[0]))
    common = np.flatnonzero(document_frequencies(counts) >= fewest)
    shared = compact(counts[:, common])
    wordy = (np.diff(shared.indptr) >= FEWEST_WORDS) & (
        row_totals(shared) >= SHARED_PART * row_totals(counts)
    )
    rows = np.flatnonzero(wordy)
    _, texts, copies = np.unique(row_keys(shared, word_keys[common])[rows], False, True, True)
    largest = np.argsort(-copies, kind="stable")[: np.count_nonzero(copies >= fewest)]
    return [rows[texts == text] for text in largest]
