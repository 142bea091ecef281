"""Formats are told apart, and one that has structure is never taken a line at a time."""

import io
import json
import sys
import zipfile
from datetime import datetime

import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from reading.saving import pdf_saying, read, save, texts_of

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.documents import Reading, read_documents

SENTENCES = ["Rain fell, all day", "Sun came out, later", "Fog hid the bay, again", "Frost bit, at night"]


def metadata_of(documents):
    return [json.loads(cells) for cells in documents.catalog["metadata"]]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_word_document_with_a_table_and_tracked_changes(tmp_path):
    def run(words):
        return f"<w:r><w:t>{words}</w:t></w:r>"

    body = (
        f"<w:p>{run('Har')}{run('vest')}</w:p>"
        f"<w:p><w:del><w:r><w:delText>late</w:delText></w:r></w:del><w:ins>{run('early')}</w:ins></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('wheat')}</w:p></w:tc><w:tc><w:p>{run('rye')}</w:p></w:tc></w:tr></w:tbl>"
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    save(tmp_path, {"a.docx": zipped({"word/document.xml": document}), "~$a.docx": "Word's lock file"})
    assert texts_of(read_documents(tmp_path)) == ["Harvest\nearly\nwheat\nrye"]


SUBTITLES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Rain</i>\nfell\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nall day\n",
    "b.vtt": "WEBVTT\n\nNOTE Not spoken\n\nab-1/0\n00:01.000 --> 00:02.000\n<v Ann>Rain fell</v>\n\n"
    "ab-2/0\n00:03.000 --> 00:04.000\n<v Bob>all day</v>\n",
    "scrolling.vtt": "WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.000\nRain<00:01.500><c> fell</c>\n\n"
    "00:02.000 --> 00:02.010\nRain fell\n\n00:02.010 --> 00:04.000\nRain fell\nall day\n",
}


def test_subtitles_are_cues_alone_and_transcripts_together(tmp_path):
    for name, content in SUBTITLES.items():
        assert texts_of(read(tmp_path, name, content)) == ["Rain fell", "all day"]
    assert texts_of(read_documents(tmp_path)) == ["Rain fell\nall day"] * 3
    assert texts_of(read_documents(tmp_path / "a.srt", Reading(passage_words=50))) == ["Rain fell\nall day"]
    assert [cue["speaker"] for cue in metadata_of(read_documents(tmp_path / "b.vtt"))] == ["Ann", "Bob"]


def test_twitter_archive_gives_its_tweets_and_nothing_private(tmp_path):
    def part(number, text):
        tweet = {"id_str": str(number), "full_text": text, "created_at": "Mon Mar 25 20:00:00 +0000 2024"}
        return f"window.YTD.tweets.part{number} = {json.dumps([{'tweet': tweet}], indent=2)}"

    files = {
        "data/tweets.js": part(0, "Rain &amp; wind"),
        "data/tweets-part1.js": part(1, "Sun"),
        "data/direct-messages.js": "window.YTD.direct_messages.part0 = []",
        "Your archive.html": "<p>Open me",
    }
    documents = read(tmp_path, "twitter.zip", zipped(files))
    assert sorted(texts_of(documents)) == ["Rain & wind", "Sun"]
    assert set(documents.catalog.select("id", "date").rows()) == {
        (n, datetime(2024, 3, 25, 20)) for n in "01"
    }
    assert texts_of(read(tmp_path, "tweets.js", part(0, "Sun"))) == ["Sun"]


def test_spss(tmp_path, monkeypatch):
    answers = pl.DataFrame({"id": [1.0, 2.0], "Q1": [4.0, None], "Q2": ["Crème brûlée " * 30, ""]})
    pyreadstat.write_sav(answers, tmp_path / "a.sav", variable_value_labels={"Q1": {4: "Agree"}})
    documents = read_documents(tmp_path / "a.sav")
    assert texts_of(documents) == [answers["Q2"][0].strip(), ""]
    assert documents.catalog.select("id", "metadata").rows() == [("1", '{"Q1":"Agree"}'), ("2", None)]
    with pytest.raises(SteadyTopicsError, match="Cannot read"):
        read(tmp_path, "cut.sav", (tmp_path / "a.sav").read_bytes()[:200])
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(SteadyTopicsError, match=r"steadytopics\[spss\]"):
        read_documents(tmp_path / "a.sav")


@pytest.mark.parametrize("gap", ["\t", " "])
def test_mallet_lines(tmp_path, gap):
    lines = (gap.join([f"d{row}", "xy"[row % 2], text]) for row, text in enumerate(SENTENCES))
    documents = read(tmp_path, "a.txt", "\n".join(lines))
    assert texts_of(documents) == SENTENCES
    assert documents.catalog["id"].to_list() == ["d0", "d1", "d2", "d3"]
    assert [cells["label"] for cells in metadata_of(documents)] == list("xyxy")


