"""Vectors, clusters and neighbours of a version's documents."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from steadytopics.analysis import clustering
from steadytopics.analysis.keywords import KEYWORDS
from steadytopics.analysis.vectors import DEFAULT_KIND, VectorSpace, nearest
from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.products import row_lengths
from steadytopics.model import metadata, tables
from steadytopics.model.inferring import Inferred, evidence_in, word_numbers
from steadytopics.model.quotes import QUOTES, quotes
from steadytopics.stability.labels import UNASSIGNED
from steadytopics.store.findings import recall, remember
from steadytopics.store.version import Version

TYPICAL = 5


@dataclass(frozen=True)
class Clustering:
    documents: pl.DataFrame  # id, cluster (null for a document with no words)
    clusters: pl.DataFrame  # cluster, documents, keywords, typical (document ids), quotes (of those)
    similarity: float | None = None  # Sim against the known groups, if any were named,
    matched: pl.DataFrame | None = None  # and a row for each group, with its partner on the diagonal.
    distances: np.ndarray = field(kw_only=True, repr=False)  # Of each document from its cluster's centre.


def _space(version: Version) -> VectorSpace:
    return version.memo("space", lambda: VectorSpace(version.state))


def own_vectors(version: Version, kind: str | None) -> np.ndarray:
    kind = kind or DEFAULT_KIND
    return version.memo(("vectors", kind), lambda: _space(version).vectors(kind))


def vectors(version: Version, documents: Inferred, kind: str | None) -> pl.DataFrame:
    """Where there is a dimension for each topic, its column is named after the topic's id."""
    if documents.counts is version.state.tokens.counts:
        table = own_vectors(version, kind)
    else:
        table = _space(version).vectors(kind or DEFAULT_KIND, documents.counts, documents.embeddings)
    return _named(version, documents.catalog["id"], table, by_topic=(kind or DEFAULT_KIND) != DEFAULT_KIND)


def topic_words(version: Version) -> pl.DataFrame:
    return _named(version, pl.Series("word", version.vocabulary), version.state.probabilities, by_topic=True)


def _named(version: Version, names: pl.Series, table: np.ndarray, by_topic: bool) -> pl.DataFrame:
    columns = (
        [f"topic_{id}" for id in version.topic_ids] if by_topic else [f"v{n}" for n in range(table.shape[1])]
    )
    return pl.DataFrame(table, columns, orient="row").insert_column(0, names)


def similar(version: Version, id: str | None, text: str | None, count: int, kind: str | None) -> pl.DataFrame:
    if id is not None and text is None:
        exclude = version.rows_of([id])
        query = own_vectors(version, kind)[exclude[0]]
    elif text is not None and id is None:
        exclude, query = None, text_vector(version, text, kind)
    else:
        raise SteadyTopicsError("Similar to what? Give either a document's id or a text.")
    if not query.any():
        raise SteadyTopicsError(
            "That has none of the model's words, so nothing is like it. Try a longer text."
        )
    rows, cosines = nearest_rows(version, query, count, exclude, kind)
    return tables.document_rows(version, rows).select(
        "id", pl.Series("similarity", cosines, pl.Float64), "topic", "title"
    )


def text_vector(version: Version, text: str, kind: str | None = None) -> np.ndarray:
    return _space(version).vectors(kind or DEFAULT_KIND, *evidence_in(version, text))[0]


