"""Reading a document, finding documents, and trying a text of one's own."""

import json
from datetime import date
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import explaining, prose, rendering
from steadytopics.explorer.routes.downloads import TableForm, table_file
from steadytopics.explorer.routes.visit import Blank, OptionalNumber, PageNumber, Paging, Visit
from steadytopics.explorer.view import Row
from steadytopics.model import full_rows
from steadytopics.model.search import knows_meaning

router = APIRouter()
FACETS = 8
FILTER = "meta."  # Before a column's name, in a search's parameters.
OptionalDate = Annotated[date | None, Blank]


@router.get("/document")
def document(visit: Visit, id: str) -> Response:
    row, explained = _row(visit, id), explaining.stored(visit.view, id)
    with rendering.told_apart(explained["mixture"]):
        return visit.show(
            "document.html",
            document=row,
            untitled=prose.is_opening(row["title"], explained["text"]),
            metadata=json.loads(row["metadata"] or "{}"),
            passages=visit.view.passages_around(id),
            moved=id in visit.view.stored.requests.moves,
            **explained,
        )


@router.get("/document/text")
def plain_text(visit: Visit, id: str) -> Response:
    return PlainTextResponse(visit.snapshot.texts([_row(visit, id)["id"]])[0])


@router.get("/try")
def try_form(visit: Visit) -> Response:
    return visit.show("try.html", text=None)


@router.post("/try")
def try_text(visit: Visit) -> Response:
    # Declared as a parameter, the field would be limited to a megabyte.
    if not (text := visit.field("text") or "").strip():
        return try_form(visit)
    explained = explaining.pasted(visit.view, text)
    with rendering.told_apart(explained["mixture"]):
        return visit.show("try.html", text=text, **explained)


@router.get("/search")
def search(
    visit: Visit,
    q: str = "",
    topic: OptionalNumber = None,
    since: OptionalDate = None,
    until: OptionalDate = None,
    unassigned: bool = False,
    meaning: bool = False,
    download: TableForm | None = None,
    page: PageNumber = 1,
) -> Response:
    where = {
        name.removeprefix(FILTER): value
        for name, value in visit.parameters.items()
        if name.startswith(FILTER) and value
    }
    found = visit.snapshot.search(q, topic=topic, since=since, until=until, where=where, meaning=meaning)
    if unassigned:
        found = found.filter(found["topic"].is_null())
    if download:
        return table_file("search", download, full_rows.stored(visit.view.stored, found))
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
        meaning=meaning,
        knows_meaning=knows_meaning(visit.view.stored),
        facets=facets.head(FACETS).rows(),
        documents=visit.view.with_excerpts(found[paging.rows], "" if meaning else q),
        paging=paging,
    )


def _row(visit: Visit, id: str) -> Row:
    try:
        return visit.snapshot.lookup([id]).row(0, named=True)
    except SteadyTopicsError:
        raise HTTPException(404, f"This version has no document {id!r}. Try a search.") from None
