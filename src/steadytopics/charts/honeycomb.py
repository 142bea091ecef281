"""The map: a cell for each topic, like near like."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from steadytopics.charts.appearance import CELL_CORNERS, colour, colour_number, tint
from steadytopics.charts.svg import LETTER, Chart, element, joined, legend, shortened, text, width_of

Topic = dict[str, Any]  # A row of `topics(details=True)`.
# Cells are wider than they are tall, because words are.
CELL_WIDTH, CELL_HEIGHT = 120, 88
CELL = " ".join(f"{0.965 * CELL_WIDTH * x:.1f},{0.955 * CELL_HEIGHT * y:.1f}" for x, y in CELL_CORNERS)
_CROWDED = 150  # Topics. Such a map has fewer and larger words.


@dataclass(frozen=True)
class Honeycomb:
    """A frame for the map."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, topics: Iterable[Topic]) -> "Honeycomb":
        xs, ys = zip(*((CELL_WIDTH * t["x"], CELL_HEIGHT * t["y"]) for t in topics), strict=True)
        # Room for four cells at least, or a few topics would be drawn huge.
        width = max(max(xs) - min(xs), 3 * CELL_WIDTH) + 1.1 * CELL_WIDTH
        height = max(ys) - min(ys) + 1.25 * CELL_HEIGHT
        left, top = (min(xs) + max(xs) - width) / 2, (min(ys) + max(ys) - height) / 2
        return cls(round(left), round(top), round(width), round(height))

    @property
    def box(self) -> str:
        return f"{self.left} {self.top} {self.width} {self.height}"


def chart(topics: list[Topic], themes: Mapping[int, str] | None) -> Chart:
    """With the names of `themes`, a cell has its theme's colour."""
    frame, most, key = Honeycomb.around(topics), _most(topics), "theme" if themes else "id"
    cells = (
        element("g", _cell(t, t[key], most), _label(t, f"{t['id']}", False), transform=_place(t))
        for t in topics
    )
    content = element("g", *cells, transform=f"translate({-frame.left} {-frame.top})", text_anchor="middle")
    entries = [(colour(id), f"{id} {name}") for id, name in (themes or {}).items()]
    return Chart(
        f"Map of {len(topics):,} topics" + (f" in {len(themes):,} themes" if themes else ""),
        "Like topics lie near each other. A deeper tint means a larger share.",
        content + legend(entries, frame.width + 10, 10),
        frame.width + bool(entries) * 38 * LETTER,
        max(frame.height, 20 * len(entries) + 10),
    )


def in_page(
    topics: Iterable[Topic],
    frame: Honeycomb,
    link: Callable[[int], str],
    since: int,
    label: str = "Map of the topics",
    small: bool = False,
    by_theme: bool = False,
) -> Markup:
    """A `small` map has only numbers, and on a phone any may give way to its brief labels.

    Topics born after version `since` are outlined. `by_theme`, a cell looks and links like its theme.
    """
    topics = list(topics)
    most, crowded, wide = _most(topics), len(topics) > _CROWDED, frame.width > 800

    def linked(topic: Topic) -> Markup:
        id, owner, is_new = topic["id"], topic["theme" if by_theme else "id"], topic["born"] > since
        heading = f"{id}{' new' if is_new else ''}{' !' if topic['flags'] else ''}"
        brief = text(id, None, 0 if wide else -14, class_="id")
        brief += "" if wide else text(_lines(topic["name"], 1, 9)[0], None, 12)
        return element(
            "a",
            element("title", f"{id} {topic['name']}: {topic['share']:.1%}\n{', '.join(topic['keywords'])}"),
            _cell(topic, owner, most),
            text(id, None, 12, class_="id") if small else _label(topic, heading, crowded),
            element("g", brief, class_="brief", aria_hidden="true"),
            href=link(owner),
            class_=f"c{colour_number(owner)}{' new' if is_new else ''}",
            data_topic=owner,
            transform=_place(topic),
        )

    size, scale = ("small", 0.2) if small else ("crowded", 0.5) if crowded else ("", 0.6)
    return element(
        "svg",
        *map(linked, topics),
        class_=f"map {size} {'wide' if wide else ''}",
        viewBox=frame.box,
        width=int(frame.width * scale),
        role="group",
        aria_label=label,
    )


def locator(topics: Iterable[Topic], frame: Honeycomb, amounts: Mapping[int, float]) -> Markup:
    """Where some topics are. The same topics are always listed beside it, so keyboards skip it."""
    most = max(amounts.values())

    def linked(topic: Topic) -> Markup:
        id = topic["id"]
        opacity = 0.25 + 1.2 * tint(amounts[id], most) if id in amounts else 1
        return element(
            "a",
            element("title", f"{id} {topic['name']}"),
            element("polygon", points=CELL, fill_opacity=opacity),
            element("text", id) if id in amounts and frame.width < 1700 else "",
            href=f"/topics/{id}",
            tabindex=-1,
            transform=_place(topic),
            class_=f"c{colour_number(id)}" if id in amounts else "vacant",
        )

    return element("svg", *map(linked, topics), class_="locator", viewBox=frame.box, aria_hidden="true")


def _most(topics: list[Topic]) -> float:
    return max(topic["share"] for topic in topics)


def _place(topic: Topic) -> str:
    return f"translate({CELL_WIDTH * topic['x']:.0f} {CELL_HEIGHT * topic['y']:.0f})"


def _cell(topic: Topic, owner: int, most: float) -> Markup:
    return element("polygon", points=CELL, fill=colour(owner), fill_opacity=tint(topic["share"], most))


def _label(topic: Topic, heading: str, crowded: bool) -> Markup:
    count, letters, leading = (2, 13, 19) if crowded else (3, 16, 15)
    lines = _lines(topic["name"], count, letters)
    return text(heading, None, -25, class_="id", font_weight="bold") + joined(
        text(line, None, 8 + leading * (row - (len(lines) - 1) / 2)) for row, line in enumerate(lines)
    )


def _lines(name: str, count: int, letters: int) -> list[str]:
    """As much of a name as fits in a cell: a keyword to a line, or a given name wrapped."""
    wrapped: list[str] = []
    for keyword in name.split(", "):
        wrapped.append("")
        for word in keyword.split():
            if wrapped[-1] and width_of(f"{wrapped[-1]} {word}") > letters:
                wrapped.append("")
            wrapped[-1] = f"{wrapped[-1]} {word}".lstrip()
    return [shortened(line, letters) for line in wrapped[:count]]
