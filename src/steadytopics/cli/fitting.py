"""Commands that make a model or change its documents."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from steadytopics.cli import options as o
from steadytopics.cli.console import say, working
from steadytopics.cli.output import Output, Overwrite, gives_output
from steadytopics.cli.tables import is_mallet_state, read_links, read_topic_words, read_words
from steadytopics.errors import SteadyTopicsError

if TYPE_CHECKING:
    from steadytopics import TopicModel

Destination = Annotated[Path, Option("--output", "-o", help="Where to save the model.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Language = Annotated[str | None, Option(metavar="CODE", help="Such as en or de. By default it is detected.")]


class Labels(Enum):
    largest = "largest"
    distinctive = "distinctive"


class KnownIds(Enum):
    add = "add"
    replace = "replace"


class KnownTexts(Enum):
    skip = "skip"
    add = "add"


@o.reads_input
def fit(
    inputs: o.Inputs,
    output: Destination,
    topics: Annotated[str, Option(metavar="K|auto", help="How many topics.")] = "auto",
    seed: Annotated[int, Option(help="For the sampler's random numbers.")] = 0,
    threads: o.Threads = None,
    scheduler: Scheduler = None,
    language: Language = None,
    stop_words: Annotated[
        list[str] | None, Option(metavar="FILE|W,..", help="More words to leave out.")
    ] = None,
    seed_words: Annotated[
        list[str] | None, Option(metavar="W,..", help="Start a topic from these. Repeat for more.")
    ] = None,
    known: Annotated[
        str | None, Option(metavar="COL", help="Rows with a value here start topics of that name.")
    ] = None,
    meaning: Annotated[
        bool, Option("--meaning", help="Also use a pretrained sentence model. Best for short texts.")
    ] = False,
    encoder: Annotated[str | None, Option(metavar="NAME|FOLDER", help="Another sentence model.")] = None,
    embeddings: o.Embeddings = None,
    labels: Annotated[Labels, Option(help="The label rule; distinctive is the paper's.")] = Labels.largest,
    lemmas: Annotated[bool, Option("--lemmas", help="Count mice as mouse.")] = False,
    phrases: Annotated[bool, Option(help="Join frequent phrases.")] = True,
    overwrite: Overwrite = False,
    **reading: Any,
) -> None:
    """Find the topics of a collection, and save them as a model."""
    from steadytopics import TopicModel

    _check_destination(output, overwrite, inputs)
    model = TopicModel(
        o.number_or_word(topics),
        seed=seed,
        threads=threads,
        language=language,
        stop_words=read_words(stop_words),
        lemmas=lemmas,
        phrases=phrases,
        meaning=encoder or meaning,
        labels=labels.value,
    )
    with working():
        seeds = [o.commas([words]) for words in seed_words or ()]
        model.fit(inputs, seed_words=seeds, known=known, embeddings=embeddings, client=scheduler, **reading)
    _save(model, output, overwrite)


@o.reads_input
def adopt(
    topics: Annotated[
        Path, Argument(help="A MALLET state file, or a table with a row a word and a column a topic.")
    ],
    output: Destination,
    inputs: o.OptionalInputs = None,
    language: Language = None,
    overwrite: Overwrite = False,
    **reading: Any,
) -> None:
    """Take over another tool's topics, with the documents that they were fitted on."""
    from steadytopics import TopicModel

    _check_destination(output, overwrite, [topics, *(inputs or ())])
    model = TopicModel(language=language)
    with working():
        if is_mallet_state(topics):
            model.adopt_mallet(topics, inputs or None, **reading)
        elif inputs:
            model.adopt(*read_topic_words(topics), inputs, **reading)
        else:
            raise SteadyTopicsError(f"{topics} is not a MALLET state. For a table, name the documents too.")
    _save(model, output, overwrite)


@gives_output
@o.reads_input
def update(
    model: o.Model,
    inputs: o.OptionalInputs = None,
    known_ids: Annotated[
        KnownIds | None, Option(help="What a known id with an unrelated text means.")
    ] = None,
    known_texts: Annotated[
        KnownTexts | None, Option(help="What known texts under new ids or dates mean.")
    ] = None,
    restore: Annotated[bool, Option("--restore", help="Let removed documents back in.")] = False,
    method: Annotated[
        str, Option(help="stable, ntmu, standard, fixed-fold-in or rejuvenated-fold-in.")
    ] = "stable",
    new_topics: Annotated[
        str | None, Option(metavar="auto|N", help="By default auto, or 0 for the paper's methods.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="T,..", help="Topics whose documents must stay.")
    ] = None,
    release: Annotated[
        list[str] | None, Option(metavar="T,..", help="Topics whose documents may go.")
    ] = None,
    links: Annotated[Path | None, Option(help="A table of links: two ids, then must or cannot.")] = None,
    pairs: Annotated[int | None, Option(metavar="S", help="How many random links ntmu draws.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    threads: o.Threads = None,
    scheduler: Scheduler = None,
    encoder: o.Encoder = None,
    embeddings: o.Embeddings = None,
    *,
    output: Output,
    **reading: Any,
) -> None:
    """Add documents while the topics hold still. With no input, retrain."""
    output.check_changes()
    must_link, cannot_link = read_links(links) if links else ([], [])
    with o.opened(model, threads, encoder) as topics:
        changes = topics.update(
            inputs or None,
            known_ids=known_ids.value if known_ids else None,
            known_texts=known_texts.value if known_texts else None,
            restore=restore,
            method=method,
            new_topics=o.number_or_word(new_topics),
            keep=o.topic_ids(keep),
            release=o.topic_ids(release),
            pairs=pairs,
            must_link=must_link,
            cannot_link=cannot_link,
            dry_run=dry_run,
            client=scheduler,
            embeddings=embeddings,
            **reading,
        )
    output.show_changes(changes)
    if dry_run:
        say("That was a dry run. The model is unchanged.")


def remove(model: o.Model, ids: o.DocumentIds) -> None:
    """Take documents out. Earlier versions keep their text until you prune."""
    with o.opened(model) as topics:
        changes = topics.remove(ids)
    Output().show_changes(changes)


def _check_destination(output: Path, overwrite: bool, inputs: list[Path]) -> None:
    """Before the work, not after it."""
    if output.is_dir() or not output.parent.is_dir():
        raise SteadyTopicsError(f"Cannot save a model as {output}. Name a file in a folder that exists.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise SteadyTopicsError(f"{output} is also the input. Choose another name for the model.")
    if output.exists() and not overwrite:
        raise SteadyTopicsError(
            f"{output} already exists. Use update to add to it, or --overwrite to replace it."
        )


def _save(model: "TopicModel", output: Path, overwrite: bool) -> None:
    with working():
        model.save(output, overwrite=overwrite)
    topics = model.topics()
    Output().show(topics)
    totals = model.totals()
    say(f"{totals}\nSaved {len(topics):,} topics of {totals.documents:,} documents as {output}.")
