"""Commands that say how much of each topic there is, and how that is changing."""

from typing import Annotated

from typer import Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Output, gives_output, gives_page
from steadytopics.errors import SteadyTopicsError
from steadytopics.output.files import marked

Every = Annotated[
    str | None,
    Option(metavar="PERIOD", help="day, week, month, quarter, year or decade. By default, what suits."),
]
By = Annotated[str | None, Option(metavar="COL", help="A column to go by. Numbers are put in bins.")]


@gives_output
def themes(model: o.Model, version: o.Version = None, *, output: Output) -> None:
    """List the themes, which are groups of topics."""
    with o.opened(model) as opened:
        snapshot = opened.at(version)
        table, totals = snapshot.themes(), snapshot.totals()
    output.show(table)
    say(totals)


@gives_output
def trends(
    model: o.Model,
    every: Every = None,
    by: By = None,
    themes: o.Themes = False,
    topic: Annotated[list[str] | None, Option(metavar="T,..", help="Only these topics, or themes.")] = None,
    limit: o.Limit = None,
    version: o.Version = None,
    *,
    output: Output,
) -> None:
    """Each topic's share over time or across a column, with 95% intervals."""
    from steadytopics.model.prevalence import Level

    with o.opened(model) as opened:
        snapshot = opened.at(version)
        table, totals = snapshot.trends(every, by, themes=themes), snapshot.totals()
        level = Level.of(snapshot._version, themes)
    if table.is_empty():
        raise SteadyTopicsError(
            f"No document has a value of {by}. Choose another column."
            if by and not every
            else "No document has a date. Fit with a date column, or compare groups with --by."
        )
    ids, wanted = table[:, 0], [level.ids[level.place(id)] for id in o.topic_ids(topic)]
    output.show_part(table.filter(ids.is_in(wanted)) if wanted else table, limit)
    one = table.filter(ids == ids[0])
    if (left_out := totals.documents - (one["total"] + one["unassigned"]).sum()) > 0:
        lacking = "date" if by is None else f"date or {by}" if every else by
        say(f"Left out for having no {lacking}: {left_out:,} of {totals.documents:,} documents.")


@gives_page
def digest(
    model: o.Model,
    every: Every = None,
    by: By = None,
    before: Annotated[
        str | None,
        Option(metavar="VALUE", help="With --by, the group to compare with. By default, all others."),
    ] = None,
    now: Annotated[
        str | None, Option(metavar="VALUE", help="With --by, the group to describe. By default, the last.")
    ] = None,
    themes: o.Themes = False,
    version: o.Version = None,
    *,
    output: Output,
) -> None:
    """Say what is new, rising and falling in the latest period, or between two groups."""
    from steadytopics.model.digest import GENERATOR, OPENING

    with o.opened(model) as opened:
        page = opened.at(version).digest_page(every, by, before=before, now=now, themes=themes)
    match output.form:
        case "table":
            output.show_text(str(page), marked(OPENING))
        case "html":
            output.show_text(page.html(), marked(f'content="{GENERATOR}"'))
        case "markdown":
            output.show_text(page.markdown(), marked(f"<!-- {GENERATOR} -->"))
        case _:
            output.show(page.table())
            say(f"{page.title}. {page.summary}")
