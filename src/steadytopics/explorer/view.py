"""One version as the pages need it. Each piece is worked out once, on first use."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import polars as pl
from markupsafe import Markup

from steadytopics.charts.honeycomb import Honeycomb
from steadytopics.charts.timeline import Timeline
from steadytopics.explorer import highlighting, prose, rendering, scores
from steadytopics.model import prevalence
from steadytopics.model.snapshot import Snapshot
from steadytopics.model.themes import themes_of
from steadytopics.reading.reading import Reading

if TYPE_CHECKING:
    from steadytopics.model.grouping import Clustering

Row = dict[str, Any]
REPRESENTATIVES = 3
LISTED_VALUES = 200


class View:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.version = snapshot, snapshot.version
        self.stored = snapshot._version
        # A file that is fitted afresh counts its versions from 1 again, so the number alone is not enough.
        self.stamp = f"{self.version}-{self.stored.file.versions().get(self.version)}"
        self.reading = Reading(**self.stored.record.reading)  # How the model's documents were read.
        self.topics: dict[int, Row] = {row["id"]: row for row in snapshot.topics(details=True).to_dicts()}
        # In rows of `documents`, which are passages if documents were cut.
        self.sizes = {topic.id: topic.documents for topic in self.stored.topics}
        self.unassigned = snapshot.document_count - sum(self.sizes.values())
        self.totals = snapshot.totals()
        self.unit = "passage" if self.totals.passages else "document"
        self.grown_since = max(1, self.version - 1)  # Topics born after this version are shown as new.

    def flagged(self, flag: str | None = None) -> list[Row]:
        """The topics with `flag`, or with any."""
        return [t for t in self.topics.values() if (flag in t["flags"] if flag else t["flags"])]

    def with_excerpts(self, documents: pl.DataFrame, query: str = "") -> list[Row]:
        """Rows of `documents`, each with the part of its text that shows `query` best."""
        texts = self.snapshot.texts(documents["id"].to_list())
        matcher = highlighting.matcher(self.stored, query, texts)
        return [
            row | {"excerpt": prose.excerpt(text, matcher), "untitled": prose.is_opening(row["title"], text)}
            for row, text in zip(documents.to_dicts(), texts, strict=True)
        ]

    def passages_around(self, id: str) -> list[str]:
        """The ids of all passages of the document that `id` was cut from, if it was, in order."""
        catalog = self.stored.catalog
        parent = catalog["parent"][int(self.stored.rows_of([id])[0])]
        ids = [] if parent is None else catalog.filter(parent=parent)["id"].to_list()
        return sorted(ids, key=lambda passage: int(passage.rpartition("#")[2]))

    @cached_property
    def representatives(self) -> dict[int, list[Row]]:
        best = self.snapshot.representatives().group_by("topic", maintain_order=True).head(REPRESENTATIVES)
        rows = self.with_excerpts(best)
        return {id: [row for row in rows if row["topic"] == id] for id in self.topics}

    @cached_property
    def themes(self) -> dict[int, Row]:
        """Each with its `members`, the largest first."""
        largest = sorted(self.topics.values(), key=lambda topic: -topic["share"])
        return {
            theme.id: row
            | {"given_name": theme.given_name, "members": [t for t in largest if t["theme"] == theme.id]}
            for theme, row in zip(themes_of(self.stored), self.snapshot.themes().to_dicts(), strict=True)
        }

    @cached_property
    def honeycomb(self) -> Honeycomb:
        return Honeycomb.around(self.topics.values())

    @cached_property
    def timeline(self) -> Timeline | None:
        return self.timeline_by(None, themes=False)

    @cached_property
    def theme_timeline(self) -> Timeline | None:
        return self.timeline_by(None, themes=True)

    def timeline_by(self, every: str | None, themes: bool) -> Timeline | None:
        """None unless the documents span several periods."""
        if not (usual := prevalence.usual_period(self.stored)):
            return None
        timeline = Timeline(self.snapshot.trends(every, themes=themes), every or usual)
        return timeline if len(timeline) > 1 else None

    @cached_property
    def date_range(self) -> str:
        """From the first document to the last, or empty if none has a date."""
        dates = self.stored.catalog["date"].drop_nulls().sort()
        if dates.is_empty():
            return ""
        first, last = dates[0], dates[-1]
        format = "%Y" if last.year - first.year > 1 else "%d %b %Y"
        return " to ".join(dict.fromkeys(end.strftime(format).lstrip("0") for end in (first, last)))

    @cached_property
    def clustering(self) -> "Clustering | None":
        from steadytopics.model.grouping import last_clustering

        return last_clustering(self.stored)

    @cached_property
    def scores(self) -> pl.DataFrame | None:
        return scores.recalled(self.stored)

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Each metadata column's commonest values. Columns with the fewest different ones come first."""
        names = self.snapshot.metadata_columns().sort(pl.col("values") == 1, "values", "column")["column"]
        return {
            name: self.snapshot.metadata_values(name)["value"].head(LISTED_VALUES).sort().to_list()
            for name in names
        }

    @cached_property
    def overview(self) -> Markup:
        return Markup(rendering.render("atlas.html", view=self))

    def warming_steps(self) -> list[Callable[[], object]]:
        """Questions whose first answer is slow, in the order in which a reader is likely to ask them."""
        snapshot, topic = self.snapshot, max(self.sizes, key=self.sizes.__getitem__)
        document = snapshot.documents(topic, limit=1)["id"][0]
        return [
            partial(snapshot.related, topic),
            partial(snapshot.topic_history, topic),
            lambda: [
                prevalence.leading_values(self.stored, column, topic, 1) for column in [*self.columns][:1]
            ],
            partial(snapshot.search, self.topics[topic]["name"]),
            partial(snapshot.explain, document, prose.COLOURED_CHARACTERS),
            partial(snapshot.similar, document),
            partial(snapshot.similar, text=" ".join(self.topics[topic]["keywords"])),
            rendering.compile_templates,
        ]
