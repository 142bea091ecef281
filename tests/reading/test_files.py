"""Each way of saving a collection reads as the same documents."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile
from datetime import date, datetime

import polars as pl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from reading.saving import pdf_saying, read, texts_of

from steadytopics.cli.tables import read_links, read_topic_words, read_words
from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.documents import read_documents
from steadytopics.reading.fingerprints import stored_form
from steadytopics.text.preprocessing import Preprocessor

HEADER = ["id", "title", "date", "text", "desk"]
ROWS = [
    ["007", "Café", "2024-01-31", "The café on the square reopened, and its crème brûlée is back.", "food"],
    ["008", "Tax", "2024-02-01", 'Congress passed a "tax bill" on Monday; markets rose.', "politics"],
    ["009", "Rain", "2024-03-15", "Heavy rain flooded the valley.\nRoads are closed – for now.", "weather"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, **dialect):
    content = io.StringIO()
    csv.writer(content, **dialect).writerows(rows)
    return content.getvalue()


def assert_is_the_collection(documents):
    assert texts_of(documents) == [row[3] for row in ROWS]
    assert documents.catalog.select("id", "title", "date", "metadata").rows() == [
        (id_, title, datetime.fromisoformat(day), f'{{"desk":"{desk}"}}') for id_, title, day, _, desk in ROWS
    ]


CSV = delimited([HEADER, *ROWS])
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAVED = {
    "plain.csv": CSV,
    "semicolons.csv": delimited([HEADER, *ROWS], delimiter=";"),
    "announced.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "marked.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.txt": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "old mac.csv": CSV.replace("\r\n", "\r"),
    "titled.csv": delimited([["News export", "", "", "", ""], [], HEADER, ROWS[0], [""] * 5, *ROWS[1:]]),
    "SHOUTED.CSV": delimited([[f" {name.upper()} " for name in HEADER[:4]] + ["desk"], *ROWS]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "trailing.csv": delimited([[*row, ""] for row in [HEADER, *ROWS]]),
    "totalled.csv": delimited([HEADER, *ROWS, ["Total", "", "", "", "1,204.5"]]),
    "units.csv": delimited([HEADER, ["", "", "(UTC)", "", "-"], *ROWS]),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "lines.jsonl": "\n" + JSON_LINES,
    "fenced.jsonl": f"```json\n{JSON_LINES}```\n",
    "grouped.csv": delimited([["About", "", "", "Body", ""], HEADER, *ROWS]),
    "lines.json": JSON_LINES,
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"count": 3, "results": RECORDS}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "split.json": json.dumps({"columns": HEADER, "data": ROWS}),
    "keyed.json": json.dumps({row[0]: dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS}),
    "no suffix": JSON_LINES,
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_read_alike(tmp_path, name):
    assert_is_the_collection(read(tmp_path, name, SAVED[name]))


@pytest.mark.parametrize("name", ["plain.csv", "titled.csv", "packed.csv.gz", "lines.jsonl", "array.json"])
def test_standard_input(monkeypatch, name):
    content = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_is_the_collection(read_documents("-"))


def test_parquet(tmp_path):
    pl.DataFrame(RECORDS).with_columns(pl.col("date").str.to_date()).write_parquet(tmp_path / "[a].parquet")
    assert_is_the_collection(read_documents(tmp_path / "[a].parquet"))


def test_workbook_with_a_title_a_notes_sheet_and_a_second_sheet(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "news.xlsx", {"default_date_format": "dd/mm/yyyy"}) as workbook:
        workbook.add_worksheet("Notes").write_column(0, 0, ["About", "Exported in March"])
        for rows in (ROWS[:2], ROWS[2:]):
            sheet = workbook.add_worksheet()
            sheet.write(0, 1, "News export")
            sheet.write_row(2, 1, HEADER)
            for number, row in enumerate(rows, 3):
                sheet.write_row(number, 1, [*row[:2], date.fromisoformat(row[2]), *row[3:]])
    assert_is_the_collection(read_documents(tmp_path / "news.xlsx"))
    assert "Notes" in caplog.text


def test_old_excel_workbook(tmp_path):
    workbook = xlwt.Workbook()
    sheet, as_day = workbook.add_sheet("News"), xlwt.easyxf(num_format_str="dd/mm/yyyy")
    for number, row in enumerate([HEADER, *ROWS]):
        for column, cell in enumerate(row):
            is_day = number and HEADER[column] == "date"
            sheet.write(number, column, *((date.fromisoformat(cell), as_day) if is_day else (cell,)))
    workbook.save(tmp_path / "news.xls")
    assert_is_the_collection(read_documents(tmp_path / "news.xls"))


def open_document(rows, repeats=1):
    """As LibreOffice saves a sheet: a paragraph for each line of a cell, and blanks to the sheet's edges."""

    def cell(text):
        kind = f'"date" office:date-value="{text}"' if text.startswith("2024") else '"string"'
        lines = "".join(f"<text:p>{line}</text:p>" for line in text.split("\n"))
        return f"<table:table-cell office:value-type={kind}>{lines}</table:table-cell>"

    def row(cells, times):
        blanks = '<table:table-cell table:number-columns-repeated="16000"/>'
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}{blanks}</table:table-row>'

    sheet = "".join(row("".join(map(cell, cells)), repeats) for cells in rows) + row("", 1_000_000)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="News">{sheet}</table:table>')
    return content.getvalue()


