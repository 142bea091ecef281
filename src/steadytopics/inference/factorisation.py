"""Non-negative matrix factorisation by hierarchical least squares (Cichocki and Phan 2009).

Written here because every sum must run in a fixed order, which BLAS does not promise.
"""

import numpy as np
from numpy import float32, uint64
from scipy.sparse import csr_array

from steadytopics.inference.kernels import in_parallel, kernel, over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, as_lanes, load, spread, store
from steadytopics.inference.noise import uniform
from steadytopics.inference.tokens import document_frequencies

_GRAM_ROWS = 2048


def tf_idf(counts: csr_array) -> csr_array:
    """Logarithmic counts times inverse document frequency, in rows of unit length."""
    documents = counts.shape[0]
    frequencies = document_frequencies(counts)
    rarity = (1 + np.log((1 + documents) / (1 + frequencies))).astype(float32)
    logarithms = np.log(np.arange(1, counts.data.max(initial=0) + 1)).astype(float32)
    weights = (1 + logarithms[counts.data - 1]) * rarity[counts.indices]
    rows = np.repeat(np.arange(documents), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights * weights)).astype(float32)[rows]
    return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def hashed_factor(keys: np.ndarray, components: int) -> np.ndarray:
    """A random factor in which each row depends on its own key alone."""
    return uniform(keys[:, None], np.arange(components, dtype=uint64)[None, :])


def gram(factor: np.ndarray) -> np.ndarray:
    """`factor.T @ factor`, for a factor that is laid out `as_lanes` and mostly zero."""

    def part(start: int) -> np.ndarray:
        product = aligned_zeros(factor.shape[1], factor.shape[1], float32)
        _add_gram(factor[start : start + _GRAM_ROWS], product)
        return product

    return sum(in_parallel(part, range(0, len(factor), _GRAM_ROWS)))  # type: ignore[return-value]


def column_lengths(factor: np.ndarray) -> np.ndarray:
    """Never quite zero, so they can be divided by."""
    return np.sqrt(np.square(factor).sum(axis=0)) + float32(1e-12)


def cosines(factor: np.ndarray) -> np.ndarray:
    """The cosine between each pair of columns."""
    size = factor.shape[1]
    return gram(as_lanes(factor / column_lengths(factor)))[:size, :size].astype(float)


class Factorisation:
    """`matrix` (documents, words) as `documents @ words.T`."""

    def __init__(self, matrix: csr_array) -> None:
        self._matrix, self._transposed = matrix, csr_array(matrix.T)

    def fit(self, words: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
        """Improve on the factor `words`. The two factors returned have columns of equal length."""
        components = words.shape[1]
        words = as_lanes(words)
        documents = aligned_zeros(self._matrix.shape[0], words.shape[1], float32)
        for _ in range(rounds):
            _improve(self._matrix, words, documents)
            _improve(self._transposed, documents, words)
        balance = np.sqrt(column_lengths(words) / column_lengths(documents))
        return (documents * balance)[:, :components], (words / balance)[:, :components]


def _improve(matrix: csr_array, fixed: np.ndarray, factor: np.ndarray) -> None:
    products = as_lanes(gram(fixed))

    def improve(first: int, last: int) -> None:
        _descend(
            matrix.indptr[first : last + 1], matrix.indices, matrix.data, fixed, products, factor[first:last]
        )

    over_rows(improve, matrix.indptr + np.arange(len(matrix.indptr)) * LANES)


@kernel
def _add_gram(factor: np.ndarray, product: np.ndarray) -> None:
    width = factor.shape[1]
    for row in range(len(factor)):
        for component in range(width):
            if factor[row, component] != 0:
                weight = spread(factor[row, component])
                for column in range(0, width, LANES):
                    at = component * width + column
                    store(product, at, load(product, at) + load(factor, row * width + column) * weight)


@kernel
def _descend(
    starts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    fixed: np.ndarray,
    products: np.ndarray,
    factor: np.ndarray,
) -> None:
    """One round of coordinate descent on each row of `factor`; `products` is the Gram matrix of `fixed`."""
    width = fixed.shape[1]
    gradient = np.empty(width, float32)

    def add(table, row, weight):  # type: ignore[no-untyped-def]
        for column in range(0, width, LANES):
            store(
                gradient, column, load(gradient, column) + load(table, row * width + column) * spread(weight)
            )

    for row in range(len(factor)):
        for column in range(0, width, LANES):
            store(gradient, column, spread(0))
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            add(fixed, indices[entry], values[entry])
        for component in range(width):
            if factor[row, component] > 0:
                add(products, component, -factor[row, component])
        for component in range(width):
            old = factor[row, component]
            if (gradient[component] > 0 or old > 0) and products[component, component] > 0:
                new = max(float32(0), old + gradient[component] / products[component, component])
                factor[row, component] = new
                add(products, component, old - new)
