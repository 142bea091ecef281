"""Everything that turns text into tokens, learned from a collection and stored with its model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from steadytopics.progress import advance, log
from steadytopics.reading.documents import Documents
from steadytopics.reading.given_tokens import is_tokenised
from steadytopics.text import learning
from steadytopics.text.languages import UNSPACED_LANGUAGES, detect_languages, has_stop_list, parse_languages
from steadytopics.text.learning import ordered
from steadytopics.text.rules import Rules
from steadytopics.text.sample import sample_of
from steadytopics.text.spelling import Pair, spell_phrase
from steadytopics.text.tokenizer import Tokenizer


class Preprocessor(Rules):
    """A collection's rules for tokenising. A text gets the same tokens alone and in any batch."""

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
        languages = parse_languages(language) if language else detect_languages(prose) or ["en"]
        if prose and not language:
            log.info("Language: %s.", ", ".join(languages))
        rules = cls(lemmas=lemmas, pretokenised=len(prose) < len(sample) / 2)
        rules = learning.with_languages(learning.with_main_language(rules, languages[0], prose), languages)
        return learning.taught(rules, prose, common_words=True, phrases=phrases).with_stop_words(stop_words)

    @property
    def language(self) -> str:
        """The code of the main language."""
        return self.languages[0]

    @property
    def segmented(self) -> bool:
        """Whether the language is written without spaces."""
        return self.language in UNSPACED_LANGUAGES

    def with_stop_words(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that also drops these words and phrases, and joins no phrase from them."""
        return replace(self, user_stop_words=ordered(self._normalized(words).union(self.user_stop_words)))

    def without_stop_words(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that counts these `dropped` words again, alone and in the phrases it had learned."""
        wanted = self._normalized(words)
        own = dict(zip(self.user_stop_words, self.inflections.merged(self.user_stop_words), strict=True))
        return replace(
            self,
            user_stop_words=tuple(word for word in own if own[word] not in wanted),
            weak=ordered(set(self.weak) - wanted.difference(own.values())),
        )

    def taught_by(self, documents: Documents, vocabulary: Sequence[str] = ()) -> "Preprocessor":
        """A preprocessor that also knows later documents' languages, boilerplate, spellings and codes.

        Where `vocabulary` has a word already, its spelling is kept. Edition 1 learns only boilerplate.
        """
        prose = [text for text in sample_of(documents) if not is_tokenised(text)]
        rules = self
        if self.edition == learning.EDITION:
            rules = learning.with_languages(self, list(filter(has_stop_list, detect_languages(prose))))
        if added := rules.languages[len(self.languages) :]:
            log.info("New language: %s.", ", ".join(added))
        return learning.taught(rules, prose, vocabulary)

    def limited_to(self, words: Iterable[str]) -> "Preprocessor":
        """A preprocessor that knows only the phrases, spellings and codes that `words` are made of."""
        merged = self.inflections.merged
        needed = {*words, *merged(self.dropped)}
        negators = {spelling for _, spelling in self.negators}
        parted = (word.partition(" ") for word in needed)
        needed.update(merged([negated for first, _, negated in parted if first in negators]))
        rounds: list[tuple[Pair, ...]] = []
        for pairs in reversed(self.phrases):
            joined = merged([spell_phrase(*pair) for pair in pairs])
            rounds.insert(0, tuple(pair for pair, word in zip(pairs, joined, strict=True) if word in needed))
            needed.update(merged([word for pair in rounds[0] for word in pair]))
        needed.update(merged([part for word in needed if " " in word for part in word.split(" ")]))
        codes = zip(self.codes, merged(self.codes), strict=True)
        return replace(
            self,
            phrases=tuple(rounds),
            inflections=self.inflections.keeping(needed),
            codes=tuple(code for code, word in codes if " " not in code or word in needed),
        )

    def containing(self, vocabulary: Sequence[str], words: Iterable[str]) -> list[bool]:
        """Whether each entry of `vocabulary` is one of these `words`, or a phrase with a form of one."""
        wanted, merged = self._normalized(words), self.inflections.merged
        parts = list({part for entry in vocabulary if " " in entry for part in entry.split(" ")})
        wanted |= {part for part, word in zip(parts, merged(parts), strict=True) if word in wanted}
        return [entry in wanted or not wanted.isdisjoint(entry.split(" ")) for entry in vocabulary]

    def _normalized(self, words: Iterable[str]) -> set[str]:
        return set(self.normalize_all([words] if isinstance(words, str) else words)) - {""}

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
