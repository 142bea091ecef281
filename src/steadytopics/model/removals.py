"""Removed documents: which rows go, and knowing them again so that a later export does not bring them back.

All that stays of one is a trace of hashes: of its id, its content, its whole row, and its text under any id.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl
import xxhash

from steadytopics.model.changes import some
from steadytopics.model.collection import Collection, Document
from steadytopics.progress import log
from steadytopics.reading.ids import plain_number
from steadytopics.store.version import Version

Trace = list[int]
Found = dict[Document, int]  # From a document to the place of its trace.
_ID, _CONTENT, _ROW, _TEXT = range(4)


def named(version: Version, ids: Sequence[str]) -> list[Document]:
    """The documents and single passages with these ids, and the repeats of a row that the input had twice."""
    stored, wanted = Collection.stored(version, version.catalog), set(ids)
    origins = {plain_number(id) for id in wanted}
    near = stored.where(pl.col("id").is_in(wanted) | pl.col("origin").is_in(origins))
    documents = [document for document in near if document.id in wanted]
    if not version.record.ids_repeat:  # The id from a re-export finds its document too.
        lacking = origins - {plain_number(document.id) for document in documents}
        documents += [document for document in near if document.origin in lacking and document.named]
    repeated = {document.content for document in documents if document.named and document.origin in origins}
    documents += [document for document in near if document.content in repeated]

    found = {name for document in documents for name in (document.id, document.origin)}
    others = sorted(id for id in wanted if found.isdisjoint({id, plain_number(id)}))
    documents = [*dict.fromkeys(documents), *passages(version.catalog, version.rows_of(others).tolist())]
    _warn_of_copies(stored, documents)
    return documents


def _warn_of_copies(stored: Collection, gone: list[Document]) -> None:
    texts, ids = (
        pl.Series([document.text for document in gone], dtype=pl.UInt64),
        [document.id for document in gone],
    )
    if copies := stored.where(pl.col("text").is_in(texts.implode()) & ~pl.col("id").is_in(ids)):
        log.warning(
            "The same text stays in %s, such as %r.", some(len(copies), "other document"), copies[0].id
        )


def passages(catalog: pl.DataFrame, rows: list[int]) -> list[Document]:
    """Each of these rows as a document of its own."""
    columns = catalog[rows].select("id", "fingerprint").iter_rows()
    return [
        Document(id, id, id, text, None, None, 0, [row])
        for row, (id, text) in zip(rows, columns, strict=True)
    ]


def trace(document: Document) -> Trace:
    content = document.content, document.date
    row = content, sorted(document.cells.items())
    return [_hash(document.origin), _hash(content), _hash(row), _hash((document.text, document.date))]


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
        return self._one_each(self.by_id(documents), (_ROW, _CONTENT), {})

    def with_renamed(self, found: Found, documents: Sequence[Document]) -> Found:
        """`found`, and those of `documents` that have the text and date of another trace."""
        return self._one_each(documents if len(found) < len(self._traces) else (), (_TEXT,), found)

    def _one_each(self, documents: Iterable[Document], levels: Sequence[int], found: Found) -> Found:
        suspects, found = {document: trace(document) for document in documents}, dict(found)
        for level in levels if suspects else ():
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
