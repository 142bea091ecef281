"""Taking files, and showing how they would be read. A fit or an update goes on from here."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import guard
from steadytopics.explorer.first_rows import ROLES, first_rows
from steadytopics.explorer.naming import free_name
from steadytopics.explorer.routes.visit import Call, OptionalNumber, Visit, redirect
from steadytopics.explorer.uploads import Upload
from steadytopics.reading.reading import Reading

router = APIRouter()
# Before a column's name in a role's field. Alone, it means no column; an empty field means automatic.
COLUMN = ":"


class Choices(BaseModel):
    """The fields of an upload's page."""

    text: str = ""
    id: str = ""
    date: str = ""
    title: str = ""
    date_format: str = ""
    encoding: str = ""
    passage_words: OptionalNumber = None
    language: str = ""
    topics: OptionalNumber = None
    new_topics: OptionalNumber = None
    meaning: bool = False
    restore: bool = False
    file_name: str = ""

    def reading(self) -> dict[str, Any]:
        columns = {role: value.removeprefix(COLUMN) for role in ROLES if (value := getattr(self, role))}
        return columns | {
            "date_format": self.date_format.strip() or None,
            "encoding": self.encoding.strip() or None,
            "passage_words": self.passage_words,
        }


def sent_fields(form: Mapping[str, Any]) -> dict[str, str]:
    """Those that bring an upload's page back as it was filled in."""
    return {name: str(value) for name, value in form.items() if name not in ("seen", "once")}


@router.get("/start")
def start_page(call: Call) -> Response:
    return redirect("/") if call.present else call.show("start.html", guard=guard)


@router.get("/update")
def update_page(visit: Visit) -> Response:
    return visit.show("update.html", guard=guard)


@router.post("/uploads")
def take_files(call: Call) -> Response:
    files = [file for file in call.form.getlist("files") if isinstance(file, UploadFile) and file.filename]
    if not files:
        raise SteadyTopicsError("No file was chosen. Choose some under “Files”.")
    upload = Upload((file.filename or "", file.file) for file in files)
    call.workspace.uploads.add(upload)
    return redirect(f"/uploads/{upload.name}")


@router.get("/uploads/{name}")
def show_upload(call: Call, name: str) -> Response:
    upload, choices = call.workspace.uploads.get(name), Choices.model_validate(call.parameters)
    remembered = call.present.reading if call.present else Reading()
    return call.show(
        "upload.html",
        upload=upload,
        choices=choices,
        first=first_rows(upload.paths, Reading(**choices.reading()), remembered),
        file_name=choices.file_name or free_name(call.workspace.folder, upload.paths),
        ROLES=ROLES,
        COLUMN=COLUMN,
    )


@router.post("/uploads/{name}/discard")
def discard(call: Call, name: str) -> Response:
    running = call.workspace.jobs.running
    if running and running.order.path.startswith(f"/uploads/{name}/"):
        raise SteadyTopicsError(f"“{running.order.title}” is using those files. Wait for it, or cancel it.")
    call.workspace.uploads.discard(name)
    return redirect("/update" if call.present else "/start")
