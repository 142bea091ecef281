"""Cutting text into pieces for templates to mark up. No markup is made here, so text stays text."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import TypeVar

from steadytopics.model.browsing import is_unspaced, search_terms

Label = TypeVar("Label")
COLOURED_CHARACTERS = 100_000
EXCERPT_LETTERS = 240
_LEAD_CHARACTERS = 50
_LONGEST_WORD = 20
_WIDE = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff01-\uff60]")


def pieces(text: str, spans: Iterable[tuple[int, int, Label]]) -> list[tuple[str, Label | None]]:
    """All of `text`, in order: each span with its label, and what lies between with None."""
    result: list[tuple[str, Label | None]] = []
    reached = 0
    for start, end, label in spans:
        if start >= reached:
            result += [(text[reached:start], None), (text[start:end], label)]
            reached = end
    return [*result, (text[reached:], None)]


def width_of(text: str) -> int:
    """In Latin letters. Those of Chinese, Japanese and Korean are twice as wide."""
    return len(text) + len(_WIDE.findall(text))


def shortened(text: str, letters: int) -> str:
    if width_of(text[: letters + 1]) <= letters:
        return text
    return text[: bisect_left(range(letters), letters, key=lambda end: width_of(text[:end])) - 1] + "…"


def matcher(query: str) -> re.Pattern[str] | None:
    """What finds the words of `query` in a text, if it has any."""
    patterns = []
    for term in search_terms(query):
        if is_unspaced(term):
            patterns.append(re.escape(term))
        elif words := re.findall(r"\w+", term):
            patterns.append(r"\b" + r"\W+".join(words) + r"\b")
    return re.compile("|".join(patterns), re.IGNORECASE) if patterns else None


def excerpt(text: str, title: str, matcher: re.Pattern[str] | None) -> list[tuple[str, bool | None]]:
    """The pieces of a short passage, around the first match or else from the start. Matches are True."""
    found = matcher.search(text, 0, COLOURED_CHARACTERS) if matcher else None
    start = max(0, found.start() - _LEAD_CHARACTERS) if found else 0
    passage = " ".join(text[start : start + 4 * EXCERPT_LETTERS].split())
    if start:
        passage = "…" + passage[passage.find(" ", 0, _LONGEST_WORD) + 1 :]
    elif not found and title.endswith("…") and passage.startswith(title[:-1]):
        # The document has no title but its opening words, so carry on from the last of them.
        passage = "…" + passage[title.rfind(" ", -_LONGEST_WORD) + 1 or len(title) - 1 :]
    elif not found and passage == title:
        passage = ""
    if width_of(passage) > EXCERPT_LETTERS:
        passage = re.sub(rf" \S{{0,{_LONGEST_WORD}}}…$", "…", shortened(passage, EXCERPT_LETTERS))
    return pieces(passage, [(*match.span(), True) for match in matcher.finditer(passage)] if matcher else [])
