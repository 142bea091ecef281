"""Following a job, and the model's version."""

from fastapi import APIRouter, HTTPException, Response

from steadytopics.explorer.job import Job
from steadytopics.explorer.routes.visit import Call, outcome, redirect

router = APIRouter()


@router.get("/jobs/{name}")
def job(call: Call, name: str) -> Response:
    found = _job(call, name)
    error = "" if found.is_alive() else found.error
    if (address := outcome(found)) != call.path:
        return redirect(address)
    return call.show("job.html", (409 if found.stale else 400) if error else 200, job=found, error=error)


@router.get("/jobs/{name}/progress")
def progress(call: Call, name: str) -> dict[str, object]:
    found = _job(call, name)
    stage, done, total = found.progress
    return {"running": found.is_alive(), "stage": stage, "part": done / total if total else None}


@router.post("/jobs/{name}/cancel")
def cancel(call: Call, name: str) -> Response:
    _job(call, name).cancel()
    return redirect(f"/jobs/{name}")


@router.get("/stamp")
def stamp(call: Call) -> str:
    """For a page to learn that it is out of date."""
    return call.stamp


def _job(call: Call, name: str) -> Job:
    if found := call.workspace.jobs.get(name):
        return found
    raise HTTPException(404, "That work is from an earlier visit. The page of changes lists what was done.")
