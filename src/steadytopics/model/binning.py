"""A metadata column as groups of documents to compare, in the order in which a reader expects them."""

import re

import numpy as np
import polars as pl

from steadytopics.model.metadata import values
from steadytopics.store.version import Version

MOST_NUMBERS = 12  # Up to this many different numbers are categories, such as scores from 0 to 10.
BINS = 6
_NUMERIC_PART = 0.8  # The rest, such as "n/a", stay values of their own.
_CODE = r"^0\d"  # 01234 is a postcode, not an amount.


def binned(version: Version, column: str) -> pl.DataFrame:
    """`row`, `value`, the value's `rank`, and whether it `is_bin`. Blank cells have no row."""
    return version.memo(("binned", column), lambda: _binned(version, column))


def in_order(version: Version, column: str) -> list[str]:
    return binned(version, column).unique("rank").sort("rank")["value"].to_list()


def _binned(version: Version, column: str) -> pl.DataFrame:
    cells = values(version, column).filter(pl.col("value").str.strip_chars() != "")
    numbers = cells["value"].str.strip_chars().cast(pl.Float64, strict=False).to_numpy()
    is_number = np.isfinite(numbers)
    labels, is_bin = cells["value"], np.zeros(len(cells), bool)
    if is_number.any() and is_number.mean() >= _NUMERIC_PART and not labels.str.contains(_CODE).any():
        names, places, is_binned = _named(numbers[is_number])
        labels = labels.clone().scatter(np.flatnonzero(is_number), pl.Series(names)[places])
        is_bin = is_number & is_binned
    else:
        names = []
    order = [*names, *sorted(set(labels.unique()) - set(names), key=_natural)]
    ranks = labels.replace_strict(order, range(len(order)), return_dtype=pl.Int64)
    return cells.select("row", value=labels, rank=ranks, is_bin=is_bin).unique(maintain_order=True)


def _named(numbers: np.ndarray) -> tuple[list[str], np.ndarray, bool]:
    """Names in ascending order, each number's place among them, and whether they are of bins."""
    distinct, places = np.unique(numbers, return_inverse=True)
    if len(distinct) <= MOST_NUMBERS:
        return [f"{number:.15g}" for number in distinct], places, False
    # Bins of about equal size, with round edges.
    quantiles = np.unique(np.quantile(numbers, np.arange(BINS + 1) / BINS, method="higher"))
    gaps = np.diff(quantiles)
    is_whole = bool((distinct == distinct.round()).all())
    steps = [_round_step(gap, is_whole) for gap in np.minimum(gaps[:-1], gaps[1:])]
    edges = np.unique([round(edge / step) * step for edge, step in zip(quantiles[1:-1], steps, strict=True)])
    edges = np.array([float(f"{edge:.12g}") for edge in edges if distinct[0] < edge <= distinct[-1]])
    edges = edges if len(edges) else distinct[[len(distinct) // 2]]
    lows, highs = np.append(distinct[0], edges), np.append(edges - is_whole, distinct[-1])
    joins = [" to " if is_whole else " to under "] * len(edges) + [" to "]
    names = [
        f"{low:.15g}" if low == high else f"{low:.15g}{join}{high:.15g}"
        for low, join, high in zip(lows, joins, highs, strict=True)
    ]
    return names, np.searchsorted(edges, numbers, "right"), True


def _round_step(gap: float, is_whole: bool) -> float:
    power = 10 ** np.floor(np.log10(gap))
    return max(5 * power if gap >= 5 * power else power, float(is_whole))


def _natural(value: str) -> tuple[str, str]:
    """Wave 2 comes before wave 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), value.casefold()), value
