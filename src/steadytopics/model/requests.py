"""The user's links and moves: kept by id, and handed to the engine by row."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.stability.constraints import Contradiction, Links, Wishes
from steadytopics.store.records import Requests

Pairs = Iterable[Sequence[object]]


def linked(requests: Requests, must_link: Pairs, cannot_link: Pairs) -> Requests:
    def joined(known: list[list[str]], more: Pairs) -> list[list[str]]:
        pairs = {tuple(pair) for pair in known}
        for pair in more:
            if isinstance(pair, str) or len(pair) != 2:
                raise SteadyTopicsError(f"{pair!r} is not a link. Give a list of pairs of document ids.")
            pairs.add(tuple(sorted(map(str, pair))))
        return sorted(map(list, pairs))

    return replace(
        requests,
        must_link=joined(requests.must_link, must_link),
        cannot_link=joined(requests.cannot_link, cannot_link),
    )


def forgetting(requests: Requests, ids: set[str]) -> Requests:
    return Requests(
        [pair for pair in requests.must_link if ids.isdisjoint(pair)],
        [pair for pair in requests.cannot_link if ids.isdisjoint(pair)],
        {id: topic for id, topic in requests.moves.items() if id not in ids},
        requests.removed,
    )


def mentioned(requests: Requests) -> set[str]:
    return {id for pair in requests.must_link + requests.cannot_link for id in pair} | set(requests.moves)


@contextmanager
def as_wishes(requests: Requests, ids: Iterable[str], topic_ids: np.ndarray) -> Iterator[Wishes]:
    """`requests` for documents `ids`. A contradiction found meanwhile is retold with their ids."""
    wanted = mentioned(requests)
    rows = {id: row for row, id in enumerate(ids) if id in wanted} if wanted else {}
    if unknown := sorted(wanted - rows.keys()):
        raise SteadyTopicsError(
            f"A link names {unknown[0]!r}, which is no document. `documents` lists the ids."
        )
    must, cannot = (
        np.array([[rows[id] for id in pair] for pair in pairs], np.int64).reshape(-1, 2)
        for pairs in (requests.must_link, requests.cannot_link)
    )
    moves = {rows[id]: int(np.searchsorted(topic_ids, topic)) for id, topic in sorted(requests.moves.items())}
    try:
        yield Wishes(Links(must, cannot), moves)
    except Contradiction as error:
        names = {row: repr(id) for id, row in rows.items()}
        problem = error.problem.format(*(names[row] for row in error.rows))
        raise SteadyTopicsError(f"{problem}. Leave one of these out, or clear it with `unlink`.") from None
