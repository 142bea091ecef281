"""The tokens of a batch of texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steadytopics.inference.kernels import kernel


@dataclass(frozen=True)
class Tokens:
    """Each token's word number and extent, in order.

    Positions count gaps too, so a token that `starts` where the one before it `ends` directly follows it.
    """

    words: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    text_starts: np.ndarray  # The position of each text, and then the position after the last.

    def __len__(self) -> int:
        return len(self.words)

    @property
    def texts(self) -> int:
        return len(self.text_starts) - 1

    @cached_property
    def bounds(self) -> np.ndarray:
        """Text `t` has tokens `bounds[t]` up to `bounds[t + 1]`."""
        return self.starts.searchsorted(self.text_starts)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each token's text."""
        return np.repeat(np.arange(self.texts, dtype=np.int32), self.lengths())

    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def where(self, kept: np.ndarray) -> "Tokens":
        words, starts, ends = self.words.copy(), self.starts.copy(), self.ends.copy()
        size = _close_up(kept, words, starts, ends)
        return Tokens(words[:size], starts[:size], ends[:size], self.text_starts)

    def take(self, chosen: np.ndarray) -> "Tokens":
        """Quicker than `where` for a few tokens."""
        return Tokens(self.words[chosen], self.starts[chosen], self.ends[chosen], self.text_starts)

    def respelled(self, words: np.ndarray) -> "Tokens":
        return Tokens(words, self.starts, self.ends, self.text_starts)

    def including(self, others: "Tokens") -> "Tokens":
        if not len(others):
            return self
        places = self.starts.searchsorted(others.starts)
        return Tokens(
            np.insert(self.words, places, others.words),
            np.insert(self.starts, places, others.starts),
            np.insert(self.ends, places, others.ends),
            self.text_starts,
        )

    def tally(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's distinct words, end to end; how often each occurs; and how many each text has."""
        words, counts, sizes = (
            np.empty_like(self.words),
            np.empty_like(self.words),
            np.empty(self.texts, np.int64),
        )
        size = _tally(
            self.words, self.bounds, np.zeros(self.words.max(initial=0) + 1, np.int32), words, counts, sizes
        )
        return words[:size], counts[:size], sizes


@kernel
def _close_up(kept: np.ndarray, words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> int:
    size = 0
    for token in range(len(kept)):
        words[size], starts[size], ends[size] = words[token], starts[token], ends[token]
        size += kept[token]
    return size


@kernel
def _tally(
    tokens: np.ndarray,
    bounds: np.ndarray,
    uses: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
) -> int:
    size = 0
    for text in range(len(sizes)):
        first = size
        for token in range(bounds[text], bounds[text + 1]):
            word = words[size] = tokens[token]
            size += uses[word] == 0
            uses[word] += 1
        for entry in range(first, size):
            counts[entry], uses[words[entry]] = uses[words[entry]], 0
        sizes[text] = size - first
    return size
