import io
from datetime import datetime
from zipfile import ZipFile

import polars as pl
import pytest

from steadytopics import SteadyTopicsError
from steadytopics.output import workbook as module
from steadytopics.output.workbook import workbook, workbook_of


def test_text_stays_text_on_every_sheet():
    texts = ["=1+1", "{=A1}", "007", "https://example.org", "<r><t>x</t></r>", "<r>&</r>", "日本語", "1e5"]
    sheets = {
        "texts": pl.DataFrame({"=name": texts}),
        "others": pl.DataFrame(
            {"n": [2**60], "share": [0.25], "words": [["a", "b"]], "when": [datetime(2024, 3, 1, 9)]}
            | {"long ago": [datetime(1790, 1, 8)]}
        ),
    }
    content = workbook(sheets)
    read = pl.read_excel(content, sheet_id=0)
    assert list(read) == list(sheets) and read["texts"].equals(sheets["texts"])
    assert read["others"].row(0) == (str(2**60), 0.25, "a, b", datetime(2024, 3, 1, 9), "1790-01-08 00:00:00")
    sheet = ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_excels_limits_get_a_message(caplog, monkeypatch):
    table = pl.DataFrame({"text": ["a" * 40_000, "😀" * 20_000, "b" * 32_767, None, "c"]})
    read = pl.read_excel(workbook({"documents": table}))["text"]
    assert read.str.len_chars().to_list()[:3] == [32_767, 16_384, 32_767] and "2 text(s)" in caplog.text
    monkeypatch.setattr(module, "ROWS", 4)
    with pytest.raises(SteadyTopicsError, match=r"5 rows.*\.csv"):
        workbook({"documents": table})


def test_only_our_own_workbook_is_an_earlier_output(tmp_path):
    table, path = pl.DataFrame({"id": [1]}), tmp_path / "a.xlsx"
    path.write_bytes(workbook({"topics": table}))
    assert workbook_of({"topics": ["id"]})(path) and not workbook_of({"topics": ["id", "name"]})(path)
    table.write_excel(path, worksheet="topics")
    assert not workbook_of({"topics": ["id"]})(path)
