"""The arguments and options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from steadytopics.cli.console import working
from steadytopics.errors import SteadyTopicsError

if TYPE_CHECKING:
    from steadytopics import TopicModel


def _reading(name: str, help: str, metavar: str = "COL", kind: Any = str) -> Parameter:
    option = Option(help=help, metavar=metavar, rich_help_panel="Reading the input")
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])


Model = Annotated[Path, Argument(help="The model file.")]
Inputs = Annotated[list[Path], Argument(help="Files or folders of documents, or - for standard input.")]
OptionalInputs = Annotated[
    list[Path] | None, Argument(help="Files or folders of documents, or - for standard input.")
]
TopicId = Annotated[int, Argument(help="A topic's id.")]
DocumentIds = Annotated[list[str], Argument(help="Documents' ids.")]
Limit = Annotated[int | None, Option(min=0, help="At most this many rows. A table shows 40 unless told.")]
Version = Annotated[int | None, Option(help="As it was at this version.")]
Themes = Annotated[bool, Option("--themes", help="Of themes, not topics.")]
Threads = Annotated[int | None, Option(help="By default, one for each core. Results do not depend on it.")]
Encoder = Annotated[
    str | None, Option(metavar="NAME|FOLDER", help="Where the model's encoder is, if it has moved.")
]
Embeddings = Annotated[
    str | None, Option(metavar="COL|FILE.npy", help="Your own vectors, one for each document.")
]
Kind = Annotated[
    str | None, Option(help="context-sums (default), proportions, sums, unit-proportions or unit-sums.")
]

_READING = [
    _reading("text", "The column with the text. Repeat for more.", kind=list[str]),
    _reading("id", "The column with each document's id."),
    _reading("date", "The column with the date."),
    _reading("title", "The column with the title."),
    _reading("date_format", "How dates are written, such as %d/%m/%Y.", "FORMAT"),
    _reading("encoding", "The files' encoding, if it is misjudged.", "NAME"),
    _reading("passage_words", "Split documents into passages of about this many words.", "N", int),
]


def reads_input(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say how to read documents, in place of its `**reading`."""
    *own, _ = signature(command).parameters.values()
    command.__signature__ = Signature([*own, *_READING])  # type: ignore[attr-defined]
    return command


@contextmanager
def opened(path: Path, threads: int | None = None, encoder: str | None = None) -> Iterator["TopicModel"]:
    from steadytopics import TopicModel

    with working():
        yield TopicModel.open(path, threads=threads, meaning=encoder)


def number_or_word(text: str | None) -> Any:
    """Anything but a number is passed on, for the model to accept ("auto") or explain."""
    return int(text) if text and text.removeprefix("-").isdecimal() else text


def commas(texts: list[str] | None) -> list[str]:
    return [item.strip() for text in texts or () for item in text.split(",") if item.strip()]


def topic_ids(texts: list[str] | None) -> list[int]:
    if wrong := [item for item in commas(texts) if not item.isdecimal()]:
        raise SteadyTopicsError(f"{wrong[0]!r} is not a topic id. Give numbers, such as 3,7.")
    return [int(item) for item in commas(texts)]
