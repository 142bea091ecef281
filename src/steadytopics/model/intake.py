"""From documents to the sampler's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import xxhash

from steadytopics.inference.tokens import Tokens, row_keys, row_totals, sampled_lengths
from steadytopics.model.meaning import GIVEN
from steadytopics.progress import log
from steadytopics.reading.documents import Documents
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import count_words


@dataclass(frozen=True)
class Known:
    """What a model has before some documents come."""

    vocabulary: Sequence[str] = ()
    waiting: pl.DataFrame | None = None
    tokens: Tokens | None = None

    @property
    def distinct_documents(self) -> int:
        return int(np.count_nonzero(self.tokens.lengths)) if self.tokens else 0

    def sampled_lengths(self, totals: np.ndarray, keys: np.ndarray, documents: Documents) -> np.ndarray:
        earlier = (self.tokens.keys, self.tokens.lengths) if self.tokens else ()
        return sampled_lengths(totals, keys, ranks(documents.catalog["id"]), *earlier)


class Intake(NamedTuple):
    tokens: Tokens
    vocabulary: list[str]
    waiting: pl.DataFrame  # `row` and `word`


def taken_in(documents: Documents, preprocessor: Preprocessor, known: Known, client: Any = None) -> Intake:
    if client:
        from steadytopics.model import remote_intake

        return remote_intake.taken_in(documents, preprocessor, known, client)
    counted = count_words(documents, preprocessor, known.vocabulary, known.waiting, known.distinct_documents)
    keys = row_keys(counted.counts, word_keys(counted.vocabulary))
    lengths = known.sampled_lengths(row_totals(counted.counts), keys, documents)
    return Intake(Tokens.of(counted.counts, keys, lengths), counted.vocabulary, counted.waiting)


def word_keys(vocabulary: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, vocabulary)), np.uint64, len(vocabulary))


def ranks(ids: pl.Series) -> np.ndarray:
    return ids.rank("ordinal").to_numpy()


def keyed(documents: Documents, first_key: int) -> pl.DataFrame:
    keys = pl.Series("key", np.arange(first_key, first_key + len(documents)))
    return documents.catalog.select(keys, pl.exclude(GIVEN))


def keyed_words(waiting: pl.DataFrame, first_key: int) -> pl.DataFrame:
    return waiting.select(key=pl.col("row").cast(pl.Int64) + first_key, word="word")


def embedded(tokens: Tokens, embeddings: np.ndarray) -> Tokens:
    tokens = tokens.with_embeddings(embeddings)
    if empty := np.count_nonzero(~tokens.readable):
        log.info(
            "%s of %s documents have no usable words, and stay unassigned.", f"{empty:,}", f"{len(tokens):,}"
        )
    return tokens
