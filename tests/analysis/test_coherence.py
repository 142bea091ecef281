from math import log

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from hypothesis import given, settings
from hypothesis import strategies as st

from steadytopics.analysis.coherence import coherence

TOP_WORDS = np.array([[0, 1, 2], [2, 5, 3]])
documents = st.lists(st.lists(st.integers(-1, 7), max_size=25), max_size=6)


def batch(texts):
    return np.array([word for text in texts for word in text]), np.array([len(text) for text in texts])


def test_both_measures_agree_with_gensim():
    random = np.random.default_rng(0)
    # Lengths lie on each side of both windows, and the topics share words.
    texts = [random.integers(-1, 60, length) for length in (0, 1, 9, 10, 11, 60, 109, 110, 111, 300, 0, 250)]
    top_words = np.array([random.permutation(25)[:10] for _ in range(3)])
    spelled = [list(map(str, text)) for text in texts]
    given_to_gensim = {"topics": top_words.astype(str).tolist(), "texts": spelled, "processes": 1}
    for ours, measure in zip(coherence([batch(texts)], top_words), ("c_npmi", "c_v"), strict=True):
        theirs = CoherenceModel(dictionary=Dictionary(spelled), coherence=measure, **given_to_gensim)
        np.testing.assert_allclose(ours, theirs.get_coherence_per_topic(), atol=1e-12)


def test_a_pair_matches_a_case_worked_by_hand():
    # Five windows of ten: the long document has two, and its keywords are too far apart to share one.
    texts = [[0, 1], [0, -1, 1], [7], [0, *[-1] * 9, 1]]
    npmi, _ = coherence([batch(texts)], np.array([[0, 1]]))
    assert npmi[0] == pytest.approx(log(0.4 / 0.6**2) / -log(0.4))


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(documents, documents)
def test_scores_are_bounded_and_ignore_batching_and_order(some, others):
    together = np.array(coherence([batch(some + others)], TOP_WORDS))
    assert (np.abs(together) <= 1 + 1e-9).all()
    np.testing.assert_array_equal(coherence([batch(others), batch(some)], TOP_WORDS), together)


def test_keywords_that_never_occur_score_zero():
    np.testing.assert_array_equal(coherence([batch([[6, 7]])], TOP_WORDS), np.zeros((2, 2)))


def test_lengths_must_account_for_every_word():
    with pytest.raises(ValueError, match="add up"):
        coherence([(np.array([0, 1]), np.array([3]))], TOP_WORDS)
