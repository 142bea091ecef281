"""What an input does to the catalog, once its documents are identified: rows added, replaced, corrected."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import orjson
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.model.changes import some
from steadytopics.model.collection import Collection, Document, comparable, rows_of
from steadytopics.model.identity import Answers, Pairs, identify, removed_among
from steadytopics.model.removals import Removals, Trace, passages
from steadytopics.progress import log
from steadytopics.reading.cells import as_json
from steadytopics.reading.documents import Documents
from steadytopics.reading.ids import ORIGIN, WHOLE_ID
from steadytopics.store.version import Version


@dataclass(frozen=True)
class Arrivals:
    fresh: Documents  # To be added, under the ids that they will have.
    replaced: np.ndarray  # The model's rows that they take the place of.
    catalog: pl.DataFrame  # The model's own, with corrections.
    removed: list[Trace]  # Less those that have been brought back.


def arrivals(version: Version, documents: Documents, answers: Answers, restore: bool) -> Arrivals:
    catalog = _with_parents_of(documents.catalog, version.catalog)
    given, stored = Collection.given(documents), Collection.stored(version, catalog)
    removals = Removals(version.requests.removed)
    pairs = identify(given, stored, answers, removals)
    removed = removed_among(given, pairs, answers, removals)
    new = [
        document
        for document in given.documents
        if document not in pairs and (restore or document not in removed)
    ]

    ids = {document: old.id for document, old in pairs.items()} | _free_ids(new, catalog)
    rows = _renamed(documents.catalog, ids)
    earlier = np.union1d(rows_of(pairs.values()), _repeats_of_edited(stored, pairs))
    known = catalog.with_row_index("stored")[earlier].select("id", "fingerprint", "stored")
    rows = rows.join(known, ["id", "fingerprint"], "left", maintain_order="left")
    same, fresh = rows.drop_nulls("stored"), rows.filter(pl.col("stored").is_null()).drop("stored")

    cut = fresh["parent"].is_not_null().arg_true().to_list() if version.requests.removed else []
    removed_passages = removals.by_content(passages(fresh, cut))
    removed |= removed_passages
    if not restore:
        fresh = fresh.filter(~pl.col("id").is_in([passage.id for passage in removed_passages]))
    copies = fresh["fingerprint"].is_in(catalog["fingerprint"].implode()).sum()
    _announce(same.select(WHOLE_ID).n_unique(), int(copies), 0 if restore else len(removed))

    replaced = np.setdiff1d(earlier, same["stored"].to_numpy())
    _refuse_taken_ids(fresh["id"], catalog["id"][np.setdiff1d(np.arange(len(catalog)), replaced)])
    if answers.known_ids == "add":
        fresh = _with_id_column(fresh, documents.reading.id or "id")
    return Arrivals(
        replace(documents.take(fresh["row"].to_numpy()), catalog=fresh.drop("row")),
        replaced,
        _corrected(catalog, same, documents),
        removals.without(removed if restore else {}),
    )


def _with_parents_of(given: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Format 1 left passages to be guessed from their ids. An input with the same row settles it."""
    both = stored.with_row_index().join(given, ["id", "fingerprint"])
    wrong = both.filter(pl.col("parent").ne_missing(pl.col("parent_right")))
    return _overwritten(
        stored, wrong["index"], wrong.select(given_id="given_id_right", parent="parent_right")
    )


def _free_ids(documents: list[Document], catalog: pl.DataFrame) -> dict[Document, str]:
    """Each document's own id or, if the model has that, the next free number after it."""
    taken = set(catalog["id"].to_list()) | set(catalog["parent"].drop_nulls().unique())

    def with_passages(document: Document, id: str) -> set[str]:
        count = len(document.rows)
        return {id, *(f"{id}#{number}" for number in range(1, count + 1) if count > 1)}

    ids, repeats = {}, Counter[str]()
    for document in sorted(documents, key=lambda document: document.id in taken):
        id = document.id
        while not taken.isdisjoint(with_passages(document, id)):
            repeats[document.origin] += 1
            id = f"{document.origin}~{repeats[document.origin] + 1}"
        ids[document] = id
        taken |= with_passages(document, id)
    return ids


