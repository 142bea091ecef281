"""Judging topics and mending them. Each mend is one call on the model, and so one version."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.rendering import url
from steadytopics.explorer.routes.visit import Visit
from steadytopics.model.changes import Changes

router = APIRouter()
Text = Annotated[str, Form()]
DocumentIds = Annotated[list[str], Form(alias="document", default_factory=list)]


@router.get("/mend")
def mend(visit: Visit) -> Response:
    return visit.show("mend.html")


@router.post("/evaluate")
def evaluate(visit: Visit) -> Response:
    def work() -> str:
        visit.workspace.evaluation = visit.view.version, visit.snapshot.evaluate()
        return "/mend"

    return visit.start("Measure the topics", work)


@router.post("/topics/{id}/rename")
def rename(visit: Visit, id: int, name: Text = "", note: Text = "") -> Response:
    title, note = f"Name topic {id}", note.replace("\r\n", "\n").strip()
    return visit.change(title, lambda: visit.model.rename(id, name, note=note), f"/topics/{id}")


@router.post("/topics/{id}/mark")
def mark(visit: Visit, id: int, mark: Annotated[Literal["keep", "release", ""], Form()] = "") -> Response:
    return visit.change(f"Mark topic {id}", lambda: visit.model.mark(id, mark), f"/topics/{id}")


@router.post("/topics/{id}/merge")
def merge(visit: Visit, id: int, other: Annotated[int, Form()]) -> Response:
    title = f"Merge topics {id} and {other}"
    return visit.start(title, lambda: _new_topic(visit.model.merge([id, other])))


@router.post("/topics/{id}/split")
def split(visit: Visit, id: int, parts: Annotated[int, Form()] = 2) -> Response:
    return visit.change(f"Split topic {id}", lambda: visit.model.split(id, parts), f"/topics/{id}")


@router.post("/topics/{id}/retire")
def retire(visit: Visit, id: int) -> Response:
    return visit.change(f"Retire topic {id}", lambda: visit.model.retire(id), "/changes")


@router.post("/topics")
def add_topic(visit: Visit, examples: DocumentIds, words: Text = "") -> Response:
    if not (seeds := _listed(words)) and not examples:
        raise SteadyTopicsError("A topic needs a start. Give seed words, or tick some example documents.")
    return visit.start("Start a topic", lambda: _new_topic(visit.model.add_topic(seeds, examples)))


@router.post("/stop-words")
def add_stop_words(visit: Visit, words: Text = "") -> Response:
    if not (listed := _listed(words)):
        raise SteadyTopicsError("No words were given. List the words to drop, with commas between them.")
    return visit.change("Add stop words", lambda: visit.model.add_stop_words(listed), "/changes")


@router.post("/move")
def move(visit: Visit, ids: DocumentIds, topic: Annotated[int, Form()]) -> Response:
    if not ids:
        raise SteadyTopicsError("No document was chosen. Tick those to move.")
    destination = url("/document", id=ids[0]) if len(ids) == 1 else f"/topics/{topic}"
    return visit.change(f"Move to topic {topic}", lambda: visit.model.move(ids, topic), destination)


def _new_topic(changes: Changes) -> str:
    return f"/topics/{changes.new_topics[0]}"


def _listed(words: str) -> list[str]:
    """Commas part the items, so that one can be a phrase."""
    return [word.strip() for word in re.split(r"[,，、\n]", words) if word.strip()]
