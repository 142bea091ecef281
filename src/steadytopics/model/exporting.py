"""A version in other tools' terms."""

from typing import Any

import numpy as np

from steadytopics.store.version import Version

_TRACE = 1e-12


def pyldavis_inputs(version: Version) -> dict[str, Any]:
    """pyLDAvis numbers topics by position, so an id that has ended is kept as a topic of no size.

    Those lie near the average topic, where they hardly move the others on the map. No two may be alike:
    that gives pyLDAvis complex coordinates, which it cannot draw.
    """
    state = version.state
    slots, words = max(version.topic_ids) + 1, len(version.vocabulary)
    topics = state.probabilities.mean(axis=1) * np.random.default_rng(0).uniform(0.5, 1.5, (slots, words))
    topics[state.topic_ids] = state.probabilities.T
    mixtures = np.full((len(state.mixtures), slots), _TRACE)
    mixtures[:, state.topic_ids] = state.mixtures
    return {
        "topic_term_dists": topics / topics.sum(axis=1, keepdims=True),
        "doc_topic_dists": mixtures / mixtures.sum(axis=1, keepdims=True),
        "doc_lengths": state.tokens.counts.sum(axis=1),
        "vocab": list(version.vocabulary),
        "term_frequency": state.tokens.counts.sum(axis=0),
        "sort_topics": False,
        "start_index": 0,
    }
