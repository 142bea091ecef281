"""New subjects are found, and nothing else is. The planted ones have no word of their own."""

import logging

import pytest
from planted import articles, f1, labels_by_id, tickets, topic_of

from steadytopics import TopicModel
from steadytopics.geometry import novelty
from steadytopics.stability import discovery

KINDS, NEW, OTHER = [0, 4, 8, 12, 16, 20], (0, 10), (6, 16)


@pytest.fixture
def model():
    return TopicModel(len(KINDS)).fit(tickets(KINDS, each=100))


def test_subjects_of_familiar_words_each_get_a_topic(model):
    changes = model.update(tickets([*KINDS, NEW, OTHER], each=50, seed=1))
    assert changes.new_words == 0 and len(changes.new_topics) == 2
    assert min(f1(model, topic_of(model, str(kind)), str(kind)) for kind in (NEW, OTHER)) > 0.75
    assert model.update(tickets([*KINDS, NEW], each=50, seed=2)).new_topics == []
    assert f1(model, topic_of(model, str(NEW)), str(NEW)) > 0.8


def test_a_trickle_is_found_and_takes_its_earlier_documents(model):
    for seed in range(1, 15):
        changes = model.update(tickets([NEW], each=3, seed=seed) + tickets(KINDS, each=2, seed=seed))
        if changes.new_topics:
            assert set(changes.moved["to"]) == {6}
    assert len(model.topics()) == 7 and f1(model, 6, str(NEW)) > 0.8


def test_a_subject_that_was_passed_over_is_found_later_with_its_documents(model):
    model.update(tickets([*KINDS, NEW], each=40, seed=1), new_topics=0)
    kept = topic_of(model, str(NEW))
    unrelated = tickets([20], each=5, seed=2)
    assert kept not in model.update(unrelated, keep=kept, dry_run=True).moved["from"]
    assert model.update(unrelated).new_topics == [6] and f1(model, 6, str(NEW)) > 0.8


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_random_batch_adds_no_topic(model, seed):
    assert model.update(tickets(KINDS, each=50, seed=seed)).new_topics == []


def test_too_little_evidence_adds_no_topic(model, monkeypatch):
    batch = tickets(KINDS, each=200, seed=1) + articles("space", each=20)
    assert model.update(batch, dry_run=True).new_topics == []
    monkeypatch.setattr(novelty, "EVIDENCE", -9)
    assert model.update(batch).new_topics


def test_more_of_a_subject_that_shares_a_topic_is_not_new(monkeypatch):
    model, batch = TopicModel(2).fit(tickets(KINDS, each=100)), tickets([0], each=150, seed=1)
    assert model.update(batch, dry_run=True).new_topics == []
    monkeypatch.setattr(novelty, "MOST_EARLIER_IN_CORE", 1)
    assert model.update(batch).new_topics


def test_an_old_subject_in_a_new_style_is_not_new(monkeypatch):
    model = TopicModel(4).fit(articles("garden sailing baking music", each=100))
    batch = [row | {"text": f"{row['text']} , regards"} for row in articles("garden", each=60, seed=1)]
    assert model.update(batch, dry_run=True).new_topics == []
    monkeypatch.setattr(novelty, "MOST_EXPLAINED", 9)
    assert model.update(batch).new_topics


def test_a_handful_of_documents_is_no_subject(hobbies, monkeypatch):
    batch = articles("space", each=6, seed=1) + articles("garden", each=6, seed=1)
    assert hobbies.update(batch, dry_run=True).new_topics == []
    monkeypatch.setattr(discovery, "FEWEST_DOCUMENTS", 2)
    assert hobbies.update(batch).new_topics


def test_a_small_subject_is_found_in_a_small_collection():
    model = TopicModel(4).fit(articles("garden sailing baking music", each=10))
    assert model.update(articles("space garden", each=14, seed=1)).new_topics == [4]


def test_a_word_counts_in_earlier_documents_once_it_joins(hobbies):
    hobbies.update([{"id": "first", "text": "marigold"}])
    assert labels_by_id(hobbies)["first"] is None
    hobbies.update([{"id": "second", "text": "marigold hedge lawn"}])
    assert labels_by_id(hobbies)["first"] == topic_of(hobbies, "garden")
    assert labels_by_id(TopicModel.open(hobbies._file.path)) == labels_by_id(hobbies)


SUBJECTS = "garden sailing baking music space chess"


def outgrown(topics):
    """Two documents of each subject bear three topics at most."""
    model = TopicModel(topics).fit(articles(SUBJECTS, each=2))
    assert len(model.topics()) <= 3
    return model


def test_outgrown_topics_bud_and_keep_their_ids():
    model = outgrown("auto")
    ids = model.topics()["id"].to_list()
    changes = model.update(articles(SUBJECTS, each=30, seed=1))
    assert (
        model.topics()["documents"].to_list() == [32] * 6
        and model.topics()["id"].to_list()[: len(ids)] == ids
    )
    assert set(changes.topics.filter(status="new")["parent"]) <= set(ids) and "Subdivided:" in str(changes)


def test_a_given_number_of_topics_never_buds():
    assert outgrown(3).update(articles(SUBJECTS, each=30, seed=1)).new_topics == []


def test_a_named_topic_is_only_flagged(caplog):
    model = outgrown("auto")
    for topic in model.topics()["id"]:
        model.rename(topic, f"Mine {topic}")
    with caplog.at_level(logging.WARNING, "steadytopics"):
        changes = model.update(articles(SUBJECTS, each=30, seed=1))
    assert changes.new_topics == [] and changes.document_stability == 1
    assert "outgrown" in model.topics()["flags"].explode() and "steadytopics split" in caplog.text
