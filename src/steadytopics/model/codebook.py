"""Topics that the user knows already: a column in which a few rows name theirs."""

from dataclasses import dataclass, replace

import numpy as np
import orjson

from steadytopics.errors import SteadyTopicsError
from steadytopics.model.describing import described
from steadytopics.model.mending import settled, with_moves
from steadytopics.reading.cells import as_label
from steadytopics.reading.documents import Documents
from steadytopics.stability.labels import UNASSIGNED
from steadytopics.store.contents import Contents


@dataclass(frozen=True)
class Codebook:
    names: list[str]
    columns: np.ndarray  # (documents,) the place of each one's name, or UNASSIGNED

    @classmethod
    def read(cls, documents: Documents, column: str) -> "Codebook":
        rows = (orjson.loads(cells or "{}") for cells in documents.catalog["metadata"])
        wanted = column.casefold()
        given = [
            next((as_label(cell) for name, cell in row.items() if name.casefold() == wanted), None)
            for row in rows
        ]
        names = sorted({name for name in given if name})
        if not names:
            raise SteadyTopicsError(
                f"No row has a value in a column {column!r}. Name one in which some rows give their topic."
            )
        places = {name: place for place, name in enumerate(names)}
        return cls(names, np.array([places.get(name or "", UNASSIGNED) for name in given]))

    def examples(self, readable: np.ndarray) -> np.ndarray:
        """`columns`, for the documents that can teach anything."""
        columns = np.where(readable, self.columns, UNASSIGNED)
        if len(lacking := np.setdiff1d(np.arange(len(self.names)), columns)):
            raise SteadyTopicsError(
                f"No example of {self.names[lacking[0]]!r} has a usable word. Label more rows."
            )
        return columns

    def applied(self, contents: Contents) -> Contents:
        """With the first topics named, and the examples kept in them as if they had been moved there."""
        state = contents.state
        columns = self.examples(state.tokens.readable)
        rows = np.flatnonzero(columns != UNASSIGNED)
        moves = dict(zip(contents.catalog["id"][rows], state.topic_ids[columns[rows]].tolist(), strict=True))
        contents = described(settled(with_moves(contents, moves), state.labels))
        named = [
            replace(topic, given_name=name) for topic, name in zip(contents.topics, self.names, strict=False)
        ]
        return replace(contents, topics=named + contents.topics[len(named) :])
