"""The words that describe a topic, and a name made from them."""

from collections.abc import Sequence

import numpy as np

from steadytopics.inference.products import highest

KEYWORDS = 10
DISTINCTIVENESS = 0.4
NAME_WORDS = 3


def keyword_columns(
    word_topic: np.ndarray,
    count: int,
    distinctiveness: float = DISTINCTIVENESS,
    totals: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Each topic's words by relevance (Sievert and Shirley 2014, with lambda = 1 - `distinctiveness`).

    At 0 they are its most frequent words, and at 1 those that it has most to itself. `totals` is each
    word's count in all topics, for when `word_topic` is only some of them.
    """
    totals = word_topic.sum(axis=1) if totals is None else totals
    # The added tokens stop a word used twice from looking perfectly distinctive.
    scores = word_topic.T * (totals + np.float32(5)) ** np.float32(-distinctiveness)
    best = (highest(row, count) for row in np.ascontiguousarray(scores))
    return [words[word_topic[words, column] > 0] for column, words in enumerate(best)]


def default_name(keywords: Sequence[str], earlier: str = "") -> str:
    """The first few keywords that say different things. A name stays while its words are keywords."""
    if earlier and set(earlier.split(", ")) <= set(keywords):
        return earlier
    chosen: list[str] = []
    for keyword in keywords:
        if len(chosen) < NAME_WORDS and not any(_overlap(keyword, other) for other in chosen):
            chosen.append(keyword)
    return ", ".join(chosen)


def _overlap(one: str, other: str) -> bool:
    """Whether two keywords share a word, give or take an ending."""
    pairs = (sorted((a, b), key=len) for a in one.split() for b in other.split())
    return any(long.startswith(short) and len(long) - len(short) <= 3 for short, long in pairs)
