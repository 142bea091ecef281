"""Updating a model: our method, the paper's nTMU, and the paper's three baselines, on one sampler."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from steadytopics.errors import SteadyTopicsError
from steadytopics.inference.chain import Chain
from steadytopics.inference.mixtures import mixtures_of
from steadytopics.inference.priors import Priors
from steadytopics.inference.sampling import sample
from steadytopics.progress import advance, log
from steadytopics.stability.budding import budded, is_due
from steadytopics.stability.constraints import LinkPull, Wishes, random_links
from steadytopics.stability.discovery import with_new_subjects
from steadytopics.stability.fitting import fit_at_random
from steadytopics.stability.guiding import corrected, following, regrouped, rehoused, retrained
from steadytopics.stability.holding import FIRM_LIMIT, Holds, held, steer
from steadytopics.stability.labels import UNASSIGNED, label_scores, topic_mass
from steadytopics.stability.measures import alignment, overlap
from steadytopics.stability.state import State

FULL_SWEEPS = 150
FOLD_IN_SWEEPS = 30
STALE_PART = 0.08  # Once this much of the collection has changed, every document is sampled again.


@dataclass(frozen=True)
class Policy:
    method: str = "stable"
    new_topics: int | None = 0  # None lets the documents decide.
    keep: Collection[int] = ()  # Columns whose documents must stay,
    release: Collection[int] = ()  # and columns whose documents are free to go.
    named: Collection[int] = ()  # Columns that the user has named, which never bud.
    pairs: int | None = None  # S, for nTMU; by default the number of old documents.
    wishes: Wishes = field(default_factory=Wishes)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SteadyTopicsError(f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if (self.keep or self.release) and self.method not in ("stable", "ntmu"):
            raise SteadyTopicsError(f"{self.method} cannot keep or release topics. Use stable or ntmu.")


def update(state: State, labels: np.ndarray, word_keys: np.ndarray, policy: Policy) -> State:
    """Take in the documents that follow those last shown with `labels`. If none do, retrain."""
    if policy.new_topics != 0:
        state, wanted = _with_new_topics(state, labels, word_keys, policy)
        labels = wanted if policy.method == "stable" else wanted[: len(labels)]
    state, holds = METHODS[policy.method](state, labels, policy)
    return honoured(state, holds, labels, policy.wishes)


def _with_new_topics(
    state: State, labels: np.ndarray, word_keys: np.ndarray, policy: Policy
) -> tuple[State, np.ndarray]:
    """The state with any new subjects and buds, and the labels to hold, those of their documents too."""
    advance("Looking for new subjects")
    old, present = state.topic_count, _with_present(state, labels)
    state, wanted = with_new_subjects(state, present, word_keys, policy.new_topics, policy.keep)
    if policy.new_topics is None and is_due(state):
        guarded = {*policy.keep, *policy.release, *policy.named, *range(old, state.topic_count)}
        state, wanted = budded(state, wanted, word_keys, guarded)
    moved = np.flatnonzero(wanted != present)
    if not len(moved):
        return state, labels
    state = rehoused(state, wanted, moved)
    if state.topic_count == old:  # Only added documents have moved, and a small update can stay small.
        return following(state, moved, wanted[moved]).reinferred(moved), labels
    held_to = np.append(labels, np.full(len(present) - len(labels), UNASSIGNED))
    held_to[moved] = wanted[moved]
    return replace(retrained(state, wanted).reinferred(), settled=0), held_to


def _with_present(state: State, labels: np.ndarray) -> np.ndarray:
    """`labels`, and for the documents that they leave out, those that the state gives."""
    present = state.labels.copy()
    np.copyto(present[: len(labels)], labels, where=labels != UNASSIGNED)
    return present


def honoured(state: State, holds: Holds, labels: np.ndarray, wishes: Wishes) -> State:
    """Apply `holds`, and above them the user's wishes."""
    advance("Labelling")
    if not wishes:
        return held(state, holds)
    present = np.concatenate([labels, np.full(len(state.tokens) - len(labels), UNASSIGNED)])
    rows, topics = wishes.resolved(label_scores(state.mixtures, state.mass), present)
    moved = np.isin(rows, list(wishes.moves))
    learnt = following(state, rows[moved], topics[moved])
    if learnt is not state:
        state = learnt.reinferred(np.flatnonzero(holds.topics == UNASSIGNED))
    state = held(state, holds.firmly(rows, topics))
    if unmet := np.count_nonzero((state.labels[rows] != topics) & (state.labels[rows] != UNASSIGNED)):
        log.warning("%d linked or moved documents have too few words to take the topic asked for.", unmet)
    return state


