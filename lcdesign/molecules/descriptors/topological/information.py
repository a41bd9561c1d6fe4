"""Basak's information content: the Shannon entropy of atoms classed by their neighbourhoods, hydrogens included."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import Graph

_HIGHEST_ORDER = 5


def information_content(graph: Graph) -> dict[str, float]:
    graph = graph.with_hydrogens.kekulised
    masses = np.array([atom.GetMass() for atom in graph.atoms])
    total_bond_order = graph.bond_orders.sum() or np.nan
    values: dict[str, float] = {}
    for order, classes in enumerate(_neighbourhoods(graph)):
        counts = np.array(list(Counter(classes).values()))
        # A class may mix isotopes, and takes the mass of its last atom.
        last_atoms = list(dict(zip(classes, range(graph.size))).values())
        shares = counts / graph.size
        terms = -shares * np.log2(shares)
        entropy = terms.sum()
        values |= {
            f"IC{order}": entropy,
            f"TIC{order}": graph.size * entropy,
            f"SIC{order}": entropy / np.log2(graph.size),
            f"BIC{order}": entropy / np.log2(total_bond_order),
            f"CIC{order}": np.log2(graph.size) - entropy,
            f"MIC{order}": (masses[last_atoms] * terms).sum(),
            f"ZMIC{order}": (counts * graph.elements[last_atoms] * terms).sum(),
        }
    return values


def _neighbourhoods(graph: Graph) -> Iterator[Sequence[Hashable]]:
    """For each order, a key for each atom that is equal for atoms of one class.

    A tree grows breadth first from every atom at once. Two atoms are alike if their trees have the same routes
    from root to leaf, a route being its bond types, elements and degrees. An atom is closed to a tree only once it
    has been expanded there, and not when first reached, so an odd ring is entered according to the order of bonds.
    """
    yield graph.elements.tolist()
    atom_types = _numbered(graph.elements * graph.size + graph.degrees)
    bond_types = _numbered(np.array([int(bond.GetBondType()) for bond in graph.bonds], int))
    roots = tips = np.arange(graph.size)
    routes = atom_types
    closed_at = np.full((graph.size, graph.size), np.inf)
    leaf_roots = leaf_routes = np.zeros(0, int)
    expanded = 0
    for _ in range(_HIGHEST_ORDER):
        turns = expanded + np.arange(len(tips), dtype=float)
        expanded += len(tips)
        np.minimum.at(closed_at, (roots, tips), turns)
        parents, bonds, reached = graph.steps_from(tips)
        is_open = closed_at[roots[parents], reached] > turns[parents]
        parents, bonds, reached = parents[is_open], bonds[is_open], reached[is_open]
        has_ended = np.bincount(parents, minlength=len(tips)) == 0
        leaf_roots, leaf_routes = np.append(leaf_roots, roots[has_ended]), np.append(leaf_routes, routes[has_ended])
        longer = (routes[parents] * len(bond_types) + bond_types[bonds]) * graph.size + atom_types[reached]
        # New routes are numbered beyond all shorter ones, of which there are no more than the tips so far.
        roots, tips, routes = roots[parents], reached, expanded + _numbered(longer)
        yield _routes_by_root(np.append(leaf_roots, roots), np.append(leaf_routes, routes))


def _numbered(keys: np.ndarray) -> np.ndarray:
    """Equal keys get equal numbers, counting from 0."""
    return np.unique(keys, return_inverse=True)[1]


def _routes_by_root(roots: np.ndarray, routes: np.ndarray) -> list[tuple[int, ...]]:
    in_order = routes[np.lexsort((routes, roots))].tolist()
    return [tuple(in_order[start:stop]) for start, stop in pairwise([0, *np.bincount(roots).cumsum().tolist()])]
