import polars as pl
import pytest
from planted import articles, labels_by_id, topic_of
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel

SUBJECTS = "garden sailing baking music"
MENDS = {
    "merge": lambda model: model.merge([0, 1]),
    "split": lambda model: model.split(0),
    "retire": lambda model: model.retire(0),
    "stop words": lambda model: model.add_stop_words(model.topics()["keywords"][0][:3]),
    "seed words": lambda model: model.add_topic(model.topics()["keywords"][0][:2]),
}


@pytest.mark.parametrize("mend", MENDS)
def test_a_mend_leaves_other_topics_alone_lasts_and_can_be_undone(hobbies, mend):
    before, mixtures = labels_by_id(hobbies), hobbies.mixtures()
    MENDS[mend](hobbies)
    after, ids = labels_by_id(hobbies), hobbies.topics()["id"].to_list()
    untouched = [id for id, topic in before.items() if topic > 1]
    assert all(after[id] == before[id] for id in untouched)
    assert set(after.values()) == set(ids)

    assert not len(hobbies.update(articles(SUBJECTS, seed=1)).moved.filter(pl.col("id").is_in(untouched)))
    assert hobbies.topics()["id"].to_list() == ids
    hobbies.revert(1)
    assert_frame_equal(hobbies.mixtures(), mixtures, check_exact=True)


def test_splitting_a_merge_finds_the_two_subjects_and_old_ids_lead_to_them(hobbies):
    garden, music = topic_of(hobbies, "garden"), topic_of(hobbies, "music")
    assert hobbies.merge([garden, music]).new_topics == hobbies.successors(garden) == [4]
    assert hobbies.split(4).new_topics == hobbies.successors(music) == [5, 6]
    assert {topic_of(hobbies, "garden"), topic_of(hobbies, "music")} == {5, 6}
    with pytest.raises(SteadyTopicsError, match="Topic 4 has become 5, 6"):
        hobbies.rename(4, "Gone")


def test_names_and_stop_words_last_through_updates(hobbies):
    hobbies.rename(2, "Mine", note="Checked")
    hobbies.add_stop_words(["Tulip"])
    hobbies.update(articles(SUBJECTS, seed=1))
    assert hobbies.topics(details=True).select("name", "note").row(2) == ("Mine", "Checked")
    assert not any("tulip" in word for word in hobbies.vocabulary)


@pytest.mark.parametrize("seeds", [{"words": ["comet", "orbit"]}, {"examples": ["space-0-0", "space-0-1"]}])
def test_a_seeded_topic_gathers_a_subject_that_had_none(seeds):
    model = TopicModel(4).fit(articles(SUBJECTS) + articles("space", each=12))
    assert model.add_topic(**seeds).new_topics == [4]
    assert sorted(model.documents(4)["id"]) == sorted(row["id"] for row in articles("space", each=12))


def test_seed_words_at_fit_take_one_of_the_topics():
    model = TopicModel(5).fit(articles(f"{SUBJECTS} space"), seed_words=[["comet", "orbit"]])
    assert (len(model.topics()), topic_of(model, "space")) == (5, 4)
    assert model.topics()["documents"].to_list() == [40] * 5


@pytest.mark.parametrize(
    ("mend", "message"),
    [
        (lambda model: model.merge([1, 1]), "two different topics"),
        (lambda model: model.retire(9), "no topic 9"),
        (lambda model: model.split(0, 100), "too few"),
        (lambda model: model.add_topic(["zzz"]), "none of the words"),
        (lambda model: model.move(["nobody"], 0), "no document 'nobody'"),
        (lambda model: model.remove(model.documents()["id"]), "leave no document"),
        (lambda model: model.update(keep=[1], release=[1]), "both kept and released"),
        (lambda model: model.update(method="best"), "Choose from stable"),
        (lambda model: model.revert(), "no earlier version"),
    ],
)
def test_a_refused_change_says_why_and_makes_no_version(hobbies, mend, message):
    with pytest.raises(SteadyTopicsError, match=message):
        mend(hobbies)
    assert len(hobbies.history()) == 1
