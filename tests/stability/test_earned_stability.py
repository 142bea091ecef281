"""Labels must hold from bare text, and not only because documents are pulled back."""

from dataclasses import replace

import numpy as np
import pytest
from planted import articles, fitted, planted_counts, tokens_of, word_keys

from steadytopics.stability import updating
from steadytopics.stability.measures import document_stability

# Long mixed documents, too few topics, and new documents unlike the old: labels have reason to move.
COUNTS, _, MIXTURES = planted_counts(12, 1500, length=150, alpha=0.3)
ORDER = np.argsort(MIXTURES[:, :6].sum(axis=1) + np.random.default_rng(0).normal(0, 0.3, 1500))
OLD, NEW = COUNTS[ORDER[:500]], COUNTS[ORDER[500:]]


def from_bare_text(first, **policy):
    after = updating.update(
        first.with_documents(tokens_of(NEW)), first.labels, word_keys(COUNTS), updating.Policy(**policy)
    )
    assert policy or document_stability(first.labels, after.labels[:500]) >= 0.995
    return document_stability(first.labels, after.infer(OLD)[1])


def test_steering_earns_the_stability_of_plain_lda(monkeypatch):
    first = replace(fitted(OLD, 8), guide=None).reinferred()
    steered = from_bare_text(first)
    monkeypatch.setattr(updating, "steer", lambda *_: None)
    assert steered > from_bare_text(first) + 0.03


def test_the_guide_and_its_corrections_earn_more(monkeypatch):
    first = fitted(OLD, 8)
    whole = from_bare_text(first)
    assert whole >= 0.96
    monkeypatch.setattr(updating, "corrected", lambda state, _: state)
    assert whole > from_bare_text(first)


def test_released_documents_go_where_they_now_belong():
    first = fitted(OLD, 8)
    assert from_bare_text(first, release=range(8)) < 0.9


def test_a_report_gives_both_figures(hobbies):
    moved = hobbies.move(["garden-0-1"], (hobbies.lookup("garden-0-1")["topic"][0] + 1) % 4)
    changes = hobbies.update(articles("garden music", seed=1))
    assert (moved.document_stability, changes.document_stability) == (159 / 160, 1)
    stored, bare = (
        hobbies.documents()["topic"][:160],
        hobbies.assign(articles("garden sailing baking music"))["topic"],
    )
    assert changes.text_stability == pytest.approx((stored == bare).mean()) and changes.text_stability < 1
    assert "From bare text" in str(changes)
