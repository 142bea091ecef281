"""Words that depend on their neighbours: the stop words of a text's own language, negations and codes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadytopics.text.languages import STRAYS
from steadytopics.text.letters import loosely
from steadytopics.text.lexicon import Lexicon, WordTable
from steadytopics.text.spelling import BRIDGE, CODE, MARKS, NEGATOR
from steadytopics.text.tokens import Tokens

ROLES = {NEGATOR: 1, BRIDGE: 2, CODE: 3}  # Any other word has role 0.
MOST_BRIDGES = 2  # "not yet been paid"
# What it takes for a text to have a second language too: so many of its stop words, and such a share.
FEWEST_SECOND_STOP_WORDS, LEAST_SECOND_SHARE = 3, 0.1

FEWEST_CODE_DOCUMENTS = 3
LEAST_CODE_COHESION = 0.2


class OwnStopWords:
    """Drops from each text the stop words of its own language: the one whose list it uses most."""

    def __init__(self, stop_lists: Mapping[str, Collection[str]], lexicon: Lexicon) -> None:
        # Every list has the strays, but they speak only for English.
        self._stop_lists = [
            set(words) - (set() if language == "en" else STRAYS) for language, words in stop_lists.items()
        ]
        self._is_stray = WordTable(lexicon, lambda words: [word in STRAYS for word in words], bool)
        self._flags = WordTable(lexicon, self._languages_listing, np.uint64)

    def _languages_listing(self, words: list[str]) -> np.ndarray:
        """A bit for each language."""
        flags = np.zeros(len(words), np.uint64)
        words = [word if word.isascii() else loosely(word) for word in words]
        for language, stop_list in enumerate(self._stop_lists):
            flags[[word in stop_list for word in words]] |= np.uint64(1 << language)
        return flags

    def strip(self, tokens: Tokens) -> Tokens:
        flags = self._flags[tokens.words]
        found = np.flatnonzero(flags)
        bits = 1 << np.arange(len(self._stop_lists), dtype=np.uint64)
        listed, rows = flags[found, None] & bits > 0, tokens.rows[found]  # (found, languages)

        def votes(voting: np.ndarray) -> np.ndarray:
            return np.stack(
                [np.bincount(rows[column & voting], minlength=tokens.texts) for column in listed.T]
            )

        each = np.arange(len(found))
        stopped = listed[each, votes(np.ones(len(found), bool)).argmax(axis=0)[rows]]
        second = votes(~stopped)
        needed = np.maximum(FEWEST_SECOND_STOP_WORDS, LEAST_SECOND_SHARE * tokens.lengths())
        stopped |= listed[each, second.argmax(axis=0)[rows]] & (second.max(axis=0) >= needed)[rows]
        kept = ~self._is_stray[tokens.words]
        kept[found[stopped]] = False
        return tokens.where(kept)


@dataclass(frozen=True)
class Marks:
    """Tokens that mean something only beside a word, and are set aside until that word is known."""

    negators: Tokens  # Each `ends` where the word that it negates would start.
    codes: Tokens


class Grammar:
    def __init__(self, codes: Collection[str], lexicon: Lexicon) -> None:
        self._lexicon, self._codes = lexicon, frozenset(codes)
        heads = {code.partition(" ")[0] for code in codes}
        self._is_head = WordTable(lexicon, lambda words: [word in heads for word in words], bool)
        self._roles = WordTable(lexicon, lambda words: [ROLES.get(word[:1], 0) for word in words], np.uint8)

    def parted(self, tokens: Tokens) -> tuple[Tokens, Marks]:
        """The ordinary words, and the marks."""
        roles = self._roles[tokens.words]
        marked = np.flatnonzero(roles)
        marks, kinds = tokens.take(marked), roles[marked]
        negators, bridges, codes = (marks.take(kinds == role) for role in ROLES.values())
        for _ in range(MOST_BRIDGES):
            negators.ends[_meeting(negators.ends, bridges.starts)[0]] += 1
        return tokens.where(roles == 0), Marks(negators, codes)

    def negations(self, tokens: Tokens, marks: Marks) -> tuple[np.ndarray, Tokens]:
        """Which tokens are negated, and each of those together with its negator."""
        found, negated = _meeting(marks.negators.ends, tokens.starts)
        negators = marks.negators.take(found)
        words = self._lexicon.numbers(self._joined(negators.words, tokens.words[negated]))
        return negated, Tokens(words, negators.starts, tokens.ends[negated], tokens.text_starts)

    def codes(self, tokens: Tokens, marks: Marks) -> Tokens:
        """The numbers and letters that name something, spelled with the word before them: "error 404"."""
        codes, heads = _meeting(marks.codes.starts, tokens.ends)
        possible = self._is_head[tokens.words[heads]]
        found = marks.codes.take(codes[possible])
        words = self._joined(tokens.words[heads[possible]], found.words)
        known = [place for place, word in enumerate(words) if self._codes & {word, word.partition(" ")[0]}]
        return found.take(np.array(known, int)).respelled(self._lexicon.numbers([words[at] for at in known]))

    def learn_codes(self, tokens: Tokens, marks: Marks) -> list[str]:
        """Pairs that make up much of the use of both the word and the number. Amounts follow any word."""
        codes, heads = _meeting(marks.codes.starts, tokens.ends)
        uses = {"head": tokens.words[heads], "code": marks.codes.words[codes], "row": tokens.rows[heads]}
        head, code, documents = pl.DataFrame(uses).unique().group_by("head", "code").len().to_numpy().T
        product = np.bincount(tokens.words)[head] * np.bincount(marks.codes.words)[code]
        chosen = (documents >= FEWEST_CODE_DOCUMENTS) & (documents >= LEAST_CODE_COHESION * np.sqrt(product))
        return self._joined(head[chosen], code[chosen])

    def _joined(self, firsts: np.ndarray, seconds: np.ndarray) -> list[str]:
        words = self._lexicon.words
        return [
            f"{words[first].lstrip(MARKS)} {words[second].lstrip(MARKS)}"
            for first, second in zip(firsts.tolist(), seconds.tolist(), strict=True)
        ]


def _meeting(positions: np.ndarray, ascending: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in each array of the positions that both have."""
    places = ascending.searchsorted(positions)
    found = np.flatnonzero(places < len(ascending))
    found = found[ascending[places[found]] == positions[found]]
    return found, places[found]
