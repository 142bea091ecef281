"""Every feature through each interface, with peak memory, and other tools' whole pipelines beside ours.

    python benchmarks/features.py arxiv.jsonl.gz [--sizes 300 20000 1000000]

Up to the corpus's own size the documents are a random sample. Beyond it, each joins the first half of one
text to the second half of another with the same label, and ends in three coined words drawn from a Zipf law,
so that the vocabulary keeps growing as real ones do.

Commands are timed as whole processes. `TopicModel` and `StableLDA` each run their features in one fresh
process, imports aside, and memory is that process's peak so far. Kernels are already compiled.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import peers
import polars as pl
from common import Table, parser

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
TEXT = "We segment medical images with a diffusion model and evaluate it on two public benchmarks."
LARGEST_FOR_PEERS = 20_000
Timings = dict[str, tuple[float, float]]  # Seconds and gigabytes.


def grown(path: Path, size: int) -> Iterator[pl.DataFrame]:
    real = pl.read_ndjson(path).select("text", "date", "label").sample(fraction=1, shuffle=True, seed=0)
    yield real[:size]
    middle, rng = pl.col("text").str.len_chars() // 2, np.random.default_rng(0)
    first_half = pl.col("text").str.head(middle).str.replace(r"\S*$", "")
    second_half = pl.col("text").str.tail(middle).str.replace(r"^\S*", "")
    for done in range(len(real), size, len(real)):
        digits = rng.zipf(1.1, (3, len(real)))[:, None] // len(SYLLABLES) ** np.arange(4)[:, None]
        coined = [
            pl.concat_str(
                pl.Series(SYLLABLES).gather(d % len(SYLLABLES)).alias(str(n)) for n, d in enumerate(word)
            )
            for word in digits
        ]
        parts = first_half, second_half.shuffle(seed=done).over("label"), *coined
        yield real.with_columns(text=pl.concat_str(parts, separator=" "))[: size - done]


def write_inputs(corpus: Path, size: int, folder: Path) -> None:
    """`size` documents, and 1% more."""
    done = 0
    with (folder / "old.jsonl").open("wb") as old, (folder / "new.jsonl").open("wb") as new:
        for frame in grown(corpus, size + size // 100):
            frame = frame.with_row_index("id", done)
            frame.filter(pl.col("id") < size).write_ndjson(old)
            frame.filter(pl.col("id") >= size).write_ndjson(new)
            done += len(frame)


def run(arguments: list, folder: Path) -> tuple[float, float]:
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError((folder / "log").read_text())
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def commands(folder: Path, topics: int) -> Timings:
    lines = {
        "help": "--help",
        "fit": f"fit old.jsonl -o m --topics {topics}",
        "assign 1%": "assign m new.jsonl",
        "update 1%": "update m new.jsonl",
        "topics": "topics m",
        "documents": "documents m",
        "history": "history m",
        "search": "search m diffusion segmentation",
        "diff": "diff m",
        "similar": "similar m 7",
        "sums": "vectors m --kind sums -o v.parquet",
        "cluster": "cluster m --clusters 10",
        "evaluate": "evaluate m",
        "report": "report m -o r.html",
        "rename": "rename m 0 First",
        "merge": "merge m 1 2",
        "split": "split m 3",
        "remove": "remove m 7",
        "revert": "revert m",
        "prune": "prune m",
    }
    timings, sizes = {}, {}
    for name, line in lines.items():
        timings[name] = run(["-m", "steadytopics", *line.split()], folder)
        sizes[name] = sum(path.stat().st_size for path in folder.glob("m"))
    print(f"\nModel: {sizes['fit'] / 1e6:,.1f} MB, growing {sizes['update 1%'] / sizes['fit'] - 1:.1%}.")
    (folder / "m").unlink()
    return timings


def first_run(folder: Path) -> None:
    arguments = ["-m", "steadytopics", "fit", "old.jsonl", "-o", "first", "--overwrite"]
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
        first, second = (run(arguments, folder)[0] for _ in range(2))
    print(f"\nA default fit takes {first:.1f} s when it has to compile, and then {second:.1f} s.")


def timed(steps: dict[str, Callable[[], object]]) -> Timings:
    timings = {}
    for name, step in steps.items():
        start = time.perf_counter()
        step()
        timings[name] = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return timings


def topic_model(folder: Path, topics: int) -> Timings:
    from steadytopics import TopicModel

    TopicModel(2).fit(["tulip soil", "mast keel"]).update(["tulip"])
    model = TopicModel(topics)
    return timed(
        {
            "fit": lambda: model.fit(folder / "old.jsonl"),
            "assign 1%": lambda: model.assign(folder / "new.jsonl"),
            "one text, 1,000 times": lambda: [model.mixture(TEXT) for _ in range(1000)],
            "update 1%": lambda: model.update(folder / "new.jsonl"),
            "topics": model.topics,
            "documents": lambda: model.documents(limit=40),
            "history": model.history,
            "search": lambda: model.search("diffusion segmentation"),
            "diff": model.diff,
            "similar": lambda: model.similar("7"),
            "similar again": lambda: model.similar("8"),
            "sums": lambda: model.vectors(kind="sums"),
            "cluster": lambda: model.cluster(10),
            "evaluate": model.evaluate,
            "rename": lambda: model.rename(0, "First"),
            "merge": lambda: model.merge([1, 2]),
            "split": lambda: model.split(3),
            "remove": lambda: model.remove(["7"]),
            "revert": model.revert,
            "prune": model.prune,
        }
    )


def estimator(folder: Path, topics: int) -> Timings:
    from steadytopics import StableLDA
    from steadytopics.reading.documents import read_documents
    from steadytopics.text.preprocessing import Preprocessor
    from steadytopics.text.vocabulary import Vectorizer, count_words

    documents = read_documents(folder / "old.jsonl")
    preprocessor = Preprocessor.learn(documents)
    counted = count_words(documents, preprocessor)
    new = Vectorizer(preprocessor, counted.vocabulary).count(pl.read_ndjson(folder / "new.jsonl")["text"])
    print(f"It has {counted.counts.sum():,} tokens of {len(counted.vocabulary):,} words.")
    StableLDA(2).fit(new).partial_fit(new)
    lda = StableLDA(topics)
    return timed(
        {
            "fit": lambda: lda.fit(counted.counts),
            "assign 1%": lambda: lda.transform(new),
            "update 1%": lambda: lda.partial_fit(new),
        }
    )


def pipelines(folder: Path, topics: int, our_seconds: float, table: Table) -> None:
    """Fit is compared on the peer's own tokens, so our default is fitted to those as well."""
    counts, held_out = peers.plain_counts(folder / "old.jsonl")
    goal = peers.fit_steadytopics(counts, topics).perplexity(held_out)
    for name, (_, least) in peers.PEERS.items():
        memory = []

        def attempt(effort: int, name=name, memory=memory) -> tuple[float, float]:
            seconds, gigabytes = run([peers.__file__, name, "old.jsonl", topics, effort, "p.npz"], folder)
            memory.append(f"{gigabytes:.2f}")
            return seconds, peers.Fitted(seconds=0, **np.load(folder / "p.npz")).perplexity(held_out) / goal

        table.add({"peer": name} | peers.race(attempt, least, our_seconds, lead=5) | {"GB": memory[-1]})


def apart(function: Callable, *arguments: object) -> Timings:
    """In a fresh process. Children inherit their parent's peak memory, so the parent must stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sizes", nargs="+", type=int, default=[300, 20_000, 1_000_000])
    arguments = options.parse_args()
    for size in arguments.sizes:
        topics = 10 if size < 2000 else 20 if size < 50_000 else 100
        with TemporaryDirectory() as name:
            folder = Path(name)
            apart(write_inputs, arguments.corpora[0], size, folder)
            if size < 2000:
                first_run(folder)
            columns = {"command": commands(folder, topics)}
            columns |= {
                "TopicModel": apart(topic_model, folder, topics),
                "StableLDA": apart(estimator, folder, topics),
            }
            table = Table(f"{size:,} documents, {topics} topics: seconds (GB)")
            for feature in columns["command"] | columns["TopicModel"]:
                cells = {
                    name: "{:.3f} ({:.2f})".format(*c[feature]) if feature in c else ""
                    for name, c in columns.items()
                }
                table.add({"feature": feature} | cells)
            if size <= LARGEST_FOR_PEERS:
                apart(
                    pipelines, folder, topics, columns["command"]["fit"][0], Table("Raw file to saved model")
                )


if __name__ == "__main__":
    main()
