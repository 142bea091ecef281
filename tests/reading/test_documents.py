"""Sources in Python, the choice of columns, ids, dates and passages."""

import json
import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import catalog, spool
from steadytopics.reading.documents import Reading, fingerprint, read_documents

TEXTS = ["Rain fell all day", None, "Sun came out"]
PROSE = "Some words that run on for long enough to be the text of a document"


def texts_of(documents):
    return [text for batch in documents.texts() for text in batch]


def dates_of(values, remembered=None, **reading):
    records = [{"text": str(row), "date": value} for row, value in enumerate(values)]
    return read_documents(records, Reading(**reading), remembered=remembered).catalog["date"].to_list()


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        pl.Series,
        pd.Series,
        lambda texts: np.array([text or "" for text in texts]),
        lambda texts: [{"text": text} for text in texts],
        lambda texts: pl.DataFrame({"body": texts, "stars": [1, 2, 3]}),
        lambda texts: pl.LazyFrame({"Text": texts}),
        lambda texts: pd.DataFrame({0: texts}),
    ],
)
def test_sources_in_python(make):
    documents = read_documents(make(TEXTS))
    assert texts_of(documents) == [text or "" for text in TEXTS]
    assert documents.catalog["fingerprint"].to_list() == [fingerprint(text or "") for text in TEXTS]


def test_pandas_index_and_types():
    frame = pd.DataFrame(
        {
            "text": ["a", "b"],
            "date": pd.to_datetime(["2024-01-02 03:00+02:00", None]),
            "stars": [4.5, np.nan],
        },
        index=pd.Index([7.0, 8.0], name="id"),
    )
    assert read_documents(frame).catalog.select("id", "date", "metadata").rows() == [
        ("7", datetime(2024, 1, 2, 1), '{"stars":4.5}'),
        ("8", None, None),
    ]


@pytest.mark.parametrize(
    "source", ["a text, not a path", "nwes.csv", ["nwes.csv"], ["tests/nwes"], "x" * 5000]
)
def test_a_mistyped_path_is_an_error(source, tmp_path, monkeypatch):
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SteadyTopicsError, match="No file or folder"):
        read_documents(source)


@pytest.mark.parametrize("text", ["N/A", "see notes.txt", "https://example.org/a.html", ".", "tests"])
def test_texts_that_resemble_paths(text):
    assert texts_of(read_documents([text])) == [text]


@pytest.mark.parametrize("source", [7, {"text": "a"}, [b"bytes"], [[1, 2]], np.ones((2, 2))])
def test_other_sources_are_refused(source):
    with pytest.raises(SteadyTopicsError, match="Pass "):
        read_documents(source)


@pytest.mark.parametrize(
    ("record", "chosen"),
    [
        ({"TEXT": "a", "notes": PROSE}, Reading("TEXT")),
        (
            {"Doc ID": 1, "Created_At": 1999, "who": "Ann Lee", "said": PROSE},
            Reading("said", "Doc ID", "Created_At"),
        ),
        ({"link": "https://example.org/" + "x" * 200, "post": "a few words"}, Reading("post")),
        ({"abstract": PROSE, "authors": PROSE, "title": PROSE}, Reading("abstract", title="title")),
        ({"headline": PROSE, "customer_id": 4}, Reading("headline")),
    ],
)
def test_clear_columns_are_chosen(record, chosen):
    assert read_documents([record]).reading == chosen


def test_unclear_and_missing_columns_are_asked_about():
    records = [{"pros": PROSE, "cons": PROSE}]
    with pytest.raises(SteadyTopicsError, match="--text one of: 'pros', 'cons'"):
        read_documents(records)
    with pytest.raises(SteadyTopicsError, match=r"no column 'key'.*--id one of: 'pros', 'cons'"):
        read_documents(records, Reading(text="CONS", id="key"))


def test_remembered_columns_come_before_usual_ones():
    remembered = Reading(text="cons", id="key")
    assert texts_of(read_documents([{"text": "a", "cons": "b"}], remembered=remembered)) == ["b"]
    assert texts_of(read_documents(["a"], remembered=remembered)) == ["a"]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["a", "b b", ""]), st.integers(0, 2)), min_size=1), st.randoms())
def test_content_ids_are_distinct_and_ignore_row_order(rows, random):
    def read(rows):
        return read_documents([{"text": text, "stars": stars} for text, stars in rows]).catalog.sort("id")

    assert read(rows)["id"].n_unique() == len(rows)
    assert read(rows).equals(read(random.sample(rows, len(rows))))


