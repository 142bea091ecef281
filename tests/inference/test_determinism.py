import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from planted import fitted, planted_counts, tokens_of, word_keys

from steadytopics.inference.chain import Chain
from steadytopics.inference.kernels import using_threads
from steadytopics.inference.priors import Priors
from steadytopics.stability.updating import Policy, update

COUNTS = planted_counts(6, 3000)[0]


def fingerprint(threads, seed=0):
    with using_threads(threads):
        old = fitted(COUNTS[:2000], 6, seed)
        new = update(old.with_documents(tokens_of(COUNTS[2000:])), old.labels, word_keys(COUNTS), Policy())
    return b"".join(a.tobytes() for a in (new.tokens.topics, new.word_topic, new.mixtures, new.priors.alpha))


def swept():
    tokens = tokens_of(COUNTS[:200])
    chain = Chain(tokens, tokens.word_topic(17), Priors.initial(17, 1, 1), clock=0)
    for _ in range(5):
        chain.sweep()
    return chain.tokens().topics.tobytes()


@pytest.fixture(scope="module")
def expected():
    return fingerprint(1)


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_nothing(expected, threads):
    assert fingerprint(threads) == expected


def test_the_seed_changes_the_sample(expected):
    assert fingerprint(1, seed=1) != expected


def test_concurrent_callers_get_the_same(expected):
    with ThreadPoolExecutor(3) as callers:
        assert set(callers.map(fingerprint, [2, 2, 3])) == {expected}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_the_same(expected):
    fingerprint(2)  # Starts the pool that the child will inherit without its threads.
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(fingerprint, [2]).get(60) == expected


def test_a_processor_without_wide_vectors_draws_the_same(tmp_path):
    script = f"import runpy, sys; sys.stdout.buffer.write(runpy.run_path({__file__!r})['swept']())"
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | settings,
        cwd=Path(__file__).parents[1],
        capture_output=True,
        check=True,
    )
    assert run.stdout == swept()


def test_a_text_gets_the_same_mixture_alone_and_in_any_batch():
    state = fitted(COUNTS[:300], 6)
    together = state.infer(COUNTS)[0]
    np.testing.assert_array_equal(state.infer(COUNTS[::-1])[0][::-1], together)
    np.testing.assert_array_equal(state.infer(COUNTS[[1234]])[0][0], together[1234])
