"""Places for topics on a honeycomb, like near like. A topic that has a place keeps it."""

import numpy as np

_ROUNDS = 4


def places(likeness: np.ndarray, known: dict[int, list[float]]) -> list[list[float]]:
    """An (x, y) for each topic; neighbouring cells are one apart. `known` has the places already given."""
    topics = len(likeness)
    if len(known) == topics:
        return [known[column] for column in range(topics)]
    radius = 1.0 + max((np.hypot(x, y) for x, y in known.values()), default=0)
    cells = _honeycomb(topics + len(known) + topics // 6, radius)
    distances = np.linalg.norm(cells[:, None] - cells[None], axis=2)
    attraction = _attraction(likeness)
    homes = np.full(topics, -1)
    for column, place in known.items():
        homes[column] = np.linalg.norm(cells - place, axis=1).argmin()

    # Each newcomer, the best connected first, takes the free cell nearest its friends.
    newcomers = []
    while (waiting := homes < 0).any():
        column = np.flatnonzero(waiting)[attraction[waiting][:, ~waiting].sum(axis=1).argmax()]
        costs = distances[:, homes[~waiting]] @ attraction[column, ~waiting] + 0.05 * distances[0]
        costs[homes[~waiting]] = np.inf
        homes[column] = costs.argmin()
        newcomers.append(column)

    movable = np.array(newcomers)
    for column in newcomers * _ROUNDS:
        apart, weights = distances[np.ix_(homes[movable], homes)], attraction[movable]
        now = (weights * apart).sum(axis=1)
        swapped = weights @ distances[homes[column], homes] + apart @ attraction[column]
        gains = now + now[newcomers.index(column)] - swapped - 2 * weights[:, column] * apart[:, column]
        if gains.max() > 1e-6:
            other = movable[gains.argmax()]
            homes[[column, other]] = homes[[other, column]]
    return cells[homes].round(4).tolist()


def _attraction(likeness: np.ndarray) -> np.ndarray:
    """Mostly to each topic's nearest few, because general topics are a little like everything."""
    ranks = np.argsort(np.argsort(-likeness, axis=1, kind="stable"), axis=1)
    weights = np.where(ranks > 0, 1 / np.maximum(ranks, 1) ** 1.5, 0)
    np.fill_diagonal(weights, 0)
    return weights + weights.T


def _honeycomb(count: int, radius: float) -> np.ndarray:
    """Cells from the centre outwards: at least `count`, and all within `radius`."""
    reach = int(max(np.sqrt(count), 1.2 * radius)) + 2
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    cells = np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(3) / 2])
    lengths = np.hypot(*cells.T).round(6)
    order = np.argsort(lengths, kind="stable")
    return cells[order[: max(count, np.count_nonzero(lengths <= radius))]]
