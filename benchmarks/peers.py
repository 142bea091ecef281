"""Other tools behind one call, so that one evaluator can judge them all.

Each takes a count matrix, a number of topics and an effort (sweeps or passes), and runs on two threads with
its own defaults. Times leave out converting the matrix. Run as a script, this is a peer's whole pipeline:

    python benchmarks/peers.py TOOL CORPUS.jsonl TOPICS EFFORT OUTPUT.npz
"""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array

THREADS = 2


@dataclass(frozen=True)
class Fitted:
    probabilities: np.ndarray  # (words, topics)
    alpha: np.ndarray
    seconds: float
    model: object = None

    def perplexity(self, held_out: csr_array) -> float:
        from steadytopics.inference.heldout import perplexity

        return perplexity(held_out, self.probabilities.astype(np.float32), np.asarray(self.alpha))


def token_lists(counts: csr_array) -> list[list[str]]:
    """Word 7 is spelled w7."""
    names = np.array([f"w{word}" for word in range(counts.shape[1])], object)
    ends = np.cumsum(np.asarray(counts.sum(axis=1)).ravel())
    return [row.tolist() for row in np.split(names[np.repeat(counts.indices, counts.data)], ends[:-1])]


def over_all_words(topic_word: np.ndarray, names: list[str], words: int) -> np.ndarray:
    """A word that a tool never saw gets each topic's least probability, as smoothing would give it."""
    table = np.tile(topic_word.min(axis=1), (words, 1)).astype(float)
    table[[int(name[1:]) for name in names]] = topic_word.T
    return table / table.sum(axis=0)


def fit_steadytopics(counts: csr_array, topics: int) -> Fitted:
    from steadytopics import StableLDA

    start = time.perf_counter()
    return of_estimator(StableLDA(topics, n_jobs=THREADS).fit(counts), start)


def of_estimator(model: object, start: float) -> Fitted:
    seconds, weights = time.perf_counter() - start, model.components_.T
    return Fitted(
        weights / weights.sum(axis=0), np.full(weights.shape[1], model.doc_topic_prior_), seconds, model
    )


def fit_tomotopy(counts: csr_array, topics: int, sweeps: int) -> Fitted:
    import tomotopy

    model = tomotopy.LDAModel(k=topics, seed=0)
    for tokens in token_lists(counts):
        model.add_doc(tokens)
    start = time.perf_counter()
    model.train(sweeps, workers=THREADS)
    seconds = time.perf_counter() - start
    table = np.array([model.get_topic_word_dist(topic) for topic in range(topics)])
    return Fitted(
        over_all_words(table, list(model.used_vocabs), counts.shape[1]), model.alpha, seconds, model
    )


