"""The web application: its routes, its files, and how it says that something is wrong."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import rendering, wording
from steadytopics.explorer.guard import Guard, Tokens
from steadytopics.explorer.routes import (
    clusters,
    documents,
    downloads,
    fitting,
    jobs,
    mending,
    themes,
    topics,
    trends,
    updating,
    uploading,
    versions,
)
from steadytopics.explorer.workspace import Workspace

READING_THREADS = 2


def create_app(workspace: Workspace, tokens: Tokens) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Python runs one thread at a time, so more would only take turns away from a running update.
        current_default_thread_limiter().total_tokens = READING_THREADS
        yield
        workspace.close()

    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.workspace = workspace
    app.add_middleware(Guard, tokens=tokens)
    reading = topics, themes, trends, documents, versions, clusters, downloads
    for routes in (*reading, mending, uploading, fitting, updating, jobs):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_route("/style.css", _stylesheet)
    for kind in (SteadyTopicsError, HTTPException, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, _problem)
    return app


async def _stylesheet(_: Request) -> Response:
    return Response(rendering.stylesheet(), media_type="text/css", headers={"Cache-Control": "max-age=600"})


async def _problem(request: Request, error: Exception) -> Response:
    status, message, headers = 400, wording.retold(str(error)), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError | ValidationError):
        fault = error.errors()[0]
        place = "the address" if fault["loc"][0] == "path" else wording.field(str(fault["loc"][-1]))
        message = f"Cannot use what was given for {place}. {fault['msg']}."
    workspace = request.app.state.workspace
    page = rendering.render(
        "problem.html", name=workspace.name, workspace=workspace, message=message, status=status
    )
    return HTMLResponse(page, status, headers)
