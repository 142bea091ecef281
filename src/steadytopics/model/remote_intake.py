"""`intake.taken_in` on Dask workers: each tokenises its own shard of the texts, and keeps the tokens."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from distributed import Client

from steadytopics.inference.kernels import even_ranges
from steadytopics.inference.remote import RemoteTokens
from steadytopics.inference.tokens import Tokens, offsets_of, row_keys, row_totals
from steadytopics.inference.workers import Shards, Slot
from steadytopics.model.intake import Intake, Known, word_keys
from steadytopics.progress import advance
from steadytopics.reading.documents import Documents
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import WordTally, first_copies, grown

BYTES_AT_ONCE = 64_000_000  # Of text, to all workers together.


def taken_in(documents: Documents, preprocessor: Preprocessor, known: Known, client: Client) -> Intake:
    offsets = offsets_of(np.concatenate([texts.str.len_bytes().to_numpy() for texts in documents.texts()]))
    shards, original = Shards(client, offsets), first_copies(documents)
    shards.run(lambda first, last: partial(_begin, preprocessor, original[first:last]))
    pieces = 1 + offsets[-1] // BYTES_AT_ONCE

    def send(piece: int, first: int, last: int) -> Callable[[Slot], None]:
        rows = first + np.arange(*even_ranges(offsets[first : last + 1], pieces)[piece])
        batches = [texts.to_list() for texts in documents.take(rows).texts()]
        return lambda slot: slot.tally.add(batches)

    for piece in range(pieces):
        advance("Counting words", piece, pieces)
        shards.run(partial(send, piece))

    frequencies = shards.run(lambda *_: lambda slot: slot.tally.frequencies(slot.original))
    vocabulary = grown(
        known.vocabulary, frequencies, known.waiting, known.distinct_documents + original.sum()
    )
    waiting, *columns = zip(*shards.run(lambda first, _: partial(_count, vocabulary, first)), strict=True)
    keys, totals, sizes = map(np.concatenate, columns)
    lengths = known.sampled_lengths(totals, keys, documents)
    shards.run(lambda first, last: partial(_lay_out, keys[first:last], lengths[first:last]))
    return Intake(
        RemoteTokens(shards, lengths, keys, sizes, np.zeros((len(keys), 0), np.float16)),
        vocabulary,
        pl.concat(waiting),
    )


# The rest runs on workers.


def _begin(preprocessor: Preprocessor, original: np.ndarray, slot: Slot) -> None:
    slot.tally, slot.original = WordTally(preprocessor), original


def _count(vocabulary: list[str], first: int, slot: Slot) -> tuple[object, ...]:
    counted = vars(slot).pop("tally").counted(vocabulary, slot.original)
    slot.counts = counts = counted.counts
    waiting = counted.waiting.with_columns(pl.col("row") + first)
    return waiting, row_keys(counts, word_keys(vocabulary)), row_totals(counts), np.diff(counts.indptr)


def _lay_out(keys: np.ndarray, lengths: np.ndarray, slot: Slot) -> None:
    slot.tokens = Tokens.of(slot.counts, keys, lengths)
