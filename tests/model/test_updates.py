import polars as pl
import pytest
from planted import SUBJECTS, articles, labels_by_id, topic_of
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel

OLD = "garden sailing baking music"
MORE = articles(OLD, seed=1, year=2021)


def test_more_of_the_same_adds_no_topic_and_moves_nothing(hobbies):
    before = labels_by_id(hobbies)
    changes = hobbies.update(MORE)
    assert (changes.added, changes.new_topics, changes.document_stability) == (160, [], 1)
    assert before.items() <= labels_by_id(hobbies).items()


def test_new_subjects_become_topics_with_new_ids(hobbies):
    changes = hobbies.update(articles(f"{OLD} space chess", seed=1))
    assert changes.new_topics == sorted([topic_of(hobbies, "space"), topic_of(hobbies, "chess")]) == [4, 5]
    assert changes.document_stability == 1 and changes.new_words >= 24
    assert changes.perplexity_after < changes.perplexity_before
    assert hobbies.topics()["documents"].to_list() == [80] * 4 + [40] * 2
    assert "New topics:" in str(changes)


def test_a_subject_that_trickles_in_is_found():
    model = TopicModel(4).fit(articles(OLD, each=100))
    for seed in range(1, 9):
        model.update(articles("space garden", each=3, seed=seed))
    assert [topic for id, topic in labels_by_id(model).items() if id.startswith("space")][-12:] == [4] * 12
    assert len(model.topics()) == 5


def test_the_number_of_new_topics_can_be_set(hobbies):
    new = articles("space chess", seed=1)
    found = [hobbies.update(new, new_topics=count, dry_run=True).new_topics for count in (0, 1, 2)]
    assert found == [[], [4], [4, 5]]


def test_a_topic_that_changes_its_meaning_is_flagged_until_it_is_named(hobbies):
    garden = topic_of(hobbies, "garden")
    drifting = [
        row | {"text": f"tulip soil rose {row['text']}"} for row in articles("space", each=200, seed=1)
    ]
    changes = hobbies.update(drifting, new_topics=0)
    assert changes.topics.filter("drifted")["id"].to_list() == [garden]
    hobbies.rename(garden, "Space")
    assert "drifted" not in hobbies.topics()["flags"].explode()


def test_a_rare_word_joins_once_it_has_been_seen_often_enough(hobbies):
    hobbies.update(["tulip soil marigold"])
    assert "marigold" not in hobbies.vocabulary
    hobbies.update(["marigold hedge lawn"])
    assert next(iter(hobbies.mixture("marigold"))) == topic_of(hobbies, "garden")


def test_adding_the_same_documents_again_changes_nothing(hobbies):
    assert str(hobbies.update(articles(OLD))) == "Nothing changed. The model is at version 1."
    assert len(hobbies.history()) == 1


def test_a_known_id_with_new_text_is_replaced(hobbies):
    changes = hobbies.update([{"id": "garden-0-0", "text": SUBJECTS["music"]}])
    assert (changes.added, changes.replaced, hobbies.document_count) == (0, 1, 160)
    assert labels_by_id(hobbies)["garden-0-0"] == topic_of(hobbies, "music")
    assert hobbies.texts(["garden-0-0"]) == [SUBJECTS["music"]]


def test_passages_are_replaced_and_removed_with_their_document():
    long = [{"id": subject, "text": f"{words.capitalize()}. " * 4} for subject, words in SUBJECTS.items()]
    model = TopicModel(3).fit(long, passage_words=12)
    model.move(["garden#4"], 0)
    model.update(
        [
            {"id": "garden", "text": f"{SUBJECTS['garden'].capitalize()}. " * 2},
            {"id": "chess", "text": "rook"},
        ]
    )
    model.remove(["music", "space", "baking", "sailing#1"])
    assert sorted(model.documents()["id"]) == [
        "chess",
        "garden#1",
        "garden#2",
        "sailing#2",
        "sailing#3",
        "sailing#4",
    ]


def test_a_recorded_difference_equals_a_measured_one(hobbies, hobbies_path):
    hobbies.update([*articles("space", seed=1), {"id": "garden-0-0", "text": "comet"}])
    measured = hobbies.retire(0)
    assert len(measured.moved) and TopicModel.open(hobbies_path).diff().to_dict() == measured.to_dict()
    assert hobbies.diff(1, 3).replaced == 1