def test_one_id_on_two_texts(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,text\n1,rain\n1,rain\n,fog\n")
    assert read_documents(path).catalog["id"].to_list() == ["1", "1~2", f"{fingerprint('fog'):016x}"]
    path.write_text("id,text\n1,rain\n2,fog\n1,sun\n")
    with pytest.raises(SteadyTopicsError, match=r"'1' is on two different texts .*line 2 and .*line 4"):
        read_documents(path)
    without = read_documents(path, Reading(id=""))
    assert json.loads(without.catalog["metadata"][2]) == {"id": "1"}
    assert read_documents(path, remembered=without.reading).catalog.equals(without.catalog)


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-25", "2024/3/25", "20240325", "2024-03-25T02:00:00+02:00", "2024年3月25日"),
        *("25/03/2024", "3/25/24", "25.03.2024 00:00", "25 March 2024", "Mar 25, 2024 12:00 AM"),
        *("Mon, 25 Mar 2024 01:00:00 +0100", 1711324800, 1711324800000, 45376.0, datetime(2024, 3, 25)),
    ],
)
def test_date_spellings(written):
    assert dates_of([written]) == [datetime(2024, 3, 25)]


def test_day_and_month_are_never_guessed():
    february, january = datetime(2024, 2, 1), datetime(2024, 1, 2)
    assert dates_of(["01/02/2024", "13/02/2024"])[0] == february
    assert dates_of(["01/02/2024", "02/13/2024"])[0] == january
    assert dates_of(["01/02/2024 00:00", "02/13/2024"], date_format="%d/%m/%Y") == [february, None]
    assert dates_of(["1.2.24"], remembered=Reading(date_format="%d/%m/%Y")) == [february]
    for values in (["01/02/2024"], ["01 02 2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]):
        with pytest.raises(SteadyTopicsError, match=r"row 0.*day first or month first"):
            dates_of(values, date="date")


def test_unreadable_dates_are_reported_and_kept(caplog):
    rows = read_documents([{"text": "a", "date": 1999}, {"text": "b", "date": "soon"}]).catalog
    assert rows.select("date", "metadata").rows() == [(datetime(1999, 1, 1), None), (None, '{"date":"soon"}')]
    assert "'soon'" in caplog.text
    with pytest.raises(SteadyTopicsError, match="Cannot read dates such as 'soon'"):
        dates_of(["soon"], date="date")


def test_passages_end_at_sentences_and_are_remembered():
    records = [
        {"id": "long", "text": "One two three four five six seven. " * 9},
        {"id": "short", "text": "Hi"},
    ]
    documents = read_documents(records, remembered=Reading(passage_words=20))
    assert documents.catalog["id"].to_list() == ["long#1", "long#2", "long#3", "short"]
    assert [text.count("seven.") for text in texts_of(documents)] == [3, 3, 3, 0]
    assert documents.reading.passage_words == 20


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.text("ab .\n日本。", max_size=200), st.integers(1, 30))
def test_passages_lose_nothing(text, words):
    passages = texts_of(read_documents(pl.Series([text]), Reading(passage_words=words)))
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_texts_on_disk_stream_again_and_can_be_picked(monkeypatch):
    monkeypatch.setattr(catalog, "BATCH_CHARACTERS", 50)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 200)
    texts = [f"text number {number}" for number in range(100)]
    documents = read_documents(texts)
    assert all(
        first.equals(second) for first, second in zip(documents.texts(), documents.texts(), strict=True)
    )
    picked = documents.take(np.arange(1, 100, 7)).take(np.array([0, 3, 14]))
    assert texts_of(documents) == texts
    assert texts_of(picked) == picked.catalog["title"].to_list() == [texts[1], texts[22], texts[99]]
    assert texts_of(documents.take(np.array([]))) == []


def test_the_common_path_imports_nothing_slow(tmp_path):
    (tmp_path / "a.csv").write_text("text,date\nRain fell all day,2024-01-01\n")
    script = """
import sys
from steadytopics.text.vocabulary import Preprocessor, count_words
from steadytopics.reading.documents import read_documents
documents = read_documents(sys.argv[1])
count_words(documents, Preprocessor.learn(documents))
print(*{"sklearn", "pandas", "pyarrow", "requests", "icu4py"} & sys.modules.keys())
"""
    assert not subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.csv"]).strip()
