"""Commands on document vectors."""

from typing import Annotated, Any

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say
from steadytopics.cli.output import Output, gives_output
from steadytopics.output.tables import as_table


@gives_output
@o.reads_input
def vectors(
    model: o.Model,
    inputs: o.OptionalInputs = None,
    kind: o.Kind = None,
    words: Annotated[
        bool, Option("--words", help="Each word's probabilities across topics instead.")
    ] = False,
    *,
    output: Output,
    **reading: Any,
) -> None:
    """A vector for each stored document, or for each in the input."""
    with o.opened(model) as opened:
        table = opened.word_vectors() if words else opened.vectors(inputs or None, kind=kind, **reading)
    output.show_part(table)


@gives_output
def cluster(
    model: o.Model,
    clusters: Annotated[str, Option(metavar="N|auto", help="How many clusters.")] = "auto",
    kind: o.Kind = None,
    groups: Annotated[
        str | None, Option(metavar="COL", help="Compare with this column of known groups.")
    ] = None,
    summary: Annotated[bool, Option("--summary", help="A row for each cluster, not each document.")] = False,
    threads: o.Threads = None,
    *,
    output: Output,
) -> None:
    """Sort the documents into clusters, whose ids carry over from the last time."""
    with o.opened(model, threads) as opened:
        result = opened.cluster(o.number_or_word(clusters), kind=kind, groups=groups)
    if not summary:
        say(as_table(result.clusters.drop("typical", "quotes")) + "\n")
    if result.matched is not None:
        say(f"{as_table(result.matched)}\nSim against {groups}: {result.similarity:.3f}\n")
    output.show_part(result.clusters if summary else result.documents)


@gives_output
def similar(
    model: o.Model,
    id: Annotated[str | None, Argument(help="A stored document's id.")] = None,
    text: Annotated[str | None, Option(help="A typed text instead.")] = None,
    word: Annotated[str | None, Option(help="A word instead, to list the words nearest it.")] = None,
    count: Annotated[int, Option(help="How many to list.")] = 10,
    kind: o.Kind = None,
    *,
    output: Output,
) -> None:
    """The documents nearest a document or a text."""
    with o.opened(model) as opened:
        table = (
            opened.similar_words(word, count)
            if word
            else opened.similar(id, text=text, count=count, kind=kind)
        )
    output.show(table)
