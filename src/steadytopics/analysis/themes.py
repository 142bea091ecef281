"""Grouping topics into a handful of themes, and finding a theme for a topic that comes later.

`likeness` is (topics, topics): how alike each pair's words are.
"""

import numpy as np

from steadytopics.geometry.tree import grouped
from steadytopics.inference.products import centred, products, unit_rows

FEWEST_TO_GROUP = 6  # Fewer topics are a handful already, and each is a theme.
MOST_THEMES = 12
_STAY = 0.7  # The weight of staying put in a step of the walk, against 1 for moving on.
_LEAST_KINSHIP = 0.7  # Of that which the usual topic has with the nearest in its theme.


def first_groups(likeness: np.ndarray) -> np.ndarray:
    """Each topic's group.

    Two topics of one theme may share few words, but they have neighbours in common. So a topic is described
    by where a walk of three steps from it, from like topic to like topic, would end.
    """
    topics = len(likeness)
    if topics < FEWEST_TO_GROUP:
        return np.arange(topics)
    # How much more alike two topics are than their likeness to all the others would suggest.
    means = likeness.mean(axis=1)
    steps = np.maximum(likeness - means - means[:, None] + means.mean(), 0).astype(np.float32)
    np.fill_diagonal(steps, 0)
    steps /= np.maximum(steps.sum(axis=1, keepdims=True), 1e-6)
    np.fill_diagonal(steps, _STAY)
    back = np.ascontiguousarray(steps.T)
    ends = unit_rows(products(products(steps, back), back))
    return grouped(unit_rows(centred(ends)), min(MOST_THEMES, round(1.2 * topics**0.5)))


def with_newcomers(likeness: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each topic whose group is -1 joins that of its nearest topic, or starts one if none is near."""
    groups, others = groups.copy(), np.where(np.eye(len(groups), dtype=bool), 0, likeness)
    kinships = np.where((groups == groups[:, None]) & (groups >= 0), others, 0).max(axis=1)
    least = _LEAST_KINSHIP * np.median(kinships[kinships > 0]) if kinships.any() else np.inf
    # One stray newcomer must not draw the others after it into a theme that they have nothing to do with.
    anchors = groups >= 0
    for newcomer in np.flatnonzero(groups < 0):
        nearness = np.where(anchors, others[newcomer], -1)
        anchors[newcomer] = nearness.max() < least
        groups[newcomer] = groups.max() + 1 if anchors[newcomer] else groups[nearness.argmax()]
    return groups
