"""Everything that turns text into tokens, learned from a collection and stored with its model."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np
import polars as pl

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import advance, log
from steadytopics.reading.documents import Documents
from steadytopics.reading.given_tokens import is_tokenised
from steadytopics.text.boilerplate import FEWEST_DOCUMENTS, learn_boilerplate, strip_boilerplate
from steadytopics.text.hashing import HashIndex
from steadytopics.text.languages import (
    UNSPACED_LANGUAGES,
    detect_languages,
    parse_languages,
    stop_list,
    weak_words,
)
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.phrases import Pair, Phrases, learn_phrases, spell_phrase
from steadytopics.text.pieces import Texts, cut
from steadytopics.text.spelling import Spelling
from steadytopics.text.tokens import Tokens

SAMPLE_DOCUMENTS = 5000
SAMPLE_BYTES = 4_000_000
HEAD_CHARACTERS, TAIL_CHARACTERS = 6000, 2000
UBIQUITOUS_SHARE = 0.8
FEWEST_TO_JUDGE_UBIQUITY = 50


@dataclass(frozen=True)
class Preprocessor:
    """A collection's rules for tokenising. A text gets the same tokens alone and in any batch."""

    languages: tuple[str, ...] = ("en",)
    lemmas: bool = False
    stop_list: tuple[str, ...] = ()  # The languages' own; removed first.
    boilerplate: tuple[int, ...] = ()
    phrases: tuple[tuple[Pair, ...], ...] = ()
    dropped: tuple[str, ...] = ()  # The user's stop words, and words too weak to stand alone; removed last.
    pretokenised: bool = False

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
        sample = _sample(documents)
        prose = [text for text in sample if not is_tokenised(text)]
        languages = parse_languages(language) if language else detect_languages(prose)
        if prose and not language:
            log.info("Language: %s.", ", ".join(languages))
        bare = cls(tuple(languages), lemmas, tuple(sorted(stop_list(languages))))
        lexicon = Lexicon(bare.spelling())
        tokens = _without_repeats(lexicon.tokens(prose), lexicon)
        boilerplate = learn_boilerplate(tokens, lexicon)
        tokens = strip_boilerplate(tokens, lexicon, HashIndex(boilerplate))
        return replace(
            bare,
            boilerplate=tuple(boilerplate),
            phrases=tuple(map(tuple, learn_phrases(tokens, lexicon))) if phrases else (),
            dropped=tuple(sorted(_weak_words(tokens, lexicon, languages))) if prose else (),
            pretokenised=len(prose) < len(sample) / 2,
        ).with_stop_words(stop_words)

    @property
    def language(self) -> str:
        """The code of the main language."""
        return self.languages[0]

    @property
    def segmented(self) -> bool:
        """Whether the language is written without spaces."""
        return self.language in UNSPACED_LANGUAGES

    def spelling(self) -> Spelling:
        return Spelling(self.languages, self.stop_list, self.lemmas)

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Preprocessor":
        try:
            fields = json.loads(text)
            return cls(
                languages=(str(fields["languages"][0]), *map(str, fields["languages"][1:])),
                lemmas=bool(fields["lemmas"]),
                stop_list=tuple(map(str, fields["stop_list"])),
                boilerplate=tuple(np.array(fields["boilerplate"], np.uint64).tolist()),
                phrases=tuple(tuple((str(a), str(b)) for a, b in pairs) for pairs in fields["phrases"]),
                dropped=tuple(map(str, fields["dropped"])),
                pretokenised=bool(fields["pretokenised"]),
            )
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise SteadyTopicsError(
                "The model's preprocessing is damaged. Restore the file from a copy."
            ) from error

    def with_stop_words(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that also drops these words and phrases, and joins no phrase from them."""
        added = {self.normalize(word) for word in ([words] if isinstance(words, str) else words)} - {""}
        phrases = tuple(tuple(filter(added.isdisjoint, pairs)) for pairs in self.phrases)
        learned = {spell_phrase(*pair) for pairs in phrases for pair in pairs}
        parted = (phrase.partition(" ") for phrase in sorted(added - learned) if phrase.count(" ") == 1)
        if to_join := tuple((first, second) for first, _, second in parted):
            phrases = (to_join, *phrases)  # A phrase must be joined before it can be dropped.
        return replace(self, phrases=phrases, dropped=tuple(sorted(added.union(self.dropped))))

    def with_boilerplate_of(self, documents: Documents) -> "Preprocessor":
        """A preprocessor that also drops what is boilerplate in these later documents."""
        if len(documents) < FEWEST_DOCUMENTS:
            return self
        lexicon = Lexicon(self.spelling())
        prose = [text for text in _sample(documents) if not is_tokenised(text)]
        found = learn_boilerplate(_without_repeats(lexicon.tokens(prose), lexicon), lexicon)
        return replace(self, boilerplate=tuple(sorted({*self.boilerplate, *found})))

    def with_phrases_in(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that knows only the phrases among `words`, and those that lead up to them."""
        needed = {*words, *self.dropped}
        rounds: list[tuple[Pair, ...]] = []
        for pairs in reversed(self.phrases):
            rounds.insert(0, tuple(pair for pair in pairs if spell_phrase(*pair) in needed))
            needed.update(*rounds[0])
        return replace(self, phrases=tuple(rounds))

    def normalize(self, word: str) -> str:
        """How the vocabulary would spell a typed word or phrase: "White_House" gives "white house"."""
        if self.pretokenised:
            return word.strip()
        spelling, pieces = self.spelling(), cut([word]).strings(slice(None))
        fragments = [part for piece in pieces for part in spelling.fragments(piece) if part != "_"]
        words = [spelling.word(fragment) or spelling.spell(fragment) for fragment in fragments]
        return reduce(spell_phrase, words) if words else ""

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

    def __init__(self, preprocessor: Preprocessor) -> None:
        self.lexicon = Lexicon(preprocessor.spelling())
        # Numbered first, so that one comparison finds them.
        self._last_dropped = self.lexicon.numbers(preprocessor.dropped).max(initial=0)
        self._boilerplate = HashIndex(preprocessor.boilerplate)
        self._phrases = [Phrases(pairs, self.lexicon) for pairs in preprocessor.phrases]

    def tokens(self, texts: Texts) -> Tokens:
        tokens = strip_boilerplate(self.lexicon.tokens(texts), self.lexicon, self._boilerplate)
        for phrases in self._phrases:
            tokens = phrases.join(tokens)
        return tokens.where(tokens.words > self._last_dropped) if self._last_dropped else tokens


def _sample(documents: Documents) -> list[str]:
    """The distinct texts with the lowest fingerprints, so a few more or fewer documents hardly change it."""
    _, first_copies = np.unique(documents.catalog["fingerprint"].to_numpy(), return_index=True)
    rows = first_copies[:SAMPLE_DOCUMENTS]
    ascending = np.sort(rows)
    texts = [_abridged(text) for batch in documents.take(ascending).texts() for text in batch.to_list()]
    texts = [texts[position] for position in np.searchsorted(ascending, rows)]
    return texts[: np.searchsorted(np.cumsum([len(text.encode()) for text in texts]), SAMPLE_BYTES)]


def _abridged(text: str) -> str:
    if len(text) <= HEAD_CHARACTERS + TAIL_CHARACTERS:
        return text
    return f"{text[:HEAD_CHARACTERS]} . {text[-TAIL_CHARACTERS:]}"


def _without_repeats(tokens: Tokens, lexicon: Lexicon) -> Tokens:
    """Texts that differ only in numbers, case or punctuation are one piece of evidence."""
    sums = np.zeros(tokens.texts, np.uint64)
    np.add.at(sums, tokens.rows, lexicon.hashes(tokens.words))
    _, firsts = np.unique(sums, return_index=True)
    return tokens.where(np.isin(tokens.rows, firsts))


def _weak_words(tokens: Tokens, lexicon: Lexicon, languages: list[str]) -> set[str]:
    lone_characters = {word for word in lexicon.words if len(word) == 1}  # Chinese and Japanese affixes.
    return weak_words(languages) | lone_characters | _ubiquitous_words(tokens, lexicon)


def _ubiquitous_words(tokens: Tokens, lexicon: Lexicon) -> set[str]:
    """Words in nearly every document tell none apart, unless the vocabulary is so small that most are."""
    texts = np.count_nonzero(tokens.lengths())
    if texts < FEWEST_TO_JUDGE_UBIQUITY:
        return set()
    words, _, _ = tokens.tally()
    ubiquitous = np.bincount(words) > UBIQUITOUS_SHARE * texts
    if ubiquitous[tokens.words].mean() > 0.25:
        return set()
    return {lexicon.words[word] for word in np.flatnonzero(ubiquitous)}
