"""Judging topics and mending them. Each mend is one call on the model, and so one version."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import scores, typed_words
from steadytopics.explorer.job import Result
from steadytopics.explorer.rendering import url
from steadytopics.explorer.routes.visit import Visit
from steadytopics.explorer.view import View
from steadytopics.model.changes import Changes

router = APIRouter()
Text = Annotated[str, Form()]
DocumentIds = Annotated[list[str], Form(alias="document", default_factory=list)]
_NAMING_FIELDS = {"name": "given_name", "note": "note"}  # Each with its column among a topic's details.


@router.get("/mend")
def mend(visit: Visit) -> Response:
    return visit.show("mend.html")


@router.post("/evaluate")
def evaluate(visit: Visit) -> Response:
    def work() -> Result:
        # A read-only file keeps nothing, but then this view lasts.
        visit.view.scores = scores.keep(visit.view.stored, visit.snapshot.evaluate())
        return Result("/mend")

    return visit.start("Measure the topics", work)


@router.post("/topics/{id}/rename")
def rename(visit: Visit, id: int) -> Response:
    """Only what was edited is written, so topics can be named from many tabs, opened all at once."""

    def naming(view: View) -> dict[str, str | None]:
        return {field: view.topics.get(id, {}).get(column) for field, column in _NAMING_FIELDS.items()}

    def edits() -> dict[str, str]:
        shown = naming(visit.seen())
        sent = {field: text.strip() for field in shown if (text := visit.field(field)) is not None}
        # Saving the form untouched confirms the name, and so starts drift afresh.
        return {field: text for field, text in sent.items() if text != shown[field]} or sent

    return visit.change(
        f"Name topic {id}",
        lambda: visit.model.rename(id, **edits()),
        f"/topics/{id}",
        relies_on=lambda view: [naming(view)[field] for field in edits()],
    )


@router.post("/topics/{id}/mark")
def mark(visit: Visit, id: int, mark: Annotated[Literal["keep", "release", ""], Form()] = "") -> Response:
    return visit.change(f"Mark topic {id}", lambda: visit.model.mark(id, mark), f"/topics/{id}")


@router.post("/topics/{id}/merge")
def merge(visit: Visit, id: int, other: Annotated[int, Form()]) -> Response:
    return visit.change(f"Merge topics {id} and {other}", lambda: visit.model.merge([id, other]), _new_topic)


@router.post("/topics/{id}/split")
def split(visit: Visit, id: int, parts: Annotated[int, Form()] = 2) -> Response:
    return visit.change(f"Split topic {id}", lambda: visit.model.split(id, parts), f"/topics/{id}")


@router.post("/topics/{id}/retire")
def retire(visit: Visit, id: int) -> Response:
    return visit.change(f"Retire topic {id}", lambda: visit.model.retire(id), "/changes")


@router.post("/topics")
def add_topic(visit: Visit, examples: DocumentIds, words: Text = "") -> Response:
    def start() -> Changes:
        if not (seeds := typed_words.listed(visit.view, words)) and not examples:
            raise SteadyTopicsError("A topic needs a start. Give seed words, or tick some example documents.")
        return visit.model.add_topic(seeds, examples)

    return visit.change("Start a topic", start, _new_topic)


@router.post("/stop-words")
def add_stop_words(visit: Visit, words: Text = "") -> Response:
    def drop() -> None:
        visit.model.add_stop_words(typed_words.to_drop(visit.view, words))

    return visit.change("Add stop words", drop, "/changes")


@router.post("/move")
def move(visit: Visit, ids: DocumentIds, topic: Annotated[int, Form()]) -> Response:
    if not ids:
        raise SteadyTopicsError("No document was chosen. Tick those to move.")
    destination = url("/document", id=ids[0]) if len(ids) == 1 else f"/topics/{topic}"
    return visit.change(f"Move to topic {topic}", lambda: visit.model.move(ids, topic), destination)


@router.post("/release")
def release(visit: Visit, document: Text) -> Response:
    page = url("/document", id=document)
    return visit.change("Release the document", lambda: visit.model.unlink([document]), page)


def _new_topic(changes: Changes) -> str:
    return f"/topics/{changes.new_topics[0]}"
