"""The small files that commands take besides documents: links, names, word lists and other tools' topics."""

import re
from pathlib import Path
from typing import Any

from steadytopics.cli.options import commas
from steadytopics.errors import SteadyTopicsError
from steadytopics.output.tables import unguarded
from steadytopics.reading.delimited import read_rows
from steadytopics.reading.streams import File

COMMENT = re.compile(r"(?:^|\s)#.*")  # "C#" is a word.


def read_words(given: list[str] | None) -> list[str]:
    """Each item is a file with a word or phrase a line, or words between commas."""
    words = []
    for item in given or ():
        if item.endswith((".txt", ".csv")) or ("," not in item and Path(item).is_file()):
            words += commas([COMMENT.sub("", line) for line in File(Path(item), item).lines()])
        else:
            words += commas([item])
    return words


def read_links(path: Path) -> tuple[list[list[str]], list[list[str]]]:
    """The must-links and the cannot-links. The first row may be a header."""
    links: dict[str, list[list[str]]] = {"must": [], "cannot": []}
    for number, cells in enumerate(_rows(path)):
        kind = cells[-1].lower().removesuffix("link").rstrip("-_ ")
        if len(cells) == 3 and kind in links:
            links[kind].append(cells[:2])
        elif number or len(cells) != 3:
            raise SteadyTopicsError(f"{path}: {cells} is not a link. Give two ids, then must or cannot.")
    return links["must"], links["cannot"]


def read_names(path: Path) -> dict[int, str]:
    """From the columns `id` (or `topic`, or `theme`) and `name`, or the first two. Blanks are skipped."""
    from steadytopics.reading.ids import plain_number

    rows = _rows(path)
    header = (
        [cell.lower() for cell in rows.pop(0)] if rows and not plain_number(rows[0][0]).isdecimal() else []
    )
    id_column = next((header.index(name) for name in ("id", "topic", "theme") if name in header), 0)
    name_column = header.index("name") if "name" in header else 1
    names: dict[int, str] = {}
    for cells in rows:
        id, name = (cells[column] if column < len(cells) else "" for column in (id_column, name_column))
        if not (id := plain_number(id)).isdecimal() or len(cells) > max(2, len(header)):
            raise SteadyTopicsError(f"{path}: {cells} is not an id and a name. Quote a name that has commas.")
        if name and names.setdefault(int(id), unguarded(name)) != unguarded(name):
            raise SteadyTopicsError(f"{path} gives two names for {id}. Keep one.")
    if not names:
        raise SteadyTopicsError(f"{path} has no names. Give it the columns id and name.")
    return names


def is_mallet_state(path: Path) -> bool:
    return File(path, str(path)).head(11) == b"#doc source"


def read_topic_words(path: Path) -> tuple[Any, list[str]]:
    """A (topics, words) matrix and its words, from a table with a header and then a row a word."""
    import numpy as np

    rows = _rows(path)[1:]
    try:
        return np.array([row[1:] for row in rows], float).T, [row[0] for row in rows]
    except ValueError:
        raise SteadyTopicsError(
            f"{path} is not a table of topics. Give a word, then a number for each topic."
        ) from None


def _rows(path: Path) -> list[list[str]]:
    rows = ([cell.strip() for cell in cells] for _, cells in read_rows(File(path, str(path)), set()))
    return [row for row in rows if any(row)]
