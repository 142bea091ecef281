"""The experiments of Yang et al. (2016), and other tools' online updates on the same split.

    python benchmarks/paper.py nips.jsonl.gz 20ng.jsonl.gz

Table 1 is run on every corpus, and the comparison of methods on the first. D1 is the older half. The paper's
methods start from standard LDA (300 sweeps from random), and ours from a default fit. Perplexity is on a
held-out tenth of the newer half. The paper does not give its number of topics.
"""

import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import peers
import topica
from common import DOCS, Corpus, Table, parser
from gensim.models import LdaModel
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

from steadytopics.analysis.keywords import keyword_columns
from steadytopics.inference.heldout import perplexity
from steadytopics.inference.mixtures import Inferrer
from steadytopics.inference.noise import rekey
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, readable, row_keys
from steadytopics.stability import measures
from steadytopics.stability.fitting import fit, fit_at_random
from steadytopics.stability.labels import labels_of, topic_mass
from steadytopics.stability.start import find_start
from steadytopics.stability.state import State
from steadytopics.stability.updating import Policy, update

# S_d, S_k and S_t as published, when D2 is none, half and all of the size of D1.
PUBLISHED_TABLE = {
    "20ng": ["52.7 / 66.4 / 42.2", "48.3 / 62.4 / 39.6", "44.5 / 58.0 / 38.2"],
    "nips": ["60.3 / 61.5 / 39.2", "47.3 / 58.6 / 33.6", "43.3 / 57.4 / 30.8"],
}
PUBLISHED_METHODS = {
    "standard": 43.3,
    "fixed-fold-in": 60.2,
    "rejuvenated-fold-in": 57.8,
    "ntmu, S = 1 x D1": 88.1,
}
ONLINE_PASSES = 10


class Experiment:
    def __init__(self, corpus: Corpus, topics: int) -> None:
        old, newer = np.array_split(np.arange(len(corpus.frame)), 2)
        self.newer, self.topics = corpus.counts[newer], topics
        self.old, self.new, self.held_out = (corpus.counts[rows] for rows in (old, *corpus.split(newer)))
        self.word_keys = rekey(np.arange(corpus.counts.shape[1], dtype=np.uint64), 0)
        self.standard = fit_at_random(self.tokens(self.old), Priors.initial(topics), 0)
        tokens = self.tokens(self.old)
        self.default = fit(tokens, find_start(tokens, self.word_keys, topics), Priors.initial(topics), 0)

    def tokens(self, counts: csr_array) -> Tokens:
        return Tokens.of(counts, row_keys(counts, self.word_keys))

    def updated(self, first: State, new: csr_array, policy: Policy) -> State:
        return update(first.with_documents(self.tokens(new)), first.labels, self.word_keys, policy)

    def table_row(self, first: State, part: float, method: str) -> str:
        second = self.updated(first, self.newer[: int(part * self.newer.shape[0])], Policy(method))
        return " / ".join(f"{100 * share:.1f}" for share in stabilities(first, second))

    def methods(self) -> dict[str, tuple[float, float]]:
        """S_d and perplexity after each kind of update."""
        runs = {name: (self.standard, Policy(name)) for name in list(PUBLISHED_METHODS)[:3]}
        for times in (1, 10, 100):
            runs[f"ntmu, S = {times} x D1"] = self.standard, Policy("ntmu", pairs=times * self.old.shape[0])
        runs["steadytopics default"] = self.default, Policy()
        results = {}
        for name, (first, policy) in runs.items():
            second = self.updated(first, self.new, policy)
            fit_to_new = perplexity(self.held_out, second.probabilities, second.priors.alpha)
            results[name] = stabilities(first, second)[0], fit_to_new
        for name, (before, after) in self.online_updates().items():
            stability = measures.document_stability(self.labels(before), self.labels(after))
            results[f"{name} online"] = stability, after.perplexity(self.held_out)
        return results

    def online_updates(self) -> dict[str, tuple[peers.Fitted, peers.Fitted]]:
        """gensim and scikit-learn cannot add words, so they are told the later ones from the start."""
        words, now = self.old.shape[1], time.perf_counter()
        names = {word: str(word) for word in range(words)}
        gensim = LdaModel(
            peers.bags_of_words(self.old), self.topics, names, passes=ONLINE_PASSES, random_state=0
        )
        scikit = LatentDirichletAllocation(
            self.topics, learning_method="online", max_iter=ONLINE_PASSES, random_state=0
        )
        scikit.set_params(total_samples=self.old.shape[0] + self.new.shape[0]).fit(self.old)
        rust = topica.OnlineLDA(self.topics)
        rust.fit(peers.token_lists(self.old), iters=ONLINE_PASSES, progress=False)

        def present() -> list[peers.Fitted]:
            return [
                peers.of_gensim(gensim, now),
                peers.of_estimator(scikit, now),
                peers.of_topica(rust, words, now),
            ]

        before = present()
        gensim.update(peers.bags_of_words(self.new))
        scikit.partial_fit(self.new)
        rust.partial_fit(peers.token_lists(self.new))
        return dict(
            zip(["gensim", "scikit-learn", "topica"], zip(before, present(), strict=True), strict=True)
        )

    def labels(self, fitted: peers.Fitted) -> np.ndarray:
        mixtures = Inferrer(fitted.probabilities, np.asarray(fitted.alpha)).mixtures(self.old)
        return labels_of(mixtures, topic_mass(mixtures), readable(self.old))


