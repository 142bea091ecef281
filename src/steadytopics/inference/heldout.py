"""Held-out fit by document completion (Wallach et al. 2009), for any tool's topics."""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.inference.guide import Guide
from steadytopics.inference.mixtures import Inferrer
from steadytopics.inference.noise import scramble
from steadytopics.inference.tokens import Tokens, compact

_CHUNK = 20_000


def halves(counts: csr_array) -> tuple[csr_array, csr_array]:
    """Split each document's tokens in two by fixed coin tosses, which depend on that document alone."""
    tokens = Tokens.of(counts, np.zeros(counts.shape[0], np.uint64))
    rows = np.repeat(np.arange(len(tokens)), tokens.lengths)
    words = tokens.words()
    position = np.arange(len(words)) - tokens.offsets[rows]
    heads = scramble(words.astype(np.uint64), position.astype(np.uint64)) >> np.uint64(63) == 1
    seen = csr_array((np.ones(heads.sum(), np.int32), (rows[heads], words[heads])), shape=counts.shape)
    return compact(seen), compact(counts - seen)


def log_probabilities(counts: csr_array, mixtures: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """log p(word | document) for each stored entry of `counts`."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    result = np.empty(len(rows))
    for start in range(0, len(rows), _CHUNK):
        part = slice(start, start + _CHUNK)
        result[part] = np.einsum("ij,ij->i", mixtures[rows[part]], probabilities[counts.indices[part]])
    return np.log(result)


def perplexity(
    counts: csr_array, probabilities: np.ndarray, alpha: np.ndarray, guide: Guide | None = None
) -> float:
    """Infer each document's mixture from half its tokens, and score the other half."""
    seen, hidden = halves(counts)
    mixtures = Inferrer(probabilities, alpha).mixtures(seen, lean=guide.lean(seen) if guide else None)
    scores = log_probabilities(hidden, mixtures, probabilities)
    return float(np.exp(-(scores * hidden.data).sum() / max(hidden.data.sum(), 1)))
