"""Counting words: over a vocabulary that grows with the collection, or over a fixed one."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from threading import Lock
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.inference.kernels import in_parallel, over_rows, thread_count
from steadytopics.progress import advance
from steadytopics.reading.documents import Documents
from steadytopics.reading.fingerprints import stored_form
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.pieces import Texts
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.tokenizer import Tokenizer

UNKNOWN = -1
BATCH_TEXTS = 250
CHUNK_ENTRIES = 1 << 20
BATCHES_A_THREAD = 8
MOST_STRANGERS = 500_000  # A long-lived vectorizer starts afresh after numbering this many unknown words.


@dataclass(frozen=True)
class Counted:
    counts: csr_array  # (documents, words)
    vocabulary: list[str]
    waiting: pl.DataFrame  # `row` and `word`, for each document's words that are still too rare to join.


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
    """Count the documents' words, after extending `vocabulary` with those that are now frequent enough."""
    original, tally = first_copies(documents), WordTally(preprocessor)
    tally.add(_batches(documents))
    collection = known_documents + int(original.sum())
    return tally.counted(grown(vocabulary, [tally.frequencies(original)], waiting, collection), original)


def grown(
    vocabulary: Sequence[str], frequencies: list[pl.DataFrame], waiting: pl.DataFrame | None, collection: int
) -> list[str]:
    """`vocabulary`, then the words that are now in enough of a `collection` of that many documents.

    `waiting` has a `word` for each earlier document's use of a word that has not joined, so that rare words
    add up over updates.
    """
    words = pl.concat(frequencies).group_by("word").sum()
    newcomers = words.filter(~pl.col("word").is_in(pl.Series(vocabulary, dtype=pl.String).implode()))
    if waiting is not None and len(waiting):
        earlier = waiting["word"].cast(pl.String).value_counts(name="earlier")
        newcomers = newcomers.join(earlier, on="word", how="left").with_columns(
            pl.col("documents") + pl.col("earlier").fill_null(0)
        )
    joining = newcomers.filter(pl.col("documents") >= fewest_documents(collection))
    return [*vocabulary, *joining.sort("documents", "word", descending=[True, False])["word"]]


def first_copies(documents: Documents) -> np.ndarray:
    """Which documents have the lowest id among those with their text. Only these help words join."""
    rows = documents.catalog.select("id", "fingerprint").with_row_index()
    repeated = rows.filter(pl.col("fingerprint").is_duplicated()).sort("id")
    first = np.ones(len(rows), bool)
    first[repeated.filter(~pl.col("fingerprint").is_first_distinct())["index"].to_numpy()] = False
    return first


class WordTally:
    """Some documents' words, counted before the vocabulary is known. `original` marks their first copies."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        tokenizer = Tokenizer(preprocessor)
        self._lexicon, self._entries = tokenizer.lexicon, _Entries(tokenizer)

    def add(self, batches: Iterable[Texts]) -> None:
        self._entries.add(batches)

    def frequencies(self, original: np.ndarray) -> pl.DataFrame:
        """Each `word`, and in how many `documents` it is."""
        documents = self._entries.frequencies(original, len(self._lexicon.words))
        return pl.DataFrame({"word": _spelled(self._lexicon), "documents": documents}).filter(documents > 0)

    def counted(self, vocabulary: list[str], original: np.ndarray) -> Counted:
        """This uses the tally up."""
        columns = _columns(self._lexicon, self._lexicon.numbers(vocabulary))
        rows, rare = self._entries.without_column(columns)
        rows, rare = rows[original[rows]], rare[original[rows]]
        waiting = pl.DataFrame({"row": rows.astype(np.uint32), "word": _spelled(self._lexicon)[rare]})
        return Counted(
            self._entries.into_matrix(columns, len(vocabulary)), vocabulary, waiting.sort("row", "word")
        )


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
            batches = (
                [stored_form(text or "") for text in texts[start : start + BATCH_TEXTS]]
                for start in range(0, len(texts), BATCH_TEXTS)
            )
            return _Entries(self._tokenizer).add(batches).into_matrix(self._columns, len(self._vocabulary))

    def _start(self) -> None:
        self._tokenizer = Tokenizer(self._preprocessor)
        lexicon = self._tokenizer.lexicon
        self._columns = _columns(lexicon, lexicon.numbers(self._vocabulary))


class _Entries:
    """A sparse count matrix whose columns are still the lexicon's word numbers.

    For a large collection it is most of the memory in use, so it grows and is renumbered in place.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._all_words, self._all_counts, self._sizes = array("i"), array("i"), [np.zeros(1, np.int64)]

    def add(self, batches: Iterable[Texts]) -> Self:
        batches = iter(batches)
        while some := list(islice(batches, BATCHES_A_THREAD * thread_count())):
            for words, counts, sizes in in_parallel(
                lambda texts: self._tokenizer.tokens(texts).tally(), some
            ):
                self._all_words.frombytes(words.view(np.uint8).data)
                self._all_counts.frombytes(counts.view(np.uint8).data)
                self._sizes.append(sizes)
        return self

    @property
    def _words(self) -> np.ndarray:
        return np.frombuffer(self._all_words, np.int32)

    @property
    def _counts(self) -> np.ndarray:
        return np.frombuffer(self._all_counts, np.int32)

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.cumsum(np.concatenate(self._sizes)).astype(np.int32)

    def frequencies(self, chosen_rows: np.ndarray, words: int) -> np.ndarray:
        """In how many of the chosen rows each word is."""
        chosen = np.repeat(chosen_rows, np.diff(self._bounds))
        frequencies = np.zeros(words, np.int64)
        for start in range(0, len(chosen), CHUNK_ENTRIES):
            chunk = slice(start, start + CHUNK_ENTRIES)
            frequencies += np.bincount(self._words[chunk][chosen[chunk]], minlength=words)
        return frequencies

    def without_column(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and word number of each entry that the matrix will leave out."""
        entries = np.flatnonzero((columns == UNKNOWN)[self._words])
        return np.searchsorted(self._bounds, entries, side="right") - 1, self._words[entries]

    def into_matrix(self, columns: np.ndarray, width: int) -> csr_array:
        """The counts under the words' columns. This uses the entries up."""

        def renumber(first: int, last: int) -> None:
            bounds = self._bounds[first : last + 1]
            words, counts = self._words[bounds[0] : bounds[-1]], self._counts[bounds[0] : bounds[-1]]
            renumbered = columns.take(words, mode="clip")
            entries = counts * (renumbered != UNKNOWN), np.maximum(renumbered, 0), bounds - bounds[0]
            rows = csr_array(entries, shape=(last - first, width))
            rows.sort_indices()
            words[:], counts[:] = rows.indices, rows.data

        over_rows(renumber, self._bounds)
        matrix = csr_array((self._counts, self._words, self._bounds), shape=(len(self._bounds) - 1, width))
        matrix.eliminate_zeros()
        return matrix


def _batches(documents: Documents) -> Iterator[Texts]:
    done = 0
    for texts in documents.texts():
        yield texts
        done += len(texts)
        advance("Counting words", done, len(documents))


def _spelled(lexicon: Lexicon) -> pl.Series:
    return pl.Series(lexicon.words, dtype=pl.String)


def _columns(lexicon: Lexicon, numbers: np.ndarray) -> np.ndarray:
    """Each word number's column. The extra last entry stands for every word that is numbered later."""
    columns = np.full(len(lexicon.words) + 1, UNKNOWN, np.int32)
    columns[numbers] = np.arange(len(numbers))
    return columns
