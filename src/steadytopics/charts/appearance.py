"""How a topic looks, in the explorer and in figures alike: its colour, and its cell on the map."""

from collections.abc import Iterable
from math import dist, inf, sqrt

# Hues a golden angle apart, so that topics with nearby ids are easy to tell apart.
PALETTE = (
    *("#3690e3", "#f18174", "#0b9069", "#9e73d7", "#f1b749", "#0b88a2", "#d06091"),
    *("#89be5d", "#5f75c1", "#db7236", "#10bdaf", "#9c60a4", "#bfa90d", "#37b0f1"),
    *("#b65a63", "#2da75f", "#a494f6", "#be7e31", "#0a9eab", "#e07fbc", "#7f9336"),
)
NO_COLOUR = "#8b8d93"
_LEAST_GAP = 60  # In red, green and blue. Nearer colours look the same as pale tints behind words.
_RADIUS = 1 / sqrt(3)
# Around a cell's centre, in the units of a topic's `x` and `y`.
CELL_CORNERS = (
    *((0.0, -_RADIUS), (0.5, -_RADIUS / 2), (0.5, _RADIUS / 2)),
    *((0.0, _RADIUS), (-0.5, _RADIUS / 2), (-0.5, -_RADIUS / 2)),
)


def colour_number(topic: int) -> int:
    """A place in `PALETTE`. It depends on the id alone, so it is as permanent as the id."""
    return topic % len(PALETTE)


def distinct_colour_numbers(topics: Iterable[int]) -> dict[int, int]:
    """For topics that only colour tells apart, the most important first.

    A topic whose own colour is too like an earlier one's borrows the one least like those in use.
    """
    numbers: dict[int, int] = {}

    def clearance(number: int) -> float:
        gaps = (dist(channels(PALETTE[number]), channels(PALETTE[used])) for used in numbers.values())
        return min(gaps, default=inf)

    for topic in topics:
        own = colour_number(topic)
        numbers[topic] = own if clearance(own) >= _LEAST_GAP else max(range(len(PALETTE)), key=clearance)
    return numbers


def channels(hexadecimal: str) -> bytes:
    """Red, green and blue."""
    return bytes.fromhex(hexadecimal[1:])


def colour(topic: int | None) -> str:
    return NO_COLOUR if topic is None else PALETTE[colour_number(topic)]


def tint(amount: float, most: float) -> float:
    """The opacity of a cell: deeper for more, and never so deep that it hides its label."""
    return round(0.1 + 0.5 * sqrt(amount / most), 2) if most else 0.1