def resampled(
    state: State, rows: np.ndarray, sweeps: int, steer: Callable[[Chain], None] | None = None
) -> State:
    """Sample documents `rows` again. A pass over all of them also refits the priors."""
    whole = len(rows) == len(state.tokens)
    chain = state.chain(rows)
    state = state.after(chain, rows, sample(chain, sweeps=sweeps, fit_priors=whole, steer=steer))
    return replace(state, settled=len(rows), removed=0) if whole else state


def steered(state: State, rows: np.ndarray, sweeps: int, holds: Holds) -> State:
    """`resampled`, with a pull on each held document that is about to move."""
    other_mass = None
    if state.label_rule == "distinctive":
        other_mass = np.maximum(state.mass - topic_mass(state.mixtures[rows]), 0)
    return resampled(state, rows, sweeps, partial(steer, holds.take(rows), other_mass))


def _stable(state: State, labels: np.ndarray, policy: Policy) -> tuple[State, Holds]:
    documents = len(state.tokens)
    holds = Holds.on(np.where(np.isin(labels, list(policy.release)), UNASSIGNED, labels), documents)
    holds.limits[np.isin(holds.topics, list(policy.keep))] = FIRM_LIMIT
    stale = documents - state.settled + state.removed > STALE_PART * state.settled
    if stale or policy.release or documents == len(labels):
        # Left to its own answers, the guide would keep released documents where they are.
        state = retrained(state, (regrouped if policy.release else _with_present)(state, holds.topics))
        state = steered(state, np.arange(documents), FULL_SWEEPS, holds).reinferred()
        return corrected(state, holds.topics), holds
    added = np.arange(len(labels), documents)
    return resampled(state, added, FOLD_IN_SWEEPS).reinferred(added), holds


def _ntmu(state: State, labels: np.ndarray, policy: Policy) -> tuple[State, Holds]:
    """Algorithm 1 of Yang et al. (2016), continuing from the old model's sample."""
    topics = set(policy.keep or range(state.topic_count)) - set(policy.release)
    eligible = np.flatnonzero(np.isin(labels, list(topics)))
    eligible = eligible[np.argsort(state.tokens.keys[eligible], kind="stable")]
    size = len(labels) if policy.pairs is None else policy.pairs
    links = random_links(labels, eligible, size, np.random.default_rng(state.clock))
    pull = LinkPull(links, state.tokens.lengths)

    def follow_links(chain: Chain) -> None:
        chain.set_pull(pull(mixtures_of(chain.document_topic(), chain.priors.alpha)))

    state = resampled(state, np.arange(len(state.tokens)), FULL_SWEEPS, follow_links)
    sampled = mixtures_of(state.tokens.document_topic(state.topic_count), state.priors.alpha)
    counts = state.tokens.counts
    lean = state.guide.lean(counts, state.tokens.embeddings) if state.guide else None
    return _unheld(replace(state, mixtures=state.inferrer.mixtures(counts, pull(sampled), lean=lean)))


def _standard(state: State, labels: np.ndarray, policy: Policy) -> tuple[State, Holds]:
    """Start again at random, then give each topic the id of the old one that it matches."""
    old, count = state.priors, state.topic_count
    fixed = (None if old.fit_alpha else float(old.alpha[0]), None if old.fit_beta else old.beta)
    fresh = fit_at_random(state.tokens, Priors.initial(count, *fixed), state.clock)
    fresh = replace(fresh, label_rule=state.label_rule, arrivals=state.arrivals)
    partners = alignment(overlap(labels, fresh.labels[: len(labels)], (count, count)))
    fresh = fresh.with_columns(np.argsort(partners))
    return _unheld(replace(fresh, topic_ids=state.topic_ids, next_topic_id=state.next_topic_id))


def _fixed_fold_in(state: State, labels: np.ndarray, policy: Policy) -> tuple[State, Holds]:
    added = np.arange(len(labels), len(state.tokens))
    if len(added):
        state = resampled(state, added, FULL_SWEEPS).reinferred(added)
    return _unheld(replace(state, settled=len(state.tokens)))


def _rejuvenated_fold_in(state: State, labels: np.ndarray, policy: Policy) -> tuple[State, Holds]:
    return _unheld(resampled(state, np.arange(len(state.tokens)), FULL_SWEEPS).reinferred())


def _unheld(state: State) -> tuple[State, Holds]:
    return state, Holds.on(np.zeros(0, np.int32), len(state.tokens))


METHODS = {
    "stable": _stable,
    "ntmu": _ntmu,
    "standard": _standard,
    "fixed-fold-in": _fixed_fold_in,
    "rejuvenated-fold-in": _rejuvenated_fold_in,
}
