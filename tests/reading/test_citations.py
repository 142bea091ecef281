"""Every bibliographic database's export of two papers reads as the same two documents."""

import json
from datetime import datetime

import pytest
from reading.saving import read, save, texts_of

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.documents import read_documents

ABSTRACTS = [
    "Fares rose 5% in Zürich & the buses emptied over the winter.",
    "Readers want more lamps and desks.",
]
RIS = """Provider: A publisher
Content: text/plain

1.
TY  - JOUR
AN  - 11
T1  - "Fares" and buses
A1  - Orlo, Ann
A1  - Vane, Carl
Y1  - 2020/03/15/
N2  - Fares rose 5% in Zürich
& the buses emptied over the winter.
DO  - https://doi.org/10.5555/one
ER  -

2.
TY  - CONF
AN  - 12
TI  - Lamps
PY  - 2021///
AB  - Readers want more lamps
AB  - and desks.
"""
PUBMED = """
PMID- 11
OWN - NLM
DP  - 2020 Mar 15
TI  - "Fares" and
      buses
AB  - Fares rose 5% in Zürich & the buses
      emptied over the winter.
FAU - Orlo, Ann
AU  - Orlo A
FAU - Vane, Carl
AID - S0001 [pii]
AID - 10.5555/one [doi]

PMID- 12
DP  - 2021 Spring
TI  - Lamps
AB  - Readers want more lamps and desks.
"""
WEB_OF_SCIENCE = """\ufeffFN Clarivate Analytics Web of Science
VR 1.0
PT J
AF Orlo, Ann
   Vane, Carl
TI "Fares" and
   buses
ID TRANSPORT; PRICES
AB Fares rose 5% in Zürich & the buses
   emptied over the winter.
CR Quill A, 1995, INVENTED REV, V1, P19
   Brack C, 1990, ANN EXAMPLES, V2, P81
PD MAR 15
PY 2020
DI 10.5555/one
UT 11
DA 2025-01-01
ER

PT J
TI Lamps
AB Readers want more lamps and desks.
PY 2021
UT 12
ER

EF"""
TABBED = (
    "PT\tAF\tTI\tID\tAB\tPD\tPY\tDI\tUT \r\n"
    f'J\tOrlo, Ann; Vane, Carl\t"Fares" and buses\tBUS\t{ABSTRACTS[0]}\tMAR 15\t2020\t10.5555/one\t11\t\r\n'
    f"J\t\tLamps\t\t{ABSTRACTS[1]}\t\t2021\t\t12\t\r\n"
)
BIBTEX = r"""Scopus
EXPORT DATE: 1 January 2025

@string{review = {Invented Review}}
@ARTICLE{11,
  Author = {Orlo, Ann and Vane, Carl},
  Title = {{"Fares" and buses}},
  journal = review, date = {2020-03-15}, doi = {10.5555/one},
  Abstract = {Fares rose 5% in Z{\"u}rich & the \emph{buses}
    emptied over the winter.}
}
@inproceedings{12, title = "Lamps", year = 2021, note = {a}, note = {b},
  abstract = {Readers want more lamps and desks.}}
"""
EXPORTS = {
    **{"a.ris": RIS, "ris.txt": RIS, "a.nbib": PUBMED, "pubmed.txt": PUBMED},
    **{"savedrecs.txt": WEB_OF_SCIENCE, "tabbed.txt": TABBED.encode("utf-16"), "tabbed.tsv": TABBED},
    **{"a.bib": BIBTEX, "bib.txt": BIBTEX, "windows.ris": RIS.replace("\n", "\r\n").encode("utf-8-sig")},
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_read_alike(tmp_path, name):
    documents = read(tmp_path, name, EXPORTS[name])
    assert texts_of(documents) == ABSTRACTS
    assert documents.catalog.select("id", "title", "date").rows() == [
        ("11", '"Fares" and buses', datetime(2020, 3, 15)),
        ("12", "Lamps", datetime(2021, 1, 1)),
    ]
    metadata = json.loads(documents.catalog["metadata"][0])
    assert (metadata["authors"], metadata["doi"]) == ("Orlo, Ann; Vane, Carl", "10.5555/one")


def test_an_export_in_batches_is_not_two_documents(tmp_path):
    later = WEB_OF_SCIENCE.replace("UT 1", "UT 2")
    save(tmp_path, {"savedrecs.txt": WEB_OF_SCIENCE, "savedrecs (1).txt": later})
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert read_documents(source).catalog["id"].to_list() == ["21", "22", "11", "12"]


def test_a_repeated_bibtex_key_loses_no_record(tmp_path):
    assert texts_of(read(tmp_path, "a.bib", BIBTEX.replace("{12,", "{11,"))) == ABSTRACTS


@pytest.mark.parametrize(
    ("latex", "text"), [(r"\texttt{Fares} \href{x}{rose}", "Fares rose"), (r"{Fares} \href", r"Fares \href")]
)
def test_latex_keeps_its_words(tmp_path, latex, text):
    assert texts_of(read(tmp_path, "a.bib", f"@article{{a, abstract = {{{latex}}}}}")) == [text]


def test_an_export_without_abstracts_is_not_modelled_on_its_authors(tmp_path):
    content = "TY  - JOUR\nTI  - Fares and the winter buses of the north\nAU  - Orlo, Ann\nER  - \n"
    assert texts_of(read(tmp_path, "a.ris", content)) == ["Fares and the winter buses of the north"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bib", BIBTEX.replace("winter.}", "winter."), "line 5: this BibTeX entry does not end"),
        ("a.bib", "Some notes", "no BibTeX records"),
        ("a.ris", "Some notes", "no RIS records"),
    ],
)
def test_broken_exports(tmp_path, name, content, cause):
    with pytest.raises(SteadyTopicsError, match=cause):
        read(tmp_path, name, content)
