"""Random numbers as hashes of what they are for, so they cannot depend on threads, order or machines."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@register_jitable
def scramble(key: Any, number: Any) -> Any:
    """Value `number` of the SplitMix64 stream `key`. Takes uint64 arrays, or scalars inside a kernel."""
    bits = key + number * _GOLDEN + _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@register_jitable
def uniform(key: Any, number: Any) -> Any:
    """The same value as a float32 in [0, 1)."""
    return np.float32(np.int32(scramble(key, number) >> np.uint64(40))) * np.float32(2.0**-24)


def position_keys(count: int) -> np.ndarray:
    """A stream for each of some things that are known only by their place, such as a matrix's columns."""
    return rekey(np.arange(count, dtype=np.uint64), 0)


def rekey(keys: np.ndarray, *numbers: int) -> np.ndarray:
    """Fresh streams for `keys`, one set for each choice of `numbers`."""
    for number in numbers:
        keys = scramble(keys, np.array([number % 2**64], np.uint64))
    return keys
