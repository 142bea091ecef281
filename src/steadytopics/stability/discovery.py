"""Finding the subjects that recent documents have and earlier ones lack.

A new subject brings words of its own, and they keep company. More of the same brings neither.
"""

from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.factorisation import Factorisation, cosines, hashed_factor, tf_idf
from steadytopics.inference.tokens import compact, document_frequencies
from steadytopics.stability.state import State

RATE_RATIO = 2.5  # How much commoner a rising word is in recent documents.
SURPRISE = 11.0  # G-squared; chance gives this to one word in a thousand.
MOST_WORDS = 2000
CANDIDATES = 16
EARLIER_DOCUMENTS = 5000  # Enough to know what is usual.
SAME_SUBJECT = 0.4  # A cosine.
FEWEST_WORDS = 4  # For a subject.
WORDS_TO_BELONG = 2  # For a document.
LEAST_SHARE = 0.015  # Of a typical document's tokens, that are its subject's words.
COVERED = 0.8  # A topic that uses the words at this part of that rate is the subject already.
FEWEST_DOCUMENTS = 5
SMALLEST_SUBJECT = 0.05  # As a part of the average topic's documents,
LARGEST_SUBJECT = 2.0  # and likewise.


def new_subjects(
    state: State, word_keys: np.ndarray, wanted: int | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The (document rows, words) of each new subject: `wanted` of them, or as many as there are."""
    tokens = state.tokens
    recent = state.settled + np.flatnonzero(tokens.lengths[state.settled :])
    recent = recent[np.argsort(tokens.keys[recent], kind="stable")]
    words = _rising_words(state, recent, lenient=wanted is not None)
    subjects = []
    if len(words) >= FEWEST_WORDS:
        uses = compact(tokens.counts[recent][:, words]).sign().astype(np.float32)
        average_topic = np.count_nonzero(tokens.lengths) / state.topic_count
        groups = _word_groups(uses, word_keys[words], max(CANDIDATES, 2 * (wanted or 0)))
        hits = _hits(uses, groups)
        largest = np.inf if wanted else LARGEST_SUBJECT * average_topic
        groups = _joined(groups, _likeness(state, recent, hits), hits, largest, wanted or 1)
        owners = _owners(uses, groups, 1 if wanted else WORDS_TO_BELONG)
        subjects = [(np.sort(recent[owners == n]), words[group]) for n, group in enumerate(groups)]
        if wanted is None:
            fewest = max(FEWEST_DOCUMENTS, SMALLEST_SUBJECT * average_topic)
            subjects = [subject for subject in subjects if _deserves_a_topic(state, *subject, fewest)]
    subjects = sorted((s for s in subjects if len(s[0])), key=lambda subject: -len(subject[0]))[:wanted]
    if wanted and len(subjects) < wanted:
        raise SteadyTopicsError(
            f"The new documents are too few or too alike for {wanted} new topics. "
            "Ask for fewer, or start a topic from seed words."
        )
    return subjects


def _deserves_a_topic(state: State, rows: np.ndarray, words: np.ndarray, fewest: float) -> bool:
    """Enough documents must be about the words, and no topic may be about them already."""
    if len(rows) < fewest or len(words) < FEWEST_WORDS:
        return False
    counts = state.tokens.counts[rows]
    shares = counts[:, words].sum(axis=1) / counts.sum(axis=1)
    earlier = state.word_topic_without(np.arange(state.settled, len(state.tokens)))
    covered = earlier[words].sum(axis=0) / np.maximum(earlier.sum(axis=0), 1)
    return bool(np.median(shares) >= LEAST_SHARE and covered.max() < COVERED * shares.mean())


def _rising_words(state: State, recent: np.ndarray, lenient: bool) -> np.ndarray:
    """The words that are in surprisingly many recent documents, the most surprising first."""
    counts = state.tokens.counts
    new = document_frequencies(counts[recent])
    old = document_frequencies(counts) - new - document_frequencies(counts[state.tokens.lengths == 0])
    if not new.any() or not old.any():
        return np.zeros(0, np.int64)
    share = new.sum() / (new.sum() + old.sum())
    both = np.maximum(new + old, 1)
    surprise = 2 * (xlogy(new, new / (both * share)) + xlogy(old, old / (both * (1 - share))))
    ratio = new * (1 - share) / np.maximum(old * share, 1e-9)
    # Requiring most of a word's uses to be recent tells a new subject from a batch full of an old one.
    rising = (ratio >= RATE_RATIO) & (surprise >= SURPRISE) & (new >= old)
    if lenient:
        likely = np.argsort(-surprise * (ratio > 1), kind="stable")[: MOST_WORDS // 10]
        rising[likely] |= ratio[likely] > 1
    words = np.flatnonzero(rising)
    return words[np.argsort(-surprise[words], kind="stable")[:MOST_WORDS]]


def _word_groups(uses: csr_array, word_keys: np.ndarray, count: int) -> list[np.ndarray]:
    """Up to `count` groups of words, by factorising which documents use which."""
    # Damping by length keeps a few long documents from making a group of their own.
    damped = csr_array(uses.multiply(1 / np.sqrt(np.maximum(uses.sum(axis=1), 1))[:, None]), dtype=np.float32)
    _, factor = Factorisation(damped).fit(hashed_factor(word_keys, count), 30)
    home = np.where(factor.any(axis=1), factor.argmax(axis=1), -1)
    return [np.flatnonzero(home == component) for component in np.unique(home[home >= 0])]


def _likeness(state: State, recent: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """(groups, groups) cosines between the words that each group's documents use more than earlier ones."""
    earlier = np.flatnonzero(state.tokens.lengths[: state.settled])
    earlier = earlier[np.argsort(state.tokens.keys[earlier], kind="stable")[:EARLIER_DOCUMENTS]]
    weights = tf_idf(compact(state.tokens.counts[np.concatenate([recent, earlier])]))
    present = (hits > 0) / np.maximum((hits > 0).sum(axis=0), 1)
    excess = weights[: len(recent)].T @ present - weights[len(recent) :].mean(axis=0)[:, None]
    return cosines(np.maximum(excess, 0).astype(np.float32))


def _joined(
    groups: list[np.ndarray], likeness: np.ndarray, hits: np.ndarray, largest: float, fewest: int
) -> list[np.ndarray]:
    """Join groups by average linkage while they are alike, and hold at most `largest` documents."""
    subjects = [[number] for number in range(len(groups))]
    while len(subjects) > fewest:
        pairs = [(likeness[np.ix_(*pair)].mean(), pair) for pair in combinations(subjects, 2)]
        for _, (one, other) in sorted((item for item in pairs if item[0] >= SAME_SUBJECT), reverse=True):
            if np.count_nonzero(hits[:, one + other].sum(axis=1) >= WORDS_TO_BELONG) <= largest:
                subjects.remove(other)
                one += other
                break
        else:
            break
    return [np.concatenate([groups[number] for number in subject]) for subject in subjects]


def _hits(uses: csr_array, groups: list[np.ndarray]) -> np.ndarray:
    """(documents, groups): how many of each group's words each document uses."""
    membership = np.zeros((uses.shape[1], len(groups)), np.float32)
    for number, group in enumerate(groups):
        membership[group, number] = 1
    return uses @ membership


def _owners(uses: csr_array, groups: list[np.ndarray], fewest: int) -> np.ndarray:
    hits = _hits(uses, groups)
    return np.where(hits.max(axis=1) >= fewest, hits.argmax(axis=1), -1)


def planted(state: State, subjects: list[tuple[np.ndarray, np.ndarray]]) -> State:
    """A new topic for each (document rows, words), holding those words and every other token there."""
    first = state.topic_count
    state = state.with_empty_topics(len(subjects))
    for column, (rows, words) in enumerate(subjects, first):
        tokens = state.tokens.take(rows)
        places = np.arange(len(tokens.topics)) - np.repeat(tokens.offsets[:-1], tokens.lengths)
        taken = np.isin(tokens.words(), words) | (places % 2 == 0)
        state = state.reassigned(rows, np.where(taken, column, tokens.topics))
    return state
