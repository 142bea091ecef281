"""The parts of a document's id.

    7~2#3    the id in the input (or 16 hexadecimal digits made from the text), a repeat, a passage

Users' own ids may hold ~ and # too, so a catalog keeps `given_id` and `parent` and does not guess them.
"""

import re

import polars as pl

_WHOLE_NUMBER = r"^(-?\d+)\.0+$"

WHOLE_ID = pl.coalesce("parent", "id")
# What a later input will call this document.
ORIGIN = pl.coalesce(pl.col("given_id").str.replace(_WHOLE_NUMBER, "$1"), WHOLE_ID.str.replace(r"~\d+$", ""))


def plain_number(label: str) -> str:
    """Spreadsheets and pandas save 7 as 7.0 when its column has a blank."""
    return re.sub(_WHOLE_NUMBER, r"\1", label) if "." in label else label


def plain_numbers(ids: pl.Series) -> pl.Series:
    """Among 1.1 and 1.2, the id 1.0 is meant as it is written."""
    return ids if ids.str.contains(r"^\d+\.\d*[1-9]\d*$").any() else ids.str.replace(_WHOLE_NUMBER, "$1")
