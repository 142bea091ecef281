"""Measuring the changes between two versions, of one model or of two unrelated ones."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from steadytopics.analysis.quality import left_out_perplexity
from steadytopics.inference.tokens import Tokens, compact, positions
from steadytopics.model.changes import Changes
from steadytopics.model.differences import in_both, moves, topic_changes
from steadytopics.stability import measures
from steadytopics.stability.labels import UNASSIGNED, relabelled
from steadytopics.store.version import Version

BARE_DOCUMENTS = 5000
PROBE_TOKENS = 40_000
PROBE_PART = 0.05  # Of the collection, at most: leaving out more would change the topics being measured.


def compare(before: Version, after: Version, *, related: bool = True) -> Changes:
    """Unless they are `related`, the topics of `after` are first given the ids that they align with."""
    known = in_both(before, after)
    shared = known.filter("same_text")
    old_rows, new_rows, old_known, new_known = (
        rows[name].to_numpy().astype(np.int64) for rows in (shared, known) for name in ("old", "new")
    )
    places = _word_places(before.vocabulary, after.vocabulary)

    old_ids = before.state.topic_ids
    new_ids = after.state.topic_ids if related else _aligned_ids(before, after, old_rows, new_rows, places)
    old_labels = relabelled(before.state.labels[old_known], old_ids)
    new_labels = relabelled(after.state.labels[new_known], new_ids)
    old_topics, new_topics = _matched_tokens(
        before.state.tokens.take(old_rows), after.state.tokens.take(new_rows), places
    )
    representative = np.isin(
        before.keys[old_known], [key for t in before.topics for key in t.representatives]
    )
    ends = (
        pl.Series(labels, dtype=pl.Int64).replace(UNASSIGNED, None) for labels in (old_labels, new_labels)
    )

    compared = int(np.count_nonzero(old_labels != UNASSIGNED))
    tokens_kept = measures.token_stability(old_topics, _columns(new_ids, old_ids)[new_topics])
    representatives_kept = measures.representative_stability(old_labels, new_labels, representative)

    return Changes(
        before.number,
        after.number,
        added=len(after.keys) - len(known),
        replaced=len(known) - len(shared),
        corrected=len(shared.filter(~pl.col("same_details"))),
        removed=len(before.keys) - len(known),
        unassigned=after.labels["topic"].null_count(),
        new_words=len(after.vocabulary) - int(np.count_nonzero(places >= 0)),
        compared=compared,
        document_stability=measures.document_stability(old_labels, new_labels) if compared else None,
        text_stability=_text_stability(after, new_known, old_labels, new_ids) if compared else None,
        keyword_stability=measures.keyword_stability(
            {topic.id: topic.keywords for topic in before.topics},
            {id: topic.keywords for id, topic in zip(new_ids.tolist(), after.topics, strict=True)},
        ),
        token_stability=tokens_kept if len(old_topics) else None,
        representative_stability=representatives_kept if representative.any() else None,
        **_perplexities(before, after, old_rows, new_rows, places),
        topics=topic_changes(before.topics, after.topics, new_ids.tolist()),
        moved=moves(after, new_known, *ends),
    )


def _text_stability(after: Version, rows: np.ndarray, old_labels: np.ndarray, ids: np.ndarray) -> float:
    """S_d for the labels that `assign` would give documents `rows`, or a sample of them, from bare text."""
    tokens, labelled = after.state.tokens, np.flatnonzero(old_labels != UNASSIGNED)
    sample = labelled[np.argsort(tokens.identities[rows[labelled]], kind="stable")[:BARE_DOCUMENTS]]
    bare = after.state.infer(tokens.counts[rows[sample]], tokens.embeddings[rows[sample]])[1]
    return measures.document_stability(old_labels[sample], relabelled(bare, ids))


def _columns(ids: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each id is, or a column past the last. There is one for each token, so they are narrow."""
    return np.where(np.isin(ids, among), np.searchsorted(among, ids), len(among)).astype(np.uint16)


def _word_places(old: list[str], new: list[str]) -> np.ndarray:
    """Each old word's number in the new vocabulary, or -1."""
    if new[: len(old)] == old:
        return np.arange(len(old))
    numbers = {word: number for number, word in enumerate(new)}
    return np.array([numbers.get(word, -1) for word in old])


def _aligned_ids(
    before: Version, after: Version, old_rows: np.ndarray, new_rows: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Pair topics by the documents they share, and by their words where that does not decide."""
    old, new = before.state, after.state
    documents = measures.overlap(
        old.labels[old_rows], new.labels[new_rows], (old.topic_count, new.topic_count)
    )
    words = np.sqrt(old.probabilities[places >= 0]).T @ np.sqrt(new.probabilities[places[places >= 0]])
    partners = measures.alignment(documents + words)
    return np.append(old.topic_ids, old.next_topic_id + np.arange(new.topic_count))[partners]


def _matched_tokens(old: Tokens, new: Tokens, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The topics of the tokens that both have: the nth use of a word in a document is the same token."""
    same = (
        (old.keys == new.keys) & (old.lengths == new.lengths) & np.array_equal(places, np.arange(len(places)))
    )
    if same.all():
        return old.topics, new.topics
    recounted = _matched_by_word(old.take(np.flatnonzero(~same)), new.take(np.flatnonzero(~same)), places)
    rows = np.flatnonzero(same)
    return np.append(old.topics_in(rows), recounted[0]), np.append(new.topics_in(rows), recounted[1])


def _matched_by_word(old: Tokens, new: Tokens, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    runs = []
    for tokens, words in ((old, places[old.words()]), (new, new.words())):
        cells = np.repeat(np.arange(len(tokens)), tokens.lengths) << 32 | words.astype(np.uint32)
        runs.append(np.unique(cells, return_index=True, return_counts=True))
    _, *found = np.intersect1d(runs[0][0], runs[1][0], assume_unique=True, return_indices=True)
    uses = np.minimum(runs[0][2][found[0]], runs[1][2][found[1]])
    return old.topics[positions(runs[0][1][found[0]], uses)], new.topics[
        positions(runs[1][1][found[1]], uses)
    ]


def _perplexities(
    before: Version, after: Version, old_rows: np.ndarray, new_rows: np.ndarray, places: np.ndarray
) -> dict[str, Any]:
    tokens = after.state.tokens
    sampled = np.flatnonzero(tokens.lengths)
    added = np.setdiff1d(sampled, new_rows, assume_unique=True)
    probe = added if len(added) else sampled
    probe = probe[np.argsort(tokens.keys[probe], kind="stable")][: 1 + int(PROBE_PART * len(sampled))]
    probe = probe[: 1 + np.searchsorted(np.cumsum(tokens.lengths[probe]), PROBE_TOKENS)]
    counts = tokens.counts[probe]

    # The same counts in the earlier numbering, with the words that it lacks at the end.
    numbers = np.full(counts.shape[1], -1)
    numbers[places[places >= 0]] = np.flatnonzero(places >= 0)
    unknown = np.flatnonzero(numbers < 0)
    numbers[unknown] = len(places) + np.arange(len(unknown))
    renumbered = csr_array(
        (counts.data.copy(), numbers[counts.indices], counts.indptr), (len(probe), len(places) + len(unknown))
    )
    renumbered.sort_indices()
    return {
        "perplexity_before": left_out_perplexity(
            before.state, old_rows[np.isin(new_rows, probe)], compact(renumbered)
        ),
        "perplexity_after": left_out_perplexity(after.state, probe, counts),
    }
