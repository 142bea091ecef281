"""The last measurement of the topics, which the model's file keeps for the next visit."""

from typing import TYPE_CHECKING

import polars as pl

from steadytopics.store.findings import recall, remember
from steadytopics.store.version import Version

if TYPE_CHECKING:
    from steadytopics.model.evaluating import Evaluation

_FINDING = "scores"


def keep(version: Version, evaluation: "Evaluation") -> pl.DataFrame:
    """Figures only, so that names are always the present ones."""
    figures = evaluation.topics.drop("name", "documents", "flags")
    labelled = figures.with_columns(version=version.number, summary=pl.lit(str(evaluation)))
    remember(version.file, _FINDING, labelled)
    return labelled


def recalled(version: Version) -> pl.DataFrame | None:
    """A row for each measured topic that `version` still has. All have the same `version` and `summary`."""
    found = recall(version.file, _FINDING)
    living = None if found is None else found.filter(pl.col("id").is_in(version.topic_ids))
    return None if living is None or living.is_empty() else living
