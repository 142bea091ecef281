"""The words behind a change in a topic."""

import numpy as np

from steadytopics.inference.products import highest
from steadytopics.inference.tokens import document_frequencies
from steadytopics.stability.state import State

WORDS = 6
_SAMPLE = 2000  # Documents on each side.


def words_behind(state: State, columns: list[int], more: np.ndarray, less: np.ndarray) -> np.ndarray:
    """The words of the topics in `columns` that most set one side apart from the other, best first.

    `more` and `less` mark the documents of the side with more of these topics, and of that with less.
    """
    is_own = np.isin(state.labels, columns)
    rates = []
    for side in (more, less):
        rows = np.flatnonzero(side & is_own)
        sample = rows[np.argsort(state.tokens.keys[rows], kind="stable")[:_SAMPLE]]
        uses = document_frequencies(state.tokens.take(sample).counts)
        rates.append(uses * len(rows) / max(len(sample), 1) / max(side.sum(), 1))
    gained = np.flatnonzero(rates[0] > rates[1])
    # A word that is common everywhere grows with any topic, and explains none.
    counts = state.word_topic[gained]
    ownership = counts[:, columns].sum(axis=1) / (counts.sum(axis=1) + 5)
    return gained[highest((rates[0] - rates[1])[gained] * np.sqrt(ownership), WORDS)]
