"""A state as parts, and back. A small change is stored as the rows and cells that differ."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.guide import Guide
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, compact, offsets_of, row_totals
from steadytopics.stability.state import State
from steadytopics.store.codecs import pack_arrays, unpack_arrays
from steadytopics.store.version import Version, decoded

BLOCK_NUMBERS = 500_000  # Tokens and mixture cells in one block.
EMBEDDINGS_TO_A_PART = 2000
PATCH_CELLS = 20_000_000
_BLOCK_TYPES = {
    "keys": np.int64,
    "hashes": np.uint64,
    "entries": np.int64,
    "words": np.int32,
    "counts": np.int32,
    "lengths": np.int64,
    "topics": np.uint16,
    "mixtures": np.float32,
}


def sampler_fields(state: State) -> dict[str, Any]:
    priors = vars(state.priors) | {"alpha": state.priors.alpha.tolist()}
    counters = ("clock", "settled", "removed", "label_rule", "next_review", "outgrown")
    return {"priors": priors, "arrivals": [list(pair) for pair in state.arrivals.items()]} | {
        name: getattr(state, name) for name in counters
    }


def guide_parts(state: State) -> Iterator[bytes]:
    """Without the words that it has not met. A small update only adds those, and so shares the part."""
    if guide := state.guide:
        met = slice(np.flatnonzero(guide.rarity).max(initial=0) + 1)
        yield pack_arrays(
            **{field.name: getattr(guide, field.name) for field in fields(guide)}
            | {"rarity": guide.rarity[met], "by_word": np.ascontiguousarray(guide.by_word[met])}
        )


def embedding_parts(state: State, keys: np.ndarray, rows: np.ndarray) -> Iterator[bytes]:
    for start in range(0, len(rows), EMBEDDINGS_TO_A_PART):
        some = rows[start : start + EMBEDDINGS_TO_A_PART]
        yield pack_arrays(keys=keys[some], embeddings=state.tokens.embeddings[some])


def blocks(state: State, keys: np.ndarray, rows: np.ndarray) -> Iterator[bytes]:
    """Everything about documents `rows`, in blocks."""
    sizes = offsets_of(state.tokens.lengths[rows] + state.topic_count)
    ends = np.searchsorted(sizes, np.arange(0, sizes[-1], BLOCK_NUMBERS))
    for first, last in pairwise(np.unique([*ends, len(rows)])):
        some = rows[first:last]
        tokens = state.tokens.take(some)
        yield pack_arrays(
            keys=keys[some],
            hashes=tokens.keys,
            entries=tokens.sizes,
            words=tokens.counts.indices,
            counts=tokens.counts.data,
            lengths=tokens.lengths,
            topics=tokens.topics,
            mixtures=state.mixtures[some],
        )


def block_keys(version: Version, name: str) -> np.ndarray:
    return decoded(version.file, name, unpack_arrays)["keys"].astype(np.int64)


def changed_rows(old: State, new: State, survivors: np.ndarray) -> np.ndarray:
    """The rows of `new` that differ from `old`, whose rows `survivors` are the first of them."""
    count = len(survivors)
    differs, before, after = np.ones(len(new.tokens), bool), old.tokens.take(survivors), new.tokens
    mixtures = old.mixtures if count == len(old.tokens) else old.mixtures[survivors]
    differs[:count] = (mixtures != new.mixtures[:count]).any(1)
    differs[:count] |= (before.keys != after.keys[:count]) | (before.lengths != after.lengths[:count])
    rest = np.flatnonzero(~differs)
    moved = np.flatnonzero(before.topics_in(rest) != after.topics_in(rest))
    differs[rest[np.searchsorted(offsets_of(before.lengths[rest]), moved, side="right") - 1]] = True
    return np.flatnonzero(differs)


def patches(word_topic: np.ndarray, old: np.ndarray | None) -> Iterator[bytes]:
    """The cells of `word_topic` that differ from `old`, which may have fewer rows, or from zero."""
    differs = word_topic != 0
    if old is not None:
        differs[: len(old)] = word_topic[: len(old)] != old
    cells = np.flatnonzero(differs)
    for start in range(0, len(cells), PATCH_CELLS):
        some = cells[start : start + PATCH_CELLS]
        yield pack_arrays(steps=np.diff(some, prepend=0), values=word_topic.ravel()[some])


def read_word_topic(version: Version) -> np.ndarray:
    word_topic = np.zeros((len(version.vocabulary), len(version.topics)), np.float32)
    for name in version.record.parts.word_topic:
        patch = decoded(version.file, name, unpack_arrays)
        word_topic.ravel()[np.cumsum(patch["steps"], dtype=np.int64)] = patch["values"]
    return word_topic


def read_state(version: Version) -> State:
    try:
        state = _assembled(version)
        _check(state)
    except SteadyTopicsError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise version.file.damaged("its arrays do not fit together") from error
    return state


def _joined_blocks(version: Version) -> dict[str, np.ndarray]:
    """Buffers grow in place, so the blocks are never in memory twice."""
    buffers = {name: bytearray() for name in _BLOCK_TYPES}
    for part in version.record.parts.blocks:
        block = decoded(version.file, part, unpack_arrays)
        for name, dtype in _BLOCK_TYPES.items():
            buffers[name] += np.ascontiguousarray(block[name], dtype).data
    return {name: np.frombuffer(buffers[name], dtype) for name, dtype in _BLOCK_TYPES.items()}


def _assembled(version: Version) -> State:
    record, word_topic = version.record, read_word_topic(version)
    stored = _joined_blocks(version)
    keys, starts = stored["keys"], offsets_of(stored["entries"]).astype(np.int32)
    counts = csr_array((stored["counts"], stored["words"], starts), (len(keys), len(word_topic)))
    counts.check_format()
    tokens = Tokens(
        compact(counts),
        stored["lengths"],
        stored["hashes"],
        stored["topics"],
        np.zeros((len(keys), 0), np.float16),
    )
    mixtures = stored["mixtures"].reshape(len(keys), word_topic.shape[1])
    _require(
        len(tokens) == len(tokens.keys) == len(mixtures) == len(keys),
        tokens.offsets[-1] == len(tokens.topics),
    )

    # A document's last appearance is the one that counts.
    present, from_end = np.unique(keys[::-1], return_index=True)
    _require(np.array_equal(present, version.keys))
    rows = len(keys) - 1 - from_end
    counters = dict(record.sampler)
    priors, arrivals = counters.pop("priors"), dict(counters.pop("arrivals", ()))
    return State(
        tokens.take(rows).with_embeddings(_embeddings(version)),
        word_topic,
        mixtures if np.array_equal(keys, present) else mixtures[rows],
        Priors(**priors | {"alpha": np.array(priors["alpha"], np.float32)}),
        np.array(version.topic_ids),
        record.next_topic_id,
        guide=_guide(version),
        arrivals=arrivals,
        **counters,
    )


def _guide(version: Version) -> Guide | None:
    if not version.record.parts.guide:
        return None
    stored = decoded(version.file, version.record.parts.guide[0], unpack_arrays)
    return Guide(**stored).widened(words=len(version.vocabulary) - len(stored["rarity"]))


def _embeddings(version: Version) -> np.ndarray:
    table = np.zeros((len(version.keys), version.record.encoder.get("dimensions", 0)), np.float16)
    for name in version.record.parts.embeddings:
        part = decoded(version.file, name, unpack_arrays)
        table[np.searchsorted(version.keys, part["keys"])] = part["embeddings"]
    return table


def _check(state: State) -> None:
    """Kernels check no bounds, so nothing reaches them that could take them outside an array."""
    tokens, topics = state.tokens, state.topic_count
    _require(
        state.mixtures.shape == (len(tokens), topics),
        state.priors.alpha.shape == (topics,),
        0 < state.priors.beta < np.inf,
        0 < state.priors.alpha.min() <= state.priors.alpha.max() < np.inf,
        all(0 <= table.min() <= table.max() < np.inf for table in (state.mixtures, state.word_topic)),
        tokens.counts.data.min(initial=1) > 0,
        ((tokens.lengths >= 0) & (tokens.lengths <= row_totals(tokens.counts))).all(),
        tokens.topics.max(initial=0) < topics,
        0 <= state.settled <= len(tokens),
        0 <= state.clock < 2**63,
    )
    if guide := state.guide:
        words, dimensions = len(state.word_topic), tokens.embeddings.shape[1]
        tables = guide.rarity, guide.by_word, guide.mean_embedding, guide.by_meaning
        shapes = [(words,), (words, topics), (dimensions,), (dimensions, topics)]
        _require([table.shape for table in tables] == shapes, *(np.isfinite(table).all() for table in tables))


def _require(*conditions: Any) -> None:
    if not all(conditions):
        raise ValueError("Inconsistent arrays.")
