"""Signatures, share bars and disclaimers: runs of words that recur in otherwise different documents."""

import numpy as np
import polars as pl

from steadytopics.corpus.hashing import ODD_MULTIPLIER, HashIndex
from steadytopics.corpus.lexicon import Lexicon, Tokens

RUN = 5  # Words in a run, not counting stop words and numbers.
FEWEST_DOCUMENTS = 5
SHARE_ANYWHERE = 0.1
FEWEST_OWN_WORDS = 3


def learn_boilerplate(tokens: Tokens, lexicon: Lexicon) -> list[int]:
    """Hashes of runs that keep one distance from the start or end of documents, or are very common anywhere.

    A much-quoted sentence recurs too, but it is content, and it moves about.
    """
    hashes = _run_hashes(tokens, lexicon)
    ordered = np.sort(hashes)
    repeated = ordered[FEWEST_DOCUMENTS - 1 :][
        ordered[FEWEST_DOCUMENTS - 1 :] == ordered[: 1 - FEWEST_DOCUMENTS]
    ]
    starts = _find_runs(hashes, tokens, HashIndex(np.unique(repeated)))
    rows, text_ends = tokens.rows[starts], np.cumsum(tokens.lengths())
    runs = pl.DataFrame(
        {
            "hash": hashes[starts],
            "row": rows,
            "from_start": starts - (text_ends - tokens.lengths())[rows],
            "from_end": text_ends[rows] - starts,
        }
    )
    anchored = pl.max_horizontal(pl.col("from_start", "from_end").unique_counts().max())
    recurring = runs.group_by("hash").agg(documents=pl.col("row").n_unique(), anchored=anchored)
    documents = pl.col("documents")
    chosen = recurring.filter(
        (pl.col("anchored") >= pl.max_horizontal(FEWEST_DOCUMENTS, documents / 2))
        | (documents >= max(2 * FEWEST_DOCUMENTS, SHARE_ANYWHERE * tokens.texts))
    )
    return chosen["hash"].sort().to_list()


def strip_boilerplate(tokens: Tokens, lexicon: Lexicon, boilerplate: HashIndex) -> Tokens:
    """The tokens outside those runs. A text with next to nothing else is a form, and stays whole."""
    if not len(boilerplate):
        return tokens
    starts = _find_runs(_run_hashes(tokens, lexicon), tokens, boilerplate)
    if not len(starts):
        return tokens
    own = np.ones(len(tokens), bool)
    own[starts[:, None] + np.arange(RUN)] = False
    is_form = np.bincount(tokens.rows[own], minlength=tokens.texts) < FEWEST_OWN_WORDS
    return tokens.where(own | is_form[tokens.rows])


def _run_hashes(tokens: Tokens, lexicon: Lexicon) -> np.ndarray:
    """The hash of the run that starts at each token."""
    words = lexicon.hashes(tokens.words)
    runs = np.zeros(max(len(words) - RUN + 1, 0), np.uint64)
    for offset in range(RUN):
        runs *= ODD_MULTIPLIER
        runs += words[offset : offset + len(runs)]
    return runs


def _find_runs(hashes: np.ndarray, tokens: Tokens, known: HashIndex) -> np.ndarray:
    """Where known runs start, leaving out those that cross from one text into the next."""
    starts, _ = known.find(hashes)
    return starts[tokens.rows[starts] == tokens.rows[starts + RUN - 1]]
