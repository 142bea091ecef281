"""How still the default fit and update hold, and at what cost.

    python benchmarks/stability.py CORPUS.jsonl.gz...

The older half is fitted and the newer half added, at once or in ten parts, with no topics added. Cost is
perplexity on a held-out tenth of the newer half, against a default refit. Figures are means over seeds.

With --hundred, the oldest tenth is fitted and the rest added in a hundred updates, which may add topics. Cost
is on a random tenth of all dates, against a refit with as many topics.
"""

from copy import deepcopy

import numpy as np
import polars as pl
from common import Corpus, Table, parser
from scipy.sparse import csr_array

from steadytopics import StableLDA
from steadytopics.stability.labels import relabelled
from steadytopics.stability.measures import alignment, document_stability, overlap


def by_first_use(counts: csr_array) -> csr_array:
    """Words in the order in which they appear, so that earlier documents need only the first columns."""
    words, first = np.unique(counts.indices, return_index=True)
    return counts[:, words[np.argsort(first)]]


def aligned_stability(before: np.ndarray, after: np.ndarray, topics: int) -> float:
    partners = alignment(overlap(before, after, (topics, topics)))
    return document_stability(before, relabelled(after, partners))


def holding(corpus: Corpus, topics: int, seeds: int) -> dict[str, float]:
    old, newer = np.array_split(np.arange(len(corpus.frame)), 2)
    new, held_out = corpus.split(newer)
    everything = by_first_use(corpus.counts[np.concatenate([old, new, held_out])])
    half, whole = len(old), len(old) + len(new)

    def rows(first: int, last: int) -> csr_array:
        return everything[first:last, : everything[:last].indices.max() + 1]

    counts = rows(0, whole)
    unseen = everything[whole:, : counts.shape[1]]
    refits = [StableLDA(topics, random_state=seed).fit(counts) for seed in range(seeds)]
    results = []
    for seed, refit in enumerate(refits):
        first = StableLDA(topics, random_state=seed).fit(rows(0, half))
        once, tenfold = deepcopy(first).partial_fit(rows(half, whole)), deepcopy(first)
        for part in np.array_split(np.arange(half, whole), 10):
            tenfold.partial_fit(rows(part[0], part[-1] + 1))
        kept = np.random.default_rng(seed).random(whole) >= 0.05
        fewer = StableLDA(topics, random_state=seeds + seed).fit(counts[kept])
        results.append(
            {
                "doubled: S_d": document_stability(first.labels_, once.labels_[:half]),
                "cost": once.perplexity(unseen) / refit.perplexity(unseen) - 1,
                "from bare text": document_stability(first.labels_, once.predict(counts[:half])),
                "ten updates: S_d": document_stability(first.labels_, tenfold.labels_[:half]),
                "then from bare text": document_stability(first.labels_, tenfold.predict(counts[:half])),
                "their cost": tenfold.perplexity(unseen) / refit.perplexity(unseen) - 1,
                "other seed": aligned_stability(refit.labels_, refits[seed - 1].labels_, topics),
                "5% dropped": aligned_stability(refit.labels_[kept], fewer.labels_, topics),
            }
        )
    return pl.DataFrame(results).mean().row(0, named=True)


def hundred_updates(corpus: Corpus, topics: int) -> dict[str, object]:
    fitted, held_out = corpus.split()
    first, later = np.split(fitted, [len(fitted) // 10])
    model = StableLDA(topics, new_topics="auto").fit(corpus.counts[first])
    for part in np.array_split(later, 100):
        model.partial_fit(corpus.counts[part])
    count, unseen = len(model.components_), corpus.counts[held_out]
    cost = model.perplexity(unseen) / StableLDA(count).fit(corpus.counts[fitted]).perplexity(unseen) - 1
    return {"topics in the end": count, "cost": f"{cost:.1%}"}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--topics", nargs="+", type=int, default=[20, 50])
    options.add_argument("--seeds", type=int, choices=range(2, 11), default=3)
    options.add_argument("--hundred", action="store_true", help="a hundred updates instead")
    arguments = options.parse_args()
    corpora = [Corpus.read(path) for path in arguments.corpora]

    table = Table("Holding still")
    for corpus in corpora:
        for topics in arguments.topics:
            if arguments.hundred:
                table.add({"corpus": corpus.name, "K": topics} | hundred_updates(corpus, topics))
                continue
            figures = holding(corpus, topics, arguments.seeds)
            table.add(
                {"corpus": corpus.name, "K": topics} | {name: f"{x:.1%}" for name, x in figures.items()}
            )


if __name__ == "__main__":
    main()
