"""Adding documents: upload, preview on a copy, then apply."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import guard
from steadytopics.explorer.comparison import Comparison
from steadytopics.explorer.routes.versions import Listing
from steadytopics.explorer.routes.visit import Visit, redirect
from steadytopics.explorer.uploads import Upload
from steadytopics.explorer.workspace import Preview

router = APIRouter()
OptionalText = Annotated[str | None, Form()]


@router.get("/update")
def update_form(visit: Visit) -> Response:
    return visit.show("update.html", most_bytes=guard.UPLOAD_BYTES, too_large=guard.TOO_LARGE)


@router.post("/update")
def try_update(
    visit: Visit,
    files: Annotated[list[UploadFile], File()],
    new_topics: Annotated[int | None, Form()] = None,
    text: OptionalText = None,
    id: OptionalText = None,
    date: OptionalText = None,
    title: OptionalText = None,
    date_format: OptionalText = None,
    encoding: OptionalText = None,
) -> Response:
    upload = Upload((file.filename or "", file.file) for file in files)
    columns = {"text": text, "id": id, "date": date, "title": title}
    update = partial(
        visit.model.update,
        upload.paths,
        new_topics=new_topics,
        date_format=date_format,
        encoding=encoding,
        **columns,
    )

    def work() -> str:
        try:
            visit.workspace.set_preview(Preview(upload, update(dry_run=True), update))
        except BaseException:
            upload.discard()
            raise
        return "/update/preview"

    return visit.start("Preview the update", work)


@router.get("/update/preview")
def preview(visit: Visit, listing: Listing) -> Response:
    if (pending := visit.workspace.preview) is None:
        return redirect("/update")
    comparison = Comparison(pending.changes, visit.workspace.view_at(pending.changes.before), None)
    return visit.show("preview.html", 200, preview=pending, **listing.of(comparison))


@router.post("/update/apply")
def apply(visit: Visit, preview: Annotated[str, Form()]) -> Response:
    pending = visit.workspace.preview
    if pending is None or pending.name != preview:
        raise SteadyTopicsError(
            "That preview has been applied, discarded or replaced. Upload the files again."
        )

    def work() -> str:
        pending.update()
        visit.workspace.set_preview(None)
        visit.workspace.warm_before_showing()
        return "/changes"

    return visit.start("Update", work)


@router.post("/update/discard")
def discard(visit: Visit) -> Response:
    return visit.change("Discard the preview", lambda: visit.workspace.set_preview(None), "/update")
