"""NPMI and C_v of a model's topics, beside gensim's CoherenceModel on the same tokens and keywords.

    python benchmarks/coherence.py CORPUS.jsonl.gz...

Times are processor seconds on one thread for both measures, from tokens in memory. They leave out gensim's
dictionary and our compilation. gensim sets the pace, so only the first few thousand documents are used.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from rich.console import Console
from rich.table import Table

from steadytopics import TopicModel
from steadytopics.analysis.coherence import coherence
from steadytopics.reading.documents import read_documents
from steadytopics.text.preprocessing import Preprocessor, Tokenizer


def compare(frame: pl.DataFrame, topics: int) -> dict[str, str]:
    model = TopicModel(topics, threads=1).fit(frame)
    keywords = [model.keywords(topic, distinctiveness=0)["word"].to_list() for topic in model.topics()["id"]]
    tokenizer = Tokenizer(Preprocessor.learn(read_documents(frame)))
    tokens, lexicon = tokenizer.tokens(frame["text"].to_list()), tokenizer.lexicon
    batch, top_words = (tokens.words, tokens.lengths()), np.array([lexicon.numbers(row) for row in keywords])
    texts = [[lexicon.words[word] for word in text] for text in np.split(batch[0], batch[1].cumsum()[:-1])]
    dictionary = Dictionary(texts)
    coherence([batch], top_words)  # Compiles.

    start = time.process_time()
    ours = np.array(coherence([batch], top_words))
    between = time.process_time()
    theirs = [
        CoherenceModel(
            topics=keywords, texts=texts, dictionary=dictionary, coherence=measure, processes=1
        ).get_coherence_per_topic()
        for measure in ("c_npmi", "c_v")
    ]
    our_time, their_time = between - start, time.process_time() - between
    return {
        "tokens": f"{len(tokens.words):,}",
        "NPMI": f"{ours[0].mean():.3f}",
        "C_v": f"{ours[1].mean():.3f}",
        "largest difference": f"{np.abs(ours - theirs).max():.0e}",
        "ours": f"{our_time:.3f}",
        "gensim": f"{their_time:.1f}",
        "speed-up": f"{their_time / our_time:,.0f}x",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="JSON Lines files with a `text` key")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--documents", type=int, default=3000)
    arguments = parser.parse_args()

    rows = []
    for path in arguments.corpora:
        frame = pl.read_ndjson(path, schema={"text": pl.String}, n_rows=arguments.documents)
        rows.append({"corpus": path.name.partition(".")[0], **compare(frame, arguments.topics)})
    table = Table(*rows[0])
    for row in rows:
        table.add_row(*row.values())
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
