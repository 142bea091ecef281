"""A report: one page that needs no server, no script and no other file, or the sheets of a workbook."""

from base64 import b64encode
from hashlib import sha256

import polars as pl
from markupsafe import Markup

from steadytopics.explorer import rendering
from steadytopics.explorer.comparison import Comparison
from steadytopics.explorer.view import View
from steadytopics.model.contrasts import NothingToCompare
from steadytopics.model.digest import Digest, table_of
from steadytopics.model.snapshot import Snapshot
from steadytopics.model.topic_model import TopicModel

MOVED = 100


def report(model: TopicModel, name: str, themes: bool = False) -> str:
    """The digest, themes, topics with their representatives, and the latest changes; or themes alone."""
    view, versions = View(model.at()), model.history()["version"]
    comparison = None
    if not themes and (earlier := versions.filter(versions < view.version).to_list()):
        comparison = Comparison(model.diff(earlier[-1], view.version), View(model.at(earlier[-1])), view)
    style = rendering.stylesheet()
    return rendering.render(
        "report.html",
        offline=True,
        name=name,
        view=view,
        by_theme=themes,
        digest=_digest(view.snapshot, themes),
        documents={
            id: view.with_excerpts(view.snapshot.representatives(id)) for id in view.topics if not themes
        },
        comparison=comparison,
        moved=comparison and comparison.changes.moved.head(MOVED).to_dicts(),
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )


def report_tables(snapshot: Snapshot, themes: bool = False) -> dict[str, pl.DataFrame]:
    """By the names of their sheets."""
    digest = _digest(snapshot, themes)
    return {
        "digest": table_of("theme" if themes else "topic", digest.entries if digest else []),
        "themes": snapshot.themes(),
        "topics": snapshot.topics(details=True).drop("x", "y", "given_name"),
        "trends": snapshot.trends(themes=themes),
        "documents": snapshot.documents(full=True),
    }


def _digest(snapshot: Snapshot, themes: bool) -> Digest | None:
    try:
        return snapshot.digest_page(themes=themes)
    except NothingToCompare:
        return None
