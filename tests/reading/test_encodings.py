"""Letters arrive as they were typed, however the file was encoded."""

import pytest
from reading.saving import read, texts_of

from steadytopics.errors import SteadyTopicsError

POLISH = ["Śniadanie było świeże, ale obsługa mogłaby być szybsza.", "Książki są w bibliotece od środy."]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("iso8859-2", POLISH),
        ("cp1250", POLISH),
        ("cp1252", ["It’s fine, and costs €5."]),
        ("cp1251", ["Автобус опоздал на полчаса.", "В столовой очень вкусный суп."]),
        ("cp932", ["図書館はとても静かです。", "バスが三十分遅れました。"]),
        ("utf-16-le", POLISH),
    ],
)
def test_older_encodings(tmp_path, caplog, encoding, lines):
    assert texts_of(read(tmp_path, "a.txt", "\n".join(lines).encode(encoding))) == lines
    assert caplog.text.count("give --encoding") == (not encoding.startswith("utf"))


@pytest.mark.parametrize(("stray", "encoding"), [("\x7f", "utf-8"), ("\x1b", "utf-8"), ("", "cp1252")])
def test_the_first_accent_comes_after_a_megabyte(tmp_path, stray, encoding):
    content = f"a{stray}b\n" + "".join(f"line {number} of plain words\n" for number in range(50_000))
    assert texts_of(read(tmp_path, "late.txt", f"{content}Café’s\n".encode(encoding)))[-1] == "Café’s"


def test_plain_ascii_gets_no_warning(tmp_path, caplog):
    read(tmp_path, "a.txt", "Rain fell\n")
    assert "encoding" not in caplog.text


@pytest.mark.parametrize(("charset", "words"), [("iso-8859-2", "Śląsk"), ("windows-1257", "ačiū")])
def test_a_page_declares_its_charset(tmp_path, charset, words):
    page = f'<html><head><meta charset="{charset}"></head><p>{words}</p>'
    assert texts_of(read(tmp_path, "a.html", page.encode(charset))) == [words]


def test_a_byte_that_the_encoding_lacks_is_placed(tmp_path):
    content = "text\r\nCafé\r\n".encode() + b"it\x92s\r\nfine\r\n"
    with pytest.raises(SteadyTopicsError, match=r"a.csv, line 3 is not utf-8"):
        read(tmp_path, "a.csv", content, encoding="utf-8")


def test_encoding_option(tmp_path):
    content = "text\nżółć\n".encode("iso8859-2")
    assert texts_of(read(tmp_path, "pl.csv", content, encoding="iso8859-2")) == ["żółć"]
    with pytest.raises(SteadyTopicsError, match="no encoding"):
        read(tmp_path, "pl.csv", content, encoding="klingon")