def nearest_rows(
    version: Version, query: np.ndarray, count: int, exclude: np.ndarray | None, kind: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    table = own_vectors(version, kind)
    lengths = version.memo(("lengths", kind), lambda: row_lengths(table))
    return nearest(table, query, count, exclude, lengths=lengths)


def similar_words(version: Version, word: str, count: int) -> pl.DataFrame:
    number = word_numbers(version).get(version.preprocessor.normalize(word))
    if number is None:
        raise SteadyTopicsError(f"{word!r} is not in the model's vocabulary. Try a commoner word.")
    rows, cosines = _space(version).nearest_words(number, count)
    return pl.DataFrame(
        {"word": [version.vocabulary[row] for row in rows], "similarity": cosines.astype(float)}
    )


def cluster(
    version: Version, clusters: int | None, kind: str | None, groups: str | None, keep: bool
) -> Clustering:
    """Ids continue those of the last clustering with as many clusters, or else of the last automatic one."""
    state, table = version.state, own_vectors(version, kind)
    known = None if groups is None else _known_groups(version, groups)
    labels = clustering.cluster(
        table, state.tokens.readable, clusters or "auto", version.record.seed, state.tokens.keys
    )
    count = int(labels.max()) + 1
    names = {_finding_name(count, kind), _finding_name(clusters or "auto", kind), _finding_name("last", kind)}
    earlier, automatic = (recall(version.file, _finding_name(way, kind)) for way in (count, "auto"))
    if earlier is None and automatic is not None and clusters in (None, _cluster_count(automatic)):
        earlier = automatic
    ids, next_id = labels, count
    if earlier is not None:
        ids, next_id = clustering.continued(labels, _ids_in(version, earlier), earlier["next_id"][0])
    finding = version.labels.select(
        "key", cluster=pl.Series(ids, dtype=pl.Int64), next_id=pl.lit(next_id, pl.Int64)
    )
    for name in sorted(names) if keep else ():
        if (kept := recall(version.file, name)) is None or not finding.equals(kept):
            remember(version.file, name, finding)
    described = _described(version, table, ids)
    if known is None:
        return described
    similarity, matched = _matched(*known, ids)
    return replace(described, similarity=similarity, matched=matched)


def last_clustering(version: Version) -> Clustering | None:
    """The one of the default kind that the model last remembered. Documents added since have no cluster."""
    finding = recall(version.file, _finding_name("last", None))
    if finding is None or np.all((ids := _ids_in(version, finding)) == UNASSIGNED):
        return None
    return _described(version, own_vectors(version, None), ids)


def _finding_name(way: int | str, kind: str | None) -> str:
    return f"clusters {way} {kind or DEFAULT_KIND}"


def _cluster_count(finding: pl.DataFrame) -> int:
    return finding.filter(pl.col("cluster") != UNASSIGNED)["cluster"].n_unique()


def _ids_in(version: Version, finding: pl.DataFrame) -> np.ndarray:
    """The cluster that `finding` gives each of the version's rows."""
    found = version.labels.join(finding, "key", "left", maintain_order="left")
    return found["cluster"].fill_null(UNASSIGNED).to_numpy()


def _described(version: Version, table: np.ndarray, ids: np.ndarray) -> Clustering:
    present, sizes = np.unique(ids[ids != UNASSIGNED], return_counts=True)
    labels = np.where(ids == UNASSIGNED, UNASSIGNED, np.searchsorted(present, ids))
    keywords = clustering.cluster_keywords(version.state.tokens.counts, labels, KEYWORDS)
    typical = clustering.typical_documents(table, labels, TYPICAL)
    words = [[version.vocabulary[word] for word in own] for own in keywords]
    summary = {
        "cluster": pl.Series(present, dtype=pl.Int64),
        "documents": sizes,
        "keywords": pl.Series(words, dtype=pl.List(pl.String)),
        "typical": [version.catalog["id"][rows].to_list() for rows in typical],
        "quotes": pl.Series(
            [quotes(version, rows[:QUOTES], own) for rows, own in zip(typical, words, strict=True)],
            dtype=pl.List(pl.String),
        ),
    }
    documents = version.catalog.select("id", cluster=pl.Series(ids, dtype=pl.Int64).replace(UNASSIGNED, None))
    return Clustering(documents, pl.DataFrame(summary), distances=clustering.centre_distances(table, labels))


def _known_groups(version: Version, column: str) -> tuple[np.ndarray, np.ndarray]:
    cells = metadata.values(version, column).unique("row", keep="first")
    names, numbers = np.unique(cells["value"].to_numpy(), return_inverse=True)
    groups = np.full(len(version.keys), UNASSIGNED)
    groups[cells["row"].to_numpy()] = numbers
    return names, groups


def _matched(names: np.ndarray, groups: np.ndarray, ids: np.ndarray) -> tuple[float, pl.DataFrame]:
    table = clustering.matched_table(groups, ids)
    frame = pl.DataFrame(table.documents, [str(id) for id in table.clusters], orient="row")
    frame.insert_column(0, pl.Series("group", names[table.groups].tolist()))
    return clustering.cluster_similarity(groups, ids), frame
