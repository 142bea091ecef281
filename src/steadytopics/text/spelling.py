"""From a piece of text to its words: where they part, how they are spelled, and which ones say nothing."""

import re
import string
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache, partial

import regex

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading.given_tokens import MARK
from steadytopics.reading.scripts import HAN, HIRAGANA, UNSPACED
from steadytopics.text.letters import folded, loosely

Pair = tuple[str, str]

LONGEST_WORD = 50
REMEMBERED_FRAGMENTS = 100_000
ELIDING_LANGUAGES = {"fr", "it", "ca"}
# A word that starts with one of these is a mark for `grammar` to settle, and never reaches a vocabulary.
NEGATOR, BRIDGE, CODE = "\ufdd0", "\ufdd1", "\ufdd2"  # Unicode keeps them for a program's own use.
MARKS = NEGATOR + BRIDGE + CODE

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
ANY_LETTER = r"[\p{L}\p{M}\p{Nd}\xad\u200c\u200d]"
# Names that FRAGMENT would take apart or take for a link, and more kinds of link. Edition 2 tries them first.
NAME = r"""
    (?: (?i: asp | vb | ado ) \. (?i: net ) | (?<![A-Za-z0-9.]) \. (?i: net )
      | [A-Za-z]+ \. (?: NET | Net | js ) ) (?! [A-Za-z0-9@] | \.[A-Za-z] )
  | (?! (?: (?i: mid | end | pre | post ) | and | by | for | in | of | or | to ) DASH )  # not mid-2020
    [A-Za-z]+ (?: DASH [0-9]+ )+ (?: \.[0-9]+ )? [A-Za-z]? (?! [A-Za-z0-9@] )            # IL-6
  | 0x [0-9A-Fa-f]{8} (?! [A-Za-z0-9] )
""".replace("DASH", "[-‐‑–]")
OTHER_DASH = re.compile("[‐‑–]")
SHORT_LINK = r"""
    https?:/ [!-~]* | h (?: t (?: t (?: ps? :? )? )? )? …       # cut short
  | (?<![A-Za-z0-9.-]) [a-z0-9.-]+ \. [a-z]{2} / [!-~]+         # bit.ly/x
"""
PICTURE = r"(?! [©®™‼⁉↔-↙▪-◾] ) \p{Extended_Pictographic} [\ufe0f\p{Emoji_Modifier}]*"
EMOJI = rf"{PICTURE} (?: \u200d {PICTURE} )* | \p{{Regional_Indicator}}{{2}}"
WHOLE_NAME = re.compile(NAME, re.VERBOSE)
WHOLE_EMOJI = regex.compile(EMOJI, regex.VERBOSE)
EMOJI_VARIATION = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")  # Skin tones too.
# What may follow a word to name something. Years date things instead, and "I" and "a" are grammar.
NUMBER_OR_LETTER = re.compile(r"(?!(?:19|20)[0-9]{2}$)[0-9]{1,5}(?:\.[0-9]{1,2})?|[A-HJ-Zb-hj-z]")
# Up to a space or a comma, say, and without the punctuation that ends it.
TYPED_PIECE = re.compile(r"""[^\s\0!"$()*,;<>\[\]^`{|}\ud800-\udfff]+(?<![.:?'_=%~-])""")
HYPHENATED = re.compile(r"[A-Za-z]{2,}(?:-[A-Za-z]+)+")
WORD = regex.compile(r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}'·&+#\u200c-]*|\p{L}(?:\.\p{L})+")
WORDLESS = re.compile(r"[^A-Za-z]+|(?=.*\d)[A-Za-z0-9+/=]{40,}")  # Figures, and base64.
NUMBER_OR_CODE = re.compile(
    r"""
    (?! \d[dgk]$ ) \d+ (?: \D{0,3}$ | .*\d )   # 1990s, 10km and 3x4, but not 3d, 5g or 4chan
  | .* \d \D+ \d+ \D+ \d                       # a1b2c3, but not h1n1
    """,
    re.VERBOSE,
)
PUNCTUATION = frozenset(string.punctuation)
# "x" and "zzz"
ONE_LETTER = [letter * times for letter in string.ascii_lowercase for times in range(1, LONGEST_WORD + 1)]
UNSEEN = re.compile(r"-\s+|[\xad\u200d\ufe0e\ufe0f]")
ENGLISH_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest|anch|senz|com|dov)'")
HAN_CHARACTER = re.compile(f"[{HAN}]")
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
SPECIAL_LETTER = re.compile(f"[{UNSPACED}ℹ]")  # Any other letters make one fragment. The last is an emoji.
UNSPACED_SEAM = re.compile(f"[{UNSPACED}]{{2}}")
# Words in hiragana are grammar, and one kanji with an ending is the stem of an everyday verb.
JAPANESE_GRAMMAR = re.compile(f"[{HIRAGANA}ー]+|[{HAN}][{HIRAGANA}]+|[にをと][{HAN}].*")


