"""Texts as the search index holds them: every word and number, in one spelling for all ways to write it.

Terms do not depend on what a model has learned, so one index serves all its versions. In the result, a term
is a run of ASCII letters, digits and other scripts' characters, as SQLite's `ascii` tokenizer expects.
"""

import polars as pl

from steadytopics.reading.scripts import UNSPACED
from steadytopics.text.letters import SAME_LETTER

# With no spaces to go by, each character is a term and a word is a phrase of them. So is each emoji.
ALONE = rf"[{UNSPACED}\p{{So}}]"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
BROKEN_WORD = r"(\p{Ll})- ?\n(\p{Ll})"
# Punctuation would be lost, so signs that no text is left with stand in for it.
PLUSES, SHARP, DOT, PAUSE = "‡", "†", "•", "‖"
NAMES = {
    r"(?-u:\b)c\+\+": f"c{PLUSES} ",
    r"(?-u:\b)([cf])#": f"${{1}}{SHARP} ",
    r"(^|[^a-z0-9.]|asp|vb|ado)\.net(?-u:\b)": f"${{1}} {DOT}net",
}
_ACCENTS_AND_UNSEEN = r"[\u0300-\u036f\xad\u200d\ufe0e\ufe0f\p{Emoji_Modifier}]"
_SAME_LETTERS = {chr(letter): same or "" for letter, same in SAME_LETTER.items()} | {"ı": "i", "ʼ": " "}


def terms(texts: pl.Series) -> pl.Series:
    halves = texts.str.extract_all(r"\p{L}+- ?\n\p{Ll}+").list.join(" ")
    # "well-known" may have been broken at its own hyphen, so the halves are kept too.
    texts = (texts.str.replace_all(BROKEN_WORD, "${1}${2}") + " " + halves).str.to_lowercase()
    beyond_ascii = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    if len(beyond_ascii):
        texts = texts.scatter(beyond_ascii, _in_plain_letters(texts[beyond_ascii]))
    for name, term in NAMES.items():
        texts = texts.str.replace_all(name, term)
    return texts.str.replace_all("\0", " ", literal=True)


def term_lists(texts: list[str]) -> list[list[str]]:
    return terms(pl.Series(texts, dtype=pl.String)).str.extract_all(r"[a-z0-9[:^ascii:]]+").to_list()


def _in_plain_letters(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("[©®™]", " ")  # Or the normal form would end the word before with "tm".
    texts = texts.str.normalize("NFKD").str.replace_all(_ACCENTS_AND_UNSEEN, "").str.normalize("NFC")
    texts = texts.str.to_lowercase().str.replace_many(_SAME_LETTERS)
    texts = texts.str.replace_all(r"[^\p{L}\p{M}\p{N}\p{So}[:ascii:]]+", ",")
    # No word runs across punctuation, so no phrase of characters may.
    texts = texts.str.replace_all(f"([{UNSPACED}])[[:punct:]]+([{UNSPACED}])", f"${{1}}{PAUSE}${{2}}")
    return texts.str.replace_all(ALONE, " ${0} ")
