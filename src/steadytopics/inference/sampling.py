"""Running a chain: burn in until the likelihood levels off, then average samples."""

from collections.abc import Callable

import numpy as np

from steadytopics.inference.chain import Chain
from steadytopics.progress import advance

CHECK_EVERY = 5
SAMPLES = 20
AVERAGED_PART = 0.4  # Of a run whose length is given.
MOST_SWEEPS = 1000
_LEVEL = 0.002  # Gain in log-likelihood per token per sweep.


def sample(
    chain: Chain,
    *,
    sweeps: int | None = None,
    fit_priors: bool = True,
    steer: Callable[[Chain], None] | None = None,
) -> np.ndarray:
    """Return (words, topics) float32 counts, averaged over the last samples of a run.

    The run stops by itself unless `sweeps` gives its length. `steer` may change the chain's pull
    every few sweeps.
    """
    samples = SAMPLES if sweeps is None else 1 + int(sweeps * AVERAGED_PART - 0.5)
    burn_in = MOST_SWEEPS if sweeps is None else sweeps - samples
    sums = np.zeros(chain.word_topic.shape, np.float32)
    likelihood, done = -np.inf, 0
    while done < burn_in + samples:
        advance("Sampling", done, None if burn_in == MOST_SWEEPS else burn_in + samples)
        if steer and done % CHECK_EVERY == 0:
            steer(chain)
        chain.sweep()
        done += 1
        if done > burn_in:
            sums += chain.word_topic
        if done % CHECK_EVERY == 0 and (fit_priors or (sweeps is None and done <= burn_in)):
            evidence = chain.evidence()
            before, likelihood = likelihood, evidence.log_likelihood(chain.priors)
            if fit_priors:
                chain.priors = evidence.fitted(chain.priors)
            if sweeps is None and likelihood - before < _LEVEL * CHECK_EVERY:
                burn_in = min(burn_in, done)
    return sums / np.float32(samples)
