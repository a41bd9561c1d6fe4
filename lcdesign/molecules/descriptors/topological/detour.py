"""Indices of the detour matrix, which holds the length of the longest path between each two atoms."""

import numpy as np

from lcdesign.molecules.descriptors.topological.eigenvalues import spectral_indices
from lcdesign.molecules.descriptors.topological.graph import Graph
from lcdesign.molecules.descriptors.topological.paths import simple_paths


def detour_indices(graph: Graph) -> dict[str, float]:
    if not graph.is_connected:
        return {}
    matrix = _detour_matrix(graph)
    indices = spectral_indices(matrix[None], graph.ends)
    return {f"{index}_Dt": row[0] for index, row in indices.items()} | {"DetourIndex": matrix.sum() / 2}


def _detour_matrix(graph: Graph) -> np.ndarray:
    """Any path enters and leaves a ring system where the shortest does, so each system adds its own excess."""
    matrix = graph.distances.copy()
    for bonds in _ring_systems(graph):
        atoms = np.unique(graph.ends[bonds])
        longest = np.zeros_like(matrix)
        for paths in simple_paths(graph, np.ones(len(graph.ends)), allowed_bonds=bonds):
            np.maximum.at(longest, (paths.starts, paths.ends), float(paths.length))
        nearest = atoms[graph.distances[:, atoms].argmin(axis=1)]
        matrix += (longest - graph.distances)[nearest][:, nearest]
    return matrix


def _ring_systems(graph: Graph) -> list[np.ndarray]:
    """A mask of the bonds of each biconnected one. RDKit's rings would miss those closed by a dative bond."""
    depths = graph.distances[0].tolist()
    outwards = [sorted(ends, key=depths.__getitem__) for ends in graph.ends.tolist()]
    routes: dict[int, frozenset[int]] = {0: frozenset()}  # the bonds back to atom 0, in a spanning tree
    systems: list[frozenset[int]] = []
    for bond in np.argsort(graph.distances[0][graph.ends].sum(axis=1)).tolist():
        inner, outer = outwards[bond]
        if outer not in routes:
            routes[outer] = routes[inner] | {bond}
            continue
        ring = (routes[inner] ^ routes[outer]) | {bond}
        fused = [system for system in systems if system & ring]
        systems = [system for system in systems if system not in fused] + [ring.union(*fused)]
    return [np.isin(np.arange(len(outwards)), list(system)) for system in systems]
