"""Labels that people agree with, where a text has only a few words."""

import logging

import numpy as np
import polars as pl
import pytest
import xxhash
from planted import TICKET_WORDS, articles, f1, labels_by_id, planted_counts, tickets, topic_of

from steadytopics import StableLDA, SteadyTopicsError, TopicModel
from steadytopics.inference import guide

KINDS = [0, 4, 8, 12, 16, 20]
ROWS = tickets(KINDS)


@pytest.fixture(scope="module")
def model():
    return TopicModel().fit(ROWS)


def test_each_kind_of_ticket_gets_a_topic(model):
    assert len(model.topics()) == len(KINDS)
    assert min(f1(model, topic_of(model, f"{kind}-"), f"{kind}-") for kind in KINDS) > 0.97
    assert model.topics()["flags"].list.len().sum() == 0


def test_the_lean_counts_in_a_short_mixture_and_fades_in_a_long_one(model):
    state = model._version.state
    counts = state.tokens.counts[:50]
    words_alone = state.inferrer.mixtures(counts).max(axis=1).mean()
    assert state.infer(counts)[0].max(axis=1).mean() > words_alone + 0.03
    assert state.guide.lean(counts * 100).sum(axis=1) == pytest.approx(guide.MOST_LEAN)


def test_a_text_that_fits_no_topic_is_unsure(model):
    muddle = " , ".join(TICKET_WORDS[kind] for kind in KINDS)
    assert model.assign([ROWS[0]["text"], muddle, "No comment"])["unsure"].to_list() == [False, True, True]
    assert model.explain_text(muddle).unsure and model.documents()["unsure"].mean() < 0.05


def test_a_label_is_the_largest_topic_unless_the_papers_rule_is_asked_for():
    rows = articles("garden", each=200) + articles("music", each=20)
    text = "tulip soil compost seedling rose shovel weed violin chord melody"
    for rule, subject in (("largest", "garden"), ("distinctive", "music")):
        model = TopicModel(2, labels=rule).fit(rows)
        assert model.explain_text(text).topic == topic_of(model, subject)
    with pytest.raises(SteadyTopicsError, match="no label rule"):
        TopicModel(labels="biggest")


def test_five_subjects_are_found_in_25_documents():
    model = TopicModel().fit(articles("garden sailing baking music space", each=5))
    assert model.topics()["documents"].to_list() == [5] * 5


def test_a_fit_of_short_texts_points_to_meaning(caplog):
    with caplog.at_level(logging.INFO, "steadytopics"):
        long = [
            row | {"text": f"{row['text']} {other['text']}"}
            for row, other in zip(ROWS, articles("chess space", each=180), strict=True)
        ]
        TopicModel(3).fit(long)
        assert "--meaning" not in caplog.text
        TopicModel(3).fit(ROWS)
    assert caplog.text.count("--meaning") == 1


def advert(count):
    words = "Win a free cruise to the tropics, tulip lovers: claim your voucher"
    return [
        {
            "id": f"advert-{n}",
            "text": f"RT @user{n}x: {words} winner{'abcdefghij'[n % 10]}{'klmnopqrst'[n // 10]}",
        }
        for n in range(count)
    ]


def test_a_flood_gets_a_topic_of_its_own_and_is_reported(caplog):
    rows = articles("garden sailing baking", each=30)
    with caplog.at_level(logging.INFO, "steadytopics"):
        at_first = TopicModel().fit(rows + advert(100))
    assert "100 documents are near-copies" in caplog.text
    later = TopicModel().fit(rows)
    later.update(advert(100))
    for model in (at_first, later):
        assert sorted(model.topics().select("documents", "flags").rows()) == [(30, [])] * 3 + [
            (100, ["copies"])
        ]
    more = [row | {"id": f"{row['id']} again", "text": f"{row['text']} , morning"} for row in advert(50)]
    assert at_first.update(more).new_topics == later.update(more).new_topics == []


def test_the_estimator_counts_repeats_once_and_a_giant_in_part():
    counts = planted_counts(4, 300)[0].toarray()
    flooded = np.vstack([counts, np.tile(counts[0], (15, 1)), 1000 * counts[1]])
    lda = StableLDA(4).fit(flooded)
    assert (lda.components_ - lda.topic_word_prior_).sum() < 1.05 * counts.sum()


def test_known_rows_start_named_topics_and_the_rest_get_new_ones():
    names = {"0": "Cards", "8": "Loans"}
    rows = [
        row | {"code": names.get(row["id"].split("-")[0]) if row["id"].endswith(("-0", "-1", "-2")) else None}
        for row in ROWS
    ]
    for topics in ("auto", 6):
        model = TopicModel(topics).fit(rows, known="code")
        given = model.topics(details=True)["given_name"].to_list()
        assert given == ["Cards", "Loans", "", "", "", ""]
        assert min(f1(model, 0, "0-"), f1(model, 1, "8-")) > 0.95
    with pytest.raises(SteadyTopicsError, match="No row has a value"):
        TopicModel().fit(rows, known="kind")
    with pytest.raises(SteadyTopicsError, match="names 2 topics"):
        TopicModel(1).fit(rows, known="code")


def test_a_seeded_run_is_pinned():
    """A change to this figure changes users' models, so it should be meant."""
    model = TopicModel(6, seed=1).fit(ROWS)
    model.update(tickets([*KINDS, (0, 10)], each=40, seed=1))
    labels = pl.Series(labels_by_id(model).values()).to_numpy().astype("<i8")
    assert xxhash.xxh3_64_hexdigest(labels.tobytes()) == "58bb583ce3b9ca9d"


NOISE_WORDS = [word + ending for word in TICKET_WORDS for ending in ("a", "o", "um", "ix", "el")]


def noise(count):
    words = np.random.default_rng(0).choice(NOISE_WORDS, (count, 6))
    return [{"id": f"noise-{number}", "text": " , ".join(row)} for number, row in enumerate(words)]


def test_noise_gets_few_topics_and_a_warning(caplog):
    assert len(TopicModel(language="en").fit(noise(400)).topics()) <= 6
    assert "hardly clearer than chance" in caplog.text


def test_a_topic_of_noise_is_junk():
    model = TopicModel(5, language="en").fit(articles("garden sailing baking music") + noise(300))
    assert model.topics().filter(pl.col("flags").list.contains("junk"))["id"].to_list() == [
        topic_of(model, "noise")
    ]
