import pickle

import numpy as np
import pytest
from planted import articles, planted_counts
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from steadytopics import StableLDA

COUNTS = planted_counts(5, 600)[0]


@parametrize_with_checks([StableLDA(3)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline():
    train, test = (articles("garden sailing baking", seed=seed) for seed in (0, 1))
    pipeline = make_pipeline(CountVectorizer(), StableLDA(3), LogisticRegression())
    pipeline.fit([row["text"] for row in train], [row["subject"] for row in train])
    assert pipeline.score([row["text"] for row in test], [row["subject"] for row in test]) == 1


def test_a_typical_program_for_scikit_learns_lda_runs():
    lda = StableLDA(max_iter=5, learning_method="online", learning_offset=50.0, batch_size=128, n_jobs=-1)
    search = GridSearchCV(lda, {"n_components": [2, 5], "learning_decay": [0.7]}, cv=2).fit(COUNTS)
    best = search.best_estimator_
    assert best.n_components == 5 and best.score(COUNTS) == pytest.approx(-np.log(best.perplexity(COUNTS)))
    assert (best.exp_dirichlet_component_.argmax(axis=1) == best.components_.argmax(axis=1)).all()


def test_partial_fit_takes_new_words_on_the_right_and_keeps_labels():
    lda = StableLDA(5).fit(COUNTS[:300])
    before = lda.labels_
    lda.partial_fit(hstack([COUNTS[300:], np.ones((300, 2), int)]))
    assert (lda.components_.shape, lda.doc_topic_.shape, lda.n_features_in_) == ((5, 402), (600, 5), 402)
    assert (lda.components_[:, -2:] - lda.topic_word_prior_).sum() == pytest.approx(600, abs=1)
    assert (lda.labels_[:300] == before).mean() >= 0.99


def test_an_update_after_pickling_is_the_same():
    lda = StableLDA(5).fit(COUNTS[:300])
    copy = pickle.loads(pickle.dumps(lda)).partial_fit(COUNTS[300:])
    np.testing.assert_array_equal(copy.components_, lda.partial_fit(COUNTS[300:]).components_)


def test_sums_follow_from_the_components():
    lda = StableLDA(5, output="sums").fit(COUNTS)
    probabilities = lda.components_ / lda.components_.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(lda.transform(COUNTS), np.log1p(COUNTS.toarray()) @ probabilities.T, rtol=1e-4)


def test_given_priors_and_sweeps_are_used():
    lda = StableLDA(5, doc_topic_prior=0.5, topic_word_prior=0.25, max_iter=7).fit(COUNTS)
    assert (set(lda.doc_topic_prior_), lda.topic_word_prior_, lda.n_iter_) == ({0.5}, 0.25, 7)


def test_an_empty_row_is_unassigned():
    lda = StableLDA(2).fit([[3, 0, 1], [0, 0, 0], [0, 4, 1]])
    assert sorted(lda.labels_) == [-1, 0, 1] and lda.labels_[1] == -1


@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "NaN"), (np.inf, "inf"), (-1, "Negative"), (0.5, "whole"), (1e12, "limit")],
)
@pytest.mark.parametrize("method", ["fit", "partial_fit", "transform"])
def test_bad_counts_never_reach_a_kernel(method, value, message):
    lda = StableLDA(2).fit([[3, 0], [0, 4]])
    with pytest.raises(ValueError, match=message):
        getattr(lda, method)(csr_array([[1.0, value], [2, 2]]))


def test_a_column_index_out_of_range_is_refused():
    counts = csr_array([[1, 2], [3, 4]])
    counts.indices[1] = 7
    with pytest.raises(ValueError, match=r"indices|index"):
        StableLDA(2).fit(counts)
