"""Cutting texts at spaces and punctuation, a megabyte at a time.

Touching every token from Python would cost more than the rest of a fit. So texts are cut into pieces and
each piece is hashed with array operations, and Python only ever looks at a piece that it has not met before.
A piece is usually one word, but "state-of-the-art", a link and a run of Japanese are pieces too.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import xxhash

from steadytopics.corpus.given_tokens import SEPARATOR, is_tokenised
from steadytopics.corpus.hashing import combine

# What a byte is to the pieces. GLUE is inside one only if more follows: "node.js", but not "the end."
SPACE, PUNCTUATION, GLUE, INSIDE = range(4)
LONGEST_ARRAY_HASH = 48
PADDING = bytes(8)  # Ends each text, and lets the last piece be read eight bytes at a time.


def _byte_kinds(default: int, kinds: dict[int, str]) -> bytes:
    table = bytearray([default] * 128 + [INSIDE] * 128)
    for kind, characters in kinds.items():
        for character in characters:
            table[ord(character)] = kind
    return bytes(table)


PROSE = _byte_kinds(
    PUNCTUATION,
    {SPACE: string.whitespace, GLUE: ".:?'-_=+%~", INSIDE: string.ascii_letters + string.digits + "@/\\&"},
)
GIVEN_TOKENS = _byte_kinds(INSIDE, {PUNCTUATION: SEPARATOR})
# Where the table is wrong. Each pattern starts with a fixed byte, which makes searching for it fast.
OVERRIDES = (
    (re.compile(rb"-(?<=[a-z\x80-\xbf]-) ?\n(?=[a-z\xc3-\xd1])"), INSIDE),  # a word broken over two lines
    (re.compile(rb"\+\+(?<=\b[Cc]\+\+)"), INSIDE),  # C++
    (re.compile(rb"#(?<=\b[CFc]#)"), INSIDE),  # C#
    (re.compile(rb"</?[a-z][a-z0-9]*(?:\s+[a-z-]+=[^<>\0]{0,2000})?\s?/?>"), PUNCTUATION),  # an HTML tag
    (re.compile(rb"\nM[ -`]{60}(?:\nM[ -`]{60})++(?:\n[ -`]*(?=[\n\0]))?"), PUNCTUATION),  # uuencoding
    (re.compile(rb"\x1b\[[0-9;]*m"), SPACE),  # a terminal colour
)


@dataclass(frozen=True)
class Pieces:
    """Piece `i` is `content[starts[i]:ends[i]]`; text `t` has pieces `bounds[t]` up to `bounds[t + 1]`."""

    content: bytes
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray
    ends_clause: np.ndarray  # Whether more than white space lies between a piece and the next.

    def strings(self, chosen: np.ndarray | slice) -> list[str]:
        extents = zip(self.starts[chosen].tolist(), self.ends[chosen].tolist(), strict=True)
        return [self.content[start:end].decode() for start, end in extents]

    def character_starts(self) -> np.ndarray:
        """`starts` counted in characters, for the pieces of a single text."""
        begins_character = np.frombuffer(self.content, np.uint8) & 0xC0 != 0x80
        return np.cumsum(begins_character)[self.starts] - 1 - len(PADDING)

    def hashes(self) -> np.ndarray:
        """A 64-bit hash of each piece's bytes."""
        eight_bytes_at = np.ndarray(len(self.content) - 7, "<u8", self.content, strides=(1,))

        def hash_from(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
            surplus_bits = (8 * (8 - np.minimum(lengths, 8))).view(np.uint64)
            hashes = eight_bytes_at[starts] << surplus_bits
            if len(longer := np.flatnonzero(lengths > 8)):
                hashes[longer] = combine(hashes[longer], hash_from(starts[longer] + 8, lengths[longer] - 8))
            return hashes

        lengths = self.ends - self.starts
        hashes = hash_from(self.starts, np.minimum(lengths, LONGEST_ARRAY_HASH))
        for piece in np.flatnonzero(lengths > LONGEST_ARRAY_HASH).tolist():
            hashes[piece] = xxhash.xxh3_64_intdigest(self.content[self.starts[piece] : self.ends[piece]])
        return hashes


def cut(texts: Sequence[str]) -> Pieces:
    encoded = [text.encode(errors="replace") for text in texts]
    content = PADDING.join([b"", *encoded, b""])
    text_ends = np.cumsum([0, *(len(text) + len(PADDING) for text in encoded)])
    kinds = np.frombuffer(bytearray(content).translate(PROSE), np.uint8)
    for pattern, kind in OVERRIDES:
        for match in pattern.finditer(content):
            kinds[match.start() : match.end()] = kind
    for text in compress(range(len(texts)), map(is_tokenised, texts)):
        extent = slice(text_ends[text] + len(PADDING), text_ends[text + 1])
        kinds[extent] = np.frombuffer(encoded[text].translate(GIVEN_TOKENS), np.uint8)

    inside = kinds == INSIDE
    inside[:-1] |= (kinds[:-1] == GLUE) & inside[1:]
    starts, ends = (np.flatnonzero(inside[1:] != inside[:-1]) + 1).reshape(-1, 2).T.copy()
    ends_clause = kinds[ends] != SPACE
    ends_clause[:-1] |= kinds[starts[1:] - 1] != SPACE
    bounds = np.searchsorted(starts, text_ends)
    ends_clause[bounds[bounds > 0] - 1] = True
    return Pieces(content, starts, ends, bounds, ends_clause)
