"""From documents to the sampler's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import xxhash

from steadytopics.inference.tokens import Tokens, row_keys, row_totals
from steadytopics.progress import log
from steadytopics.reading.documents import Documents
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import count_words

# The sampler sees at most this many times the length of a longish document, but never under the floor.
GIANT_FACTOR, GIANT_FLOOR = 10, 200


@dataclass(frozen=True)
class Known:
    """What a model has before some documents come."""

    vocabulary: Sequence[str] = ()
    waiting: pl.DataFrame | None = None
    tokens: Tokens | None = None

    @property
    def distinct_documents(self) -> int:
        return int(np.count_nonzero(self.tokens.lengths)) if self.tokens else 0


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
    lengths = sampled_lengths(row_totals(counted.counts), keys, documents.catalog["id"], known.tokens)
    return Intake(Tokens.of(counted.counts, keys, lengths), counted.vocabulary, counted.waiting)


def word_keys(vocabulary: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, vocabulary)), np.uint64, len(vocabulary))


def keyed(documents: Documents, first_key: int) -> pl.DataFrame:
    keys = pl.Series("key", np.arange(first_key, first_key + len(documents)))
    return documents.catalog.select(keys, pl.all())


def keyed_words(waiting: pl.DataFrame, first_key: int) -> pl.DataFrame:
    return waiting.select(key=pl.col("row").cast(pl.Int64) + first_key, word="word")


def sampled_lengths(totals: np.ndarray, keys: np.ndarray, ids: pl.Series, known: Tokens | None) -> np.ndarray:
    """Documents with the same words are sampled once, and a giant only in part. All get a mixture."""
    if empty := np.count_nonzero(totals == 0):
        log.info(
            "%s of %s documents have no usable words, and stay unassigned.", f"{empty:,}", f"{len(ids):,}"
        )
    table = pl.DataFrame({"id": ids, "key": keys})
    is_first = table.select(pl.col("id") == pl.col("id").min().over("key")).to_series().to_numpy()
    if known:
        is_first = is_first & ~np.isin(keys, known.keys)
    lengths = totals * is_first
    everyone = np.concatenate([lengths, known.lengths]) if known else lengths
    longish = np.quantile(everyone[everyone > 0], 0.9, method="lower") if everyone.any() else 0
    return np.minimum(lengths, max(GIANT_FLOOR, GIANT_FACTOR * longish)).astype(np.int64)
