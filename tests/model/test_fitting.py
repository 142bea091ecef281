import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import COMMON, SUBJECTS, articles, labels_by_id, planted_counts, tokens_of, topic_of, word_keys
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.stability.start import find_start

ROWS = articles("garden sailing baking music")


def test_each_subject_gets_a_topic_with_its_own_words(hobbies):
    keywords = dict(hobbies.topics().select("id", "keywords").iter_rows())
    for id, topic in labels_by_id(hobbies).items():
        assert set(" ".join(keywords[topic]).split()) <= set(SUBJECTS[id.split("-")[0]].split())
    assert hobbies.topics()["share"].to_list() == pytest.approx([0.25] * 4, abs=0.02)


@pytest.mark.parametrize("source", [ROWS[::-1], pl.DataFrame(ROWS), pd.DataFrame(ROWS)])
def test_row_order_threads_and_kind_of_input_change_nothing(hobbies, source):
    model = TopicModel(4, threads=3).fit(source)
    assert_frame_equal(model.mixtures().sort("id"), hobbies.mixtures().sort("id"), check_exact=True)
    assert_frame_equal(model.topics(details=True), hobbies.topics(details=True))


def test_documents_without_words_are_kept_and_counted_aloud(caplog):
    with caplog.at_level(logging.INFO, "steadytopics"):
        model = TopicModel(4).fit([*ROWS, {"id": "a", "text": ""}, {"id": "b", "text": "the 1234 of"}])
    assert model.documents().filter(pl.col("topic").is_null())["id"].to_list() == ["a", "b"]
    assert "2 of 162 documents have no usable words" in caplog.text


def test_repeats_and_a_giant_take_no_topic():
    repeats = [{"id": f"copy-{n}", "text": "zebra quartz oboe zebra"} for n in range(300)]
    giant = [{"id": f"giant-{n}", "text": "zebra quartz oboe. " * size} for n, size in enumerate([30_000, 1])]
    model = TopicModel(4).fit(ROWS + repeats + giant)
    assert len({topic_of(model, subject) for subject in ("garden", "sailing", "baking", "music")}) == 4


def test_assigning_agrees_with_the_fit_and_changes_nothing(hobbies, hobbies_path):
    before = hobbies_path.read_bytes()
    assert_frame_equal(hobbies.assign(ROWS), hobbies.documents())
    assert next(iter(hobbies.mixture("Flour, yeast and butter."))) == topic_of(hobbies, "baking")
    assert hobbies.mixture("zzz") == {}
    assert hobbies_path.read_bytes() == before


@pytest.mark.parametrize("topics", ["auto", 1])
@pytest.mark.parametrize("texts", [["tulip"], ["tulip soil", "mast keel"], ["tulip soil"] * 5 + [""]])
def test_the_smallest_collections_work_throughout(texts, topics):
    model = TopicModel(topics).fit(texts)
    assert model.update(["tulip hedge"]).added == 1
    evaluation = model.evaluate()
    assert np.isfinite([evaluation.perplexity, *evaluation.topics.select(pl.col(pl.Float64)).row(0)]).all()
    assert len(model.cluster().documents) == len(texts) + 1


@pytest.mark.parametrize(
    ("topics", "source", "message"),
    [
        (3, [], "no documents"),
        (3, ["the", "of 12"], "No document has a usable word"),
        (500, ROWS, "Ask for at most"),
        (10**9, ROWS, "over the limit"),
        (0, ROWS, "whole number from 1 up, or auto"),
    ],
)
def test_what_cannot_be_fitted_says_why(topics, source, message):
    with pytest.raises(SteadyTopicsError, match=message):
        TopicModel(topics).fit(source)


@pytest.mark.parametrize("planted", [5, 20, 60])
def test_the_chosen_number_of_topics_is_near_the_planted_one(planted):
    counts = planted_counts(planted, 50 * planted, words=1500, alpha=1 / planted)[0]
    assert find_start(tokens_of(counts), word_keys(counts), None).topic_count == pytest.approx(
        planted, rel=0.2
    )


def test_the_default_chooses_and_shows_why():
    model = TopicModel().fit(ROWS)
    assert model.topic_counts().top_k(1, by="score")["topics"][0] == len(model.topics()) == 4


def test_true_topics_evaluate_well(hobbies):
    good = hobbies.evaluate(articles("garden music", seed=5))
    assert good.diversity == 1 and good.perplexity < 30
    assert good.topics["reliability"].min() > 0.95 and good.topics["npmi"].min() > 0.1
    assert hobbies.topics()["flags"].list.len().sum() == 0


def test_junk_duplicate_and_unreliable_topics_are_flagged():
    garden, music = SUBJECTS["garden"].split(), SUBJECTS["music"].split()
    rows = articles("garden music", each=200)
    matrix = [[word in own for word in garden + music + COMMON] for own in (garden, music, music, COMMON)]
    model = TopicModel().adopt(
        np.random.default_rng(0).uniform(1, 1.2, (4, 32)) * matrix, garden + music + COMMON, rows
    )
    model.evaluate()
    flags = model.topics()["flags"].to_list()
    assert flags[0] == [] and "duplicate" in flags[1] + flags[2] and flags[3] == ["junk", "unreliable"]
