"""Groups that grow from a few examples."""

import numpy as np
from scipy.sparse import csr_array

from steadytopics.geometry.space import Space
from steadytopics.geometry.tree import centres_of, membership
from steadytopics.inference.products import products

ROUNDS = 6
EXAMPLE_PART = 0.3  # Of a group's centre, which stays with its examples however many others join.
SAME_SUBJECT = 0.75  # A cosine between centres.


def grown(space: Space, groups: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """Each document's group, once the groups of `examples` have competed with the others for documents.

    Both arrays give each document a group, or -1.
    """
    count, given = max(groups.max(), examples.max()) + 1, examples >= 0
    groups = np.where(given, examples, groups)
    for _ in range(ROUNDS):
        members = EXAMPLE_PART * _means(examples, count) + (1 - EXAMPLE_PART) * _means(groups, count)
        # Sums near one would pass for empty groups.
        groups = np.where(given, examples, space.affinities(members * np.float32(len(space))).argmax(axis=1))
    return groups


def uncovered(points: np.ndarray, groups: np.ndarray, examples: np.ndarray, wanted: int | None) -> np.ndarray:
    """The `groups` that the examples do not speak for: `wanted` of them, or all that are unlike any."""
    likeness = products(centres_of(groups, points), centres_of(examples, points)).max(axis=1)
    likeness += np.bincount(groups, examples >= 0) > 0
    return np.argsort(likeness, kind="stable")[
        : np.sum(likeness < SAME_SUBJECT) if wanted is None else wanted
    ]


def _means(groups: np.ndarray, count: int) -> csr_array:
    members = membership(groups, count)
    members.data /= np.repeat(sizes := np.diff(members.indptr), sizes)
    return members
