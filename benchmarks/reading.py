"""Time from a JSON Lines file to a count matrix, beside scikit-learn's CountVectorizer.

    python benchmarks/reading.py CORPUS.jsonl.gz...

Times are seconds on the clock, best of a few runs taken in turn, without imports; processor seconds are in
brackets. steadytopics uses every core, and CountVectorizer one. Both sides read the file, drop stop words and
rare words, and build the matrix. steadytopics also catalogues the other columns, detects the language and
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

from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor
from steadytopics.text.vocabulary import Vectorizer, count_words, fewest_documents

SHORT_TEXT_CHARACTERS = 400


def now() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def time_ours(path: Path) -> tuple[list[np.ndarray], float]:
    """The seconds to read, learn, count and do all three, and the milliseconds for one short text."""
    start = now()
    documents = read_documents(path)
    read = now()
    preprocessor = Preprocessor.learn(documents)
    learned = now()
    counted = count_words(documents, preprocessor)
    end = now()

    vectorizer = Vectorizer(preprocessor, counted.vocabulary)
    waits = []
    for text in next(documents.texts()).head(200):
        asked = time.perf_counter()
        vectorizer.count([text[:SHORT_TEXT_CHARACTERS]])
        waits.append(time.perf_counter() - asked)
    return [read - start, learned - read, end - learned, end - start], 1000 * float(np.median(waits))


def time_scikit_learn(path: Path) -> np.ndarray:
    start = now()
    with xopen(path, encoding="utf-8", threads=0) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    CountVectorizer(stop_words="english", min_df=fewest_documents(len(texts))).fit_transform(texts)
    return now() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files with a `text` key")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    table = Table("corpus", "read", "learn", "count", "total", "CountVectorizer", "speed-up", "one text, ms")
    for path in arguments.corpora:
        runs = [(time_ours(path), time_scikit_learn(path)) for _ in range(arguments.runs)]
        stages, one_text = min((ours for ours, _ in runs), key=lambda ours: ours[0][-1][0])
        theirs = min((theirs for _, theirs in runs), key=lambda seconds: seconds[0])
        times = ("{:.2f} ({:.2f})".format(*seconds) for seconds in (*stages, theirs))
        speed_up = "{:.1f}x ({:.1f}x)".format(*theirs / stages[-1])
        table.add_row(path.name.partition(".")[0], *times, speed_up, f"{one_text:.2f}")
    Console(width=130).print(table)


if __name__ == "__main__":
    main()
