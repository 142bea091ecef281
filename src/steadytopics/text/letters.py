"""The ways in which one letter is written."""

import re
import unicodedata

GREEK_LETTER = re.compile("[ά-ώ]")
SAME_LETTER = str.maketrans(
    dict(zip("şţёςأإآيىكۀँ", "șțеσاااییکهं", strict=True))
    | {"ß": "ss"}
    # Hebrew and Arabic vowel points, Arabic's filler stroke, Hindi's nukta, Persian's half space.
    | dict.fromkeys([*map(chr, [*range(0x5B0, 0x5BE), *range(0x64B, 0x653), 0x640, 0x93C, 0x200C])])
)


def folded(word: str) -> str:
    """In lower case, with ligatures and wide forms as plain letters. Accents stay."""
    word = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    # NFKC also takes apart a Thai vowel that nobody writes in two parts.
    return word.replace("’", "'").replace("ʼ", "'").replace("\u0e4d\u0e32", "\u0e33")


def loosely(word: str) -> str:
    """The same for the ways in which one word is written, with or without its optional marks."""
    if GREEK_LETTER.match(word):
        word = unicodedata.normalize("NFD", word).replace("\u0301", "")
    return word.translate(SAME_LETTER)
