"""Lists of words as people type them: parted by commas, semicolons or only spaces."""

import re

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.view import View
from steadytopics.progress import log


def listed(view: View, typed: str) -> list[str]:
    """Words with only spaces between them stay together if they are one of the model's phrases."""
    vocabulary, spelt = set(view.stored.vocabulary), view.stored.preprocessor.normalize
    items = [item.strip() for item in re.split(r"[,;，；、،؛\n]", typed)]
    return [word for item in items for word in ([item] if spelt(item) in vocabulary else item.split())]


def to_drop(view: View, typed: str) -> list[str]:
    """`listed`, with a note of which of them the model has. It must have one at least."""
    if not (words := listed(view, typed)):
        raise SteadyTopicsError("No words were given. List the words to drop.")
    known = {part for word in view.stored.vocabulary for part in (word, *word.split())}
    found = [word for word in words if view.stored.preprocessor.normalize(word) in known]
    others = ", ".join(word for word in words if word not in found)
    if not found:
        raise SteadyTopicsError(f"The model has none of these words: {others}. Check their spelling.")
    log.info("Dropped: %s.", ", ".join(found))
    if others:
        log.info("Not in the model, but kept out from now on: %s.", others)
    return words
