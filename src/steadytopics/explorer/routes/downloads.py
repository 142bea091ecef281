"""Each table as a file, and each chart as SVG."""

from dataclasses import dataclass
from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Depends, HTTPException, Response

from steadytopics.charts.svg import Chart
from steadytopics.explorer.report import report, report_tables
from steadytopics.explorer.routes.visit import OptionalNumber, Visit
from steadytopics.model.changes import Changes
from steadytopics.model.digest import Digest
from steadytopics.output.tables import encoded
from steadytopics.output.workbook import workbook

router = APIRouter(prefix="/download")
TableForm = Literal["csv", "xlsx"]
KEYWORDS = 100
_MEDIA = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "svg": "image/svg+xml",
    "html": "text/html",
    "md": "text/markdown",
}


@dataclass
class _Wanted:
    """Which table or chart of its kind. `before` and `now` are values of `by`; the other two are versions."""

    id: OptionalNumber = None
    themes: bool = False
    every: str | None = None
    by: str | None = None
    before: str | None = None
    now: str | None = None
    earlier: OptionalNumber = None
    later: OptionalNumber = None
    distinctiveness: float = 0.4

    @property
    def one(self) -> int:
        if self.id is None:
            raise HTTPException(404, "That address names no topic. Use a link on a topic's page.")
        return self.id


@router.get("/{name}.{form}")
def download(visit: Visit, name: str, form: str, wanted: Annotated[_Wanted, Depends(_Wanted)]) -> Response:
    stem = name if wanted.id is None else f"{name}-{wanted.id}"
    match name, form:
        case "report", "html":
            return _file(stem, form, report(visit.model, visit.workspace.name, wanted.themes).encode())
        case "report", "xlsx":
            return _file(stem, form, workbook(report_tables(visit.snapshot, wanted.themes)))
        case "digest", "html" | "md":
            digest = _digest(visit, wanted)
            return _file(stem, form, (digest.html() if form == "html" else digest.markdown()).encode())
        case _, "svg" if chart := _chart(visit, name, wanted):
            return _file(stem, form, chart.svg().encode())
        case _, "csv" | "xlsx" if (table := _table(visit, name, wanted)) is not None:
            return table_file(stem, form, table)
    raise HTTPException(404, "There is no such download. Use the links beside a table or a chart.")


def table_file(stem: str, form: TableForm, table: pl.DataFrame) -> Response:
    return _file(stem, form, encoded(table, form))


def _file(stem: str, form: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{form}"'}
    return Response(content, media_type=_MEDIA[form], headers=headers)


def _table(visit: Visit, name: str, wanted: _Wanted) -> pl.DataFrame | None:
    snapshot, view = visit.snapshot, visit.view
    match name:
        case "topics":
            return snapshot.topics(details=True)
        case "themes":
            return snapshot.themes()
        case "documents":
            return snapshot.documents(wanted.id, full=True)
        case "keywords":
            return snapshot.keywords(wanted.one, KEYWORDS, wanted.distinctiveness)
        case "trends":
            trends = snapshot.trends(wanted.every, wanted.by, themes=wanted.themes)
            return trends if wanted.id is None else trends.filter(pl.first() == wanted.id)
        case "digest":
            return _digest(visit, wanted).table()
        case "changes":
            return _changes(visit, wanted).topics
        case "moved":
            return _changes(visit, wanted).moved
        case "versions":
            return visit.model.history()
        case "topic-counts":
            return snapshot.topic_counts()
        case "quality" if view.scores is not None:
            return snapshot.topics().select("id", "name").join(view.scores.drop("summary"), "id")
        case "clusters" if view.clustering:
            return view.clustering.clusters
        case "clustered" if view.clustering:
            return snapshot.documents(full=True).with_columns(view.clustering.documents["cluster"])
    return None


def _chart(visit: Visit, name: str, wanted: _Wanted) -> Chart | None:
    plot = visit.snapshot.plot
    match name:
        case "map":
            return visit.model.at(wanted.later or visit.view.version).plot.topic_map(themes=wanted.themes)
        case "trends":
            return plot.trends(wanted.id, wanted.every, themes=wanted.themes)
        case "shares":
            return plot.shares_by(wanted.by or "", wanted.one, themes=wanted.themes)
        case "flows":
            return plot.flows(_changes(visit, wanted))
        case "topic-counts":
            return plot.topic_counts()
    return None


def _changes(visit: Visit, wanted: _Wanted) -> Changes:
    return visit.model.diff(wanted.earlier, wanted.later)


def _digest(visit: Visit, wanted: _Wanted) -> Digest:
    if wanted.later is not None and (of_update := _changes(visit, wanted).digest):
        return of_update
    return visit.snapshot.digest_page(
        wanted.every, wanted.by, before=wanted.before, now=wanted.now, themes=wanted.themes
    )
