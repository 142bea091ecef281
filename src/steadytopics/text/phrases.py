"""Words that belong together, such as "white house", joined into one."""

from collections.abc import Callable, Sequence

import numpy as np

from steadytopics.text.hashing import HashIndex
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.spelling import Pair, spell_phrase
from steadytopics.text.tokens import Tokens

ROUNDS = 2  # The second joins phrases again: "large language" and "models".
FEWEST_DOCUMENTS = 5
LEAST_COHESION = 0.2
# Short texts have few words to share, and "virtual card" is not shared with a text that says "card".
LEAST_SHORT_COHESION = 0.5
LEAST_LIFT = 10
LEAST_ORDER = 5


class Phrases:
    """Joins the given pairs of words. Where two overlap, the one listed first wins."""

    def __init__(self, pairs: Sequence[Pair], numbers: Callable[[list[str]], np.ndarray]) -> None:
        firsts, seconds = (numbers([pair[side] for pair in pairs]) for side in (0, 1))
        self._index = HashIndex()
        _, distinct = self._index.add(_pair_keys(firsts, seconds))
        self._joined = numbers([spell_phrase(*pair) for pair in pairs])[distinct]

    def join(self, tokens: Tokens) -> Tokens:
        found, ranks = self._index.find(_pair_keys(tokens.words[:-1], tokens.words[1:]))
        adjacent = tokens.ends[found] == tokens.starts[found + 1]
        found, ranks = found[adjacent], ranks[adjacent]
        if not len(found):
            return tokens
        overlaps = np.diff(found) == 1
        wins = np.ones(len(found), bool)
        wins[:-1] &= ~(overlaps & (ranks[1:] < ranks[:-1]))
        wins[1:] &= ~(overlaps & (ranks[:-1] <= ranks[1:]))
        found, ranks = found[wins], ranks[wins]
        kept = np.ones(len(tokens), bool)
        kept[found + 1] = False
        joined, places = tokens.where(kept), found - np.arange(len(found))
        joined.words[places], joined.ends[places] = self._joined[ranks], tokens.ends[found + 1]
        return joined


def learn_phrases(tokens: Tokens, lexicon: Lexicon, short_texts: bool) -> tuple[list[list[Pair]], Tokens]:
    """The pairs to join in each round, strongest first, and the tokens with them joined."""
    rounds: list[list[Pair]] = []
    least_cohesion = LEAST_SHORT_COHESION if short_texts else LEAST_COHESION
    while len(rounds) < ROUNDS and (pairs := _cohesive_pairs(tokens, lexicon, least_cohesion)):
        rounds.append(pairs)
        tokens = Phrases(pairs, lexicon.numbers).join(tokens)
    return rounds, tokens


def _cohesive_pairs(tokens: Tokens, lexicon: Lexicon, least_cohesion: float) -> list[Pair]:
    """Pairs that make up much of their words' use, far more often than by chance, and in one order only."""
    adjacent = np.flatnonzero(tokens.ends[:-1] == tokens.starts[1:])
    keys = _pair_keys(tokens.words[adjacent], tokens.words[adjacent + 1])
    pairs, together = np.unique(keys, return_counts=True)
    frequent = together >= FEWEST_DOCUMENTS
    (first, second), together = np.divmod(pairs[frequent].view(np.int64), 1 << 32), together[frequent]
    uses = np.bincount(tokens.words)
    product = uses[first] * uses[second]
    cohesion = together / np.sqrt(product)
    lift = together / product * len(tokens)
    strong = np.flatnonzero((cohesion >= least_cohesion) & (lift >= LEAST_LIFT))

    found, which = HashIndex(_pair_keys(first[strong], second[strong])).find(keys)
    _, once_a_text = HashIndex().add(_pair_keys(which, tokens.rows[adjacent[found]]))
    documents = np.bincount(which[once_a_text], minlength=len(strong))
    # Two words that are merely on one subject meet as often in either order.
    _, which = HashIndex(_pair_keys(second[strong], first[strong])).find(keys)
    backwards = np.bincount(which, minlength=len(strong))
    chosen = strong[(documents >= FEWEST_DOCUMENTS) & (together[strong] >= LEAST_ORDER * backwards)]
    ranked = sorted(
        (-cohesion[pair], lexicon.words[first[pair]], lexicon.words[second[pair]]) for pair in chosen
    )
    return [(first_word, second_word) for _, first_word, second_word in ranked]


def _pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return (firsts.astype(np.int64) << 32 | seconds).view(np.uint64)
