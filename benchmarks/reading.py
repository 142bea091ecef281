"""Time from a JSON Lines file to a count matrix, beside scikit-learn's CountVectorizer.

    python benchmarks/reading.py CORPUS.jsonl.gz...

Times are processor seconds, best of a few runs, without imports. Both sides read the file, drop stop words
and rare words, and build the matrix. steadytopics also catalogues the other columns, detects the language and
learns phrases and boilerplate. CountVectorizer cannot cut Chinese, Japanese or Thai into words.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.feature_extraction.text import CountVectorizer
from xopen import xopen

from steadytopics.corpus.documents import read_documents
from steadytopics.corpus.preprocessing import Preprocessor
from steadytopics.corpus.vocabulary import Vectorizer, count_words, fewest_documents

SHORT_TEXT_CHARACTERS = 400


def time_ours(path: Path) -> dict[str, float]:
    start = time.process_time()
    documents = read_documents(path)
    read = time.process_time()
    preprocessor = Preprocessor.learn(documents)
    learned = time.process_time()
    counted = count_words(documents, preprocessor)
    end = time.process_time()

    vectorizer = Vectorizer(preprocessor, counted.vocabulary)
    waits = []
    for text in next(documents.texts()).head(200):
        asked = time.perf_counter()
        vectorizer.count([text[:SHORT_TEXT_CHARACTERS]])
        waits.append(time.perf_counter() - asked)
    return {
        "read": read - start,
        "learn": learned - read,
        "count": end - learned,
        "total": end - start,
        "one text, ms": 1000 * float(np.median(waits)),
    }


def time_scikit_learn(path: Path) -> float:
    start = time.process_time()
    with xopen(path, encoding="utf-8", threads=0) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    CountVectorizer(stop_words="english", min_df=fewest_documents(len(texts))).fit_transform(texts)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files with a `text` key")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    table = Table("corpus", "read", "learn", "count", "total", "one text, ms", "CountVectorizer", "speed-up")
    for path in arguments.corpora:
        ours = min((time_ours(path) for _ in range(arguments.runs)), key=lambda times: times["total"])
        theirs = min(time_scikit_learn(path) for _ in range(arguments.runs))
        figures = (f"{figure:.2f}" for figure in (*ours.values(), theirs))
        table.add_row(path.name.partition(".")[0], *figures, f"{theirs / ours['total']:.1f}x")
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
