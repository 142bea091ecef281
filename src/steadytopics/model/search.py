"""Finding documents."""

import json
import re
from collections.abc import Mapping
from datetime import date

import numpy as np

from steadytopics.model.browsing import values
from steadytopics.reading.scripts import UNSPACED
from steadytopics.store.version import Version


def search(
    version: Version,
    query: str,
    topic: int | None,
    since: date | None,
    until: date | None,
    where: Mapping[str, str],
) -> np.ndarray:
    """The rows that match, best first."""
    table = version.labels.select("key", "topic").with_row_index("row")
    if topic is not None:
        version.column_of(topic)
        table = table.filter(topic=topic)
    conditions = [version.catalog["date"].dt.date() >= since] if since else []
    conditions += [version.catalog["date"].dt.date() <= until] if until else []
    rows = table["row"].to_numpy()
    for condition in conditions:
        rows = rows[condition.fill_null(False).to_numpy()[rows]]
    for name, value in where.items():
        rows = rows[np.isin(rows, values(version, name).filter(value=str(value))["row"].to_numpy())]
    if not query.strip():
        return rows
    terms = search_terms(query)
    keys = _matching_keys(version, terms)
    return np.searchsorted(version.keys, _ranked(version, keys[np.isin(keys, version.keys[rows])], terms))


def search_terms(query: str) -> list[str]:
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", query).split()[:32]


def is_unspaced(term: str) -> bool:
    """The index cuts at spaces, so it cannot see inside Chinese, Japanese or Thai."""
    return bool(re.search(f"[{UNSPACED}]", term))


def _quoted(terms: list[str]) -> list[str]:
    """Those that the index can find. In quotes, nothing is an operator."""
    return ['"' + term.replace('"', '""') + '"' for term in terms if not is_unspaced(term)]


def _matching_keys(version: Version, terms: list[str]) -> np.ndarray:
    """Of the documents that have every term."""
    unspaced, quoted = list(filter(is_unspaced, terms)), " ".join(_quoted(terms))
    source = "search WHERE search MATCH ?" if quoted else "texts WHERE ? = ''"
    sql = f"SELECT json_group_array(rowid) FROM {source}" + " AND instr(title || ' ' || text, ?)" * len(
        unspaced
    )
    return np.array(json.loads(version.file.rows(sql, quoted, *unspaced)[0][0]) if terms else [], np.int64)


def _ranked(version: Version, keys: np.ndarray, terms: list[str]) -> np.ndarray:
    """By BM25. It gives no weight to a term that half the documents have, so those are not scored."""
    count = "SELECT count(*) FROM search WHERE search MATCH ?"
    telling = [t for t in _quoted(terms) if 0 < version.file.rows(count, t)[0][0] < len(version.keys) / 2]
    if not telling or not len(keys):
        return keys
    # The plus stops SQLite from running the search once for each key.
    sql = """SELECT rowid FROM search WHERE search MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
             ORDER BY bm25(search), rowid"""
    return np.array(
        [key for (key,) in version.file.rows(sql, " ".join(telling), str(keys.tolist()))], np.int64
    )