def _renamed(catalog: pl.DataFrame, ids: dict[Document, str]) -> pl.DataFrame:
    """The rows of these documents, with their `row` numbers, under their ids in the model."""
    names = pl.DataFrame(
        [[document.id for document in ids], list(ids.values())],
        dict.fromkeys(("whole", "new"), pl.String),
        orient="col",
    )
    rows = (
        catalog.with_row_index("row").with_columns(whole=WHOLE_ID).join(names, "whole", maintain_order="left")
    )
    return rows.with_columns(
        id=pl.col("new") + pl.col("id").str.strip_prefix(pl.col("whole")),
        parent=pl.when(pl.col("parent").is_not_null()).then("new"),
    ).drop("whole", "new")


def _repeats_of_edited(stored: Collection, pairs: Pairs) -> np.ndarray:
    """The rows that would keep an old text alive, because an earlier input had its row twice."""
    edited = {(old.content, old.date) for new, old in pairs.items() if new.text != old.text and new.named}
    origins = [old.origin for old in pairs.values() if (old.content, old.date) in edited]
    return rows_of(
        old for old in stored.where(pl.col("origin").is_in(origins)) if (old.content, old.date) in edited
    )


def _refuse_taken_ids(fresh: pl.Series, staying: pl.Series) -> None:
    if len(taken := fresh.filter(fresh.is_in(staying.implode()))):
        raise SteadyTopicsError(
            f"A passage needs the id {taken[0][:80]!r}, which another document has. Remove that one first."
        )


def _with_id_column(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    metadata = [
        cells if id is None else as_json(orjson.loads(cells or "{}") | {name: id})
        for id, cells in rows.select("given_id", "metadata").iter_rows()
    ]
    return rows.with_columns(pl.Series("metadata", metadata, pl.String))


def _corrected(catalog: pl.DataFrame, same: pl.DataFrame, documents: Documents) -> pl.DataFrame:
    """`catalog` with what the input now says of the `same` rows. A column that it lacks erases nothing."""
    old = catalog[same["stored"]]
    metadata = old["metadata"].clone()
    if len(differing := same["metadata"].ne_missing(metadata).arg_true()):
        columns = {
            name
            for cells in documents.catalog["metadata"].drop_nulls().unique()
            for name in orjson.loads(cells)
        }
        merged = [
            _merged(*both, columns)
            for both in zip(metadata[differing], same["metadata"][differing], strict=True)
        ]
        metadata.scatter(differing, pl.Series(merged, dtype=pl.String))
    is_renamed = same.select(ORIGIN).to_series() != old.select(ORIGIN).to_series()
    corrections = [
        (same if documents.reading.title else old)["title"],
        same["date"].fill_null(old["date"]),
        metadata,
        same["given_id"].zip_with(is_renamed & same["given_id"].is_not_null(), old["given_id"]),
    ]
    return _overwritten(catalog, same["stored"], pl.DataFrame(corrections))


def _merged(stored: str | None, given: str | None, columns: set[str]) -> str | None:
    old, new = orjson.loads(stored or "{}"), orjson.loads(given or "{}")
    merged = {name: value for name, value in old.items() if name in new or name not in columns} | new
    return stored if comparable(merged) == comparable(old) else as_json(merged)


def _overwritten(catalog: pl.DataFrame, rows: pl.Series, values: pl.DataFrame) -> pl.DataFrame:
    changed = (column for column in values if not column.equals(catalog[column.name][rows]))
    return catalog.with_columns(catalog[column.name].clone().scatter(rows, column) for column in changed)


def _announce(known: int, copies: int, left_out: int) -> None:
    if known:
        log.info("Already in the model: %s.", some(known, "document"))
    if copies:
        log.info("Added as separate, though the model has the same text: %s.", some(copies, "document"))
    if left_out:
        log.warning(
            "Left out %s that had been removed. --restore brings them back.", some(left_out, "document")
        )
