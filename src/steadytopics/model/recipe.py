"""The steps that made a model. Each version's record has them all, so that they outlast pruning.

A step has its `action`, the `release`, the `sweeps` that it took, and the `options` that were given, under
the names of the command's. It never names a document, because nothing of a removed one may stay.
"""

import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steadytopics.model.arguments import listed
from steadytopics.model.settings import Settings
from steadytopics.release import RELEASE
from steadytopics.store.records import Record

if TYPE_CHECKING:
    from steadytopics.model.growing import UpdateOptions
    from steadytopics.reading.documents import Documents
    from steadytopics.store.contents import Contents

Step = dict[str, Any]
_MOST_FILES = 50
_POSITIONAL = ("inputs", "arguments")
_BY_DOCUMENT = "documents"  # The option of a step that named documents: how many.


def after_step(contents: "Contents", action: str, options: Step) -> "Contents":
    return replace(contents, record=with_step(contents.record, action, options, contents.state.clock))


def with_step(record: Record, action: str, options: Step, clock: int | None = None) -> Record:
    """`clock` is that of the state after the step, if it sampled."""
    taken = 0 if clock is None else sweeps(clock) - sweeps(record.sampler.get("clock", 0))
    given = {name: value for name, value in options.items() if value is not False and value not in (None, [])}
    step = {"action": action, "release": RELEASE, "sweeps": taken, "options": given}
    step = json.loads(json.dumps(step, default=lambda number: number.item()))  # NumPy's numbers.
    return replace(record, steps=[*record.steps, step])


def sweeps(clock: int) -> int:
    """A state's clock counts them in its low 32 bits. The seed fills the others."""
    return clock % 2**32


def of_input(source: Any, documents: "Documents | None") -> Step:
    """The names of the files, without their folders, and how they were read."""
    from steadytopics.reading.files import FILE_COLUMN
    from steadytopics.reading.sources import Paths, with_paths_listed

    if documents is None:
        return {}
    paths = None if isinstance(source, Iterator) else with_paths_listed(source)
    if not isinstance(paths, Paths):
        names = ["DATA"]
    elif len(paths) > _MOST_FILES or (documents.reading.id == FILE_COLUMN and any(map(Path.is_file, paths))):
        names = ["FILES"]  # Where each file is a document, its name is that document's id.
    else:
        names = [path.name or str(path) for path in paths]
    return {"inputs": names} | asdict(documents.reading)


def of_update(options: "UpdateOptions") -> Step:
    """Only what differs from the defaults."""
    is_stable = options.method == "stable"
    return {
        "method": None if is_stable else options.method,
        "new_topics": "auto" if options.new_topics is None and not is_stable else options.new_topics,
        "keep": list(options.keep),
        "release": list(options.release),
        "pairs": options.pairs,
        "known_ids": options.answers.known_ids,
        "known_texts": options.answers.known_texts,
        "restore": options.restore,
        "links": "LINKS" if listed(options.must_link) or listed(options.cannot_link) else None,
    }


def of_settings(settings: Settings) -> Step:
    meaning = settings.meaning
    return {
        "topics": settings.topics,
        "seed": settings.seed,
        "language": settings.language,
        "stop_words": list(settings.stop_words),
        "lemmas": settings.lemmas,
        "no_phrases": not settings.phrases,
        "meaning": meaning is True,
        "encoder": None if isinstance(meaning, bool) else name_of(meaning),
        "labels": None if settings.labels == "largest" else settings.labels,
    }


def name_of(given: Any) -> str | None:
    """Of something that is given by name, as a file, or as a Python object."""
    if isinstance(given, str | Path):
        return Path(given).name if Path(given).exists() else str(given)
    return None if given is None else type(given).__name__


def command(step: Step) -> str:
    """The command that repeats a step."""
    options, action = dict(step["options"]), step["action"].replace("retrain", "update").replace(" ", "-")
    arguments = [str(item) for name in _POSITIONAL for item in options.pop(name, [])]
    words = (
        [action, *arguments, "-o", "MODEL"] if action in ("fit", "adopt") else [action, "MODEL", *arguments]
    )
    named = options.pop(_BY_DOCUMENT, None)
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        for one in value if name == "seed_words" else [value]:
            written = ",".join(map(str, one)) if isinstance(one, list) else str(one)
            words += [option] if one is True else [option, written]
    return f"steadytopics {shlex.join(words)}" + (f"  # and the same {named:,} document(s)" if named else "")
