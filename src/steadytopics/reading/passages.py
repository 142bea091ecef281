"""Cutting a long document into passages of about equal length."""

import re
from itertools import pairwise

from steadytopics.reading.given_tokens import SEPARATOR, is_tokenised
from steadytopics.reading.scripts import UNSPACED

# Where there are no spaces, two characters stand for a word.
WORD = re.compile(rf"[{UNSPACED}]{{1,2}}[。！？、」]*|[^\s{UNSPACED}]+")
GIVEN_TOKEN = re.compile(f"[^{SEPARATOR}]+")
SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)」]*\s*\Z|\n\s*\n\s*\Z""")


def split_passages(text: str, words: int) -> list[str]:
    """Passages of about `words` words, cut at the end of a sentence where there is one near."""
    starts = [word.start() for word in (GIVEN_TOKEN if is_tokenised(text) else WORD).finditer(text)]
    count = round(len(starts) / words)
    if count < 2:
        return [text]
    reach = len(starts) // count // 3
    cuts = [0]
    for part in range(1, count):
        even = part * len(starts) // count
        near = sorted(range(even - reach, even + reach + 1), key=lambda word: abs(word - even))
        breaks = (word for word in near if SENTENCE_END.search(text, starts[word - 1], starts[word]))
        cuts.append(starts[next(breaks, even)])
    return [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]
