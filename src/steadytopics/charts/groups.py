"""One topic's share in each value of a column."""

from typing import Any

import polars as pl
from markupsafe import Markup

from steadytopics.analysis.prevalence import FEW
from steadytopics.charts.appearance import colour
from steadytopics.charts.axes import SHARE_AXIS, Plot, firmness, percent, share_levels, top_for
from steadytopics.charts.svg import INK, LETTER, QUIET, RULE, Chart, element, shortened, text, width_of

Row = dict[str, Any]
_ROW_HEIGHT = 22


def chart(shares: pl.DataFrame, column: str) -> Chart:
    """`shares` has one topic's rows of `trends`, in the order in which to draw them."""
    rows, noun = shares.to_dicts(), shares.columns[0]
    plot, top = Plot(_ROW_HEIGHT * len(rows), 420), scale(rows)
    labels = [f"{shortened(row['value'], 34)} (n = {row['total']:,})" for row in rows]
    marks = [
        text(column, -8, 8, "end", font_weight="bold"),
        text(SHARE_AXIS, plot.x(0.5), plot.bottom + 38, "middle"),
    ]
    for part, label in share_levels(top).items():
        marks.append(
            element("line", x1=plot.x(part), x2=plot.x(part), y1=plot.top, y2=plot.bottom, stroke=RULE)
        )
        marks.append(text(label, plot.x(part), plot.bottom + 16, "middle", fill=QUIET))
    for place, (label, row) in enumerate(zip(labels, rows, strict=True)):
        middle = plot.top + _ROW_HEIGHT * (place + 0.5)
        marks += [text(label, -8, middle + 4, "end"), _bar(plot, row, top, middle, 14, colour(row[noun]))]
        marks.append(text(percent(row["share"]), 462, middle + 4, "end"))
    left = LETTER * max(map(width_of, [column, *labels])) + 8
    return Chart(
        f"{rows[0]['name']} ({noun} {rows[0][noun]}), by {column}",
        f"Each share has its 95% interval. Pale bars are of fewer than {FEW} documents.",
        element("g", *marks, transform=f"translate({left:.0f} 0)"),
        left + 462,
        plot.bottom + 44,
    )


def in_table(row: Row, top: float) -> Markup:
    """One bar, for a cell of a page's table."""
    return element("svg", _bar(Plot(10), row, top, 5, 10, None), class_="meter", aria_hidden="true")


def scale(rows: list[Row]) -> float:
    return top_for(max(row["high"] for row in [row for row in rows if row["total"] >= FEW] or rows))


def _bar(plot: Plot, row: Row, top: float, middle: float, height: float, fill: str | None) -> Markup:
    share, low, high = (plot.x(min(row[name] / top, 1)) for name in ("share", "low", "high"))
    opacity = firmness(row["total"])
    bar = element("rect", y=middle - height / 2, width=share, height=height, fill=fill, fill_opacity=opacity)
    whisker = element(
        "line", x1=low, x2=high, y1=middle, y2=middle, stroke=INK, stroke_opacity=opacity or 0.7
    )
    return bar + element("g", whisker, class_="interval")
