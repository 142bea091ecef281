"""Working out a version's answers once, as it is written."""

from dataclasses import replace
from typing import Any

from steadytopics.model import digesting, tallying, themes
from steadytopics.store.answers import Theme
from steadytopics.store.codecs import pack_json
from steadytopics.store.transaction import Transaction
from steadytopics.store.version import Version


def store_answers(
    transaction: Transaction, version: Version, before: Version | None, chosen: list[Theme] | None = None
) -> None:
    """Complete the record of `version`. Its themes are the `chosen` ones, or follow from those `before`."""
    next_id = themes.next_theme_id(before) if before else 0
    found = chosen or themes.continued(version, themes.themes_of(before) if before else [], next_id)
    parts = replace(version.record.parts, themes=transaction.put(pack_json([vars(theme) for theme in found])))
    version.record = replace(version.record, parts=parts, next_theme_id=max(next_id, found[-1].id + 1))
    if before and parts.calendar and _groups(found) == _groups(themes.themes_of(before)):
        return  # Only names have changed.
    calendar = tallying.calendar(version, found, tallying.wholes(version))
    _add_parts(version, calendar=transaction.put(calendar.packed()), evidence="")
    _add_parts(version, evidence=transaction.put(pack_json(digesting.evidence_to_store(version))))


def _groups(found: list[Theme]) -> list[tuple[int, list[int]]]:
    return [(theme.id, theme.topics) for theme in found]


def _add_parts(version: Version, **names: Any) -> None:
    version.record = replace(version.record, parts=replace(version.record.parts, **names))
