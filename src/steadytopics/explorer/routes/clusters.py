"""Clusters. Finding them is a write, because the model remembers their ids."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from steadytopics.explorer.clusters import Clusters
from steadytopics.explorer.job import Result
from steadytopics.explorer.routes.visit import PageNumber, Paging, Visit, redirect

router = APIRouter()


@router.get("/clusters")
def clusters(visit: Visit) -> Response:
    clustering = visit.view.clustering
    return visit.show("clusters.html", clusters=clustering and Clusters(visit.view, clustering))


@router.post("/clusters")
def find(visit: Visit, count: Annotated[int | None, Form()] = None) -> Response:
    def work() -> Result:
        # A read-only file keeps nothing, but then this view lasts.
        visit.view.clustering = visit.snapshot.cluster("auto" if count is None else count)
        return Result("/clusters")

    return visit.start("Find clusters", work)


@router.get("/clusters/{id}")
def cluster(visit: Visit, id: int, page: PageNumber = 1) -> Response:
    if visit.view.clustering is None:
        return redirect("/clusters")
    found = Clusters(visit.view, visit.view.clustering)
    if id not in found.rows:
        raise HTTPException(404, f"There is no cluster {id}. Choose one from the page of clusters.")
    paging = Paging(found.rows[id]["documents"], page)
    documents = found.members(id, paging.rows)
    return visit.show("cluster.html", cluster=found.rows[id], id=id, documents=documents, paging=paging)
