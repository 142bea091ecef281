"""Each document's nearest neighbours, and averaging over them."""

import numpy as np
from numpy import float32
from scipy.sparse import csr_array, diags_array, eye_array

from steadytopics.inference.kernels import in_parallel, kernel
from steadytopics.inference.products import Targets, sparse_product, unit_rows

_ROWS_AT_ONCE = 64


def nearest_neighbours(vectors: np.ndarray, count: int) -> np.ndarray:
    """(documents, count): the other rows with the highest cosines, best first. The earlier wins a tie."""
    targets = Targets(vectors)
    found = np.empty((len(vectors), min(count, len(vectors) - 1)), np.int32)

    def search(first: int) -> None:
        rows = slice(first, first + _ROWS_AT_ONCE)
        _keep_highest(targets.products(vectors[rows]), first, found[rows])

    if found.size:
        in_parallel(search, range(0, len(vectors), _ROWS_AT_ONCE))
    return found


def neighbourhoods(neighbours: np.ndarray) -> csr_array:
    """The matrix that averages each document with its neighbours, and with those whose neighbour it is."""
    documents, count = neighbours.shape
    parts = np.ones(neighbours.size, float32), neighbours.ravel(), np.arange(documents + 1) * count
    links = csr_array(parts, (documents, documents))
    links = links + links.T + eye_array(documents, dtype=float32)
    return csr_array(diags_array(1 / links.sum(axis=1)) @ links)


def smoothed(vectors: np.ndarray, averaging: csr_array, rounds: int) -> np.ndarray:
    """Averaging draws the documents of a subject together, and so widens the gaps between subjects."""
    for _ in range(rounds):
        vectors = unit_rows(sparse_product(averaging, vectors))
    return vectors


@kernel
def _keep_highest(cosines: np.ndarray, first: int, found: np.ndarray) -> None:
    best = np.empty(found.shape[1], float32)
    for row in range(len(found)):
        best[:] = -np.inf
        least = best[-1]
        for other in range(np.uint64(cosines.shape[1])):
            cosine = cosines[np.uint64(row), other]
            if cosine > least and other != first + row:
                place = len(best) - 1
                while place and best[place - 1] < cosine:
                    best[place], found[row, place] = best[place - 1], found[row, place - 1]
                    place -= 1
                best[place], found[row, place] = cosine, other
                least = best[-1]
