"""What choosing the number of topics costs, and how quick and how contained each mend is.

    python benchmarks/mending.py CORPUS.jsonl.gz...

`auto` is timed against a fit that is told the number it chose. Mends are made one after another on a model
of 20 topics, already open. "Kept" is the share of the documents in untouched topics that keep their label.
Stop words and seed words are keywords of one topic, which counts as touched.
"""

import time
from collections.abc import Callable
from typing import Any

import polars as pl
from common import Table, name_of, parser

from steadytopics import TopicModel


def timed(work: Callable, *arguments: object) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def mends(model: TopicModel) -> dict[str, str]:
    keywords = model.topics()["keywords"].to_list()
    steps = {
        "merge": (model.merge, [1, 2], [1, 2]),
        "split": (model.split, 0, [0]),
        "retire": (model.retire, 3, [3]),
        "stop words": (model.add_stop_words, keywords[4][:2], [4]),
        "seed words": (model.add_topic, keywords[5][-3:], [5]),
    }
    row = {}
    for name, (mend, argument, touched) in steps.items():
        untouched = model.topics().filter(~pl.col("id").is_in(touched))["documents"].sum()
        changes, seconds = timed(mend, argument)
        kept = 1 - len(changes.moved.filter(~pl.col("from").is_in(touched))) / untouched
        row[f"{name}: s, kept"] = f"{seconds:.1f}, {kept:.1%}"
    return row


def main() -> None:
    TopicModel(2).fit(["tulip soil", "mast keel"])  # Loads or compiles the kernels.
    table = Table()
    for path in parser(__doc__).parse_args().corpora:
        chosen, choosing = timed(TopicModel().fit, path)
        _, told = timed(TopicModel(len(chosen.topics())).fit, path)
        row = {"corpus": name_of(path), "auto K": len(chosen.topics()), "in fits": f"{choosing / told:.1f}"}
        table.add(row | mends(TopicModel(20).fit(path)))


if __name__ == "__main__":
    main()
