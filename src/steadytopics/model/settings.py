"""What a user chooses before a fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

from steadytopics.errors import SteadyTopicsError
from steadytopics.stability.labels import LABEL_RULES

DEFAULT_SEED = 0


@dataclass(frozen=True)
class Settings:
    topics: int | Literal["auto"]
    seed: int
    threads: int | None
    language: str | None
    stop_words: Sequence[str]
    lemmas: bool
    phrases: bool
    meaning: Any = False
    labels: str = "largest"

    def __post_init__(self) -> None:
        count_or_auto(self.topics, "topics", least=1)
        if self.threads is not None:
            at_least(self.threads, "threads", 1)
        at_least(self.seed, "the seed", 0)
        if self.labels not in LABEL_RULES:
            raise SteadyTopicsError(
                f"There is no label rule {self.labels!r}. Choose {' or '.join(LABEL_RULES)}."
            )


def at_least(value: object, what: str, least: int, otherwise: str = "") -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise SteadyTopicsError(
        f"Cannot use {value!r} for {what}. Give a whole number from {least} up{otherwise}."
    )


def count_or_auto(value: object, what: str, least: int) -> int | None:
    """None stands for "auto"."""
    return None if value == "auto" else at_least(value, what, least, ", or auto")
