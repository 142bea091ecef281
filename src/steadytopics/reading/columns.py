"""Which columns hold the text, the id, the date and the title."""

import re
from collections.abc import Sequence
from dataclasses import replace

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.reading import Reading, Record

# Compared without case, spaces or punctuation; earlier names are preferred.
USUAL_NAMES = {
    "id": ("id", "docid", "documentid", "uuid"),
    "date": (
        *("date", "datetime", "timestamp", "published", "publishedat", "publisheddate", "publicationdate"),
        *("pubdate", "created", "createdat", "createdutc", "datum", "fecha", "year"),
    ),
    "title": ("title", "headline", "titel", "titre", "título", "titolo"),
    "text": (
        *("text", "fulltext", "body", "content", "abstract", "document", "message", "comment", "review"),
        *("description", "response", "tokens", "texte", "texto", "testo", "tekst"),
    ),
}
CLEAR_LEAD = 3  # How many times longer than any other a column must be to pass for the text.


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def expected_names(*readings: Reading) -> set[str]:
    """Plain names by which a header row can be told from the rows around it."""
    named = {getattr(reading, role) for reading in readings for role in USUAL_NAMES}
    return {plain(name) for name in named.union(*USUAL_NAMES.values()) if name}


def choose_columns(sample: Sequence[Record], source: str, asked: Reading, remembered: Reading) -> Reading:
    """`asked`, with each role given the table's own spelling of its column, or None."""
    names = list(dict.fromkeys(name for record in sample for name in record))
    chosen: dict[str, str] = {}
    unwanted = {role: "" for role in ("id", "date", "title") if _setting(role, asked, remembered) == ""}
    for role in USUAL_NAMES:
        if wanted := getattr(asked, role):
            if (name := _find(names, wanted)) is None:
                raise SteadyTopicsError(
                    f"{source} has no column {wanted!r}. Give --{role} one of: {_listed(names)}."
                )
            chosen[role] = name
    for role, usual in USUAL_NAMES.items():
        free = [name for name in names if name not in chosen.values()]
        wishes = (getattr(remembered, role), *(("text",) if role == "text" else usual))
        matches = (name for wish in wishes if wish and (name := _find(free, wish)))
        if role not in chosen | unwanted and (name := next(matches, None)):
            chosen[role] = name
    if "text" not in chosen:
        others = [name for name in names if name not in (chosen.get("id"), chosen.get("date"))]
        chosen["text"] = _text_column(sample, others, chosen.get("title"), source)
    text = chosen.pop("text")
    labels = unwanted | {role: name for role, name in chosen.items() if name != text}
    return replace(asked, text=text, id=labels.get("id"), date=labels.get("date"), title=labels.get("title"))


def _setting(role: str, asked: Reading, remembered: Reading) -> str | None:
    return getattr(remembered if getattr(asked, role) is None else asked, role)


def _find(names: Sequence[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if plain(name) == plain(wanted)), None)


def _text_column(sample: Sequence[Record], names: list[str], title: str | None, source: str) -> str:
    if len(names) == 1:
        return names[0]
    sizes = {name: sum(_prose_length(record.get(name)) for record in sample) for name in names}
    prose = [name for name in names if sizes[name] and name != title] or [
        name for name in names if sizes[name]
    ]
    rivals = [name for name in prose if sizes[name] * CLEAR_LEAD > max(map(sizes.__getitem__, prose))]
    usual = [name for name in rivals if plain(name) in USUAL_NAMES["text"]]
    if len(clear := usual or rivals) == 1:
        return clear[0]
    raise SteadyTopicsError(
        f"Cannot tell which column of {source} holds the text. "
        f"Give --text one of: {_listed(rivals or list(sample[0]))}."
    )


def _prose_length(value: object) -> int:
    """Zero for codes, links and numbers."""
    if isinstance(value, list):
        return sum(len(token) for token in value if isinstance(token, str))
    return len(value) if isinstance(value, str) and (" " in value or not value.isascii()) else 0


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names[:20]) + (", ..." if len(names) > 20 else "")
