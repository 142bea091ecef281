"""`StableLDA`: the engine as a scikit-learn transformer over count matrices."""

from contextlib import AbstractContextManager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_array
from scipy.special import digamma
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, _fit_context
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from steadytopics.analysis.vectors import KINDS, VectorSpace
from steadytopics.errors import SteadyTopicsError
from steadytopics.inference import limits
from steadytopics.inference.heldout import perplexity
from steadytopics.inference.kernels import using_threads
from steadytopics.inference.noise import position_keys
from steadytopics.inference.priors import Priors
from steadytopics.inference.tokens import Tokens, compact, row_keys, row_totals, sampled_lengths
from steadytopics.stability.fitting import fit
from steadytopics.stability.labels import LABEL_RULES
from steadytopics.stability.start import find_start
from steadytopics.stability.state import State
from steadytopics.stability.updating import METHODS, Policy, update


class StableLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Latent Dirichlet allocation whose topics and labels hold still under `partial_fit`.

    Parameters
    ----------
    n_components : int
        Number of topics.
    doc_topic_prior, topic_word_prior : float or None
        Alpha and beta. None fits them to the data, with an alpha for each topic.
    max_iter : int or None
        Gibbs sweeps in `fit`. None stops when the likelihood levels off.
    random_state : int, RandomState or None
        The default is fixed, so two runs agree. None takes a seed from NumPy's global generator.
    n_jobs : int or None
        Threads; None and -1 use every core. Results do not depend on it.
    output : str
        What `transform` gives: "proportions", "sums", or another kind in docs/vectors.md.
    method : str
        How `partial_fit` updates: "stable", or a method of the paper (docs/updating.md).
    new_topics : int or "auto"
        How many topics each `partial_fit` adds, on the right.
    labels : str
        "largest" labels a document with its largest topic, and "distinctive" by the paper's rule.
    learning_method, learning_decay, learning_offset, batch_size, evaluate_every, total_samples, perp_tol, \
    mean_change_tol, max_doc_update_iter, verbose
        These tune scikit-learn's variational solver. They are ignored, so that its programs run.

    Attributes
    ----------
    components_ : ndarray of shape (topics, words)
        Each word's tokens in each topic, averaged over samples, plus beta. Identical rows count once, and
        a giant row in part.
    doc_topic_ : ndarray of shape (documents, topics)
        The mixture of every document seen so far, in the order given.
    labels_ : ndarray of shape (documents,)
        Their topics; -1 for a document with no words.
    doc_topic_prior_ : ndarray of shape (topics,)
    topic_word_prior_ : float
    n_iter_ : int
        Sweeps in the last `fit` or `partial_fit`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "doc_topic_prior": [None, Interval(Real, 1e-6, 1e6, closed="both")],
        "topic_word_prior": [None, Interval(Real, 1e-6, 1e6, closed="both")],
        "max_iter": [None, Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "n_jobs": [None, Integral],
        "output": [StrOptions(set(KINDS))],
        "method": [StrOptions(set(METHODS))],
        "new_topics": [StrOptions({"auto"}), Interval(Integral, 0, None, closed="left")],
        "labels": [StrOptions(set(LABEL_RULES))],
    }

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = None,
        max_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        output: str = "proportions",
        method: str = "stable",
        new_topics: int | str = 0,
        labels: str = "largest",
        learning_method: Any = None,
        learning_decay: Any = None,
        learning_offset: Any = None,
        batch_size: Any = None,
        evaluate_every: Any = None,
        total_samples: Any = None,
        perp_tol: Any = None,
        mean_change_tol: Any = None,
        max_doc_update_iter: Any = None,
        verbose: Any = None,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.output = output
        self.method = method
        self.new_topics = new_topics
        self.labels = labels
        self.learning_method = learning_method
        self.learning_decay = learning_decay
        self.learning_offset = learning_offset
        self.batch_size = batch_size
        self.evaluate_every = evaluate_every
        self.total_samples = total_samples
        self.perp_tol = perp_tol
        self.mean_change_tol = mean_change_tol
        self.max_doc_update_iter = max_doc_update_iter
        self.verbose = verbose

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit topics to the counts `X`, of shape (documents, words)."""
        counts = self._counts(validate_data(self, X, accept_sparse="csr"))
        limits.check_size(counts.shape[0], counts.shape[1], self.n_components)
        if not counts.nnz:
            raise SteadyTopicsError("Every count is zero. Give documents that have words.")
        priors = Priors.initial(self.n_components, self.doc_topic_prior, self.topic_word_prior)
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        with self._threads():
            tokens = _tokens(counts)
            start = find_start(tokens, _word_keys(counts), self.n_components)
            state = fit(tokens, start, priors, seed, self.max_iter, self.labels)
        return self._publish(state, state.clock % 2**32)

    @_fit_context(prefer_skip_nested_validation=True)
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add the documents `X` with a stable update. Extra columns on the right are new words."""
        if not hasattr(self, "_state"):
            return self.fit(X)
        checked = check_array(X, accept_sparse="csr", estimator=self, input_name="X")
        grown = checked.shape[1] > self.n_features_in_
        known_names = list(getattr(self, "feature_names_in_", ()))
        if not grown or list(getattr(X, "columns", known_names)[: len(known_names)]) != known_names:
            validate_data(self, X, reset=False, skip_check_array=True)
        counts, before = self._counts(checked), self._state
        wanted = None if self.new_topics == "auto" else int(self.new_topics)
        limits.check_size(
            len(before.tokens) + counts.shape[0], counts.shape[1], before.topic_count + (wanted or 0)
        )
        with self._threads():
            state = before.with_documents(_tokens(counts, before.tokens))
            state = update(state, before.labels, _word_keys(counts), Policy(self.method, wanted))
        if grown:
            validate_data(self, X, reset=True, skip_check_array=True)
        return self._publish(state, state.clock - before.clock)

    def transform(self, X: Any) -> np.ndarray:
        """A vector for each row of `X`, which depends on that row alone."""
        counts = self._known_counts(X)
        with self._threads():
            if self.output == "proportions":
                return _as_distributions(self._state.infer(counts)[0])
            return self._space.vectors(self.output, counts).astype(float)

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row of `X`."""
        counts = self._known_counts(X)
        with self._threads():
            return self._state.infer(counts)[1]

    def perplexity(self, X: Any) -> float:
        """Held-out perplexity by document completion: half of each row's tokens predict the rest."""
        counts = self._known_counts(X)
        with self._threads():
            return perplexity(counts, self._state.probabilities, self._state.priors.alpha, self._state.guide)

    def score(self, X: Any, y: Any = None) -> float:
        """Held-out log-likelihood per token, so that higher is better."""
        return -float(np.log(self.perplexity(X)))

    @property
    def exp_dirichlet_component_(self) -> np.ndarray:
        """exp(E[log phi]), of shape (topics, words), as scikit-learn defines it."""
        return np.exp(digamma(self.components_) - digamma(self.components_.sum(axis=1, keepdims=True)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # Tells scikit-learn's checks to send whole numbers.
        return tags

    @property
    def _n_features_out(self) -> int:
        return self._space.vectors(self.output, self._state.tokens.counts[:1]).shape[1]

    def _publish(self, state: State, sweeps: int) -> Self:
        self._state, self._space, self.n_iter_ = state, VectorSpace(state), sweeps
        self.components_ = state.word_topic.T.astype(float) + state.priors.beta
        self.doc_topic_, self.labels_ = _as_distributions(state.mixtures), state.labels.copy()
        self.doc_topic_prior_, self.topic_word_prior_ = state.priors.alpha.astype(float), state.priors.beta
        return self

    def _threads(self) -> AbstractContextManager[None]:
        return using_threads(None if self.n_jobs is None else effective_n_jobs(self.n_jobs))

    def _known_counts(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return self._counts(validate_data(self, X, accept_sparse="csr", reset=False))

    def _counts(self, X: Any) -> csr_array:
        """A private copy that is safe to hand to kernels, which check nothing."""
        counts = csr_array(X, dtype=float, copy=True)
        counts.check_format()
        counts.sum_duplicates()
        counts.eliminate_zeros()
        check_non_negative(counts, type(self).__name__)
        if (counts.data % 1).any():
            raise SteadyTopicsError(
                "X has fractions, and LDA needs whole counts. Use CountVectorizer, not TF-IDF."
            )
        if counts.sum() > limits.TOKENS or counts.sum(axis=1).max() > limits.DOCUMENT_TOKENS:
            raise SteadyTopicsError(
                f"X is over the limit of {limits.TOKENS:,} tokens, or {limits.DOCUMENT_TOKENS:,} in one "
                "document. Check that it holds counts."
            )
        return compact(counts)


def _word_keys(counts: csr_array) -> np.ndarray:
    return position_keys(counts.shape[1])


def _tokens(counts: csr_array, known: Tokens | None = None) -> Tokens:
    keys = row_keys(counts, _word_keys(counts))
    earlier = (known.keys, known.lengths) if known else ()
    return Tokens.of(counts, keys, sampled_lengths(row_totals(counts), keys, np.arange(len(keys)), *earlier))


def _as_distributions(mixtures: np.ndarray) -> np.ndarray:
    """In double precision, with rows that sum to one at that precision."""
    return mixtures / mixtures.sum(axis=1, keepdims=True, dtype=float)
