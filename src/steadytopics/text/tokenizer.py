"""A model's rules at work: texts in, word numbers out."""

from collections.abc import Sequence

import numpy as np

from steadytopics.text.boilerplate import strip_boilerplate
from steadytopics.text.grammar import Grammar, Marks, OwnStopWords
from steadytopics.text.hashing import HashIndex
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.phrases import Phrases
from steadytopics.text.pieces import Texts
from steadytopics.text.rules import Rules
from steadytopics.text.spelling import Pair, spell_phrase
from steadytopics.text.tokens import Tokens


class Tokenizer:
    """Threads may share it. A text gets the same tokens alone and in any batch."""

    def __init__(self, rules: Rules) -> None:
        self.lexicon = lexicon = Lexicon(rules.spelling())
        self._merged = rules.inflections.merged
        self._merged_numbers = lexicon.renumbering(rules.inflections.respellings)
        # Numbered first, so that one comparison finds them.
        self._last_dropped = self._numbers(rules.dropped).max(initial=0)
        stop_lists = dict(zip(rules.languages, [rules.stop_list, *rules.other_stop_lists], strict=False))
        self._own_stop_words = OwnStopWords(stop_lists, lexicon) if rules.other_stop_lists else None
        stopped = set(self._merged(rules.user_stop_words))
        codes = (self._merged(code.split(" ")) for code in rules.codes)
        self.grammar = Grammar([" ".join(code) for code in codes if code[0] not in stopped], lexicon)
        self._boilerplate = HashIndex(rules.boilerplate)
        rounds = self._without(stopped, rules.phrases) if stopped else rules.phrases
        self._phrases = [Phrases(pairs, self._numbers) for pairs in rounds if pairs]

    def written(self, texts: Texts) -> tuple[Tokens, Marks]:
        """The words as the texts inflect them, without stop words."""
        tokens = self.lexicon.tokens(texts)
        return self.grammar.parted(self._own_stop_words.strip(tokens) if self._own_stop_words else tokens)

    def tokens(self, texts: Texts) -> Tokens:
        tokens, marks = self.written(texts)
        tokens = self._merge(strip_boilerplate(tokens, self.lexicon, self._boilerplate))
        codes = self._merge(self.grammar.codes(tokens, marks))
        for phrases in self._phrases:
            tokens = phrases.join(tokens)
        tokens = self._without_dropped(tokens)
        if not len(marks.negators) and not len(codes):
            return tokens
        negated, negations = self.grammar.negations(tokens, marks)
        tokens.words[negated], tokens.starts[negated] = self._merge(negations).words, negations.starts
        return self._without_dropped(tokens.including(codes))

    def _numbers(self, words: Sequence[str]) -> np.ndarray:
        return self.lexicon.numbers(self._merged(words))

    def _merge(self, tokens: Tokens) -> Tokens:
        return tokens.respelled(self._merged_numbers[tokens.words])

    def _without_dropped(self, tokens: Tokens) -> Tokens:
        return tokens.where(tokens.words > self._last_dropped)

    def _without(self, stopped: set[str], rounds: Sequence[Sequence[Pair]]) -> list[list[Pair]]:
        """No phrase is made from a stopped word, but a stopped phrase must be joined before it is dropped."""
        kept = [[pair for pair in pairs if stopped.isdisjoint(self._merged(pair))] for pairs in rounds]
        learned = self._merged([spell_phrase(*pair) for pairs in kept for pair in pairs])
        parted = (phrase.split(" ") for phrase in sorted(stopped.difference(learned)))
        return [[(words[0], words[1]) for words in parted if len(words) == 2], *kept]
