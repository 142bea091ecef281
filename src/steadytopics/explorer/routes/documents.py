"""Reading a document, finding documents, and trying a text of one's own."""

import json
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import PlainTextResponse

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import prose
from steadytopics.explorer.routes.visit import Blank, OptionalNumber, PageNumber, Paging, Visit
from steadytopics.explorer.view import Row

if TYPE_CHECKING:
    from steadytopics.model.inferring import Explanation

router = APIRouter()
SIMILAR = 6
MIXED_TOPICS = 6
LEAST_SHARE = 0.03
FACETS = 8
FILTER = "meta."  # Before a column's name, in a search's parameters.
OptionalDate = Annotated[date | None, Blank]


@router.get("/document")
def document(visit: Visit, id: str) -> Response:
    row, snapshot = _row(visit, id), visit.snapshot
    explanation = snapshot.explain(id, prose.COLOURED_CHARACTERS)
    return visit.show(
        "document.html",
        document=row,
        metadata=json.loads(row["metadata"] or "{}"),
        cut=len(explanation.text) == prose.COLOURED_CHARACTERS,
        **_explained(visit, explanation, id=id),
    )


@router.get("/document/text")
def plain_text(visit: Visit, id: str) -> Response:
    return PlainTextResponse(visit.snapshot.texts([_row(visit, id)["id"]])[0])


@router.get("/try")
def try_form(visit: Visit) -> Response:
    return visit.show("try.html", text=None)


@router.post("/try")
def try_text(visit: Visit, text: Annotated[str, Form()] = "") -> Response:
    text = text.replace("\r\n", "\n")
    return visit.show(
        "try.html", text=text, **_explained(visit, visit.snapshot.explain_text(text), text=text)
    )


@router.get("/search")
def search(
    visit: Visit,
    q: str = "",
    topic: OptionalNumber = None,
    since: OptionalDate = None,
    until: OptionalDate = None,
    unassigned: bool = False,
    page: PageNumber = 1,
) -> Response:
    where = {
        name.removeprefix(FILTER): value
        for name, value in visit.parameters.items()
        if name.startswith(FILTER) and value
    }
    found = visit.snapshot.search(q, topic=topic, since=since, until=until, where=where)
    if unassigned:
        found = found.filter(found["topic"].is_null())
    paging = Paging(len(found), page)
    facets = found["topic"].drop_nulls().value_counts().sort("count", "topic", descending=[True, False])
    return visit.show(
        "search.html",
        query=q,
        topic=topic,
        since=since,
        until=until,
        where=where,
        unassigned=unassigned,
        facets=facets.head(FACETS).rows(),
        documents=visit.view.with_excerpts(found[paging.rows], q),
        paging=paging,
    )


def _row(visit: Visit, id: str) -> Row:
    try:
        return visit.snapshot.lookup([id]).row(0, named=True)
    except SteadyTopicsError:
        raise HTTPException(404, f"This version has no document {id!r}. Try a search.") from None


def _explained(visit: Visit, explanation: "Explanation", **subject: Any) -> dict[str, Any]:
    """Only the listed topics colour words, so that every colour in the text has its key beside it."""
    leading = list(explanation.mixture)[:MIXED_TOPICS]
    mixture = {
        topic: share
        for topic, share in explanation.mixture.items()
        if topic == explanation.topic or (topic in leading and share >= LEAST_SHARE)
    }
    try:
        similar = visit.view.with_excerpts(visit.snapshot.similar(**subject, count=SIMILAR))
    except SteadyTopicsError:  # Nothing is like a text with none of the model's words.
        similar = []
    return {
        "label": explanation.topic,
        "mixture": mixture,
        "pieces": prose.pieces(explanation.text, [span for span in explanation.spans if span[2] in mixture]),
        "similar": similar,
    }
