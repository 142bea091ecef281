"""From paths to tables: which reader each file, folder and archive goes to."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading.columns import FILE_COLUMN, LINE_COLUMN, expected_names
from steadytopics.reading.delimited import read_delimited
from steadytopics.reading.formats import citations, frames, mail, prose_files, subtitles, twitter
from steadytopics.reading.formats.bag_of_words import holds_counts, read_bag_of_words, vocabulary_of
from steadytopics.reading.formats.json_files import read_json, read_json_lines
from steadytopics.reading.formats.mallet import read_mallet
from steadytopics.reading.formats.workbooks import read_workbook
from steadytopics.reading.reading import Reading, Record, Table
from steadytopics.reading.recognition import (
    KNOWN_SUFFIXES,
    PLAIN_SUFFIXES,
    TOLD_BY_SHAPE,
    UNREADABLE,
    format_of,
)
from steadytopics.reading.streams import File

DOCUMENT_READERS: dict[str, Callable[[File], Record]] = {
    **dict.fromkeys(("text", "markup"), prose_files.read_plain),
    "Markdown": prose_files.read_markdown,
    "HTML": prose_files.read_html,
    "Word": prose_files.read_word,
    "PDF": prose_files.read_pdf,
    "mail": mail.read_mail,
    "subtitles": subtitles.read_transcript,
}
NUMBERED = re.compile(r"^\.\d+$|[:;!]2,")  # Mail, as in `inbox.0042` and a Maildir's `17.M1P2.host:2,S`.
NOT_CONTENT = (".", "~$", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_")


class FileReader:
    """Reads paths as tables. Its temporary files last as long as `cleanup`."""

    def __init__(self, reading: Reading, remembered: Reading, cleanup: ExitStack) -> None:
        self._reading, self._remembered, self._cleanup = reading, remembered, cleanup
        self._expected = expected_names(reading, remembered)
        self._table_readers: dict[str, Callable[[File], Iterator[Table]]] = {
            **dict.fromkeys(
                ("delimited", "headed columns", "columns"), partial(read_delimited, expected=self._expected)
            ),
            "workbook": partial(read_workbook, expected=self._expected),
            "JSON": read_json,
            "JSON Lines": read_json_lines,
            "Parquet": frames.read_parquet,
            "SPSS": frames.read_spss,
            "RIS": citations.read_ris,
            "BibTeX": citations.read_bibtex,
            "PubMed": citations.read_pubmed,
            "Web of Science": citations.read_web_of_science,
            "Web of Science table": citations.read_web_of_science_table,
            "mbox": mail.read_mbox,
            "Twitter": twitter.read_tweets,
            "MALLET": read_mallet,
            "bag of words": read_bag_of_words,
        }

    def tables(self, paths: Sequence[Path]) -> Iterator[Table]:
        given = _without_vocabularies([self._open(path) for path in paths])
        formats = self._formats([file for file in given if not file.path.is_dir()], {"columns", "MALLET"})
        documents = {}
        for file in given:
            format_ = formats.get(file)
            if format_ is None:
                yield from self._folder(file)
            elif format_ == "zip":
                yield from self._archive(file)
            elif format_ in UNREADABLE:
                raise _refusal(file, format_)
            elif format_ in self._table_readers:
                yield from self._table_readers[format_](file)
            elif self._is_one_document(file, formats):
                documents[file] = format_
            else:
                yield from _read_lines(file) if format_ == "text" else subtitles.read_cues(file)
        if documents:
            root = Path(os.path.commonpath([file.path.absolute().parent for file in documents]))
            yield _one_document_each(documents, root, "the files given")

    def _open(self, path: Path) -> File:
        if str(path) == "-":
            return self._copy(sys.stdin.buffer, "standard input")
        path = path.expanduser()
        try:
            path.stat()
        except (OSError, ValueError):
            raise SteadyTopicsError(
                f"No file or folder {str(path)[:200]!r}. Check the path; in Python, texts go in a list."
            ) from None
        if path.is_fifo() or path == Path("/dev/stdin"):
            with path.open("rb") as pipe:
                return self._copy(pipe, str(path))
        return File(path, str(path), self._reading.encoding)

    def _copy(self, pipe: IO[bytes], name: str) -> File:
        """A pipe can be read only once, and its format is told by looking first."""
        path = self._scratch() / "input.piped"
        with path.open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        return File(path, name, self._reading.encoding)

    def _scratch(self) -> Path:
        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="steadytopics-")))

    def _formats(self, files: list[File], doubtful: set[str]) -> dict[File, str]:
        """Among plain texts, or for a model that was fitted on them, the `doubtful` formats are text too."""
        formats = {file: format_of(file, self._expected) for file in files}
        regular = [file for file in files if formats[file] in doubtful]
        fitted_on_text = self._remembered.text == LINE_COLUMN or self._remembered.id == FILE_COLUMN
        if fitted_on_text or len(regular) <= list(formats.values()).count("text"):
            formats.update(dict.fromkeys(regular, "text"))
        return formats

    def _is_one_document(self, file: File, formats: dict[File, str]) -> bool:
        """A lone text file is a document a line, and lone subtitles a document a cue."""
        format_ = formats[file]
        if format_ == "text" and (self._remembered.text == LINE_COLUMN or file.suffix not in PLAIN_SUFFIXES):
            return False
        if format_ not in ("text", "subtitles") or self._reading.passage_words:
            return True
        alone = not any(other == format_ and key != file for key, other in formats.items())
        return not alone or self._remembered.id == FILE_COLUMN

    def _archive(self, file: File) -> Iterator[Table]:
        folder = self._scratch()
        with file.open_zip() as archive:
            archive.extractall(folder)
        yield from self._folder(replace(file, path=folder))

    def _folder(self, folder: File) -> Iterator[Table]:
        """A folder holds either documents or tables of them; a README or an index among them is left out."""
        files = _files_in(folder)
        if tweets := [file for file in files if twitter.FILE_NAME.fullmatch(file.path.name)]:
            log.info("Reading only the tweets in %s.", folder.name)
            for file in tweets:
                yield from twitter.read_tweets(file)
            return
        formats = self._formats([file for file in files if _could_be_read(file)], TOLD_BY_SHAPE)
        tables = {file: format_ for file, format_ in formats.items() if format_ in self._table_readers}
        documents = {file: format_ for file, format_ in formats.items() if format_ in DOCUMENT_READERS}
        used = documents if len(documents) > len(tables) else tables
        if {"mail", "mbox"} <= set(formats.values()):  # A saved mail may start as an mbox does.
            used = used | {file: format_ for file, format_ in formats.items() if format_ in ("mail", "mbox")}
        if left_out := [file for file in files if file not in used]:
            if not used:
                if formats.get(left_out[0]) in UNREADABLE:
                    raise _refusal(left_out[0], formats[left_out[0]])
                raise SteadyTopicsError(
                    f"{folder.name} has only files like {left_out[0].name}. "
                    "Save them as text, HTML, Word, PDF or CSV."
                )
            log.warning("Left out %d file(s) of another kind, such as %s.", len(left_out), left_out[0].name)
        for file, format_ in tables.items():
            if file in used:
                yield from self._table_readers[format_](file)
        if documents := {file: format_ for file, format_ in documents.items() if file in used}:
            yield _one_document_each(documents, folder.path.absolute(), folder.name)


def _files_in(folder: File) -> list[File]:
    if (folder.path / "_delta_log").is_dir():
        raise SteadyTopicsError(
            f"{folder.name} is a Delta table, whose files include deleted rows. Export it as Parquet."
        )
    relative = (path.relative_to(folder.path) for path in sorted(folder.path.rglob("*")) if path.is_file())
    return _without_vocabularies(
        [
            replace(folder, path=folder.path / path, name=str(folder.name / path))
            for path in relative
            if not any(part.startswith(NOT_CONTENT) for part in path.parts)
        ]
    )


def _could_be_read(file: File) -> bool:
    return (
        not file.suffix
        or file.suffix in KNOWN_SUFFIXES
        or bool(NUMBERED.search(file.suffix))
        or holds_counts(file)
    )


def _refusal(file: File, format_: str) -> SteadyTopicsError:
    return SteadyTopicsError(f"{file.name} is {format_}, which cannot be read. {UNREADABLE[format_]}")


def _read_lines(file: File) -> Iterator[Table]:
    log.info("Taking each line of %s as a document.", file.name)
    lines = enumerate(file.lines(), 1)
    records = ((number, {LINE_COLUMN: line}) for number, line in lines if line.strip())
    yield Table(file.name, records, "line", is_bare=True)


def _one_document_each(formats: dict[File, str], root: Path, name: str) -> Table:
    log.info("Taking each of %s files as one document.", f"{len(formats):,}")
    records = (
        DOCUMENT_READERS[format_](file) | {FILE_COLUMN: file.path.absolute().relative_to(root).as_posix()}
        for file, format_ in formats.items()
    )
    return Table(name, enumerate(records, 1), "file", id_column=FILE_COLUMN, is_bare=True)


def _without_vocabularies(files: list[File]) -> list[File]:
    vocabularies = {vocabulary_of(file).path for file in files if holds_counts(file)}
    return [file for file in files if file.path not in vocabularies]
