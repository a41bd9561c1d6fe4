"""Moreau–Broto, Moran and Geary autocorrelations of atomic properties, hydrogens included."""

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import Graph
from lcdesign.molecules.descriptors.topological.weights import ALL, atom_weights

_LONGEST_LAG = 8


def autocorrelations(graph: Graph) -> dict[str, float]:
    named = atom_weights(graph.with_hydrogens, ALL)
    weights = np.array(list(named.values()))
    centred = weights - weights.mean(axis=1, keepdims=True)
    size = weights.shape[1]
    sum_of_squares = (centred**2).sum(axis=1)
    distances = _distances_with_hydrogens(graph)
    first, second = np.nonzero(np.triu(distances <= _LONGEST_LAG))
    lags = distances[first, second]
    values: dict[str, float] = {}
    for lag in range(_LONGEST_LAG + 1):
        i, j = first[lags == lag], second[lags == lag]
        left, right = weights.take(i, axis=1), weights.take(j, axis=1)
        products = (left * right).sum(axis=1)
        centred_products = (centred.take(i, axis=1) * centred.take(j, axis=1)).sum(axis=1)
        kinds = {
            "ATS": products,
            "AATS": products / len(i),
            "ATSC": centred_products,
            "AATSC": centred_products / len(i),
        }
        if lag:
            kinds["MATS"] = size * kinds["AATSC"] / sum_of_squares
            kinds["GATS"] = ((left - right) ** 2).sum(axis=1) / (2 * len(i)) / (sum_of_squares / (size - 1))
        for kind, row in kinds.items():
            prefix = f"{kind}{lag}"
            values.update(zip([prefix + name for name in named], row.tolist()))
    return values


def _distances_with_hydrogens(graph: Graph) -> np.ndarray:
    """An added hydrogen is one bond beyond its atom, which spares a search of the far larger graph."""
    carriers = np.concatenate([np.arange(graph.size), graph.with_hydrogens.ends[len(graph.ends) :].min(axis=1)])
    distances = graph.distances[carriers][:, carriers]
    distances[graph.size :] += 1
    distances[:, graph.size :] += 1
    np.fill_diagonal(distances, 0)
    return distances
