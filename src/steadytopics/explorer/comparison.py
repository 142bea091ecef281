"""Two versions side by side, for the page of changes, an update's preview and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from steadytopics.charts import flows
from steadytopics.charts.honeycomb import Honeycomb
from steadytopics.explorer.view import Row, View
from steadytopics.model.changes import Changes


@dataclass
class Comparison:
    changes: Changes
    before: View
    after: View | None  # None in a preview, when the later version does not exist yet.

    @cached_property
    def topics(self) -> dict[int, Row]:
        """The topics of both versions, each with its `old` and `new` description or None."""
        return {row["id"]: row | self._sides(row) for row in self.changes.topics.to_dicts()}

    @cached_property
    def changed(self) -> list[Row]:
        """The topics of both that drifted or differ in name, keywords or size, most changed first."""
        rows = [row for row in self.topics.values() if row["status"] == "kept" and _differs(row)]
        return sorted(rows, key=lambda row: (not row["drifted"], -len(row["gained"]), -row["drift"]))

    @property
    def honeycomb(self) -> Honeycomb:
        """One frame for both maps, so that a topic is at the same spot in each."""
        return Honeycomb.around([*self.before.topics.values(), *(self.after or self.before).topics.values()])

    def flow_picture(self, address: Callable[..., str] | None = None) -> Markup:
        """`address` is that of the page, with some parameters changed."""

        def link(left: int, joined: int | None) -> str:
            return f"{address(left=left, joined=joined, moved_page=None)}#moved" if address else ""

        earlier, later = (
            {id: row[side]["name"] for id, row in self.topics.items() if row[side]} for side in ("old", "new")
        )
        return flows.in_page(self.changes.flows, earlier, later, link if address else None)

    def _sides(self, row: Row) -> Row:
        old = self.before.topics.get(row["id"])
        if self.after or row["status"] == "ended":
            return {"old": old, "new": self.after and self.after.topics.get(row["id"])}
        kept = [word for word in old["keywords"] if word not in row["lost"]] if old else []
        return {"old": old, "new": row | {"keywords": kept + row["gained"]}}


def _differs(row: Row) -> bool:
    is_resized, is_renamed = (
        row["documents"] != row["documents_before"],
        row["old"]["name"] != row["new"]["name"],
    )
    return bool(row["drifted"] or row["gained"] or row["lost"] or is_resized or is_renamed)
