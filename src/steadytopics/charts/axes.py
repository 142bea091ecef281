"""Scales and axes."""

import math
from dataclasses import dataclass

from markupsafe import Markup

from steadytopics.analysis.prevalence import FEW
from steadytopics.charts.svg import QUIET, RULE, element, joined, text

SHARE_AXIS = "Share of the text"


@dataclass(frozen=True)
class Plot:
    """The area inside the axes. With no `width` it stretches with its page, and its text does not."""

    height: float
    width: float | None = None
    top: float = 18

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def x(self, part: float) -> float | str:
        return f"{100 * part:.2f}%" if self.width is None else float(self.width * part)

    def y(self, part: float) -> float:
        return float(self.bottom - self.height * min(part, 1))

    def levels(self, labels: dict[float, str]) -> Markup:
        """Rules across the plot, each at a part of its height."""
        return joined(
            element("line", x2=self.x(1), y1=self.y(part), y2=self.y(part), stroke=RULE)
            + text(label, -6, self.y(part) + 4, "end", fill=QUIET)
            for part, label in labels.items()
        )

    def titled(self, content: Markup, across: str, up: str) -> Markup:
        """`content`, moved aside for the titles of the axes. It takes 64 more pixels across and 44 down."""
        turned = f"translate(-50 {self.y(0.5):.0f}) rotate(-90)"
        titles = text(across, self.x(0.5), self.bottom + 40, "middle") + text(
            up, 0, 0, "middle", transform=turned
        )
        return element("g", content, titles, transform="translate(64 0)")


def firmness(documents: int) -> float | None:
    """The opacity of a share of so many documents. None is solid."""
    return 0.2 + 0.7 * documents / FEW if documents < FEW else None


def share_levels(top: float) -> dict[float, str]:
    return {part: f"{100 * top * part:g}%" for part in (0, 0.5, 1)}


def top_for(share: float) -> float:
    """The top of an axis that has to reach `share`, and whose half is a round number too."""
    unit = 10 ** math.floor(math.log10(max(share, 1e-4)))
    return min(1, next(unit * step for step in (1, 1.6, 2, 3, 4, 6, 8, 10) if unit * step >= share))


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.{1 if 0 < share < 0.1 else 0}%}"
