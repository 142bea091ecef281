"""Search finds what is written, and what the model counted."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from planted import SubjectEncoder, articles

from steadytopics import SteadyTopicsError, TopicModel
from steadytopics.store import index

TEXTS = {
    "phrase": "The New Deal began in 1933.",
    "apart": "A deal for the new year",
    "cpp": "Templates in C++11 and C++",
    "sharp": "Generics in C# on ASP.NET",
    "vitamin": "Vitamin C, and a fishing net",
    "ligature": "An eﬃcient Café in the Straße®",
    "broken": "An inter-\nnational treaty, well-\nknown abroad",
    "code": "IL-6 caused ORA-00942",
    "book": "यह किताब है",
    "scribe": "यह कातिब है",
    "rail": "ＪＲ東日本は2011年に東京で運休した",
    "comma": "関東、京都へ",
    "emoji": "great👍🏽👎",
    "zero": "before\0after",
}
GRAMMAR = [
    *(f"The invoice {word}{' soil' * n}" for n, word in enumerate(["refund", "refunds", "refunded"] * 3)),
    *(f"{'hull ' * n}{words}" for n, words in enumerate(["not paid", "hasn't been paid", "never paid"] * 2)),
    *(f"{noun} white {house}" for noun in ("tulip", "oven", "mast") for house in ("house", "houses")),
    "It was paid, or not. The house is white. Mice ran.",
    "Two mice, one mouse. Tulips.",
    "A mouse gnawed",
    "gnawing",
]


def fitted(texts, **settings):
    rows = [{"id": id, "text": text} for id, text in texts.items()]
    return TopicModel(2, language="en", **settings).fit([*articles("garden sailing baking", each=15), *rows])


def found(model, query, **filters):
    return model.search(query, **filters)["id"].to_list()


@pytest.fixture(scope="module")
def written():
    return fitted(TEXTS)


@pytest.fixture(scope="module")
def inflected():
    return fitted({text: text for text in GRAMMAR})


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("new deal", "phrase apart"),
        ('"new deal"', "phrase"),
        ("“NEW  deal” 1933", "phrase"),
        ('"deal new"', ""),
        ('"new deal', "phrase apart"),
        ("deal - for", "apart"),
        ("C++", "cpp"),
        ("c#", "sharp"),
        ("C", "vitamin"),
        (".NET", "sharp"),
        ("efficient cafe strasse", "ligature"),
        ('"international treaty" well-known', "broken"),
        ("il-6 00942", "code"),
        ("किताब", "book"),
        ("jr 2011 東京", "rail"),
        ("JR東日本", "rail"),
        ("東京", "rail"),
        ("👍", "emoji"),
        ("after", "zero"),
    ],
)
def test_words_are_found_however_they_are_written(written, query, ids):
    assert found(written, query) == ids.split()


@pytest.mark.parametrize(
    ("query", "part"),
    [("refunding", "refund"), ('"white house"', "white house"), ("#gnawed,", "gnaw"), ("houses", "house")],
)
def test_inflections_are_found(inflected, query, part):
    assert set(found(inflected, query)) == {text for text in GRAMMAR if part in text}


def test_a_negation_is_found_with_or_without_quotes(inflected):
    negated = {text for text in GRAMMAR if text.endswith("paid")}
    assert set(found(inflected, '"not paid"')) == negated
    assert set(found(inflected, "not paid")) == negated | {GRAMMAR[-4]}
    assert set(found(inflected, "hull not paid")) == {text for text in negated if "hull" in text}


def test_lemmas_are_found_even_without_their_dictionary(monkeypatch, tmp_path):
    model = fitted({text: text for text in GRAMMAR}, lemmas=True)
    assert set(found(model, "mice")) == set(found(model, "mouse")) == set(GRAMMAR[-4:-1])
    model.save(tmp_path / "m")
    monkeypatch.setitem(sys.modules, "simplemma", None)
    assert set(found(TopicModel.open(tmp_path / "m"), "mouse")) == set(GRAMMAR[-4:-1])


def test_every_word_finds_the_documents_that_it_was_counted_in():
    model = fitted({text: text for text in GRAMMAR} | TEXTS)
    model.update([{"id": "late", "text": "never paid refunds"}])
    model.remove([GRAMMAR[0]])
    ids, counts = model.documents()["id"], model._version.state.tokens.counts.tocsc()
    assert {"white house", "not paid"} <= set(model.vocabulary)
    for column, word in enumerate(model.vocabulary):
        counted = set(ids[counts[:, [column]].indices])
        assert counted <= set(found(model, f'"{word}"')) <= set(found(model, word))


def test_given_tokens_are_found_whatever_they_are():
    model = TopicModel(1).fit([{"id": "a", "text": [":)", "Good"]}, {"id": "b", "text": [":(", "Good"]}])
    assert found(model, ":) good") == ["a"]


@pytest.mark.parametrize("word", ["comet", "the", "地震", "แผ่นดินไหว", "भूकंप", "404"])
def test_more_uses_rank_higher_in_every_script(word):
    model = fitted({str(uses): f"{word} " * uses + "tulip " * (4 - uses) for uses in (1, 3, 2)})
    assert found(model, word) == ["3", "2", "1"]


def test_inflected_uses_rank_too():
    model = fitted({str(uses): "comets " * uses + "tulip " * (4 - uses) for uses in (1, 3, 2)})
    assert found(model, "comet") == ["3", "2", "1"]


def test_meaning_finds_documents_that_share_no_word_with_the_query():
    model = TopicModel(3, meaning=SubjectEncoder()).fit(articles("garden sailing baking"))
    assert not found(model, "sailing") and not found(model, "?", meaning=True)
    nearest = found(model, "sailing", meaning=True)
    assert len(nearest) == 100 and all(id.startswith("sailing") for id in nearest[:40])
    filtered = found(model, "sailing", meaning=True, where={"subject": "garden"}, since="2020-12-01")
    assert set(filtered) == {"garden-0-11", "garden-0-23", "garden-0-35"}


def test_meaning_needs_an_encoder(hobbies):
    with pytest.raises(SteadyTopicsError, match="fit it with --meaning"):
        hobbies.search("tulip", meaning=True)


@pytest.fixture
def format_1(tmp_path):
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / "format-1.topics", tmp_path))


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.rename(1, "Renamed"),
        lambda model: model.update(["violin 地震"]),
        lambda model: model.remove("empty"),
        lambda model: model.revert(9),
        lambda model: model.prune(),
    ],
)
def test_format_1_gets_the_index_with_its_first_change(format_1, change):
    model, before = TopicModel.open(format_1), format_1.read_bytes()
    assert found(model, '"on the lawn"') == ["late"] and not found(model, "地震")
    assert format_1.read_bytes() == before and not index.is_current(model._file)
    change(model)
    assert index.is_current(model._file) and found(model, '"on the lawn"') == ["late"]
    with closing(sqlite3.connect(format_1)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_change_whose_indexing_fails_changes_nothing(format_1, monkeypatch):
    def fail(_):
        raise SteadyTopicsError("No room.")

    before = format_1.read_bytes()
    monkeypatch.setattr(index, "terms", fail)
    with pytest.raises(SteadyTopicsError, match="No room"):
        TopicModel.open(format_1).update(["violin drum"])
    assert format_1.read_bytes() == before


def test_pruning_erases_the_index_of_a_removed_text(hobbies, hobbies_path):
    hobbies.update([{"id": "secret", "text": "tulip Ｘｙｌｏphagous 8675309"}])
    hobbies.remove("secret")
    assert b"ylophagous" in hobbies_path.read_bytes() and found(hobbies.at(2), "8675309") == ["secret"]
    hobbies.prune()
    assert b"ylophagous" not in hobbies_path.read_bytes() and b"675309" not in hobbies_path.read_bytes()
    assert found(hobbies, "tulip")
