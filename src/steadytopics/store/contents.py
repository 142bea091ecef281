"""Writing a version's contents, sharing with the version before whatever has not changed.

No part of a version holds anything about a document that it lacks, so pruning is only deleting.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from steadytopics.stability.labels import UNASSIGNED
from steadytopics.stability.state import State
from steadytopics.store import arrays
from steadytopics.store.codecs import pack_frame, pack_json, unpack_frame
from steadytopics.store.file import FORMAT
from steadytopics.store.records import Parts, Record, Requests, Topic
from steadytopics.store.transaction import Transaction
from steadytopics.store.version import Version, decoded
from steadytopics.text.preprocessing import Preprocessor

CATALOG_ROWS = 20_000  # To a part, so that a screenful of documents needs little of a large catalog.


@dataclass(frozen=True)
class Contents:
    """A version in the making. Documents kept from the version before come first, in the same order."""

    record: Record
    state: State
    catalog: pl.DataFrame
    vocabulary: list[str]
    waiting: pl.DataFrame
    preprocessor: Preprocessor
    requests: Requests
    topics: list[Topic]

    @classmethod
    def of(cls, version: Version) -> "Contents":
        return cls(**{name: getattr(version, name) for name in cls.__annotations__})

    def following(self, earlier: Record) -> "Contents":
        """A fresh fit, as the next version of a file that has used some numbers and topic ids."""
        used, state = earlier.next_topic_id, self.state
        return replace(
            self,
            record=replace(self.record, number=earlier.number),
            state=replace(state, topic_ids=state.topic_ids + used, next_topic_id=state.next_topic_id + used),
            topics=[replace(topic, id=topic.id + used, born=earlier.number + 1) for topic in self.topics],
            requests=replace(self.requests, moves={id: to + used for id, to in self.requests.moves.items()}),
        )

    def as_version(self, version: Version) -> Version:
        """`version`, which has these contents, spared from reading them back."""
        vars(version).update(vars(self) | {"record": version.record, "labels": self.labels()})
        return version

    def labels(self) -> pl.DataFrame:
        return self.catalog.select("key").hstack(
            label_table(self.state, self.state.mixtures, self.state.labels)
        )


def label_table(state: State, mixtures: np.ndarray, labels: np.ndarray) -> pl.DataFrame:
    """`topic` ids and `weight`, which is that topic's part of the mixture. Both are null if unassigned."""
    unassigned = np.flatnonzero(labels == UNASSIGNED)
    weights = mixtures[np.arange(len(labels)), labels].astype(float).round(6)
    columns = [pl.Series("topic", state.topic_ids[labels], pl.Int64), pl.Series("weight", weights)]
    return pl.DataFrame(
        [column.scatter(unassigned, None) for column in columns] if len(unassigned) else columns
    )


