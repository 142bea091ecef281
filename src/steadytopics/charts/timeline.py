"""Shares over time: bars for one topic, lines for several."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from steadytopics.analysis import periods
from steadytopics.analysis.prevalence import FEW
from steadytopics.charts.appearance import PALETTE, colour, distinct_colour_numbers
from steadytopics.charts.axes import SHARE_AXIS, Plot, firmness, percent, share_levels, top_for
from steadytopics.charts.svg import INK, LETTER, QUIET, Chart, element, joined, legend, text

Row = dict[str, Any]
_BAR = 0.8  # Of a period's width.
_CROWDED = 60  # Periods.
_CUT_GAP = 2  # Periods' widths, for a gap so long that it would squeeze everything else.


class Timeline:
    """The rows of `trends`, on one axis of time. An empty period is a gap."""

    def __init__(self, trends: pl.DataFrame, every: str) -> None:
        trends, self.every, self.noun = trends.drop_nulls("share"), every, trends.columns[0]
        self._trends = {id: rows for (id,), rows in trends.partition_by(self.noun, as_dict=True).items()}
        self._starts: list[date] = trends["start"].unique().sort().to_list()
        steps = np.rint(np.diff([start.toordinal() for start in self._starts]) / periods.DAYS[every])
        is_cut = steps > max(12, len(self._starts))
        slots = np.append(0, np.where(is_cut, 1 + _CUT_GAP, steps).cumsum())
        self._step = 1 / float(slots[-1] + 1)
        self._middles: list[float] = ((slots + 0.5) * self._step).tolist()
        self._cuts = [
            self._middles[place] + (1 + _CUT_GAP) * self._step / 2 for place in np.flatnonzero(is_cut)
        ]

    def __len__(self) -> int:
        return len(self._starts)

    def chart(self, ids: Sequence[int]) -> Chart:
        plot, names = Plot(280, 620), {id: self._trends[id]["name"][0] for id in ids}
        caption = f"Each share has its 95% interval. Pale or hollow marks are of fewer than {FEW} documents."
        if len(ids) == 1:
            title, content, key = (
                f"{names[ids[0]]} ({self.noun} {ids[0]})",
                self._bars(plot, ids[0], None),
                Markup(),
            )
        else:
            colours = {id: PALETTE[number] for id, number in distinct_colour_numbers(ids).items()}
            title, content = f"{self.noun.capitalize()}s over time", self._lines(plot, colours)
            key = legend([(colours[id], f"{id} {names[id]}") for id in ids], 704, plot.top)
        content = plot.titled(content + self._ticks(plot, 6), self.every.capitalize(), SHARE_AXIS) + key
        height = max(plot.bottom + 44, plot.top + 20 * len(ids))
        return Chart(title, caption, content, 704 + bool(key) * 38 * LETTER, height)

    def in_page(self, id: int, link: Callable[[date, date], str] | None = None) -> Markup:
        """One topic's bars. `link` gives the address of the documents from one day to another."""
        plot, peak = Plot(112), _peak(self._trends[id].to_dicts())
        return element(
            "svg",
            self._bars(plot, id, link),
            self._ticks(plot, 3),
            class_="chart bars-in-time",
            height=plot.bottom + 22,
            role="group",
            aria_label=f"Share by {self.every}, highest in {self._name(peak)} at {percent(peak['share'])}",
        )

    def sparkline(self, id: int) -> Markup:
        shares, totals = (self._trends[id][name].to_list() for name in ("share", "total"))
        firm = [share for share, total in zip(shares, totals, strict=True) if total >= FEW]
        top, width, paths = max(firm or shares) or 1, 100 * _BAR * self._step, {False: "", True: ""}
        for middle, share, total in zip(self._middles, shares, totals, strict=True):
            height = 100 * min(share / top, 1)
            paths[bool(firm) and total < FEW] += (
                f"M{100 * middle - width / 2:.1f} 100v-{height:.0f}h{width:.1f}V100z"
            )
        return element(
            "svg",
            *(element("path", d=path, class_="few" if few else None) for few, path in paths.items() if path),
            class_="sparkline",
            viewBox="0 0 100 100",
            preserveAspectRatio="none",
            role="img",
            aria_label="Share over time",
        )

    def _bars(self, plot: Plot, id: int, link: Callable[[date, date], str] | None) -> Markup:
        rows = self._trends[id].to_dicts()
        if len(rows) > _CROWDED:  # The long whiskers of so many thin bars would hide them all.
            reaches = [row["share" if row["total"] < FEW else "high"] for row in _firm(rows)]
        else:
            reaches = [row["high"] for row in _firm(rows)]
        peak, top, marks = _peak(rows), top_for(max(reaches)), []
        for middle, row in zip(self._middles, rows, strict=True):
            few, x, y = row["total"] < FEW, plot.x(middle), plot.y(row["share"] / top)
            low, high = plot.y(row["low"] / top), plot.y(row["high"] / top)
            interval = f"{percent(row['share'])} ({percent(row['low'])} to {percent(row['high'])})"
            words = f"{self._name(row)}: {interval}, {row['documents']:,} of {row['total']:,} documents"
            bar = element(
                "rect",
                x=plot.x(middle - _BAR * self._step / 2),
                width=plot.x(_BAR * self._step),
                y=min(y, plot.bottom - 1),
                height=max(plot.bottom - y, 1.0),
                fill=colour(id),
                fill_opacity=firmness(row["total"]),
            )
            whisker = element(
                "line", x1=x, x2=x, y1=low, y2=high, stroke=INK, stroke_opacity=0.3 if few else 0.7
            )
            parts = [element("title", words), bar]
            if not few or len(rows) <= _CROWDED:
                parts.append(element("g", whisker, class_="interval"))
            if link:  # The peak is the chart's one stop for Tab.
                stop = 0 if row is peak else -1
                marks.append(element("a", *parts, href=link(row["start"], row["end"]), tabindex=stop))
            else:
                marks.append(
                    element("g", *parts, role="img", tabindex=0 if row is peak and not plot.width else None)
                )
        middle = self._middles[rows.index(peak)]
        anchor, shift = ("start", -1) if middle < 0.25 else ("end", 1) if middle > 0.75 else ("middle", 0)
        label = text(
            f"{percent(peak['share'])} in {self._name(peak)}",
            plot.x(middle + shift * _BAR * self._step / 2),
            plot.y(max(reaches) / top) - 6,
            anchor,
            class_="peak",
            font_weight="bold",
        )
        return joined([plot.levels(share_levels(top)), *marks, label])

    def _lines(self, plot: Plot, colours: dict[int, str]) -> Markup:
        series = {id: self._trends[id].to_dicts() for id in colours}
        top = top_for(max(row["high"] for rows in series.values() for row in _firm(rows)))

        def points(run: list[tuple[float, Row]], name: str) -> str:
            return " ".join(f"{plot.x(middle):.1f},{plot.y(row[name] / top):.1f}" for middle, row in run)

        bands, marks = [], []
        for id, rows in series.items():
            placed, hue = list(zip(self._middles, rows, strict=True)), colours[id]
            # Neighbouring periods are equally far from their place in the list. A line stops at a gap.
            for _, numbered in groupby(
                enumerate(placed), lambda item: int(item[1][0] / self._step) - item[0]
            ):
                run = [point for _, point in numbered]
                outline = f"{points(run, 'low')} {points(run[::-1], 'high')}"
                bands.append(element("polygon", points=outline, fill=hue, stroke=hue, opacity=0.13))
                marks.append(
                    element("polyline", points=points(run, "share"), fill="none", stroke=hue, stroke_width=2)
                )
            for middle, row in placed:
                fill = "white" if row["total"] < FEW else hue
                marks.append(
                    element(
                        "circle",
                        cx=plot.x(middle),
                        cy=plot.y(row["share"] / top),
                        r=2.5,
                        fill=fill,
                        stroke=hue,
                    )
                )
        return joined([plot.levels(share_levels(top)), *bands, *marks])

    def _ticks(self, plot: Plot, most: int) -> Markup:
        """The first and last periods, and evenly spaced ones between if there is room."""
        chosen, last, room = [0], len(self) - 1, 1 / (most + 0.5)
        for place, middle in enumerate(self._middles):
            if min(middle - self._middles[chosen[-1]], self._middles[-1] - middle) >= room:
                chosen.append(place)
        ticks = []
        for place in dict.fromkeys([*chosen, last]):
            label, middle = (
                periods.in_words(self._starts[place], self.every, brief=True),
                self._middles[place],
            )
            x, anchor = (
                (middle, "middle")
                if plot.width or 0.1 < middle < 0.9
                else (0, "start")
                if middle < 0.5
                else (1, "end")
            )
            ticks.append(text(label, plot.x(x), plot.bottom + 17, anchor, fill=QUIET))
        return joined([*ticks, *(text("//", plot.x(cut), plot.bottom + 4, "middle") for cut in self._cuts)])

    def _name(self, row: Row) -> str:
        return periods.in_words(row["start"], self.every, brief=True)


def _firm(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["total"] >= FEW] or rows


def _peak(rows: list[Row]) -> Row:
    return max(_firm(rows), key=lambda row: row["share"])
