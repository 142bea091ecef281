"""Finding a query's words in the texts that it found, in whatever form each text has them."""

import re
from collections import defaultdict
from itertools import pairwise

import polars as pl

from steadytopics.explorer.prose import COLOURED_CHARACTERS
from steadytopics.model.counted_words import CountedWords
from steadytopics.model.search import phrases_in
from steadytopics.reading.scripts import UNSPACED
from steadytopics.store.version import Version
from steadytopics.text.rules import Rules
from steadytopics.text.terms import ALONE, LETTER, term_lists

_WRITTEN_WORD = rf"{ALONE}|(?i:c\+\+|[cf]#|\.net\b)|{LETTER}+(?:(?:['’\xad]|- ?\n){LETTER}+)*"
_SPACED_LETTER = rf"[^\W_{UNSPACED}]"


def matcher(version: Version, query: str, texts: list[str]) -> re.Pattern[str] | None:
    """What finds the phrases of `query` in `texts`, if it has any words."""
    if not (phrases := [words for words in _written_words(phrases_in(query)).to_list() if words]):
        return None
    rules = CountedWords.of(version).rules
    written = _written_words([text[:COLOURED_CHARACTERS] for text in texts]).explode().drop_nulls().unique()
    forms = _forms([word for words in phrases for word in words], written.to_list(), rules)
    negators = {spelling for _, spelling in rules.negators}
    bridges = rf"(?:\s+(?i:{'|'.join(map(re.escape, rules.bridges))})\b)*" if rules.bridges else ""

    def pattern(words: list[str]) -> str:
        # Atomic, or a run of emoji, which are also gaps, could be tried in countless ways.
        return forms[words[0]] + "".join(
            rf"(?>{bridges if before in negators else ''}[\W_]*?{forms[word]})"
            for before, word in pairwise(words)
        )

    return re.compile("|".join(map(pattern, phrases)))


def _written_words(texts: list[str]) -> pl.Series:
    return pl.Series(texts, dtype=pl.String).str.extract_all(_WRITTEN_WORD)


def _forms(typed: list[str], written: list[str], rules: Rules) -> dict[str, str]:
    """For each typed word, a pattern for the words that have its terms or its spelling in the model."""
    words = [*typed, *written]
    mended = [re.sub("- ?\n", "", word) for word in words]
    keys = list(zip(map(tuple, term_lists(mended)), rules.normalize_all(mended), strict=True))
    alike: dict[object, set[str]] = defaultdict(set)
    for word, (terms, spelling) in zip(words, keys, strict=True):
        alike[terms].add(word)
        alike[spelling or word].add(word)
    return {
        word: _any_of(alike[terms] | alike[spelling or word])
        for word, (terms, spelling) in zip(typed, keys, strict=False)
    }


def _any_of(words: set[str]) -> str:
    return f"(?:{'|'.join(map(_whole, sorted(words, key=len, reverse=True)))})"


def _whole(word: str) -> str:
    """A pattern for `word`, but not inside a longer one. An excerpt has spaces for line breaks."""
    pattern = r"\s+".join(map(re.escape, word.split()))
    if re.match(_SPACED_LETTER, word):
        return f"(?<!{_SPACED_LETTER}){pattern}(?!{_SPACED_LETTER})"
    return pattern
