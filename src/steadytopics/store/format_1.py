"""Reading what format 1 did not store. The first change to the documents writes it down."""

import polars as pl

from steadytopics.reading.ids import WHOLE_ID


def with_id_parts(catalog: pl.DataFrame, has_passages: bool) -> pl.DataFrame:
    """`given_id` and `parent`, as far as the ids show them."""
    stem = pl.col("id").str.extract(r"^(.+)#\d+$")
    # Passages are numbered from 1, and have the date and the metadata of their document.
    is_passage = ~pl.col("id").str.contains(r"#0\d*$").any() & (pl.struct("date", "metadata").n_unique() == 1)
    parent = pl.when(is_passage.over(stem)).then(stem) if has_passages else pl.lit(None, pl.String)
    origin = WHOLE_ID.str.replace(r"~([2-9]|[1-9]\d+)$", "")
    number = origin.str.extract("^([0-9a-f]{16})$").str.to_integer(base=16, dtype=pl.UInt64)
    from_text = number.is_not_null() & ((number == pl.col("fingerprint")) | pl.col("parent").is_not_null())
    with_parts = catalog.with_columns(parent=parent).with_columns(given_id=pl.when(~from_text).then(origin))
    return with_parts.select(*catalog.columns, "given_id", "parent")
