"""Numbering words, and remembering which words each piece of text stands for."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import xxhash

from steadytopics.corpus.hashing import slots
from steadytopics.corpus.pieces import Pieces, cut
from steadytopics.corpus.spelling import Spelling

GAP = 0  # The number of whatever is not a word.
CACHE_BITS = 20
MOST_REMEMBERED = 4_000_000


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, in order: each one's text, word number and extent.

    Positions count gaps too, so a token that `starts` where the one before it `ends` directly follows it.
    """

    texts: int
    rows: np.ndarray
    words: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    def where(self, kept: np.ndarray) -> "Tokens":
        kept = np.flatnonzero(kept)
        return Tokens(self.texts, self.rows[kept], self.words[kept], self.starts[kept], self.ends[kept])

    def lengths(self) -> np.ndarray:
        return np.bincount(self.rows, minlength=self.texts)


def tally(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct (row, column) pairs in ascending order, and how often each occurs."""
    pairs, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    return pairs >> 32, pairs.astype(np.int32), counts.astype(np.int32)


class Lexicon:
    """Numbers words in the order it meets them. Not for two threads at once.

    The word numbers of each piece met lie end to end in `_spelled`, each run followed by a GAP. A cache
    with one piece to a slot says where; a piece that has lost its slot is simply spelled again.
    """

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.words = [""]
        self._numbers = {"": GAP}
        self._hashes = array("Q", [0])
        self._forget_pieces()

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        """The words' numbers; those not met before take the next free ones."""
        known = self._numbers
        numbers = [known.setdefault(word, len(known)) for word in words]
        newcomers = list(islice(reversed(known), len(known) - len(self.words)))[::-1]
        self.words += newcomers
        self._hashes.extend(map(xxhash.xxh3_64_intdigest, map(str.encode, newcomers)))
        return np.array(numbers, np.int32)

    def hashes(self, numbers: np.ndarray) -> np.ndarray:
        """Unlike its number, a word's hash is the same in every lexicon."""
        return np.frombuffer(self._hashes, np.uint64)[numbers]

    def tokens(self, texts: Sequence[str]) -> Tokens:
        pieces = cut(texts)
        firsts, lengths = self._look_up(pieces)
        lengths = lengths + pieces.ends_clause  # Takes in the GAP that follows each run.
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        runs = np.repeat(firsts - offsets[:-1], lengths) + np.arange(offsets[-1])
        numbers = np.frombuffer(self._spelled, np.int32)[runs]
        positions = np.flatnonzero(numbers != GAP)
        per_text = np.diff(np.searchsorted(positions, offsets[pieces.bounds]))
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), per_text)
        starts = positions.astype(np.int32)
        return Tokens(len(texts), rows, numbers[positions], starts, starts + 1)

    def extents(self, text: str) -> list[tuple[int, int]]:
        """The characters of `text` at each position that `tokens` counts."""
        pieces, extents = cut([text]), []
        starts = pieces.character_starts().tolist()
        for piece, end, gap in zip(pieces.strings(slice(None)), starts, pieces.ends_clause, strict=True):
            for fragment in self.spelling.fragments(piece):
                start = max(text.find(fragment, end), end)
                end = start + len(fragment)
                extents.append((start, end))
            extents += [(end, end)] * bool(gap)
        return extents

    def _look_up(self, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
        """Where each piece's run starts in `_spelled`, and its length."""
        if len(self._spelled) > MOST_REMEMBERED:
            self._forget_pieces()
        hashes = pieces.hashes()
        places = slots(hashes, CACHE_BITS)
        entries = self._cache.take(places, axis=0)
        runs = entries[:, 1].copy()
        if len(missing := np.flatnonzero(entries[:, 0] != hashes)):
            new_hashes, examples, which = np.unique(hashes[missing], return_index=True, return_inverse=True)
            new_runs = self._spell(pieces.strings(missing[examples]))
            runs[missing] = new_runs[which]
            self._cache[places[missing[examples]]] = np.column_stack([new_hashes, new_runs])
        return runs.view(np.int64) >> 32, runs.view(np.int64) & 0xFFFFFFFF

    def _spell(self, pieces: list[str]) -> np.ndarray:
        """Append the pieces' runs; return each one's start and length, packed in one integer."""
        words: list[str] = []
        ends = [0]
        for piece in pieces:
            words += self.spelling.words(piece)
            words.append("")
            ends.append(len(words))
        bounds = np.array(ends, np.uint64) + len(self._spelled)
        self._spelled.frombytes(self.numbers(words).tobytes())
        return bounds[:-1] << 32 | (np.diff(bounds) - 1)

    def _forget_pieces(self) -> None:
        self._spelled = array("i", [GAP])
        self._cache = np.zeros((1 << CACHE_BITS, 2), np.uint64)  # A piece's hash, and its packed run.
