"""Cutting text into pieces for templates to mark up. No markup is made here, so text stays text."""

import re
from collections.abc import Iterable
from typing import TypeVar

from steadytopics.charts.svg import shortened, width_of
from steadytopics.model.quotes import readable
from steadytopics.reading.given_tokens import MARK

Label = TypeVar("Label")
COLOURED_CHARACTERS = 100_000
EXCERPT_LETTERS = 240
WHOLE_LETTERS = 400  # A text up to this long is shown whole.
_LEAD_CHARACTERS = 50
_LONGEST_WORD = 20


def pieces(text: str, spans: Iterable[tuple[int, int, Label]]) -> list[tuple[str, Label | None]]:
    """All of `text`, in order: each span with its label, and what lies between with None."""
    result: list[tuple[str, Label | None]] = []
    reached = 0
    for start, end, label in spans:
        if start >= reached:
            result += [(text[reached:start], None), (text[start:end], label)]
            reached = end
    return [*result, (text[reached:], None)]


def is_opening(title: str, text: str) -> bool:
    """Whether a title only repeats the text, as that of a document which came without one does."""
    line = _one_line(text[: 4 * EXCERPT_LETTERS])
    return line == title or (title.endswith("…") and line.startswith(title[:-1]))


def _one_line(text: str) -> str:
    return " ".join(text.replace(MARK, "").split())


def excerpt(text: str, matcher: re.Pattern[str] | None) -> list[tuple[str, bool | None]]:
    """The pieces of a short text, or of a long one's start or its first match. Matches are True."""
    passage = readable(_one_line(text[: 4 * EXCERPT_LETTERS]))
    if len(text) > 4 * EXCERPT_LETTERS or width_of(passage) > WHOLE_LETTERS:
        found = matcher.search(text, 0, COLOURED_CHARACTERS) if matcher else None
        if start := max(0, found.start() - _LEAD_CHARACTERS) if found else 0:
            passage = readable(_one_line(text[start : start + 4 * EXCERPT_LETTERS]))
            passage = "…" + passage[passage.find(" ", 0, _LONGEST_WORD) + 1 :]
        if width_of(passage) > EXCERPT_LETTERS:
            passage = re.sub(rf" \S{{0,{_LONGEST_WORD}}}…$", "…", shortened(passage, EXCERPT_LETTERS))
    return pieces(passage, [(*match.span(), True) for match in matcher.finditer(passage)] if matcher else [])
