"""Reading, naming and regrouping themes."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.routes.visit import Visit

router = APIRouter()


@router.get("/themes")
def themes(visit: Visit) -> Response:
    return visit.show("themes.html")


@router.post("/themes/{id}/rename")
def rename(visit: Visit, id: int, name: Annotated[str, Form()] = "") -> Response:
    return visit.change(
        f"Name theme {id}",
        lambda: visit.model.rename_theme(id, name),
        "/themes",
        relies_on=lambda view: view.themes.get(id, {}).get("given_name"),
    )


@router.post("/themes/regroup")
def regroup(
    visit: Visit,
    topics: Annotated[list[int], Form(alias="topic", default_factory=list)],
    theme: Annotated[int | None, Form()] = None,
) -> Response:
    if not topics:
        raise SteadyTopicsError("No topic was chosen. Tick those to move.")
    return visit.change("Regroup topics", lambda: visit.model.regroup(topics, theme), "/themes")
