"""A digest, as rows and as a short page in plain words."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

import polars as pl

from steadytopics.model.changes import some
from steadytopics.output.cells import harmless

GENERATOR = "steadytopics digest"  # Marks a page as ours, so that the next one may replace it.
OPENING = r"\A.* against .*\.\nOf [\d,]+ (topic|theme)s?, "  # Of the plain text, likewise.
_WORDS = pl.List(pl.String)
_COLUMNS: dict[str, Any] = {
    "name": pl.String,
    "change": pl.String,
    "share_before": pl.Float64,
    "share_now": pl.Float64,
    "examples": _WORDS,
    "words": _WORDS,
    "documents_before": pl.Int64,
    "documents_now": pl.Int64,
    "before": pl.String,
    "now": pl.String,
    "example_ids": _WORDS,
}
_STYLE = """
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; }
h1 { font: 600 1.8rem/1.2 Georgia, serif; }
h2 { margin: 2rem 0 0; border-bottom: 1px solid #d8d6ce; }
h3 { margin: 1.25rem 0 0; }
p { margin: 0.35rem 0; unicode-bidi: plaintext; overflow-wrap: anywhere; }
blockquote { margin: 0.4rem 0; padding-left: 0.8rem; border-left: 3px solid #d8d6ce; color: #4b4f57; }
hr { margin-top: 2rem; border: 0; border-top: 1px solid #d8d6ce; }
hr + p { font-size: 0.85rem; color: #62666e; }
"""


@dataclass(frozen=True)
class Entry:
    """One topic or theme that changed."""

    id: int
    name: str
    change: str  # new, rising or falling
    share_before: float
    share_now: float
    examples: list[str]  # Quotes, from the side that has more of it.
    words: list[str]
    documents_before: int
    documents_now: int
    before: str
    now: str
    example_ids: list[str]


@dataclass(frozen=True)
class Digest:
    """`print` it, show it in a notebook, or take its `table()`, `markdown()` or `html()`."""

    level: str  # topic or theme
    compared: int  # How many of those there are.
    before: str
    now: str
    total_before: int  # Documents that have a topic.
    total_now: int
    unassigned: int
    entries: list[Entry]
    old_news: list[str]  # Those that differ from the baseline, but already did in the period before.
    note: str = ""

    @property
    def title(self) -> str:
        return f"{self.now[0].upper()}{self.now[1:]} against {self.before}"

    @property
    def summary(self) -> str:
        counts = [f"{len(entries)} {change}" for change, entries in self.sections.items()]
        found = ", ".join(counts) or "none is clearly new, rising or falling"
        sizes = f"That is from {self.total_now:,} documents against {self.total_before:,}"
        aside = f", leaving aside {self.unassigned:,} unassigned" if self.unassigned else ""
        old = f"Changed earlier, and no further since: {', '.join(self.old_news)}." if self.old_news else ""
        sentences = f"Of {some(self.compared, self.level)}, {found}.", f"{sizes}{aside}.", old, self.note
        return " ".join(filter(None, sentences))

    @property
    def sections(self) -> dict[str, list[Entry]]:
        return {
            change: list(entries) for change, entries in groupby(self.entries, lambda entry: entry.change)
        }

    @property
    def method(self) -> str:
        return (
            f"A share is a {self.level}'s part of the average document, and a count is of the documents "
            "that are mainly about it. If nothing had changed, fewer than one digest in twenty would list "
            "anything."
        )

    def sizes(self, entry: Entry) -> str:
        now = f"{entry.share_now:.1%} ({entry.documents_now:,} of {self.total_now:,} documents)"
        if entry.change == "new":
            return f"{now}, against {entry.documents_before or 'none'} of the {self.total_before:,} before."
        since = "" if entry.before == self.before else f" in {entry.before}"
        return f"{now}, {'up' if entry.change == 'rising' else 'down'} from {entry.share_before:.1%}{since}."

    @staticmethod
    def wording(entry: Entry) -> str:
        lead = "Words that faded" if entry.change == "falling" else "Words behind it"
        return f"{lead}: {', '.join(entry.words)}." if entry.words else ""

    def table(self) -> pl.DataFrame:
        return table_of(self.level, self.entries)

    def __str__(self) -> str:
        return self.text()

    def text(self, most: int | None = None, examples: int | None = None) -> str:
        """With at most so many entries of each kind, and examples of each."""
        lines = [f"{self.title}.", self.summary]
        for change, entries in self.sections.items():
            lines += ["", f"{change.capitalize()}:"]
            for entry in entries[:most]:
                details = [self.wording(entry), *(f"“{example}”" for example in entry.examples[:examples])]
                lines += [f"  {entry.id} ({entry.name}): {self.sizes(entry)}"]
                lines += [f"    {detail}" for detail in details if detail]
            if rest := len(entries) - len(entries[:most]):
                lines += [f"  and {rest} more, which `digest` lists"]
        return harmless("\n".join(lines))

    def markdown(self) -> str:
        return f"<!-- {GENERATOR} -->\n\n{self._paragraphs()}\n"

    def html(self) -> str:
        """A whole page, which needs no other file."""
        return (
            f'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            f'<meta name="generator" content="{GENERATOR}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(self.title)}</title>\n<style>{_STYLE}</style>\n</head>\n"
            f"<body>\n{self._repr_html_()}</body>\n</html>\n"
        )

    def _repr_html_(self) -> str:
        from markdown_it import MarkdownIt

        return MarkdownIt("commonmark", {"html": False}).render(self._paragraphs())

    def _paragraphs(self) -> str:
        paragraphs = [f"# {_literal(self.title)}", _literal(self.summary)]
        for change, entries in self.sections.items():
            paragraphs.append(f"## {change.capitalize()}")
            for entry in entries:
                paragraphs.append(f"### {_literal(entry.name)} ({self.level} {entry.id})")
                paragraphs.append(_literal(f"{self.sizes(entry)} {self.wording(entry)}"))
                paragraphs += [f"> “{_literal(example)}”" for example in entry.examples]
        return "\n\n".join([*paragraphs, "---", self.method])


def table_of(level: str, entries: list[Entry]) -> pl.DataFrame:
    rows = [tuple(vars(entry).values()) for entry in entries]
    return pl.DataFrame(rows, {level: pl.Int64} | _COLUMNS, orient="row")


def _literal(text: str) -> str:
    """Markdown for just this text, on one line: no markup, formula or link for a renderer to find."""
    return re.sub(r"[\\`*_\[\]<>&#|~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(harmless(text).split()))
