"""How often a version counted each word in each document, read without the sampler's slow imports."""

import io
from dataclasses import dataclass

import numpy as np

from steadytopics.store.version import Version, decoded


@dataclass(frozen=True)
class WordCounts:
    """The blocks end to end. Stored document `d` has the entries up to `ends[d]`, and is `rows[d]`."""

    words: np.ndarray
    counts: np.ndarray
    ends: np.ndarray
    rows: np.ndarray  # -1 where a later block has the document again.
    sizes: np.ndarray  # For each row, how many different words it has.

    @classmethod
    def read(cls, version: Version) -> "WordCounts":
        blocks = [decoded(version.file, name, _arrays) for name in version.record.parts.blocks]
        keys, entries, words, counts = map(np.concatenate, zip(*blocks, strict=True))
        last = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
        if not np.array_equal(keys[last], version.keys) or not entries.sum() == len(words) == len(counts):
            raise version.file.damaged("its arrays do not fit together")
        rows = np.full(len(keys), -1)
        rows[last] = np.arange(len(last))
        return cls(words, counts, np.cumsum(entries, dtype=np.int64), rows, entries[last])

    def uses(self, words: np.ndarray) -> np.ndarray:
        """For each row, its count of all these word numbers together."""
        found = np.flatnonzero(np.isin(self.words, words))
        rows = self.rows[self.ends.searchsorted(found, side="right")]
        return np.bincount(rows[rows >= 0], self.counts[found[rows >= 0]], len(self.sizes))


def _arrays(block: bytes) -> list[np.ndarray]:
    arrays = np.load(io.BytesIO(block), allow_pickle=False)
    return [arrays[name] for name in ("keys", "entries", "words", "counts")]
