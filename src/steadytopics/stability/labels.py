"""From mixtures to labels.

By the rule "largest", a label is the mixture's largest topic. "distinctive" is the rule of Song et al.
(2009), as used by Yang et al. (2016): the topic of which the document accounts for the largest part.
"""

import numpy as np

UNASSIGNED = -1
LABEL_RULES = ("largest", "distinctive")
_ROWS_AT_ONCE = 4096


def topic_mass(mixtures: np.ndarray) -> np.ndarray:
    """The sum over documents i of theta_ik, for each topic k."""
    return mixtures.sum(axis=0, dtype=np.float64).astype(np.float32)


def label_mass(mixtures: np.ndarray, rule: str) -> np.ndarray:
    """What the label rule divides each topic's weight by."""
    return topic_mass(mixtures) if rule == "distinctive" else np.ones(mixtures.shape[1], np.float32)


def label_scores(mixtures: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """theta_dk / sum_i theta_ik: the part of each topic that each document accounts for."""
    return mixtures / mass


def labels_of(mixtures: np.ndarray, mass: np.ndarray, readable: np.ndarray) -> np.ndarray:
    """l_d = argmax_k theta_dk / sum_i theta_ik, and `UNASSIGNED` for a document that is not readable."""
    labels = np.full(len(mixtures), UNASSIGNED, np.int32)
    for start in range(0, len(mixtures), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        np.copyto(labels[rows], label_scores(mixtures[rows], mass).argmax(axis=1), where=readable[rows])
    return labels


def relabelled(labels: np.ndarray, names: np.ndarray) -> np.ndarray:
    """`names[label]` for each label, leaving unassigned documents so."""
    return np.append(names, UNASSIGNED)[labels].astype(np.int32)


def one_hot(labels: np.ndarray, topics: int) -> np.ndarray:
    """(documents, topics) float32, with a one at each label, and only zeros for an unassigned document."""
    return (labels[:, None] == np.arange(topics)).astype(np.float32)


def members(labels: np.ndarray, topics: int) -> np.ndarray:
    """How many documents each topic labels."""
    return np.bincount(labels[labels != UNASSIGNED], minlength=topics)
