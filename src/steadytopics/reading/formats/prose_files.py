"""Files that are one document each: plain text, Markdown, HTML, Word and PDF."""

import io
import re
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
SELF_CLOSING = re.compile(r"<([a-z][\w:-]*)(\s[^<>]*)?/>", re.IGNORECASE)
FRONT_MATTER = re.compile(r"\A---\n((?:.*\n)*?)---\n")
FRONT_MATTER_FIELD = re.compile(r"""^(\w+): *["']?(.+?)["']? *$""", re.MULTILINE)


def read_plain(file: File) -> Record:
    return {"text": file.read_text()}


def read_html(file: File) -> Record:
    return visible(file.read_text(), file.name)


def read_markdown(file: File) -> Record:
    from markdown_it import MarkdownIt

    source, fields = file.read_text(), {}
    if front := FRONT_MATTER.match(source):
        source, fields = source[front.end() :], dict(FRONT_MATTER_FIELD.findall(front[1]))
    page = visible(MarkdownIt().enable("table").render(source), file.name)
    return page | fields | {"text": page["text"]}


def read_word(file: File) -> Record:
    import mammoth

    with file.open_zip():  # Applies the limit on unpacked size.
        try:
            html = mammoth.convert_to_html(file.path, convert_image=lambda _: []).value
        except Exception as error:  # A damaged document can fail anywhere in the parser.
            raise file.unreadable(error) from error
    return visible(html, file.name, left_out='a[href^="#footnote-"], a[href^="#endnote-"]')


def visible(html: str, name: str, left_out: str | None = None) -> Record:
    """A page's title, and the text that a reader sees, less what the CSS selector `left_out` matches."""
    from selectolax.lexbor import LexborHTMLParser

    # To an HTML parser, XHTML's <title/> opens an element that swallows the rest of the page.
    html = SELF_CLOSING.sub(r"<\1\2></\1>", html)
    # Parsing takes time in the square of the depth.
    if (
        max(accumulate(-1 if closing else 1 for closing in NESTING_TAG.findall(html)), default=0)
        > limits.HTML_NESTING
    ):
        raise SteadyTopicsError(
            f"{name} is nested over the limit of {limits.HTML_NESTING:,} tags deep. Save it as text."
        )
    page = LexborHTMLParser(html)
    headings = (node.text() for node in map(page.css_first, ("title", "h1")) if node)
    title = next(filter(str.strip, headings), None)
    for node in reversed(page.css(f"{NOT_CONTENT}, {left_out}" if left_out else NOT_CONTENT)):
        node.decompose()
    for node in page.css(BLOCKS):
        node.insert_before("\n")
        node.insert_after("\n")
    content = page.css_first("main") or page.body
    lines = (" ".join(line.split()) for line in (content.text() if content else "").splitlines())
    return ({"title": title} if title else {}) | {"text": "\n".join(filter(None, lines))}


def read_pdf(file: File) -> Record:
    try:
        import pypdf
    except ImportError:
        raise file.needs_extra("a PDF", "pdf") from None

    content, text = io.BytesIO(file.read_bytes()), ""
    try:
        for page in pypdf.PdfReader(content).pages:
            if len(text := text + page.extract_text() + "\n") > limits.DOCUMENT_CHARACTERS:
                break
    except pypdf.errors.DependencyError:
        raise file.needs_extra("an encrypted PDF", "pdf") from None
    except pypdf.errors.FileNotDecryptedError:
        raise SteadyTopicsError(f"{file.name} needs a password. Save a copy without one.") from None
    except Exception as error:  # A damaged PDF can fail anywhere in the parser.
        raise file.unreadable(error) from error
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise SteadyTopicsError(f"{file.name} {limits.TOO_LONG}")
    if text.isspace():
        log.warning("%s has no text. If it is a scan, run it through OCR first.", file.name)
    return {"text": text}
