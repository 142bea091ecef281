"""Which topics take up more or less of the last group of documents than of the groups before it.

docs/answers.md gives the rules in words, and benchmarks/answers.py measures them.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from steadytopics.analysis.prevalence import Tally

# The chance of any false alarm among all topics. Rises matter more to a reader, so they get more of it.
FALSE_RISES, FALSE_FALLS = 0.03, 0.005
LEAST_ODDS = 1.2  # Among a million documents, changes too small to matter are sure too.
ABSENT = 1 / 8  # A topic was absent while its label was at most this part as common as it became.
OLD_NEWS = "old news"
_CLEAR, _SLIGHT = 2.0, 0.5  # In standard errors.
_TINY = 1e-12


@dataclass(frozen=True)
class Shifts:
    """Each array has a value for each column of the tally."""

    change: np.ndarray  # "new", "rising", "falling", `OLD_NEWS` or ""
    since: np.ndarray  # The first group of its baseline, which runs up to the last group.
    share_before: np.ndarray
    documents_before: np.ndarray


def shifts(tally: Tally) -> Shifts:
    """`tally` has two groups or more, in order, and none is empty."""
    columns, last = np.arange(tally.labels.shape[1]), len(tally.total) - 1
    running = _Running(tally)
    arrival = _arrivals(tally)
    # Against the times before it existed, last month's new topic would be rising for a year.
    since = np.where(arrival < last, arrival, 0)
    before, now = running.between(since, last), running.between(last, last + 1)
    surprise = standard_errors(before, now)

    # Each topic gets a part of the allowed false alarms in proportion to its size (weighted Bonferroni).
    # The chance of seeing a change in a topic of some size then does not depend on the number of topics.
    sizes = tally.whole().shares[0]
    rises, falls = (_thresholds(chance * sizes / sizes.sum()) for chance in (FALSE_RISES, FALSE_FALLS))
    direction = (surprise > rises).astype(int) - (surprise < -falls)

    is_new = (direction > 0) & (arrival == last)
    is_large = np.abs(_log_odds(now.mean) - _log_odds(before.mean)) >= np.log(LEAST_ODDS)
    differs = (
        (direction != 0) & is_large & _is_own(before, now, surprise, np.where(surprise > 0, _CLEAR, falls))
    )
    cases = {
        "new": is_new,
        "": ~differs,
        OLD_NEWS: _is_old_news(running, since, last, direction),
        "rising": direction > 0,
    }
    change = np.select(list(cases.values()), list(cases), "falling")
    labelled = np.vstack([np.zeros(len(columns), np.int64), tally.labels.cumsum(axis=0)])
    return Shifts(change, since, before.mean, labelled[last] - labelled[since, columns])


@dataclass(frozen=True)
class Sample:
    documents: np.ndarray  # (columns,)
    sums: np.ndarray  # (columns, POWERS)

    @property
    def mean(self) -> np.ndarray:
        return self.sums[:, 0] / np.maximum(self.documents, 1)


def standard_errors(before: Sample, now: Sample) -> np.ndarray:
    """How far `now` lies above `before`, as a standard normal number if only chance parts them.

    Most of a topic's weights are tiny and a few are large, so a t-test on a small sample raises many false
    alarms. They are treated as taking just two values, low and high, with the same mean, variance and skew.
    A sum of weights is then a count of high ones, and the counts get a likelihood-ratio test.
    """
    documents = np.maximum(before.documents + now.documents, 1)
    mean, square, cube = ((before.sums + now.sums) / documents[:, None]).T
    variance = square - mean**2
    varies = variance > 1e-6 * square  # Sums are stored to seven digits.
    deviation = np.sqrt(np.where(varies, variance, 1))
    skew = (cube - 3 * mean * square + 2 * mean**3) / deviation**3
    rate = ((1 - skew / np.sqrt(skew**2 + 4)) / 2).clip(_TINY, 1 - _TINY)  # Of high values.
    gap = deviation / np.sqrt(rate * (1 - rate))

    def deviance(sample: Sample) -> np.ndarray:
        own = (rate + (sample.mean - mean) / gap).clip(_TINY, 1 - _TINY)
        divergence = own * np.log(own / rate) + (1 - own) * np.log((1 - own) / (1 - rate))
        return 2 * sample.documents * np.maximum(divergence, 0)

    # Williams' correction, without which small counts look a little too surprising.
    imbalance = documents**2 / np.maximum(before.documents * now.documents, 1) - 1
    correction = 1 + (1 / (rate * (1 - rate)) - 1) * imbalance / (6 * documents)
    return varies * np.sign(now.mean - before.mean) * np.sqrt((deviance(before) + deviance(now)) / correction)


class _Running:
    """Sums over any run of groups, which may differ from column to column."""

    def __init__(self, tally: Tally) -> None:
        self._documents = np.append(0, tally.total.cumsum())
        self._sums = np.concatenate([np.zeros_like(tally.sums[:1]), tally.sums.cumsum(axis=0)])

    def between(self, first: np.ndarray | int, end: int) -> Sample:
        columns = np.arange(self._sums.shape[1])
        first = np.broadcast_to(np.minimum(first, end), columns.shape)
        return Sample(
            self._documents[end] - self._documents[first], self._sums[end] - self._sums[first, columns]
        )


def _arrivals(tally: Tally) -> np.ndarray:
    """The group in which each topic arrived, or 0 if it was always there.

    This goes by labels, because the prior gives every topic a little of every mixture.
    """
    earlier, earlier_labels = tally.total.cumsum()[:-1, None], tally.labels.cumsum(axis=0)[:-1]
    later, later_labels = tally.total.sum() - earlier, tally.labels.sum(axis=0) - earlier_labels
    missed = later_labels / later * earlier - earlier_labels
    # With one more label before, a few documents that happen to lack a topic prove nothing.
    was_absent = (earlier_labels + 1) / earlier <= ABSENT * later_labels / later
    # Of several such groups, that at which the step is sharpest.
    sharpness = np.where(was_absent, missed * np.sqrt(later / earlier), 0)
    return np.where(was_absent.any(axis=0), sharpness.argmax(axis=0) + 1, 0)


def _is_own(before: Sample, now: Sample, surprise: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Whether a change still has `least` surprise without the part that the typical topic has too.

    Shares add up to one, so when one subject floods in, all the others shrink by the same factor.
    """
    growth = np.log(np.maximum(now.mean, _TINY) / np.maximum(before.mean, _TINY))
    own = growth - np.median(growth)
    return (own * growth > 0) & (np.abs(surprise * own) >= least * np.abs(growth))


def _is_old_news(running: _Running, since: np.ndarray, last: int, direction: np.ndarray) -> np.ndarray:
    """Whether the group before the last had the same change, and it has gone no further."""
    older, previous = running.between(since, last - 1), running.between(last - 1, last)
    had_changed = direction * standard_errors(older, previous) > _CLEAR
    return had_changed & (direction * standard_errors(previous, running.between(last, last + 1)) < _SLIGHT)


def _thresholds(chances: np.ndarray) -> np.ndarray:
    return np.array([-NormalDist().inv_cdf(max(chance, _TINY)) for chance in chances])


def _log_odds(shares: np.ndarray) -> np.ndarray:
    shares = shares.clip(_TINY, 1 - _TINY)
    return np.log(shares / (1 - shares))
