"""A mail's text is what its sender wrote."""

import gzip
import json
from datetime import datetime
from email.message import EmailMessage

import pytest
from reading.saving import read, save, texts_of

from steadytopics.reading.documents import read_documents

OWN = "The café’s soup was cold."


def mail(body, number=0, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "Déjeuner"
    message["Date"], message["Message-ID"] = "Mon, 25 Mar 2024 20:00:00 -0800", f"<{number}@example.org>"
    message.set_content(body, **content)
    message.add_attachment("Not part of the text", filename="menu.txt")
    return message.as_bytes()


@pytest.mark.parametrize(
    "body",
    [
        f"{OWN}\n\nOn Mon, 4 Mar 2024 at 10:00, Ann Orlo <ann@example.org>\nwrote:\n\n> How was it?\n> Ann",
        f"Am 04.03.2024 um 10:00 schrieb Ann Orlo:\n> Wie war es?\n\n{OWN}",
        f"ann@example.org (Ann Orlo) writes:\n> How was it?\n{OWN}",
        f"{OWN}\n\n-----Original Message-----\nFrom: Ann\nSent: Monday\nSubject: Lunch\n\nHow was it?",
        f"{OWN}\n\nFrom: Ann Orlo <ann@example.org>\nSent: 4 March 2024\nTo: Zoë\n\nHow was it?",
        f"---------- Forwarded message ---------\nFrom: Ann\nSubject: Lunch\n\n{OWN}",
        f"{OWN}\n-- \nZoë Vane\nHead of Catering.",
        f"{OWN}\n\nKind regards,\n\nZoë Vane\nHead of Catering\n+44 20 7946 0000\n",
        f"{OWN}\n\nSent from my phone",
    ],
)
def test_quotes_and_signatures_are_left_out(tmp_path, body):
    assert texts_of(read(tmp_path, "a.eml", mail(body))) == [OWN]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("Thanks,\nthe soup was good.", None),
        ("Thanks\nGreat soup", None),
        ("Good soup\n\nThanks\n- more bread\n- less salt", None),
        ("Do come.\n\nDate: Monday\nSubject: Soup\n\nBring a spoon.", None),
        ("On Monday my landlord wrote:\nthe rent is going up.", None),
        ("The menu:\n--" + "\nsoup" * 20, None),
        ("Two things:\n- the soup\n- the bread", None),
        ("On Monday, Ann wrote:\n> Soup?\nCold.\n> Bread?\nStale.", "Cold.\nStale."),
        ("The bread was good\n\nThanks\nBut the soup was cold.\nZoë", None),
    ],
)
def test_the_senders_words_stay(tmp_path, body, text):
    assert texts_of(read(tmp_path, "a.eml", mail(body))) == [text or body]


@pytest.mark.parametrize(
    "content",
    [
        mail(OWN, cte="base64").replace(b"base64", b"base64 "),
        mail(OWN, cte="quoted-printable", charset="windows-1252"),
        mail(f'<p>{OWN}</p><div class="gmail_quote">How was it?</div>', subtype="html"),
        b"From: a@b@c, <\nMessage-ID: <[x]>\nSubject: Lunch\n\n" + OWN.encode("cp1252"),
        b"From: ann\nContent-Type: text/plain; charset=unknown-8bit\n\n" + OWN.encode(),
    ],
    ids=["base64", "quoted-printable", "html", "no charset", "unknown charset"],
)
def test_bodies_are_decoded(tmp_path, content):
    assert texts_of(read(tmp_path, "a.eml", content)) == [OWN]


@pytest.mark.parametrize(("name", "end"), [("a.mbox", b"\r"), ("Inbox", b"\r\n"), ("March.txt.gz", b"\n")])
def test_mbox(tmp_path, name, end):
    separator = b"From zoe@example.org Mon Mar 25 20:00:00 +0000 2024\n"
    content = separator + mail("Soup\n\nFrom now on\n>From here", 1) + b"\n" + separator + mail("Bread", 2)
    content = content.replace(b"\n", end)
    documents = read(tmp_path, name, gzip.compress(content) if name.endswith(".gz") else content)
    assert texts_of(documents) == ["Soup\n\nFrom now on\nFrom here", "Bread"]
    assert documents.catalog.select("id", "title", "date").rows() == [
        (f"{number}@example.org", "Déjeuner", datetime(2024, 3, 26, 4)) for number in (1, 2)
    ]
    assert json.loads(documents.catalog["metadata"][0]) == {"from": "Zoë <zoe@example.org>"}


def test_a_folder_of_mail_without_suffixes(tmp_path):
    memo = "From: Ann\nSubject: Rota\n\nA memo"
    enveloped = b"From zoe Mon Mar 25 20:00:00 2024\n" + mail("Tea", 3)
    files = {"1.": mail("Soup", 1), "cur/17.M1P2.host:2,S": mail("Bread", 2), "3": enveloped, "4.txt": memo}
    assert sorted(texts_of(read_documents(save(tmp_path, files)))) == ["Bread", memo, "Soup", "Tea"]
