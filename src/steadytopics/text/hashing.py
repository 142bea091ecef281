"""Numbering and finding 64-bit hashes."""

from collections.abc import Sequence

import numpy as np

from steadytopics.inference.kernels import kernel

ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
ABSENT = -1
FEWEST_SLOT_BITS = 16  # A mostly empty table turns strangers away at the first slot.


class HashIndex:
    """Numbers distinct hashes in the order they are added. Threads may `find` together, but not `add`.

    An open-addressing table, at most a quarter full: each slot holds a number, or ABSENT.
    """

    def __init__(self, known: Sequence[int] | np.ndarray = ()) -> None:
        self._size = 0
        self._allot(len(known))
        self.add(np.asarray(known, np.uint64))

    def __len__(self) -> int:
        return self._size

    def add(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each hash's number, and the position at which each new hash first occurs."""
        if self._size + len(hashes) > len(self._hashes):
            known, self._size = self._hashes[: self._size], 0
            self._allot(len(known) + len(hashes))
            self.add(known)
        numbers, firsts = self._probe(hashes, adding=True)
        self._size += len(firsts)
        return numbers, firsts

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the hashes that are known, and their numbers."""
        numbers, _ = self._probe(hashes, adding=False)
        positions = np.flatnonzero(numbers != ABSENT)
        return positions, numbers[positions]

    def _allot(self, hashes: int) -> None:
        self._bits = max(FEWEST_SLOT_BITS, (4 * hashes).bit_length())
        self._slots = np.full(1 << self._bits, ABSENT, np.int32)
        self._hashes = np.empty(len(self._slots) // 4, np.uint64)

    def _probe(self, hashes: np.ndarray, adding: bool) -> tuple[np.ndarray, np.ndarray]:
        numbers, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes) * adding, np.int64)
        added = _probe(self._slots, self._bits, self._hashes, self._size, hashes, adding, numbers, firsts)
        return numbers, firsts[:added]


@kernel
def _probe(
    slots: np.ndarray,
    bits: int,
    known: np.ndarray,
    size: int,
    hashes: np.ndarray,
    adding: bool,
    numbers: np.ndarray,
    firsts: np.ndarray,
) -> int:
    added, last_slot = 0, np.uint64(len(slots) - 1)
    for position in range(len(hashes)):
        sought = hashes[position]
        slot = (sought ^ sought >> np.uint64(32)) * ODD_MULTIPLIER >> np.uint64(64 - bits)
        while slots[slot] != ABSENT and known[np.uint32(slots[slot])] != sought:
            slot = (slot + np.uint64(1)) & last_slot
        if adding and slots[slot] == ABSENT:
            slots[slot], known[size + added], firsts[added] = size + added, sought, position
            added += 1
        numbers[position] = slots[slot]
    return added
