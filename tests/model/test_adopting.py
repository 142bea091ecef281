import json

import numpy as np
import pytest
from planted import SUBJECTS, articles, labels_by_id, topic_of, write_mallet_state

from steadytopics import SteadyTopicsError, TopicModel

ORDER = ["music", "garden", "baking"]
ROWS = articles("garden baking music")
WORDS = [word for subject in ORDER for word in SUBJECTS[subject].split()]
MATRIX = np.kron(np.eye(3), np.ones(12))


def test_adopted_topics_keep_their_numbers_through_an_update():
    model = TopicModel().adopt(MATRIX, [word.upper() for word in WORDS], ROWS)
    changes = model.update(articles("garden space", seed=1))
    assert [topic_of(model, subject) for subject in [*ORDER, "space"]] == [0, 1, 2, 3]
    assert changes.document_stability == 1


@pytest.fixture
def mallet_state(tmp_path):
    write_mallet_state(tmp_path / "state.gz", ROWS, ORDER)
    return tmp_path / "state.gz"


def test_a_mallet_state_brings_its_documents_and_their_labels(mallet_state):
    model = TopicModel().adopt_mallet(mallet_state)
    assert labels_by_id(model) == {f"my {row['id']}": ORDER.index(row["subject"]) for row in ROWS}
    assert model.update(articles("garden baking", seed=1)).document_stability == 1
    assert model.assign(["Violin, piano and Choir."])["topic"][0] == 0


def test_words_that_mallet_dropped_are_no_new_subject(mallet_state):
    model, later = TopicModel().adopt_mallet(mallet_state), articles("garden baking", seed=1)
    for number, row in enumerate(later):
        dropped = ["believe", "example", "course", "possible", "db"] * (number % 3 == 0)
        row["text"] = " ".join([word for word in row["text"].split() if word in WORDS] + dropped)
    assert model.update(later).new_topics == []
    assert not {"believe", "db"} & set(model.vocabulary)


def test_words_that_mallet_keeps_can_join_later(mallet_state):
    model = TopicModel().adopt_mallet(mallet_state)
    later = [f"computer research, {word}" for word in WORDS[:6]]
    model.update(later)
    assert {"computer", "research"} <= set(model.vocabulary)


def test_adopted_topics_keep_their_own_inflections():
    rows = [{**row, "text": f"{row['text']} not violins"} for row in ROWS[::2]] + ROWS[1::2]
    matrix = np.column_stack([MATRIX, [1, 0, 0]])
    assert {"violin", "violins"} <= set(TopicModel().adopt(matrix, [*WORDS, "violins"], rows).vocabulary)


def test_a_mallet_state_can_come_with_the_original_documents(mallet_state):
    model = TopicModel().adopt_mallet(mallet_state, ROWS)
    assert labels_by_id(model) == {row["id"]: ORDER.index(row["subject"]) for row in ROWS}
    assert model.texts([ROWS[0]["id"]]) == [ROWS[0]["text"]]


@pytest.mark.parametrize(
    ("matrix", "words", "message"),
    [
        (MATRIX.T, WORDS, "a row a topic"),
        (-MATRIX, WORDS, "negative"),
        (MATRIX, [f"{word}x" for word in WORDS], "use only 0%"),
    ],
)
def test_a_matrix_that_does_not_fit_is_explained(matrix, words, message):
    with pytest.raises(SteadyTopicsError, match=message):
        TopicModel().adopt(matrix, words, ROWS)


def test_exports_keep_ids_after_a_merge(hobbies):
    hobbies.merge([0, 2])
    assert (
        hobbies.mixtures().columns[1:]
        == hobbies.word_vectors().columns[1:]
        == ["topic_1", "topic_3", "topic_4"]
    )
    inputs = hobbies.pyldavis()
    assert inputs["doc_topic_dists"].argmax(axis=1).tolist() == hobbies.documents()["topic"].to_list()
    np.testing.assert_allclose(inputs["topic_term_dists"].sum(axis=1), 1)


def test_pyldavis_can_draw_a_model_with_many_ended_ids():
    pyldavis = pytest.importorskip("pyLDAvis")
    model = TopicModel(topics=12)
    model.fit(articles(" ".join(SUBJECTS)))
    for _ in range(3):
        model.merge(model.topics()["id"][:3].to_list())
        prepared = pyldavis.prepare(**model.pyldavis(), n_jobs=1, lambda_step=0.5)
        circles = json.loads(prepared.to_json())["mdsDat"]
        drawn = [
            topic for topic, share in zip(circles["topics"], circles["Freq"], strict=True) if share > 1e-6
        ]
        assert drawn == sorted(model.topics()["id"])
