"""What changed between two versions, and going back to one."""

from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Form, Response

from steadytopics.explorer.comparison import Comparison
from steadytopics.explorer.routes.visit import OptionalNumber, PageNumber, Paging, Visit

router = APIRouter()


class _Listing:
    """Which of a comparison's topics and moved documents to list."""

    def __init__(
        self,
        page: PageNumber = 1,
        moved_page: PageNumber = 1,
        left: OptionalNumber = None,
        joined: OptionalNumber = None,
    ) -> None:
        self._page, self._moved_page, self._ends = page, moved_page, {"from": left, "to": joined}

    def of(self, comparison: Comparison) -> dict[str, object]:
        ends = {side: topic for side, topic in self._ends.items() if topic in comparison.topics}
        moved = comparison.changes.moved.filter(pl.lit(True), **ends)
        paging = Paging(len(comparison.changed), self._page)
        moved_paging = Paging(len(moved), self._moved_page, "moved_page")
        return {
            "comparison": comparison,
            "changed": comparison.changed[paging.rows],
            "paging": paging,
            "moved": moved[moved_paging.rows].to_dicts(),
            "moved_paging": moved_paging,
            "narrowed": bool(ends),
        }


Listing = Annotated[_Listing, Depends(_Listing)]


@router.get("/changes")
def changes(
    visit: Visit, listing: Listing, before: OptionalNumber = None, after: OptionalNumber = None
) -> Response:
    history = visit.model.history().filter(pl.col("version") <= visit.view.version)
    context: dict[str, object] = {"history": history.reverse().to_dicts()}
    if len(history) > 1:
        found = visit.model.diff(before, visit.view.version if after is None else after)
        views = [visit.opened.view_at(version) for version in (found.before, found.after)]
        context |= listing.of(Comparison(found, *views))
    return visit.show("changes.html", 200, **context)


@router.post("/revert")
def revert(visit: Visit, version: Annotated[int, Form()]) -> Response:
    return visit.change(f"Return to version {version}", lambda: visit.model.revert(version), "/")


@router.post("/undo")
def undo(visit: Visit) -> Response:
    """Of the change that made the page's version. It offers no undo itself, for a second click to hit."""
    return visit.change("Undo", lambda: visit.model.revert(visit.view.version - 1), "/", undoable=False)
