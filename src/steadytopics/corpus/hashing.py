"""Array operations on 64-bit hashes. Models store their results, so the arithmetic must never change."""

from collections.abc import Iterable

import numpy as np

ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A hash of each ordered pair."""
    mixed = (first ^ (first >> np.uint64(32))) * ODD_MULTIPLIER
    return (mixed ^ (mixed >> np.uint64(29))) + second


def slots(hashes: np.ndarray, bits: int) -> np.ndarray:
    """Where each hash belongs in a table of `2**bits` entries."""
    mixed = (hashes ^ (hashes >> np.uint64(32))) * ODD_MULTIPLIER
    return (mixed >> np.uint64(64 - bits)).view(np.int64)


class HashIndex:
    """Finds a few known hashes among many unknown ones."""

    BITS = 18

    def __init__(self, known: Iterable[int] | np.ndarray) -> None:
        hashes = np.fromiter(known, np.uint64)
        self._order = np.argsort(hashes)
        self._sorted = hashes[self._order]
        self._occupied = np.zeros(1 << self.BITS, bool)
        self._occupied[slots(hashes, self.BITS)] = True

    def __len__(self) -> int:
        return len(self._sorted)

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the hashes that are known, and which known hash each one is."""
        candidates = np.flatnonzero(self._occupied[slots(hashes, self.BITS)])
        ranks = np.minimum(np.searchsorted(self._sorted, hashes[candidates]), len(self) - 1)
        found = self._sorted[ranks] == hashes[candidates]
        return candidates[found], self._order[ranks[found]]
