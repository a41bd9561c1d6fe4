"""Kier and Hall's connectivity indices: sums, over connected subgraphs, of (product of deltas)^-1/2."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import HYDROGEN, Graph
from lcdesign.molecules.descriptors.topological.weights import atom_weights

_KINDS = ("ch", "p", "c", "pc")
_MOST_BONDS = 7
_BLOCK = 5_000  # subgraphs extended at a time, which bounds the memory


def chi_indices(graph: Graph) -> dict[str, float]:
    deltas = atom_weights(graph, ("d", "dv"))
    sums = {f"X{kind}-{order}{name}": 0.0 for kind, order, name in product(_KINDS, range(_MOST_BONDS + 1), deltas)}
    sums |= {f"Xp-0{name}": (delta**-0.5).sum() for name, delta in deltas.items()}
    path_counts = np.array([graph.size] + [0] * _MOST_BONDS)
    ends = graph.ends[(graph.elements[graph.ends] != HYDROGEN).all(axis=1)]
    for bonds in _connected_subgraphs(ends):
        order = bonds.shape[1]
        atoms, kinds = _atoms_and_kinds(ends[bonds].reshape(-1, 2 * order))
        path_counts[order] += kinds["p"].sum()
        for name, delta in deltas.items():
            terms = np.append(delta, 1.0)[atoms].prod(axis=0) ** -0.5  # the padding reads the 1
            for kind, members in kinds.items():
                sums[f"X{kind}-{order}{name}"] += terms[members].sum()
    for (order, count), name in product(enumerate(path_counts), deltas):
        sums[f"AXp-{order}{name}"] = sums[f"Xp-{order}{name}"] / count
    return sums


def _connected_subgraphs(ends: np.ndarray) -> Iterator[np.ndarray]:
    """Blocks of subgraphs of one size, as rows of bonds. Each comes once, by Wernicke's ESU algorithm."""
    touches = (ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    later = np.triu(np.ones_like(touches), 1)
    singles = np.arange(len(ends))[:, None]
    yield singles
    # With each subgraph go the bonds that may extend it, and those that can no longer join that list.
    waiting = [(singles, touches & later, touches | ~later)]
    while waiting:
        subgraphs, extensions, closed = waiting.pop()
        parents, bonds = np.nonzero(extensions)
        for first in range(0, len(parents), _BLOCK):
            parent, bond = parents[first : first + _BLOCK], bonds[first : first + _BLOCK]
            larger = np.column_stack([subgraphs[parent], bond])
            yield larger
            if larger.shape[1] < _MOST_BONDS:
                offered = (extensions[parent] & later[bond]) | (touches[bond] & ~closed[parent])
                waiting.append((larger, offered, closed[parent] | touches[bond]))


def _atoms_and_kinds(ends: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """From a row of bond ends for each subgraph: a column of its atoms, padded with -1, and a mask for each kind.

    The kinds are chain (it holds a ring), path, cluster (branched, with no atom of degree 2) and path-cluster.
    """
    # An atom appears once for each of its bonds, so once sorted, a run is as long as its atom's degree.
    atoms = np.sort(ends).T.copy()
    first = np.diff(atoms, axis=0, prepend=-1) != 0
    second = first[:-1] & ~first[1:]
    third = second[:-1] & ~first[2:]
    inner_atoms, branch_points = second.sum(axis=0), third.sum(axis=0)
    is_tree = first.sum(axis=0) > len(atoms) // 2
    is_branched = is_tree & (branch_points > 0)
    kinds = {
        "ch": ~is_tree,
        "p": is_tree & ~is_branched,
        "c": is_branched & (inner_atoms == branch_points),
        "pc": is_branched & (inner_atoms > branch_points),
    }
    return np.where(first, atoms, -1), kinds
