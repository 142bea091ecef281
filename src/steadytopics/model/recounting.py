"""Counting stored documents' words again, after the vocabulary or the stop words have changed."""

from dataclasses import replace

import numpy as np
import polars as pl

from steadytopics.inference.tokens import Tokens, row_keys, row_totals, sampled_lengths
from steadytopics.model.intake import ranks, word_keys
from steadytopics.store.contents import Contents
from steadytopics.store.version import Version
from steadytopics.text.vocabulary import WordTally, grown


def recounted(contents: Contents, version: Version, rows: np.ndarray, new_words: bool = False) -> Contents:
    """With documents `rows` read afresh from `version`. With `new_words`, they may extend the vocabulary."""
    tokens = contents.state.tokens
    # Documents with the same words are sampled through one of them, so they are counted together.
    rows = np.flatnonzero(np.isin(tokens.keys[: len(version.keys)], tokens.keys[rows]))
    if not len(rows):
        return contents
    tally, vocabulary = WordTally(contents.preprocessor), contents.vocabulary
    tally.add(version.texts(rows))
    original = version.catalog["fingerprint"][rows].is_first_distinct().to_numpy()
    if new_words:
        collection = int(np.count_nonzero(tokens.lengths))
        vocabulary = grown(vocabulary, [tally.frequencies(original)], None, collection)
    counts = tally.counted(vocabulary, original).counts
    keys, others = row_keys(counts, word_keys(vocabulary)), np.delete(np.arange(len(tokens)), rows)
    lengths = sampled_lengths(
        row_totals(counts), keys, ranks(version.catalog["id"][rows]), tokens.keys[others], tokens.lengths
    )
    fresh = Tokens.of(counts, keys, lengths).with_embeddings(tokens.embeddings[rows])
    return replace(contents, state=contents.state.recounted(rows, fresh), vocabulary=vocabulary)


def with_waiting_words(contents: Contents, version: Version) -> Contents:
    """Words that have just joined the vocabulary count in the earlier documents that use them, too."""
    joined = pl.Series(contents.vocabulary[len(version.vocabulary) :], dtype=pl.String)
    keys = version.waiting.filter(pl.col("word").cast(pl.String).is_in(joined.implode()))["key"].unique()
    return recounted(contents, version, np.searchsorted(version.keys, keys.to_numpy()))
