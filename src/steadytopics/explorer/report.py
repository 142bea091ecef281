"""One page that needs no server, no script and no other file."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from steadytopics.explorer import rendering
from steadytopics.explorer.comparison import Comparison
from steadytopics.explorer.view import View
from steadytopics.model.topic_model import TopicModel

DOCUMENTS = 5
MOVED = 100


def report(model: TopicModel, name: str) -> str:
    """The overview, each topic with its top documents, and the latest changes."""
    view, versions = View(model.at()), model.history()["version"]
    comparison = None
    if earlier := versions.filter(versions < view.version).to_list():
        comparison = Comparison(model.diff(earlier[-1], view.version), View(model.at(earlier[-1])), view)
    style = rendering.stylesheet()
    return rendering.render(
        "report.html",
        offline=True,
        name=name,
        view=view,
        documents={
            id: view.with_excerpts(view.snapshot.documents(id, limit=DOCUMENTS)) for id in view.topics
        },
        comparison=comparison,
        moved=comparison and comparison.changes.moved.head(MOVED).to_dicts(),
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )
