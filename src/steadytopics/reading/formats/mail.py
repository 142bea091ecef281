"""Mail, as .eml files and mbox: what each sender wrote, without what they quoted or their signature."""

import io
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from itertools import chain
from typing import Any

from steadytopics.reading.formats.prose_files import visible
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File, encoding_of

# A sentence can start with "From" too, and not every program escapes it. The real line has a time.
MBOX_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S* .*\d:\d\d.*\d{4}|From (?:- *)?$")
ESCAPED_FROM = re.compile(rb"^>(?=>*From )")
QUOTED_HTML = 'blockquote[type="cite"], .gmail_quote, .gmail_signature, .moz-cite-prefix, .moz-signature'
QUOTED_LINES = re.compile(r"(?:^.{0,200}(?:@|wrote|writes).{0,100}:\n+)?^ ?>.*\n?", re.MULTILINE)
# Over more lines than these, or at the very top, "--" is only a rule.
SIGNATURE = re.compile(r"\n(?:--|Sent from my .{1,30}|Get Outlook for .*)(?:\n++.{1,200}+){0,12}\Z")
# A farewell, a name, then a post or an address: short lines, none of which ends a sentence.
SIGN_OFF = re.compile(
    r"\n(?i:(?:best|kind|warm) (?:regards|wishes)|regards|best|cheers|(?:many )?thanks|thank you|sincerely"
    r"|(?:mit freundlichen|viele|beste) grü(?:ß|ss)en?|cordialement|saludos|un saludo),?"
    r"\n+[^\W\da-z]\S*(?: \S+){0,3}(?<![.?!])(?:\n+.{1,70}(?<![.?!])){0,7}\Z"
)


def read_mail(file: File) -> Record:
    record = _record(file.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip(), file)
    record["message_id"] = record.pop("id")  # A file's id is its path.
    return record


def read_mbox(file: File) -> Iterator[Table]:
    yield Table(file.name, enumerate((_record(content, file) for content in _messages(file)), 1), "mail")


def _messages(file: File) -> Iterator[bytes]:
    """The `mailbox` module reads neither compressed files nor a body with an unescaped "From"."""
    lines: list[bytes] | None = None
    with file.open_bytes() as stream:
        # Latin-1 keeps every byte as it is, while any kind of line end is recognised.
        for line in chain(map(_as_bytes, io.TextIOWrapper(stream, "latin-1")), [b"From "]):
            if MBOX_SEPARATOR.match(line):
                if lines:
                    yield b"".join(lines).lstrip()
                lines = []
            elif lines is not None:
                lines.append(ESCAPED_FROM.sub(b"", line) if line.startswith(b">") else line)
            elif line.strip():
                raise file.unreadable("it does not start with a From line, as an mbox does")


def _as_bytes(line: str) -> bytes:
    return line.encode("latin-1")


def _record(content: bytes, file: File) -> Record:
    message = message_from_bytes(content, policy=policy.default)
    # The parsers of addresses and ids raise on some real mail, so each header is read as plain text.
    headers = {
        name.lower(): str(policy.default.header_fetch_parse("Subject", value)).strip()
        for name, value in message.raw_items()
        if name.lower() in ("message-id", "subject", "date", "from", "to")
    }
    if content and not message.keys():
        raise file.unreadable("it has no mail headers")
    return {
        "id": headers.get("message-id", "").strip("<>") or None,
        "title": headers.get("subject"),
        "date": _date(headers.get("date")),
        "text": _own_words(_body(message, file)),
        "from": headers.get("from"),
        "to": headers.get("to"),
    }


def _date(written: str | None) -> str | None:
    try:
        return parsedate_to_datetime(written or "").isoformat()
    except (ValueError, OverflowError):
        return written


def _body(message: EmailMessage, file: File) -> str:
    """Some senders leave the plain version blank, and write only the HTML."""
    for kind in ("plain", "html"):
        if (part := message.get_body([kind])) and (text := _decoded(part, file)).strip():
            return text if kind == "plain" else visible(text, file.name, left_out=QUOTED_HTML)["text"]
    return ""


def _decoded(part: Any, file: File) -> str:
    if transfer := part.get("Content-Transfer-Encoding"):  # With a space after it, "base64" is not decoded.
        part.replace_header("Content-Transfer-Encoding", transfer.strip())
    content = part.get_payload(decode=True) or b""
    try:
        text = content.decode(part.get_content_charset() or "")
    except (LookupError, ValueError):  # Old and bulk mail often names no charset, or the wrong one.
        text = content.decode(file.encoding or encoding_of(content) or "utf-8", errors="replace")
    return "\n".join(map(str.rstrip, text.splitlines()))


def _own_words(body: str) -> str:
    import quotequail

    parts = quotequail.unwrap(body)
    # "Date:" and "Subject:" with no sender are a notice of the writer's own, and no earlier mail.
    if parts and ("from" in parts or parts.keys().isdisjoint(("date", "subject", "to"))):
        own = "\n\n".join(filter(None, (parts.get("text_top"), parts.get("text_bottom"))))
        # A mail that is passed on without a comment has no other words.
        body = own or (parts.get("text", "") if parts["type"] == "forward" else body)
    body = QUOTED_LINES.sub("", body)  # Answers between quoted lines stay.
    return SIGN_OFF.sub("", SIGNATURE.sub("", body.strip()).rstrip())
