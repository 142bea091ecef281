"""Which document is this? Each test is a way in which people's exports follow one another."""

import json
import pickle
import random

import polars as pl
import pytest
from planted import SUBJECTS, articles, labels_by_id, topic_of

from steadytopics import Question, SteadyTopicsError, TopicModel

OLD = "garden sailing baking music"
STOCK = ["tulip soil", "mast keel", "flour oven", "violin chord"]


def month(number, *columns, each=8, stock=6):
    """Different people's answers, some of them word for word what others say in any month."""
    texts = [row["text"] for row in articles(OLD, each, seed=number)] + (STOCK * stock)[:stock]
    rows = [
        {"text": text, "id": str(n), "who": f"p{number}-{n}", "date": f"2024-{number:02}-{1 + n % 3:02}"}
        | {"status": "open", "wave": f"wave {number}"}
        for n, text in enumerate(texts)
    ]
    return [{name: row[name] for name in ("text", *columns)} for row in rows]


def contents(model):
    rows = model.documents(details=True)
    cells = [json.loads(metadata or "{}") for metadata in rows["metadata"]]
    return {
        id: own | {"text": text}
        for id, own, text in zip(rows["id"], cells, model.texts(rows["id"]), strict=True)
    }


def counts(changes):
    return changes.added, changes.replaced, changes.corrected, changes.removed


# With ids


def test_ids_that_start_again_get_a_question_and_the_answer_is_remembered():
    model = TopicModel(4).fit(month(1, "id"))
    with pytest.raises(Question, match=r"38 ids.*32 with an unrelated text, 6 with the same") as asked:
        model.update(month(2, "id"))
    question = pickle.loads(pickle.dumps(asked.value))
    assert "--known-ids add|replace" in str(question) and "--" not in question.problem and model.version == 1
    assert counts(model.update(month(2, "id"), known_ids="replace", dry_run=True)) == (0, 32, 0, 0)
    assert counts(model.update(month(2, "id"), **{question.option: "add"})) == (38, 0, 0, 0)
    assert counts(model.update(month(3, "id") + month(4, "id"))) == (76, 0, 0, 0)
    assert contents(model)["5~2"] == month(2, "id")[5]
    assert model.update(month(2, "id")).after == model.update(month(1, "id")).after == 3

    edited = month(2, "id")
    edited[5]["text"] += " and more"
    assert counts(model.update(edited)) == (0, 1, 0, 0)
    assert contents(model)["5~2"] == edited[5]
    assert model.remove("5").removed == 1
    with pytest.raises(SteadyTopicsError, match="no document '5'"):
        model.remove("5")


def test_a_template_does_not_make_other_texts_edits():
    def tickets(number):
        greeting = (
            "Dear team, I write to you once again concerning my account, and hope to hear from you soon. "
        )
        return [row | {"text": greeting * 2 + row["text"][:60]} for row in month(number, "id", stock=0)]

    with pytest.raises(Question, match="32 with an unrelated"):
        TopicModel(4).fit(tickets(1)).update(tickets(2))


def test_edited_texts_replace_unasked():
    model = TopicModel(4).fit(rows := month(1, "id"))
    edits = [str.upper, lambda text: f"{text}. Solved.", lambda text: text[1:], lambda text: text[:-2] + "xx"]
    edited = [row | {"text": edits[n % 4](row["text"])} for n, row in enumerate(rows)]
    assert counts(model.update(edited)) == (0, 38, 0, 0)


@pytest.mark.parametrize("row", [{"text": ""}, {"text": SUBJECTS["space"], "date": "2030-01-01"}])
def test_one_known_id_is_asked_about_if_it_is_blank_or_of_another_day(hobbies, row):
    with pytest.raises(Question, match="1 id"):
        hobbies.update([row | {"id": "garden-0-0"}])


def test_files_of_the_same_name_in_another_folder(tmp_path):
    for name, rows in {"jan": month(1), "feb": month(2)[:1]}.items():
        (tmp_path / name).mkdir()
        for number, row in enumerate(rows):
            (tmp_path / name / f"{number}.txt").write_text(row["text"])
    with pytest.raises(Question, match=r"0\.txt"):
        TopicModel(4).fit(tmp_path / "jan").update(tmp_path / "feb")