def test_a_dry_run_shows_the_update_and_leaves_the_file_alone(hobbies, hobbies_path):
    new, before = articles("space garden", seed=1), hobbies_path.read_bytes()
    preview = hobbies.update(new, dry_run=True)
    assert hobbies_path.read_bytes() == before
    assert preview.to_dict() == hobbies.update(new).to_dict() == hobbies.diff().to_dict()


def test_retraining_makes_a_version_with_the_same_labels(hobbies):
    changes = hobbies.update()
    assert changes.document_stability == 1 > changes.token_stability
    assert hobbies.history()["action"].to_list() == ["fit", "retrain"]


def test_the_order_of_new_rows_does_not_matter(hobbies_path):
    new = articles("space garden", seed=1)
    models = [TopicModel.load(hobbies_path) for _ in range(2)]
    models[0].update(new), models[1].update(new[::-1])
    assert_frame_equal(*(model.mixtures().sort("id") for model in models), check_exact=True)


@pytest.mark.parametrize("method", ["stable", "ntmu", "standard"])
def test_links_and_moves_hold_in_later_updates(hobbies, method):
    hobbies.move(["garden-0-0"], music := topic_of(hobbies, "music"))
    hobbies.link(must_link=[("baking-0-0", "sailing-0-0")], cannot_link=[("music-0-1", "music-0-2")])
    hobbies.update(MORE, method=method)
    labels = labels_by_id(hobbies)
    assert labels["garden-0-0"] == music
    assert labels["baking-0-0"] == labels["sailing-0-0"]
    assert labels["music-0-1"] != labels["music-0-2"]


def test_contradictions_are_named_and_change_nothing(hobbies):
    a, b, c = "garden-0-0", "baking-0-0", "music-0-0"
    with pytest.raises(SteadyTopicsError, match=f"'{a}' and '{c}' are cannot-linked, but must-links"):
        hobbies.update(MORE, must_link=[(a, b), (b, c)], cannot_link=[(a, c)])
    hobbies.move([a], 0), hobbies.move([b], 1)
    with pytest.raises(SteadyTopicsError, match=f"'{b}' and '{a}' are moved to different topics"):
        hobbies.link([(a, b)])
    assert (hobbies.version, hobbies.document_count) == (3, 160)


def test_reverting_is_exact_and_never_frees_an_id(hobbies):
    before = hobbies.mixtures(), hobbies.topics(details=True)
    assert hobbies.update(articles("space", seed=1)).new_topics == [4]
    hobbies.revert(1)
    assert_frame_equal(hobbies.mixtures(), before[0], check_exact=True)
    assert_frame_equal(hobbies.topics(details=True), before[1])
    assert not len(hobbies.search("comet"))
    assert hobbies.update(articles("chess", seed=1)).new_topics == [5]


def test_pruning_leaves_no_trace_of_removed_text(hobbies, hobbies_path):
    secret = [{"id": f"ticket-{n}", "text": f"tulip xylophagous zymurgy {'soil ' * n}"} for n in range(3)]
    hobbies.update(secret)
    hobbies.rename(0, "Kept")
    hobbies.remove([row["id"] for row in secret])
    assert b"xylophagous" in hobbies_path.read_bytes()
    assert hobbies.prune() == 3
    assert b"xylophagous" not in hobbies_path.read_bytes()
    reopened = TopicModel.open(hobbies_path)
    assert "zymurgy" not in reopened.vocabulary
    assert (reopened.topics()["name"][0], reopened.document_count) == ("Kept", 160)


def test_unrelated_models_are_aligned_before_they_are_compared(hobbies):
    other = TopicModel(5, seed=1).fit(articles("space", each=60) + articles(OLD))
    changes = hobbies.compare(other)
    assert (changes.document_stability, changes.added) == (1, 60)
    assert changes.keyword_stability > 0.8
    assert changes.topics.filter(pl.col("status") == "new")["documents"].to_list() == [60]


def test_a_signature_that_first_comes_in_an_update_is_no_new_subject(hobbies):
    signature = ". Subscribe to our weekly newsletter. Copyright Acme Publishing, reproduction prohibited."
    rows = articles("garden sailing baking music", each=15, seed=1)
    for row in rows[::3]:
        row["text"] += signature
    assert hobbies.update(rows).new_topics == []
    assert "newsletter" not in hobbies.vocabulary
