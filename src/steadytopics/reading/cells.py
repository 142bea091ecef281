"""The value in a cell, whatever its type, as the text or label that it stands for."""

from typing import Any

import numpy as np
import orjson

from steadytopics.reading import given_tokens, limits
from steadytopics.reading.fingerprints import stored_form
from steadytopics.reading.reading import Record


class BadCell(Exception):
    """Completes a sentence that starts with the cell's place."""


def as_text(value: Any) -> str:
    if isinstance(value, str):
        text = value
    elif isinstance(value, list | tuple | np.ndarray):
        if not all(isinstance(token, str) for token in value):
            raise BadCell("has a list that is not of words as its text. Pass strings, or lists of strings.")
        text = given_tokens.as_text(value)
    elif value is None or isinstance(value, int | float | np.number):
        text = as_label(value) or ""
    else:
        raise BadCell(f"has {type(value).__name__} as its text. Pass strings, or lists of strings.")
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise BadCell(limits.TOO_LONG)
    return stored_form(text)


def as_one_text(values: list[Any]) -> str:
    """Several cells, each as a paragraph."""
    texts = list(filter(None, map(as_text, values)))
    are_tokens = all(map(given_tokens.is_tokenised, texts))
    return as_text((given_tokens.SEPARATOR if are_tokens else "\n\n").join(texts))


def as_label(value: Any) -> str | None:
    """An id, title or date on one line; None for a blank."""
    if isinstance(value, float):
        # Spreadsheets and pandas turn 7 into 7.0, and a blank into NaN.
        value = None if value != value else int(value) if value.is_integer() else value
    if value is None:
        return None
    label = str(value)
    return " ".join((label if label.isascii() else stored_form(label)).split()) or None


def as_json(cells: Record) -> str | None:
    """The filled cells as a JSON object, or None if there are none."""
    cells = {name: value for name, value in cells.items() if value is not None}
    if not cells:
        return None
    try:
        return orjson.dumps(cells, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    except TypeError:
        return orjson.dumps(_tamed(cells, limits.NESTING)).decode()


def _tamed(value: Any, depth: int) -> Any:
    """The value with what JSON cannot hold (vast integers, broken characters, odd keys) as strings."""
    if not depth:
        raise BadCell(limits.TOO_DEEP)
    if isinstance(value, dict):
        return {stored_form(str(key)): _tamed(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_tamed(inner, depth - 1) for inner in value]
    fits = value is None or type(value) in (bool, float) or (type(value) is int and abs(value) < 1 << 63)
    return value if fits else stored_form(str(value))
