"""The overview, and each topic's page."""

from itertools import pairwise
from typing import Annotated

import polars as pl
from fastapi import APIRouter, HTTPException, Query, Response

from steadytopics.explorer.rendering import url
from steadytopics.explorer.routes.visit import PAGE_ROWS, OptionalNumber, PageNumber, Paging, Visit, redirect
from steadytopics.explorer.view import Row
from steadytopics.model.prevalence import leading_values

router = APIRouter()
KEYWORDS = 20
VALUES = 6
# A topic's own merge, split or retirement ends it. One that it lives through is therefore another's.
_OTHERS_MENDS = {
    "merge": "knock-on from other topics' merge",
    "split": "knock-on from another topic's split",
    "retire": "took in documents of a retired topic",
    "add topic": "gave up documents to a new topic",
}


@router.get("/")
def overview(visit: Visit) -> Response:
    return visit.show("overview.html")


@router.get("/topics/{id}")
def topic(
    visit: Visit,
    id: int,
    distinctiveness: Annotated[float, Query(ge=0, le=1)] = 0.4,
    by: str = "",
    page: PageNumber = 1,
    was: OptionalNumber = None,
) -> Response:
    view, snapshot = visit.view, visit.snapshot
    if id not in view.topics:
        return _ended(visit, id)
    paging, column = (
        Paging(view.sizes[id], page),
        by if by in view.columns else next(iter(view.columns), None),
    )
    documents = snapshot.documents(id, limit=PAGE_ROWS, offset=paging.rows.start, details=True)
    return visit.show(
        "topic.html",
        topic=view.topics[id],
        was=was if was not in (None, id) and id in snapshot.successors(was or 0) else None,
        distinctiveness=distinctiveness,
        keywords=snapshot.keywords(id, KEYWORDS, distinctiveness).to_dicts(),
        documents=view.with_excerpts(documents),
        paging=paging,
        column=column,
        shares=[] if column is None else leading_values(view.stored, column, id, VALUES).to_dicts(),
        related=snapshot.related(id).to_dicts(),
        history=_turning_points(snapshot.topic_history(id)),
    )


def _ended(visit: Visit, id: int) -> Response:
    """An id is never reused, so an old address can always say what became of its topic."""
    successors = visit.snapshot.successors(id)
    if len(successors) == 1:
        return redirect(url(f"/topics/{successors[0]}", was=id))
    history = _turning_points(visit.snapshot.topic_history(id)) if 0 <= id < 2**63 else []
    if not history and not successors:
        raise HTTPException(404, f"There is no topic {id}. The overview has them all.")
    return visit.show("ended.html", 200 if successors else 410, id=id, successors=successors, history=history)


def _turning_points(history: pl.DataFrame) -> list[Row]:
    """The versions in which a topic changed, newest first, each with its `cause` and the row `before` it."""
    rows = history.to_dicts()
    points = [row | {"before": None, "cause": row["action"]} for row in rows[:1]]
    for before, row in pairwise(rows):
        # Keywords are ranked against the other topics', so those shift a little whenever one comes or goes.
        reworded = set(row["keywords"]) != set(before["keywords"]) and row["action"] not in _OTHERS_MENDS
        renamed = row["name"] != before["name"] and row["action"] not in _OTHERS_MENDS
        if reworded or renamed or row["documents"] != before["documents"]:
            points.append(row | {"before": before, "cause": _OTHERS_MENDS.get(row["action"], row["action"])})
    return points[::-1]
