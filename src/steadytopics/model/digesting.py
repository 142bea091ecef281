"""Finding what is new, rising and falling, and the words and quotes behind each change."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from steadytopics.analysis import periods
from steadytopics.analysis.shifts import OLD_NEWS, Shifts, shifts
from steadytopics.model import contrasts
from steadytopics.model.changes import Changes
from steadytopics.model.contrasts import Contrast, NothingToCompare
from steadytopics.model.digest import Digest, Entry
from steadytopics.model.prevalence import Level, calendar_of
from steadytopics.model.quotes import QUOTES, quotes
from steadytopics.store.answers import Evidence
from steadytopics.store.codecs import unpack_json
from steadytopics.store.version import Version, decoded

LARGE = 100_000  # Documents. Below this, loading a model's arrays is quick enough for an unusual question.
_ORDER = ("new", "rising", "falling")


@dataclass(frozen=True)
class _Finding:
    place: int  # In the level.
    change: str
    since: int
    share_before: float
    documents_before: int


def digest(version: Version, contrast: Contrast, themes: bool) -> Digest:
    level = Level.of(version, themes)
    tally, entries = contrast.tally.with_columns(level.columns), []
    found = shifts(tally)
    for finding, evidence in _with_evidence(version, contrast, level, found):
        rows = np.searchsorted(version.keys, evidence.examples)
        entries.append(
            Entry(
                id=level.ids[finding.place],
                name=level.names[finding.place],
                change=finding.change,
                share_before=finding.share_before,
                share_now=float(tally.shares[-1, finding.place]),
                examples=quotes(version, rows, evidence.words),
                words=evidence.words,
                documents_before=finding.documents_before,
                documents_now=int(tally.labels[-1, finding.place]),
                before=contrast.baseline(finding.since),
                now=contrast.names[-1],
                example_ids=version.catalog_rows(rows)["id"].to_list() if len(rows) else [],
            )
        )
    entries.sort(key=lambda entry: (_ORDER.index(entry.change), -abs(entry.share_now - entry.share_before)))
    return Digest(
        level.noun,
        len(level.ids),
        contrast.baseline(),
        contrast.names[-1],
        int(tally.total[:-1].sum()),
        int(tally.total[-1]),
        int(tally.unassigned.sum()),
        entries,
        [f"{level.ids[place]} ({level.names[place]})" for place in np.flatnonzero(found.change == OLD_NEWS)],
        contrast.note,
    )


def with_digest(changes: Changes, before: Version, after: Version) -> Changes:
    """Led by what the last update's documents say, if it is among the changes and added any."""
    changes = replace(changes, unit="passage" if after.record.reading["passage_words"] else "document")
    if changes.added and after.record.recent_key >= before.record.next_key:
        with suppress(NothingToCompare):
            found = after.memo("news", lambda: digest(after, contrasts.after_update(after), themes=False))
            return replace(changes, digest=found)
    return changes


def evidence_to_store(version: Version) -> dict[str, dict[str, object]]:
    """For the digests that are likely to be asked for."""
    questions = [partial(contrasts.usual, version), partial(contrasts.after_update, version)]
    if version.record.documents >= LARGE:
        lengths = periods.from_length("month" if calendar_of(version).by_month else "day")
        questions += [partial(contrasts.by_period, version, every) for every in lengths]
    asked = {}
    for question in questions:
        with suppress(NothingToCompare):
            contrast = question()
            asked[contrast.kind] = contrast
    return {
        _name(contrast, level, finding): vars(evidence)
        for contrast in asked.values()
        for level in (Level.of(version, themes) for themes in (False, True))
        for finding, evidence in _with_evidence(
            version, contrast, level, shifts(contrast.tally.with_columns(level.columns))
        )
    }


def _with_evidence(
    version: Version, contrast: Contrast, level: Level, found: Shifts
) -> Iterator[tuple[_Finding, Evidence]]:
    part, groups = version.record.parts.evidence, None
    stored = decoded(version.file, part, unpack_json) if part else {}
    for place in np.flatnonzero(np.isin(found.change, _ORDER)).tolist():
        finding = _Finding(place, *(array[place].item() for array in vars(found).values()))
        if fields := stored.get(_name(contrast, level, finding)):
            yield finding, Evidence(**fields)
        else:
            groups = contrast.groups() if groups is None else groups
            now, before = groups == len(contrast.names) - 1, groups >= finding.since
            sides = (before & ~now, now) if finding.change == "falling" else (now, before & ~now)
            yield finding, _evidence(version, level.topics[place], *sides)


def _name(contrast: Contrast, level: Level, finding: _Finding) -> str:
    return f"{contrast.kind} {level.noun} {level.ids[finding.place]} {finding.change}"


def _evidence(version: Version, topics: list[int], more: np.ndarray, less: np.ndarray) -> Evidence:
    """Examples come from the side that has more of the topics."""
    from steadytopics.analysis.evidence import words_behind
    from steadytopics.analysis.representatives import best_among

    state, columns = version.state, [version.column_of(topic) for topic in topics]
    words = words_behind(state, columns, more, less)
    rows = best_among(state, np.flatnonzero(more & np.isin(state.labels, columns)), words)[:QUOTES]
    return Evidence([version.vocabulary[word] for word in words], version.keys[rows].tolist())