def test_open_document_workbook(tmp_path):
    assert_is_the_collection(read(tmp_path, "news.ods", open_document([HEADER, *ROWS])))
    with pytest.raises(SteadyTopicsError, match="unpacks to over"):
        read(tmp_path, "flood.ods", open_document(ROWS, repeats=200_000))


def test_shards_in_a_folder_an_archive_and_a_list(tmp_path):
    folder = tmp_path / "shards"
    folder.mkdir()
    (folder / "1.csv").write_bytes(delimited([HEADER, ROWS[0]]).encode())
    (folder / "2.json").write_text(json.dumps(RECORDS[1:]))
    (folder / "README.md").write_text("Two shards.")
    with zipfile.ZipFile(tmp_path / "shards.zip", "w") as archive:
        for path in folder.iterdir():
            archive.write(path, path.name)
    for source in (folder, tmp_path / "shards.zip", [str(folder / "1.csv"), str(folder / "2.json")]):
        assert_is_the_collection(read_documents(source))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab ,;|\t\"'\né"), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_any_cell_survives_any_delimiter(tmp_path_factory, texts, delimiter):
    content = delimited([["id", "text"], *enumerate(texts)], delimiter=delimiter)
    documents = read(tmp_path_factory.mktemp("cells"), "cells.csv", content, encoding="utf-8")
    assert texts_of(documents) == list(map(stored_form, texts))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nRain, wind\nSun, frost\n", ["Rain, wind", "Sun, frost"]),
        ('text\n"Rain, wind"\nSun\n', ["Rain, wind", "Sun"]),
        ('id\ttext\n1\t"Rain" he said\n2\t"Sun\n3\tFog\n', ['"Rain" he said', '"Sun', "Fog"]),
        ("1,Rain fell all day\n2,Sun came out later\n", ["Rain fell all day", "Sun came out later"]),
        ("Who;What did you like?\nann;The long beach\nbob;\n", ["The long beach", ""]),
        ("spam,Win a prize\nham,See you soon\nspam,Act now\n", ["Win a prize", "See you soon", "Act now"]),
        ("Good, but slow\nVery nice\nToo loud\n", ["Good, but slow", "Very nice", "Too loud"]),
        ("guest_feedback\nVery nice\n", ["Very nice"]),
        ("text,stars\nFine,4\nTotal chaos,1\n", ["Fine", "Total chaos"]),
        ("id,text\n1,Fine\nSum,Rain fell\n", ["Fine", "Rain fell"]),
        ("author,text\n,[deleted]\nann,Fine\n", ["[deleted]", "Fine"]),
        (",,,text\n1,2,3,Rain fell\n", ["Rain fell"]),
        ("id,text\n", []),
        ("", []),
    ],
)
def test_odd_tables(tmp_path, content, texts):
    assert texts_of(read(tmp_path, "odd.csv", content)) == texts


def test_json_as_programs_really_write_it(tmp_path):
    content = '{"text": "cut \\ud83d", "score": NaN, "user": {"name": "ann"}}\n{"Text": "b", "n": 1%s}\n'
    documents = read(tmp_path, "posts.jsonl", content % ("0" * 30))
    assert texts_of(documents) == ["cut ?", "b"]
    assert list(map(json.loads, documents.catalog["metadata"])) == [
        {"user.name": "ann", "score": None},
        {"n": "1" + "0" * 30},
    ]


def test_a_vast_number_as_id_keeps_its_digits(tmp_path):
    ids = [str(10**25 + number) for number in range(2)]
    content = "".join(f'{{"id": {id_}, "text": "a"}}\n' for id_ in ids)
    assert read(tmp_path, "posts.jsonl", content).catalog["id"].to_list() == ids


