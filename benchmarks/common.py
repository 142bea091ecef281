"""What the benchmarks share: corpora as count matrices, the command line, and printed tables."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import count_words

DOCS = Path(__file__).parents[1] / "docs"
HELD_OUT_PART = 0.1


@dataclass(frozen=True)
class Corpus:
    """Documents in date order, without repeats or empty ones, tokenised by our defaults for every tool."""

    name: str
    counts: csr_array
    frame: pl.DataFrame
    vocabulary: list[str]
    preprocessor: Preprocessor

    @classmethod
    def read(cls, path: Path) -> "Corpus":
        frame = read_frame(path)
        documents = read_documents(frame.select("id", "text"))
        preprocessor = Preprocessor.learn(documents)
        counted = count_words(documents, preprocessor)
        counts = counted.counts
        bags = pl.Series([row.tobytes() for row in np.split(counts.indices, counts.indptr[1:-1])])
        kept = np.flatnonzero(bags.is_first_distinct() & (bags.bin.size() > 0))
        return cls(name_of(path), counts[kept], frame[kept], counted.vocabulary, preprocessor)

    @cached_property
    def in_reading_order(self) -> tuple[np.ndarray, np.ndarray]:
        """Every token's column, or -1, and each document's length."""
        tokens = self.preprocessor.tokenize(self.frame["text"])
        columns = tokens.explode().replace_strict(self.vocabulary, range(len(self.vocabulary)), default=-1)
        return columns.to_numpy().astype(np.int32), tokens.list.len().to_numpy().astype(np.int64)

    def split(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """`rows`, or all rows, as those to fit and a fixed random tenth to hold out."""
        rows = np.arange(len(self.frame)) if rows is None else rows
        held_out = np.random.default_rng(0).random(len(rows)) < HELD_OUT_PART
        return rows[~held_out], rows[held_out]


def name_of(path: Path) -> str:
    return path.name.partition(".")[0]


def read_frame(path: Path) -> pl.DataFrame:
    """In date order, and at random among documents of one date."""
    frame = pl.read_ndjson(path, infer_schema_length=None).sample(fraction=1, shuffle=True, seed=0)
    return frame.sort("date", maintain_order=True) if "date" in frame.columns else frame


def parser(description: str) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    result.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files with `id` and `text`")
    return result


class Table:
    """Prints Markdown a row at a time, because rows can be minutes apart."""

    def __init__(self, title: str = "") -> None:
        self._title, self._started = title, False

    def add(self, row: dict[str, object]) -> None:
        if not self._started:
            print(f"\n{self._title}\n\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
            self._started = True
        print(f"| {' | '.join(map(str, row.values()))} |", flush=True)
