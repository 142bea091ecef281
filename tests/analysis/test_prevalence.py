"""Intervals and the test for change, on planted mixtures."""

import numpy as np
import pytest

from steadytopics.analysis.prevalence import Tally, intervals
from steadytopics.analysis.shifts import shifts

EVEN = np.full(20, 0.05)
SKEWED = (sizes := 1 / np.arange(1, 41) ** 1.3) / sizes.sum()
BACKGROUND = 0.2  # The part of every mixture that the prior spreads evenly.


def drawn(rng, sizes, shares):
    """A group of each size. `shares` says how common each topic is, in each group or in all."""
    shares = np.broadcast_to(shares, (len(sizes), np.shape(shares)[-1]))
    topics, labels, sums = shares.shape[1], [], []
    for size, own in zip(sizes, shares, strict=True):
        main = np.eye(topics)[rng.choice(topics, (2, size), p=own / own.sum())]
        lead = rng.uniform(0.6, 1, (size, 1))
        mixtures = (1 - BACKGROUND) * (lead * main[0] + (1 - lead) * main[1]) + BACKGROUND / topics
        labels.append(main[0].sum(axis=0).astype(int))
        sums.append(np.stack([(mixtures**power).sum(axis=0) for power in (1, 2, 3)], axis=1))
    return Tally(np.array(sizes), np.zeros(len(sizes), int), np.array(labels), np.array(sums))


def changes(rng, sizes, shares):
    return {
        topic: str(change) for topic, change in enumerate(shifts(drawn(rng, sizes, shares)).change) if change
    }


def first_at(*shares):
    return [[share, *[(1 - share) / 19] * 19] for share in shares]


@pytest.mark.parametrize("shares", [EVEN, SKEWED], ids=["even", "skewed"])
@pytest.mark.parametrize(("size", "most"), [(5, 1), (40, 0.99), (600, 0.975)])
def test_intervals_cover_the_true_share(shares, size, most):
    low, high = intervals(drawn(np.random.default_rng(0), [size] * 300, shares))
    truth = (1 - BACKGROUND) * shares + BACKGROUND / len(shares)
    assert 0.94 < np.mean((low <= truth) & (truth <= high)) <= most


@pytest.mark.parametrize("sizes", [[300, 300], [1500, 20], [30] * 13])
def test_chance_alone_raises_an_alarm_in_under_one_digest_in_twenty(sizes):
    rng = np.random.default_rng(0)
    assert np.mean([bool(changes(rng, sizes, SKEWED)) for _ in range(400)]) <= 0.05


def test_a_doubling_of_a_twentieth_is_caught_nine_times_in_ten():
    rng = np.random.default_rng(0)
    assert (
        np.mean([changes(rng, [1000] * 2, first_at(0.05, 0.1)).get(0) == "rising" for _ in range(300)]) >= 0.9
    )


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        pytest.param(
            (0, 0, 0.4), {0: "new"}, id="a flood is new, and the topics that it dilutes have not fallen"
        ),
        pytest.param((0, 0, 0.1, 0.1), {}, id="last month's new topic is not rising"),
        pytest.param((0.05, 0.05, 0.05, 0.16, 0.15), {0: "old news"}, id="last month's rise is old news"),
        pytest.param((0.05, 0.05, 0.1, 0.15), {0: "rising"}, id="a rise that goes on is news"),
        pytest.param((0, 0, 0, 0.2, 0.1), {0: "falling"}, id="a new topic can fall"),
        pytest.param((0.3, 0.3, 0.325), {}, id="a sure but slight change is left out"),
    ],
)
def test_what_counts_as_news(shares, expected):
    assert changes(np.random.default_rng(1), [20_000] * len(shares), first_at(*shares)) == expected
