"""Numbering words, and remembering which words each piece of text stands for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice
from threading import RLock

import numpy as np
import xxhash
from numpy.typing import ArrayLike, DTypeLike

from steadytopics.inference.kernels import kernel
from steadytopics.text.hashing import HashIndex
from steadytopics.text.pieces import Pieces, Texts, cut
from steadytopics.text.spelling import Spelling
from steadytopics.text.tokens import Tokens

GAP = 0  # The number of whatever is not a word.
MOST_PIECES = 1_000_000  # Past this many, all are forgotten, and spelled again when they next occur.


class Lexicon:
    """Numbers words in the order it meets them. Threads may share it.

    The piece numbered `i` stands for the word numbers `_spelled[_runs[i]:_runs[i + 1]]`.
    """

    _runs: np.ndarray
    _spelled: np.ndarray

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.words = [""]
        self._numbers = defaultdict(count(GAP + 1).__next__, {"": GAP})
        self.lock = RLock()
        self.hashes = WordTable(self, _hashes, np.uint64)  # Unlike numbers, the same in every lexicon.
        self._forget_pieces()

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        """The words' numbers; those not met before take the next free ones."""
        with self.lock:
            numbers = np.fromiter(map(self._numbers.__getitem__, words), np.int32, len(words))
            self.words += list(islice(reversed(self._numbers), len(self._numbers) - len(self.words)))[::-1]
            return numbers

    def renumbering(self, respellings: Callable[[list[str]], dict[str, str]]) -> "WordTable":
        """Each word's number once it is respelled. `respellings` need name only the words that change."""

        def renumbered(newcomers: list[str]) -> np.ndarray:
            first, changes = self._numbers[newcomers[0]], respellings(newcomers)
            numbers = np.arange(first, first + len(newcomers))
            numbers[self.numbers(list(changes)) - first] = self.numbers(list(changes.values()))
            return numbers

        return WordTable(self, renumbered, np.int32)

    def tokens(self, texts: Texts) -> Tokens:
        pieces = cut(texts)
        with self.lock:
            numbers = self._number_pieces(pieces)
            runs, spelled = self._runs, self._spelled
        # There cannot be more words than bytes, and what is not written to takes no memory.
        words, starts = np.empty(len(pieces.content), np.int32), np.empty(len(pieces.content), np.int32)
        text_starts = np.zeros(len(pieces.bounds), np.int32)
        size = _expand(numbers, pieces.ends_clause, pieces.bounds, runs, spelled, words, starts, text_starts)
        return Tokens(words[:size], starts[:size], starts[:size] + 1, text_starts)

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

    def _number_pieces(self, pieces: Pieces) -> np.ndarray:
        if len(self._pieces) > MOST_PIECES:
            self._forget_pieces()
        known = len(self._pieces)
        numbers, newcomers = self._pieces.add(pieces.hashes)
        if len(newcomers):
            try:
                words, ends = self.spelling.words(pieces.strings(newcomers))
                self._spelled = _extended(self._spelled, self._runs[known], self.numbers(words))
                self._runs = _extended(self._runs, known + 1, self._runs[known] + np.array(ends))
            except BaseException:  # After Ctrl-C, no piece may be left with a number and no words.
                self._forget_pieces()
                raise
        return numbers

    def _forget_pieces(self) -> None:
        self._pieces = HashIndex()
        self._runs = np.zeros(1, np.uint32)
        self._spelled = np.zeros(0, np.int32)


class WordTable:
    """A value for each word of a lexicon, worked out once. Index it with word numbers."""

    def __init__(self, lexicon: Lexicon, values: Callable[[list[str]], ArrayLike], dtype: DTypeLike) -> None:
        self._words, self._lock, self._values = lexicon.words, lexicon.lock, values
        self._table, self._size = np.zeros(0, dtype), 0

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        with self._lock:
            if newcomers := self._words[self._size :]:
                values = np.asarray(self._values(newcomers), self._table.dtype)
                self._table = _extended(self._table, self._size, values)
                self._size += len(newcomers)
            table = self._table
        return table.take(numbers)


def _hashes(words: list[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, words)), np.uint64)


def _extended(buffer: np.ndarray, used: int, values: np.ndarray) -> np.ndarray:
    """A buffer with `values` after the first `used` entries. Those never change, so readers need no lock."""
    end = used + len(values)
    if end > len(buffer):
        buffer = np.pad(buffer, (0, end))
    buffer[used:end] = values
    return buffer


@kernel
def _expand(
    pieces: np.ndarray,
    ends_clause: np.ndarray,
    bounds: np.ndarray,
    runs: np.ndarray,
    spelled: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    text_starts: np.ndarray,
) -> int:
    """Write out each piece's words and their positions. A gap takes up a position, and is not written."""
    size, position = np.uint64(0), 0  # Unsigned indices spare Numba a test for negative ones.
    for text in range(len(bounds) - 1):
        for place in range(np.uint64(bounds[text]), np.uint64(bounds[text + 1])):
            piece = np.uint64(pieces[place])
            for entry in range(runs[piece], runs[piece + np.uint64(1)]):
                word = words[size] = spelled[entry]
                starts[size] = position
                size += np.uint64(word != GAP)
                position += 1
            position += ends_clause[place]
        text_starts[text + 1] = position
    return int(size)
