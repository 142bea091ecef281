"""What a user can say about their input, and the shape that every kind of input is read into."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """How to read input. Whatever is left as None is worked out from the input itself.

    An empty `id`, `date` or `title` says that no column plays that part. `text` may name several columns,
    with commas between them.
    """

    text: str | None = None
    id: str | None = None
    date: str | None = None
    title: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    passage_words: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.text, list | tuple):  # Several columns are one string from here on.
            object.__setattr__(self, "text", ",".join(self.text) or None)


@dataclass(frozen=True)
class Table:
    """A stream of records, each with the number by which its owner would look for it."""

    name: str
    records: Iterable[tuple[int, Record]]
    unit: str = "row"
    id_column: str | None = None  # Set by readers that make up the ids themselves.
    is_bare: bool = False  # Only texts, in which no column was ever named, and so none can be missing.

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"
