"""A clustering of a view's documents, as the pages need it."""

from typing import TYPE_CHECKING

from steadytopics.explorer.view import REPRESENTATIVES, Row, View

if TYPE_CHECKING:
    from steadytopics.model.grouping import Clustering

LEADING_TOPICS = 3


class Clusters:
    def __init__(self, view: View, clustering: "Clustering") -> None:
        self._view = view
        self._documents = clustering.documents.with_columns(
            view.stored.labels["topic"], distance=clustering.distances
        )
        self.rows = {row["cluster"]: row for row in clustering.clusters.to_dicts()}
        # Those that have words, and so would have a cluster if they had been there.
        self.later = self._documents.drop_nulls("topic")["cluster"].null_count()

    def members(self, cluster: int, rows: slice) -> list[Row]:
        """Some of a cluster's documents, counting from the most typical."""
        ids = self._documents.filter(cluster=cluster).sort("distance", maintain_order=True)["id"][rows]
        return self._view.with_excerpts(self._view.snapshot.lookup(ids.to_list()).drop("weight"))

    def summaries(self) -> list[Row]:
        """`rows`, with each cluster's typical documents and leading topics."""
        ids = [id for row in self.rows.values() for id in row["typical"][:REPRESENTATIVES]]
        shown = {row["id"]: row for row in self._view.with_excerpts(self._view.snapshot.lookup(ids))}
        return [
            row
            | {"typical": [shown[id] for id in row["typical"][:REPRESENTATIVES]], "topics": self._topics(id)}
            for id, row in self.rows.items()
        ]

    def _topics(self, cluster: int) -> list[tuple[int, float]]:
        labels = self._documents.filter(cluster=cluster)["topic"].drop_nulls()
        shares = labels.value_counts(normalize=True).sort("proportion", "topic", descending=[True, False])
        return shares.head(LEADING_TOPICS).rows()
