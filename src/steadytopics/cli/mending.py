"""Commands that mend topics. Each makes a version that `revert` undoes."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Output
from steadytopics.cli.tables import read_links, read_names, read_words
from steadytopics.errors import SteadyTopicsError

if TYPE_CHECKING:
    from steadytopics import TopicModel
    from steadytopics.model.changes import Changes


class Mark(StrEnum):
    keep = "keep"
    release = "release"
    none = "none"


def rename(
    model: o.Model,
    topic: Annotated[int | None, Argument(help="A topic's id, or with --theme a theme's.")] = None,
    name: Annotated[str | None, Argument(help="An empty name restores the default.")] = None,
    note: Annotated[str | None, Option(help="A note to keep with the topic.")] = None,
    names: Annotated[
        Path | None, Option("--from", help="A table with `id` and `name`, to name many in one version.")
    ] = None,
    theme: Annotated[bool, Option("--theme", help="Name themes, not topics.")] = False,
) -> None:
    """Name a topic or a theme, or many at once."""
    if names and (topic, note) == (None, None):
        given = read_names(names)
    elif not names and topic is not None and name is not None and not (theme and note):
        given = {topic: name}
    else:
        raise SteadyTopicsError(
            "Give an id and a name, or else --from and a table. Only a topic takes a note."
        )
    with o.opened(model) as opened:
        listed = opened.themes if theme else opened.topics
        if names:  # A listing that was edited still has the default names, which should stay defaults.
            present = dict(listed().select("id", "name").iter_rows())
            given = {id: name for id, name in given.items() if present.get(id) != name}
        if not given:
            return say("Those are the names already. Nothing changed.")
        if theme:
            opened.rename_theme(given)
        else:
            opened.rename(given, note=note)
        for id, now, *_ in listed().iter_rows():
            if id in given:
                say(f"{'Theme' if theme else 'Topic'} {id} is now {now!r}.")


def regroup(
    model: o.Model,
    topics: Annotated[list[str], Argument(help="Topics' ids.")],
    to: Annotated[
        int | None, Option(metavar="THEME", help="A theme's id. By default they start one.")
    ] = None,
    name: Annotated[str, Option(help="A name for that theme.")] = "",
) -> None:
    """Move topics to a theme, or start a theme with them."""
    with o.opened(model) as opened:
        theme = opened.regroup(o.topic_ids(topics), to, name=name)
        Output().show(opened.themes().filter(id=theme))


def mark(
    model: o.Model, topic: o.TopicId, mark: Annotated[Mark, Argument(help="What to do with it.")]
) -> None:
    """Keep or release a topic in every later update."""
    with o.opened(model) as opened:
        opened.mark(topic, "keep" if mark == Mark.keep else "release" if mark == Mark.release else "")
        say(f"Topic {topic} is marked {mark}.")


def merge(model: o.Model, topics: Annotated[list[str], Argument(help="Two or more topic ids.")]) -> None:
    """Replace several topics with one."""
    _mend(model, lambda opened: opened.merge(o.topic_ids(topics)))


def split(model: o.Model, topic: o.TopicId, parts: Annotated[int, Option(help="How many.")] = 2) -> None:
    """Replace a topic with several."""
    _mend(model, lambda opened: opened.split(topic, parts))


def retire(model: o.Model, topic: o.TopicId) -> None:
    """End a topic. Its documents go wherever they fit best."""
    _mend(model, lambda opened: opened.retire(topic))


def add_topic(
    model: o.Model,
    words: Annotated[list[str] | None, Argument(help="Seed words.")] = None,
    example: Annotated[
        list[str] | None, Option(metavar="ID", help="An example document. Repeat for more.")
    ] = None,
) -> None:
    """Start a topic from seed words or example documents."""
    _mend(model, lambda opened: opened.add_topic(o.commas(words), example or ()))


def add_stop_words(
    model: o.Model, words: Annotated[list[str], Argument(help="Words, or a file of them.")]
) -> None:
    """Drop words from the model and from all later text."""
    _mend(model, lambda opened: opened.add_stop_words(read_words(words)))


def remove_stop_words(
    model: o.Model, words: Annotated[list[str], Argument(help="Words, or a file of them.")]
) -> None:
    """Take back stop words, so that they count again."""
    _mend(model, lambda opened: opened.remove_stop_words(read_words(words)))


def move(
    model: o.Model, ids: o.DocumentIds, to: Annotated[int, Option(metavar="T", help="A topic's id.")]
) -> None:
    """Put documents in a topic, now and in every later update."""
    _mend(model, lambda opened: opened.move(ids, to))


def link(
    model: o.Model, links: Annotated[Path, Argument(help="A table: two ids, then must or cannot.")]
) -> None:
    """Keep pairs of documents together or apart, now and in every later update."""
    _mend(model, lambda opened: opened.link(*read_links(links)))


def unlink(model: o.Model, ids: o.DocumentIds) -> None:
    """Forget documents' links and moves."""
    _mend(model, lambda opened: opened.unlink(ids))


def _mend(path: Path, change: Callable[["TopicModel"], "Changes"]) -> None:
    with o.opened(path) as opened:
        changes = change(opened)
    Output().show_changes(changes)
