"""Models with embeddings. These run the real default encoder, which is fetched once."""

import pickle
import shutil

import numpy as np
import polars as pl
import pytest
from planted import SUBJECTS, articles, labels_by_id, topic_of
from polars.testing import assert_frame_equal

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.cli.main import app
from steadytopics.model import meaning
from steadytopics.text import encoders

THINGS = {
    "pets": "dog cat puppy kitten hamster rabbit parrot terrier",
    "food": "pizza soup pasta salad burger sandwich curry omelette",
    "cars": "sedan truck van engine gearbox tyre clutch brakes",
}
PHRASES = ["my {}", "the {}", "about a {}", "it is that {}"]
ROWS = [
    {"id": f"{subject}-{thing}-{number}", "text": phrase.format(thing)}
    for subject, things in THINGS.items()
    for thing in things.split()
    for number, phrase in enumerate(PHRASES)
]


@pytest.fixture(autouse=True)
def fresh_process():
    meaning._offered.clear()
    encoders.load_encoder.cache_clear()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("meaning") / "things.topics"
    TopicModel(3, meaning=True, language="en").fit(ROWS).save(path)
    return path


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(
        encoders.load_encoder(encoders.DEFAULT_ENCODER).files.tokenizer.parent, tmp_path / "encoder"
    )


class Counter:
    """An encoder that knows the planted subjects, and remembers what it was asked."""

    def __init__(self, shift=0):
        self.seen, self.shift = [], shift

    def encode(self, texts):
        self.seen += [text for text in texts if text != meaning._PROBE]
        table = [
            [1, *(sum(word in words for word in text.split()) for words in SUBJECTS.values())]
            for text in texts
        ]
        return np.roll(table, self.shift, axis=1)


def test_meaning_groups_texts_that_share_no_word(saved):
    model = TopicModel.load(saved)
    assert len({(id.split("-")[0], topic) for id, topic in labels_by_id(model).items()}) == 3
    unknown = model.assign(["Labrador", "Lasagne", "Carburettor", " "])
    assert unknown["topic"].to_list() == [*(topic_of(model, subject) for subject in THINGS), None]
    assert model.similar(text="Labrador", count=1)["id"][0].startswith("pets")
    assert model.cluster(3).clusters["documents"].to_list() == [32] * 3
    model.update([{"id": "new", "text": "Lasagne"}])
    assert labels_by_id(model)["new"] == topic_of(model, "food")


def test_order_threads_and_batch_change_nothing(saved):
    model = TopicModel(3, meaning=True, language="en", threads=3).fit(ROWS[::-1])
    assert_frame_equal(
        model.mixtures().sort("id"), TopicModel.load(saved).mixtures().sort("id"), check_exact=True
    )
    texts = ["a stray hound", "an old rusty motorbike with a flat battery"]
    assert model.mixtures(texts).row(0) == model.mixtures(texts[:1]).row(0)


def test_reading_needs_no_encoder_and_new_text_says_what_is_missing(saved, monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda _: None)
    model = TopicModel.load(saved)
    assert len(model.similar("pets-dog-0")) and model.split(0).new_topics and len(model.assign(ROWS[:3])) == 3
    with pytest.raises(SteadyTopicsError, match=r"\[meaning\]"):
        model.assign(["Labrador"])


def test_an_encoder_in_a_folder_is_pinned_and_may_move(folder, tmp_path):
    pl.DataFrame(ROWS).write_csv(source := tmp_path / "in.csv")
    path = tmp_path / "m.topics"
    app(
        ["fit", str(source), "--encoder", str(folder), "--language", "en", "--topics", "3", "-o", str(path)],
        standalone_mode=False,
    )
    original = shutil.copytree(folder, tmp_path / "moved")
    with (folder / "tokenizer.json").open("a") as rules:
        rules.write(" ")
    meaning._offered.clear()
    encoders.load_encoder.cache_clear()
    with pytest.raises(SteadyTopicsError, match="has changed"):
        TopicModel.open(path).assign(["Labrador"])
    with pytest.raises(SteadyTopicsError, match="not the encoder of this model"):
        TopicModel.open(path, meaning=folder)
    assert TopicModel.open(path, meaning=original).assign(["Labrador"])["topic"][0] is not None


