"""Runaway input is refused. The limits are lowered here, so that small files pass them."""

import gzip
import zipfile

import polars as pl
import pytest
import xlsxwriter

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import catalog, limits
from steadytopics.reading.documents import read_documents


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 3_000_000)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.jsonl", '{"text": "%s"}' % ("word " * 30_000)),
        ("long.csv", 'text\n"%s"' % ("word\n" * 30_000)),
        ("long.md", "word\n" * 30_000),
        ("docword.long.txt", "1\n1\n1\n1 1 1000000000000\n"),
    ],
    ids=lambda value: value[:16],
)
def test_long_document(tmp_path, name, content):
    (tmp_path / "vocab.long.txt").write_text("word\n")
    (tmp_path / name).write_text(content)
    with pytest.raises(SteadyTopicsError, match="characters a document"):
        read_documents(tmp_path / name)


def test_compressed_flood_is_refused_before_much_is_parsed(tmp_path, monkeypatch):
    flood = b'{"text": "word"}\n' * 300_000
    (tmp_path / "flood.jsonl.gz").write_bytes(gzip.compress(flood))
    for name in ("flood.zip", "flood.xlsx"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("flood.jsonl", flood)
    pl.DataFrame({"text": ["word " * 1000] * 2000}).write_parquet(tmp_path / "flood.parquet")
    parsed = []
    monkeypatch.setattr(catalog.Cataloguer, "_add_record", lambda *arguments: parsed.append(1))
    for path in tmp_path.iterdir():
        with pytest.raises(SteadyTopicsError, match="unpacks to over 100 times"):
            read_documents(path)
    assert len(parsed) < 2000


@pytest.mark.parametrize("depth", [300, 40_000])
def test_deep_nesting(tmp_path, depth):
    (tmp_path / "deep.jsonl").write_text('{"text": "a", "extra": ' + "[" * depth + "]" * depth + "}")
    with pytest.raises(SteadyTopicsError, match="line 1 is nested over the limit"):
        read_documents(tmp_path / "deep.jsonl")


def test_deep_html(tmp_path):
    (tmp_path / "deep.html").write_text("<div>" * 15_000)
    with pytest.raises(SteadyTopicsError, match="tags deep"):
        read_documents(tmp_path / "deep.html")


def test_too_many_json_objects(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON_OBJECTS", 10)
    (tmp_path / "many.json").write_text("[" + "{}," * 20 + "{}]")
    with pytest.raises(SteadyTopicsError, match="Save it as JSON Lines"):
        read_documents(tmp_path / "many.json")


def test_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD4000", "x")
    with pytest.raises(SteadyTopicsError, match="4,000 rows by 16,384 columns"):
        read_documents(tmp_path / "stray.xlsx")