def test_whole_numbers_are_the_same_ids_however_they_are_written():
    rows = month(1, "id")
    floats = [row | {"id": f"{row['id']}.0"} for row in rows]
    for first, second in ((rows, floats), (floats, rows)):
        model = TopicModel(4).fit(first)
        assert model.update(second).after == 1 and model.documents()["id"][7] == "7"


def test_known_texts_under_new_ids_get_a_question():
    model = TopicModel(4).fit(month(1, "id"))
    again = [row | {"id": f"T{n}"} for n, row in enumerate(month(1) + month(2, stock=0))]
    with pytest.raises(Question, match="texts of 32 of the 70") as asked:
        model.update(again)
    assert list(asked.value.choices) == ["skip", "add"]
    assert model.update(again, known_texts="add", dry_run=True).added == 70
    assert model.update(again, known_texts="skip").added == 32
    assert model.update(again).after == 2
    assert model.remove("T3").removed == 1 and "3" not in contents(model)


def test_a_wrong_answer_is_refused(hobbies):
    with pytest.raises(SteadyTopicsError, match="Give add or replace"):
        hobbies.update(["tulip"], known_ids="yes")


# Without ids

COLUMNS = [(), ("status",), ("date", "status"), ("who", "status"), ("wave",), ("date", "who", "status")]


@pytest.mark.parametrize("columns", COLUMNS, ids="+".join)
def test_a_separate_month_adds_every_row_and_the_same_file_twice_adds_none(columns):
    model = TopicModel(4).fit(month(1, *columns))
    assert counts(model.update(month(2, *columns))) == (38, 0, 0, 0)
    assert [model.update(month(number, *columns)[::-1]).after for number in (1, 2)] == [2, 2]


@pytest.mark.parametrize("columns", COLUMNS, ids="+".join)
def test_a_growing_export_adds_only_its_new_rows(columns):
    model = TopicModel(4).fit(rows := month(1, *columns))
    closed = 19 if "status" in columns else 0
    grown = (
        [row | {"status": "closed"} for row in rows[38 - closed :]] + rows[: 38 - closed] + month(2, *columns)
    )
    random.Random(0).shuffle(grown)
    assert model.update(grown).added == 38
    expected = [sorted((name, cell) for name, cell in row.items() if name != "date") for row in grown]
    assert sorted(sorted(row.items()) for row in contents(model).values()) == sorted(expected)


@pytest.mark.parametrize("columns", COLUMNS[2:], ids="+".join)
def test_stock_answers_alone_are_told_apart_by_their_other_columns(columns):
    first, second, third = (month(number, *columns, each=0, stock=20) for number in (1, 2, 3))
    first.append(first[0] | {"text": "tulip mast oven"})
    model = TopicModel(2).fit(first)
    assert model.update(second).added == 20
    assert model.update(second).added == 0
    assert model.update(first + second + third).added == 20


def test_a_rolling_export_does_not_give_one_persons_answer_to_another():
    first, second = (month(number, "who") for number in (1, 2))
    assert counts(TopicModel(4).fit(first).update(first[16:32] + second)) == (38, 0, 0, 0)


def test_known_texts_that_all_have_other_dates_get_a_question():
    model = TopicModel(4).fit(rows := month(1, "date"))
    with pytest.raises(Question, match="other ids or dates"):
        model.update([row | {"date": "2025-01-01"} for row in rows])
    others = [row | {"id": f"T{n}", "date": "2025-01-01"} for n, row in enumerate(rows)]
    assert model.update(others, dry_run=True).added == 38
    assert counts(model.update([rows[0] | {"date": "2025-01-01"}, *rows[1:]])) == (0, 0, 1, 0)


# Corrections, passages and removals


