"""Files that are one document each: plain text, Markdown, HTML and PDF."""

import io
import re
from collections.abc import Callable
from itertools import accumulate

from steadytopics.errors import SteadyTopicsError
from steadytopics.progress import log
from steadytopics.reading import limits
from steadytopics.reading.reading import Record
from steadytopics.reading.streams import File

NOT_CONTENT = (
    "head, script, style, noscript, template, svg, nav, footer, aside, button, select, body > header"
)
BLOCKS = "p, div, br, li, dt, dd, tr, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article"
NESTING_TAG = re.compile(
    r"<(/?)(?!(?:br|hr|img|input|link|meta|option|p|li|dd|dt|td|th|tr)\b)[a-z]", re.IGNORECASE
)
FRONT_MATTER = re.compile(r"\A---\n((?:.*\n)*?)---\n")
FRONT_MATTER_FIELD = re.compile(r"""^(\w+): *["']?(.+?)["']? *$""", re.MULTILINE)


def _plain(file: File) -> Record:
    return {"text": file.read_text()}


def _html(file: File) -> Record:
    return _visible(file.read_text(), file.name)


def _markdown(file: File) -> Record:
    from markdown_it import MarkdownIt

    source, fields = file.read_text(), {}
    if front := FRONT_MATTER.match(source):
        source, fields = source[front.end() :], dict(FRONT_MATTER_FIELD.findall(front[1]))
    page = _visible(MarkdownIt().enable("table").render(source), file.name)
    return page | fields | {"text": page["text"]}


def _visible(html: str, name: str) -> Record:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes time in the square of the depth.
    if (
        max(accumulate(-1 if closing else 1 for closing in NESTING_TAG.findall(html)), default=0)
        > limits.HTML_NESTING
    ):
        raise SteadyTopicsError(
            f"{name} is nested over the limit of {limits.HTML_NESTING:,} tags deep. Save it as text."
        )
    page = LexborHTMLParser(html)
    heading = page.css_first("title") or page.css_first("h1")
    record = {"title": heading.text()} if heading else {}
    for node in reversed(page.css(NOT_CONTENT)):
        node.decompose()
    for node in page.css(BLOCKS):
        node.insert_before("\n")
        node.insert_after("\n")
    content = page.css_first("main") or page.body
    lines = (" ".join(line.split()) for line in (content.text() if content else "").splitlines())
    return record | {"text": "\n".join(filter(None, lines))}


def _pdf(file: File) -> Record:
    try:
        import pypdf
    except ImportError:
        raise SteadyTopicsError(f"{file.name} is a PDF. To read it: pip install pypdf") from None

    with file.open_bytes() as stream:
        content = io.BytesIO(stream.read())
    text = ""
    try:
        for page in pypdf.PdfReader(content).pages:
            if len(text := text + page.extract_text() + "\n") > limits.DOCUMENT_CHARACTERS:
                break
    except Exception as error:  # A damaged PDF can fail anywhere in the parser.
        raise file.unreadable(error) from error
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise SteadyTopicsError(f"{file.name} {limits.TOO_LONG}")
    if text.isspace():
        log.warning("%s has no text. If it is a scan, run it through OCR first.", file.name)
    return {"text": text}


PROSE_READERS: dict[str, Callable[[File], Record]] = {
    **dict.fromkeys(("", ".txt", ".text", ".rst", ".tex"), _plain),
    **dict.fromkeys((".md", ".markdown"), _markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    ".pdf": _pdf,
}
