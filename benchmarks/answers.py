"""Whether intervals cover, and how often a digest raises a false alarm or catches a doubling.

A model is fitted once to each corpus. Its documents are the population from which periods are drawn, again
and again. Two planted corpora come first. `--months` reads a folder of files in order, as an analyst would,
and `--scale` times the commands on a model of that many documents.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import Table, name_of, read_frame

from steadytopics import TopicModel
from steadytopics.analysis.prevalence import Tally, intervals
from steadytopics.analysis.shifts import shifts
from steadytopics.model import tallying
from steadytopics.model.themes import themes_of

DOCUMENTS, PERIOD = 12_000, 1000
DRAWS = 1000
SUBJECTS, WORDS = 20, 2000
SHUFFLES = {
    "6 × 1,000": [PERIOD] * 6,
    "2 × 300": [300, 300],
    "5,000 and 40": [5000, 40],
    "13 × 20": [20] * 13,
}


def planted(documents: int, length: int, seed: int = 0) -> tuple[pl.DataFrame, np.ndarray]:
    """Texts drawn from LDA, labelled with their largest subject, and their true mixtures."""
    rng = np.random.default_rng(seed)
    running = rng.dirichlet(np.full(WORDS, 0.02), SUBJECTS).cumsum(axis=1)
    mixtures = rng.dirichlet(np.full(SUBJECTS, 0.02), documents)
    subjects = np.repeat(np.tile(np.arange(SUBJECTS), documents), rng.multinomial(length, mixtures).ravel())
    words = np.searchsorted(
        (running + np.arange(SUBJECTS)[:, None]).ravel(), subjects + rng.random(len(subjects))
    )
    spellings = pl.Series(["zu" + "".join("bdfgklmnpr"[int(d)] + "a" for d in str(n)) for n in range(WORDS)])
    texts = spellings[words % WORDS].reshape((documents, length)).arr.join(" ")
    return pl.DataFrame(
        {"id": np.arange(documents), "text": texts, "label": mixtures.argmax(axis=1)}
    ), mixtures


class Population:
    def __init__(self, frame: pl.DataFrame, topics: int | str) -> None:
        model = TopicModel(topics).fit(frame.select("id", "text"))
        self.version, self.rng = model._version, np.random.default_rng(0)
        self.documents = tallying.wholes(self.version)
        self.rows = np.flatnonzero(self.documents.labels >= 0)
        self.shares = self.tally([self.rows]).shares[0]
        self.subjects = frame["label"].to_numpy()[self.rows] if "label" in frame.columns else None

    def tally(self, periods: list[np.ndarray]) -> Tally:
        groups = np.repeat(np.arange(len(periods)), list(map(len, periods)))
        found = tallying.tally(
            self.version, themes_of(self.version), self.documents, np.concatenate(periods), groups
        )
        return found.with_columns(slice(len(self.version.topics)))

    def coverage(self, size: int, truth: np.ndarray) -> float:
        """Over twelve periods at a time, and all topics."""
        draws = (intervals(self.tally(list(self.rng.choice(self.rows, (12, size))))) for _ in range(100))
        return float(np.mean([(low <= truth) & (truth <= high) for low, high in draws]))

    def false_alarms(self, sizes: list[int]) -> float:
        """With the dates shuffled."""
        sizes = [size * len(self.rows) // max(sum(sizes), len(self.rows)) for size in sizes]
        shuffled = (np.split(self.rng.permutation(self.rows), np.cumsum(sizes))[:-1] for _ in range(DRAWS))
        return float(np.mean([(shifts(self.tally(periods)).change != "").any() for periods in shuffled]))

    def power(self, earlier: int, marks: np.ndarray) -> float:
        """The documents with one of the `marks` go from 5% to 10%. Does the topic with most of them rise?"""
        names, counts = np.unique(marks, return_counts=True)
        caught = []
        for mark in self.rng.choice(names[np.abs(counts / len(marks) - 0.05) < 0.025], DRAWS):
            own = marks == mark
            topics = np.bincount(self.documents.labels[self.rows[own]], minlength=len(self.shares))
            is_its = topics >= min(topics.max(), 0.2 * own.sum())
            periods = [
                self.rng.choice(
                    self.rows, PERIOD, p=np.where(own, part / own.sum(), (1 - part) / (~own).sum())
                )
                for part in [0.05] * earlier + [0.1]
            ]
            caught.append(np.isin(shifts(self.tally(periods)).change[is_its], ["rising", "new"]).any())
        return float(np.mean(caught))


def measured(
    name: str, frame: pl.DataFrame, topics: int, truth: np.ndarray | None = None
) -> dict[str, object]:
    population = Population(frame, topics)
    row: dict[str, object] = {"corpus": name, "topics": topics}
    row |= {
        f"covered, {size:,}": f"{population.coverage(size, population.shares):.1%}"
        for size in (10, 100, PERIOD)
    }
    row["planted share covered, 1,000"] = ""
    if truth is not None:
        subjects = (population.documents.mixtures.T @ truth).argmax(axis=1)
        row["planted share covered, 1,000"] = (
            f"{population.coverage(PERIOD, truth.mean(axis=0)[subjects]):.1%}"
        )
    row |= {
        f"alarms, {design}": f"{population.false_alarms(sizes):.1%}" for design, sizes in SHUFFLES.items()
    }
    marks = {"topic": population.documents.labels[population.rows], "class": population.subjects}
    for kind, own in marks.items():
        sizes = (
            np.unique(own.astype(str), return_counts=True)[1] / len(own) if own is not None else np.zeros(1)
        )
        for earlier in (1, 5):
            has_any = (np.abs(sizes - 0.05) < 0.025).any()
            caught = f"{population.power(earlier, own.astype(str)):.1%}" if has_any else ""
            row[f"{kind} doubled, {earlier} before"] = caught
    return row


def read_months(folder: Path) -> None:
    first, *later = sorted(folder.glob("*.csv"))
    model = TopicModel().fit(first)
    for path in later:
        print(f"\n{model.update(path).digest.text(examples=1)}")


def time_commands(documents: int) -> None:
    """Three years of short texts. One subject doubles in the last month."""
    frame, _ = planted(documents, 12)
    days = np.random.default_rng(0).integers(0, 1096, documents)
    days[np.flatnonzero(frame["label"] == 0)[::36]] = 1090
    frame = frame.with_columns(date=np.datetime64("2023-01-01") + days)
    table = Table(f"Processor seconds, at {documents:,} documents")
    with tempfile.TemporaryDirectory() as folder:
        TopicModel(SUBJECTS).fit(frame).save(path := Path(folder, "large.topics"))
        for line in (
            "topics",
            "themes",
            "trends",
            "trends --every week",
            "digest",
            "digest --every month",
            "trends --by label",
        ):
            command, *options = line.split()
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run(
                [sys.executable, "-m", "steadytopics", command, path, *options],
                check=True,
                capture_output=True,
            )
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            table.add({"command": line, "seconds": f"{sum(after[:2]) - sum(before[:2]):.2f}"})


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("corpora", nargs="*", type=Path, help="JSON Lines files with `id` and `text`")
    options.add_argument("--topics", type=int, default=20)
    options.add_argument("--months", type=Path, help="A folder of CSV files, one a period")
    options.add_argument("--scale", type=int, metavar="DOCUMENTS")
    arguments = options.parse_args()
    if arguments.months:
        return read_months(arguments.months)
    if arguments.scale:
        return time_commands(arguments.scale)
    table = Table(
        "Coverage of 95% intervals by documents a period, digests with any alarm, and doublings caught"
    )
    for length in (8, 60):
        frame, truth = planted(DOCUMENTS, length)
        table.add(measured(f"planted, {length} words", frame, SUBJECTS, truth))
    for path in arguments.corpora:
        frame = read_frame(path).unique("id", maintain_order=True)
        table.add(measured(name_of(path), frame.sample(min(len(frame), DOCUMENTS), seed=0), arguments.topics))


if __name__ == "__main__":
    main()
