"""From a piece of text to its words: where they part, how they are spelled, and which ones say nothing."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial

import regex

from steadytopics.corpus.given_tokens import MARK
from steadytopics.corpus.scripts import HAN, HIRAGANA, UNSPACED
from steadytopics.errors import SteadyTopicsError

LONGEST_WORD = 50
REMEMBERED_FRAGMENTS = 100_000
ELIDING_LANGUAGES = {"fr", "it", "ca"}

# `regex` knows the combining marks that Hindi, Thai and decomposed accents need; `re` is faster on ASCII.
FRAGMENT = r"""
    (?: https?:// | ftp:// | www\. ) [!-~]+                     # links
  | (?<![A-Za-z0-9._+-]) [A-Za-z0-9._+-]* @ [A-Za-z0-9._-]+     # addresses and handles
  | (?<![A-Za-z0-9.-]) [A-Za-z0-9.-]+ \. (?: com | org | net | edu | gov ) \b (?: [./] [!-~]+ )?
  | [\\&] [A-Za-z]+ $ | \\ [A-Za-z]+                            # HTML entities and TeX commands
  | [A-Za-z] (?: \. [A-Za-z] )+ (?! LETTER )                    # U.S
  | [CFc] (?: \+\+ | \# ) | [A-Z]{1,3} & [A-Z]{1,3} (?! LETTER )  # C++, AT&T
  | (?: [A-Za-z] - (?= LETTER ) )?                              # x-ray
    LETTER+ (?: (?: ['’·] | -\ ?\n ) LETTER+ )*
  | [^-‐‑\s]                                                    # punctuation, which parts phrases
"""
ASCII_FRAGMENT = re.compile(FRAGMENT.replace("LETTER", "[A-Za-z0-9]"), re.VERBOSE)
ANY_FRAGMENT = regex.compile(FRAGMENT.replace("LETTER", r"[\p{L}\p{M}\p{Nd}\xad\u200c\u200d]"), regex.VERBOSE)
HYPHENATED = re.compile(r"[A-Za-z]{2,}(?:-[A-Za-z]+)+")
WORD = regex.compile(r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}'·&+#\u200c-]*|\p{L}(?:\.\p{L})+")
BASE64 = re.compile(r"(?=.*\d)[A-Za-z0-9+/=]+")
NUMBER_OR_CODE = re.compile(
    r"""
    (?! \d[dgk]$ ) \d+ (?: \D{0,3}$ | .*\d )   # 1990s, 10km and 3x4, but not 3d, 5g or 4chan
  | .* \d \D+ \d+ \D+ \d                       # a1b2c3, but not h1n1
    """,
    re.VERBOSE,
)
REPEATED_LETTER = re.compile(r"([a-z])\1+")
UNSEEN = re.compile(r"-\s+|[\xad\u200d\ufe0e\ufe0f]")
ENGLISH_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest|anch|senz|com|dov)'")
HAN_CHARACTER = re.compile(f"[{HAN}]")
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# Words in hiragana are grammar, and one kanji with an ending is the stem of an everyday verb.
JAPANESE_GRAMMAR = re.compile(f"[{HIRAGANA}ー]+|[{HAN}][{HIRAGANA}]+|[にをと][{HAN}].*")


class Spelling:
    """The rules for one collection's languages, the main one first."""

    def __init__(self, languages: Sequence[str], stop_words: Collection[str], lemmas: bool) -> None:
        self._language = languages[0]
        self._elides = not ELIDING_LANGUAGES.isdisjoint(languages)
        self._stop_words = frozenset(stop_words)
        self._lemmatize = _lemmatizer(self._language) if lemmas else None
        self._remembered_word = lru_cache(REMEMBERED_FRAGMENTS)(self.word)

    def words(self, piece: str) -> list[str]:
        """The `word` of each of the piece's `fragments`."""
        if piece.isascii() and piece.isalpha():  # Most pieces, and no other piece will repeat them.
            return [self.word(piece)]
        return list(map(self._remembered_word, self.fragments(piece)))

    def fragments(self, piece: str) -> list[str]:
        """The parts of a piece, exactly as written; each is one word or none."""
        if piece.startswith(MARK) or (len(piece) >= 40 and BASE64.fullmatch(piece)):
            return [piece]
        if HYPHENATED.fullmatch(piece):
            parts = piece.split("-")
            return [piece] if len(parts) > 2 and self._is_set_phrase(parts) else parts
        if piece.isascii():
            return ASCII_FRAGMENT.findall(piece)
        fragments: list[str] = ANY_FRAGMENT.findall(piece)
        return _segmented(fragments) if UNSPACED_LETTER.search(piece) else fragments

    def _is_set_phrase(self, parts: list[str]) -> bool:
        """Parting "state-of-the-art" at its stop words would leave "state" and "art"."""
        stops = [part.lower() in self._stop_words for part in parts]
        return any(stops[1:-1]) and not stops[-1]

    def word(self, fragment: str) -> str:
        """The vocabulary's spelling of a fragment, or "" for a stop word, a number, a link or noise."""
        if fragment[0] == MARK:
            return fragment[1:]
        if len(fragment) > 2 * LONGEST_WORD:
            return ""
        word = self.spell(fragment)
        if word in self._stop_words or not _is_wordlike(word):
            return ""
        if self._lemmatize:
            lemma = self._lemmatize(word).lower()
            return "" if lemma in self._stop_words else lemma
        return word

    def spell(self, fragment: str) -> str:
        """In lower case and normal form, without the article or possessive that an apostrophe ties on."""
        if self._language == "tr":
            fragment = unicodedata.normalize("NFC", fragment).replace("I", "ı")
        if fragment.isascii() and fragment.isalnum():
            return fragment.lower()
        word = folded(UNSEEN.sub("", fragment))
        if "'" not in word:
            return word
        if self._language == "tr":
            return word.partition("'")[0]
        return ENGLISH_CLITIC.sub("", ELISION.sub("", word) if self._elides else word)


def folded(word: str) -> str:
    """In lower case, with ligatures and wide forms as plain letters. Accents stay."""
    word = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    # NFKC also takes apart a Thai vowel that nobody writes in two parts.
    return word.replace("’", "'").replace("ʼ", "'").replace("\u0e4d\u0e32", "\u0e33")


def _is_wordlike(word: str) -> bool:
    if len(word) < 2:
        return bool(HAN_CHARACTER.match(word))
    if len(word) > LONGEST_WORD or (word[0] == word[1] and REPEATED_LETTER.fullmatch(word)):
        return False
    if word.isascii() and word.isalpha():
        return True
    return bool(WORD.fullmatch(word)) and not (NUMBER_OR_CODE.match(word) or JAPANESE_GRAMMAR.fullmatch(word))


def _segmented(fragments: list[str]) -> list[str]:
    """The fragments, with those in a script without spaces cut into words by ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    # Setting up a breaker costs more than using it, so one serves all the fragments.
    unspaced = "\0".join(filter(UNSPACED_LETTER.search, fragments))
    words = iter(" ".join(WordBreaker(unspaced, "")).split("\0"))
    return [
        word
        for fragment in fragments
        for word in (next(words).split() if UNSPACED_LETTER.search(fragment) else [fragment])
    ]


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
