"""Adding uploaded files to the model: a preview on a copy, then the update itself."""

from copy import copy
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from steadytopics.errors import Question, Stale
from steadytopics.explorer.comparison import Comparison
from steadytopics.explorer.job import Result
from steadytopics.explorer.rendering import url
from steadytopics.explorer.routes.uploading import Choices, sent_fields
from steadytopics.explorer.routes.versions import Listing
from steadytopics.explorer.routes.visit import Visit, redirect
from steadytopics.explorer.uploads import Preview

router = APIRouter()


@router.post("/uploads/{name}/preview")
def try_update(visit: Visit, name: str) -> Response:
    upload, fields = visit.workspace.uploads.get(name), sent_fields(visit.form)
    choices = Choices.model_validate(fields)
    answers = {option: fields[option] for option in upload.questions if option in fields}
    options: dict[str, Any] = (
        choices.reading() | answers | choices.model_dump(include={"new_topics", "restore"})
    )

    def work() -> Result:
        try:
            changes = visit.model.update(upload.paths, dry_run=True, **options)
        except Question as question:
            # A copy has no traceback, which would keep the trial's whole model.
            upload.questions[question.option] = copy(question)
            raise
        upload.preview = Preview(changes, visit.stamp, options, fields)
        return Result(f"/uploads/{name}/preview")

    return visit.start("Preview the update", work, url(f"/uploads/{name}", **fields))


@router.get("/uploads/{name}/preview")
def preview(visit: Visit, name: str, listing: Listing) -> Response:
    upload = visit.workspace.uploads.get(name)
    if (pending := upload.preview) is None:
        return redirect(f"/uploads/{name}")
    current = pending.stamp == visit.stamp
    shown = listing.of(Comparison(pending.changes, visit.view, None)) if current else {}
    return visit.show("preview.html", 200, upload=upload, preview=pending, **shown)


@router.post("/uploads/{name}/apply")
def apply(visit: Visit, name: str, preview: Annotated[str, Form()]) -> Response:
    def update() -> None:
        upload = visit.workspace.uploads.get(name)
        pending = upload.preview
        if pending is None or (pending.name, pending.stamp) != (preview, visit.stamp):
            raise Stale("That preview is out of date. Look at the page as it is now.")
        visit.model.update(upload.paths, **pending.options)
        visit.workspace.uploads.discard(name)
        visit.opened.warm_before_showing()

    return visit.change("Update", update, "/changes")
