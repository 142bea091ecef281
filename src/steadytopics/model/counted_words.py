"""Where a model counted a typed word, however the documents inflect it."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import polars as pl

from steadytopics.store.codecs import unpack_json
from steadytopics.store.version import Version, decoded
from steadytopics.store.word_counts import WordCounts
from steadytopics.text.rules import Rules

SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b, as SQLite has them.


class CountedWords:
    """Words that are too rare for the vocabulary count too, and so do the words inside a phrase."""

    def __init__(self, version: Version) -> None:
        rules = Rules.from_json(decoded(version.file, version.record.parts.preprocessor, unpack_json))
        # Reading a model needs no extra. Without this one, a lemma is found only if it is typed as such.
        self.rules = replace(rules, lemmas=rules.lemmas and bool(find_spec("simplemma")))
        self._counts = WordCounts.read(version)
        self._vocabulary = pl.Series(version.vocabulary, dtype=pl.String)
        self._rare_words = version.waiting["word"].cast(pl.String)
        self._rare_rows = version.keys.searchsorted(version.waiting["key"].to_numpy())
        words = pl.concat([self._vocabulary, self._rare_words])
        self._phrases = words.filter(words.str.contains(" ", literal=True)).unique()
        self._padded_phrases = self._padded(self._phrases)

    @classmethod
    def of(cls, version: Version) -> "CountedWords":
        return version.memo("counted words", lambda: cls(version))

    def uses(self, typed: list[str]) -> Iterator[np.ndarray | None]:
        """For each word or phrase, how often each row has it; or None if the model never counted it."""
        spelled = self.rules.normalize_all(typed)
        padded = self._padded(pl.Series(spelled, dtype=pl.String))
        for word, spelling, part in zip(typed, spelled, padded, strict=True):
            longer = self._phrases.filter(self._padded_phrases.str.contains(part, literal=True))
            wanted = [word, spelling, *longer]
            numbers = self._vocabulary.is_in(wanted).arg_true().to_numpy()
            rare = self._rare_rows[self._rare_words.is_in(wanted).to_numpy()]
            if len(numbers) or len(rare):
                yield self._counts.uses(numbers) + np.bincount(rare, minlength=len(self._counts.sizes))
            else:
                yield None

    def scores(self, uses: np.ndarray) -> np.ndarray:
        """BM25 for each row."""
        documents, sizes = np.count_nonzero(uses), self._counts.sizes
        rarity = np.log1p((len(uses) - documents + 0.5) / (documents + 0.5))
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * sizes / sizes.mean())
        return rarity * uses * (SATURATION + 1) / (uses + damping)

    def _padded(self, phrases: pl.Series) -> pl.Series:
        """Each word spelled as it is alone, with a space on either side, so that one phrase is in another."""
        parts = phrases.str.split(" ")
        respellings = self.rules.inflections.respellings(parts.explode().unique().to_list())
        return " " + parts.list.eval(pl.element().replace(respellings)).list.join(" ") + " "
