"""Which columns hold the text, the id, the date and the title."""

import re
from collections.abc import Sequence
from dataclasses import replace

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.passages import WORD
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
# The columns that plain text is read into. A model remembers them, and so reads later files the same way.
FILE_COLUMN, LINE_COLUMN = "file", "line"
WORDS_PER_ITEM = 6  # Prose runs on for longer than this between its commas.
CLEAR_LEAD = 3  # How many times longer than any other a column must be to pass for the text.


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def expected_names(*readings: Reading) -> set[str]:
    """Plain names by which a header row can be told from the rows around it."""
    named = {getattr(reading, role) for reading in readings for role in USUAL_NAMES}
    named.update(*(reading.text.split(",") for reading in readings if reading.text))
    return {plain(name) for name in named.union(*USUAL_NAMES.values()) if name}


def names_in(sample: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in sample for name in record))


def text_columns(names: Sequence[str], wanted: str) -> list[str] | None:
    """The columns that `wanted` lists, or None if one is missing. A name with a comma in it is kept whole."""
    pieces = wanted.split(",")
    for count in range(len(pieces), 0, -1):
        first, rest = ",".join(pieces[:count]), ",".join(pieces[count:])
        # Punctuation does not matter in a name, but "a,b" is not the column "ab".
        if name := _find([name for name in names if count == 1 or "," in name], first):
            others = text_columns(names, rest) if rest.strip() else []
            if others is not None:
                return list(dict.fromkeys([name, *others]))
    return None


def require_columns(names: list[str], source: str, asked: Reading, remembered: Reading, ids: bool) -> None:
    """Another column in place of a model's own would overwrite every text, or double every document."""
    text, id_ = remembered.text, remembered.id
    if text == LINE_COLUMN and _find(names, "text"):
        text = None
    if text and not asked.text and not text_columns(names, text):
        raise SteadyTopicsError(
            f"{source} has no column {_missing(names, text)!r}, which the model's texts came from. "
            f"Rename the column, or give --text one of: {_listed(names)}."
        )
    if ids and id_ and id_ != FILE_COLUMN and asked.id is None and not _find(names, id_):
        raise SteadyTopicsError(
            f"{source} has no column {id_!r}, which the model's ids came from. "
            f"Rename the column, give --id '' for none, or give --id one of: {_listed(names)}."
        )


def choose_columns(sample: Sequence[Record], source: str, asked: Reading, remembered: Reading) -> Reading:
    """`asked`, with each role given the table's own spelling of its column, or None."""
    names = names_in(sample)
    chosen: dict[str, str] = {}
    unwanted = {role: "" for role in ("id", "date", "title") if _setting(role, asked, remembered) == ""}
    for role in USUAL_NAMES:
        if wanted := getattr(asked, role):
            if (name := _spelling(role, names, wanted)) is None:
                missing = _missing(names, wanted) if role == "text" else wanted
                raise SteadyTopicsError(
                    f"{source} has no column {missing!r}. Give --{role} one of: {_listed(names)}."
                )
            chosen[role] = name
    if "text" not in chosen and remembered.text and (name := _spelling("text", names, remembered.text)):
        chosen["text"] = name
    for role, usual in USUAL_NAMES.items():
        free = [name for name in names if name not in chosen.values()]
        wishes = ("text",) if role == "text" else (getattr(remembered, role), *usual)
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


def _spelling(role: str, names: Sequence[str], wanted: str) -> str | None:
    if role != "text":
        return _find(names, wanted)
    return ",".join(found) if (found := text_columns(names, wanted)) else None


def _missing(names: Sequence[str], wanted: str) -> str:
    """What to name in an error: the absent part of a list of columns, or else the whole."""
    return ",".join(piece for piece in wanted.split(",") if not _find(names, piece)) or wanted


def _find(names: Sequence[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if plain(name) == plain(wanted)), None)


def _text_column(sample: Sequence[Record], names: list[str], title: str | None, source: str) -> str:
    if len(names) == 1:
        return names[0]
    prose = {name: cells for name in names if (cells := _prose(sample, name))}
    prose = {name: cells for name, cells in prose.items() if not _are_lists(cells)} or prose
    # A fixed choice such as "Strongly agree" counts once, however many rows have it.
    sizes = {name: sum(map(len, set(cells))) for name, cells in prose.items()}
    most = max(sizes.values(), default=0)
    rivals = [
        name for name, size in sizes.items() if size == most or (size * CLEAR_LEAD > most and name != title)
    ]
    rivals = [name for name in rivals if plain(name) in USUAL_NAMES["text"]] or rivals
    common = [name for name in prose if name != title and _most_rows_have_sentences(prose[name], len(sample))]
    if common and all(2 * len(prose[name]) < len(sample) for name in rivals):
        rivals += common  # Long text in a few rows, or shorter text in most: only the user knows.
    elif common:
        rivals = [name for name in rivals if 2 * len(prose[name]) >= len(sample)]
    if len(rivals) == 1:
        return rivals[0]
    raise SteadyTopicsError(
        f"Cannot tell which column of {source} holds the text. "
        f"Give --text one of: {_listed(rivals or list(sample[0]))}. To join several, put commas between them."
    )


def _prose(sample: Sequence[Record], name: str) -> list[str]:
    """A column's cells, less blanks, codes, links and numbers."""
    cells = (record.get(name) for record in sample)
    texts = (
        " ".join(token for token in cell if isinstance(token, str)) + " " if isinstance(cell, list) else cell
        for cell in cells
    )
    return [text for text in texts if isinstance(text, str) and _has_words(text)]


def _has_words(text: str) -> bool:
    return (" " in text or not text.isascii()) and any(map(str.isalpha, text))


def _are_lists(cells: list[str]) -> bool:
    """References, authors and addresses: items between semicolons, with a comma every few words."""
    text = " ".join(cells)
    marks = text.count("; ") + text.count(", ")
    return 2 * sum("; " in cell for cell in cells) > len(cells) and marks * WORDS_PER_ITEM > text.count(" ")


def _most_rows_have_sentences(cells: list[str], rows: int) -> bool:
    """Three words are more than a person's name, and a fixed choice counts once."""
    return 2 * len({cell for cell in cells if len(WORD.findall(cell[:200])) >= 3}) >= rows


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names[:20]) + (", ..." if len(names) > 20 else "")
