"""BERTopic's side of agreement.py and subjects.py.

It runs in an environment of its own (`pip install bertopic`), because it needs an older `tokenizers`.
"""

import json
import sys
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from sklearn.cluster import KMeans
from umap import UMAP


def fitted(texts: list[str], embeddings: np.ndarray) -> BERTopic:
    """Its defaults, with a seed."""
    reduction = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    return BERTopic(umap_model=reduction).fit(texts, embeddings)


def labels(embeddings: np.ndarray, texts: list[str], topics: int) -> dict:
    """By default, and tuned in the two ways that its manual gives for a set number of topics."""
    model = fitted(texts, embeddings)
    default = list(model.topics_)
    k_means = KMeans(topics, n_init=10, random_state=0).fit_predict(model.umap_model.embedding_)
    reduced = model.reduce_topics(texts, nr_topics=topics + 1).topics_
    if -1 in reduced:
        reduced = model.reduce_outliers(texts, reduced, strategy="embeddings", embeddings=embeddings)
    return {"default": default, "k-means": k_means, "reduced": reduced}


def from_text(_: np.ndarray, texts: list[str]) -> dict:
    return {"default": BERTopic().fit_transform(texts)[0]}


def merged(embeddings: np.ndarray, texts: list[str], cases: list[list[list[int]]]) -> dict:
    """For each case of earlier and later rows: which documents `merge_models` puts in topics that it adds."""
    answers = {}
    for number, case in enumerate(cases):
        first, second = (fitted([texts[row] for row in rows], embeddings[rows]) for rows in case)
        answers[number] = np.array(BERTopic.merge_models([first, second]).topics_) > max(first.topics_)
    return answers


if __name__ == "__main__":
    job, folder = {job.__name__: job for job in (labels, from_text, merged)}[sys.argv[1]], Path(sys.argv[2])
    answer = job(np.load(folder / "embeddings.npy"), **json.loads((folder / "question.json").read_text()))
    (folder / "answer.json").write_text(
        json.dumps({key: np.array(row).tolist() for key, row in answer.items()})
    )
