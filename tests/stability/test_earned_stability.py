"""Labels must hold from bare text, and not only because documents are pulled back."""

from dataclasses import replace

import numpy as np
from planted import SUBJECTS, articles, fitted, planted_counts, tokens_of, word_keys

from steadytopics import TopicModel
from steadytopics.stability import updating
from steadytopics.stability.measures import document_stability

# Mixed documents, too few topics, and new documents unlike the old: labels have reason to move.
COUNTS, _, MIXTURES = planted_counts(12, 1500, length=40, alpha=0.3)
ORDER = np.argsort(MIXTURES[:, :6].sum(axis=1) + np.random.default_rng(0).normal(0, 0.3, 1500))
OLD, NEW = COUNTS[ORDER[:500]], COUNTS[ORDER[500:]]


def from_bare_text(first, **policy):
    after = updating.update(
        first.with_documents(tokens_of(NEW)), first.labels, word_keys(COUNTS), updating.Policy(**policy)
    )
    return document_stability(first.labels, after.infer(OLD)[1])


def test_steering_earns_the_stability_of_plain_lda(monkeypatch):
    first = replace(fitted(OLD, 8, label_rule="distinctive"), guide=None).reinferred()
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


def test_a_report_gives_both_figures():
    rows = articles("garden sailing baking music")
    model = TopicModel().adopt(*_topics_of("garden sailing baking music"), rows)
    model.move("garden-0-1", 1)  # Its words say otherwise, and adopted topics have no guide to teach.
    changes = model.update(articles("garden music", seed=1))
    assert (changes.document_stability, changes.text_stability) == (1, 159 / 160)
    assert "From bare text, 99.3% keep it" in str(changes)


def _topics_of(subjects):
    words = [word for subject in subjects.split() for word in SUBJECTS[subject].split()]
    return np.repeat(np.eye(4), 12, axis=1), words
