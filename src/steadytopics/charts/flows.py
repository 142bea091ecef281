"""Ribbons from the topics that documents left to those that they joined."""

from collections.abc import Callable, Mapping

import polars as pl
from markupsafe import Markup

from steadytopics.charts.appearance import colour
from steadytopics.charts.svg import QUIET, Chart, element, joined, shortened, text

Names = Mapping[int, str]
FLOWS = 24
_WIDTH, _FLOW_HEIGHT, _NODE_GAP, _LABEL_HEIGHT = 1000, 200, 5, 14
# For each side: where its nodes and its labels are, how these are anchored, and the sign of its counts.
_SIDES = {"from": (282, 274, "end", "−"), "to": (710, 726, "start", "+")}


def chart(flows: pl.DataFrame, earlier: Names, later: Names, before: int, after: int) -> Chart:
    content, height = _drawn(flows, earlier, later, None)
    headings = (
        text(f"Version {version}", x, 10, anchor, font_weight="bold")
        for version, (_, x, anchor, _) in zip((before, after), _SIDES.values(), strict=True)
    )
    return Chart(
        f"Documents that moved from version {before} to {after}: {flows['documents'].sum():,}",
        f"The {FLOWS} largest of {len(flows):,} flows." if len(flows) > FLOWS else "",
        joined([*headings, element("g", content, transform="translate(0 22)", font_size=11)]),
        _WIDTH,
        height + 22,
    )


def in_page(
    flows: pl.DataFrame, earlier: Names, later: Names, link: Callable[[int, int | None], str] | None
) -> Markup:
    content, height = _drawn(flows, earlier, later, link)
    label = "The largest flows of documents between topics. The table that follows lists every move."
    box = f"0 0 {_WIDTH} {height:.0f}"
    return element("svg", content, class_="flows", viewBox=box, width=760, role="img", aria_label=label)


def _drawn(
    flows: pl.DataFrame, earlier: Names, later: Names, link: Callable[[int, int | None], str] | None
) -> tuple[Markup, float]:
    ribbons = flows.head(FLOWS).to_dicts()
    scale = min(_FLOW_HEIGHT / max(1, sum(ribbon["documents"] for ribbon in ribbons)), _LABEL_HEIGHT)
    order = {side: list(dict.fromkeys(ribbon[side] for ribbon in ribbons)) for side in _SIDES}
    nodes, bottom = [], 0.0
    for side, other, names in (("from", "to", earlier), ("to", "from", later)):
        # In the order of their far ends, a topic's ribbons do not cross each other.
        uncrossed = sorted(ribbons, key=lambda ribbon: order[other].index(ribbon[other]))
        reached = 0.0
        for topic in order[side]:
            own = [ribbon for ribbon in uncrossed if ribbon[side] == topic]
            documents = sum(ribbon["documents"] for ribbon in own)
            top = reached + max(0, _LABEL_HEIGHT - scale * documents) / 2
            nodes.append(_node(side, topic, names.get(topic, ""), documents, top, scale * documents))
            for ribbon in own:
                ribbon[f"{side}_top"] = round(top, 1)
                top += scale * ribbon["documents"]
            reached += max(scale * documents, _LABEL_HEIGHT) + _NODE_GAP
        bottom = max(bottom, reached)

    def drawn(ribbon: dict) -> Markup:
        left, joins, count = ribbon["from"], ribbon["to"], ribbon["documents"]
        a, b, size = ribbon["from_top"], ribbon["to_top"], round(max(scale * count, 1), 1)
        path = f"M290 {a}C500 {a} 500 {b} 710 {b}v{size}C500 {b + size:g} 500 {a + size:g} 290 {a + size:g}z"
        words = (
            f"{count:,} document{'s' * (count != 1)} from {left} to {'no topic' if joins is None else joins}"
        )
        shape = element("title", words), element("path", d=path, fill=colour(left), opacity=0.4)
        return element("a", *shape, href=link(left, joins), tabindex=-1) if link else element("g", *shape)

    return joined([*map(drawn, ribbons), *nodes]), bottom


def _node(side: str, topic: int | None, name: str, documents: int, top: float, height: float) -> Markup:
    x, label_x, anchor, sign = _SIDES[side]
    number = element("tspan", f"({topic})", class_="id", fill=QUIET)
    label = ["unassigned"] if topic is None else [f"{shortened(name, 36)} ", number]
    count = element("tspan", f"{sign}{documents:,}", dx=5, font_weight="bold")
    bar = element("rect", x=x, y=top, width=8, height=max(height, 1.0), fill=colour(topic))
    return bar + text(joined([*label, " ", count]), label_x, top + height / 2 + 4, anchor)
