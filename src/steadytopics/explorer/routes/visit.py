"""What every route works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BeforeValidator
from starlette.background import BackgroundTask

from steadytopics.explorer import rendering
from steadytopics.explorer.job import Job
from steadytopics.explorer.workspace import Workspace

PAGE_ROWS = 20
_PATIENCE = 1.0  # Seconds. Work that takes longer gets a page of progress.

# A form sends its empty fields too.
Blank = BeforeValidator(lambda value: None if value == "" else value)
OptionalNumber = Annotated[int | None, Blank]
PageNumber = Annotated[int, Query(ge=1)]


@dataclass(frozen=True)
class Paging:
    total: int
    wanted: int
    parameter: str = "page"

    @property
    def last(self) -> int:
        return max(1, -(-self.total // PAGE_ROWS))

    @property
    def number(self) -> int:
        """A link made before a change may point past the end."""
        return min(self.wanted, self.last)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * PAGE_ROWS, min(self.number * PAGE_ROWS, self.total))


class _Visit:
    """One request. It sees one version throughout."""

    def __init__(self, request: Request) -> None:
        self.workspace: Workspace = request.app.state.workspace
        self.model, self.view = self.workspace.model, self.workspace.view()
        self.snapshot = self.view.snapshot
        self.path, self.parameters = request.url.path, dict(request.query_params)

    def here(self, **changed: object) -> str:
        """This page's address, with some parameters changed."""
        return rendering.url(self.path, **self.parameters | {"done": None} | changed)

    def show(self, template: str, status: int = 200, **context: Any) -> Response:
        shared = {"visit": self, "view": self.view, "workspace": self.workspace, "name": self.workspace.name}
        page = rendering.render(template, **shared | context)
        # Afterwards, or the first page would wait for it.
        return HTMLResponse(page, status, background=BackgroundTask(self.workspace.warm_soon))

    def start(self, title: str, work: Callable[[], str]) -> Response:
        """Do `work` as a job, and go to the address that it returns."""
        job = self.workspace.start(title, work)
        job.join(_PATIENCE)
        return redirect(outcome(job))

    def change(self, title: str, change: Callable[[], object], destination: str) -> Response:
        """`start`, for work whose destination is known beforehand."""

        def work() -> str:
            change()
            return destination

        return self.start(title, work)


Visit = Annotated[_Visit, Depends(_Visit)]


def outcome(job: Job) -> str:
    """Where to see what came of a job. `done` makes a page say so, and offer to undo it."""
    if job.is_alive() or job.error:
        return "/job"
    return f"{job.destination}{'&' if '?' in job.destination else '?'}done=1"


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)
