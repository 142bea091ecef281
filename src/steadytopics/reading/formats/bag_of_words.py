"""The UCI bag-of-words format: `docword.NAME.txt` holds the counts, and `vocab.NAME.txt` the words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import limits
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import COMPRESSION_SUFFIXES, File

MOST_EMPTY_DOCUMENTS = 1_000_000  # They take no room in the file, so only this bounds them.


def holds_counts(file: File) -> bool:
    return file.path.name.startswith("docword.")


def vocabulary_of(file: File) -> File:
    name = file.path.name.replace("docword", "vocab", 1)
    if file.path.suffix in COMPRESSION_SUFFIXES:
        name = name.removesuffix(file.path.suffix)
    for suffix in ("", *sorted(COMPRESSION_SUFFIXES)):
        if (path := file.path.with_name(name + suffix)).is_file():
            return replace(file, path=path, name=str(path))
    raise SteadyTopicsError(f"{file.name} holds counts without words. Put {name} beside it.")


def read_bag_of_words(file: File) -> Iterator[Table]:
    words = [line.strip() for line in vocabulary_of(file).lines()]
    yield Table(file.name, _records(file, words), "document", is_bare=True)


def _records(file: File, words: list[str]) -> Iterator[tuple[int, Record]]:
    lines = filter(str.strip, file.lines())
    try:
        documents, _, promised = map(int, islice(lines, 3))
        if documents > promised + MOST_EMPTY_DOCUMENTS:
            raise ValueError("it claims far more documents than counts")
        last = seen = 0
        for document, entries in groupby(
            (list(map(int, line.split())) for line in lines), lambda entry: entry[0]
        ):
            if not last < document <= min(documents, last + MOST_EMPTY_DOCUMENTS):
                raise ValueError(f"document {document} is out of order")
            tokens: list[str] = []
            size = 0
            for _, word, count in entries:
                if not 1 <= word <= len(words) or count < 0:
                    raise ValueError(f"document {document} has word {word} of {len(words)}, {count} times")
                if (size := size + count * (len(words[word - 1]) + 2)) > limits.DOCUMENT_CHARACTERS:
                    raise SteadyTopicsError(f"{file.name}, document {document} {limits.TOO_LONG}")
                tokens += [words[word - 1]] * count
                seen += 1
            yield from _empty(range(last + 1, document))
            yield document, {"id": document, "text": tokens}
            last = document
        if seen != promised:
            raise ValueError(f"it has {seen} counts where its header says {promised}")
        yield from _empty(range(last + 1, documents + 1))
    except SteadyTopicsError:
        raise
    except ValueError as error:
        raise file.unreadable(error) from error


def _empty(documents: range) -> Iterator[tuple[int, Record]]:
    return ((document, {"id": document, "text": ""}) for document in documents)
