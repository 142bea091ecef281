"""The part of a collection that its rules for tokenising are learned from."""

import numpy as np

from steadytopics.reading.documents import Documents
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.tokens import Tokens

SAMPLE_DOCUMENTS = 5000
SAMPLE_BYTES = 4_000_000
HEAD_CHARACTERS, TAIL_CHARACTERS = 6000, 2000
UBIQUITOUS_SHARE = 0.8
FEWEST_TO_JUDGE_UBIQUITY = 50


def sample_of(documents: Documents) -> list[str]:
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


def without_repeats(tokens: Tokens, lexicon: Lexicon) -> Tokens:
    """Texts that differ only in numbers, case or punctuation are one piece of evidence."""
    sums = np.zeros(tokens.texts, np.uint64)
    np.add.at(sums, tokens.rows, lexicon.hashes[tokens.words])
    _, firsts = np.unique(sums, return_index=True)
    return tokens.where(np.isin(tokens.rows, firsts))


def ubiquitous_words(tokens: Tokens, lexicon: Lexicon) -> set[str]:
    """Words in nearly every document tell none apart, unless the vocabulary is so small that most are."""
    texts = np.count_nonzero(tokens.lengths())
    if texts < FEWEST_TO_JUDGE_UBIQUITY:
        return set()
    words, _, _ = tokens.tally()
    ubiquitous = np.bincount(words) > UBIQUITOUS_SHARE * texts
    if ubiquitous[tokens.words].mean() > 0.25:
        return set()
    return {lexicon.words[word] for word in np.flatnonzero(ubiquitous)}
