"""Mordred's slowest 2D families, worked out on arrays.

Saved models read these, so the names and values are Mordred's, even where its conventions depart from the papers.
A family gives its values by name. One that is undefined is left out, or is not finite.
"""

from collections.abc import Callable, Iterable

import numpy as np
from rdkit import Chem

from lcdesign.molecules.descriptors.topological.autocorrelation import autocorrelations
from lcdesign.molecules.descriptors.topological.chi import chi_indices
from lcdesign.molecules.descriptors.topological.detour import detour_indices
from lcdesign.molecules.descriptors.topological.distance_edge import distance_edges
from lcdesign.molecules.descriptors.topological.eigenvalues import barysz_indices, burden_eigenvalues
from lcdesign.molecules.descriptors.topological.estate import estate_by_atom_type
from lcdesign.molecules.descriptors.topological.eta import eta_indices
from lcdesign.molecules.descriptors.topological.graph import Graph
from lcdesign.molecules.descriptors.topological.information import information_content
from lcdesign.molecules.descriptors.topological.paths import molecular_ids, path_counts

FAMILIES: dict[str, Callable[[Graph], dict[str, float]]] = {
    "Autocorrelation": autocorrelations,
    "BaryszMatrix": barysz_indices,
    "BCUT": burden_eigenvalues,
    "Chi": chi_indices,
    "DetourMatrix": detour_indices,
    "EState": estate_by_atom_type,
    "ExtendedTopochemicalAtom": eta_indices,
    "InformationContent": information_content,
    "MolecularDistanceEdge": distance_edges,
    "MolecularId": molecular_ids,
    "PathCount": path_counts,
}


def describe(mol: Chem.Mol, families: Iterable[str]) -> dict[str, float]:
    graph = Graph(mol)
    values: dict[str, float] = {}
    with np.errstate(all="ignore"):
        for family in families:
            values |= FAMILIES[family](graph)
    return values
