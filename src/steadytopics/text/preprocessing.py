"""Everything that turns text into tokens, learned from a collection and stored with its model."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import advance, log
from steadytopics.reading.documents import Documents
from steadytopics.reading.given_tokens import is_tokenised
from steadytopics.text.boilerplate import FEWEST_DOCUMENTS, learn_boilerplate, strip_boilerplate
from steadytopics.text.grammar import Grammar, Marks, OwnStopWords
from steadytopics.text.hashing import HashIndex
from steadytopics.text.inflections import Inflections
from steadytopics.text.languages import (
    UNSPACED_LANGUAGES,
    detect_languages,
    listed,
    negators,
    parse_languages,
    stop_list,
    weak_words,
)
from steadytopics.text.lexicon import Lexicon, WordTable
from steadytopics.text.phrases import Pair, Phrases, learn_phrases, spell_phrase
from steadytopics.text.pieces import Texts, cut
from steadytopics.text.sample import sample_of, ubiquitous_words, without_repeats
from steadytopics.text.spelling import BRIDGE, CODE, HAN_CHARACTER, NEGATOR, Spelling
from steadytopics.text.tokens import Tokens

SHORT_TEXT_CHARACTERS = 100  # The median length up to which everyday words such as "get" and "up" count.


@dataclass(frozen=True)
class Preprocessor:
    """A collection's rules for tokenising. A text gets the same tokens alone and in any batch.

    The defaults switch each rule off, which is how a format 1 model, without the later fields, is read.
    """

    languages: tuple[str, ...] = ("en",)
    lemmas: bool = False
    stop_list: tuple[str, ...] = ()  # The main language's (in edition 1, every language's); removed first.
    boilerplate: tuple[int, ...] = ()
    phrases: tuple[tuple[Pair, ...], ...] = ()
    weak: tuple[str, ...] = ()  # Words that count only in a phrase. In format 1, the user's stop words too.
    pretokenised: bool = False
    edition: int = 1  # Of the rules that are code and not data.
    short_texts: bool = False
    other_stop_lists: tuple[tuple[str, ...], ...] = ()  # One for each further language.
    negators: tuple[Pair, ...] = ()  # A word, and how it is spelled before the one it negates.
    bridges: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # "windows 7"; or "error", for any number or letter after it.
    merges_inflections: bool = False
    spellings: tuple[str, ...] = ()  # One for each word or phrase, standing for all its inflections.
    user_stop_words: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls,
        documents: Documents,
        *,
        language: str | None = None,
        stop_words: Iterable[str] = (),
        lemmas: bool = False,
        phrases: bool = True,
    ) -> "Preprocessor":
        """Learn from a bounded sample that does not depend on the order of the documents."""
        advance("Learning the language")
        sample = sample_of(documents)
        prose = [text for text in sample if not is_tokenised(text)]
        languages = parse_languages(language) if language else detect_languages(prose)
        if prose and not language:
            log.info("Language: %s.", ", ".join(languages))
        main, *others = languages
        short = bool(prose) and np.median([len(text) for text in prose]).item() <= SHORT_TEXT_CHARACTERS
        rules = cls(
            languages=(main,),
            lemmas=lemmas,
            stop_list=_ordered(stop_list(main, short)),
            edition=2,
            short_texts=short,
            pretokenised=len(prose) < len(sample) / 2,
        )._with_languages(others)
        if not rules.pretokenised:
            rules = replace(
                rules,
                negators=tuple(negators(main)),
                bridges=_ordered(listed(main, "bridges")),
                codes=_ordered(listed(main, "code_heads")),
                merges_inflections=not lemmas,
            )
        return rules._taught(prose, phrases=phrases, is_fit=True).with_stop_words(stop_words)

    def _with_languages(self, languages: Sequence[str]) -> "Preprocessor":
        stop_lists = (_ordered(stop_list(language, self.short_texts)) for language in languages)
        return replace(
            self,
            languages=(*self.languages, *languages),
            other_stop_lists=(*self.other_stop_lists, *stop_lists),
        )

    def _taught(
        self, prose: list[str], *, phrases: bool, is_fit: bool, known: Iterable[str] = ()
    ) -> "Preprocessor":
        tokenizer = Tokenizer(self)
        lexicon = tokenizer.lexicon
        written, marks = tokenizer.written(prose)
        distinct = without_repeats(written, lexicon)
        boilerplate = _ordered({*self.boilerplate, *learn_boilerplate(distinct, lexicon)})
        written = strip_boilerplate(written, lexicon, HashIndex(boilerplate))
        rules = replace(self, boilerplate=boilerplate)._with_spellings(_uses(written, lexicon), known)
        written = without_repeats(written, lexicon)
        merged = written.respelled(lexicon.numbers(rules.inflections.merged(lexicon.words))[written.words])
        if self.edition > 1:
            months = set(rules.inflections.merged(list(listed(self.language, "months"))))
            codes = tokenizer.grammar.learn_codes(merged, marks)
            codes = [code for code in codes if code.split(" ")[0] not in months]
            rules = replace(rules, codes=_ordered({*self.codes, *codes}))
        if is_fit and prose:
            weak = {word for word in lexicon.words if len(word) == 1 and HAN_CHARACTER.match(word)}
            weak |= weak_words(self.language, self.short_texts) | ubiquitous_words(merged, lexicon)
            rules = replace(rules, weak=_ordered(weak))
        if phrases:
            rules = replace(
                rules, phrases=tuple(map(tuple, learn_phrases(merged, lexicon, self.short_texts)))
            )
            for pairs in rules.phrases:
                merged = Phrases(pairs, lexicon.numbers).join(merged)
            rules = rules._with_spellings(_phrase_uses(merged, written, lexicon), known)
        return rules._with_spellings(Counter(tokenizer.grammar.negations(written, marks)[1]), known)

    def _with_spellings(self, uses: dict[str, int], known: Iterable[str]) -> "Preprocessor":
        if not self.merges_inflections:
            return self
        return replace(
            self, spellings=_ordered([*self.spellings, *self.inflections.new_spellings(uses, known)])
        )

    @property
    def language(self) -> str:
        """The code of the main language."""
        return self.languages[0]

    @property
    def segmented(self) -> bool:
        """Whether the language is written without spaces."""
        return self.language in UNSPACED_LANGUAGES

    @property
    def dropped(self) -> tuple[str, ...]:
        """The words that are removed last, once phrases have been joined."""
        return _ordered({*self.weak, *self.user_stop_words})

    @cached_property
    def inflections(self) -> Inflections:
        return Inflections(self.language if self.merges_inflections else None, self.spellings)

    def spelling(self) -> Spelling:
        marks = dict.fromkeys(self.bridges, BRIDGE) | {word: NEGATOR + shown for word, shown in self.negators}
        always_stopped = set(self.stop_list).intersection(*self.other_stop_lists)
        return Spelling(self.languages, always_stopped, marks, self.lemmas, self.edition)

    def to_json(self) -> str:
        return json.dumps(
            {field.name: getattr(self, field.name) for field in fields(self)}, ensure_ascii=False
        )

    @classmethod
    def from_json(cls, text: str) -> "Preprocessor":
        try:
            stored = vars(cls()) | json.loads(text)
            stored["weak"] = stored.get("dropped", stored["weak"])  # Its name in format 1.
            word_lists = ("stop_list", "bridges", "codes", "spellings", "user_stop_words", "weak")
            switches = ("lemmas", "pretokenised", "short_texts", "merges_inflections")
            return cls(
                languages=(str(stored["languages"][0]), *map(str, stored["languages"][1:])),
                boilerplate=tuple(np.array(stored["boilerplate"], np.uint64).tolist()),
                phrases=tuple(tuple((str(a), str(b)) for a, b in pairs) for pairs in stored["phrases"]),
                edition=int(stored["edition"]),
                other_stop_lists=tuple(tuple(map(str, words)) for words in stored["other_stop_lists"]),
                negators=tuple((str(a), str(b)) for a, b in stored["negators"]),
                **{name: tuple(map(str, stored[name])) for name in word_lists},
                **{name: bool(stored[name]) for name in switches},
            )
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise SteadyTopicsError(
                "The model's preprocessing is damaged. Restore the file from a copy."
            ) from error

    def with_stop_words(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that also drops these words and phrases, and joins no phrase from them."""
        return replace(self, user_stop_words=_ordered(self._normalized(words).union(self.user_stop_words)))

    def without_stop_words(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that counts these stopped words again, alone and in the phrases it had learned."""
        unwanted, merged = self._normalized(words), self.inflections.merged
        own = {word for word in self.user_stop_words if merged([word])[0] not in unwanted}
        unwanted -= set(merged(self.user_stop_words))
        return replace(self, user_stop_words=_ordered(own), weak=_ordered(set(self.weak) - unwanted))

    def _normalized(self, words: Iterable[str]) -> set[str]:
        return {self.normalize(word) for word in ([words] if isinstance(words, str) else words)} - {""}

    def with_boilerplate_of(self, documents: Documents, known: Iterable[str] = ()) -> "Preprocessor":
        """A preprocessor that also drops what is boilerplate in these later documents."""
        if len(documents) < FEWEST_DOCUMENTS and self.edition == 1:
            return self
        prose = [text for text in sample_of(documents) if not is_tokenised(text)]
        return self._taught(prose, phrases=False, is_fit=False, known=list(known))

    def with_phrases_in(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that knows only the phrases among `words`, and those that lead up to them."""
        merged = self.inflections.merged
        needed = {*words, *self.dropped}
        rounds: list[tuple[Pair, ...]] = []
        for pairs in reversed(self.phrases):
            joined = merged([spell_phrase(*pair) for pair in pairs])
            rounds.insert(0, tuple(pair for pair, word in zip(pairs, joined, strict=True) if word in needed))
            needed.update(merged([word for pair in rounds[0] for word in pair]))
        needed.update(merged([part for word in needed if " " in word for part in word.split(" ")]))
        return replace(
            self,
            phrases=tuple(rounds),
            spellings=tuple(word for word in self.spellings if word in needed),
            codes=tuple(code for code in self.codes if " " not in code or merged([code])[0] in needed),
        )

    def normalize(self, word: str) -> str:
        """How the vocabulary would spell a typed word or phrase: "White_House" gives "white house"."""
        if self.pretokenised:
            return word.strip()
        spelling, pieces = self.spelling(), cut([word]).strings(slice(None))
        fragments = [part for piece in pieces for part in spelling.fragments(piece) if part != "_"]
        words = [
            spelling.word(part).lstrip(NEGATOR + BRIDGE + CODE) or spelling.spell(part) for part in fragments
        ]
        merged = self.inflections.merged
        return merged([reduce(spell_phrase, merged(words))])[0] if words else ""

    def tokenize(self, texts: pl.Series) -> pl.Series:
        """The tokens of each text, as a series of lists."""
        tokenizer = Tokenizer(self)
        tokens = tokenizer.tokens(texts.cast(pl.String).fill_null(""))
        words = pl.Series(tokenizer.lexicon.words)[tokens.words].to_list()
        bounds = tokens.bounds.tolist()
        return pl.Series(
            texts.name, [words[start:end] for start, end in pairwise(bounds)], pl.List(pl.String)
        )

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Each token as (first character, character after its last, word)."""
        tokenizer = Tokenizer(self)
        tokens, extents = tokenizer.tokens([text]), tokenizer.lexicon.extents(text)
        return [
            (extents[start][0], extents[end - 1][1], tokenizer.lexicon.words[word])
            for start, end, word in zip(tokens.starts, tokens.ends, tokens.words, strict=True)
        ]


class Tokenizer:
    """A preprocessor at work: texts in, word numbers out. Threads may share it."""

    def __init__(self, rules: Preprocessor) -> None:
        self.lexicon = lexicon = Lexicon(rules.spelling())
        merged = rules.inflections.merged

        def numbers(words: list[str]) -> np.ndarray:
            return lexicon.numbers(merged(words))

        self._numbers, self._merged = numbers, WordTable(lexicon, numbers, np.int32)
        # Numbered first, so that one comparison finds them.
        self._last_dropped = numbers(list(rules.dropped)).max(initial=0)
        self._own_stop_words = None
        if rules.other_stop_lists:
            self._own_stop_words = OwnStopWords([rules.stop_list, *rules.other_stop_lists], lexicon)
        stopped = set(merged(rules.user_stop_words))
        codes = [" ".join(merged(code.split(" "))) for code in rules.codes]
        self.grammar = Grammar([code for code in codes if code.split(" ")[0] not in stopped], lexicon)
        self._boilerplate = HashIndex(rules.boilerplate)
        self._phrases = [Phrases(pairs, numbers) for pairs in _rounds(rules)]

    def written(self, texts: Texts) -> tuple[Tokens, Marks]:
        """The words as the texts inflect them, without stop words."""
        tokens = self.lexicon.tokens(texts)
        return self.grammar.parted(self._own_stop_words.strip(tokens) if self._own_stop_words else tokens)

    def tokens(self, texts: Texts) -> Tokens:
        tokens, marks = self.written(texts)
        tokens = strip_boilerplate(tokens, self.lexicon, self._boilerplate)
        tokens = tokens.respelled(self._merged[tokens.words])
        codes = self.grammar.codes(tokens, marks)
        for phrases in self._phrases:
            tokens = phrases.join(tokens)
        tokens = self._without_dropped(tokens)
        negated, words, starts = self.grammar.negations(tokens, marks)
        tokens.words[negated], tokens.starts[negated] = self._numbers(words), starts
        return self._without_dropped(tokens.including(codes.respelled(self._merged[codes.words])))

    def _without_dropped(self, tokens: Tokens) -> Tokens:
        return tokens.where(tokens.words > self._last_dropped)


def _rounds(rules: Preprocessor) -> list[list[Pair]]:
    """The pairs to join: none with a word that the user stops, but any phrase that is to be dropped whole."""
    merged = rules.inflections.merged
    stopped = set(merged(rules.user_stop_words))
    if not stopped:
        return list(map(list, rules.phrases))
    rounds = [[pair for pair in pairs if stopped.isdisjoint(merged(pair))] for pairs in rules.phrases]
    learned = merged([spell_phrase(*pair) for pairs in rounds for pair in pairs])
    parted = (merged(phrase.split(" ")) for phrase in sorted(stopped.difference(learned)))
    return [[(words[0], words[1]) for words in parted if len(words) == 2], *rounds]


def _uses(tokens: Tokens, lexicon: Lexicon) -> dict[str, int]:
    uses = np.bincount(tokens.words).tolist()
    return {word: count for word, count in zip(lexicon.words, uses, strict=False) if count}


def _phrase_uses(joined: Tokens, written: Tokens, lexicon: Lexicon) -> dict[str, int]:
    """How often each phrase is written in each way."""
    phrases = joined.where(joined.ends - joined.starts > 1)
    firsts, lasts = written.starts.searchsorted([phrases.starts, phrases.ends]).tolist()
    words = written.words.tolist()
    uses = Counter(tuple(words[first:last]) for first, last in zip(firsts, lasts, strict=True))
    return {reduce(spell_phrase, (lexicon.words[word] for word in run)): count for run, count in uses.items()}


def _ordered(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(items))
