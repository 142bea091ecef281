"""What a version says about itself and its topics. These are stored as JSON, field for field."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Topic:
    id: int
    born: int  # A version number.
    position: list[float]  # On the map.
    reference: dict[str, float]  # Its leading words and their weights when first seen or last named,
    signature: dict[str, float] = field(default_factory=dict)  # and now.
    keywords: list[str] = field(default_factory=list)
    default_name: str = ""
    documents: int = 0
    representatives: list[int] = field(default_factory=list)  # Document keys.
    faults: list[str] = field(default_factory=list)  # "junk", "duplicate", "copies", "outgrown"
    given_name: str = ""
    note: str = ""
    mark: str = ""  # "keep" or "release", for every later update.
    parent: int | None = None  # The topic that it budded from.

    @property
    def name(self) -> str:
        return self.given_name or self.default_name


@dataclass(frozen=True)
class Requests:
    """The user's links and moves, by document id and topic id, and the documents to keep out."""

    must_link: list[list[str]] = field(default_factory=list)
    cannot_link: list[list[str]] = field(default_factory=list)
    moves: dict[str, int] = field(default_factory=dict)
    removed: list[list[int]] = field(default_factory=list)  # Hashes only: see model/removals.py.


@dataclass(frozen=True)
class Parts:
    """The names of a version's parts. In a list, later parts add to or override earlier ones."""

    topics: str = ""
    labels: str = ""
    preprocessor: str = ""
    requests: str = ""
    guide: list[str] = field(default_factory=list)  # One part, or none for plain LDA.
    embeddings: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)
    word_topic: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    catalog: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    # Format 1 has none of these three. See answers.py.
    themes: str = ""
    calendar: str = ""
    evidence: str = ""

    def names(self) -> set[str]:
        return {
            name for value in vars(self).values() for name in ([value] if isinstance(value, str) else value)
        }


@dataclass(frozen=True)
class Record:
    number: int = 0
    format: int = 1  # That of its parts. A file keeps its earlier versions as they were written.
    created: str = ""  # ISO 8601, UTC.
    action: str = ""
    documents: int = 0
    topics: int = 0
    summary: dict[str, Any] = field(default_factory=dict)  # Figures only, so that no text outlives pruning.
    seed: int = 0
    reading: dict[str, Any] = field(default_factory=dict)
    ids_repeat: bool = False  # Whether a known id with an unrelated text is a new document.
    encoder: dict[str, Any] = field(default_factory=dict)  # See model/meaning.py.
    steps: list[dict[str, Any]] = field(default_factory=list)  # See model/recipe.py.
    choice: list[dict[str, float]] = field(default_factory=list)  # The topic counts compared, if any.
    successors: dict[str, list[int]] = field(default_factory=dict)  # Of topics that have ended.
    next_key: int = 0
    next_topic_id: int = 0
    next_theme_id: int = 0
    recent_key: int = 0  # The first key of the last update that brought documents.
    catalog_starts: list[int] = field(default_factory=list)  # The first key of each catalog part.
    sampler: dict[str, Any] = field(default_factory=dict)  # The state's priors and counters.
    parts: Parts = field(default_factory=Parts)
