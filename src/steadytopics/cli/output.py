"""Where a command's results go: standard output, or the file that -o names."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from steadytopics.cli.console import say, working
from steadytopics.errors import SteadyTopicsError
from steadytopics.output.cells import harmless
from steadytopics.output.files import Kind, OutputFile, marked
from steadytopics.output.tables import FORMS, as_lines, as_table, encoded, escaped, table_of

if TYPE_CHECKING:
    import polars as pl

    from steadytopics.model.changes import Changes

SCREENFUL = 40
_ANY_TEXT = ("", ".txt", ".out", ".log", ".dat", ".tmp")  # Suffixes that promise no particular format.
_PAGE_FORMS = {".html": "html", ".htm": "html", ".md": "markdown"}
_CHANGE_FIGURES = (
    *("document_stability", "keyword_stability", "token_stability", "representative_stability"),
    *("perplexity_before", "perplexity_after"),
)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class PageFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    html = "html"
    markdown = "markdown"


Overwrite = Annotated[bool, Option("--overwrite", "--force", help="Replace the file, whatever it holds.")]


@dataclass(frozen=True)
class Output:
    """With no `file`, standard output."""

    form: str = Format.table
    file: OutputFile | None = None

    def screenful(self, limit: int | None) -> int | None:
        """How many rows to show: only a table on standard output is cut short unasked."""
        return SCREENFUL if limit is None and self.file is None and self.form == Format.table else limit

    def show(self, table: "pl.DataFrame", total: int | None = None) -> None:
        if self.file:
            with working():
                self.file.write(encoded(table, self.form), table_of(table.columns, self.form))
        elif self.form == Format.table:
            print_text(as_table(table, shutil.get_terminal_size().columns if sys.stdout.isatty() else None))
        else:
            _print(encoded(table, self.form))
        if total is not None and total > len(table):
            say(f"The first {len(table):,} of {total:,} rows. Use --limit, -o or --format for more.")

    def show_part(self, table: "pl.DataFrame", limit: int | None = None) -> None:
        self.show(table[: self.screenful(limit)], len(table))

    def show_changes(self, changes: "Changes") -> None:
        """In words by default. As rows, each topic's changes, with the figures."""
        import polars as pl

        if self.form == Format.table:
            self.show_text(harmless(str(changes)), self._changes_kind())
        else:
            figures = {name: pl.lit(getattr(changes, name), pl.Float64) for name in _CHANGE_FIGURES}
            self.show(changes.topics.with_columns(**figures))

    def check_changes(self) -> None:
        """Refuse now what `show_changes` would refuse once the model had changed."""
        if self.file:
            self.file.check(self._changes_kind())

    def show_json(self, value: dict[str, Any]) -> None:
        if self.form not in (Format.json, Format.table):
            raise SteadyTopicsError(
                f"This is one JSON object, so it cannot be {self.form}. Write it as .json."
            )
        text = json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
        self.show_text(escaped(text), marked(rf'\A\{{"{next(iter(value))}":'))

    def show_text(self, text: str, kind: Kind) -> None:
        if self.file:
            self.file.write(as_lines(text), kind)
        else:
            print_text(text)

    def _changes_kind(self) -> Kind:
        from steadytopics.model.differences import TOPIC_COLUMNS

        if self.form == Format.table:
            return marked(r"(?m)^(Version \d+ to \d+: |Nothing changed\. The model is at)")
        return table_of([*TOPIC_COLUMNS, *_CHANGE_FIGURES], self.form)


def gives_output(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --format, -o and --overwrite, in place of its `output: Output`."""
    return _with_output(command, Format, FORMS)


def gives_page(command: Callable[..., None]) -> Callable[..., None]:
    """`gives_output`, for a result that can be a page too."""
    return _with_output(command, PageFormat, _PAGE_FORMS | FORMS)


def _with_output(command: Callable[..., None], formats: Any, forms: dict[str, str]) -> Callable[..., None]:
    @wraps(command)
    def run(format: str | None, output: Path | None, overwrite: bool, **arguments: Any) -> None:
        values = (
            item for value in arguments.values() for item in (value if isinstance(value, list) else [value])
        )
        sources = [value for value in values if isinstance(value, Path)]
        file = OutputFile(output, sources, overwrite) if output else None
        if file:
            file.check()
        command(output=Output(_form(format, output, forms), file), **arguments)

    format = Option("--format", help="By default a table, or what -o's suffix says.")
    path = Option("--output", "-o", help=f"Write to a file: {', '.join(forms)}.")
    options = [
        ("format", None, Annotated[formats | None, format]),
        ("output", None, Annotated[Path | None, path]),
        ("overwrite", False, Overwrite),
    ]
    parameters = [own for own in signature(command).parameters.values() if own.name != "output"] + [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, default, annotation in options
    ]
    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def print_text(text: str) -> None:
    _print(as_lines(text))


def _print(content: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    sys.stdout.flush()


def _form(format: str | None, path: Path | None, forms: dict[str, str]) -> str:
    if path is None or (suffix := path.suffix.lower()) in _ANY_TEXT:
        return format or Format.table
    if suffix not in forms:
        raise SteadyTopicsError(f"Cannot write a {suffix} file. End its name with one of {', '.join(forms)}.")
    if format and format != forms[suffix]:
        raise SteadyTopicsError(f"A {suffix} file cannot hold --format {format}. Leave --format out.")
    return forms[suffix]
