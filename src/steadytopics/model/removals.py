"""Removed documents: which rows go, and knowing them again so that a later export does not bring them back.

All that stays of one is a trace of three hashes: of its id, of its content and date, and of its whole row.
"""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl
import xxhash

from steadytopics.model.changes import some
from steadytopics.model.collection import Collection, Document
from steadytopics.progress import log
from steadytopics.reading.ids import plain_number
from steadytopics.store.version import Version

Trace = list[int]
Found = dict[Document, int]  # From a document to the place of its trace.
_ID, _CONTENT, _ROW = range(3)


def named(version: Version, ids: Sequence[str]) -> list[Document]:
    """The documents and single passages with these ids, and the repeats of a row that the input had twice."""
    stored, wanted = Collection.stored(version, version.catalog), set(ids)
    origins = {plain_number(id) for id in wanted}
    near = stored.where(pl.col("id").is_in(wanted) | pl.col("origin").is_in(origins))
    documents = [document for document in near if document.id in wanted]
    # Where an input's id is no longer the model's, as after a re-export, it still finds its document.
    lacking = origins - {plain_number(document.id) for document in documents}
    documents += {d.origin: d for d in reversed(near) if d.named and d.origin in lacking}.values()
    contents = {document.content for document in documents if document.named and document.origin in origins}
    documents = list(
        dict.fromkeys(documents + [document for document in near if document.content in contents])
    )
    found = {name for document in documents for name in (document.id, document.origin)}
    others = sorted(id for id in wanted if not found & {id, plain_number(id)})
    documents += passages(version.catalog, version.rows_of(others).tolist())

    has_their_text = pl.col("text").is_in(
        pl.Series([gone.text for gone in documents], dtype=pl.UInt64).implode()
    )
    if copies := stored.where(has_their_text & ~pl.col("id").is_in([gone.id for gone in documents])):
        log.warning(
            "The same text stays in %s, such as %r.", some(len(copies), "other document"), copies[0].id
        )
    return documents


def passages(catalog: pl.DataFrame, rows: list[int]) -> list[Document]:
    """Each of these rows as a document of its own."""
    columns = catalog[rows].select("id", "fingerprint").iter_rows()
    return [
        Document(id, id, id, text, None, None, 0, [row])
        for row, (id, text) in zip(rows, columns, strict=True)
    ]


def trace(document: Document) -> Trace:
    content = document.content, document.date
    return [_hash(document.origin), _hash(content), _hash((content, sorted(document.cells.items())))]


def _hash(value: object) -> int:
    return xxhash.xxh3_64_intdigest(ascii(value).encode())


class Removals:
    def __init__(self, traces: Sequence[Trace]) -> None:
        self._traces = traces
        self._ids = {removed[_ID]: place for place, removed in enumerate(traces)}

    def by_id(self, documents: Sequence[Document]) -> Found:
        if not self._traces:
            return {}
        places = ((document, self._ids.get(_hash(document.origin))) for document in documents)
        return {document: place for document, place in places if place is not None}

    def by_content(self, documents: Sequence[Document]) -> Found:
        """One document for each trace, and if several have its text, the one with the same row."""
        suspects, found = {document: trace(document) for document in self.by_id(documents)}, Found()
        for level in (_ROW, _CONTENT) if suspects else ():
            free, used = defaultdict(list), set(found.values())
            for place, removed in enumerate(self._traces):
                if place not in used:
                    free[removed[level]].append(place)
            for document, own in suspects.items():
                if document not in found and free[own[level]]:
                    found[document] = free[own[level]].pop()
        return found

    def without(self, found: Found) -> list[Trace]:
        places = set(found.values())
        return [removed for place, removed in enumerate(self._traces) if place not in places]
