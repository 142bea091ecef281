"""Matrix products whose sums run in one fixed order.

BLAS makes no such promise: its rounding changes with the number of threads, and with the other rows of a
batch. Here a row of the result depends on that row of the input alone.
"""

import numpy as np
from numpy import float32, uint64
from scipy.sparse import csr_array

from steadytopics.inference.kernels import kernel, over_rows
from steadytopics.inference.lanes import LANES, aligned_zeros, as_lanes, load, padded, spread, store

_ROWS_AT_ONCE = 4
_OPERATIONS_TO_A_TOKEN = 200  # `over_rows` measures work in tokens sampled.


class Targets:
    """Vectors, laid out so that others can be multiplied with all of them quickly."""

    def __init__(self, vectors: np.ndarray) -> None:
        self._count, dimensions = vectors.shape
        whole = np.pad(vectors, ((0, -self._count % (2 * LANES)), (0, 0)))
        by_dimension = whole.reshape(len(whole) // (2 * LANES), 2 * LANES, dimensions).transpose(0, 2, 1)
        self._width, self._panels = len(whole), as_lanes(by_dimension.reshape(-1, 2 * LANES))

    def products(self, vectors: np.ndarray) -> np.ndarray:
        """(len(vectors), targets) float32."""
        vectors = np.ascontiguousarray(vectors, float32)
        result = np.empty((len(vectors), self._width), float32)

        def multiply(first: int, last: int) -> None:
            _multiply(vectors[first:last], self._panels, result[first:last])

        over_rows(multiply, np.arange(len(vectors) + 1) * self._panels.size // _OPERATIONS_TO_A_TOKEN)
        return result[:, : self._count]


def products(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`rows @ others.T`, which holds cosines if both have rows of unit length."""
    return Targets(others).products(rows)


def sparse_product(matrix: csr_array, table: np.ndarray) -> np.ndarray:
    """`matrix @ table`."""
    columns, table = table.shape[1], as_lanes(table)
    return sparse_product_with_lanes(matrix, table)[:, :columns]


def sparse_product_with_lanes(matrix: csr_array, table: np.ndarray) -> np.ndarray:
    """The same, for a table that is already laid out `as_lanes`."""
    result = aligned_zeros(matrix.shape[0], padded(table.shape[1]), float32)
    starts, indices = (part.astype(np.int32, copy=False) for part in (matrix.indptr, matrix.indices))
    values = matrix.data.astype(float32, copy=False)

    def multiply(first: int, last: int) -> None:
        _add_rows(starts[first : last + 1], indices, values, table, result[first:last])

    over_rows(multiply, starts)
    return result


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. Rows of zeros stay so."""
    lengths = row_lengths(vectors)
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


def mean_row(vectors: np.ndarray) -> np.ndarray:
    return (vectors.sum(axis=0, dtype=float) / max(len(vectors), 1)).astype(float32)


def centred(vectors: np.ndarray) -> np.ndarray:
    return vectors - mean_row(vectors)


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` highest scores are, best first. Of equal scores the earlier wins."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= least)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def column_cosines(table: np.ndarray) -> np.ndarray:
    """The cosine between each pair of columns."""
    columns = unit_rows(np.ascontiguousarray(table.T, float32))
    return products(columns, columns).astype(float)


@kernel
def _multiply(rows: np.ndarray, panels: np.ndarray, result: np.ndarray) -> None:
    """Four rows meet 32 targets at a time, so that eight running sums stay in registers."""
    dimensions, width, last = rows.shape[1], result.shape[1], len(rows) - 1
    for column in range(0, width, 2 * LANES):
        for a in range(0, len(rows), _ROWS_AT_ONCE):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = spread(0)
            for dimension in range(uint64(dimensions)):
                at = column * dimensions + np.int64(dimension) * 2 * LANES
                low, high = load(panels, at), load(panels, at + LANES)
                value = spread(rows[uint64(a), dimension])
                a0, a1 = a0 + low * value, a1 + high * value
                value = spread(rows[uint64(b), dimension])
                b0, b1 = b0 + low * value, b1 + high * value
                value = spread(rows[uint64(c), dimension])
                c0, c1 = c0 + low * value, c1 + high * value
                value = spread(rows[uint64(d), dimension])
                d0, d1 = d0 + low * value, d1 + high * value
            for row, low, high in ((a, a0, a1), (b, b0, b1), (c, c0, c1), (d, d0, d1)):
                store(result, row * width + column, low)
                store(result, row * width + column + LANES, high)


@kernel
def _add_rows(
    starts: np.ndarray, indices: np.ndarray, values: np.ndarray, table: np.ndarray, result: np.ndarray
) -> None:
    width = table.shape[1]
    for row in range(len(result)):
        for column in range(0, width, LANES):
            sums = spread(0)
            for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
                sums += load(table, indices[entry] * width + column) * spread(values[entry])
            store(result, row * width + column, sums)
