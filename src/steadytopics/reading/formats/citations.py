"""Exports of bibliographic databases: RIS, PubMed, Web of Science and BibTeX, all with the same columns."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import limits
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File

# The fields that each column may come from, best first. `year` and `month` become the date.
RIS = {
    **{"id": "AN ID", "title": "TI T1", "abstract": "AB N2", "keywords": "KW", "authors": "AU A1"},
    **{"source": "T2 JF JO JA", "type": "TY", "doi": "DO", "year": "PY Y1 DA", "month": "DA Y1 PY"},
}
PUBMED = {
    **{"id": "PMID", "title": "TI BTI", "abstract": "AB OAB", "keywords": "OT MH", "authors": "FAU AU"},
    **{"source": "JT TA", "type": "PT", "doi": "AID LID", "year": "DP", "month": "DP"},
}
WEB_OF_SCIENCE = {
    **{"id": "UT", "title": "TI", "abstract": "AB", "keywords": "DE ID", "authors": "AF AU"},
    **{"source": "SO", "type": "DT PT", "doi": "DI", "year": "PY EA", "month": "PD EA"},
}
BIBTEX = {
    **{"id": "ID", "title": "title", "abstract": "abstract", "keywords": "author_keywords keywords"},
    **{"authors": "author", "source": "journal journaltitle booktitle", "type": "ENTRYTYPE", "doi": "doi"},
    **{"year": "year date", "month": "month date"},
}
LISTS = {"KW", "AU", "A1", "AF", "FAU", "OT", "MH", "PT"}  # A line each. Other fields are wrapped.
TABLE_HEADER = r"PT(?:\t[A-Z][A-Z\d])+\s*\n"

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEAR = re.compile(r"\d{4}")
MONTH_AND_DAY = re.compile(
    rf"(?:\d{{4}}[ /-])?({'|'.join(MONTHS)}|1[0-2]\b|0?[1-9]\b)[a-z.]*(?:[ /-](\d\d?)\b)?", re.IGNORECASE
)
DOI = re.compile(r"10\.\d+/\S+")
# Databases write "5% of R&D" as it is, where LaTeX would see a comment and a column break.
UNESCAPED = re.compile(r"(?<!\\)([%&#$])")
# pylatexenc would drop the words inside these.
WRAPPERS = re.compile(r"\\(?:text(?:tt|sf|md|up)|mbox|href\{[^{}]*\})(?=\{)")


def read_ris(file: File) -> Iterator[Table]:
    from rispy import RisParser

    return _tagged(file, RisParser, RIS, "RIS")


def read_web_of_science(file: File) -> Iterator[Table]:
    from rispy import WokParser

    return _tagged(file, WokParser, WEB_OF_SCIENCE, "Web of Science")


def read_pubmed(file: File) -> Iterator[Table]:
    from rispy import RisParser

    class PubMedParser(RisParser):
        START_TAG = "PMID"

        def parse_line(self, line: str) -> tuple[str | None, str]:
            return (line[:4].strip(), line[5:].strip()) if line[4:5] == "-" else (None, line.strip())

    return _tagged(file, PubMedParser, PUBMED, "PubMed")


def _tagged(file: File, parser_class: Any, columns: Mapping[str, str], format_: str) -> Iterator[Table]:
    tags = " ".join(columns.values()).split()
    mapping = {tag: tag for tag in (*tags, parser_class.START_TAG)}
    parser = parser_class(mapping=mapping, list_tags=tags, delimiter_tags_mapping={}, skip_unknown_tags=True)

    def records() -> Iterator[tuple[int, Record]]:
        for number, lines in _entries(file, parser, format_):
            # The parser drops a record that has no end tag, and PubMed's never have one.
            fields = parser.parse_lines(chain(lines, ["ER  - "]))[0]
            yield number, _record({tag: _joined(tag, value) for tag, value in fields.items()}, columns)

    yield Table(file.name, records(), "line")


def _entries(file: File, parser: Any, format_: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and its lines, so that a large export is never held whole."""
    lines: list[str] = []
    start = 0
    for number, line in enumerate(file.lines(), 1):
        if line.startswith(parser.START_TAG) and parser.parse_line(line)[0] == parser.START_TAG:
            if start:
                yield start, lines
            start, lines = number, []
        if line.strip():
            lines.append(line.rstrip("\n"))
    if start:
        yield start, lines
    elif lines:
        raise file.unreadable(f"it has no {format_} records")


