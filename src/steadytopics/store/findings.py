"""Results that are worked out from a model and remembered beside it, without making a version."""

import polars as pl

from steadytopics.progress import log
from steadytopics.store.codecs import pack_frame, unpack_frame
from steadytopics.store.file import Database, Unwritable
from steadytopics.store.transaction import transaction
from steadytopics.store.version import decoded


def recall(file: Database, name: str) -> pl.DataFrame | None:
    found = file.rows("SELECT part FROM findings WHERE name = ?", name)
    return decoded(file, found[0][0], unpack_frame) if found else None


def remember(file: Database, name: str, finding: pl.DataFrame) -> None:
    """The result is still good if it cannot be kept, so a read-only file is no error."""
    try:
        with transaction(file) as changes:
            changes.set_finding(name, pack_frame(finding))
    except Unwritable:
        log.warning("%s cannot be written to just now, so this result is not remembered in it.", file.name)
