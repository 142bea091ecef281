"""The sampler and a default fit beside other tools, two threads each, on the same tokens.

    python benchmarks/sampling.py CORPUS.jsonl.gz... [--topics 20 100] [--all-peers]
    python benchmarks/sampling.py CORPUS.jsonl.gz... --topics 300 1000 --race

The reference is tomotopy's 1,000 default sweeps. Our tokens a second are those of 200 sweeps from a random
start, fitting the priors as it does. Perplexity is by document completion on a held-out tenth. NPMI is of
each topic's ten most probable words, in windows of ten words over the whole corpus.

With --race, each Gibbs sampler instead gets more and more sweeps to reach the fit of our default.
"""

import time

import numpy as np
import peers
from common import Corpus, Table, parser
from scipy.sparse import csr_array

from steadytopics.analysis.coherence import coherence
from steadytopics.inference.chain import Chain
from steadytopics.inference.kernels import using_threads
from steadytopics.inference.priors import Priors
from steadytopics.inference.sampling import sample
from steadytopics.inference.tokens import Tokens

REFERENCE_SWEEPS = 1000
TIMED_SWEEPS = 200
OTHER_PEERS = {"topica": 200, "gensim": 5}


def tokens_a_second(counts: csr_array, topics: int, threads: int, sweeps: int = TIMED_SWEEPS) -> float:
    tokens = Tokens.of(counts, np.arange(counts.shape[0], dtype=np.uint64) << np.uint64(32))
    tokens = tokens.assigned(np.random.default_rng(0).integers(topics, size=len(tokens.topics)))
    with using_threads(threads):
        start = time.perf_counter()
        sample(Chain(tokens, tokens.word_topic(topics), Priors.initial(topics), 0), sweeps=sweeps)
    return len(tokens.topics) * sweeps / (time.perf_counter() - start)


def npmi(corpus: Corpus, fitted: peers.Fitted) -> float:
    top_words = np.argsort(-fitted.probabilities.T, axis=1)[:, :10]
    return coherence([corpus.in_reading_order], top_words)[0].mean()


def beside_tomotopy(corpus: Corpus, topics: int, all_peers: bool) -> dict[str, str]:
    counts, held_out = (corpus.counts[rows] for rows in corpus.split())
    one, two = (tokens_a_second(counts, topics, threads) / 1e6 for threads in (1, peers.THREADS))
    ours, theirs = (
        peers.fit_steadytopics(counts, topics),
        peers.fit_tomotopy(counts, topics, REFERENCE_SWEEPS),
    )
    their_rate = counts.sum() * REFERENCE_SWEEPS / theirs.seconds / 1e6
    row = {
        "million tokens a second": f"{two:.0f} / {their_rate:.1f} = {two / their_rate:.1f}x",
        "two threads over one": f"{two / one:.2f}x",
        "seconds to fit": f"{ours.seconds:.1f} / {theirs.seconds:.0f} = {theirs.seconds / ours.seconds:.0f}x",
        "perplexity": f"{ours.perplexity(held_out):.0f} / {theirs.perplexity(held_out):.0f}",
        "NPMI": "{:.3f} / {:.3f}".format(*(scores := [npmi(corpus, ours), npmi(corpus, theirs)])),
        "NPMI ratio": f"{scores[0] / scores[1]:.2f}x",
        "inference": f"{inference_lead(ours, theirs, held_out):.0f}x",
    }
    for name, effort in OTHER_PEERS.items() if all_peers else ():
        fitted = peers.PEERS[name][0](counts, topics, effort)
        row[f"{name}: NPMI, perplexity"] = f"{npmi(corpus, fitted):.3f}, {fitted.perplexity(held_out):.0f}"
    return row


def inference_lead(ours: peers.Fitted, theirs: peers.Fitted, held_out: csr_array) -> float:
    documents = [theirs.model.make_doc(tokens) for tokens in peers.token_lists(held_out)]
    start = time.perf_counter()
    theirs.model.infer(documents, workers=peers.THREADS)
    between = time.perf_counter()
    ours.model.transform(held_out)
    return (between - start) / (time.perf_counter() - between)


def races(corpus: Corpus, topics: int, table: Table) -> None:
    counts, held_out = (corpus.counts[rows] for rows in corpus.split())
    ours = peers.fit_steadytopics(counts, topics)
    goal = ours.perplexity(held_out)
    for name, (fit, least) in peers.SAMPLERS.items():

        def attempt(sweeps: int, fit=fit) -> tuple[float, float]:
            fitted = fit(counts, topics, sweeps)
            return fitted.seconds, fitted.perplexity(held_out) / goal

        row = {"corpus": corpus.name, "K": topics, "our seconds": f"{ours.seconds:.1f}", "peer": name}
        table.add(row | peers.race(attempt, least, ours.seconds, lead=2))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--topics", nargs="+", type=int, default=[20, 100])
    options.add_argument("--all-peers", action="store_true", help=f"also, for their quality: {OTHER_PEERS}")
    options.add_argument("--race", action="store_true")
    arguments = options.parse_args()

    table = Table("To the same held-out fit" if arguments.race else "steadytopics / tomotopy")
    for path in arguments.corpora:
        corpus = Corpus.read(path)
        peers.fit_steadytopics(corpus.counts[:100], 2)  # Loads or compiles the kernels.
        for topics in arguments.topics:
            if arguments.race:
                races(corpus, topics, table)
            else:
                row = {"corpus": corpus.name, "K": topics}
                table.add(row | beside_tomotopy(corpus, topics, arguments.all_peers))


if __name__ == "__main__":
    main()
