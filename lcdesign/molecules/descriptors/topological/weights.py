"""The atomic properties that weight a graph, by the suffix that each gives to a descriptor's name."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdPartialCharges

from lcdesign.molecules.descriptors.topological.graph import HYDROGEN, Graph

# Atomic number, mass, van der Waals volume, three electronegativities, polarisability and ionisation potential.
OF_ELEMENTS = ("Z", "m", "v", "se", "pe", "are", "p", "i")
# Before those: Gasteiger charge, valence delta, simple delta and intrinsic state.
ALL = ("c", "dv", "d", "s", *OF_ELEMENTS)


@cache
def by_element(name: str) -> np.ndarray:
    """One of `OF_ELEMENTS`, "period" or "outer electrons", indexed by atomic number."""
    from mordred import _atomic_property as tables

    numbers = range(119)
    if name == "outer electrons":
        return np.array([Chem.GetPeriodicTable().GetNOuterElecs(number) for number in numbers], float)
    if name == "period":
        return np.array([tables.period[number] for number in numbers], float)
    return np.array([tables.getters[name](Chem.Atom(number)) for number in numbers], float)


def atom_weights(graph: Graph, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Those of `names` that are defined for every atom."""
    simple = graph.sum_over_bonds(np.ones(len(graph.ends)))
    weights = {name: by_element(name)[graph.elements] for name in names if name in OF_ELEMENTS} | {"d": simple}
    if "dv" in names or "s" in names:
        weights["dv"] = _valence_deltas(graph)
        weights["s"] = ((2 / by_element("period")[graph.elements]) ** 2 * weights["dv"] + 1) / simple
    if "c" in names:
        weights["c"] = _gasteiger_charges(graph)
    return {name: weights[name] for name in names if np.isfinite(weights[name]).all()}


def _valence_deltas(graph: Graph) -> np.ndarray:
    """Kier and Hall's: the valence electrons that bind no hydrogen, over the core electrons less one."""
    outer = by_element("outer electrons")[graph.elements]
    spent = np.array([atom.GetFormalCharge() + atom.GetTotalNumHs(True) for atom in graph.atoms])
    return np.where(graph.elements == HYDROGEN, 0.0, (outer - spent) / (graph.elements - outer - 1))


def _gasteiger_charges(graph: Graph) -> np.ndarray:
    """An atom's charge includes that of its implicit hydrogens."""
    rdPartialCharges.ComputeGasteigerCharges(graph.mol)
    return np.array([a.GetDoubleProp("_GasteigerCharge") + a.GetDoubleProp("_GasteigerHCharge") for a in graph.atoms])
