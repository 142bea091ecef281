"""One word for all its inflections, spelled as the collection most often spells it.

Words are grouped by a key that nobody sees. A model stores one real spelling for each key, so an inflection
that it has never met still leads to the word, and a word with an unknown key stays as it was written.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import Stemmer

SNOWBALL_LANGUAGES = {
    *("ar", "ca", "cs", "da", "de", "el", "en", "es", "et", "eu", "fi", "fr", "ga", "hi", "hu", "hy"),
    *("it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "sv", "ta", "tr"),
}
# They only look like inflections, or they are weak words, and would take "goods" or "base" down with them.
UNINFLECTED = {
    "accounting",
    "aws",
    "ios",
    "marketing",
    "ups",
    "back",
    "based",
    "called",
    "good",
    "second",
    "sub",
}
ACRONYM_PLURAL = re.compile(r"[^aeiouy]{2,}[^aeiosy]s")  # "llms" and "gpus", which Snowball leaves whole.
IRREGULAR_ENGLISH = {
    form: forms.split("/")[0]
    for forms in """
        break/broke/broken bring/brought build/built bus/buses buy/bought catch/caught child/children
        choose/chose/chosen eat/ate/eaten fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
        get/got/gotten give/gave/given go/goes/going/went/gone grow/grew/grown hide/hid/hidden hold/held
        keep/kept know/knew/known lose/lost make/made man/men pay/paid run/ran say/said see/seen sell/sold
        send/sent show/shown speak/spoke/spoken spend/spent steal/stole/stolen take/took/taken teach/taught
        tell/told throw/threw/thrown withdraw/withdrew/withdrawn woman/women write/wrote/written
    """.split()  # noqa: SIM905
    for form in forms.split("/")
}


class Inflections:
    """Leads words and phrases to the stored spellings. Without a `language`, it leaves them alone."""

    def __init__(self, language: str | None, spellings: Sequence[str]) -> None:
        self._language = language
        self._spellings = dict(zip(self._keys(spellings), spellings, strict=True))

    def merged(self, words: Sequence[str]) -> list[str]:
        return list(map(self._spellings.get, self._keys(words), words))

    def new_spellings(self, uses: Mapping[str, int], known: Iterable[str] = ()) -> list[str]:
        """A spelling for each new key among `uses`: the first `known` word with it, or else the commonest."""
        ranked = sorted(uses, key=lambda word: (-uses[word], len(word), word))
        chosen = self._first_of_each_key(ranked)
        in_use = self._first_of_each_key(list(known))
        return [in_use.get(key, word) for key, word in chosen.items() if key not in self._spellings]

    def _first_of_each_key(self, words: list[str]) -> dict[str, str]:
        return dict(zip(self._keys(words[::-1]), words[::-1], strict=True))

    def _keys(self, words: Sequence[str]) -> Sequence[str]:
        """A phrase's key is made of its words' keys."""
        if self._language not in SNOWBALL_LANGUAGES:
            return words
        parts = [part for word in words for part in word.split(" ")]
        stemmer = Stemmer.Stemmer(self._language, 0)  # Threads cannot share one.
        keys = _english_keys(parts, stemmer) if self._language == "en" else stemmer.stemWords(parts)
        if len(parts) == len(words):
            return keys
        key = iter(keys).__next__
        return [" ".join([key() for _ in word.split(" ")]) if " " in word else key() for word in words]


def _english_keys(words: list[str], stemmer: Stemmer.Stemmer) -> list[str]:
    """Two words are one only if Snowball says so and they differ by no more than an inflection.

    Snowball alone takes "animal" for "animation"; cutting endings alone takes "news" for "new".
    """
    words = [_regular(word) for word in words]
    return [
        word if word in UNINFLECTED else f"{stem}/{_without_ending(word)}"
        for word, stem in zip(words, stemmer.stemWords(words), strict=True)
    ]


def _regular(word: str) -> str:
    if word[-1:] == "s" and ACRONYM_PLURAL.fullmatch(word):
        return word[:-1]
    return IRREGULAR_ENGLISH.get(word, word)


def _without_ending(word: str) -> str:
    """The same for "stop", "stops", "stopped" and "stopping"."""
    bare = word.removesuffix("s").removesuffix("ing").rstrip("deisy")
    return bare.rstrip(bare[-1:]) + bare[-1:]
