"""How far a topic's meaning has moved. This needs no arrays, so listing topics stays quick."""

from math import sqrt

SIGNATURE_WORDS = 25
DRIFTED = 0.4


def drift(reference: dict[str, float], signature: dict[str, float]) -> float:
    """One less the Bhattacharyya coefficient of two weighted lists of leading words: 0 to 1."""
    shared = sum(sqrt(weight * signature.get(word, 0)) for word, weight in reference.items())
    whole = sqrt(sum(reference.values()) * sum(signature.values()))
    return round(1 - shared / whole, 4) + 0.0 if whole else 0.0
