"""MALLET's input: a document a line, as its id, a label and its text, with tabs or spaces between."""

import re
from collections import Counter
from collections.abc import Iterator

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File

TABBED = re.compile(r"(?P<id>[^\t]+)\t(?P<label>[^\t]*)\t(?P<text>[^\t]*)")
SPACED = re.compile(r"(?P<id>\S+)\s+(?P<label>\S+)\s*(?P<text>.*)")
NUMBERED_ID = re.compile(r"\S*\d\S*(?<![.):])")  # But not the "1." or "2)" of a list.


def is_mallet(head: list[str]) -> bool:
    lines = [line for line in head if line.strip()]
    records = list(filter(None, map(_record, lines)))
    if len(lines) < 2 or len({record["id"] for record in records}) < len(lines):
        return False
    if all(map(TABBED.fullmatch, lines)):
        # The third column must be the prose, and the first row no header.
        lengths = {name: sum(len(record[name]) for record in records) for name in ("id", "label", "text")}
        first = records[0]
        is_first_data = bool(NUMBERED_ID.fullmatch(first["id"])) or len(first["text"].split()) > 8
        return is_first_data and lengths["text"] > lengths["id"] + lengths["label"]
    if any("\t" in record["text"] for record in records):
        return False
    # A label recurs, where the first words of numbered sentences mostly do not, unless they are @mentions.
    labels = Counter(record["label"] for record in records)
    unlike_labels = sum(count for label, count in labels.items() if count == 1 or label.startswith("@"))
    return unlike_labels <= len(lines) / 20 and all(NUMBERED_ID.fullmatch(record["id"]) for record in records)


def read_mallet(file: File) -> Iterator[Table]:
    def records() -> Iterator[tuple[int, Record]]:
        for number, line in enumerate(file.lines(), 1):
            if record := _record(line):
                yield number, record
            elif line.strip():
                raise SteadyTopicsError(f"{file.name}, line {number} has no id and label. Add them.")

    log.info("Taking each line of %s as an id, a label and a text.", file.name)
    yield Table(file.name, records(), "line")


def _record(line: str) -> Record | None:
    match = TABBED.fullmatch(line) or SPACED.fullmatch(line.strip())
    return match.groupdict() if match else None
