"""Another tool's topics, checked and put in terms of our vocabulary."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.limits import check_size
from steadytopics.inference.priors import Priors
from steadytopics.text.inflections import Inflections
from steadytopics.text.languages import listed
from steadytopics.text.preprocessing import Preprocessor

LEAST_COVERAGE = 0.5  # Of the topics' weight, on words that the documents use.
_MALLET_COLUMNS = ["document", "source", "position", "number", "word", "topic"]


@dataclass
class Foreign:
    weights: np.ndarray  # (topics, words)
    words: Sequence[str]
    alpha: np.ndarray | None = None
    document_topic: np.ndarray | None = None  # The tool's own token counts, where it gives them.
    left_out: Sequence[str] = ()  # Words that the tool is taken to have dropped from its documents.
    _columns: list[int] = field(default_factory=list)

    @classmethod
    def checked(cls, topic_word: Any, vocabulary: Iterable[str]) -> "Foreign":
        weights, words = np.asarray(topic_word, float), [str(word) for word in vocabulary]
        if weights.ndim != 2 or weights.shape[1] != len(words) or not weights.size:
            raise SteadyTopicsError(
                f"The matrix is {weights.shape}, with {len(words):,} words. "
                "Give a row a topic, and a column a word."
            )
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any(axis=1).all()):
            raise SteadyTopicsError(
                "A weight is missing or negative, or a topic is empty. Give counts or probabilities."
            )
        return cls(weights, words)

    def priors(self) -> Priors:
        priors = Priors.initial(len(self.weights))
        return priors if self.alpha is None else replace(priors, alpha=self.alpha.astype(np.float32))

    def suited(self, preprocessor: Preprocessor, stop_words: Sequence[str]) -> Preprocessor:
        """A preprocessor that keeps the words these topics use, and joins their two-word phrases."""
        # The topics know each inflection, and each word after "not", as it stands.
        plain = replace(preprocessor, inflections=Inflections(), negators=(), bridges=())
        spelled = plain.normalize_all(self.words)
        pairs = tuple((word.split()[0], word.split()[1]) for word in spelled if word.count(" ") == 1)
        weak = tuple(sorted({*plain.weak, *self.left_out} - set(spelled)))
        plain = replace(plain, phrases=(pairs,) * bool(pairs), weak=weak, user_stop_words=())
        return plain.with_stop_words(stop_words)

    def spelled(self, preprocessor: Preprocessor) -> list[str]:
        """The words as we would spell them. Some may coincide, or be no word at all."""
        numbers = {"": -1}
        spelled = preprocessor.normalize_all(self.words)
        self._columns = [numbers.setdefault(word, len(numbers) - 1) for word in spelled]
        return list(numbers)[1:]

    def probabilities(self, counts: csr_array) -> np.ndarray:
        """(words, topics) over the columns of `counts`, which begin with the `spelled` words."""
        table = np.zeros((counts.shape[1] + 1, len(self.weights)))
        np.add.at(table, self._columns, (self.weights / self.weights.sum(axis=1, keepdims=True)).T)
        table = table[:-1] * (counts.sum(axis=0) > 0)[:, None]
        if (coverage := table.sum(axis=0).mean()) < LEAST_COVERAGE:
            raise SteadyTopicsError(
                f"The documents use only {coverage:.0%} of these topics' words. "
                "Give the documents they were fitted on, as token lists if the words were stemmed."
            )
        return (table + 1e-9).astype(np.float32)


def read_mallet_state(path: Path) -> tuple[Foreign, list[dict[str, Any]]]:
    """The topics and the tokenised documents in what MALLET's --output-state writes."""
    from xopen import xopen

    try:
        with xopen(path, encoding="utf-8") as file:
            header = "".join(file.readline(1_000_000) for _ in range(3))
            alpha = np.array(re.findall(r"#alpha : (.+)", header)[0].split(), float)
            lines = pl.Series(file.read().splitlines(), dtype=pl.String)
        # A source is a path, and may have spaces.
        fields = lines.str.extract_groups(r"^(\d+) (.*) (\d+) (\d+) (\S+) (\d+)$").struct.rename_fields(
            _MALLET_COLUMNS
        )
        tokens = fields.struct.unnest().cast({"document": pl.Int64, "topic": pl.Int64})
        if not len(tokens) or tokens["topic"].has_nulls() or not (np.isfinite(alpha) & (alpha > 0)).all():
            raise ValueError("Not a state.")
        documents = tokens.group_by("document", maintain_order=True).agg("word", pl.first("source"))
        words = tokens["word"].unique().sort()
        check_size(len(documents), len(words), len(alpha))
        topics, rows = tokens["topic"].to_numpy(), tokens["document"].rle_id().to_numpy()
        weights, document_topic = np.zeros((len(alpha), len(words))), np.zeros((len(documents), len(alpha)))
        np.add.at(weights, (topics, tokens["word"].rank("dense").to_numpy() - 1), 1)
        np.add.at(document_topic, (rows, topics), 1)
    except SteadyTopicsError:
        raise
    except (OSError, EOFError, ValueError, IndexError) as error:
        raise SteadyTopicsError(
            f"Cannot read {path} as a MALLET state. Give the file that train-topics --output-state wrote."
        ) from error
    named = documents["source"].is_unique().all()
    ids = documents["source" if named else "document"].cast(pl.String)
    records = [{"id": id, "text": words} for id, words in zip(ids, documents["word"].to_list(), strict=True)]
    return Foreign(weights + 1e-9, words.to_list(), alpha, document_topic, _mallet_drops(set(words))), records


def _mallet_drops(kept: set[str]) -> list[str]:
    """What its import dropped, judged by what it `kept`. In later text that would look like a new subject."""
    two_letters = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]
    short = two_letters if kept.isdisjoint(two_letters) else []
    return short if "the" in kept else [*short, *listed("en", "mallet")]
