"""The experiment of Cai et al. (2016): k-means on each kind of document vector, against known groups.

    python benchmarks/clustering.py CORPUS.jsonl.gz...

A document's group is its `label`. Where a corpus also lists several `topics` or `categories` for a document,
only documents with exactly one, in the ten largest groups, are used. There are as many clusters as groups.
The outside baseline is scikit-learn's k-means on TF-IDF over the same words, with as many starts.
"""

import argparse
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from rich import box
from rich.console import Console
from rich.table import Table
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer

from steadytopics import TopicModel
from steadytopics.analysis.clustering import STARTS, cluster_similarity, matched_table
from steadytopics.analysis.vectors import DEFAULT_KIND, KINDS
from steadytopics.inference.tokens import readable
from steadytopics.reading.documents import read_documents
from steadytopics.stability.labels import UNASSIGNED
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import count_words

TOPIC_COUNTS = [4, 8, 12, 16, 20, 24]
LARGEST_GROUPS = 10
PLOT = Path(__file__).parents[1] / "docs" / "clustering.png"


@dataclass(frozen=True)
class Outcome:
    corpus: str
    topic_counts: list[int]
    groups: np.ndarray
    baseline: np.ndarray
    labels: dict[str, list[np.ndarray]]  # For each kind of vector, at each topic count.

    def against_groups(self, kind: str) -> list[float]:
        return [cluster_similarity(self.groups, labels) for labels in self.labels[kind]]

    def between_neighbours(self, kind: str) -> list[float]:
        return [cluster_similarity(*pair) for pair in pairwise(self.labels[kind])]


def labelled_documents(path: Path) -> pl.DataFrame:
    frame = pl.read_ndjson(path, infer_schema_length=None).drop_nulls("label")
    for column in {"topics", "categories"}.intersection(frame.columns):
        frame = frame.filter(pl.col(column).list.len() == 1)
        sizes = frame["label"].value_counts().sort("count", "label", descending=True)
        frame = frame.filter(pl.col("label").is_in(sizes["label"].head(LARGEST_GROUPS).to_list()))
    return frame.select("id", "text", "label")


def tf_idf_clusters(frame: pl.DataFrame, clusters: int, seed: int) -> np.ndarray:
    documents = read_documents(frame)
    counts = count_words(documents, Preprocessor.learn(documents)).counts
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts[readable(counts)])
    labels = np.full(len(frame), UNASSIGNED)
    labels[readable(counts)] = KMeans(clusters, n_init=STARTS, random_state=seed).fit_predict(weights)
    return labels


def experiment(path: Path, topic_counts: list[int], seed: int, threads: int | None) -> Outcome:
    frame = labelled_documents(path)
    names, groups = np.unique(frame["label"].to_numpy(), return_inverse=True)
    labels = {kind: [] for kind in KINDS}
    for topics in topic_counts:
        model = TopicModel(topics, seed=seed, threads=threads).fit(frame)
        for kind in KINDS:
            found = model.cluster(len(names), kind=kind).documents
            in_order = frame.join(found, "id", maintain_order="left")
            labels[kind].append(in_order["cluster"].fill_null(UNASSIGNED).to_numpy())
    baseline = tf_idf_clusters(frame, len(names), seed)
    return Outcome(path.name.partition(".")[0], topic_counts, groups, baseline, labels)


def table(title: str, columns: list[str], rows: dict[str, list], style: str) -> Table:
    result = Table("", *columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=70)
    for name, figures in rows.items():
        result.add_row(name, *(format(figure, style) for figure in figures))
    return result


def tables(outcome: Outcome) -> list[Table]:
    counts, groups = outcome.topic_counts, outcome.groups
    against = {kind: outcome.against_groups(kind) for kind in KINDS}
    against["TF-IDF"] = [cluster_similarity(groups, outcome.baseline)] * len(counts)
    between = {kind: outcome.between_neighbours(kind) for kind in KINDS}
    sizes = {"true groups": matched_table(groups, groups).documents.sum(axis=0)}
    sizes |= {kind: matched_table(groups, outcome.labels[kind][-1]).documents.sum(axis=0) for kind in KINDS}
    listed = {name: [" ".join(map(str, sorted(row, reverse=True)))] for name, row in sizes.items()}
    return [
        table("Sim against the true groups", [f"K={count}" for count in counts], against, ".3f"),
        table("Sim between neighbouring K", [f"{a} and {b}" for a, b in pairwise(counts)], between, ".3f"),
        table(f"Cluster sizes at K={counts[-1]}", ["largest first"], listed, ""),
    ]


def plot(outcomes: list[Outcome], path: Path) -> None:
    size = (1 + 2.6 * len(outcomes), 5.5)
    figure, axes = plt.subplots(
        2, len(outcomes), figsize=size, sharex=True, sharey=True, squeeze=False, layout="constrained"
    )
    for (upper, lower), outcome in zip(axes.T, outcomes, strict=True):
        counts = outcome.topic_counts
        for kind in KINDS:
            style = {"linewidth": 2.5, "zorder": 3} if kind == DEFAULT_KIND else {"linewidth": 1}
            upper.plot(counts, outcome.against_groups(kind), ".-", label=kind, **style)
            lower.plot(counts[1:], outcome.between_neighbours(kind), ".-", **style)
        baseline = cluster_similarity(outcome.groups, outcome.baseline)
        upper.axhline(baseline, color="black", linestyle=":", label="TF-IDF")
        upper.set_title(outcome.corpus)
        lower.set(xlabel="topics", xticks=counts, ylim=(0, 1.04))
    axes[0, 0].set_ylabel("Sim against the true groups")
    axes[1, 0].set_ylabel("Sim against the previous K")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files with `id`, `text`, `label`")
    parser.add_argument("--topics", nargs="+", type=int, default=TOPIC_COUNTS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--plot", type=Path, default=PLOT)
    arguments = parser.parse_args()

    console, outcomes = Console(width=110), []
    for path in arguments.corpora:
        outcome = experiment(path, arguments.topics, arguments.seed, arguments.threads)
        console.rule(
            f"{outcome.corpus}: {len(outcome.groups):,} documents, {outcome.groups.max() + 1} groups"
        )
        console.print(*tables(outcome))
        outcomes.append(outcome)
    plot(outcomes, arguments.plot)


if __name__ == "__main__":
    main()
