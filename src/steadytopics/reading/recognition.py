"""Telling a file's format from its name or, where that says little, from how it starts."""

import re
from collections.abc import Mapping
from typing import AnyStr

from steadytopics.reading.delimited import has_columns, has_known_header, head_of
from steadytopics.reading.formats import citations, twitter
from steadytopics.reading.formats.bag_of_words import holds_counts
from steadytopics.reading.formats.mallet import is_mallet
from steadytopics.reading.streams import File

SUFFIXES = {
    "delimited": (".csv", ".tsv", ".tab", ".psv"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "JSON": (".json",),
    "JSON Lines": (".jsonl", ".ndjson"),
    "Parquet": (".parquet", ".pq"),
    "SPSS": (".sav", ".zsav"),
    "RIS": (".ris",),
    "BibTeX": (".bib", ".bibtex"),
    "PubMed": (".nbib",),
    "Web of Science": (".ciw", ".isi"),
    "mbox": (".mbox", ".mbx"),
    "mail": (".eml",),
    "subtitles": (".srt", ".vtt"),
    "Word": (".docx",),
    "PDF": (".pdf",),
    "HTML": (".html", ".htm", ".xhtml"),
    "Markdown": (".md", ".markdown"),
    "markup": (".rst", ".tex"),
    "zip": (".zip",),
}
FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes}
PLAIN_SUFFIXES = {"", ".txt", ".text"}
KNOWN_SUFFIXES = (FORMAT_OF_SUFFIX.keys() | PLAIN_SUFFIXES) - {""}
TOLD_BY_SHAPE = {"headed columns", "columns", "MALLET"}  # Plain text can have these shapes by chance.

MAIL_HEADER = r"[\w-]+:.*\n(?:[ \t].*\n)*"
BINARY_STARTS = {"Parquet": rb"PAR1", "SPSS": rb"\$FL[23]@", "PDF": rb"%PDF-"}
TEXT_STARTS = {
    "JSON Lines": r'\{\s*".*\}\s*\n',
    "JSON": r'[{\[] *\n|\[ *(?:\{ *["\n]|\[?".*[],] *\n)',
    "Twitter": twitter.ASSIGNMENT.pattern,
    "subtitles": r"WEBVTT\b|\d+ *\n[\d:,.]+ --> \d",
    "HTML": r"(?i:(?:<\?xml[^>]*>\s*)?<(?:!doctype )?html\b)",
    "mbox": rf"From \S+ .*\n{MAIL_HEADER}",
    # A memo can start with From, To and Subject. Only mail has these.
    "mail": rf"(?:{MAIL_HEADER})*?(?i:message-id|received|mime-version|return-path):.*\n",
    "PubMed": r"PMID- \d",
    "Web of Science": r"(?:FN .*\nVR .*\s+)?PT [A-Z] *\n[A-Z][A-Z\d] |FN .*\nVR \d",
    "Web of Science table": citations.TABLE_HEADER,
    # Databases put a few lines about the export above these two.
    "RIS": r"(?:.*\n){0,20}?TY +- .*\n\s*[A-Z][A-Z\d] +- ",
    "BibTeX": r"(?:.*\n){0,20}?@\w+ *\{[^,\n]*,\s*[\w-]+\s*=|@(?i:string|comment|preamble) *\{",
}

# What has structure but no reader, each with the way to a format that has one.
AS_TABLE, AS_DOCUMENT, AS_RIS = "Export it as CSV.", "Save it as .docx or .txt.", "Export the records as RIS."
UNREADABLE = {
    "XML": "Export it as CSV, JSON or RIS.",
    "an RTF document": AS_DOCUMENT,
    "an old or password-protected Office file": "Save it as .docx, .xlsx or .eml, without a password.",
    "an archive or an Office file": "Unpack it, or save it as .csv, .xlsx, .docx or .txt.",
    "an SQLite database": AS_TABLE,
    "an SQL dump": AS_TABLE,
    "a Stata, SAS, R, Arrow or Weka data file": AS_TABLE,
    "YAML": "Convert it to JSON.",
    "an Outlook mailbox": "Export it as mbox.",
    "an EndNote export": AS_RIS,
    "a RefWorks export": AS_RIS,
    "a Scopus plain-text export": AS_RIS,
    "a calendar or an address book": AS_TABLE,
    "a web archive": "Extract its pages as HTML.",
    "a subtitle file of another kind": "Convert it to .srt or .vtt.",
    "a part of a Twitter archive that has no tweets": "Give tweets.js.",
}
UNREADABLE_SUFFIXES = {
    "a Stata, SAS, R, Arrow or Weka data file": ".dta .sas7bdat .rds .rda .rdata .arrow .feather .arff",
    "XML": ".xml",
    "an SQL dump": ".sql",
    "YAML": ".yaml .yml",
    "an Outlook mailbox": ".pst .ost",
    "a subtitle file of another kind": ".ass .ssa .sbv .sub",
}
UNREADABLE_BINARY_STARTS = {
    "an old or password-protected Office file": rb"\xd0\xcf\x11\xe0",
    "an archive or an Office file": rb"PK\x03\x04|(?s:.{257})ustar[ \0]",
    "an SQLite database": rb"SQLite format 3\0",
    "an RTF document": rb"\{\\rtf",
}
UNREADABLE_TEXT_STARTS = {
    "XML": r"<\?xml|<!DOCTYPE ",
    "an EndNote export": r"%0 .*\n%\w ",
    "a RefWorks export": r"RT [A-Z].*\n[A-Z][A-Z\d] ",
    "a Scopus plain-text export": r"Scopus *\nEXPORT DATE:",
    "a calendar or an address book": r"BEGIN:V[A-Z]+\n",
    "a web archive": r"WARC/\d",
    "a part of a Twitter archive that has no tweets": r"window\.YTD\.",
}


def format_of(file: File, expected: set[str]) -> str:
    """A key of SUFFIXES, TEXT_STARTS or UNREADABLE, one of TOLD_BY_SHAPE, "bag of words" or "text".

    `expected` has the plain names that a header may have.
    """
    if holds_counts(file):
        return "bag of words"
    named = FORMAT_OF_SUFFIX.get(file.suffix)
    start = file.head(512)
    if named == "JSON Lines" and re.match(rb"\s*(\[\s*\{|\{\s*\n)", start):
        return "JSON"
    if named == "delimited" and re.match(citations.TABLE_HEADER, next(file.lines(), "")):
        return "Web of Science table"
    if named == "Word" and not start.startswith(b"PK"):
        named = None
    if named:
        return named
    for name, suffixes in UNREADABLE_SUFFIXES.items():
        if file.suffix in suffixes.split():
            return name
    if binary := _first_match(BINARY_STARTS | UNREADABLE_BINARY_STARTS, start):
        return binary
    head = head_of(file.lines())
    if signed := _first_match(TEXT_STARTS | UNREADABLE_TEXT_STARTS, "".join(head[:200]).lstrip() + "\n"):
        return signed
    if has_known_header(head, expected):
        return "headed columns"
    return "MALLET" if is_mallet(head) else "columns" if has_columns(head) else "text"


def _first_match(patterns: Mapping[str, AnyStr], start: AnyStr) -> str | None:
    return next((name for name, pattern in patterns.items() if re.match(pattern, start)), None)
