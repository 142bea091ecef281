"""How a model was made, for a reader who has to trust it or to repeat it."""

import textwrap
from collections import Counter
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import polars as pl

from steadytopics.model import prevalence, recipe
from steadytopics.model.changes import some
from steadytopics.model.themes import themes_of
from steadytopics.store.version import Version, read_record

_LISTED = 30  # Dropped words, in the plain text.
_UNKNOWN = "not recorded"


@dataclass(frozen=True)
class Info:
    """`print` it, or take `to_dict()`. A model of format 1 did not record its release, inputs or commands."""

    version: int
    created: str
    release: str | None  # That of its last step.
    documents: int
    passages: int | None
    unassigned: int
    topics: int
    themes: int
    inputs: list[str]
    columns: dict[str, str]  # By role: text, id, date and title.
    languages: list[str]
    words: int
    dropped_words: list[str]  # Beyond the languages' stop lists.
    seed: int
    alpha: list[float]  # For each topic, in the order of their ids.
    beta: float
    sweeps: int  # In the fit and all later changes.
    labels: str  # The label rule.
    encoder: str | None
    methods: str  # A paragraph for a paper.
    commands: list[str]  # They make the same topics again.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def table(self) -> pl.DataFrame:
        """`item` and `value`, as text."""
        rows = [
            *self._facts(None).items(),
            ("methods", self.methods),
            *(("command", c) for c in self.commands),
        ]
        return pl.DataFrame(rows, ["item", "value"], orient="row")

    def __str__(self) -> str:
        facts = [f"{name:<14}{value}" for name, value in self._facts(_LISTED).items()]
        commands = (
            ["", "To repeat it:", *(f"  {command}" for command in self.commands)] if self.commands else []
        )
        methods = textwrap.fill(self.methods, 100, initial_indent="  ", subsequent_indent="  ")
        return "\n".join([*facts, "", "Methods:", methods, *commands])

    def _facts(self, most_words: int | None) -> dict[str, str]:
        dropped, cut = (
            self.dropped_words[:most_words],
            f" in {self.passages:,} passages" if self.passages else "",
        )
        more = f", and {rest:,} more" if (rest := len(self.dropped_words) - len(dropped)) else ""
        return {
            "version": f"{self.version}, made {self.created}",
            "release": self.release or _UNKNOWN,
            "documents": f"{self.documents:,}{cut}, {self.unassigned:,} unassigned",
            "topics": f"{self.topics:,} in {some(self.themes, 'theme')}",
            "inputs": ", ".join(self.inputs) or _UNKNOWN,
            "columns": ", ".join(f"{role} from {name}" for role, name in self.columns.items()),
            "languages": ", ".join(self.languages),
            "words": f"{self.words:,}",
            "dropped words": (", ".join(dropped) + more) or "none beyond the stop lists",
            "seed": str(self.seed),
            "priors": f"alpha {min(self.alpha):.3g} to {max(self.alpha):.3g}, beta {self.beta:.3g}",
            "sweeps": f"{self.sweeps:,}",
            "labels": self.labels,
            "encoder": self.encoder or "none",
        }


def info(version: Version) -> Info:
    record, totals, preprocessor = version.record, prevalence.totals(version), version.preprocessor
    steps, priors = record.steps, record.sampler["priors"]
    # A model that began in format 1 has only its later steps, and they would not repeat it.
    is_whole = bool(steps) and steps[0]["action"] in ("fit", "adopt")
    facts: dict[str, Any] = {
        "version": version.number,
        "created": record.created,
        "release": steps[-1]["release"] if steps else None,
        "documents": totals.documents,
        "passages": totals.passages,
        "unassigned": totals.unassigned,
        "topics": record.topics,
        "themes": len(themes_of(version)),
        "inputs": list(dict.fromkeys(name for step in steps for name in step["options"].get("inputs", []))),
        "columns": {role: name for role in ("text", "id", "date", "title") if (name := record.reading[role])},
        "languages": list(preprocessor.languages),
        "words": len(version.vocabulary),
        "dropped_words": sorted({*preprocessor.dropped}),
        "seed": record.seed,
        "alpha": priors["alpha"],
        "beta": priors["beta"],
        "sweeps": recipe.sweeps(record.sampler["clock"]),
        "labels": record.sampler.get("label_rule", "distinctive"),
        "encoder": _encoder(record.encoder),
        "commands": list(map(recipe.command, steps)) if is_whole else [],
    }
    actions = [step["action"] for step in steps] if is_whole else _kept_actions(version)
    return Info(**facts, methods=_methods(version, facts, actions))


def _kept_actions(version: Version) -> list[str]:
    names = (name for number, name in version.file.versions().items() if number <= version.number)
    return [read_record(version.file, name).action for name in names]


def _encoder(pin: dict[str, Any]) -> str | None:
    if "name" in pin:
        return pin["name"] + (f" (revision {pin['revision']})" if pin.get("revision") else "")
    return f"supplied vectors of {pin['dimensions']} dimensions" if pin else None


def _methods(version: Version, facts: dict[str, Any], actions: list[str]) -> str:
    record, preprocessor = version.record, version.preprocessor
    releases = " and ".join(dict.fromkeys(step["release"] for step in record.steps))
    passages, length = facts["passages"], record.reading["passage_words"]
    cut = f", cut into {passages:,} passages of about {length} words," if passages else ""
    origin = "Topics from another tool were refined" if actions[0] == "adopt" else "Topics were fitted"
    sentences = [
        f"We modelled {some(facts['documents'], 'document')}{cut} with steadytopics {releases}".strip() + ".",
        f"The text ({', '.join(facts['languages'])}) was tokenised"
        f"{' and lemmatised' if preprocessor.lemmas else ''}"
        f"{', with frequent phrases joined' if any(preprocessor.phrases) else ''}.",
        f"Stop words, {some(len(facts['dropped_words']), 'further word')} and the rarest words were dropped, "
        f"which left {facts['words']:,}.",
        f"{origin} as latent Dirichlet allocation by collapsed Gibbs sampling (seed {facts['seed']}, "
        f"{facts['sweeps']:,} sweeps in all), with estimated priors (mean alpha {fmean(facts['alpha']):.3g}, "
        f"beta {facts['beta']:.3g}).",
    ]
    if record.parts.guide:
        meaning = f" and its embedding ({facts['encoder']})" if facts["encoder"] else ""
        sentences.append(
            "They started from clusters of document vectors, and each document's prior leaned towards the "
            f"topics that a linear classifier predicted from its words{meaning}."
        )
    if record.choice:
        sentences.append(f"The first number of topics was chosen from {len(record.choice)} candidates.")
    if later := Counter(actions[1:]):
        counts = ", ".join(f"{action} ({some(count, 'time')})" for action, count in later.items())
        sentences.append(f"The later steps were: {counts}.")
    rule = "largest" if facts["labels"] == "largest" else "most distinctive"
    left_out = f", leaving out {facts['unassigned']:,} with no usable words" if facts["unassigned"] else ""
    sentences += [
        f"The model has {some(facts['topics'], 'topic')}, and labels each document with its {rule} one.",
        f"A topic's share is its mean weight in the documents' mixtures{left_out}, and its 95% interval is "
        "Wilson's, on the effective number of documents.",
    ]
    return " ".join(sentences)
