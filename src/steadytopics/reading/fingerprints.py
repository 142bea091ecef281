"""The form in which a text is stored, and the number that stands for it."""

import unicodedata

import xxhash


def stored_form(text: str) -> str:
    """The text without the differences that come only from how its file was saved."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        # JSON can hold half an emoji, which UTF-8 cannot.
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode()).replace("\xa0", " ")
    return text.strip()


def fingerprint(text: str) -> int:
    """A 64-bit hash that is the same for a text and its stored form, on every machine."""
    return stored_fingerprint(stored_form(text))


def stored_fingerprint(stored: str) -> int:
    return xxhash.xxh3_64_intdigest(stored.encode())
