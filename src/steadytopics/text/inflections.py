"""One word for all its inflections, spelled as the collection most often spells it.

Words are grouped by a key that nobody sees. A model stores one real spelling for each key, so an inflection
that it has never met still leads to the word, and a word with an unknown key stays as it was written.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import filterfalse

import Stemmer

from steadytopics.text import korean
from steadytopics.text.languages import irregular_forms, unaccented

# Not Indonesian, whose stemmer also cuts the prefixes that make new words.
SNOWBALL_LANGUAGES = {
    *("ar", "ca", "cs", "da", "de", "el", "en", "es", "et", "eu", "fi", "fr", "ga", "hi", "hu", "hy"),
    *("it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "sv", "ta", "tr"),
}
# In these languages Snowball cuts off more than inflections: "animal" and "animation" have one stem, and so
# do "casa" and "caso". So the key keeps whatever it cut that is not one of these endings.
ENDINGS = {
    "en": re.compile(r"[deisy]*(ngs?)?$"),
    "fr": re.compile(r"(e[rz]|ent|e*s?|x)$"),
    "it": re.compile(r"h?[aeio]$"),
    **dict.fromkeys(("ca", "es", "pt"), re.compile(r"e?s?$")),
}
ACRONYM_PLURAL = re.compile(r"[^aeiouy]{2,}[^aeiosy]s")  # "llms" and "gpus", which Snowball leaves whole.


@dataclass(frozen=True)
class Inflections:
    """Leads words and phrases to the stored spellings. Without a `language`, it leaves them alone."""

    language: str | None = None
    uninflected: tuple[str, ...] = ()  # Words that are merged with no other.
    spellings: tuple[str, ...] = ()

    @classmethod
    def of(cls, language: str, uninflected: Collection[str]) -> "Inflections":
        if language != "ko" and language not in SNOWBALL_LANGUAGES:
            return cls()
        return cls(language, tuple(sorted(uninflected)))

    def merged(self, words: Sequence[str]) -> list[str]:
        return list(map(self.respellings(words).get, words, words))

    def respellings(self, words: Sequence[str]) -> dict[str, str]:
        """The stored spelling of each word that has another."""
        others = list(filterfalse(self._spelled.__contains__, words)) if self.spellings else []
        if self.language == "ko":
            found = [korean.noun_of(word, self._spelled) for word in others]
        else:
            found = list(map(self._by_key.get, self._keys(others)))
        return {word: spelling for word, spelling in zip(others, found, strict=True) if spelling}

    def taught(self, uses: Mapping[str, int], vocabulary: Sequence[str] = ()) -> "Inflections":
        """With a spelling for each new key in `uses`: the vocabulary's if it has one, or the commonest."""
        if self.language is None:
            return self
        if self.language == "ko":
            nouns = self._spelled | korean.nouns(uses)
            nouns |= {word for word in vocabulary if korean.noun_of(word, nouns)}
            return replace(self, spellings=tuple(sorted(nouns)))
        # The last word with a key wins it: the commonest, then the shortest, then the first in the alphabet.
        words = sorted(uses.keys() - self._spelled, reverse=True)
        words.sort(key=len, reverse=True)
        words.sort(key=uses.__getitem__)
        new = dict(zip(self._keys(words), words, strict=True))
        if new.keys() <= self._by_key.keys():
            return self
        words = [word for word in reversed(vocabulary) if word not in self._spelled]
        new |= {key: word for key, word in zip(self._keys(words), words, strict=True) if key in new}
        by_key = new | self._by_key
        taught = replace(self, spellings=tuple(sorted(by_key.values())))
        vars(taught)["_by_key"] = by_key  # Spares the cached property from stemming them all again.
        return taught

    def keeping(self, words: Collection[str]) -> "Inflections":
        return replace(self, spellings=tuple(word for word in self.spellings if word in words))

    @cached_property
    def _spelled(self) -> frozenset[str]:
        return frozenset(self.spellings)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return dict(zip(self._keys(self.spellings), self.spellings, strict=True))

    def _keys(self, words: Sequence[str]) -> list[str]:
        """A phrase's key is made of its words' keys. Hyphens make no difference: "e-mail" is "email"."""
        if not words:
            return []
        parts = " ".join(words).replace("-", "").split(" ")
        keys = list(map(self._own_keys.get, parts, self._word_keys(parts)))
        if len(keys) == len(words):
            return keys
        key = iter(keys).__next__
        return [" ".join([key() for _ in word.split(" ")]) if " " in word else key() for word in words]

    @cached_property
    def _own_keys(self) -> dict[str, str]:
        irregular = irregular_forms(self.language or "")
        keys = dict(zip(irregular, self._word_keys(list(irregular.values())), strict=True))
        return keys | {word: f"={word}" for word in self.uninflected}

    def _word_keys(self, words: list[str]) -> list[str]:
        if self.language == "en":
            words = [
                word[:-1] if word[-1:] == "s" and len(word) < 6 and ACRONYM_PLURAL.fullmatch(word) else word
                for word in words
            ]
        stems: list[str] = Stemmer.Stemmer(self.language, 0).stemWords(words)  # Threads cannot share one.
        if self.language not in ENDINGS:
            return stems
        return [
            stem if stem == word else stem + _derivation(word[len(stem) - 1 :], self.language)
            for word, stem in zip(words, stems, strict=True)
        ]


@lru_cache(100_000)
def _derivation(tail: str, language: str) -> str:
    """What was cut besides an ending. `tail` starts at the stem's last letter, which "stopped" doubles."""
    rest = ENDINGS[language].sub("", unaccented(tail[1:]), count=1)
    return "" if rest in ("", tail[:1]) else f"/{rest}"
