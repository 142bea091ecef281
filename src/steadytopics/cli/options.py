"""The arguments and options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from steadytopics.cli.console import working
from steadytopics.errors import SteadyTopicsError

if TYPE_CHECKING:
    from steadytopics import TopicModel


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def _reading(help: str, metavar: str = "COL") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Reading the input")


Model = Annotated[Path, Argument(help="The model file.")]
Inputs = Annotated[list[Path], Argument(help="Files or folders of documents, or - for standard input.")]
OptionalInputs = Annotated[
    list[Path] | None, Argument(help="Files or folders of documents, or - for standard input.")
]
TopicId = Annotated[int, Argument(help="A topic's id.")]
DocumentIds = Annotated[list[str], Argument(help="Documents' ids.")]
Threads = Annotated[int | None, Option(help="By default, one for each core. Results do not depend on it.")]
FormatOption = Annotated[
    Format | None, Option("--format", help="By default a table, or what -o's suffix says.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Write to a file: also .parquet, or .npy for vectors.")
]
Kind = Annotated[
    str | None, Option(help="context-sums (default), proportions, sums, unit-proportions or unit-sums.")
]

Text = Annotated[str | None, _reading("The column with the text.")]
Id = Annotated[str | None, _reading("The column with each document's id.")]
Date = Annotated[str | None, _reading("The column with the date.")]
Title = Annotated[str | None, _reading("The column with the title.")]
DateFormat = Annotated[str | None, _reading("How dates are written, such as %d/%m/%Y.", "FORMAT")]
Encoding = Annotated[str | None, _reading("The files' encoding, if it is misjudged.", "NAME")]
PassageWords = Annotated[int | None, _reading("Split documents into passages of about this many words.", "N")]
_READING = ("text", "id", "date", "title", "date_format", "encoding", "passage_words")


def reading(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's `locals()` that say how to read its input."""
    return {name: arguments[name] for name in _READING if name in arguments}


@contextmanager
def opened(path: Path, threads: int | None = None) -> Iterator["TopicModel"]:
    from steadytopics import TopicModel

    with working():
        yield TopicModel.open(path, threads=threads)


def number_or_word(text: str | None) -> Any:
    """Anything but a number is passed on, for the model to accept ("auto") or explain."""
    return int(text) if text and text.removeprefix("-").isdecimal() else text


def commas(texts: list[str] | None) -> list[str]:
    return [item.strip() for text in texts or () for item in text.split(",") if item.strip()]


def topic_ids(texts: list[str] | None) -> list[int]:
    if wrong := [item for item in commas(texts) if not item.isdecimal()]:
        raise SteadyTopicsError(f"{wrong[0]!r} is not a topic id. Give numbers, such as 3,7.")
    return [int(item) for item in commas(texts)]