def _joined(tag: str, value: str | list[str]) -> str:
    return value if isinstance(value, str) else ("; " if tag in LISTS else " ").join(filter(None, value))


def read_web_of_science_table(file: File) -> Iterator[Table]:
    """Its cells are never quoted, though a title may start with a quotation mark."""

    def records() -> Iterator[tuple[int, Record]]:
        rows = ([" ".join(cell.split()) for cell in line.split("\t")] for line in file.lines())
        tags: list[str] = []
        for number, cells in enumerate(rows, 1):
            if cells[0] == "PT":
                tags = cells
            elif any(cells):
                yield number, _record(dict(zip(tags, cells, strict=False)), WEB_OF_SCIENCE)

    yield Table(file.name, records(), "line")


def read_bibtex(file: File) -> Iterator[Table]:
    import bibtexparser
    from bibtexparser.middlewares import RemoveEnclosingMiddleware
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # Its failures become our error.
    content = file.read_text(limits.BIBTEX_CHARACTERS, limits.TOO_MUCH_BIBTEX)
    library, latex = bibtexparser.parse_string(content), LatexNodes2Text()
    wanted = " ".join(BIBTEX.values()).split()

    def unmarked(value: str) -> str:
        if "\\" in value:
            with suppress(Exception):  # It fails in many ways on commands that lack an argument.
                value = latex.latex_to_text(UNESCAPED.sub(r"\\\1", WRAPPERS.sub("", value)))
        return " ".join(value.replace("{", "").replace("}", "").split())

    def records() -> Iterator[tuple[int, Record]]:
        keys: set[str] = set()
        for block in library.blocks:
            entry, line = block, (block.start_line or 0) + 1
            if isinstance(block, ParsingFailedBlock):
                if block.ignore_error_block is None:
                    raise SteadyTopicsError(
                        f"{file.name}, line {line}: this BibTeX entry does not end properly. "
                        "Check its braces and commas."
                    )
                entry = block.ignore_error_block  # It repeats a key or a field, as Scopus's often do.
                if isinstance(entry, Entry):
                    entry = RemoveEnclosingMiddleware().transform_entry(entry, library)
            if isinstance(entry, Entry):
                named = {field.key.lower(): str(field.value) for field in entry.fields}
                fields = {name: unmarked(named[name]) for name in wanted if name in named}
                fields["author"] = fields.get("author", "").replace(" and ", "; ")
                key = "" if entry.key in keys else entry.key
                keys.add(entry.key)
                yield line, _record(fields | {"ID": key, "ENTRYTYPE": entry.entry_type}, BIBTEX)

    if content.strip() and not library.entries and not library.failed_blocks:
        raise file.unreadable("it has no BibTeX records")
    yield Table(file.name, records(), "line")


def _record(fields: Mapping[str, str], columns: Mapping[str, str]) -> Record:
    record = {
        column: next(filter(None, map(fields.get, tags.split())), "") for column, tags in columns.items()
    }
    record["date"] = _date(record.pop("year"), record.pop("month"))
    record["doi"] = doi[0] if (doi := DOI.search(record["doi"])) else ""
    return {column: value or None for column, value in record.items()}


def _date(year_field: str, month_field: str) -> str:
    """As much of a date as is plain in the likes of "2020///", "2020 Jan-Feb", "MAR 15" and "2020 Spring"."""
    if not (year := YEAR.search(year_field)):
        return ""
    other_year = YEAR.search(month_field)
    if not (match := MONTH_AND_DAY.match(month_field)) or (other_year and other_year[0] != year[0]):
        return year[0]
    month = int(match[1]) if match[1].isdigit() else MONTHS.index(match[1].lower()) + 1
    if match[1].isdigit() and match[2] and not month_field.startswith(year[0]):
        return year[0]  # 01/02/2020 could be either way round.
    return f"{year[0]}-{month:02}-{int(match[2] or 1) or 1:02}"
