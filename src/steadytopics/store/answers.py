"""What a version keeps so that shares, trends and a digest need neither its arrays nor its documents."""

from dataclasses import dataclass, field

import numpy as np

from steadytopics.analysis.prevalence import Tally
from steadytopics.store.codecs import pack_arrays, unpack_arrays


@dataclass(frozen=True)
class Theme:
    id: int
    topics: list[int]
    default_name: str = ""
    given_name: str = ""

    @property
    def name(self) -> str:
        return self.given_name or self.default_name


@dataclass(frozen=True)
class Calendar:
    """A tally with a group for each day, whose columns are the topics and then the themes.

    The documents of the last update have groups of their own.
    """

    days: np.ndarray  # (groups,) NumPy days, or NaT for documents with no date
    is_recent: np.ndarray  # (groups,)
    by_month: bool  # Whether there were so many days that each month's first stands for them all.
    tally: Tally

    def packed(self) -> bytes:
        return pack_arrays(
            days=self.days, is_recent=self.is_recent, by_month=np.array(self.by_month), **vars(self.tally)
        )

    @classmethod
    def unpacked(cls, data: bytes) -> "Calendar":
        arrays = unpack_arrays(data)
        counts = (arrays[name].astype(np.int64) for name in ("total", "unassigned", "labels"))
        total, unassigned, labels = counts
        tally = Tally(total, unassigned, labels, arrays["sums"])
        return cls(arrays["days"], arrays["is_recent"], bool(arrays["by_month"]), tally)


@dataclass(frozen=True)
class Evidence:
    """What lies behind one topic's change."""

    words: list[str] = field(default_factory=list)
    examples: list[int] = field(default_factory=list)  # Document keys.
