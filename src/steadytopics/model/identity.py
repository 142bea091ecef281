"""Which document is this? Telling the documents of an input from those that the model has.

An id says which document a row is, so long as its text bears that out. Where there are no ids, or the user
has said that they repeat, rows are known by their content. Many people type "good service", so one row
proves nothing: it counts as known only if the input as a whole repeats an earlier one.

When the evidence points both ways, the answer is a `Question`, raised before anything has changed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from typing import Literal

from steadytopics.errors import Question, SteadyTopicsError
from steadytopics.model.changes import some
from steadytopics.model.collection import Collection, Document
from steadytopics.model.removals import Found, Removals

Pairs = dict[Document, Document]  # From a document of the input to the stored one that it is.
Key = Callable[[Document], Hashable]
ORIGIN, CONTENT, TEXT, ID = map(attrgetter, ("origin", "content", "text", "id"))

TELLING_BYTES = 20  # A text this long, which neither side has twice, was hardly typed twice by chance.
FEWEST_TELLING = 3
REPEATED_SHARE = 0.2  # Of telling texts, for an input to repeat an earlier one.
REEXPORTED_SHARE = 0.5  # Of telling texts, before those that come as new documents get a question.
SAMPLED_ROWS = 2000
SNIPPETS, SNIPPET_CHARACTERS = 40, 10

CHOICES = {
    "known_ids": {
        "add": "Keep the earlier documents and add these as new ones, now and in later updates.",
        "replace": "Put these texts in the place of the earlier ones.",
    },
    "known_texts": {
        "skip": "Take them as the documents that the model has, and add only the others.",
        "add": "Add them as separate documents.",
    },
}


@dataclass(frozen=True)
class Answers:
    """What the user has said. None leaves it to the evidence."""

    known_ids: Literal["add", "replace"] | None = None
    known_texts: Literal["skip", "add"] | None = None

    def __post_init__(self) -> None:
        for option, answer in vars(self).items():
            if answer not in (None, *CHOICES[option]):
                raise SteadyTopicsError(
                    f"Cannot use {answer!r} for {option}. Give {' or '.join(CHOICES[option])}."
                )


def identify(given: Collection, stored: Collection, answers: Answers, removals: Removals) -> Pairs:
    """The stored document that each given one is. Those that have none are new."""
    by_id = [new for new in given.documents if new.named and answers.known_ids != "add"]
    by_content = _without(given.documents, by_id) if answers.known_texts != "add" else []
    candidates = stored.sharing_anything_with(given)
    pairs: Pairs = {}

    def rest() -> list[Document]:
        return _without(candidates, pairs.values())

    if answers.known_texts == "skip":  # Ids may have been dealt afresh, so texts come first.
        pairs |= _closest(given.documents, rest(), CONTENT)
        pairs |= _closest(_without(given.documents, pairs), rest(), TEXT)
    pairs |= _by_content(_without(by_content, pairs), rest(), stored, removals)
    pairs |= _by_id(_without(by_id, pairs), rest())
    if answers.known_ids == "add":
        pairs |= _edits_among_repeating_ids(given, stored, pairs, rest())
    elif answers.known_ids is None:
        _ask_about_ids(given, stored, {new: old for new, old in pairs.items() if new.named})
    if answers.known_texts is None:
        _ask_about_texts(_without(given.documents, pairs), rest(), len(stored) - len(pairs))
    return pairs


def removed_among(given: Collection, known: Pairs, answers: Answers, removals: Removals) -> Found:
    """The documents, of those that seem new, that the user has removed."""
    new = _without(given.documents, known)
    by_id = [document for document in new if document.named and answers.known_ids != "add"]
    suspects = removals.by_content(_without(new, by_id))
    repeats = bool(known) or len(suspects) == len(given)
    found = removals.by_id(by_id) | {
        document: place
        for document, place in suspects.items()
        if repeats or document.date or document.size >= TELLING_BYTES
    }
    return removals.with_renamed(found, _telling(new, TEXT)) if known else found


# Rows with ids


def _by_id(given: list[Document], stored: list[Document]) -> Pairs:
    pairs = _closest(given, stored, CONTENT)
    # The model's own ids, such as 7~2, may come back in a table that was made from it.
    as_written = [new for new in _without(given, pairs) if new.id == new.given_id]
    pairs |= _paired(as_written, _without(stored, pairs.values()), ID)
    return pairs | _closest(_without(given, pairs), _without(stored, pairs.values()), ORIGIN)


def _ask_about_ids(given: Collection, stored: Collection, pairs: Pairs) -> None:
    changed = {new: old for new, old in pairs.items() if new.text != old.text}
    strangers = _without(changed, _edits(given, stored, changed))
    if strangers and not _is_one_rewrite(strangers, pairs, given):
        blank = sum(not new.size for new in strangers)
        counts = {"an unrelated text": len(strangers) - blank, "a blank text": blank}
        counts |= {
            "an edited text": len(changed) - len(strangers),
            "the same text": len(pairs) - len(changed),
        }
        found = ", ".join(f"{count:,} with {what}" for what, count in counts.items() if count)
        raise Question(
            f"The input has {some(len(pairs), 'id')} that the model knows, such as "
            f"{strangers[0].origin[:80]!r}: {found}. The ids may have started again.",
            "known_ids",
            CHOICES["known_ids"],
        )


def _is_one_rewrite(strangers: list[Document], pairs: Pairs, given: Collection) -> bool:
    """One new text, sent under the id and the date of an old one, is meant to take its place.

    A file's name shows no such intent: any folder may have a notes.txt.
    """
    [new, *others] = strangers
    return not (others or given.named_by_file) and new.size > 0 and new.date in (None, pairs[new].date)


def _edits_among_repeating_ids(
    given: Collection, stored: Collection, known: Pairs, unmatched: list[Document]
) -> Pairs:
    """Edited texts, if the input is mostly known. In a new wave, some people just say much the same again."""
    others = [new for new in _without(given.documents, known) if new.named]
    untried, edits = sorted(unmatched, key=lambda old: -old.rows[0]), Pairs()
    # The latest wave first. Reading all the others is worth while only if the input is plainly not a new one.
    while suspects := _paired(_without(others, edits), untried, attrgetter("origin", "date")):
        edits |= _edits(given, stored, {new: old for new, old in suspects.items() if new.text != old.text})
        untried = _without(untried, suspects.values()) if 2 * len(known) >= len(given) else []
    return edits if 2 * (len(known) + len(edits)) > len(given) else {}


def _edits(given: Collection, stored: Collection, pairs: Pairs) -> Pairs:
    """The pairs whose new text is an edit of the old one."""
    olds, edits = list(pairs.values()), {}
    another = next(stored.texts(olds[-1:])) if len(olds) > 1 else ""
    for new, new_text, old_text in zip(pairs, given.texts(list(pairs)), stored.texts(olds), strict=True):
        if _is_edit(old_text, new_text, another if another != old_text else ""):
            edits[new] = pairs[new]
        another = old_text
    return edits


def _is_edit(old: str, new: str, another: str) -> bool:
    """Whether half the shorter text is in the longer. What `another` has too may be a template."""
    if 5 * len(new) < len(old):
        return False
    shorter, longer = sorted((" ".join(text.casefold().split()) for text in (old, new)), key=len)
    size = min(SNIPPET_CHARACTERS, max(3, len(shorter) // 4))
    starts = range(0, max(1, len(shorter) - size + 1), 1 + len(shorter) // SNIPPETS)
    snippets, another = [shorter[start : start + size] for start in starts], another.casefold()
    own = [snippet for snippet in snippets if snippet not in another] or snippets
    return 2 * sum(snippet in longer for snippet in own) >= len(own)


# Rows without ids, or with ids that repeat


def _by_content(
    given: list[Document], stored: list[Document], everything: Collection, removals: Removals
) -> Pairs:
    if not given:
        return {}
    telling = _telling_pairs(given, stored, CONTENT)
    on_their_dates = sum(new.date == old.date or not (new.date and old.date) for new, old in telling.items())
    possible = min(len(_telling(given, CONTENT)), len(everything))
    repeats = on_their_dates >= max(min(FEWEST_TELLING, len(given)), REPEATED_SHARE * possible)
    pairs = telling if repeats else {}

    # A column that tells rows apart must agree, unless the telling texts show that it can change.
    marks = _distinguishing_columns(given, everything)
    changed = [(new, old) for new, old in pairs.items() if new.metadata != old.metadata]
    marks = [name for name in marks if all(new.cell(name) == old.cell(name) for new, old in changed)]
    pairs |= _closest(
        _without(given, pairs),
        _without(stored, pairs.values()),
        lambda document: (document.content, document.date, *map(document.cell, marks)),
    )
    if repeats:
        return pairs

    # With no telling texts, each date speaks for itself. Stock answers alone must match to the last one.
    found = Counter(new.date for new in pairs)
    offered = Counter(new.date for new in _without(given, removals.by_content(given)))
    had = everything.dates({new.named for new in given})
    return {
        new: old
        for new, old in pairs.items()
        if found[new.date] >= (0.5 if new.date or marks else 1) * min(offered[new.date], had[new.date])
    }


def _distinguishing_columns(given: list[Document], stored: Collection) -> list[str]:
    """Those whose values mostly differ, like a name, or are all new to the model, like the month."""
    sample, earlier = given[:SAMPLED_ROWS], stored.sample(SAMPLED_ROWS)
    names = []
    for name in _columns(sample):
        new, old = ({document.cell(name) for document in side} - {""} for side in (sample, earlier))
        if old and (2 * len(old) > len(earlier) or new.isdisjoint(old)):
            names.append(name)
    return names


def _ask_about_texts(new: list[Document], unmatched: list[Document], unmatched_count: int) -> None:
    pairs = _telling_pairs(new, unmatched, TEXT)
    known = {document: old for document, old in pairs.items() if not _is_said_again(document, old)}
    if len(known) >= max(FEWEST_TELLING, REEXPORTED_SHARE * min(len(_telling(new, TEXT)), unmatched_count)):
        example, had = next(iter(known.items()))
        raise Question(
            f"The model already has the texts of {len(known):,} of the {len(new):,} documents to be added, "
            f"under other ids or dates: {example.id[:80]!r} has the text of {had.id[:80]!r}. "
            "They may be the same documents, exported again.",
            "known_texts",
            CHOICES["known_texts"],
        )


def _is_said_again(new: Document, old: Document) -> bool:
    """On another day, and with another id or other columns. An export might change one of these, not two."""
    if not (new.date and old.date and abs(new.date - old.date) > timedelta(days=1)):
        return False
    return new.origin != old.origin or any(
        new.cell(name) != old.cell(name) for name in new.cells.keys() & old.cells
    )


def _telling(documents: list[Document], key: Key) -> list[Document]:
    return [document for document in _unique(documents, key) if document.size >= TELLING_BYTES]


def _telling_pairs(given: list[Document], stored: list[Document], key: Key) -> Pairs:
    return _paired(_telling(given, key), _unique(stored, key), key)


def _unique(documents: list[Document], key: Key) -> list[Document]:
    counts = Counter(map(key, documents))
    return [document for document in documents if counts[key(document)] == 1]


# Pairing


def _closest(given: list[Document], stored: list[Document], key: Key) -> Pairs:
    """Pair documents that have the same `key`, first those that agree in the most."""
    pairs = _paired(given, stored, lambda document: (key(document), document.date, document.metadata))
    given, stored = _without(given, pairs), _without(stored, pairs.values())
    given_keys, stored_keys = Counter(map(key, given)), Counter(map(key, stored))
    shared = given_keys.keys() & stored_keys.keys()
    contested = {value for value in shared if given_keys[value] + stored_keys[value] > 2}
    rivals = [[document for document in side if key(document) in contested] for side in (given, stored)]
    columns = _columns(rivals[0][:SAMPLED_ROWS])
    for count in range(len(columns), -1, -1):

        def likeness(document: Document, names: list[str] = columns[:count]) -> Hashable:
            return key(document), document.date, *map(document.cell, names)

        pairs |= _paired(_without(rivals[0], pairs), _without(rivals[1], pairs.values()), likeness)
    return pairs | _paired(_without(given, pairs), _without(stored, pairs.values()), key)


def _paired(given: list[Document], stored: list[Document], key: Key) -> Pairs:
    """One to one, in order, among documents that have the same `key`."""
    waiting: dict[Hashable, list[Document]] = defaultdict(list)
    for old in reversed(stored if given else []):
        waiting[key(old)].append(old)
    return {new: queue.pop() for new in (given if waiting else ()) if (queue := waiting.get(key(new)))}


def _columns(documents: Sequence[Document]) -> list[str]:
    """The names of their other columns, those with the most different values first."""
    values = Counter(name for name, _ in {cell for document in documents for cell in document.cells.items()})
    return sorted(values, key=lambda name: (-values[name], name))


def _without(documents: Iterable[Document], others: Iterable[Document]) -> list[Document]:
    others = set(others)
    return [document for document in documents if document not in others]
