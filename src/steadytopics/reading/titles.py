"""The title of a document that came without one."""

import polars as pl

from steadytopics.reading.given_tokens import MARK

TITLE_CHARACTERS = 80
_OTHER_THAN_ONE_SPACE = r"[\s\x1c-\x1f]{2,}|[\s\x1c-\x1f--\x20]"


def openings(texts: pl.Series) -> pl.Series:
    """The start of each text, on one line."""
    starts = texts.str.head(4 * TITLE_CHARACTERS).str.replace_all(MARK, "", literal=True)
    lines = starts.str.replace_all(_OTHER_THAN_ONE_SPACE, " ").str.strip_chars()
    shortened = lines.str.head(TITLE_CHARACTERS - 1).str.strip_chars_end() + "…"
    return lines.zip_with(lines.str.len_chars() <= TITLE_CHARACTERS, shortened)
