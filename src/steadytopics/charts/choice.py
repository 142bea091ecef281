"""How each number of topics fared when a fit chose one."""

from itertools import pairwise

import polars as pl
from markupsafe import Markup

from steadytopics.charts.appearance import colour
from steadytopics.charts.axes import Plot
from steadytopics.charts.svg import QUIET, Chart, element, joined, text

MEASURES = {
    "score": "Score (highest wins)",
    "separation": "Separation of the groups",
    # Models of format 1 compared these instead.
    "perplexity": "Held-out perplexity (lower is better)",
    "coherence": "Coherence",
    "stability": "Stability",
}


def measures(tried: pl.DataFrame) -> dict[str, str]:
    return {name: title for name, title in MEASURES.items() if name in tried.columns}


def chart(tried: pl.DataFrame) -> Chart:
    plot, panels = Plot(200, 280), []
    for place, (measure, title) in enumerate(measures(tried).items()):
        panel = plot.titled(_curve(plot, tried, measure), "Number of topics", title)
        panels.append(element("g", panel, transform=f"translate({380 * (place % 2)} {280 * (place // 2)})"))
    caption = "The dashed line is at the best score. The axis of topics is logarithmic."
    return Chart(
        "The numbers of topics compared", caption, joined(panels), 740, 280 * ((len(panels) + 1) // 2)
    )


def in_page(tried: pl.DataFrame, measure: str) -> Markup:
    label = f"{MEASURES[measure]} by number of topics, as in the table below"
    return element(
        "svg", _curve(Plot(112), tried, measure), class_="chart", height=152, role="img", aria_label=label
    )


def _curve(plot: Plot, tried: pl.DataFrame, measure: str) -> Markup:
    counts, values, best = tried["topics"].to_list(), tried[measure].to_list(), tried["score"].arg_max() or 0
    written = ("{:,.0f}" if measure == "perplexity" else "{:.2f}").format
    across, up = _spread(tried["topics"].log().to_list()), _spread(values)
    points = [(plot.x(x), plot.y(y)) for x, y in zip(across, up, strict=True)]
    chosen = {"x1": points[best][0], "x2": points[best][0], "y1": plot.top, "y2": plot.bottom}
    marks = [
        plot.levels({0: written(min(values)), 1: written(max(values))}),
        element("line", **chosen, class_="chosen", stroke=QUIET, stroke_dasharray="3 3"),
    ]
    for (x1, y1), (x2, y2) in pairwise(points):
        marks.append(element("line", x1=x1, y1=y1, x2=x2, y2=y2, class_="curve", stroke=colour(0)))
    for place, (x, y) in enumerate(points):
        title = element("title", f"{counts[place]} topics: {written(values[place])}")
        marks.append(element("circle", title, cx=x, cy=y, r=5 if place == best else 2.5, fill=colour(0)))
        if place == best or (place in (0, len(points) - 1) and abs(across[place] - across[best]) > 0.1):
            marks.append(text(counts[place], x, plot.bottom + 18, "middle", fill=QUIET))
    return joined(marks)


def _spread(values: list[float]) -> list[float]:
    """From 0 to 1."""
    low, high = min(values), max(values)
    return [(value - low) / (high - low) if high > low else 0.5 for value in values]
