"""Templates and what they can call. Everything put into one is escaped."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader

from steadytopics.charts import appearance, axes, choice, flows, groups, honeycomb
from steadytopics.explorer import prose, wording
from steadytopics.model.changes import percent, some

FLAGS = {
    "junk": "It labels no document, or its keywords seldom occur together.",
    "copies": "Most of its documents are near-copies of one text.",
    "outgrown": "It has come to hold several subjects. Split it to part them.",
    "unsure": "It fits no topic well.",
    "duplicate": "Its words are much like those of a larger topic.",
    "unreliable": "It seldom recurs when the model is fitted again on part of the documents.",
    "drifted": "Its words have moved far since it was first seen or last named.",
}
FORMS = {"csv": "CSV", "xlsx": "Excel", "svg": "SVG", "html": "Page", "md": "Markdown"}
_STYLES = ("base.css", "parts.css", "pictures.css")
_colour_numbers: ContextVar[dict[int, int] | None] = ContextVar("colour numbers", default=None)


def url(path: str, /, **parameters: object) -> str:
    """Values go in the query, where slashes and dots mean nothing. Empty ones are left out."""
    query = urlencode(
        {name: value for name, value in parameters.items() if value not in (None, "") and value is not False}
    )
    return f"{path}?{query}" if query else path


def _searching(topic: int) -> Callable[[date, date], str]:
    return lambda first, last: url("/search", topic=topic, since=first, until=last)


@contextmanager
def told_apart(topics: Iterable[int]) -> Iterator[None]:
    """In a page rendered meanwhile, no two of `topics` have the same colour."""
    earlier = _colour_numbers.set(appearance.distinct_colour_numbers(topics))
    try:
        yield
    finally:
        _colour_numbers.reset(earlier)


def _colour_class(topic: int | None) -> str:
    if topic is None:
        return "uncoloured"
    return f"c{(_colour_numbers.get() or {}).get(topic, appearance.colour_number(topic))}"


@cache
def _environment(offline: bool) -> Environment:
    templates = Environment(
        loader=PackageLoader("steadytopics.explorer"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "number": "{:,.0f}".format,
        "share": axes.percent,
        "kept": percent,
        "some": some,
        "colour": _colour_class,
        "readable": prose.readable,
        "retold": wording.retold,
    }
    templates.globals |= {
        "offline": offline,
        "url": url,
        "topic_url": ("#topic-{}" if offline else "/topics/{}").format,
        "theme_url": ("#theme-{}" if offline else "/themes#theme-{}").format,
        "searching": _searching,
        "choice": choice,
        "groups": groups,
        "honeycomb": honeycomb,
        "FLOWS": flows.FLOWS,
        "FLAGS": FLAGS,
        "FORMS": FORMS,
        "LABELS": wording.LABELS,
    }
    return templates


def render(template: str, *, offline: bool = False, **context: Any) -> str:
    """With `offline`, nothing links outside the page."""
    return _environment(offline).get_template(template).render(context)


def compile_templates() -> None:
    templates = _environment(False)
    for name in templates.list_templates():
        templates.get_template(name)


@cache
def stylesheet() -> str:
    """Topics get their colours from classes, because the security policy allows no inline style."""
    sheets = [Path(__file__).with_name("styles").joinpath(name).read_text("utf-8") for name in _STYLES]
    colours = [f".c{number} {{ --topic: {colour}; }}" for number, colour in enumerate(appearance.PALETTE)]
    return "\n".join([*sheets, *colours, f".uncoloured {{ --topic: {appearance.NO_COLOUR}; }}"])
