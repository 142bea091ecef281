"""Counting words: over a vocabulary that grows with the collection, or over a fixed one."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.corpus.documents import Documents
from steadytopics.corpus.fingerprints import stored_form
from steadytopics.corpus.lexicon import Lexicon, tally
from steadytopics.corpus.preprocessing import Preprocessor, Tokenizer
from steadytopics.progress import advance

UNKNOWN = -1
BATCH_TEXTS = 250
MOST_STRANGERS = (
    500_000  # Unknown words that a long-lived vectorizer may have numbered before it starts afresh.
)


@dataclass(frozen=True)
class Counted:
    counts: csr_array  # (documents, words)
    vocabulary: list[str]
    waiting: pl.DataFrame  # `row` and `word`, for each document's words that are still too rare to join.


@dataclass(frozen=True)
class _Block:
    """A batch of counts by word number; `lengths` says how many distinct words each document has."""

    lengths: np.ndarray
    words: np.ndarray
    counts: np.ndarray


def fewest_documents(collection: int) -> int:
    """In how many documents a word must be to join: 2 of 1,000, 5 of 20,000, 20 of a million."""
    return 1 if collection < 30 else max(2, round(collection ** (1 / 3) / 5))


def count_words(
    documents: Documents,
    preprocessor: Preprocessor,
    vocabulary: Sequence[str] = (),
    waiting: pl.DataFrame | None = None,
    known_documents: int = 0,
) -> Counted:
    """Count the documents' words, after extending `vocabulary` with those that are now frequent enough.

    `waiting` has a `word` for each earlier document's use of a word that has not joined, so that rare words
    add up over updates. Of identical texts, only the one with the lowest id counts towards joining.
    """
    tokenizer = Tokenizer(preprocessor)
    lexicon = tokenizer.lexicon
    known = lexicon.numbers(vocabulary)
    original = _first_copies(documents)
    blocks, frequencies = _tokenize(documents, tokenizer, original)

    candidates = np.setdiff1d(np.flatnonzero(frequencies), known, assume_unique=True)
    newcomers = pl.DataFrame(
        {"number": candidates, "word": _spelled(lexicon)[candidates], "documents": frequencies[candidates]}
    )
    if waiting is not None and len(waiting):
        earlier = waiting["word"].cast(pl.String).value_counts(name="earlier")
        newcomers = newcomers.join(earlier, on="word", how="left").with_columns(
            pl.col("documents") + pl.col("earlier").fill_null(0)
        )
    threshold = fewest_documents(known_documents + int(original.sum()))
    joining = newcomers.filter(pl.col("documents") >= threshold).sort(
        "documents", "word", descending=[True, False]
    )
    columns = _columns(lexicon, np.concatenate([known, joining["number"].to_numpy()]))

    counts, rows, rare = _assemble(blocks, columns, (len(documents), len(known) + len(joining)))
    rows, rare = rows[original[rows]], rare[original[rows]]
    still_waiting = pl.DataFrame({"row": rows.astype(np.uint32), "word": _spelled(lexicon)[rare]})
    return Counted(counts, [*vocabulary, *joining["word"]], still_waiting.sort("row", "word"))


class Vectorizer:
    """Counts texts over a fixed vocabulary. Build it once; threads may share it."""

    def __init__(self, preprocessor: Preprocessor, vocabulary: Sequence[str]) -> None:
        self._preprocessor, self._vocabulary = preprocessor, vocabulary
        self._lock = Lock()
        self._start()

    def __reduce__(self) -> tuple[object, ...]:
        return Vectorizer, (self._preprocessor, self._vocabulary)

    def count(self, texts: pl.Series | list[str]) -> csr_array:
        """Counts of shape (texts, words). Words outside the vocabulary are ignored."""
        with self._lock:
            if len(self._tokenizer.lexicon.words) > len(self._columns) + MOST_STRANGERS:
                self._start()
            blocks = deque(
                _count(
                    self._tokenizer, [stored_form(text or "") for text in texts[start : start + BATCH_TEXTS]]
                )
                for start in range(0, len(texts), BATCH_TEXTS)
            )
            return _assemble(blocks, self._columns, (len(texts), len(self._vocabulary)))[0]

    def _start(self) -> None:
        self._tokenizer = Tokenizer(self._preprocessor)
        lexicon = self._tokenizer.lexicon
        self._columns = _columns(lexicon, lexicon.numbers(self._vocabulary))


def _first_copies(documents: Documents) -> np.ndarray:
    """For each document, whether it has the lowest id among those with its text."""
    is_first = pl.col("id") == pl.col("id").min().over("fingerprint")
    return documents.catalog.select(is_first).to_series().to_numpy()


def _count(tokenizer: Tokenizer, texts: list[str]) -> _Block:
    tokens = tokenizer.tokens(texts)
    rows, words, counts = tally(tokens.rows, tokens.words)
    # Nearly all counts fit a byte, which saves a third of the memory that a large collection waits in.
    narrow = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _Block(np.bincount(rows, minlength=len(texts)), words, narrow)


def _tokenize(
    documents: Documents, tokenizer: Tokenizer, original: np.ndarray
) -> tuple[deque[_Block], np.ndarray]:
    """All the documents' counts, and in how many of the `original` ones each word is."""
    blocks: deque[_Block] = deque()
    done = 0
    for texts in documents.texts():
        blocks.append(_count(tokenizer, texts.to_list()))
        done += len(texts)
        advance("Counting words", done, len(documents))
    frequencies = np.zeros(len(tokenizer.lexicon.words), np.int64)
    done = 0
    for block in blocks:
        counted = np.repeat(original[done : done + len(block.lengths)], block.lengths)
        np.add.at(frequencies, block.words[counted], 1)
        done += len(block.lengths)
    return blocks, frequencies


def _spelled(lexicon: Lexicon) -> pl.Series:
    return pl.Series(lexicon.words, dtype=pl.String)


def _columns(lexicon: Lexicon, numbers: np.ndarray) -> np.ndarray:
    """Each word number's column. The extra last entry stands for every word that is numbered later."""
    columns = np.full(len(lexicon.words) + 1, UNKNOWN, np.int32)
    columns[numbers] = np.arange(len(numbers))
    return columns


def _assemble(
    blocks: deque[_Block], columns: np.ndarray, shape: tuple[int, int]
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Move the blocks into one matrix; also return the row and word number of each entry without a column."""
    capacity = sum(len(block.words) for block in blocks)
    indices, data = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    pointers = np.zeros(shape[0] + 1, np.int32)
    left_rows, left_words = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    row = 0
    while blocks:
        block = blocks.popleft()
        height, start = len(block.lengths), pointers[row]
        rows = np.repeat(np.arange(height), block.lengths)
        mapped = columns.take(block.words, mode="clip")
        kept = mapped != UNKNOWN
        pointers[row + 1 : row + height + 1] = start + np.cumsum(np.bincount(rows[kept], minlength=height))
        end = pointers[row + height]
        indices[start:end], data[start:end] = mapped[kept], block.counts[kept]
        left_rows.append(row + rows[~kept])
        left_words.append(block.words[~kept])
        row += height
    counts = csr_array((data[: pointers[-1]], indices[: pointers[-1]], pointers), shape=shape)
    counts.sort_indices()
    return counts, np.concatenate(left_rows), np.concatenate(left_words)
