"""How well the topics agree with the publishers' labels, from words alone and with meaning.

    python benchmarks/agreement.py CORPUS.jsonl.gz... [--bertopic PYTHON [--timed]]

Samples of up to 6,000 documents are fitted with as many topics as classes. Accuracy pairs topics with classes
one to one. "5% dropped" is the share of labels that a refit without those documents keeps. "Right" is the
share of documents in their topic's commonest class: the unsure ones, then each third by weight. "Auto" is the
number of topics chosen, then again without 30 documents.

BERTopic has the same rows and embeddings. "Tuned" is the better of UMAP with k-means, and of its topics
reduced to the number of classes with outliers reassigned. `--timed` adds both tools' whole processes.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import Table
from labelled import DOCUMENTS, Sample, ask_bertopic, labels_in, options_with_bertopic
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix


def paired_share(one: np.ndarray, other: np.ndarray) -> float:
    table = contingency_matrix(one, other)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(one)


def scores(truth: np.ndarray, labels: np.ndarray) -> str:
    return f"{paired_share(truth, labels):.2f} / {nmi(truth, labels):.3f}"


def ours(sample: Sample, with_meaning: bool) -> dict[str, str]:
    model = sample.fitted(sample.classes, with_meaning)
    labels, documents = labels_in(model), model.documents()
    kept = np.flatnonzero(np.random.default_rng(0).random(len(sample)) >= 0.05)
    refit = labels_in(sample.fitted(sample.classes, with_meaning, kept))
    commonest = contingency_matrix(labels, sample.truth).argmax(axis=1)[
        np.unique(labels, return_inverse=True)[1]
    ]
    right, unsure = commonest == sample.truth, documents["unsure"].to_numpy()
    thirds = np.array_split(np.argsort(documents["weight"].fill_null(0).to_numpy()), 3)
    chosen = [len(sample.fitted("auto", with_meaning, slice(first, None)).topics()) for first in (0, 30)]
    return {
        "accuracy / NMI": scores(sample.truth, labels),
        "5% dropped": f"{paired_share(labels[kept], refit):.0%}",
        "unsure": f"{unsure.mean():.1%}",
        "right": ", ".join(f"{right[rows].mean():.0%}" for rows in (unsure, *thirds)),
        "junk": f"{model.topics()['flags'].list.contains('junk').sum()} of {sample.classes}",
        "auto": "{}, {}".format(*chosen),
    }


def bertopic(python: Path, sample: Sample, timed: bool) -> dict[str, str]:
    labels, _ = ask_bertopic(python, sample, "labels", topics=sample.classes)
    tuned = max(labels["k-means"], labels["reduced"], key=lambda found: nmi(sample.truth, found))
    row = {"default": scores(sample.truth, labels["default"]), "tuned": scores(sample.truth, tuned)}
    if timed:
        own, theirs = our_seconds(sample), ask_bertopic(python, sample, "from_text")[1]
        row["seconds: ours / its"] = f"{own:.0f} / {theirs:.0f} = {theirs / own:.1f}x"
    return row


def our_seconds(sample: Sample) -> float:
    with TemporaryDirectory() as folder:
        sample.frame.drop("label").write_ndjson(Path(folder, "in.jsonl"))
        command = [sys.executable, "-m", "steadytopics", "fit", "in.jsonl", "--meaning", "-o", "out.topics"]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    options = options_with_bertopic(__doc__)
    options.add_argument("--timed", action="store_true")
    options.add_argument("--documents", type=int, default=DOCUMENTS, help="the most in a sample")
    arguments = options.parse_args()
    samples = [Sample.read(path, arguments.documents) for path in arguments.corpora]
    for title, with_meaning in (("From words", False), ("With meaning", True)):
        table = Table(title)
        for sample in samples:
            table.add({"corpus": sample.name} | ours(sample, with_meaning))
    table = Table("BERTopic")
    for sample in samples if arguments.bertopic else ():
        table.add({"corpus": sample.name} | bertopic(arguments.bertopic, sample, arguments.timed))


if __name__ == "__main__":
    main()
