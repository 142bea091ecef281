"""SVG elements, and the frame that makes a chart stand alone.

Marks carry their looks as attributes, which every SVG reader knows. In a page, the stylesheet overrides
them by class, so that they follow the light or dark setting.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from steadytopics.errors import SteadyTopicsError
from steadytopics.output.cells import harmless
from steadytopics.output.files import OutputFile, marked

INK, QUIET, RULE = "#1e2126", "#62666e", "#dddbd3"
MARGIN, LETTER = 16, 6.6  # In pixels. The second is the width of an average letter.
_WIDE = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff01-\uff60]")
_NOT_XML = re.compile("[\ufffe\uffff]")
_MARK = "steadytopics-chart"


def element(tag: str, /, *children: object, **attributes: object) -> Markup:
    """A child is text unless it is `Markup`. `fill_opacity` is fill-opacity, and None leaves one out."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{_written(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{tag}{written}>{joined(children)}</{tag}>")


def joined(children: Iterable[object]) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else _written(child) for child in children))


def text(words: object, x: object, y: float, anchor: str | None = None, **attributes: object) -> Markup:
    return element("text", words, x=x, y=y, text_anchor=anchor, **attributes)


def _written(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return escape(_NOT_XML.sub(" ", harmless(str(value))))


def width_of(text: str) -> int:
    """In Latin letters. Those of Chinese, Japanese and Korean are twice as wide."""
    return len(text) + len(_WIDE.findall(text))


def shortened(text: str, letters: int) -> str:
    if width_of(text[: letters + 1]) <= letters:
        return text
    return text[: bisect_left(range(letters), letters, key=lambda end: width_of(text[:end])) - 1] + "…"


def legend(entries: list[tuple[str, str]], left: float, top: float) -> Markup:
    """A column of colours and their labels."""
    return joined(
        element("rect", x=left, y=top + 20 * row, width=12, height=12, rx=2, fill=colour)
        + text(shortened(label, 34), left + 18, top + 20 * row + 10)
        for row, (colour, label) in enumerate(entries)
    )


@dataclass(frozen=True, repr=False)
class Chart:
    """A notebook shows it, `svg()` gives its source, and `save` writes that to a file."""

    title: str
    caption: str
    content: Markup
    width: float
    height: float

    def svg(self) -> str:
        title = shortened(self.title, 100)
        widths = self.width, 1.4 * LETTER * width_of(title), 0.9 * LETTER * width_of(self.caption)
        width, height = round(max(widths)) + 2 * MARGIN, round(self.height) + 60 + 2 * MARGIN
        return str(
            element(
                "svg",
                element("title", self.title),
                element("rect", width=width, height=height, fill="white"),
                text(title, MARGIN, MARGIN + 14, font_size=16, font_weight="bold"),
                element("g", self.content, transform=f"translate({MARGIN} {MARGIN + 36})"),
                text(self.caption, MARGIN, height - MARGIN, font_size=11, fill=QUIET),
                xmlns="http://www.w3.org/2000/svg",
                class_=_MARK,
                width=width,
                height=height,
                viewBox=f"0 0 {width} {height}",
                font_family="Helvetica, Arial, sans-serif",
                font_size=12,
                fill=INK,
                role="img",
            )
        )

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """It replaces only an earlier chart, unless you say `overwrite`."""
        if Path(path).suffix.lower() != ".svg":
            raise SteadyTopicsError(f"A chart is SVG, so it cannot be {path}. End the name with .svg.")
        OutputFile(Path(path), overwrite=overwrite).write(self.svg().encode(), marked(f'class="{_MARK}"'))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"