@pytest.mark.parametrize("name", ["a.txt", "a.tab", "a.dat"])
@pytest.mark.parametrize(
    ("header", "row"), [("Nr\tAntwort\n", "{}\t{}\n"), ("Nr;Antwort\n", "{};{}\n"), ("", "{}|{}\n")]
)
def test_tables_under_other_names(tmp_path, name, header, row):
    content = header + "".join(row.format(*cells) for cells in enumerate(SENTENCES))
    assert texts_of(read(tmp_path, name, content)) == SENTENCES


@pytest.mark.parametrize("line", ["{1}", "\t{1}", "{0} {1}", "{0}. The {1}", "{0} @desk {1}"])
def test_lines_that_only_resemble_a_table(tmp_path, line):
    lines = [line.format(*cells) for cells in enumerate(SENTENCES)]
    assert texts_of(read(tmp_path, "a.txt", "\n".join(lines))) == list(map(str.strip, lines))


def test_a_text_among_texts_is_no_table(tmp_path):
    files = {
        "a.txt": "Date, time and place to follow",
        "b.txt": "Rain",
        "c.txt": "a\t1\nb\t2\nc\t3",
        "d.txt": "Fog",
    }
    assert texts_of(read_documents(save(tmp_path, files))) == list(files.values())


def test_partitioned_parquet(tmp_path):
    rows = pl.DataFrame(
        {"text": ["a", "b", "c"], "year": [2023, 2024, 2024], "desk": ["x/y z", "food", None]}
    )
    rows.write_parquet(tmp_path / "news.parquet", partition_by=["year", "desk"])
    documents = read_documents(tmp_path / "news.parquet")
    cells = documents.catalog.select(pl.col("date").dt.year(), "metadata").rows()
    assert dict(zip(texts_of(documents), cells, strict=True)) == {
        "a": (2023, '{"desk":"x/y z"}'),
        "b": (2024, '{"desk":"food"}'),
        "c": (2024, None),
    }


@pytest.mark.parametrize("hide", ["hide", "very_hidden"])
def test_hidden_sheets_are_not_read(tmp_path, hide):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["text", "Rain"])
        private = workbook.add_worksheet()
        private.write_column(0, 0, ["text", *SENTENCES])
        getattr(private, hide)()
    assert texts_of(read_documents(tmp_path / "a.xlsx")) == ["Rain"]


def test_xhtml_with_empty_elements(tmp_path):
    page = (
        '<?xml version="1.0"?><html><head><title/><script src="a.js" /></head><body><h1>Rain</h1>fell</body>'
    )
    for name in ("a.xhtml", "a.txt"):
        documents = read(tmp_path, name, page)
        assert (texts_of(documents), documents.catalog["title"][0]) == (["Rain\nfell"], "Rain")


def test_encrypted_pdf(tmp_path):
    assert texts_of(read(tmp_path, "open.pdf", pdf_saying("Printed", user_password=""))) == ["Printed"]
    with pytest.raises(SteadyTopicsError, match=r"locked\.pdf needs a password"):
        read(tmp_path, "locked.pdf", pdf_saying("Printed", user_password="secret"))


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("a.txt", '<?xml version="1.0"?>\n<PubmedArticleSet>\n', "XML"),
        ("a.xml", "<records>\n<record/>\n</records>", "XML"),
        ("a.rtf", "{\\rtf1\\ansi\nRain}", "RTF"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(50), "Office"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(50), "password-protected"),
        ("a.pptx", b"PK\x03\x04" + bytes(50), "Office"),
        ("a.enw", "%0 Journal Article\n%T Fares\n", "EndNote"),
        ("a.txt", "RT Journal Article\nA1 Orlo, Ann\n", "RefWorks"),
        ("scopus.txt", "Scopus\nEXPORT DATE: 1 January 2025\n\nOrlo A.\n", "Scopus"),
        ("like.js", "window.YTD.like.part0 = [\n]", "Twitter"),
        ("a.ics", "BEGIN:VCALENDAR\nVERSION:2.0\n", "calendar"),
        ("a.yaml", "- text: Rain\n", "YAML"),
    ],
)
def test_structure_without_a_reader_is_refused_by_name(tmp_path, name, content, named):
    with pytest.raises(SteadyTopicsError, match=f"{name} is .*{named}.*, which cannot be read"):
        read(tmp_path, name, content)


def test_delta_table_is_refused(tmp_path):
    with pytest.raises(SteadyTopicsError, match="Delta table"):
        read_documents(save(tmp_path, {"_delta_log/0.json": "{}"}))
