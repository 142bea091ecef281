"""The file name of a model that is made in the browser."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer import wording
from steadytopics.explorer.uploads import safe_name

SUFFIX = ".topics"


def free_name(folder: Path, inputs: Sequence[Path]) -> str:
    """After the input, if there is only one, and unlike that of any file in `folder`."""
    stem = inputs[0].name.partition(".")[0] if len(inputs) == 1 else "model"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(name for name in names if not (folder / name).exists())


def new_path(folder: Path, name: str) -> Path:
    """Refuses now what would otherwise be found out only after the fit."""
    path, field = folder / f"{name.strip().removesuffix(SUFFIX)}{SUFFIX}", wording.field("file_name")
    if path != folder / safe_name(path.name):
        raise SteadyTopicsError(
            f"{name!r} cannot be a file's name. Give {field} a plain one, with no folder."
        )
    if path.exists():
        raise SteadyTopicsError(f"{path.name} already exists. Give {field} another name.")
    if not os.access(folder, os.W_OK):
        raise SteadyTopicsError(f"Nothing can be saved in {folder}. Start the explorer in another folder.")
    return path