def test_corrections_are_applied_counted_and_undone(hobbies, hobbies_path):
    rows, labels = articles(OLD), labels_by_id(hobbies)
    rows[0]["title"], rows[1]["date"], rows[2]["subject"], rows[3]["subject"] = (
        "Zymurgy",
        "1999-01-01",
        "x",
        None,
    )
    changes = hobbies.update(rows)
    assert counts(changes) == (0, 0, 4, 0) and "4 documents corrected" in str(changes)
    found = TopicModel.open(hobbies_path).lookup([row["id"] for row in rows[:4]])
    assert (found["title"][0], found["date"][1].year) == ("Zymurgy", 1999)
    assert found["metadata"].to_list()[2:] == ['{"subject":"x"}', None]
    assert labels_by_id(hobbies) == labels and hobbies.search("zymurgy")["id"].to_list() == [rows[0]["id"]]
    assert hobbies.update([{"id": row["id"], "text": row["text"]} for row in rows]).after == 2
    hobbies.revert()
    assert not len(hobbies.search("zymurgy"))
    hobbies.prune()
    assert b"zymurgy" not in hobbies_path.read_bytes().lower()


def test_ids_with_a_hash_sign_are_not_passages():
    rows = [row | {"id": f"repo#{n}"} for n, row in enumerate(articles(OLD, each=8), 1)]
    model = TopicModel(4).fit(rows, passage_words=100)
    assert counts(model.update([{"id": "repo#9999", "text": "tulip"}])) == (1, 0, 0, 0)
    assert counts(model.update([{"id": "repo", "text": "tulip soil. " * 100}])) == (2, 0, 0, 0)
    assert model.remove("repo").removed == 2 and model.document_count == 33


def test_a_passage_length_given_to_an_update_is_remembered(hobbies):
    long = [{"id": subject, "text": f"{SUBJECTS[subject]}. " * 6} for subject in ("garden", "music")]
    assert hobbies.update(long[:1], passage_words=24).added == 3
    assert hobbies.update(long).added == 3
    assert hobbies.remove(["garden", "music#2"]).removed == 4
    assert hobbies.update(long).added == 0
    assert hobbies.update(long, restore=True).added == 4


def test_removing_or_editing_a_row_takes_its_repeats_too(hobbies, hobbies_path):
    hobbies.update([{"id": "1", "text": "tulip xylophagous"}, {"id": "2", "text": "tulip zymurgy"}] * 2)
    assert counts(hobbies.update([{"id": "2", "text": "tulip [redacted]"}])) == (0, 1, 0, 1)
    assert hobbies.remove("1").removed == 2
    hobbies.prune()
    assert b"xylophagous" not in hobbies_path.read_bytes() and b"zymurgy" not in hobbies_path.read_bytes()


@pytest.mark.parametrize("columns", [("id",), (), ("who",), ("date", "who")], ids="+".join)
def test_a_removed_document_stays_out_unless_asked_for(columns, caplog):
    model = TopicModel(4).fit(rows := month(1, *columns))
    ids = model.documents()["id"]
    model.remove([ids[0], ids[32]]), model.prune()
    assert model.update(rows).added == 0 and "Left out 2 documents" in caplog.text
    if "id" not in columns:  # Someone else may say the same.
        assert model.update(month(2, *columns), dry_run=True).added == 38
    assert model.update(rows, restore=True).added == 2
    assert not model._version.requests.removed


def test_a_removed_document_stays_out_under_a_new_id():
    model = TopicModel(4).fit(month(1, "id"))
    model.remove("3")
    again = [row | {"id": f"T{n}"} for n, row in enumerate(month(1))]
    assert model.update(again, known_texts="skip").added == model.update(again).added == 0


def test_a_replaced_document_counts_as_kept_or_moved(hobbies, hobbies_path):
    changes = hobbies.update([{"id": "garden-0-0", "text": SUBJECTS["music"]}])
    assert changes.moved.select("id", "to").rows() == [("garden-0-0", topic_of(hobbies, "music"))]
    assert (changes.compared, changes.document_stability) == (160, 159 / 160)
    assert TopicModel.open(hobbies_path).diff().to_dict() == changes.to_dict()


def test_there_is_no_percentage_of_nothing(hobbies):
    changes = hobbies.compare(TopicModel(4).fit(articles(OLD, seed=1)))
    assert changes.document_stability is changes.token_stability is changes.representative_stability is None
    assert str(changes).count("%") == 1


def test_an_empty_input_is_called_empty(hobbies, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n"), (tmp_path / "b.csv").touch()
    for source in (tmp_path / "a.csv", tmp_path / "b.csv", [], pl.DataFrame({"text": []})):
        with pytest.raises(SteadyTopicsError, match="empty"):
            hobbies.update(source)
