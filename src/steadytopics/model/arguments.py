"""Python arguments, taken as they were meant: one item for a list of one, NumPy's numbers, dates as text."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from steadytopics.errors import SteadyTopicsError

# The names by which scikit-learn and NLTK ask for a ready-made stop list.
_STOP_LISTS = {
    **{"arabic": "ar", "chinese": "zh", "danish": "da", "dutch": "nl", "english": "en", "finnish": "fi"},
    **{"french": "fr", "german": "de", "greek": "el", "hungarian": "hu", "indonesian": "id", "italian": "it"},
    **{"norwegian": "no", "portuguese": "pt", "romanian": "ro", "russian": "ru", "spanish": "es"},
    **{"swedish": "sv", "turkish": "tr"},
}


def listed(items: Any) -> list[Any]:
    """A lone string is one item, not its letters."""
    if items is None:
        return []
    return [items] if isinstance(items, str) or not isinstance(items, Iterable) else list(items)


def strings(items: Any) -> list[str]:
    """Ids or words. A column of numbers that pandas has turned into floats still gives 7, not 7.0."""
    return [
        str(int(item) if isinstance(item, float) and item.is_integer() else item) for item in listed(items)
    ]


def day(value: Any) -> date | None:
    if not value:
        return None
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise SteadyTopicsError(f"Cannot use {value!r} for a day. Write it as in 2024-01-31.") from None


def languages_and_stop_words(language: Any, stop_words: Any) -> tuple[str | None, list[str]]:
    """A language's name asks for its stop list, which text that is found to be in it gets anyway."""
    codes = strings(language or None)
    if isinstance(stop_words, str) and (code := _STOP_LISTS.get(stop_words.lower())):
        stop_words = None
        if codes and code not in ",".join(codes).split(","):
            codes.append(code)
    return ",".join(codes) or None, strings(stop_words)
