"""Seeded topics, moves and stop words, and what mends must leave alone."""

import logging

import polars as pl
import pytest
from planted import TICKET_WORDS, articles, f1, labels_by_id, tickets, topic_of

from steadytopics import SteadyTopicsError, TopicModel

KINDS = [0, 4, 8, 12, 16, 20]


@pytest.fixture
def coarse():
    return TopicModel(3).fit(tickets(KINDS))


def test_a_seeded_topic_takes_its_whole_subject_and_keeps_it(coarse):
    [topic] = coarse.add_topic(TICKET_WORDS[8:10]).new_topics
    assert f1(coarse, topic, "8-") > 0.9
    for seed in (1, 2):
        coarse.update(tickets(KINDS, each=30, seed=seed))
    assert f1(coarse, topic, "8-") > 0.9


def test_a_seeded_topic_takes_nothing_from_a_kept_one(coarse):
    kept = topic_of(coarse, "8-")
    coarse.mark(kept, "keep")
    assert kept not in coarse.add_topic([TICKET_WORDS[8], TICKET_WORDS[0], TICKET_WORDS[20]]).moved["from"]


@pytest.mark.parametrize("each", [2, 30], ids=["small update", "full pass"])
def test_later_documents_follow_those_that_were_moved(coarse, each):
    target = next(topic for topic in range(3) if topic != topic_of(coarse, "8-"))
    coarse.move([f"8-0-{number}" for number in range(5)], target)
    coarse.update(tickets([8], each=2 * each, seed=1))
    later = [topic for id, topic in labels_by_id(coarse).items() if id.startswith("8-1-")]
    assert later.count(target) > 0.4 * len(later)  # The other 55 like them still say otherwise.


@pytest.mark.parametrize("rule", ["largest", "distinctive"])
@pytest.mark.parametrize(("mend", "topics"), [("split", 0), ("retire", 0), ("merge", [0, 1])])
def test_a_mend_moves_no_other_topics_documents(rule, mend, topics):
    model = TopicModel(5, labels=rule).fit(tickets([0, 2, 4, 6, 8, 10]))
    changes = getattr(model, mend)(topics)
    assert set(changes.moved["from"]) == set(topics if mend == "merge" else [topics])
    assert mend == "retire" or set(changes.moved["to"]) == set(changes.new_topics)
    assert model.topics()["documents"].min() > 0


def test_names_notes_and_marks_carry_forward(hobbies):
    hobbies.rename(0, "Outdoors", note="checked")
    hobbies.rename(1, "Indoors")
    hobbies.mark(1, "keep")
    hobbies.split(hobbies.merge([0, 1]).new_topics[0])
    heirs = hobbies.topics(details=True).filter(pl.col("id") > 3).select("name", "note", "mark")
    assert heirs.rows() == [(f"Outdoors + Indoors ({part})", "checked", "keep") for part in (1, 2)]


def test_a_stop_word_leaves_its_neighbour_in_a_phrase_and_can_be_taken_back(caplog):
    rows = articles("garden sailing baking")
    rows = [
        row | {"text": f"{row['text']} , acme widget"} if row["subject"] == "garden" else row for row in rows
    ]
    model = TopicModel(3).fit(rows)
    assert "acme widget" in model.vocabulary and "widget" not in model.vocabulary
    with caplog.at_level(logging.WARNING, "steadytopics"):
        model.add_stop_words(["acme", "zebra"])
    assert "'zebra'" in caplog.text and "'acme'" not in caplog.text
    assert model.keywords(topic_of(model, "garden"), 30).filter(word="widget")["total"][0] == pytest.approx(
        40, abs=1
    )
    assert model.stop_words().filter("given")["word"].to_list() == ["acme", "zebra"]

    assert model.remove_stop_words("acme").document_stability == 1
    assert model.keywords(topic_of(model, "garden"), 30).filter(word="acme widget")["total"][
        0
    ] == pytest.approx(40, abs=1)
    with pytest.raises(SteadyTopicsError, match="not one of the model's own stop words"):
        model.remove_stop_words("tulip")
