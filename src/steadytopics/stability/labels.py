"""The label rule of Song et al. (2009), as used by Yang et al. (2016)."""

import numpy as np

UNASSIGNED = -1
_ROWS_AT_ONCE = 4096


def topic_mass(mixtures: np.ndarray) -> np.ndarray:
    """The sum over documents i of theta_ik, for each topic k."""
    return mixtures.sum(axis=0, dtype=np.float64).astype(np.float32)


def label_scores(mixtures: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """theta_dk / sum_i theta_ik: the part of each topic that each document accounts for."""
    return mixtures / mass


def labels_of(mixtures: np.ndarray, mass: np.ndarray, has_words: np.ndarray) -> np.ndarray:
    """l_d = argmax_k theta_dk / sum_i theta_ik, and `UNASSIGNED` for a document with no words."""
    labels = np.full(len(mixtures), UNASSIGNED, np.int32)
    for start in range(0, len(mixtures), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        np.copyto(labels[rows], label_scores(mixtures[rows], mass).argmax(axis=1), where=has_words[rows])
    return labels


def relabelled(labels: np.ndarray, names: np.ndarray) -> np.ndarray:
    """`names[label]` for each label, leaving unassigned documents so."""
    return np.append(names, UNASSIGNED)[labels].astype(np.int32)


def members(labels: np.ndarray, topics: int) -> np.ndarray:
    """How many documents each topic labels."""
    return np.bincount(labels[labels != UNASSIGNED], minlength=topics)
