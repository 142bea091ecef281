"""Commands that read a model and print rows."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Output, gives_output
from steadytopics.errors import SteadyTopicsError

Topic = Annotated[int | None, Option(help="Only this topic's documents.")]
Full = Annotated[
    bool, Option("--full", help="Add the name, theme, second topic, text, date and every original column.")
]
Day = Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="A day, included.")]


class Export(StrEnum):
    mixtures = "mixtures"
    topic_words = "topic-words"
    pyldavis = "pyldavis"


@gives_output
def topics(
    model: o.Model,
    version: o.Version = None,
    details: Annotated[bool, Option("--details", help="Add themes, quotes, notes and more.")] = False,
    *,
    output: Output,
) -> None:
    """List the topics."""
    with o.opened(model) as opened:
        snapshot = opened.at(version)
        table, totals = snapshot.topics(details=details), snapshot.totals()
    output.show(table)
    say(totals)


@gives_output
def documents(
    model: o.Model,
    topic: Topic = None,
    full: Full = False,
    limit: o.Limit = None,
    version: o.Version = None,
    *,
    output: Output,
) -> None:
    """List the documents and their topics."""
    with o.opened(model) as opened:
        snapshot = opened.at(version)
        table = snapshot.documents(topic, limit=output.screenful(limit), full=full)
        total = snapshot.document_count
        if topic is not None:
            row = snapshot.topics().filter(id=topic).row(0, named=True)
            total = row.get("passages", row["documents"])
    output.show(table, total)


@gives_output
@o.reads_input
def assign(
    model: o.Model,
    inputs: o.Inputs,
    full: Full = False,
    limit: o.Limit = None,
    threads: o.Threads = None,
    encoder: o.Encoder = None,
    embeddings: o.Embeddings = None,
    *,
    output: Output,
    **reading: Any,
) -> None:
    """Give topics to text outside the model, which stays unchanged."""
    with o.opened(model, threads, encoder) as opened:
        table = opened.assign(inputs, full=full, embeddings=embeddings, **reading)
    output.show_part(table, limit)


@gives_output
def search(
    model: o.Model,
    words: Annotated[list[str], Argument(help="""Words and '"quoted phrases"', all required.""")],
    topic: Topic = None,
    since: Day = None,
    until: Day = None,
    meaning: Annotated[
        bool, Option("--meaning", help="The 100 documents nearest in meaning, whatever their words.")
    ] = False,
    encoder: o.Encoder = None,
    limit: o.Limit = None,
    *,
    output: Output,
) -> None:
    """Find documents by their text."""
    with o.opened(model, encoder=encoder) as opened:
        first, last = (moment.date() if moment else None for moment in (since, until))
        table = opened.search(" ".join(words), topic=topic, since=first, until=last, meaning=meaning)
    output.show_part(table.drop("date", "metadata"), limit)


@gives_output
@o.reads_input
def evaluate(
    model: o.Model,
    inputs: Annotated[list[Path] | None, Argument(help="Held-out documents, for perplexity.")] = None,
    topic_counts: Annotated[
        bool, Option("--topic-counts", help="Show how the number of topics was chosen.")
    ] = False,
    threads: o.Threads = None,
    *,
    output: Output,
    **reading: Any,
) -> None:
    """Judge the topics: held-out fit, coherence, exclusivity and reliability."""
    import polars as pl

    with o.opened(model, threads) as opened:
        if topic_counts:
            table = opened.topic_counts()
            if not len(table):
                raise SteadyTopicsError("This model was told its number of topics. Fit with --topics auto.")
        else:
            result = opened.evaluate(inputs or None, **reading)
            table = result.topics.with_columns(
                perplexity=pl.lit(result.perplexity), diversity=pl.lit(result.diversity)
            )
            say(result)
    output.show(table)


@gives_output
def stop_words(model: o.Model, *, output: Output) -> None:
    """List the words that the model leaves out, beyond its languages' own lists."""
    with o.opened(model) as opened:
        table = opened.stop_words()
    output.show_part(table)


@gives_output
def export(
    model: o.Model,
    what: Annotated[Export, Argument(help="pyldavis is one JSON object: the arguments of pyLDAvis.prepare.")],
    *,
    output: Output,
) -> None:
    """Write out mixtures, topic-word weights or pyLDAvis's inputs, under our topic ids."""
    with o.opened(model) as opened:
        if what == Export.pyldavis:
            return output.show_json(opened.pyldavis())
        table = opened.mixtures() if what == Export.mixtures else opened.word_vectors()
    output.show_part(table)
