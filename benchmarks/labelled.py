"""Samples of corpora with their publishers' labels, and BERTopic in a process of its own."""

import argparse
import json
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import xxhash
from common import name_of, parser

from steadytopics import TopicModel
from steadytopics.model import meaning

DOCUMENTS = 6000
# These have a long tail of tiny classes, so only the largest are used, and no more than 400 of each.
LARGEST_CLASSES, MOST_OF_A_CLASS = {"reuters": 15, "arxiv": 16}, 400
CACHE = Path(__file__).parents[1] / ".embeddings_cache"


@dataclass(frozen=True)
class Sample:
    name: str
    frame: pl.DataFrame  # id, text, label

    @classmethod
    def read(cls, path: Path, documents: int = DOCUMENTS) -> "Sample":
        frame = pl.read_ndjson(path, infer_schema_length=None).sample(fraction=1, shuffle=True, seed=0)
        frame, name = (
            frame.select(pl.col("id", "text", "label").cast(pl.String)).drop_nulls("label"),
            name_of(path),
        )
        if name in LARGEST_CLASSES:
            classes = frame["label"].value_counts().sort("count", "label", descending=True)["label"]
            frame = frame.filter(
                pl.col("label").is_in(classes[: LARGEST_CLASSES[name]].implode()),
                pl.int_range(pl.len()).over("label") < MOST_OF_A_CLASS,
            )
        return cls(name, frame.head(documents))

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def truth(self) -> np.ndarray:
        return np.unique(self.frame["label"].to_numpy(), return_inverse=True)[1]

    @property
    def classes(self) -> int:
        return int(self.truth.max()) + 1

    @cached_property
    def embeddings(self) -> np.ndarray:
        """The default encoder's, kept between runs."""
        texts = self.frame["text"].fill_null("").to_list()
        path = CACHE / f"{xxhash.xxh3_64_hexdigest(json.dumps(texts).encode())}.npy"
        if not path.exists():
            CACHE.mkdir(exist_ok=True)
            np.save(path, meaning.embed(texts, meaning.pin_of(True)))
        return np.load(path)

    def fitted(
        self, topics: int | str, with_meaning: bool, rows: np.ndarray | slice = slice(None)
    ) -> TopicModel:
        return TopicModel(topics).fit(self.frame[rows].drop("label"), **self.options(with_meaning, rows))

    def update(self, model: TopicModel, with_meaning: bool, rows: np.ndarray, **options: object):
        return model.update(self.frame[rows].drop("label"), **self.options(with_meaning, rows), **options)

    def options(self, with_meaning: bool, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
        return {"embeddings": self.embeddings[rows]} if with_meaning else {}


def labels_in(model: TopicModel) -> np.ndarray:
    """Unassigned documents count as one more group."""
    return model.documents()["topic"].fill_null(-1).to_numpy()


def f1(found: np.ndarray, wanted: np.ndarray) -> float:
    return 2 * np.sum(found & wanted) / (found.sum() + wanted.sum())


def options_with_bertopic(description: str) -> argparse.ArgumentParser:
    options = parser(description)
    options.add_argument(
        "--bertopic", type=Path, metavar="PYTHON", help="a Python that has BERTopic, to run it too"
    )
    return options


def ask_bertopic(python: Path, sample: Sample, job: str, **details: object) -> tuple[dict, float]:
    """The answer of `job` in rival.py, and the seconds that its whole process took."""
    with TemporaryDirectory() as name:
        folder, texts = Path(name), sample.frame["text"].fill_null("").to_list()
        np.save(folder / "embeddings.npy", sample.embeddings.astype(np.float32))
        (folder / "question.json").write_text(json.dumps({"texts": texts, **details}))
        start = time.perf_counter()
        subprocess.run(
            [python, Path(__file__).with_name("rival.py"), job, folder], check=True, capture_output=True
        )
        return json.loads((folder / "answer.json").read_text()), time.perf_counter() - start
