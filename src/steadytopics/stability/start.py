"""Where a fit starts: groups of like documents, found from content alone, whatever the seed or row order.

Each group becomes a topic. The guide learns to tell the groups apart, and EM gives each its words.
"""

from dataclasses import dataclass

import numpy as np
from numpy import float32

from steadytopics.geometry.floods import floods
from steadytopics.geometry.group_count import Candidate, Choice, choose_count
from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.teaching import grown, uncovered
from steadytopics.geometry.tree import centres_of, grouped
from steadytopics.inference.guide import Guide, sampled_part, softmax
from steadytopics.inference.products import products
from steadytopics.inference.tokens import Tokens, joined
from steadytopics.inference.warm_up import warmed_up
from steadytopics.progress import advance, log
from steadytopics.stability.labels import UNASSIGNED, one_hot, relabelled

TREE_DOCUMENTS = 8000  # Finding neighbours takes the square of this.
SHARPNESS = 20  # Turns cosines with the groups' centres into shares.
TOPICS_TO_A_FLOOD = 5  # Floods leave most of a given number of topics to real subjects.
FLOOD_EXAMPLES = 20
FLOOD_SEARCH_DOCUMENTS = 50_000


@dataclass(frozen=True)
class Start:
    guide: Guide
    word_topic: np.ndarray  # (words, topics) expected counts in a sample of the documents
    candidates: list[Candidate]  # The numbers of topics compared, if the number was chosen.

    @property
    def topic_count(self) -> int:
        return self.word_topic.shape[1]


def find_start(
    tokens: Tokens, word_keys: np.ndarray, topics: int | None, known: np.ndarray | None = None
) -> Start:
    """`topics` of None is chosen. `known` gives some documents a column, and those topics come first."""
    advance("Placing documents")
    known = np.full(len(tokens), UNASSIGNED) if known is None else known
    flooding = _floods(tokens, word_keys, known, topics)
    is_ordinary = known == UNASSIGNED
    for flood in flooding:
        is_ordinary[flood] = False
    examples, ordinary = (
        tokens.distinct(np.flatnonzero(mask)) for mask in (known != UNASSIGNED, is_ordinary)
    )
    rows = np.concatenate([examples, sample_of(tokens, ordinary)])
    sample, subjects = tokens.take(rows), topics and topics - len(flooding)
    space = Space.of(sample, word_keys, subjects or 0)
    points = tree_points(space, subjects or 0)
    choice = Choice(subjects, []) if subjects else choose_count(sample, word_keys, points)
    if not choice.is_clear:
        log.warning("The documents' groups are hardly clearer than chance, so expect loose topics.")
    shares = _shares(space, points, choice.count, known[rows], exactly=bool(subjects))
    guide = _guide(sample, shares, [tokens.take(flood) for flood in flooding])
    sampled = np.concatenate([rows, *map(tokens.distinct, flooding)])
    return Start(
        guide, _word_topic(tokens.take(sampled[tokens.lengths[sampled] > 0]), guide), choice.candidates
    )


def _guide(sample: Tokens, shares: np.ndarray, flooding: list[Tokens]) -> Guide:
    """Floods' topics come last. Each is one text, so it takes several copies to weigh as a subject does."""
    copies = [flood.take(np.argsort(flood.identities, kind="stable")[:FLOOD_EXAMPLES]) for flood in flooding]
    columns = np.repeat(shares.shape[1] + np.arange(len(copies)), FLOOD_EXAMPLES)
    shares = np.pad(shares, ((0, 0), (0, len(copies))))
    return Guide.trained(joined([sample, *copies]), np.vstack([shares, one_hot(columns, shares.shape[1])]))


def _word_topic(sample: Tokens, guide: Guide) -> np.ndarray:
    lean = guide.lean(sample.counts, sample.embeddings)
    counts = sample.counts_of(np.ones(len(sample.topics), bool))  # As the sampler sees them: giants in part.
    return warmed_up(
        counts, lean / lean.sum(axis=1, keepdims=True), lean * sampled_part(lean, sample.lengths)
    )


def tree_points(space: Space, groups: int = 0) -> np.ndarray:
    return space.points(max(TREE_DOCUMENTS, 10 * groups))


def nearness(space: Space, points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(documents, groups) cosines with the centres of the `groups` that the leading `points` are in."""
    return products(np.vstack([points, space.vectors[len(points) :]]), centres_of(groups, points))


def _shares(space: Space, points: np.ndarray, count: int, known: np.ndarray, exactly: bool) -> np.ndarray:
    """How much each document belongs to each topic. But for the `known` ones, the largest comes first.

    Known topics stand in for some of the `count` groups, and unless that must hold `exactly`, for any number.
    """
    groups = grouped(points, min(count, len(points)))
    groups = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]
    cosines = nearness(space, points, groups)
    if named := known.max() + 1:
        others = uncovered(points, groups, known[: len(points)], count - named if exactly else None)
        columns = np.full(cosines.shape[1], UNASSIGNED)
        columns[others] = named + np.arange(len(others))
        groups = grown(space, relabelled(cosines.argmax(axis=1), columns), known)
        return one_hot(groups, count if exactly else named + len(others))
    shares = softmax(float32(SHARPNESS) * cosines)
    return np.pad(shares, ((0, 0), (0, count - shares.shape[1])))


def _floods(tokens: Tokens, word_keys: np.ndarray, known: np.ndarray, topics: int | None) -> list[np.ndarray]:
    """The rows of each flood that gets a topic. All are reported."""
    rows = np.flatnonzero(known == UNASSIGNED)
    rows = rows[np.argsort(tokens.identities[rows], kind="stable")]
    step = 1 + len(rows) // FLOOD_SEARCH_DOCUMENTS
    found = [rows[::step][flood] for flood in floods(tokens.take(rows[::step]).counts, word_keys)]
    if sum(map(len, found)) * step >= np.count_nonzero(tokens.readable):
        return []  # Nothing else is there to be swamped.
    for flood in found:
        log.info("%s documents are near-copies of one text.", f"{len(flood) * step:,}")
    return found[: topics and (topics - known.max() - 1) // TOPICS_TO_A_FLOOD]