def write(transaction: Transaction, contents: Contents, before: Version | None) -> Version:
    """Store the parts of the version after `before`. It counts only once the transaction adds it."""
    put, state = transaction.put, contents.state
    keys = contents.catalog["key"].to_numpy()
    old = before.record.parts if before else Parts()
    gone = np.setdiff1d(before.keys, keys, assume_unique=True) if before else keys[:0]
    first_new = before.record.next_key if before else 0

    def with_new(names: list[str], frame: pl.DataFrame) -> list[str]:
        new = frame.filter(pl.col("key") >= first_new)
        return names + [put(pack_frame(part)) for part in new.iter_slices(CATALOG_ROWS)]

    waiting = old.waiting
    if len(gone):
        rest = (decoded(transaction.file, name, unpack_frame) for name in waiting)
        waiting = [put(pack_frame(part.filter(~pl.col("key").is_in(gone.tolist())))) for part in rest]
    known = len(before.vocabulary) if before and _extends(contents.vocabulary, before.vocabulary) else 0
    words = pl.DataFrame({"word": contents.vocabulary[known:]}, schema={"word": pl.String})
    base = before if before and known and np.array_equal(before.topic_ids, state.topic_ids) else None
    block_names, rows = _blocks_to_keep(base, state, keys, gone)
    base = base if block_names else None
    catalog = _earlier_catalog_parts(transaction, before, contents.catalog) if before else []
    parts = Parts(
        topics=put(pack_json([vars(topic) for topic in contents.topics])),
        labels=put(pack_frame(contents.labels())),
        preprocessor=put(pack_json(contents.preprocessor.to_json())),
        requests=put(pack_json(vars(contents.requests))),
        vocabulary=(old.vocabulary if known else []) + ([put(pack_frame(words))] if len(words) else []),
        word_topic=(old.word_topic if base else [])
        + [put(patch) for patch in arrays.patches(state.word_topic, base.state.word_topic if base else None)],
        blocks=block_names + [put(block) for block in arrays.blocks(state, keys, rows)],
        guide=[put(part) for part in arrays.guide_parts(state)],
        embeddings=_embedding_parts(transaction, before, state, keys, gone),
        catalog=with_new(catalog, contents.catalog),
        waiting=with_new(waiting, contents.waiting) or [put(pack_frame(contents.waiting))],
    )
    record = replace(
        contents.record,
        number=contents.record.number + 1,
        format=FORMAT,
        documents=len(keys),
        topics=state.topic_count,
        next_key=max(first_new, int(keys[-1]) + 1),
        next_topic_id=state.next_topic_id,
        recent_key=first_new if keys[-1] >= first_new else contents.record.recent_key,
        catalog_starts=contents.record.catalog_starts + keys[keys >= first_new][::CATALOG_ROWS].tolist(),
        sampler=arrays.sampler_fields(state),
        parts=parts,
    )
    return contents.as_version(Version(transaction.file, record))


def _embedding_parts(
    transaction: Transaction, before: Version | None, state: State, keys: np.ndarray, gone: np.ndarray
) -> list[str]:
    """An embedding never changes, so a part is written again only when it loses a document."""
    if not state.tokens.embeddings.size:
        return []
    names, rows = list[str](), np.flatnonzero(keys >= (before.record.next_key if before else 0))
    if before:
        names, rows = _without_gone(before, before.record.parts.embeddings, keys, gone, rows)
    return names + [transaction.put(part) for part in arrays.embedding_parts(state, keys, rows)]


def _earlier_catalog_parts(transaction: Transaction, before: Version, catalog: pl.DataFrame) -> list[str]:
    """The parts of `before`. One is written again if it has lost or corrected rows, or an older format."""
    record, names = before.record, []
    ends = [*record.catalog_starts, record.next_key]
    for name, keys in zip(record.parts.catalog, pairwise(ends), strict=True):
        old, new = (_between(frame, *keys) for frame in (before.catalog, catalog))
        if not (is_same := new.equals(old)):
            transaction.retitle(old, new)
        names.append(name if is_same and record.format == FORMAT else transaction.put(pack_frame(new)))
    return names


def _between(catalog: pl.DataFrame, first_key: int, next_key: int) -> pl.DataFrame:
    return catalog[catalog["key"].search_sorted(first_key) : catalog["key"].search_sorted(next_key)]


def _extends(vocabulary: list[str], earlier: list[str]) -> bool:
    return vocabulary[: len(earlier)] == earlier


def _blocks_to_keep(
    base: Version | None, state: State, keys: np.ndarray, gone: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The blocks of `base` that can stay, and the rows that must be written over them."""
    everything = np.arange(len(keys))
    if base is None:
        return [], everything
    rows = arrays.changed_rows(base.state, state, np.flatnonzero(~np.isin(base.keys, gone)))
    names, rows = _without_gone(base, base.record.parts.blocks, keys, gone, rows)
    return (names, rows) if len(rows) < len(keys) / 2 else ([], everything)


def _without_gone(
    version: Version, parts: list[str], keys: np.ndarray, gone: np.ndarray, rows: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The `parts` that hold no document that has `gone`, and `rows` with those left in the other parts."""
    names = []
    for name in parts:
        held = arrays.block_keys(version, name) if len(gone) else gone
        if np.isin(held, gone).any():
            rows = np.union1d(rows, np.flatnonzero(np.isin(keys, held)))
        else:
            names.append(name)
    return names, rows
