"""A clustering as the pages need it."""

from typing import TYPE_CHECKING

import polars as pl

from steadytopics.explorer.view import REPRESENTATIVES, Row, View

if TYPE_CHECKING:
    from steadytopics.model.grouping import Clustering

LEADING_TOPICS = 3


class Clusters:
    """It keeps the view that it was found in, whose documents a later version may not have."""

    def __init__(self, view: View, clustering: "Clustering") -> None:
        self.view = view
        self._documents = view.snapshot.documents(details=True).join(
            clustering.documents, "id", maintain_order="left"
        )
        self.summaries = {row["cluster"]: self._summary(row) for row in clustering.clusters.to_dicts()}

    def members(self, cluster: int) -> pl.DataFrame:
        """The typical documents first."""
        own = self._documents.filter(cluster=cluster).drop("weight")
        typical = [document["id"] for document in self.summaries[cluster]["typical"]]
        return own.sort(~pl.col("id").is_in(typical), maintain_order=True)

    def _summary(self, row: Row) -> Row:
        labels = self._documents.filter(cluster=row["cluster"])["topic"].drop_nulls()
        shares = labels.value_counts(normalize=True).sort("proportion", "topic", descending=[True, False])
        typical = self.view.with_excerpts(self.view.snapshot.lookup(row["typical"][:REPRESENTATIVES]))
        return row | {"typical": typical, "topics": shares.head(LEADING_TOPICS).rows()}
