"""The title of a document that came without one."""

from steadytopics.reading.given_tokens import MARK

TITLE_CHARACTERS = 80


def opening(text: str) -> str:
    line = " ".join(text[: 4 * TITLE_CHARACTERS].replace(MARK, "").split())
    return line if len(line) <= TITLE_CHARACTERS else line[: TITLE_CHARACTERS - 1].rstrip() + "…"