class Spelling:
    """The rules for one collection's languages, the main one first.

    `marks` gives the spelling of negators and bridges, and of letters that are grammar. Edition 1 knows no
    names, codes or emoji, matches stop words exactly, and finds lemmas in lower case.
    """

    def __init__(
        self,
        languages: Sequence[str],
        stop_words: Collection[str],
        marks: Mapping[str, str],
        lemmas: bool,
        edition: int,
    ) -> None:
        self._is_turkish = languages[0] == "tr"
        self._elides = not ELIDING_LANGUAGES.isdisjoint(languages)
        self._stop_words, self._marks = frozenset(stop_words), marks
        self._grammar = dict.fromkeys([*ONE_LETTER, *stop_words], "") | dict(marks)
        self._lemmatize = _lemmatizer(languages[0]) if lemmas else None
        self._is_current = edition > 1
        self._capitalises_nouns = self._is_current and languages[0] == "de"
        self._ascii_fragments, self._any_fragments = _fragment_finders(self._is_current)
        self._remembered_word = lru_cache(REMEMBERED_FRAGMENTS)(self.word)

    def words(self, pieces: list[str]) -> tuple[list[str], list[int]]:
        """The `word` of each of the pieces' `fragments`, end to end, and where each piece's words end."""
        fragments: list[str] = []
        ends = []
        for piece in pieces:
            if piece.isalnum() and piece.isascii():
                fragments.append(piece)
            else:
                fragments += self.fragments(piece)
            ends.append(len(fragments))
        if self._is_turkish or self._lemmatize:
            return list(map(self._remembered_word, fragments)), ends
        # Most fragments are plain letters, for which `word` comes down to this. A call would cost far more.
        grammar, word = self._grammar.get, self._remembered_word
        return [
            grammar(lower := fragment.lower(), lower)
            if fragment.isalpha() and fragment.isascii() and 1 < len(fragment) <= LONGEST_WORD
            else word(fragment)
            for fragment in fragments
        ], ends

    def typed(self, phrase: str) -> list[str]:
        """The words of a phrase that a user typed, stop words and numbers included."""
        fragments = (fragment for piece in TYPED_PIECE.findall(phrase) for fragment in self.fragments(piece))
        parts = (fragment for fragment in fragments if fragment not in PUNCTUATION)
        return [self.word(part).lstrip(MARKS) or self.spell(part) for part in parts]

    def fragments(self, piece: str) -> list[str]:
        """The parts of a piece, exactly as written; each is one word or none."""
        if not piece.isascii():
            if piece[0] == MARK or (piece.isalpha() and not SPECIAL_LETTER.search(piece)):
                return [piece]
            return _segmented(piece, self._any_fragments(piece))
        if piece.isalnum():
            return [piece]
        if HYPHENATED.fullmatch(piece):
            parts = piece.split("-")
            return [piece] if len(parts) > 2 and self._is_set_phrase(parts) else parts
        return [piece] if WORDLESS.fullmatch(piece) else self._ascii_fragments(piece)

    def _is_set_phrase(self, parts: list[str]) -> bool:
        """Parting "state-of-the-art" at its stop words would leave "state" and "art"."""
        _, *middle, last = map(str.lower, parts)
        return last not in self._stop_words and not self._stop_words.isdisjoint(middle)

    def word(self, fragment: str) -> str:
        """The vocabulary's spelling of a fragment, or "" for a stop word, a number, a link or noise."""
        if fragment in PUNCTUATION:
            return ""
        if fragment[0] == MARK:
            return fragment[1:]
        if self._is_current and (name := self._if_name(fragment)):
            return name
        if len(fragment) > 2 * LONGEST_WORD or not (word := self._if_wordlike(fragment)):
            return ""
        if word in self._grammar:
            return self._grammar[word]
        if len(word) > LONGEST_WORD or (self._is_current and not word.isascii() and self._is_variant(word)):
            return ""
        if self._lemmatize:
            # Only its capital tells a German noun from a verb: "Film" is no form of "filmen".
            is_noun = self._capitalises_nouns and fragment[0].isupper()
            lemma = self._lemmatize(word.capitalize() if is_noun else word).lower()
            return "" if lemma in self._stop_words else lemma
        return word

    def _is_variant(self, word: str) -> bool:
        return loosely(word) in self._stop_words

    def _if_name(self, fragment: str) -> str:
        if len(fragment) > 1 and fragment.isalpha():
            return ""
        if not fragment.isascii() and WHOLE_EMOJI.fullmatch(fragment):
            return EMOJI_VARIATION.sub("", fragment)
        if NUMBER_OR_LETTER.fullmatch(fragment):
            return "" if fragment in self._marks else CODE + fragment.lower()
        is_name = len(fragment) <= LONGEST_WORD and WHOLE_NAME.fullmatch(fragment)
        return OTHER_DASH.sub("-", fragment).lower() if is_name else ""

    def _if_wordlike(self, fragment: str) -> str:
        word = self.spell(fragment)
        if len(word) < 2:
            return word if HAN_CHARACTER.match(word) or (self._is_current and "가" <= word <= "힣") else ""
        is_noise = NUMBER_OR_CODE.match(word) or not WORD.fullmatch(word) or JAPANESE_GRAMMAR.fullmatch(word)
        return "" if is_noise else word

    def spell(self, fragment: str) -> str:
        """In lower case and normal form, without the article or possessive that an apostrophe ties on."""
        if self._is_turkish:
            fragment = unicodedata.normalize("NFC", fragment).replace("I", "ı")
        is_plain = fragment.isascii() and "\n" not in fragment
        word = fragment.lower() if is_plain else folded(UNSEEN.sub("", fragment))
        if "'" not in word:
            return word
        if self._is_turkish:
            return word.partition("'")[0]
        return ENGLISH_CLITIC.sub("", ELISION.sub("", word) if self._elides else word)


def spell_phrase(first: str, second: str) -> str:
    return first + second if UNSPACED_SEAM.fullmatch(first[-1:] + second[:1]) else f"{first} {second}"


@cache
def _fragment_finders(with_names: bool) -> tuple[Callable[[str], list[str]], Callable[[str], list[str]]]:
    """For ASCII, and for any text."""
    pattern = f"{NAME} | {SHORT_LINK} | {FRAGMENT}" if with_names else FRAGMENT
    any_pattern = f"{EMOJI} | {pattern}" if with_names else pattern
    return (
        re.compile(pattern.replace("LETTER", "[A-Za-z0-9]"), re.VERBOSE).findall,
        regex.compile(any_pattern.replace("LETTER", ANY_LETTER), regex.VERBOSE).findall,
    )


def _segmented(piece: str, fragments: list[str]) -> list[str]:
    """Runs of a script without spaces are cut into words by ICU's dictionaries."""
    if not UNSPACED_LETTER.search(piece):
        return fragments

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
        raise SteadyTopicsError("Lemmas need a dictionary. Run: pip install simplemma") from None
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
