"""Shares over time or across a column, led by the digest."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response

from steadytopics.analysis import periods
from steadytopics.explorer.routes.visit import PageNumber, Paging, Visit
from steadytopics.model import binning, prevalence
from steadytopics.model.contrasts import NothingToCompare

router = APIRouter()
VALUES = 8
LISTED_VALUES = 200
_COLUMN = "meta."  # Before a column's name, which could be "month" too.


class _Question:
    """`across` is a length of period, or a column. `before` and `now` are among the `values_of` a column."""

    def __init__(
        self, across: str = "", themes: str = "", before: str = "", now: str = "", values_of: str = ""
    ) -> None:
        self.across, self.themes = across, bool(themes)
        self.by = across.removeprefix(_COLUMN) if across.startswith(_COLUMN) else None
        self.every = None if self.by else across or None
        self.before, self.now = (before or None, now or None) if values_of == self.by else (None, None)
        self.for_trends: dict[str, Any] = {"every": self.every, "by": self.by, "themes": self.themes}
        self.for_digest = self.for_trends | {"before": self.before, "now": self.now}


@router.get("/trends")
def trends(
    visit: Visit, question: Annotated[_Question, Depends(_Question)], page: PageNumber = 1
) -> Response:
    view, by, themes = visit.view, question.by, question.themes
    level = view.themes if themes else view.topics
    paging = Paging(len(level), page)
    shown = sorted(level.values(), key=lambda row: -row["share"])[paging.rows]
    context: dict[str, Any] = {
        "digest": None,
        "timeline": None if by else view.timeline_by(question.every, themes),
    }
    try:
        context["digest"] = visit.snapshot.digest_page(**question.for_digest)
    except NothingToCompare as obstacle:
        context["obstacle"] = str(obstacle)
    if by:
        context["values"] = [(value, value) for value in binning.in_order(view.stored, by)[:LISTED_VALUES]]
        context["shares"] = {
            row["id"]: prevalence.leading_values(view.stored, by, row["id"], VALUES, themes).to_dicts()
            for row in shown
        }
    lengths = [(every, every) for every in periods.DAYS] if view.date_range else []
    ways = [("", "time"), *lengths, *((_COLUMN + column, column) for column in view.columns)]
    return visit.show(
        "trends.html", question=question, level=level, shown=shown, paging=paging, ways=ways, **context
    )
