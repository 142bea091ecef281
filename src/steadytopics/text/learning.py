"""What a sample of a collection teaches: boilerplate, spellings, codes, weak words and phrases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from steadytopics.text import languages
from steadytopics.text.boilerplate import learn_boilerplate, strip_boilerplate
from steadytopics.text.hashing import HashIndex
from steadytopics.text.inflections import Inflections
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.phrases import learn_phrases
from steadytopics.text.rules import Rules
from steadytopics.text.sample import ubiquitous_words, without_repeats
from steadytopics.text.spelling import HAN_CHARACTER, spell_phrase
from steadytopics.text.tokenizer import Tokenizer
from steadytopics.text.tokens import Tokens

SomeRules = TypeVar("SomeRules", bound=Rules)

EDITION = 2
SHORT_TEXT_CHARACTERS = 100  # The median length up to which everyday words such as "up" and "back" count.


def with_main_language(rules: SomeRules, language: str, prose: list[str]) -> SomeRules:
    short = bool(prose) and np.median([len(text) for text in prose]).item() <= SHORT_TEXT_CHARACTERS
    stop_list = ordered(languages.stop_list(language, short))
    rules = replace(rules, edition=EDITION, languages=(language,), stop_list=stop_list, short_texts=short)
    if rules.pretokenised:
        return rules
    weak = languages.weak_words(language, short)
    # A weak word would take its inflections down with it: "goods" with "good".
    uninflected = weak | languages.listed(language, "uninflected")
    return replace(
        rules,
        weak=ordered(weak),
        negators=tuple(languages.negators(language)),
        bridges=ordered(languages.listed(language, "bridges")),
        codes=ordered(languages.listed(language, "code_heads")),
        inflections=Inflections() if rules.lemmas else Inflections.of(language, uninflected),
    )


def with_languages(rules: SomeRules, further: Sequence[str]) -> SomeRules:
    new = [language for language in dict.fromkeys(further) if language not in rules.languages]
    short = rules.short_texts
    stop_lists = [languages.stop_list(code, short) | languages.weak_words(code, short) for code in new]
    return replace(
        rules,
        languages=(*rules.languages, *new),
        other_stop_lists=(*rules.other_stop_lists, *map(ordered, stop_lists)),
    )


def taught(
    rules: SomeRules,
    prose: list[str],
    vocabulary: Sequence[str] = (),
    *,
    common_words: bool = False,
    phrases: bool = False,
) -> SomeRules:
    """The rules with what `prose` adds to them. Spellings in `vocabulary` come first."""
    tokenizer = Tokenizer(rules)
    lexicon, grammar = tokenizer.lexicon, tokenizer.grammar
    written, marks = tokenizer.written(prose)
    distinct = without_repeats(written, lexicon)
    boilerplate = ordered({*rules.boilerplate, *learn_boilerplate(distinct, lexicon)})
    if rules.edition < EDITION:
        return replace(rules, boilerplate=boilerplate)

    written, distinct = (
        strip_boilerplate(some, lexicon, HashIndex(boilerplate)) for some in (written, distinct)
    )
    uses = _uses(written, lexicon)
    inflections = rules.inflections.taught(uses, vocabulary)
    merged = distinct.respelled(lexicon.renumbering(inflections.respellings)[distinct.words])

    months = inflections.merged(list(languages.listed(rules.languages[0], "months")))
    codes = [code for code in grammar.learn_codes(merged, marks) if code.split(" ")[0] not in months]
    affixes = {word for word in uses if len(word) == 1 and HAN_CHARACTER.match(word)}.difference(vocabulary)
    weak = {*rules.weak, *affixes, *(ubiquitous_words(merged, lexicon) if common_words else ())}
    uses = _uses(grammar.negations(written, marks)[1], lexicon)
    if phrases:
        rounds, joined = learn_phrases(merged, lexicon, rules.short_texts)
        rules = replace(rules, phrases=tuple(map(tuple, rounds)))
        uses |= _phrase_uses(joined, distinct, lexicon)
    return replace(
        rules,
        boilerplate=boilerplate,
        weak=ordered(weak),
        codes=ordered({*rules.codes, *codes}),
        inflections=inflections.taught(uses, vocabulary),
    )


def ordered(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(items))


def _uses(tokens: Tokens, lexicon: Lexicon) -> dict[str, int]:
    uses = np.bincount(tokens.words).tolist()
    return {word: count for word, count in zip(lexicon.words, uses, strict=False) if count}


def _phrase_uses(joined: Tokens, written: Tokens, lexicon: Lexicon) -> dict[str, int]:
    """How often each phrase is written in each way."""
    phrases = joined.take(np.flatnonzero(joined.ends - joined.starts > 1))
    firsts, lasts = written.starts.searchsorted([phrases.starts, phrases.ends]).tolist()
    words = written.words.data
    uses = Counter(tuple(words[first:last]) for first, last in zip(firsts, lasts, strict=True))
    return {reduce(spell_phrase, (lexicon.words[word] for word in run)): count for run, count in uses.items()}
