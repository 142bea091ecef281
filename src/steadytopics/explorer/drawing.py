"""The geometry of the explorer's pictures. templates/pictures.html turns it into SVG."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from steadytopics.explorer.prose import shortened, width_of
from steadytopics.model.appearance import CELL_CORNERS

# Cells are wider than they are tall, because words are.
CELL_WIDTH, CELL_HEIGHT = 120, 88
CELL = " ".join(f"{0.965 * CELL_WIDTH * x:.1f},{0.955 * CELL_HEIGHT * y:.1f}" for x, y in CELL_CORNERS)
FLOWS = 24
_FLOW_HEIGHT, _NODE_GAP, _LABEL_HEIGHT = 200, 5, 14


@dataclass(frozen=True)
class Honeycomb:
    """A frame for the map."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, topics: Iterable[Mapping[str, Any]]) -> "Honeycomb":
        xs, ys = zip(*((CELL_WIDTH * t["x"], CELL_HEIGHT * t["y"]) for t in topics), strict=True)
        # Room for four cells at least, or a few topics would be drawn huge.
        width = max(max(xs) - min(xs), 3 * CELL_WIDTH) + 1.1 * CELL_WIDTH
        height = max(ys) - min(ys) + 1.25 * CELL_HEIGHT
        left, top = (min(xs) + max(xs) - width) / 2, (min(ys) + max(ys) - height) / 2
        return cls(round(left), round(top), round(width), round(height))

    @staticmethod
    def place(topic: Mapping[str, Any]) -> str:
        return f"{CELL_WIDTH * topic['x']:.0f} {CELL_HEIGHT * topic['y']:.0f}"

    @property
    def box(self) -> str:
        return f"{self.left} {self.top} {self.width} {self.height}"


def cell_lines(name: str, lines: int, letters: int) -> list[str]:
    """As much of a name as fits in a cell: a keyword to a line, or a given name wrapped."""
    wrapped: list[str] = []
    for keyword in name.split(", "):
        wrapped.append("")
        for word in keyword.split():
            if wrapped[-1] and width_of(f"{wrapped[-1]} {word}") > letters:
                wrapped.append("")
            wrapped[-1] = f"{wrapped[-1]} {word}".lstrip()
    return [shortened(line, letters) for line in wrapped[:lines]]


@dataclass(frozen=True)
class Bar:
    left: float  # In percent, like `Timeline.bar_width`.
    first: date
    last: date | None
    documents: int
    share: float


class Timeline:
    """Every topic's share of each period, on one axis of time."""

    def __init__(self, trends: pl.DataFrame) -> None:
        self._trends = trends.partition_by("topic", as_dict=True)
        self._periods: list[date] = trends["start"].unique().sort().to_list()
        first, last = self._periods[0], self._periods[-1]
        step = min(later - earlier for earlier, later in pairwise(self._periods))
        span = last - first + step
        self.bar_width = round(100 * (step / span), 2)
        self._lefts = [round(100 * ((period - first) / span), 2) for period in self._periods]
        self._format = "%Y" if step.days > 360 else "%b %Y" if step.days > 27 else "%d %b %Y"

    def label(self, period: date) -> str:
        return period.strftime(self._format).lstrip("0")

    def bars(self, topic: int) -> list[Bar]:
        lasts = [*(period - timedelta(1) for period in self._periods[1:]), None]
        own = self._trends[topic,]
        return list(map(Bar, self._lefts, self._periods, lasts, own["documents"], own["share"]))

    def sparkline(self, topic: int) -> str:
        """The path of the same bars, in a square of 100."""
        shares, width = self._trends[topic,]["share"].to_list(), round(0.8 * self.bar_width, 1)
        top = max(shares)
        return "".join(
            f"M{left:.1f} 100v-{100 * share / top:.0f}h{width}V100z"
            for left, share in zip(self._lefts, shares, strict=True)
            if share
        )

    def ticks(self) -> list[tuple[float, str]]:
        """The first and last periods, and the one nearest the middle if there is room for it."""
        middle = min(range(len(self._lefts)), key=lambda index: abs(self._lefts[index] - 50))
        inner = [(self._lefts[middle] + self.bar_width / 2, self._periods[middle])]
        ticks = [(0, self._periods[0]), *inner * (35 < inner[0][0] < 65), (100, self._periods[-1])]
        return [(left, self.label(period)) for left, period in ticks]


def round_above(value: float) -> float:
    """The top of an axis that has to reach `value`, and whose half is a round number too."""
    unit = 10 ** math.floor(math.log10(value or 0.01))
    return next(unit * step for step in (1, 2, 3, 4, 6, 8, 10) if unit * step >= value)


class Node(NamedTuple):
    topic: int | None
    documents: int
    top: float
    height: float


@dataclass(frozen=True)
class Flows:
    """Ribbons from the topics that documents left to those that they joined."""

    nodes: dict[str, list[Node]]  # For "from" and for "to".
    ribbons: list[dict[str, Any]]  # from, to, documents, thickness, and each side's from_top and to_top.
    height: float


def flows(all_flows: pl.DataFrame) -> Flows:
    ribbons = all_flows.head(FLOWS).to_dicts()
    scale = min(_FLOW_HEIGHT / sum(ribbon["documents"] for ribbon in ribbons), _LABEL_HEIGHT)
    order = {side: list(dict.fromkeys(ribbon[side] for ribbon in ribbons)) for side in ("from", "to")}
    nodes: dict[str, list[Node]] = {"from": [], "to": []}
    bottoms = []
    for side, other in (("from", "to"), ("to", "from")):
        # In the order of their far ends, a topic's ribbons do not cross each other.
        uncrossed = sorted(ribbons, key=lambda ribbon: order[other].index(ribbon[other]))
        reached = 0.0
        for topic in order[side]:
            own = [ribbon for ribbon in uncrossed if ribbon[side] == topic]
            documents = sum(ribbon["documents"] for ribbon in own)
            height = scale * documents
            top = reached + max(0, _LABEL_HEIGHT - height) / 2
            nodes[side].append(Node(topic, documents, top, height))
            for ribbon in own:
                ribbon[f"{side}_top"], ribbon["thickness"] = top, scale * ribbon["documents"]
                top += ribbon["thickness"]
            reached += max(height, _LABEL_HEIGHT) + _NODE_GAP
        bottoms.append(reached)
    return Flows(nodes, ribbons, max(bottoms))


def curve(xs: pl.Series, ys: pl.Series) -> list[tuple[float, float]]:
    """Points from 0 to 1, with `xs` on a logarithmic axis and the highest of `ys` at the top."""

    def spread(values: list[float]) -> list[float]:
        low, high = min(values), max(values)
        return [(value - low) / (high - low) if high > low else 0.5 for value in values]

    return list(zip(spread(xs.log().to_list()), spread((-ys).to_list()), strict=True))
