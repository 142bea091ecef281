"""Clusters. Finding them is a write, because the model remembers their ids."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from steadytopics.explorer.clusters import Clusters
from steadytopics.explorer.job import Result
from steadytopics.explorer.routes.visit import PageNumber, Paging, Visit, redirect

router = APIRouter()


@router.get("/clusters")
def clusters(visit: Visit) -> Response:
    return visit.show("clusters.html", clusters=visit.workspace.clusters)


@router.post("/clusters")
def find(visit: Visit, count: Annotated[int | None, Form()] = None) -> Response:
    def work() -> Result:
        visit.workspace.clusters = Clusters(
            visit.view, visit.snapshot.cluster("auto" if count is None else count)
        )
        return Result("/clusters")

    return visit.start("Find clusters", work)


@router.get("/clusters/{id}")
def cluster(visit: Visit, id: int, page: PageNumber = 1) -> Response:
    found = visit.workspace.clusters
    if found is None:
        return redirect("/clusters")
    if id not in found.summaries:
        raise HTTPException(404, f"There is no cluster {id}. Choose one from the page of clusters.")
    paging = Paging(found.summaries[id]["documents"], page)
    documents = found.view.with_excerpts(found.members(id)[paging.rows])
    return visit.show("cluster.html", clusters=found, id=id, documents=documents, paging=paging)
