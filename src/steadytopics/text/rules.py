"""The rules for tokenising that a model stores. They can spell a typed word without loading Numba."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.text.inflections import Inflections
from steadytopics.text.languages import STRAYS
from steadytopics.text.spelling import BRIDGE, NEGATOR, Pair, Spelling, spell_phrase

Words = tuple[str, ...]


@dataclass(frozen=True)
class Rules:
    """The defaults switch each rule off, which is how a format 1 model, without the later fields, is read."""

    languages: Words = ("en",)  # The main one first.
    lemmas: bool = False
    stop_list: Words = ()  # The main language's (in edition 1, every language's); removed first.
    boilerplate: tuple[int, ...] = ()
    phrases: tuple[tuple[Pair, ...], ...] = ()
    weak: Words = ()  # Words that count only in a phrase (in edition 1, the user's stop words too).
    pretokenised: bool = False

    edition: int = 1  # Of the rules that are code and not data; see `Spelling`.
    short_texts: bool = False
    other_stop_lists: tuple[Words, ...] = ()  # One for each further language.
    negators: tuple[Pair, ...] = ()  # A word, and how it is spelled before the one that it negates.
    bridges: Words = ()  # Words that may stand between the two.
    codes: Words = ()  # "windows 7"; or "error", for any number or letter after it.
    inflections: Inflections = field(default_factory=Inflections)
    user_stop_words: Words = ()

    @property
    def dropped(self) -> Words:
        """The words that are removed last, once phrases have been joined."""
        return tuple(sorted({*self.weak, *self.user_stop_words}))

    def spelling(self) -> Spelling:
        stop_lists = [self.stop_list, *self.other_stop_lists]
        marks = {word: "" for words in stop_lists for word in words if len(word) == 1 and word.isascii()}
        marks |= dict.fromkeys(self.bridges, BRIDGE) | {
            word: NEGATOR + shown for word, shown in self.negators
        }
        always_stopped = set(self.stop_list).intersection(*self.other_stop_lists)
        if self.other_stop_lists:  # They help to tell a text's language first.
            always_stopped -= STRAYS
        return Spelling(self.languages, always_stopped, marks, self.lemmas, self.edition)

    def normalize(self, word: str) -> str:
        """How the vocabulary would spell a typed word or phrase: "White_House" gives "white house"."""
        return self.normalize_all([word])[0]

    def normalize_all(self, words: Iterable[str]) -> list[str]:
        if self.pretokenised:
            return [word.strip() for word in words]
        parted = list(map(self.spelling().typed, words))
        merged = iter(self.inflections.merged(list(chain.from_iterable(parted))))
        return self.inflections.merged(
            [reduce(spell_phrase, islice(merged, len(parts))) if parts else "" for parts in parted]
        )

    def to_json(self) -> str:
        inflections = [self.inflections.language, self.inflections.uninflected, self.inflections.spellings]
        return json.dumps(vars(self) | {"inflections": inflections}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            if "edition" not in stored:
                stored = json.loads(cls().to_json()) | stored | {"weak": stored["dropped"]}
            language, uninflected, spellings = stored["inflections"]
            return cls(
                languages=(str(stored["languages"][0]), *_words(stored["languages"][1:])),
                lemmas=bool(stored["lemmas"]),
                stop_list=_words(stored["stop_list"]),
                boilerplate=tuple(np.array(stored["boilerplate"], np.uint64).tolist()),
                phrases=tuple(map(_pairs, stored["phrases"])),
                weak=_words(stored["weak"]),
                pretokenised=bool(stored["pretokenised"]),
                edition=int(stored["edition"]),
                short_texts=bool(stored["short_texts"]),
                other_stop_lists=tuple(map(_words, stored["other_stop_lists"])),
                negators=_pairs(stored["negators"]),
                bridges=_words(stored["bridges"]),
                codes=_words(stored["codes"]),
                inflections=replace(
                    Inflections.of(language, _words(uninflected)), spellings=_words(spellings)
                ),
                user_stop_words=_words(stored["user_stop_words"]),
            )
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise SteadyTopicsError(
                "The model's preprocessing is damaged. Restore the file from a copy."
            ) from error


def _words(stored: Any) -> Words:
    return tuple(map(str, stored))


def _pairs(stored: Any) -> tuple[Pair, ...]:
    return tuple((str(first), str(second)) for first, second in stored)
