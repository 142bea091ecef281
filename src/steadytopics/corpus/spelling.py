"""From a piece of text to its words: where they part, how they are spelled, and which ones say nothing."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import partial

import regex

from steadytopics.corpus.given_tokens import MARK
from steadytopics.corpus.scripts import HAN, HIRAGANA, UNSPACED
from steadytopics.errors import SteadyTopicsError

LONGEST_WORD = 50
ELIDING_LANGUAGES = {"fr", "it", "ca"}

# `regex` knows the combining marks that Hindi, Thai and decomposed accents need; `re` is faster on ASCII.
FRAGMENT = r"""
    (?: https?:// | ftp:// | www\. ) [!-~]+                     # links
  | (?<![A-Za-z0-9._+-]) [A-Za-z0-9._+-]* @ [A-Za-z0-9._-]+     # addresses and handles
  | (?<![A-Za-z0-9.-]) [A-Za-z0-9.-]+ \. (?: com | org | net | edu | gov ) \b (?: [./] [!-~]+ )?
  | [\\&] [A-Za-z]+ $ | \\ [A-Za-z]+                            # HTML entities and TeX commands
  | [A-Za-z] (?: \. [A-Za-z] )+ (?! LETTER )                    # U.S
  | (?: [A-Za-z] [-&] (?= LETTER ) )?                           # x-ray, R&D
    LETTER+ (?: (?: ['’·] | -\ ?\n ) LETTER+ )*
  | [^-‐‑\s]                                                    # punctuation, which parts phrases
"""
ASCII_FRAGMENT = re.compile(FRAGMENT.replace("LETTER", "[A-Za-z0-9]"), re.VERBOSE)
ANY_FRAGMENT = regex.compile(FRAGMENT.replace("LETTER", r"[\p{L}\p{M}\p{Nd}\xad\u200c\u200d]"), regex.VERBOSE)
WORD = regex.compile(
    r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}'·\u200c]+|\p{L}(?:[-&][\p{L}\p{M}\p{Nd}']+|(?:\.\p{L})+)"
)
BASE64 = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Za-z0-9+/=]{40,}")
QUANTITY = re.compile(r"(?!\d[dgk]$)\d+(?:\D{0,3}$|.*\d)|\D?\d+$(?<=\d{3})|.*\d\D+\d+\D+\d")
UNSEEN = re.compile(r"-\s+|[\xad\u200d\ufe0e\ufe0f]")
ENGLISH_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest|anch|senz|com|dov)'")
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# Words in hiragana are grammar, and one kanji with an ending is the stem of an everyday verb.
JAPANESE_GRAMMAR = re.compile(f"[{HIRAGANA}ー]+|[{HAN}][{HIRAGANA}]+")


class Spelling:
    """The rules for one collection's languages, the main one first."""

    def __init__(self, languages: Sequence[str], stop_words: Collection[str], lemmas: bool) -> None:
        self._language = languages[0]
        self._elides = not ELIDING_LANGUAGES.isdisjoint(languages)
        self._stop_words = frozenset(stop_words)
        self._lemmatize = _lemmatizer(self._language) if lemmas else None

    def fragments(self, piece: str) -> list[str]:
        """The parts of a piece, exactly as written; each is one word or none."""
        if piece.isascii():
            if piece.isalpha() or (len(piece) >= 40 and BASE64.fullmatch(piece)):
                return [piece]
            return ASCII_FRAGMENT.findall(piece)
        if piece.startswith(MARK):
            return [piece]
        fragments: list[str] = ANY_FRAGMENT.findall(piece)
        if not UNSPACED_LETTER.search(piece):
            return fragments

        from icu4py.breakers import WordBreaker

        return [
            word
            for fragment in fragments
            for word in (WordBreaker(fragment, "") if UNSPACED_LETTER.search(fragment) else [fragment])
        ]

    def word(self, fragment: str) -> str:
        """The vocabulary's spelling of a fragment, or "" for a stop word, a number, a link or noise."""
        if fragment.startswith(MARK):
            return fragment.removeprefix(MARK)
        word = self.spell(fragment)
        if not 1 < len(word) <= LONGEST_WORD or word in self._stop_words:
            return ""
        if not (word.isascii() and word.isalpha()) and (
            not WORD.fullmatch(word) or QUANTITY.match(word) or JAPANESE_GRAMMAR.fullmatch(word)
        ):
            return ""
        if word[0] == word[1] and not word.strip(word[0]) and word.isascii():  # "xx", "iii", "aaaa"
            return ""
        if self._lemmatize:
            word = self._lemmatize(word).lower()
        return "" if word in self._stop_words else word

    def spell(self, fragment: str) -> str:
        """In lower case and normal form, without the article or possessive that an apostrophe ties on."""
        if self._language == "tr":
            fragment = unicodedata.normalize("NFC", fragment).replace("I", "ı")
        if fragment.isascii() and fragment.isalnum():
            return fragment.lower()
        word = unicodedata.normalize("NFKC", UNSEEN.sub("", fragment)).replace("İ", "i").lower()
        word = word.replace("’", "'").replace("ʼ", "'")
        if "'" not in word:
            return word
        if self._language == "tr":
            return word.partition("'")[0]
        return ENGLISH_CLITIC.sub("", ELISION.sub("", word) if self._elides else word)


def _lemmatizer(language: str) -> Callable[[str], str]:
    try:
        import simplemma
    except ImportError:
        raise SteadyTopicsError("Lemmas need a dictionary. Run: pip install 'steadytopics[lemmas]'") from None
    lemmatize = partial(
        simplemma.lemmatize, lang={"no": "nb", "hr": "hbs", "sr": "hbs"}.get(language, language)
    )
    try:
        lemmatize("a")
    except ValueError:
        raise SteadyTopicsError(
            f"There are no lemmas for the language {language!r}. Do without them."
        ) from None
    return lemmatize
