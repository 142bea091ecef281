"""A model's charts, for notebooks and for saving."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import polars as pl

from steadytopics.charts import choice, flows, groups, honeycomb
from steadytopics.charts.svg import Chart
from steadytopics.charts.timeline import Timeline
from steadytopics.errors import SteadyTopicsError
from steadytopics.model import prevalence
from steadytopics.model.arguments import listed
from steadytopics.model.changes import Changes

if TYPE_CHECKING:
    from steadytopics.model.snapshot import Snapshot

TRENDS = 6
VALUES = 30


class Figures:
    """What `model.plot` gives. The explorer draws the same charts. With `themes`, ids are those of themes."""

    def __init__(self, snapshot: "Snapshot") -> None:
        self._snapshot, self._version = snapshot, snapshot._version

    def topic_map(self, *, themes: bool = False) -> Chart:
        """A cell for each topic, like near like."""
        names = _names(self._snapshot.themes()) if themes else None
        return honeycomb.chart(self._snapshot.topics(details=True).to_dicts(), names)

    def trends(
        self, topics: int | Iterable[int] | None = None, every: str | None = None, *, themes: bool = False
    ) -> Chart:
        """The share of each of `topics` in every period. By default, the largest few."""
        if not (usual := prevalence.usual_period(self._version)):
            raise SteadyTopicsError("No document has a date, so there are no trends. Fit with a date column.")
        level = prevalence.Level.of(self._version, themes)
        largest = prevalence.overall(self._version, themes)["share"].arg_sort(descending=True)[:TRENDS]
        ids = [level.ids[place] for place in list(map(level.place, listed(topics))) or largest]
        return Timeline(self._snapshot.trends(every, themes=themes), every or usual).chart(ids)

    def shares_by(self, column: str, topic: int, *, themes: bool = False) -> Chart:
        """One topic's share in the commonest values of a metadata column."""
        shares = prevalence.leading_values(self._version, column, topic, VALUES, themes)
        if shares.is_empty():
            raise SteadyTopicsError(
                f"No document with a topic has a value of {column}. Choose another column."
            )
        return groups.chart(shares, column)

    def flows(self, changes: Changes) -> Chart:
        """The largest moves of documents between topics in `changes`, from `update` or `diff`."""
        later = _names(changes.topics)
        earlier = dict(later)
        for topic in changes.flows["from"].unique():
            then = self._snapshot.topic_history(topic).filter(version=changes.before)
            earlier |= _names(then.with_columns(id=topic))
        return flows.chart(changes.flows, earlier, later, changes.before, changes.after)

    def topic_counts(self) -> Chart:
        """How each number of topics fared when the fit chose one."""
        tried = self._snapshot.topic_counts()
        if tried.is_empty():
            raise SteadyTopicsError("This model was given its number of topics. Fit with topics='auto'.")
        return choice.chart(tried)


def _names(table: pl.DataFrame) -> dict[int, str]:
    return dict(table.select("id", "name").iter_rows())
