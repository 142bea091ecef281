"""Signatures, share bars and disclaimers: runs of words that recur in otherwise different documents."""

import numpy as np
import polars as pl

from steadytopics.text.hashing import ODD_MULTIPLIER, HashIndex
from steadytopics.text.lexicon import Lexicon
from steadytopics.text.tokens import Tokens

RUN = 5  # Words in a run, not counting stop words and numbers.
FEWEST_DOCUMENTS = 5
SHARE_ANYWHERE = 0.1
SHARE_OF_MOST = 0.6
FEWEST_OWN_WORDS = 3


def learn_boilerplate(tokens: Tokens, lexicon: Lexicon) -> list[int]:
    """Hashes of runs that keep one distance from the start or end of documents, or are very common anywhere.

    A much-quoted sentence recurs too, but it moves about. Stock sentences recur, but where documents consist
    of nothing else they are the content.
    """
    hashes = _run_hashes(tokens, lexicon)
    ordered = np.sort(hashes)
    starts = _find_runs(hashes, tokens, HashIndex(ordered[1:][ordered[1:] == ordered[:-1]]))
    rows, lengths = tokens.rows[starts], tokens.lengths()
    from_end = np.cumsum(lengths)[rows] - starts
    runs = pl.DataFrame(
        {
            "hash": hashes[starts],
            "row": rows,
            "from_start": lengths[rows] - from_end,
            "from_end": from_end,
            "own_words": tokens.where(_outside(starts, tokens)).lengths()[rows],
        }
    )
    documents = pl.col("row").n_unique()
    in_one_place = pl.max_horizontal(pl.col("from_start", "from_end").unique_counts().max())
    anchored = in_one_place >= pl.max_horizontal(FEWEST_DOCUMENTS, documents / 2)
    common = documents >= max(2 * FEWEST_DOCUMENTS, SHARE_ANYWHERE * tokens.texts)
    incidental = (pl.col("own_words").median() >= FEWEST_OWN_WORDS) | (
        documents > SHARE_OF_MOST * tokens.texts
    )
    frequent = runs.filter(pl.len().over("hash") >= FEWEST_DOCUMENTS)
    verdicts = frequent.group_by("hash").agg(boilerplate=(anchored | common) & incidental)
    return verdicts.filter("boilerplate")["hash"].sort().to_list()


def strip_boilerplate(tokens: Tokens, lexicon: Lexicon, boilerplate: HashIndex) -> Tokens:
    """The tokens outside those runs. A text with next to nothing else is a form, and stays whole."""
    if not len(boilerplate):
        return tokens
    starts = _find_runs(_run_hashes(tokens, lexicon), tokens, boilerplate)
    if not len(starts):
        return tokens
    own = _outside(starts, tokens)
    stripped = tokens.where(own)
    is_form = stripped.lengths() < np.minimum(tokens.lengths(), FEWEST_OWN_WORDS)
    return tokens.where(own | is_form[tokens.rows]) if is_form.any() else stripped


def _outside(starts: np.ndarray, tokens: Tokens) -> np.ndarray:
    """Whether each token is in none of the runs that start at `starts`."""
    outside = np.ones(len(tokens), bool)
    for offset in range(RUN):
        outside[starts + offset] = False
    return outside


def _run_hashes(tokens: Tokens, lexicon: Lexicon) -> np.ndarray:
    """The hash of the run that starts at each token."""
    words = lexicon.hashes[tokens.words]
    runs = np.zeros(max(len(words) - RUN + 1, 0), np.uint64)
    for offset in range(RUN):
        runs *= ODD_MULTIPLIER
        runs += words[offset : offset + len(runs)]
    return runs


def _find_runs(hashes: np.ndarray, tokens: Tokens, known: HashIndex) -> np.ndarray:
    """Where known runs start, leaving out those that cross from one text into the next."""
    starts, _ = known.find(hashes)
    return starts[starts + RUN <= tokens.bounds[tokens.bounds.searchsorted(starts, side="right")]]