def stabilities(first: State, second: State) -> tuple[float, float, float]:
    keywords = (dict(enumerate(keyword_columns(state.word_topic, 10, 0))) for state in (first, second))
    return (
        measures.document_stability(first.labels, second.labels[: len(first.labels)]),
        measures.keyword_stability(*keywords),
        measures.token_stability(first.tokens.topics, second.tokens.topics[: len(first.tokens.topics)]),
    )


def plot(results: dict[str, tuple[float, float]], title: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    for name, (stability, fit_to_new) in results.items():
        colour = "#c2410c" if "steadytopics" in name else "#1d4ed8" if "online" in name else "#6b7280"
        axes.plot(fit_to_new, 100 * stability, "o", color=colour, markersize=10 if "steady" in name else 6)
        axes.annotate(
            name, (fit_to_new, 100 * stability), (8, -3), textcoords="offset points", color=colour, size=9
        )
    axes.set(
        xlabel="Perplexity on new documents (lower is better)",
        ylabel="Old documents that keep their topic, %",
    )
    axes.set_title(title, loc="left", size=11)
    axes.set_xlim(right=axes.get_xlim()[1] + 0.17 * np.ptp(axes.get_xlim()))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--topics", type=int, default=20)
    options.add_argument("--plot", type=Path, default=DOCS / "stability.png")
    arguments = options.parse_args()
    corpora = [Corpus.read(path) for path in arguments.corpora]
    experiments = {corpus.name: Experiment(corpus, arguments.topics) for corpus in corpora}

    table = Table("Table 1: S_d / S_k / S_t")
    for name, experiment in experiments.items():
        for part, published in zip((0, 0.5, 1), PUBLISHED_TABLE.get(name, [""] * 3), strict=True):
            standard = experiment.table_row(experiment.standard, part, "standard")
            ours = experiment.table_row(experiment.default, part, "stable")
            row = {"corpus": name, "D2 / D1": part, "paper": published}
            table.add(row | {"standard LDA here": standard, "default update": ours})

    name = corpora[0].name
    table, results = Table(f"Methods on {name}"), experiments[name].methods()
    for method, (stability, fit_to_new) in results.items():
        published = PUBLISHED_METHODS.get(method, "") if name == "nips" else ""
        figures = {"S_d here": f"{100 * stability:.1f}", "perplexity": f"{fit_to_new:.0f}"}
        table.add({"method": method, "S_d in the paper": published} | figures)
    plot(results, f"The collection doubles ({name}, {arguments.topics} topics)", arguments.plot)


if __name__ == "__main__":
    main()
