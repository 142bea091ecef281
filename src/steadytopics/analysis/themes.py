"""Grouping topics into a handful of themes, and finding a theme for a topic that comes later."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from steadytopics.analysis.vectors import unit_rows
from steadytopics.stability.state import State

MOST_THEMES = 12


def topic_points(state: State) -> np.ndarray:
    roots = unit_rows(np.ascontiguousarray(np.sqrt(state.word_topic).T))
    return unit_rows(roots - roots.mean(axis=0))


def first_groups(points: np.ndarray) -> np.ndarray:
    if len(points) < 5:
        return np.arange(len(points))
    count = min(MOST_THEMES, round(np.sqrt(len(points))))
    return fcluster(linkage(points, "ward"), count, "maxclust") - 1


def with_newcomers(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    groups = groups.copy()
    groups[groups < 0] = groups.max() + 1 + np.arange((groups < 0).sum())
    return groups
