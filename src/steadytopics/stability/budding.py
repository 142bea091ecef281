"""Topics that the collection has outgrown.

Thirty documents bear two topics, and three thousand bear twenty. Where the model chose its own number of
topics, it chooses again as the collection grows. Each topic keeps the group that it mostly is, and groups
that no topic is become *buds*: new topics, each with a parent.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from steadytopics.geometry.group_count import choose_count
from steadytopics.geometry.space import Space, sample_of
from steadytopics.geometry.tree import grouped
from steadytopics.stability.guiding import spread_to_all
from steadytopics.stability.labels import UNASSIGNED
from steadytopics.stability.measures import overlap
from steadytopics.stability.start import nearness, tree_points
from steadytopics.stability.state import State

FIRST_REVIEW = 3  # Times the documents of the fit,
LATER_REVIEWS = 1.4  # and then times those of the last review.
LEAST_OUTGROWTH = 0.08  # Of the documents, in groups that no topic is. Less is not worth a disturbance.
MAIN_PART = 0.75  # A topic whose main group has less than this of its documents holds several subjects.


def is_due(state: State) -> bool:
    return 0 < state.next_review <= len(state.tokens)


def budded(
    state: State, labels: np.ndarray, word_keys: np.ndarray, guarded: Collection[int]
) -> tuple[State, np.ndarray]:
    """The state with any buds, still empty, and every document's label. `guarded` columns lose nothing."""
    state = replace(state, next_review=round(LATER_REVIEWS * len(labels)), outgrown=[])
    old, rows = state.topic_count, sample_of(state.tokens, state.tokens.distinct())
    sample = state.tokens.take(rows)
    space = Space.of(sample, word_keys)
    points = tree_points(space)
    count = choose_count(sample, word_keys, points).count
    groups = nearness(space, points, grouped(points, count)).argmax(axis=1)
    shared = overlap(labels[rows], groups, (old, count))
    main = np.where(np.arange(count) == shared.argmax(axis=1)[:, None], shared, 0)
    columns, parents = np.where(main.any(axis=0), main.argmax(axis=0), UNASSIGNED), shared.argmax(axis=0)
    spare = (columns == UNASSIGNED) & shared.any(axis=0)
    if shared[:, spare].sum() < LEAST_OUTGROWTH * shared.sum():
        return state, labels
    barred = spare & np.isin(parents, list(guarded))
    buds = np.flatnonzero(spare & ~barred)
    outgrown = np.unique(state.topic_ids[parents[barred]]).tolist()
    columns[buds] = old + np.arange(len(buds))
    state = state.with_empty_topics(len(buds))
    born = dict(zip(state.topic_ids[old:].tolist(), state.topic_ids[parents[buds]].tolist(), strict=True))
    state = replace(state, parents=born, outgrown=outgrown)
    if not len(buds):
        return state, labels

    # A topic of several subjects keeps the main one alone. Other topics lose only what the buds take.
    subdivided = shared.max(axis=1) < MAIN_PART * shared.sum(axis=1)
    proposed = spread_to_all(
        state, rows, np.where(columns[groups] == UNASSIGNED, labels[rows], columns[groups])
    )
    moving = ((proposed >= old) | subdivided[labels]) & ~np.isin(labels, list(guarded))
    return state, np.where(moving, proposed, labels)
