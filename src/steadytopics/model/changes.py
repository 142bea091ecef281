"""What changed between two versions, as data and in words."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

if TYPE_CHECKING:
    from steadytopics.model.digest import Digest

LISTED = 8


@dataclass(frozen=True)
class Changes:
    """Stabilities are shares from 0 to 1, or None where there is nothing to compare.

    `document_stability` covers the `compared` documents: those that had a topic and are still there, replaced
    ones too. It is measured on the stored labels, which an update holds. `text_stability` is the same for
    the labels that `assign` would give, on up to 5,000 of them. `token_stability` covers those whose text is
    the same.

    `perplexity_before` and `perplexity_after` are each version's fit to the same few documents (new
    ones, if there are any), with those documents' own counts left out. Lower is better.
    """

    before: int
    after: int
    added: int
    replaced: int
    corrected: int  # The same text, with another title, date or metadata.
    removed: int
    unassigned: int  # In the later version.
    new_words: int
    compared: int
    document_stability: float | None  # S_d
    text_stability: float | None  # S_d from bare text
    keyword_stability: float  # S_k
    token_stability: float | None  # S_t
    representative_stability: float | None
    perplexity_before: float
    perplexity_after: float
    # id, name, status (kept, new or ended), documents_before, documents, gained, lost, drift, drifted, parent
    topics: pl.DataFrame
    moved: pl.DataFrame  # id, title, from, to
    digest: "Digest | None" = None  # What is new, rising and falling, if an update added documents.
    unit: str = "document"  # What the counts are of: "passage", if documents were cut.

    @property
    def new_topics(self) -> list[int]:
        return self.topics.filter(status="new")["id"].to_list()

    @property
    def flows(self) -> pl.DataFrame:
        """`from`, `to` and how many `documents` went that way, largest first."""
        flows = self.moved.group_by("from", "to").len("documents")
        return flows.sort("documents", "from", "to", descending=[True, False, False])

    def figures(self) -> dict[str, Any]:
        """Everything but the two tables and the digest."""
        figures = {name: value for name, value in vars(self).items() if not isinstance(value, pl.DataFrame)}
        del figures["digest"]
        return figures | {"moved": len(self.moved), "new_topics": self.new_topics}

    def to_dict(self) -> dict[str, Any]:
        return self.figures() | {"topics": self.topics.to_dicts(), "moved": self.moved.to_dicts()}

    def __str__(self) -> str:
        if self.before == self.after and self.document_stability == self.token_stability == 1:
            return f"Nothing changed. The model is at version {self.after}."
        news = [self.digest.text(LISTED, examples=1), ""] if self.digest else []
        return "\n".join([*news, *self._overall(), *self._by_topic(), "", "Details:", *self._details()])

    def _overall(self) -> list[str]:
        amounts = [(getattr(self, verb), verb) for verb in ("added", "replaced", "corrected", "removed")]
        done = [f"{some(amount, self.unit)} {verb}" for amount, verb in amounts if amount]
        done += [some(self.new_words, "new word")] * bool(self.new_words)
        done += [f"{self.unassigned:,} unassigned for want of usable words"] * bool(self.unassigned)
        return [
            f"Version {self.before} to {self.after}: {', '.join(done) or 'the same documents'}.",
            f"{percent(self.document_stability)} of {self.unit}s kept their topic; "
            f"{len(self.moved):,} moved. From bare text, {percent(self.text_stability)} keep it. "
            f"That is of the {self.compared:,} in both versions that had a topic"
            f"{', replaced ones included' if self.replaced else ''}."
            if self.compared
            else "No document that had a topic is in both versions.",
        ]

    def _details(self) -> list[str]:
        kept = {
            "keywords": self.keyword_stability,
            "token assignments in unchanged texts": self.token_stability,
            "representative documents": self.representative_stability,
        }
        also = ", ".join(f"{percent(share)} of {what}" for what, share in kept.items() if share is not None)
        return [
            f"  Also kept: {also}.",
            f"  Perplexity on left-out {'new ' * bool(self.added)}documents went from "
            f"{self.perplexity_before:,.0f} to {self.perplexity_after:,.0f} (lower is better).",
        ]

    def _by_topic(self) -> list[str]:
        rows = self.topics.to_dicts()
        titles = defaultdict(
            str, {row["id"]: f"{row['id']} ({row['name']})" for row in rows} | {None: "unassigned"}
        )
        reworded = sorted(
            (row for row in rows if row["status"] == "kept"), key=lambda row: -len(row["gained"])
        )
        sections = {
            "New topics": [
                f"{titles[row['id']]}: {some(row['documents'], self.unit)}; {', '.join(row['gained'])}"
                for row in rows
                if row["status"] == "new" and row["parent"] is None
            ],
            "Subdivided": [
                f"{titles[row['parent']]} budded {titles[row['id']]}: {some(row['documents'], self.unit)}"
                for row in rows
                if row["status"] == "new" and row["parent"] is not None
            ],
            "Ended topics": [titles[row["id"]] for row in rows if row["status"] == "ended"],
            "Drifted since first seen or named": [titles[row["id"]] for row in rows if row["drifted"]],
            "Keywords": [
                f"{titles[row['id']]}: gained {', '.join(row['gained'])}; lost {', '.join(row['lost'])}"
                for row in reworded
                if row["gained"]
            ],
            "Moves": [f"{count:,} from {titles[a]} to {titles[b]}" for a, b, count in self.flows.iter_rows()],
        }
        lines = []
        for heading, items in sections.items():
            if heading in ("Keywords", "Moves") and len(items) > LISTED:
                items = [*items[:LISTED], f"and {len(items) - LISTED:,} more"]
            lines += ["", f"{heading}:", *(f"  {item}" for item in items)] if items else []
        return lines


def some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float | None) -> str:
    """Rounded down, so that 100% means all."""
    return "n/a" if share is None else f"{int(share * 1000 + 1e-9) / 10:g}%"