def test_a_failed_download_and_an_empty_folder_are_errors(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.list_repo_files", offline)
    with pytest.raises(SteadyTopicsError, match="Cannot fetch the encoder some/other"):
        TopicModel(meaning="some/other").fit(ROWS)
    with pytest.raises(SteadyTopicsError, match=r"needs tokenizer\.json"):
        TopicModel(meaning=tmp_path).fit(ROWS)


def test_an_english_encoder_refuses_other_languages(saved):
    german = [
        f"Der Hund ist nicht mit der Katze in den Garten gegangen, weil es {n} Tage regnet" for n in range(40)
    ]
    for attempt in (TopicModel(2, meaning=True).fit, TopicModel.load(saved).update):
        with pytest.raises(SteadyTopicsError, match=r"only English.*multilingual"):
            attempt(german)


def test_an_object_encodes_each_text_once_and_is_asked_for_later(tmp_path):
    rows, more, encoder = articles("garden sailing"), articles("garden", each=3, seed=1), Counter()
    model = TopicModel(2, meaning=encoder).fit([*rows, rows[0] | {"id": "again"}])
    model.update(rows + more)
    model.assign(rows)
    assert sorted(encoder.seen) == sorted(row["text"] for row in rows + more)
    model.save(path := tmp_path / "m.topics")
    sent = pickle.dumps(model)
    meaning._offered.clear()
    with pytest.raises(SteadyTopicsError, match="needs the Counter"):
        TopicModel.open(path).mixture("tulip")
    with pytest.raises(SteadyTopicsError, match="not the encoder"):
        TopicModel.open(path, meaning=Counter(shift=1))
    assert pickle.loads(sent).mixture("tulip") == TopicModel.open(path, meaning=Counter()).mixture("tulip")


def test_own_embeddings_come_from_a_column_a_file_or_an_array(tmp_path):
    rows = articles("garden sailing")
    table = Counter().encode([row["text"] for row in rows])
    np.save(tmp_path / "own.npy", table)
    with_column = [row | {"vector": vector} for row, vector in zip(rows, table.tolist(), strict=True)]
    pl.DataFrame([row | {"vector": str(row["vector"])} for row in with_column]).write_csv(
        tmp_path / "own.csv"
    )
    ways = [
        (rows, table),
        (rows, tmp_path / "own.npy"),
        (with_column, "vector"),
        (tmp_path / "own.csv", "vector"),
    ]
    first, *others = (TopicModel(2).fit(source, embeddings=embeddings) for source, embeddings in ways)
    for model in others:
        assert_frame_equal(model.mixtures(), first.mixtures(), check_exact=True)
    assert "vector" not in model.metadata_columns()["column"]
    assert model.update([with_column[0] | {"id": "new", "text": "zzz"}]).unassigned == 0

    for embeddings, message in [
        (None, "needs them too"),
        (table[:2], "2 rows for 1"),
        (table[:1, :3], "3 dimensions"),
        ([[np.nan]], "finite"),
    ]:
        with pytest.raises(SteadyTopicsError, match=message):
            first.update(["tulip soil"], embeddings=embeddings)


def test_removing_and_pruning_erases_an_embedding(saved, tmp_path):
    model = TopicModel.open(path := shutil.copy(saved, tmp_path / "m.topics"))
    embeddings = model._version.state.tokens.embeddings
    model.remove(ROWS[5]["id"])
    model.prune()
    assert [embeddings[row].tobytes() in path.read_bytes() for row in (4, 5)] == [True, False]
    np.testing.assert_array_equal(
        TopicModel.open(path)._version.state.tokens.embeddings, np.delete(embeddings, 5, 0)
    )
