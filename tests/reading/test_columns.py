"""Headers of several rows, and the choice of the text among many columns."""

import json

import pandas as pd
import polars as pl
import pytest
from reading.saving import read, save, texts_of

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.documents import Reading, read_documents

ANSWERS = [
    f"The {thing} could be a good deal better" for thing in ("bus", "soup", "lamp", "gym", "desk", "tea")
]
QUESTION = "Please tell us what we should improve on campus."
IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 3)


def rows(pattern):
    return "".join(pattern.format(number, answer) + "\n" for number, answer in enumerate(ANSWERS, 1))


@pytest.mark.parametrize(
    ("header", "row", "text", "metadata"),
    [
        (f"V1,Q1,Q2\nResponse,Visits,{QUESTION}\n{IMPORT_IDS}", "R{0},x,{1}", "Q2", {"V1": "R1", "Q1": "x"}),
        (f"EndDate,Q2\nEnd Date,{QUESTION}", "2025-03-0{0},{1}", "Q2", {"EndDate": "2025-03-01"}),
        (f"A,B,C,Q2\nAge,Visits,Stars,{QUESTION}", "{0},2,3,{1}", "Q2", {"A": "1", "B": "2", "C": "3"}),
        ("Scores,Scores,,Words\nA,B,C,Q2", "{0},2,3,{1}", "Q2", {"A": "1", "B": "2", "C": "3"}),
        (f"{QUESTION},Who\nOpen-Ended Response,", "{1},{0}", QUESTION, {"Who": "1"}),
        (
            f"Spring survey\nWho,{QUESTION},Used,,,,,,\n,,Bus,Gym,Pool,Bar,Shop,Lab,Hall",
            "{0},{1},Bus,,,,,,Hall",
            QUESTION,
            {"Who": "1", "Used: Bus": "Bus", "Used: Hall": "Hall"},
        ),
    ],
    ids=["Qualtrics", "Qualtrics workbook", "codes and labels", "groups", "SurveyMonkey", "merged cells"],
)
def test_headers_of_several_rows(tmp_path, header, row, text, metadata):
    documents = read(tmp_path, "a.csv", f"{header}\n{rows(row)}")
    assert (texts_of(documents), documents.reading.text) == (ANSWERS, text)
    assert json.loads(documents.catalog["metadata"][0]) == metadata


@pytest.mark.parametrize("first", ["n/a,none,Fine", ",,Fine", "n/a,n/a,Fine", "x7,3,Fine"])
def test_an_odd_first_answer_is_no_header(tmp_path, first):
    assert texts_of(read(tmp_path, "a.csv", f"age,stars,text\n{first}\n{rows('{0},4,{1}')}")) == [
        "Fine",
        *ANSWERS,
    ]


def chosen(**columns):
    records = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return read_documents(records).reading.text


def test_references_are_not_prose():
    references = [f"Orlo, A., On the history of places ({1990 + n}) Annals, pp. 4; " * 30 for n in range(6)]
    assert chosen(Abstract=ANSWERS, References=references) == "Abstract"


def test_sparse_prose():
    sparse = [ANSWERS[0] * 20, ANSWERS[1] * 20, *[None] * 4]
    with pytest.raises(SteadyTopicsError, match="one of: 'Comment', 'Summary'"):
        chosen(Summary=ANSWERS, Comment=sparse)
    assert chosen(Description=[answer * 5 for answer in ANSWERS], Comment=sparse) == "Description"
    names, choices = [f"Ann {letter}" for letter in "ABCDEF"], ["Neither agree nor disagree with it"] * 6
    assert chosen(Name=names, Q1=choices, Q2=[ANSWERS[0] * 2, ANSWERS[1] * 2, *[None] * 4]) == "Q2"


TICKET = {"Title": "Soup", "Body": "It was cold", "Why, then?": "Late", "titlebody": "x", "Blank": None}


@pytest.mark.parametrize(
    ("wanted", "text", "remembered"),
    [
        ("title, body", "Soup\n\nIt was cold", "Title,Body"),
        ("Why, then?", "Late", "Why, then?"),
        ("Blank,Why, then?,Body", "Late\n\nIt was cold", "Blank,Why, then?,Body"),
    ],
)
def test_several_text_columns(wanted, text, remembered):
    documents = read_documents([dict(TICKET)], Reading(text=wanted))
    assert (texts_of(documents), documents.reading.text) == ([text], remembered)
    assert documents.catalog["title"][0] == "Soup"
    assert texts_of(read_documents([dict(TICKET)], remembered=documents.reading)) == [text]


def test_a_name_with_a_comma_wins_and_a_missing_one_is_named():
    assert texts_of(read_documents([{"a": "1", "b": "2", "a,b": "3"}], Reading(text="a,b"))) == ["3"]
    with pytest.raises(SteadyTopicsError, match="no column 'c'"):
        read_documents([{"a": "1", "b": "2"}], Reading(text="a,c"))


REMEMBERED = Reading(text="Subject,Body", id="Key")


def test_a_remembered_column_that_is_missing_is_an_error():
    def joined(record, **asked):
        return read_documents([record], Reading(**asked), remembered=REMEMBERED, joining=True)

    with pytest.raises(SteadyTopicsError, match=r"no column 'Body'.*--text one of: 'key', 'Subject', 'text'"):
        joined({"key": 1, "Subject": "a", "text": "b"})
    assert texts_of(joined({"key": 1, "text": "b"}, text="text")) == ["b"]
    renamed = {"id": 1, "Subject": "a", "Body": "b"}
    with pytest.raises(SteadyTopicsError, match=r"no column 'Key'.*--id one of: 'id'"):
        joined(renamed)
    assert [joined(renamed, id=name).reading.id for name in ("id", "")] == ["id", ""]
    assert texts_of(read_documents([renamed], remembered=REMEMBERED)) == ["a\n\nb"]  # As `assign` reads.


def test_bare_texts_need_no_columns(tmp_path):
    save(tmp_path, {"a.txt": "Rain"})
    for source in (
        ["Rain"],
        iter(["Rain"]),
        pl.Series(["Rain"]),
        pd.Series(["Rain"]),
        tmp_path,
        tmp_path / "a.txt",
    ):
        assert texts_of(read_documents(source, remembered=REMEMBERED, joining=True)) == ["Rain"]


def test_a_model_of_bare_texts_takes_a_table(tmp_path):
    for source in (save(tmp_path, {"a.txt": "Rain"}), tmp_path / "a.txt"):
        remembered = read_documents(source).reading
        assert texts_of(read_documents([{"text": "Sun"}], remembered=remembered, joining=True)) == ["Sun"]
