"""Indices from the spectra of weighted matrices: Burden's (BCUT) and Barysz's."""

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import CARBON, Graph
from lcdesign.molecules.descriptors.topological.weights import ALL, OF_ELEMENTS, atom_weights, by_element


def burden_eigenvalues(graph: Graph) -> dict[str, float]:
    """The extreme eigenvalues, with an atomic property on the diagonal and a tenth of each bond's order off it."""
    if not graph.is_connected:
        return {}
    first, second = graph.ends.T
    is_terminal = (graph.degrees[graph.ends] == 1).any(axis=1)
    matrix = np.full((graph.size, graph.size), 0.001)
    matrix[first, second] = matrix[second, first] = graph.bond_orders / 10 + 0.01 * is_terminal
    values: dict[str, float] = {}
    for name, weights in atom_weights(graph, ALL).items():
        np.fill_diagonal(matrix, weights)
        eigenvalues = np.linalg.eigvalsh(matrix)
        values |= {f"BCUT{name}-1l": eigenvalues[0], f"BCUT{name}-1h": eigenvalues[-1]}
    return values


def barysz_indices(graph: Graph) -> dict[str, float]:
    if not graph.is_connected:
        return {}
    named = atom_weights(graph, OF_ELEMENTS)
    carbon = np.array([by_element(name)[CARBON] for name in named])
    indices = spectral_indices(_barysz_matrices(graph, np.array(list(named.values())), carbon[:, None]), graph.ends)
    return {f"{index}_Dz{name}": value for index, row in indices.items() for name, value in zip(named, row.tolist())}


def _barysz_matrices(graph: Graph, weights: np.ndarray, carbon: np.ndarray) -> np.ndarray:
    """A distance matrix for each row of `weights`, in which a single bond between carbons has length 1."""
    first, second = graph.ends.T
    atoms = np.arange(graph.size)
    matrices = np.full((len(weights), graph.size, graph.size), np.inf)
    lengths = carbon**2 / (weights[:, first] * weights[:, second] * graph.bond_orders)
    matrices[:, first, second] = matrices[:, second, first] = lengths
    for via in np.flatnonzero(graph.degrees > 1):  # Floyd–Warshall; no path passes through a terminal atom
        np.minimum(matrices, matrices[:, via, :, None] + matrices[:, via, None, :], out=matrices)
    matrices[:, atoms, atoms] = 1 - carbon / weights
    return matrices


def spectral_indices(matrices: np.ndarray, bond_ends: np.ndarray) -> dict[str, np.ndarray]:
    """Each index for a stack of symmetric matrices. VE and VR come from the leading eigenvector."""
    size = matrices.shape[1]
    eigenvalues, eigenvectors = np.linalg.eigh(matrices)
    largest, leading = eigenvalues[:, -1], eigenvectors[:, :, -1]
    deviation = np.abs(eigenvalues - eigenvalues.mean(axis=1, keepdims=True)).sum(axis=1)
    indices = {
        "SpAbs": np.abs(eigenvalues).sum(axis=1),
        "SpMax": largest,
        "SpDiam": largest - eigenvalues[:, 0],
        "SpAD": deviation,
        "SpMAD": deviation / size,
        "LogEE": np.logaddexp.reduce(eigenvalues, axis=1, initial=0),  # log(1 + sum of exponentials)
        "SM1": np.array([matrix.trace() for matrix in matrices]),
    }
    sums = {"VE": np.abs(leading).sum(axis=1), "VR": (leading[:, bond_ends].prod(axis=2) ** -0.5).sum(axis=1)}
    for name, total in sums.items():
        indices |= {f"{name}1": total, f"{name}2": total / size, f"{name}3": np.log(0.1 * size * total)}
    return indices
