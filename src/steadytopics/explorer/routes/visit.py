"""What every route works with."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_hex
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BeforeValidator
from starlette.background import BackgroundTask
from starlette.datastructures import FormData

from steadytopics.errors import Stale, SteadyTopicsError
from steadytopics.explorer import guard, rendering
from steadytopics.explorer.job import Job, Order, Result
from steadytopics.explorer.view import View
from steadytopics.explorer.workspace import Workspace

Outcome = TypeVar("Outcome")
PAGE_ROWS = 20
_PATIENCE = 1.0  # Seconds. Work that takes longer gets a page of progress.
_MOST_FILES = 100_000
STALE = "The model has changed since that page was shown. Look at it as it is now, then try again."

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


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=_MOST_FILES, max_part_size=guard.UPLOAD_BYTES) as form:
        yield form


SentForm = Annotated[FormData, Depends(_form)]


class _Call:
    """One request, to an explorer that may have no model yet."""

    def __init__(self, request: Request, form: SentForm) -> None:
        self.workspace: Workspace = request.app.state.workspace
        self.path, self.form, self.nonce = request.url.path, form, token_hex(8)
        self.parameters = {name: value for name, value in request.query_params.items() if name != "token"}
        referrer = request.headers.get("referer", "")
        self._page = referrer if referrer.startswith(str(request.base_url)) else "/"
        opened = self.workspace.opened
        if opened and not self.workspace.jobs.running:  # During a job, readers see the version before it.
            opened.refresh()
        self.present = opened.view if opened else None
        self.stamp = self.present.stamp if self.present else ""

    def field(self, name: str) -> str | None:
        """What the form sent, or None if it has no such field."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else None

    def here(self, **changed: object) -> str:
        """This page's address, with some parameters changed."""
        return rendering.url(self.path, **self.parameters | {"job": None} | changed)

    def show(self, template: str, status: int = 200, **context: Any) -> Response:
        workspace = self.workspace
        shared: dict[str, Any] = {
            "visit": self,
            "view": self.present,
            "workspace": workspace,
            "name": workspace.name,
        }
        # The job whose outcome this page was opened to show.
        ended = workspace.jobs.get(self.parameters.get("job", ""))
        page = rendering.render(template, ended=ended, **shared | context)
        # Afterwards, or the first page would wait for it.
        warming = BackgroundTask(workspace.opened.warm_soon) if workspace.opened else None
        # The first rows of an upload are not yet cleaned, and may hold half a character.
        return HTMLResponse(page.encode(errors="replace"), status, background=warming)

    def start(self, title: str, work: Callable[[], Result], form_page: str = "") -> Response:
        """Do `work` as a job, once, and go to its result. An error is shown on `form_page`, if given."""
        order = Order(title, self.path, self.form.multi_items(), form_page or self._page, bool(form_page))
        job = self.workspace.jobs.start(order, work)
        job.join(_PATIENCE)
        return redirect(outcome(job))


class _Visit(_Call):
    """One request about the model. It sees one version throughout."""

    def __init__(self, request: Request, form: SentForm) -> None:
        super().__init__(request, form)
        if self.workspace.opened is None or self.present is None:
            raise HTTPException(303, headers={"Location": "/start"})
        self.opened, self.view = self.workspace.opened, self.present
        self.model, self.snapshot = self.opened.model, self.view.snapshot

    def seen(self) -> View:
        """The version that the sending page showed."""
        stamp = self.field("seen") or ""
        with suppress(SteadyTopicsError, ValueError):  # It has been pruned, or never was.
            if (view := self.opened.view_at(int(stamp.partition("-")[0]))).stamp == stamp:
                return view
        raise Stale(STALE)

    def change(
        self,
        title: str,
        change: Callable[[], Outcome],
        destination: str | Callable[[Outcome], str],
        *,
        relies_on: Callable[[View], object] = lambda view: view.stamp,
        undoable: bool = True,
    ) -> Response:
        """Change the model, unless what the change `relies_on` is no longer as its page showed it."""

        def work() -> Result:
            if relies_on(self.seen()) != relies_on(self.view):
                raise Stale(STALE)
            with self.model.expecting(self.view.version):
                outcome = change()
            address = destination if isinstance(destination, str) else destination(outcome)
            made = self.model.version if self.model.version > self.view.version else None
            return Result(address, made, undoable)

        return self.start(title, work)


Call = Annotated[_Call, Depends(_Call)]
Visit = Annotated[_Visit, Depends(_Visit)]


def outcome(job: Job) -> str:
    """Where to see what came of a job. Its name in the address makes a page say so, and offer to undo it."""
    if job.is_alive() or not (job.result or job.order.fails_on_page):
        return f"/jobs/{job.name}"
    address = job.result.address if job.result else job.order.page
    return f"{address}{'&' if '?' in address else '?'}job={job.name}"


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)
