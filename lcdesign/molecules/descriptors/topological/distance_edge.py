"""Liu's molecular distance-edge vector, for carbon, nitrogen and oxygen."""

from itertools import combinations_with_replacement

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import CARBON, NITROGEN, OXYGEN, Graph

_ELEMENTS = (("C", CARBON, 4), ("N", NITROGEN, 3), ("O", OXYGEN, 2))  # with the highest degree of each


def distance_edges(graph: Graph) -> dict[str, float]:
    """For each two degrees, the number of such pairs of atoms over the geometric mean of their distances."""
    values: dict[str, float] = {}
    for symbol, element, highest in _ELEMENTS:
        atoms = np.flatnonzero(graph.elements == element)
        first, second = (atoms[places] for places in np.triu_indices(len(atoms), 1))
        logarithms = np.log(graph.distances[first, second])
        lower = np.minimum(graph.degrees[first], graph.degrees[second])
        higher = np.maximum(graph.degrees[first], graph.degrees[second])
        for low, high in combinations_with_replacement(range(1, highest + 1), 2):
            chosen = logarithms[(lower == low) & (higher == high)]
            if len(chosen):
                values[f"MDE{symbol}-{low}{high}"] = len(chosen) / np.exp(chosen.sum() / len(chosen))
    return values
