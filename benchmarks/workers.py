"""What a Dask cluster costs: one fit on two threads, and on two one-thread workers on loopback.

    python benchmarks/workers.py arxiv.jsonl.gz [--sizes 45000 450000] [--topics 100]

Collections are grown as in features.py. Bytes are those of the count changes that one worker sends and
receives in an average sweep, before any compression. Memory is the peak of the process that calls `fit`.
"""

import resource
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from common import Table, parser
from distributed import Client, LocalCluster
from features import apart, write_inputs

from steadytopics import TopicModel
from steadytopics.inference.chain import Chain
from steadytopics.inference.remote import Change

WORKERS = 2


def fit(path: Path, topics: int, on_workers: bool) -> dict[str, str]:
    sweeps, sent, received, sizes = [], [], [], {}
    sweep, add_to, of = Chain.sweep, Change.add_to, Change.of

    def timed_sweep(chain: Chain) -> None:
        start = time.perf_counter()
        sweep(chain)
        sweeps.append(time.perf_counter() - start)
        sizes.update(tokens=chain.word_topic.sum(), words=len(chain.word_topic))

    def noted(change: Change, sizes: list[int]) -> Change:
        sizes.append(change.gaps.nbytes + change.amounts.nbytes)
        return change

    with ExitStack() as stack:
        client = None
        if on_workers:
            options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
            client = stack.enter_context(
                Client(stack.enter_context(LocalCluster(n_workers=WORKERS, **options)))
            )
        TopicModel(2).fit(["tulip soil", "mast keel"], client=client)  # Imports, and loads the kernels.
        stack.enter_context(patch.object(Chain, "sweep", timed_sweep))
        stack.enter_context(patch.object(Change, "add_to", lambda c, table: add_to(noted(c, sent), table)))
        stack.enter_context(patch.object(Change, "of", lambda table: noted(of(table), received)))
        start = time.perf_counter()
        TopicModel(topics, threads=WORKERS).fit(path, client=client)
        seconds = time.perf_counter() - start
    return {
        "million tokens": f"{sizes['tokens'] / 1e6:.1f}",
        "words": f"{sizes['words']:,}",
        "on": "workers" if on_workers else "threads",
        "fit, s": f"{seconds:.1f}",
        "sweeps": len(sweeps),
        "a sweep, ms": f"{1000 * np.mean(sweeps):.0f}",
        "MB sent, received": f"{np.mean(sent) / 1e6:.2f}, {np.mean(received[1:]) / 1e6:.2f}" if sent else "",
        "GB": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f}",
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sizes", nargs="+", type=int, default=[45_000, 450_000])
    options.add_argument("--topics", type=int, default=100)
    arguments = options.parse_args()
    table = Table(f"{arguments.topics} topics")
    for size in arguments.sizes:
        with TemporaryDirectory() as folder:
            apart(write_inputs, arguments.corpora[0], size, Path(folder))
            for on_workers in (False, True):
                row = apart(fit, Path(folder, "old.jsonl"), arguments.topics, on_workers)
                table.add({"documents": f"{size:,}"} | row)


if __name__ == "__main__":
    main()
