"""Words that belong together, such as "white house", joined into one."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steadytopics.corpus.hashing import HashIndex
from steadytopics.corpus.lexicon import Lexicon, Tokens, tally
from steadytopics.corpus.scripts import UNSPACED

Pair = tuple[str, str]

ROUNDS = 2  # The second joins phrases again: "large language" and "models".
FEWEST_DOCUMENTS = 5
LEAST_COHESION = 0.2
LEAST_LIFT = 10
LEAST_ORDER = 5
UNSPACED_SEAM = re.compile(f"[{UNSPACED}]{{2}}")


def spell_phrase(first: str, second: str) -> str:
    return first + second if UNSPACED_SEAM.fullmatch(first[-1:] + second[:1]) else f"{first} {second}"


class Phrases:
    """Joins the given pairs of words. Where two overlap, the one listed first wins."""

    def __init__(self, pairs: Sequence[Pair], lexicon: Lexicon) -> None:
        firsts, seconds = (lexicon.numbers([pair[side] for pair in pairs]) for side in (0, 1))
        self._index = HashIndex(_pair_keys(firsts, seconds))
        self._joined = lexicon.numbers([spell_phrase(*pair) for pair in pairs])

    def join(self, tokens: Tokens) -> Tokens:
        adjacent = _adjacent(tokens)
        found, ranks = self._index.find(_pair_keys(tokens.words[adjacent], tokens.words[adjacent + 1]))
        if not len(found):
            return tokens
        found = adjacent[found]
        overlaps = np.diff(found) == 1
        wins = np.ones(len(found), bool)
        wins[:-1] &= ~(overlaps & (ranks[1:] < ranks[:-1]))
        wins[1:] &= ~(overlaps & (ranks[:-1] <= ranks[1:]))
        found, ranks = found[wins], ranks[wins]
        words, ends, kept = tokens.words.copy(), tokens.ends.copy(), np.ones(len(tokens), bool)
        words[found], ends[found], kept[found + 1] = self._joined[ranks], ends[found + 1], False
        return replace(tokens, words=words, ends=ends).where(kept)


def learn_phrases(tokens: Tokens, lexicon: Lexicon) -> list[list[Pair]]:
    """The pairs to join in each round, strongest first."""
    rounds: list[list[Pair]] = []
    while len(rounds) < ROUNDS and (pairs := _cohesive_pairs(tokens, lexicon)):
        rounds.append(pairs)
        tokens = Phrases(pairs, lexicon).join(tokens)
    return rounds


def _cohesive_pairs(tokens: Tokens, lexicon: Lexicon) -> list[Pair]:
    """Pairs that make up much of their words' use, far more often than by chance, and in one order only."""
    adjacent = _adjacent(tokens)
    first, second, together = tally(tokens.words[adjacent], tokens.words[adjacent + 1])
    uses = np.bincount(tokens.words)
    product = uses[first] * uses[second]
    cohesion = together / np.sqrt(product)
    lift = together / product * len(tokens)
    strong = np.flatnonzero(
        (together >= FEWEST_DOCUMENTS) & (cohesion >= LEAST_COHESION) & (lift >= LEAST_LIFT)
    )

    keys = _pair_keys(tokens.words[adjacent], tokens.words[adjacent + 1])
    found, which = HashIndex(_pair_keys(first[strong], second[strong])).find(keys)
    documents = np.bincount(tally(which, tokens.rows[adjacent[found]])[0], minlength=len(strong))
    # Two words that are merely on one subject meet as often in either order.
    _, which = HashIndex(_pair_keys(second[strong], first[strong])).find(keys)
    backwards = np.bincount(which, minlength=len(strong))
    chosen = strong[(documents >= FEWEST_DOCUMENTS) & (together[strong] >= LEAST_ORDER * backwards)]
    ranked = sorted(
        (-cohesion[pair], lexicon.words[first[pair]], lexicon.words[second[pair]]) for pair in chosen
    )
    return [(first_word, second_word) for _, first_word, second_word in ranked]


def _adjacent(tokens: Tokens) -> np.ndarray:
    """The tokens that the next one follows with no stop word or punctuation between."""
    return np.flatnonzero(tokens.ends[:-1] == tokens.starts[1:])


def _pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return firsts.astype(np.uint64) << np.uint64(32) | seconds.astype(np.uint64)
