"""What better labels cost: fit, coherence, time and clusters, beside an earlier release and tomotopy.

    python benchmarks/guards.py CORPUS.jsonl.gz... --earlier CHECKOUT

Perplexity and NPMI are on the same counts for all: 6,000 documents at most, with a tenth held out, and 20
topics. NPMI is of each topic's ten most probable words, then of its ten keywords, ranked our way for tomotopy
too. Seconds are those of a default `TopicModel` fit to the whole file. Clusters are `cluster`'s NMI against
the labels of agreement.py's sample.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import peers
from common import Corpus, Table, parser
from labelled import DOCUMENTS, Sample
from scipy.sparse import save_npz
from sklearn.metrics import normalized_mutual_info_score as nmi

from steadytopics.analysis.coherence import coherence
from steadytopics.analysis.keywords import keyword_columns

TOPICS = 20
# It uses only names that every release has.
MEASURING = """
import json, sys, time, numpy, scipy.sparse
from steadytopics import StableLDA, TopicModel
path, topics, classes = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
lda = StableLDA(topics).fit(scipy.sparse.load_npz("fitted.npz"))
numpy.save("topics.npy", lda.components_.T)
answer = {"perplexity": lda.perplexity(scipy.sparse.load_npz("held_out.npz"))}
model = TopicModel(topics).fit("sample.jsonl")
answer["clusters"] = model.cluster(classes).documents["cluster"].fill_null(-1).to_list()
start = time.perf_counter()
TopicModel().fit(path)
print(json.dumps(answer | {"seconds": time.perf_counter() - start}))
"""


def measured(checkout: Path, folder: Path, path: Path, classes: int) -> dict:
    command = [sys.executable, "-c", MEASURING, path.resolve(), str(TOPICS), str(classes)]
    settings = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    answer = json.loads(
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True).stdout
    )
    return answer | {"topics": np.load(folder / "topics.npy")}


def npmi(corpus: Corpus, word_topic: np.ndarray) -> list[float]:
    rankings = (np.array(keyword_columns(word_topic, 10, distinctiveness)) for distinctiveness in (0, 0.4))
    return [coherence([corpus.in_reading_order], words)[0].mean() for words in rankings]


def guards(path: Path, earlier: Path) -> dict[str, str]:
    corpus = Corpus.read(path)
    rows = np.random.default_rng(0).permutation(len(corpus.frame))[:DOCUMENTS]
    counts, held_out = (corpus.counts[part] for part in corpus.split(rows))
    sample = Sample.read(path) if "label" in corpus.frame.columns else None
    with TemporaryDirectory() as name:
        save_npz(Path(name, "fitted.npz"), counts)
        save_npz(Path(name, "held_out.npz"), held_out)
        (sample.frame if sample else corpus.frame[:200]).select("id", "text").write_ndjson(
            Path(name, "sample.jsonl")
        )
        checkouts = Path(__file__).parents[1], earlier
        now, then = (measured(one, Path(name), path, sample.classes if sample else 2) for one in checkouts)
    theirs = peers.fit_tomotopy(counts, TOPICS, 1000)
    sizes = theirs.model.get_count_by_topics()
    scores = np.array(
        [npmi(corpus, table) for table in (now["topics"], then["topics"], theirs.probabilities * sizes)]
    )
    return {
        "corpus": corpus.name,
        "perplexity": f"{now['perplexity'] / then['perplexity'] - 1:+.1%}",
        "over tomotopy's": f"{now['perplexity'] / theirs.perplexity(held_out) - 1:+.1%}",
        "NPMI: now, earlier, tomotopy": ", ".join(f"{score:.3f}" for score in scores[:, 0]),
        "of keywords": ", ".join(f"{score:.3f}" for score in scores[:, 1]),
        "seconds": f"{now['seconds']:.1f} / {then['seconds']:.1f}",
        "clusters": " / ".join(f"{nmi(sample.truth, one['clusters']):.2f}" for one in (now, then))
        if sample
        else "",
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--earlier", type=Path, required=True, help="a checkout of the release to compare with"
    )
    arguments, table = options.parse_args(), Table()
    for path in arguments.corpora:
        table.add(guards(path, arguments.earlier))


if __name__ == "__main__":
    main()
