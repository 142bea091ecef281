"""Judging a version's topics."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadytopics.analysis import quality
from steadytopics.analysis.coherence import coherence
from steadytopics.analysis.keywords import KEYWORDS
from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.heldout import perplexity
from steadytopics.model import intake, tables
from steadytopics.model.inferring import Inferred
from steadytopics.progress import advance
from steadytopics.store.findings import remember
from steadytopics.store.version import Version
from steadytopics.text.preprocessing import Tokenizer

MOST_DOCUMENTS = 50_000


@dataclass(frozen=True)
class Evaluation:
    """Coherence, exclusivity and diversity are of each topic's ten most probable words."""

    perplexity: float
    diversity: float
    topics: pl.DataFrame  # id, name, documents, npmi, c_v, exclusivity, reliability, flags

    def __str__(self) -> str:
        means = self.topics.select("npmi", "c_v", "reliability").mean().row(0)
        return (
            f"Held-out perplexity {self.perplexity:,.0f}; diversity {self.diversity:.2f}; "
            "mean NPMI {:.3f}, C_v {:.3f} and reliability {:.2f}.".format(*means)
        )


def evaluate(version: Version, held_out: Inferred | None) -> Evaluation:
    state = version.state
    if held_out and not held_out.counts.nnz:
        raise SteadyTopicsError(
            "The held-out documents have none of the model's words. Give others, or none."
        )
    rows = np.sort(np.argsort(state.tokens.keys, kind="stable")[:MOST_DOCUMENTS])
    top_words = np.argsort(-state.probabilities.T, axis=1, kind="stable")[:, :KEYWORDS]
    npmi, c_v = coherence(_in_reading_order(version, rows), top_words)
    reliability, fit = quality.resampling(state, rows, intake.word_keys(version.vocabulary))
    if held_out:
        fit = perplexity(held_out.counts, state.probabilities, state.priors.alpha, state.guide)
    remember(version.file, "reliability", pl.DataFrame({"id": version.topic_ids, "reliability": reliability}))

    exclusivity = quality.exclusivity(state.probabilities, top_words).astype(float)
    scores = {"npmi": npmi, "c_v": c_v, "exclusivity": exclusivity, "reliability": reliability}
    topics = tables.topics(version, False, dict(zip(version.topic_ids, reliability, strict=True)))
    table = topics.select(
        "id", "name", "documents", *(pl.Series(*score) for score in scores.items()), "flags"
    )
    return Evaluation(fit, quality.diversity(top_words), table)


def _in_reading_order(version: Version, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    tokenizer = Tokenizer(version.preprocessor)
    numbers = tokenizer.lexicon.numbers(version.vocabulary)
    columns = np.full(numbers.max() + 2, -1, np.int32)  # The last stands for every word met later.
    columns[numbers] = np.arange(len(numbers))
    done = 0
    for texts in version.texts(rows):
        advance("Measuring coherence", done, len(rows))
        tokens = tokenizer.tokens(texts)
        yield columns.take(tokens.words, mode="clip"), tokens.lengths()
        done += len(texts)
