"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from steadytopics.errors import SteadyTopicsError
from steadytopics.reading import limits
from steadytopics.reading.reading import Record, Table
from steadytopics.reading.streams import File

# Not strict: edited files often have a real tab or line break inside a string.
DECODER = json.JSONDecoder(strict=False)
VALUE_START = re.compile(r"\S")


def read_json_lines(file: File) -> Iterator[Table]:
    def records() -> Iterator[tuple[int, Record]]:
        for number, line in enumerate(file.lines(), 1):
            if record := _strict_record(line):
                yield number, record
            elif not line.startswith("```"):  # The fence that the lines were pasted in.
                yield from ((number, as_record(value)) for value in _values(line, file.name, number))

    yield Table(file.name, records(), "line")


def read_json(file: File) -> Iterator[Table]:
    values = json_values(file)
    items = _unwrapped(values[0]) if len(values) == 1 else values
    yield Table(file.name, enumerate(map(as_record, items), 1), "item")


def json_values(file: File, prefix: re.Pattern[str] | None = None) -> list[Any]:
    """The values in a file that is parsed whole. `prefix` matches what comes before the JSON."""
    text = file.read_text(limits.JSON_CHARACTERS, limits.TOO_MUCH_JSON)
    if text.count("{") + text.count("[") > limits.JSON_OBJECTS:
        raise SteadyTopicsError(f"{file.name} {limits.TOO_MUCH_JSON}")
    return _values(prefix.sub("", text, count=1) if prefix else text, file.name, 1)


def as_record(item: Any) -> Record:
    """One level of nested objects becomes columns, named as in `user.name`."""
    if not isinstance(item, dict):
        return {"text": item}
    if dict not in map(type, item.values()):
        return item
    record = {}
    for name, value in item.items():
        if isinstance(value, dict):
            record.update({f"{name}.{inner}": value[inner] for inner in value})
        else:
            record[name] = value
    return record


def _strict_record(line: str) -> Record | None:
    """orjson is twice as fast as DECODER, but takes only strict JSON and rounds a vast id to a float."""
    try:
        record = as_record(orjson.loads(line))
    except orjson.JSONDecodeError:
        return None
    return None if float in map(type, record.values()) else record


def _values(text: str, name: str, first_line: int) -> list[Any]:
    """The JSON values that lie end to end in the text."""
    values, position = [], 0
    try:
        while start := VALUE_START.search(text, position):
            value, position = DECODER.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        raise SteadyTopicsError(f"{name}, line {first_line} {limits.TOO_DEEP}") from None
    except ValueError as error:
        line = first_line + text.rstrip().count("\n", 0, getattr(error, "pos", position))
        cause = getattr(error, "msg", "a number is too long")
        raise SteadyTopicsError(f"{name}, line {line} is not valid JSON ({cause}). Mend it.") from error
    return values


def _unwrapped(value: Any) -> list[Any]:
    """The documents in a JSON value, in the layouts that APIs and data frames write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if isinstance(value.get("text"), str):
        return [value]
    if value.keys() >= {"columns", "data"}:
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    lists = [part for part in parts if isinstance(part, list)]
    if of_records := [part for part in lists if part and isinstance(part[0], dict)]:
        return max(of_records, key=len)
    if len(lists) == len(parts) and len(set(map(len, lists))) == 1:  # {"text": [...], "date": [...]}
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        if parts and all(key.isdigit() for key in parts[0]):  # {"text": {"0": ..., "1": ...}}
            return [{name: column.get(row) for name, column in value.items()} for row in parts[0]]
        return [{"id": key} | record for key, record in value.items()]
    return [value]