@pytest.mark.parametrize(
    ("header", "options", "said"),
    [
        ("ID,Text,date", {}, []),
        ("id,Comment,date", {"text": "comment"}, []),
        ("id,Comment,Year", {}, ["text from 'Comment', date from 'Year'."]),
        ("number,Comment,date", {}, ["text from 'Comment', ids from content."]),
    ],
)
def test_only_choices_are_announced(tmp_path, caplog, header, options, said):
    with caplog.at_level("INFO", "steadytopics"):
        read(tmp_path, "a.csv", f"{header}\n1,Rain fell all day,2024\n", **options)
    assert [message.partition("a.csv: ")[2] for message in caplog.messages] == said


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_side_files_are_read_like_any_other(tmp_path, delimiter, encoding):
    def saved(*rows):
        (tmp_path / "side.csv").write_bytes(delimited(rows, delimiter=delimiter).encode(encoding))
        return tmp_path / "side.csv"

    links = saved(["a", "b", "kind"], ["007", "x, y", "Must"], [], ["1", "2", "cannot-link"])
    assert read_links(links) == ([["007", "x, y"]], [["1", "2"]])
    weights, words = read_topic_words(saved(["word", 0, 1], ["café", 0.5, 2], ["tax", 1, 0]))
    assert (weights.tolist(), words) == ([[0.5, 1], [2, 0]], ["café", "tax"])
    stop_words = saved(["# Languages"], ["C#"], ["kind regards # from mail"])
    assert read_words([str(stop_words), "a,b"]) == ["C#", "kind regards", "a", "b"]


def test_a_text_file_is_lines_unless_the_model_was_fitted_on_files(tmp_path):
    content = "Abstract\n\nRain, at last.\n[1] Sun\n"
    assert texts_of(read(tmp_path, "a.txt", content)) == ["Abstract", "Rain, at last.", "[1] Sun"]
    (tmp_path / "b.txt").write_text("Fog\nFrost")
    both = read_documents([tmp_path / "a.txt", tmp_path / "b.txt"])
    assert both.catalog["id"].to_list() == ["a.txt", "b.txt"]
    assert texts_of(read_documents(tmp_path / "b.txt", remembered=both.reading)) == ["Fog\nFrost"]


def test_folder_of_documents(tmp_path, caplog):
    (tmp_path / "web").mkdir()
    files = {
        "a.txt": b"Plain words\r\n",
        "b.md": b"---\ndate: 2024-05-06\n---\n# Harvest\n\nThe [wheat](http://example.org/x) is *ripe*.\n",
        "c.pdf": pdf_saying("Printed words"),
        "empty.txt": b"",
        "web/d.html": b"<title>Page</title><script>x</script><nav>Up</nav><p>Fi<b>sh</b></p><p>&amp; chips",
        "photo.png": b"\x89PNG",
        ".DS_Store": b"\0",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    documents = read_documents(tmp_path)
    assert texts_of(documents) == [
        "Plain words",
        "Harvest\nThe wheat is ripe.",
        "Printed words",
        "",
        "Fish\n& chips",
    ]
    assert documents.catalog["id"].to_list() == ["a.txt", "b.md", "c.pdf", "empty.txt", "web/d.html"]
    assert documents.catalog["title"].to_list() == ["Plain words", "Harvest", "Printed words", "", "Page"]
    assert documents.catalog["date"][1] == datetime(2024, 5, 6)
    assert "photo.png" in caplog.text


def test_bag_of_words(tmp_path):
    (tmp_path / "vocab.toy.txt").write_text("the\nneural_net\n1999\n")
    documents = read(tmp_path, "docword.toy.txt.gz", gzip.compress(b"4\n3\n3\n1 1 2\n1 3 1\n3 2 1\n"))
    tokens = Preprocessor.learn(documents).tokenize(pl.concat(documents.texts()))
    assert tokens.to_list() == [["the", "the", "1999"], [], ["neural_net"], []]
    assert read_documents(tmp_path).catalog["id"].to_list() == ["1", "2", "3", "4"]
    with pytest.raises(SteadyTopicsError, match="1 counts where its header says 3"):
        read(tmp_path, "docword.toy.txt", "4\n3\n3\n1 1 2\n")


BROKEN = {
    "open quote.csv": ('id,text\n1,fine\n2,"never closed\n3,lost\n', "line 3: a quoted cell"),
    "bare comma.csv": ("id,text\n1,fine\n2,rain, wind\n3,fine\n", "line 3 has 3 cells"),
    "cut.jsonl": ('{"text": "a"}\n{"text": "b\n', "line 2 is not valid JSON"),
    "cut.jsonl.gz": (gzip.compress(JSON_LINES.encode())[:-30], "Cannot read"),
    "fake.xlsx": ("id,text", "Cannot read"),
    "fake.parquet": ("id,text,and,more,bytes", "Cannot read"),
    "fake.zip": ("id,text", "Cannot read"),
    "fake.pdf": ("id,text", "Cannot read"),
    "binary.csv": (bytes(range(256)) * 4, "is not text"),
    "letter.docx": (b"PK\x03\x04" + bytes(50), "Cannot read"),
    "docword.alone.txt": ("1\n1\n1\n1 1 1\n", "vocab.alone.txt"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_files_are_named_in_one_line(tmp_path, name):
    content, cause = BROKEN[name]
    with pytest.raises(SteadyTopicsError, match=cause) as raised:
        read(tmp_path, name, content)
    assert name in str(raised.value) and "\n" not in str(raised.value)
