"""Sums over self-avoiding paths: path counts, and Randić's molecular identification numbers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lcdesign.molecules.descriptors.topological.graph import CARBON, HYDROGEN, NITROGEN, OXYGEN, Graph

_LONGEST_COUNTED = 10
_SMALLEST_ID_TERM = 1e-10
_HALOGENS = (9, 17, 35, 53, 85, 117)
_BLOCK = 10_000  # paths extended at a time, which bounds the memory


class Paths(NamedTuple):
    """Paths of one length, each in one direction."""

    length: int
    starts: np.ndarray
    ends: np.ndarray
    products: np.ndarray  # of the bonds' weights
    visited: np.ndarray  # a row of bytes for each path, with a bit for each atom


def simple_paths(
    graph: Graph,
    bond_weights: np.ndarray,
    longest: float = math.inf,
    largest_product: float = math.inf,
    allowed_bonds: np.ndarray | None = None,
) -> Iterator[Paths]:
    """Every path in both directions. One that reaches either limit is given, but not extended."""
    atoms = np.arange(graph.size)
    bits = np.packbits(np.eye(graph.size, dtype=bool), axis=1)
    byte_of, bit_of = atoms // 8, bits.max(axis=1)
    waiting = [Paths(0, atoms, atoms, np.ones(graph.size), bits)]
    while waiting:
        length, starts, ends, products, visited = waiting.pop()
        parents, bonds, reached = graph.steps_from(ends)
        is_open = (visited[parents, byte_of[reached]] & bit_of[reached]) == 0
        if allowed_bonds is not None:
            is_open &= allowed_bonds[bonds]
        kept = np.flatnonzero(is_open & (products < largest_product)[parents])
        for first in range(0, len(kept), _BLOCK):
            block = kept[first : first + _BLOCK]
            parent, end = parents[block], reached[block]
            product = products[parent] * bond_weights[bonds[block]]
            seen = visited.take(parent, axis=0) | bits.take(end, axis=0)
            longer = Paths(length + 1, starts[parent], end, product, seen)
            yield longer
            if longer.length < longest:
                waiting.append(longer)


def path_counts(graph: Graph) -> dict[str, float]:
    """Plain, and weighted by the product of the bond orders. In the totals, each atom is a path of no bonds."""
    skeleton = graph.without_hydrogens()
    plain, weighted = np.zeros((2, _LONGEST_COUNTED + 1))
    plain[0] = weighted[0] = graph.size
    for paths in simple_paths(skeleton, skeleton.bond_orders, longest=_LONGEST_COUNTED):
        plain[paths.length] += len(paths.products) / 2
        weighted[paths.length] += paths.products.sum() / 2
    values = {f"TMPC{_LONGEST_COUNTED}": plain.sum(), f"TpiPC{_LONGEST_COUNTED}": math.log(weighted.sum() + 1)}
    for length in range(1, _LONGEST_COUNTED + 1):
        values |= {f"MPC{length}": plain[length], f"piPC{length}": math.log(weighted[length] + 1)}
    return values


def molecular_ids(graph: Graph) -> dict[str, float]:
    """A path's term is the product of (degree × degree)^-1/2 over its bonds, and each of its ends gets half."""
    if not graph.is_connected:
        return {}
    sums = np.zeros(graph.size)
    for paths in simple_paths(graph, graph.degrees[graph.ends].prod(axis=1), largest_product=_SMALLEST_ID_TERM**-2):
        sums += np.bincount(paths.starts, 1 / np.sqrt(paths.products), graph.size)
    atomic_ids = 1 + sums / 2
    groups = {
        "": np.ones(graph.size, bool),
        "_h": (graph.elements != CARBON) & (graph.elements != HYDROGEN),
        "_C": graph.elements == CARBON,
        "_N": graph.elements == NITROGEN,
        "_O": graph.elements == OXYGEN,
        "_X": np.isin(graph.elements, _HALOGENS),
    }
    totals = {f"MID{suffix}": atomic_ids[members].sum() for suffix, members in groups.items()}
    return totals | {f"A{name}": total / graph.size for name, total in totals.items()}
