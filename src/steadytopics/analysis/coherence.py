"""How often a topic's keywords occur near each other: NPMI and C_v (Röder et al. 2015).

Both agree with gensim's `CoherenceModel`, whose figures are the ones that people compare with. That
means sharing its windows, in which a word is forgotten as soon as any copy of it slides out.
"""

from collections.abc import Iterable

import numpy as np

from steadytopics.inference.kernels import kernel

NPMI_WINDOW = 10
C_V_WINDOW = 110
EPSILON = 1e-12  # Stands in for a probability of zero.
_ABSENT = np.iinfo(np.int64).max


def coherence(
    batches: Iterable[tuple[np.ndarray, np.ndarray]], top_words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The NPMI and the C_v of each row of `top_words`, which is (topics, keywords) word numbers.

    A batch is the word numbers of consecutive documents in reading order, and each document's length.
    A word outside the vocabulary is -1, and takes a place in the window like any other.
    """
    near, far = _Windows(NPMI_WINDOW, top_words), _Windows(C_V_WINDOW, top_words)
    for words, lengths in batches:
        near.add(words, lengths)
        far.add(words, lengths)
    return mean_of_pairs(npmi(near.probabilities())), c_v(npmi(far.probabilities()))


def npmi(joint: np.ndarray) -> np.ndarray:
    """NPMI(i, j) = log(P(i, j) / P(i) P(j)) / -log P(i, j), and zero where a word never occurs.

    `joint` is P(i, j) as (topics, keywords, keywords), so it has P(i) on each diagonal.
    """
    single = joint.diagonal(axis1=1, axis2=2)
    chance = single[:, :, None] * single[:, None, :]
    smoothed = joint + EPSILON
    return np.log(smoothed / np.where(chance > 0, chance, smoothed)) / -np.log(smoothed)


def mean_of_pairs(scores: np.ndarray) -> np.ndarray:
    """C_NPMI: each topic's mean score over pairs of different keywords."""
    pairs = scores[:, ~np.eye(scores.shape[1], dtype=bool)]
    return pairs.sum(axis=1) / max(pairs.shape[1], 1)


def c_v(scores: np.ndarray) -> np.ndarray:
    """C_v: the mean cosine between each keyword's row of NPMI scores and the sum of its topic's rows."""
    whole = scores.sum(axis=1, keepdims=True)
    lengths = np.linalg.norm(scores, axis=2) * np.linalg.norm(whole, axis=2)
    return np.mean((scores * whole).sum(axis=2) / np.where(lengths > 0, lengths, 1), axis=1)


class _Windows:
    """Counts the windows of `size` tokens that hold each pair of a topic's keywords."""

    def __init__(self, size: int, top_words: np.ndarray) -> None:
        self._size, self._total = size, 0
        # Word w has the flat places `_places[_starts[w]:_starts[w + 1]]` in `top_words`.
        self._places = np.argsort(top_words, axis=None)
        self._starts = np.searchsorted(top_words.ravel()[self._places], np.arange(top_words.max() + 2))
        self._shared = np.zeros((*top_words.shape, top_words.shape[1]), np.int64)

    def add(self, words: np.ndarray, lengths: np.ndarray) -> None:
        words, lengths = np.asarray(words, np.int32), np.asarray(lengths, np.int64)
        if lengths.sum() != len(words):
            raise ValueError("The lengths of a batch's documents must add up to its words.")
        self._total += _slide(words, lengths, self._size, self._starts, self._places, self._shared)

    def probabilities(self) -> np.ndarray:
        """P(i, j), as (topics, keywords, keywords)."""
        mirrored = self._shared.swapaxes(1, 2) * ~np.eye(self._shared.shape[1], dtype=bool)
        return (self._shared + mirrored) / max(self._total, 1)


@kernel
def _slide(
    words: np.ndarray,
    lengths: np.ndarray,
    size: int,
    starts: np.ndarray,
    places: np.ndarray,
    shared: np.ndarray,
) -> int:
    """Add to `shared`, and return the number of windows. A short document is one window.

    Windows are never visited. A keyword notes the one in which it arrives, and on leaving credits each
    keyword still there with the windows they had in common.
    """
    keywords = shared.shape[1]
    arrivals = np.full(shared.shape[:2], _ABSENT)
    first = total = 0
    for length in lengths:
        windows = max(length - size, 0) + 1
        reach = min(size, length)
        for step in range(length + reach):
            window = min(max(step - reach + 1, 0), windows)
            leaving = words[first + step - reach] if step >= reach else -1
            if 0 <= leaving < len(starts) - 1:
                for entry in range(starts[leaving], starts[leaving + 1]):
                    topic, rank = divmod(places[entry], keywords)
                    for other in range(keywords):
                        since = max(arrivals[topic, rank], arrivals[topic, other])
                        shared[topic, rank, other] += max(window - since, 0)
                    arrivals[topic, rank] = _ABSENT
            arriving = words[first + step] if step < length else -1
            if 0 <= arriving < len(starts) - 1:
                for entry in range(starts[arriving], starts[arriving + 1]):
                    topic, rank = divmod(places[entry], keywords)
                    arrivals[topic, rank] = min(arrivals[topic, rank], window)
        first += length
        total += windows
    return total
