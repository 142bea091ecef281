"""Korean nouns without their particles: 버스가 and 버스를 are 버스.

Many nouns end as a particle does (고양이, 속도), so an ending is cut only from what the collection
shows to be a noun, by putting several particles after it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

# Some particles have one form after a consonant and another after a vowel.
AFTER_CONSONANT = {
    "이",
    "을",
    "은",
    "과",
    "과의",
    "으로",
    "으로는",
    "으로도",
    "으로서",
    "이나",
    "이랑",
    "이라는",
    "이에요",
}
AFTER_VOWEL = {"가", "를", "는", "와", "와의", "나", "랑", "라는", "예요"}
AFTER_EITHER = {
    *(
        "",
        "의",
        "도",
        "만",
        "로",
        "로는",
        "로도",
        "로서",
        "에",
        "에는",
        "에도",
        "에서",
        "에서는",
        "에서도",
        "에서의",
    ),
    *("에게", "한테", "까지", "부터", "보다", "처럼", "마다", "이다", "입니다"),
    *("하다", "한다", "하는", "하고", "하여", "한", "할", "했다", "해요", "했어요", "합니다", "했습니다"),
}
PARTICLES = AFTER_CONSONANT | AFTER_VOWEL | AFTER_EITHER
CASE_PARTICLES = {"이", "가", "을", "를", "의"}  # Only a noun takes these; 버스에 takes 도 and 는.
PLURAL = "들"
LONGEST_PARTICLE = max(map(len, PARTICLES))
FIRST_SYLLABLE, SYLLABLES, FINALS = 0xAC00, 11172, 28  # Every 28th syllable of Unicode ends in a vowel.


def nouns(words: Iterable[str]) -> set[str]:
    particles = defaultdict(set)
    for word in words:
        for noun, particle in _readings(word):
            particles[noun].add(particle)
    return {
        noun
        for noun, found in particles.items()
        if len(found) >= (3 if len(noun) == 1 else 2) and found & CASE_PARTICLES and " " not in noun
    }


def noun_of(word: str, known_nouns: Collection[str]) -> str | None:
    return next((noun for noun, _ in _readings(word) if noun in known_nouns), None)


def _readings(word: str) -> Iterator[tuple[str, str]]:
    """Each way to read a word as a noun and a particle, the longest noun first."""
    for end in range(len(word), max(len(word) - LONGEST_PARTICLE - 1, 0), -1):
        noun, particle = word[:end], word[end:]
        if particle in PARTICLES and _agrees(noun, particle):
            yield noun.removesuffix(PLURAL) if len(noun) > 2 else noun, particle


def _agrees(noun: str, particle: str) -> bool:
    syllable = ord(noun[-1]) - FIRST_SYLLABLE
    if not 0 <= syllable < SYLLABLES:  # KTX를
        return True
    return particle not in (AFTER_VOWEL if syllable % FINALS else AFTER_CONSONANT)
