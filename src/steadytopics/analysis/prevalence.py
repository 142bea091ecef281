"""How much of each group of documents a topic takes up, and how sure that is.

A share is the mean of a topic's weight in the documents' mixtures. All that is asked about shares follows
from a few sums, and sums add up: days make months, and months make a baseline.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

POWERS = 3  # Enough for a mean, a variance and a skew.
FEW = 20  # Documents. A share of fewer is too unsure to lead a list or to set a chart's scale.
_Z = NormalDist().inv_cdf(0.975)
_TINY = 1e-12


@dataclass(frozen=True)
class Tally:
    """Sums over the documents of each group. A column is a topic or a theme."""

    total: np.ndarray  # (groups,): the documents that have a topic. The other arrays cover only these.
    unassigned: np.ndarray  # (groups,)
    labels: np.ndarray  # (groups, columns): the documents with each label
    sums: np.ndarray  # (groups, columns, POWERS): of the weights, their squares and their cubes

    @property
    def shares(self) -> np.ndarray:
        """(groups, columns). A group with no documents has zeros."""
        return self.sums[..., 0] / np.maximum(self.total, 1)[:, None]

    def __getitem__(self, groups: slice | np.ndarray | list[int]) -> "Tally":
        return Tally(*(array[groups] for array in vars(self).values()))

    def with_columns(self, columns: slice) -> "Tally":
        return Tally(self.total, self.unassigned, self.labels[:, columns], self.sums[:, columns])

    def merged(self, groups: np.ndarray, count: int) -> "Tally":
        """With group g added to `groups[g]`, of `count`, or left out if that is negative."""
        kept = groups >= 0

        def added(array: np.ndarray) -> np.ndarray:
            result = np.zeros((count, *array.shape[1:]), np.result_type(array, np.int64))
            np.add.at(result, groups[kept], array[kept].astype(result.dtype))
            return result

        return Tally(*map(added, vars(self).values()))

    def whole(self) -> "Tally":
        return self.merged(np.zeros(len(self.total), np.int64), 1)


def intervals(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """The ends of 95% intervals for `tally.shares`: Wilson's, on an effective number of documents.

    Weights vary less than ones and zeros of the same mean would, by a factor called the dispersion, so a
    document counts for more than one trial (Korn and Graubard 1998). A group that happens to have none of
    a topic's documents would look far too sure, so none may claim less dispersion than the groups have
    on average. One imagined document of full dispersion keeps that average honest in a tiny collection.
    """
    shares, documents = tally.shares, np.maximum(tally.total, 1)[:, None]
    squares = np.maximum(tally.sums[..., 1] - documents * shares**2, 0)
    most = (documents - 1) * shares * (1 - shares)
    usual = (squares.sum(axis=0) + 0.25) / (most.sum(axis=0) + 0.25)
    dispersion = np.maximum(squares / np.maximum(most, _TINY), usual).clip(max=1)
    pull = _Z**2 * dispersion / documents
    middle = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(np.maximum(pull * shares * (1 - shares) + pull**2 / 4, 0)) / (1 + pull)
    return (middle - reach).clip(0, shares), (middle + reach).clip(shares, np.maximum(shares, 1))
