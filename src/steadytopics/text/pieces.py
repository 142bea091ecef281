"""Cutting texts at spaces and punctuation, a megabyte at a time.

Touching every token from Python would cost more than the rest of a fit. So kernels cut texts into pieces and
hash each one, and Python only ever looks at a piece that it has not met before.
A piece is usually one word, but "state-of-the-art", a link and a run of Japanese are pieces too.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadytopics.inference.kernels import kernel
from steadytopics.reading.given_tokens import MARK, SEPARATOR
from steadytopics.text.hashing import ODD_MULTIPLIER

Texts = Sequence[str] | pl.Series

# What a byte is to the pieces. GLUE is inside one only if more follows: "node.js", but not "the end."
SPACE, PUNCTUATION, GLUE, INSIDE = range(4)
KINDS = np.array([PUNCTUATION] * 128 + [INSIDE] * 128, np.uint8)
KINDS[list(string.whitespace.encode())] = SPACE
KINDS[list(b".:?'-_=+%~")] = GLUE
KINDS[list(f"{string.ascii_letters}{string.digits}@/\\&".encode())] = INSIDE
# Where the table is wrong: a byte that a match must have, its pattern, and the byte to take the match for.
# Each pattern starts with a fixed byte, which makes searching for it fast.
OVERRIDES = (
    (b"\n", re.compile(rb"-(?<=[a-z\x80-\xbf]-) ?\n(?=[a-z\xc3-\xd1])"), b"a"),  # a word over two lines
    (b"+", re.compile(rb"\+\+(?<=\b[Cc]\+\+)"), b"a"),  # C++
    (b"#", re.compile(rb"#(?<=\b[CFc]#)"), b"a"),  # C#
    (b"<", re.compile(rb"</?[a-z][a-z0-9]*(?:\s+[a-z-]+=[^<>\0]{0,2000})?\s?/?>"), b","),  # an HTML tag
    (b"\n", re.compile(rb"\nM[ -`]{60}(?:\nM[ -`]{60})++(?:\n[ -`]*(?=[\n\0]))?"), b","),  # uuencoding
    (b"\x1b", re.compile(rb"\x1b\[[0-9;]*m"), b" "),  # a terminal colour
)
GIVEN_TOKENS = bytes(b",a"[byte != ord(SEPARATOR)] for byte in range(256))
PADDING = bytes(8)  # Ends each text, and lets the last piece be read eight bytes at a time.


@dataclass(frozen=True)
class Pieces:
    """Piece `i` is `content[starts[i]:ends[i]]`; text `t` has pieces `bounds[t]` up to `bounds[t + 1]`."""

    content: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray
    hashes: np.ndarray
    ends_clause: np.ndarray  # Whether more than white space lies between a piece and the next.

    def strings(self, chosen: np.ndarray | slice) -> list[str]:
        """Gathered with a tab after each, to be decoded at once. No piece has a tab of its own."""
        starts, sizes = self.starts[chosen], self.ends[chosen] - self.starts[chosen] + 1
        ends = np.cumsum(sizes)
        gathered = self.content[np.repeat(starts - ends + sizes, sizes) + np.arange(sizes.sum())]
        gathered[ends - 1] = ord(SEPARATOR)
        return gathered.tobytes().decode().split(SEPARATOR)[:-1]

    def character_starts(self) -> np.ndarray:
        """`starts` counted in characters, for the pieces of a single text."""
        begins_character = self.content & 0xC0 != 0x80
        return np.cumsum(begins_character)[self.starts] - 1 - len(PADDING)


def cut(texts: Texts) -> Pieces:
    if isinstance(texts, pl.Series):
        encoded = texts.cast(pl.Binary).to_list()
    else:
        encoded = [text.encode(errors="replace") for text in texts]
    content = PADDING.join([b"", *encoded, b""])
    text_starts = np.cumsum([len(PADDING), *(len(text) + len(PADDING) for text in encoded)])
    outline = _outline(content, encoded, text_starts)

    edges = np.empty(len(content), np.int64)
    edges = edges[: _find_edges(outline, edges)]
    hashes, ends_clause = np.empty(len(edges) // 2, np.uint64), np.empty(len(edges) // 2, bool)
    eight_bytes_at = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))
    _describe(eight_bytes_at, outline, edges, hashes, ends_clause)
    starts, ends = edges[::2], edges[1::2]
    bounds = np.searchsorted(starts, text_starts)
    ends_clause[bounds[bounds > 0] - 1] = True
    return Pieces(np.frombuffer(content, np.uint8), starts, ends, bounds, hashes, ends_clause)


def _outline(content: bytes, texts: list[bytes], text_starts: np.ndarray) -> np.ndarray:
    """The content, with each byte that KINDS would misjudge replaced by one of the right kind."""
    outline, mark = bytearray(content), MARK.encode()
    for needed, pattern, stand_in in OVERRIDES:
        for match in pattern.finditer(content) if needed in content else ():
            outline[match.start() : match.end()] = stand_in * len(match[0])
    for start, text in zip(text_starts.tolist(), texts, strict=False):
        if text.startswith(mark):
            outline[start : start + len(text)] = text.translate(GIVEN_TOKENS)
    return np.frombuffer(outline, np.uint8)


@kernel
def _find_edges(outline: np.ndarray, edges: np.ndarray) -> int:
    """Where pieces start and end, in turn. It has no branch, because word lengths cannot be predicted."""
    found, kind, was_inside = np.uint64(0), KINDS[outline[0]], False
    for position in range(len(outline) - 1):
        following = KINDS[outline[position + 1]]
        inside = (kind == INSIDE) | (kind == GLUE) & (following == INSIDE)
        edges[found] = position
        found += np.uint64(inside != was_inside)
        kind, was_inside = following, inside
    return int(found)


@kernel
def _describe(
    eight_bytes_at: np.ndarray,
    outline: np.ndarray,
    edges: np.ndarray,
    hashes: np.ndarray,
    ends_clause: np.ndarray,
) -> None:
    for piece in range(len(hashes)):
        start, end = edges[2 * piece], edges[2 * piece + 1]
        mixed = np.uint64(0)
        while end - start > 8:
            mixed ^= eight_bytes_at[start]
            mixed = (mixed ^ mixed >> np.uint64(32)) * ODD_MULTIPLIER
            mixed = (mixed ^ mixed >> np.uint64(29)) * ODD_MULTIPLIER
            start += 8
        hashes[piece] = mixed ^ eight_bytes_at[start] << np.uint64(8 * (8 - end + start))
        next_start = edges[2 * piece + 2] if 2 * piece + 2 < len(edges) else len(outline)
        ends_clause[piece] = (KINDS[outline[end]] != SPACE) | (KINDS[outline[next_start - 1]] != SPACE)
