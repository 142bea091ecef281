"""The library's messages, which speak of options and commands, retold for someone who has only a page."""

import re

from steadytopics.explorer.uploads import without_folders

# What pages call their fields. A field has the name of the option that it stands for.
LABELS = {
    "files": "Files",
    "text": "Text column",
    "id": "Id column",
    "date": "Date column",
    "title": "Title column",
    "date_format": "Date format",
    "encoding": "Encoding",
    "passage_words": "Words in a passage",
    "language": "Language",
    "topics": "Number of topics",
    "new_topics": "New topics",
    "meaning": "Read for meaning",
    "restore": "Restore removed documents",
    "file_name": "Save as",
    "count": "How many",
    "parts": "Parts",
    "words": "Words to drop",
    "topic": "Topic",
    "since": "From",
    "until": "To",
}
_OPTION = re.compile(r"(?<![\w'\"-])--([a-z][a-z-]*)")
_ELSEWHERE = re.compile(rf"{_OPTION.pattern}|`[a-z]|\bPython\b|commas between")
_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
_PYTHON_LIST = re.compile(rf"\[({_QUOTED}(?:, {_QUOTED})*)\]")


def field(name: str) -> str:
    return f"“{LABELS.get(name, name)}”"


def retold(message: str) -> str:
    """Options become fields. The first sentence is the cause; a later one that no page can follow is cut."""

    def as_field(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return field(name) if name in LABELS else option[0]

    message = re.sub(r"give --\w+ '' for none", "choose None there", without_folders(message))
    cause, *remedies = re.split(
        r"(?<=\.) (?=[A-Z`])", _OPTION.sub(as_field, _PYTHON_LIST.sub(r"\1", message))
    )
    return " ".join([cause, *(remedy for remedy in remedies if not _ELSEWHERE.search(remedy))])
