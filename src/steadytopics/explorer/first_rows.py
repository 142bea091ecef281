"""A look at the start of some files, and at the columns that reading them would choose."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import prose, wording
from steadytopics.explorer.uploads import without_folders
from steadytopics.reading.reading import Reading, Record, Table

ROLES = ("text", "id", "date", "title")
SHOWN_ROWS = 5
CELL_LETTERS = 160


@dataclass(frozen=True)
class FirstRows:
    source: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, str]] = field(default_factory=list)
    chosen: dict[str, str | None] = field(default_factory=dict)  # Each role's column.
    problem: str = ""


def first_rows(paths: Sequence[Path], asked: Reading, remembered: Reading) -> FirstRows:
    """Of the first table that has any. The rows are given even if no columns can be chosen."""
    from steadytopics.reading.catalog import SAMPLE_RECORDS, Cataloguer
    from steadytopics.reading.documents import read_documents
    from steadytopics.reading.sources import tables_in

    found = FirstRows()
    try:
        # Refuses settings that no input could meet.
        read_documents([""], Reading(encoding=asked.encoding, passage_words=asked.passage_words))
        with closing(tables_in(paths, asked, remembered)) as tables:  # type: ignore[type-var]
            for table in tables:
                if sample := list(islice(table.records, SAMPLE_RECORDS)):
                    found = _shown(table, [record for _, record in sample])
                    cataloguer = Cataloguer(asked, remembered)
                    cataloguer.add(replace(table, records=sample))
                    return replace(found, chosen={role: getattr(cataloguer.reading, role) for role in ROLES})
    except SteadyTopicsError as error:
        return replace(found, problem=wording.retold(str(error)))
    return FirstRows(problem="These files have no rows. Discard them, and choose others.")


def _shown(table: Table, records: list[Record]) -> FirstRows:
    rows = [
        {
            name: prose.shortened(str(value), CELL_LETTERS)
            for name, value in record.items()
            if value is not None
        }
        for record in records[:SHOWN_ROWS]
    ]
    columns = list(dict.fromkeys(name for record in records for name in record))
    return FirstRows(without_folders(table.name), columns, rows)
