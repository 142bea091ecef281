"""A model's plots as Plotly figures, for notebooks and for saving."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import polars as pl
from plotly.graph_objects import Figure, Sankey
from plotly.subplots import make_subplots

from steadytopics.errors import SteadyTopicsError
from steadytopics.model.appearance import CELL_CORNERS, channels, colour, tint
from steadytopics.model.changes import Changes
from steadytopics.model.tables import COUNT_MEASURES

if TYPE_CHECKING:
    from steadytopics.model.snapshot import Snapshot

TRENDS = 8
FLOWS = 30
_TEMPLATE = "plotly_white"
_CELL_PIXELS = 96


class Figures:
    """What `model.plot` gives. Colours and places are those of the explorer."""

    def __init__(self, snapshot: "Snapshot") -> None:
        self._snapshot = snapshot

    def topic_map(self) -> Figure:
        """A cell for each topic, like near like. A deeper tint means more documents."""
        topics = self._snapshot.topics(details=True)
        most = max(topics["documents"])
        figure = Figure()
        for topic in topics.iter_rows(named=True):
            outline = [(topic["x"] + 0.95 * x, topic["y"] + 0.95 * y) for x, y in CELL_CORNERS]
            xs, ys = zip(*outline, outline[0], strict=True)
            fill = _translucent(colour(topic["id"]), tint(topic["documents"], most))
            figure.add_scatter(x=xs, y=ys, mode="none", fill="toself", fillcolor=fill, hoverinfo="skip")
        figure.add_scatter(
            x=topics["x"],
            y=topics["y"],
            mode="text",
            textfont_size=10,
            text=[
                "<br>".join([f"<b>{id}</b>", *map(_plain, name.split(", ")[:2])])
                for id, name in topics.select("id", "name").iter_rows()
            ],
            hoverinfo="text",
            hovertext=[
                f"{_plain(', '.join(keywords))}<br>{documents:,} documents"
                for keywords, documents in topics.select("keywords", "documents").iter_rows()
            ],
        )
        rows = max(topics["y"]) - min(topics["y"]) + 1.5
        return figure.update_layout(
            template=_TEMPLATE,
            showlegend=False,
            height=max(300, round(0.7 * _CELL_PIXELS * rows)),
            margin=dict.fromkeys("lrtb", 10),
            xaxis={"visible": False},
            yaxis={"visible": False, "autorange": "reversed", "scaleanchor": "x", "scaleratio": 0.7},
        )

    def trends(self, topics: Iterable[int] | None = None) -> Figure:
        """Each of `topics` as a share of every period's documents. By default, the largest few."""
        trends, table = self._snapshot.trends(), self._snapshot.topics()
        if trends.is_empty():
            raise SteadyTopicsError("No document has a date, so there are no trends. Fit with a date column.")
        if topics is None:
            topics = table.sort("documents", descending=True, maintain_order=True)["id"][:TRENDS]
        labels, figure = _labels(table), Figure()
        for topic in topics:
            if topic not in labels:
                raise SteadyTopicsError(f"There is no topic {topic!r}. `topics` lists the ids.")
            own = trends.filter(topic=topic)
            figure.add_scatter(x=own["start"], y=own["share"], name=labels[topic], line_color=colour(topic))
        return figure.update_layout(
            template=_TEMPLATE, showlegend=True, yaxis={"tickformat": ".0%", "title": "Share of documents"}
        )

    def flows(self, changes: Changes) -> Figure:
        """The largest moves of documents between topics in `changes`, from `update` or `diff`."""
        flows, later = changes.flows.head(FLOWS), _labels(changes.topics)
        labels = {"from": dict(later), "to": later}
        for topic in flows["from"].unique():
            then = self._snapshot.topic_history(topic).filter(version=changes.before)
            labels["from"] |= _labels(then.with_columns(id=topic))
        nodes = [
            (side, topic) for side in ("from", "to") for topic in flows[side].unique(maintain_order=True)
        ]
        sankey = Sankey(
            node={
                "label": [labels[side].get(topic, "unassigned") for side, topic in nodes],
                "color": [colour(topic) for _, topic in nodes],
                "line_width": 0,
            },
            link={
                "source": [nodes.index(("from", topic)) for topic in flows["from"]],
                "target": [nodes.index(("to", topic)) for topic in flows["to"]],
                "value": flows["documents"].to_list(),
                "color": [_translucent(colour(topic), 0.35) for topic in flows["from"]],
            },
            valueformat=",d",
        )
        title = f"{len(changes.moved):,} documents moved from version {changes.before} to {changes.after}"
        return Figure(sankey).update_layout(template=_TEMPLATE, title=title, height=600)

    def topic_counts(self) -> Figure:
        """How each number of topics fared when the fit chose one."""
        tried = self._snapshot.topic_counts()
        if tried.is_empty():
            raise SteadyTopicsError("This model was given its number of topics. Fit with topics='auto'.")
        measures = {name: title for name, title in COUNT_MEASURES.items() if name in tried.columns}
        figure = make_subplots(len(measures) // 2, 2, subplot_titles=list(measures.values()))
        for panel, measure in enumerate(measures):
            row, column = divmod(panel, 2)
            figure.add_scatter(
                x=tried["topics"],
                y=tried[measure],
                name=measure,
                mode="lines+markers",
                line_color=colour(0),
                row=row + 1,
                col=column + 1,
            )
        chosen = tried.select(pl.col("topics").get(pl.col("score").arg_max())).item()
        figure.add_vline(chosen, line_dash="dot").update_xaxes(type="log")
        return figure.update_layout(
            template=_TEMPLATE, showlegend=False, title=f"{chosen} topics scored best"
        )


def _labels(topics: pl.DataFrame) -> dict[int, str]:
    return {id: f"{id} {_plain(name)}" for id, name in topics.select("id", "name").iter_rows()}


def _plain(text: str) -> str:
    """Plotly reads some HTML in labels, links included."""
    return escape(text, quote=False)


def _translucent(hexadecimal: str, opacity: float) -> str:
    red, green, blue = channels(hexadecimal)
    return f"rgba({red},{green},{blue},{opacity})"
