"""From documents to the sampler's tokens."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import xxhash
from scipy.sparse import csr_array

from steadytopics.corpus.documents import Documents
from steadytopics.corpus.vocabulary import Counted
from steadytopics.inference.tokens import Tokens, row_keys, row_totals
from steadytopics.progress import log

# The sampler sees at most this many times the length of a longish document, but never under the floor.
GIANT_FACTOR, GIANT_FLOOR = 10, 200


def word_keys(vocabulary: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, vocabulary)), np.uint64, len(vocabulary))


def keyed(documents: Documents, first_key: int) -> pl.DataFrame:
    keys = pl.Series("key", np.arange(first_key, first_key + len(documents)))
    return documents.catalog.select(keys, pl.all())


def waiting_words(counted: Counted, first_key: int) -> pl.DataFrame:
    return counted.waiting.select(key=pl.col("row").cast(pl.Int64) + first_key, word="word")


def tokens_of(counts: csr_array, ids: pl.Series, hashes: np.ndarray, known: Tokens | None = None) -> Tokens:
    """Documents with the same words are sampled once, and a giant only in part. All get a mixture."""
    keys, lengths = row_keys(counts, hashes), row_totals(counts)
    if empty := np.count_nonzero(lengths == 0):
        log.info(
            "%s of %s documents have no usable words, and stay unassigned.", f"{empty:,}", f"{len(ids):,}"
        )
    table = pl.DataFrame({"id": ids, "key": keys})
    is_first = table.select(pl.col("id") == pl.col("id").min().over("key")).to_series().to_numpy()
    if known:
        is_first = is_first & ~np.isin(keys, known.keys)
    lengths *= is_first
    everyone = np.concatenate([lengths, known.lengths]) if known else lengths
    longish = np.quantile(everyone[everyone > 0], 0.9, method="lower") if everyone.any() else 0
    return Tokens.of(counts, keys, np.minimum(lengths, max(GIANT_FLOOR, GIANT_FACTOR * longish)))