def fit_topica(counts: csr_array, topics: int, sweeps: int) -> Fitted:
    import topica

    corpus = topica.Corpus.from_documents([tokens for tokens in token_lists(counts) if tokens])
    # Its schedule assumes 1,000 sweeps, so a shorter run gets the same one in proportion.
    schedule = {"burn_in": sweeps // 5, "optimize_interval": max(1, sweeps // 20)}
    model = topica.LDA(topics, num_threads=THREADS, **schedule)
    start = time.perf_counter()
    model.fit(
        corpus, iters=sweeps, sample_interval=max(1, sweeps // 40), keep_theta_draws=False, progress=False
    )
    return of_topica(model, counts.shape[1], start)


def of_topica(model: object, words: int, start: float) -> Fitted:
    seconds = time.perf_counter() - start
    return Fitted(over_all_words(model.topic_word, model.vocabulary, words), model.alpha, seconds, model)


def bags_of_words(counts: csr_array) -> list[list[tuple[int, int]]]:
    words, amounts = (np.split(part, counts.indptr[1:-1]) for part in (counts.indices, counts.data))
    return [list(zip(a.tolist(), b.tolist(), strict=True)) for a, b in zip(words, amounts, strict=True)]


def fit_gensim(counts: csr_array, topics: int, passes: int) -> Fitted:
    from gensim.models import LdaMulticore

    bags, names = bags_of_words(counts), {word: str(word) for word in range(counts.shape[1])}
    start = time.perf_counter()
    model = LdaMulticore(bags, topics, names, THREADS, passes=passes, eval_every=None, random_state=0)
    return of_gensim(model, start)


def of_gensim(model: object, start: float) -> Fitted:
    return Fitted(model.get_topics().T, model.alpha, time.perf_counter() - start, model)


def fit_scikit_learn(counts: csr_array, topics: int, passes: int) -> Fitted:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(topics, max_iter=passes, n_jobs=THREADS, random_state=0)
    start = time.perf_counter()
    return of_estimator(model.fit(counts), start)


def fit_mallet(counts: csr_array, topics: int, sweeps: int) -> Fitted:
    with TemporaryDirectory() as folder:

        def mallet(command: str) -> None:
            subprocess.run(["mallet", *command.split()], cwd=folder, check=True, capture_output=True)

        Path(folder, "texts").write_text("".join(f"d x {' '.join(row)}\n" for row in token_lists(counts)))
        mallet("import-file --input texts --output corpus --keep-sequence --token-regex w[0-9]+")
        start = time.perf_counter()
        mallet(
            f"train-topics --input corpus --num-topics {topics} --num-iterations {sweeps} --random-seed 1 "
            f"--num-threads {THREADS} --optimize-interval 10 --optimize-burn-in {sweeps // 5} "
            "--show-topics-interval 0 --word-topic-counts-file counts --output-topic-keys keys"
        )
        seconds, table = time.perf_counter() - start, np.full((counts.shape[1], topics), 0.01)
        for _, word, *cells in map(str.split, Path(folder, "counts").read_text().splitlines()):
            for topic, count in (cell.split(":") for cell in cells):
                table[int(word[1:]), int(topic)] += int(count)
        alpha = [float(line.split()[1]) for line in Path(folder, "keys").read_text().splitlines()]
    return Fitted(table / table.sum(axis=0), np.maximum(alpha, 1e-5), seconds)


# Each with the least effort that is worth trying.
SAMPLERS = {"tomotopy": (fit_tomotopy, 25), "topica": (fit_topica, 25)}
SAMPLERS |= {"MALLET": (fit_mallet, 25)} if shutil.which("mallet") else {}
PEERS = SAMPLERS | {"gensim": (fit_gensim, 1), "scikit-learn": (fit_scikit_learn, 2)}


def race(attempt, effort: int, our_seconds: float, lead: float) -> dict[str, str]:
    """Give a peer more and more effort, until it fits as well as we do or has had `lead` times our time.

    `attempt(effort)` returns its seconds, and its perplexity as a multiple of ours.
    """
    behind_at = None
    while True:
        seconds, ratio = attempt(effort)
        if ratio <= 1 or seconds >= lead * our_seconds:
            break
        behind_at = seconds
        effort = 1 + int(effort * min(4, max(1.5, 1.15 * lead * our_seconds / seconds)))
    times = f"{seconds / our_seconds:.1f}x"
    if ratio > 1:
        outcome = f"over {times}"
    else:
        outcome = f"{behind_at / our_seconds:.1f}x to {times}" if behind_at else f"at most {times}"
    return {
        "effort": effort,
        "seconds": f"{seconds:.1f}",
        "its perplexity": f"{ratio - 1:+.1%}",
        "our lead": outcome,
    }


def plain_counts(path: Path) -> tuple[csr_array, csr_array]:
    """The usual preprocessing for these tools. Every tenth document is held out."""
    from sklearn.feature_extraction.text import CountVectorizer

    with path.open() as lines:
        texts = [json.loads(line)["text"] for line in lines]
    counts = csr_array(CountVectorizer(stop_words="english", min_df=2, dtype=np.int32).fit_transform(texts))
    counts.sort_indices()
    return counts[np.arange(len(texts)) % 10 > 0], counts[::10]


if __name__ == "__main__":
    tool, corpus, topics, effort, output = sys.argv[1:]
    fitted = PEERS[tool][0](plain_counts(Path(corpus))[0], int(topics), int(effort))
    np.savez(output, probabilities=fitted.probabilities, alpha=fitted.alpha)
