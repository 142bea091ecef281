"""Following the running job."""

from fastapi import APIRouter, Response

from steadytopics.explorer.routes.visit import Visit, outcome, redirect

router = APIRouter()


@router.get("/job")
def job(visit: Visit) -> Response:
    last = visit.workspace.job
    if last is None:
        return redirect("/")
    if (address := outcome(last)) != "/job":
        return redirect(address)
    return visit.show("job.html", 400 if last.error else 200, error=last.error)


@router.get("/job/progress")
def progress(visit: Visit) -> dict[str, object]:
    last = visit.workspace.job
    stage, done, total = last.progress if last else ("", 0, None)
    return {"running": visit.workspace.busy, "stage": stage, "part": done / total if total else None}


@router.post("/job/cancel")
def cancel(visit: Visit) -> Response:
    if visit.workspace.job:
        visit.workspace.job.cancel()
    return redirect("/job")
