"""Already tokenised documents, stored as text that reads normally and splits back into the same tokens."""

from collections.abc import Iterable

MARK = "\u2064"  # Invisible, and not used in prose.
SEPARATOR = "\t"


def as_text(tokens: Iterable[str]) -> str:
    return SEPARATOR.join(MARK + word for token in tokens if (word := " ".join(token.split())))


def is_tokenised(text: str) -> bool:
    return text.startswith(MARK)
