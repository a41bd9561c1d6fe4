"""Roy and Ghosh's extended topochemical atom (ETA) indices.

An atom has a core count alpha, an electronegativity epsilon and a count of mobile valence electrons beta. Several
indices compare the molecule with its reference alkane: the same skeleton, all of carbon and single bonds.
"""

import numpy as np
from rdkit import Chem

from lcdesign.molecules.descriptors.topological.graph import CARBON, HYDROGEN, Graph
from lcdesign.molecules.descriptors.topological.weights import by_element

_POLAR_BOND = 0.3  # a larger difference in epsilon makes a bond polar
_RING_CORRECTION = 0.086
_PSI_OF_ALKANES = 0.714


def eta_indices(graph: Graph) -> dict[str, float]:
    if not graph.is_connected:
        return {}
    alpha = _alpha(graph.elements)
    total_alpha = _sum(alpha)
    sigma, pi, lone_pairs = _beta(graph.kekulised)
    beta_s, beta_ns = sigma.sum() / 2, pi.sum() / 2 + lone_pairs.sum()
    eta, local_eta = _composite_indices(graph, alpha / (sigma + pi + lone_pairs))
    if np.isnan(total_alpha):  # helium, whose period gives it no alpha
        eta = local_eta = np.nan
    totals = {
        "alpha": total_alpha,
        "beta": beta_s + beta_ns,
        "beta_s": beta_s,
        "beta_ns": beta_ns,
        "beta_ns_d": lone_pairs.sum(),
        "dBeta": beta_ns - beta_s,
        "eta": eta,
        "eta_L": local_eta,
    }
    values = _epsilon_indices(graph)
    psi = total_alpha / (graph.size * values["epsilon_2"])
    values |= {"psi_1": psi} | _excesses("dPsi", _PSI_OF_ALKANES - psi)
    for shape, degree in (("p", 1), ("y", 3), ("x", 4)):
        values[f"shape_{shape}"] = _sum(alpha[graph.degrees == degree]) / total_alpha
    averages = {}
    if graph.degrees.max() <= 4:  # or else there is no reference alkane
        alkane = graph.without_hydrogens()
        # Carbon's alpha is 1/2, and so is the beta of each of its bonds.
        reference, local_reference = _composite_indices(alkane, 1 / alkane.degrees)
        values |= {"eta_R": reference, "eta_RL": local_reference}
        values |= _excesses("dAlpha", (total_alpha - alkane.size / 2) / graph.size)
        averages = {"eta_R": reference / alkane.size, "eta_RL": local_reference / alkane.size}
        totals |= {"eta_F": reference - eta, "eta_FL": local_reference - local_eta}
        totals |= _branching_indices(graph, local_reference)
    averages |= {name: total / graph.size for name, total in totals.items()}
    named = {f"ETA_{name}": value for name, value in (values | totals).items()}
    return named | {f"AETA_{name}": value for name, value in averages.items()}


def _sum(values: np.ndarray) -> np.float64:
    """Rounded as Python's sum is, so that a difference of two sums is exactly zero where Mordred's is."""
    return np.float64(sum(values.tolist()))


def _excesses(name: str, difference: float) -> dict[str, float]:
    return {f"{name}_A": np.maximum(difference, 0.0), f"{name}_B": np.maximum(0.0 - difference, 0.0)}


def _alpha(elements: np.ndarray) -> np.ndarray:
    outer = by_element("outer electrons")[elements]
    return np.where(elements == HYDROGEN, 0.0, (elements - outer) / (outer * (by_element("period")[elements] - 1)))


def _epsilon(elements: np.ndarray) -> np.ndarray:
    return 0.3 * by_element("outer electrons")[elements] - _alpha(elements)


def _beta(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each atom's beta from sigma bonds, from pi bonds, and from a lone pair beside an aromatic ring."""
    epsilon = _epsilon(graph.elements)
    first, second = graph.ends.T
    is_polar = np.abs(epsilon[first] - epsilon[second]) > _POLAR_BOND
    sigma = np.where(np.isfinite(epsilon), graph.sum_over_bonds(np.where(is_polar, 0.75, 0.5)), np.nan)
    pi = np.zeros(len(graph.bonds))
    for index, bond in enumerate(graph.bonds):
        kind = bond.GetBondType()
        if kind != Chem.BondType.SINGLE:
            each = 2.0 if bond.GetIsAromatic() else 1.5 if is_polar[index] else 1.0
            pi[index] = 2 * each if kind == Chem.BondType.TRIPLE else each
    is_aromatic = np.array([atom.GetIsAromatic() for atom in graph.atoms])
    outer = by_element("outer electrons")[graph.elements]
    lone_pairs = np.zeros(graph.size)
    for index in graph.ends[is_aromatic[graph.ends[:, ::-1]] & ~is_aromatic[graph.ends]]:
        if not graph.atoms[index].IsInRing() and outer[index] > graph.atoms[index].GetTotalValence():
            lone_pairs[index] = 0.5
    return sigma, graph.sum_over_bonds(pi), lone_pairs


def _composite_indices(graph: Graph, gamma: np.ndarray) -> tuple[float, float]:
    """The sum of sqrt(gamma × gamma) / distance over all pairs of atoms, and over bonded ones."""
    pairs = np.triu(graph.distances) > 0
    products, distances = np.outer(gamma, gamma)[pairs], graph.distances[pairs]
    terms = np.sqrt(products) / distances
    return terms.sum(), terms[distances == 1].sum()


def _branching_indices(graph: Graph, local_reference: float) -> dict[str, float]:
    if graph.size == 1:
        return {}
    unbranched = 1.0 if graph.size == 2 else np.sqrt(2) + (graph.size - 3) / 2
    branching = unbranched - local_reference
    return {"eta_B": branching, "eta_BR": branching + _RING_CORRECTION * len(Chem.GetSymmSSSR(Chem.Mol(graph.mol)))}


def _epsilon_indices(graph: Graph) -> dict[str, float]:
    """Mean epsilon of: 1 all atoms; 2 heavy ones; 3 the alkane; 4 the saturated molecule; 5 all but H on carbon."""
    whole = graph.with_hydrogens
    is_hydrogen = whole.elements == HYDROGEN
    on_carbon = np.zeros(whole.size, bool)
    on_carbon[whole.ends[whole.elements[whole.ends[:, ::-1]] == CARBON]] = True
    heavy = whole.elements[~is_hydrogen]
    alkane_hydrogens = 4 * len(heavy) - 2 * int((~is_hydrogen[whole.ends]).all(axis=1).sum())
    means = {
        1: _mean_epsilon(whole.elements),
        2: _mean_epsilon(graph.elements),
        3: _mean_epsilon(np.full_like(heavy, CARBON), alkane_hydrogens) if whole.degrees.max() <= 4 else np.nan,
        4: np.nan if (hydrogens := _hydrogens_when_saturated(graph)) is None else _mean_epsilon(heavy, hydrogens),
        5: _mean_epsilon(whole.elements[~(is_hydrogen & on_carbon)]),
    }
    differences = {"A": (1, 3), "B": (1, 4), "C": (3, 4), "D": (2, 5)}
    values = {f"epsilon_{number}": mean for number, mean in means.items()}
    return values | {f"dEpsilon_{letter}": means[a] - means[b] for letter, (a, b) in differences.items()}


def _mean_epsilon(elements: np.ndarray, more_hydrogens: int = 0) -> float:
    elements = np.append(elements, np.full(more_hydrogens, HYDROGEN))
    return _sum(_epsilon(elements)) / len(elements)


def _hydrogens_when_saturated(graph: Graph) -> int | None:
    """With every carbon–carbon bond single and every radical filled; None if RDKit refuses that molecule."""
    mol = Chem.RWMol()
    for element, original in zip(graph.elements.tolist(), graph.atoms):
        atom = Chem.Atom(element)
        atom.SetFormalCharge(original.GetFormalCharge())
        mol.AddAtom(atom)
    joins_carbons = (graph.elements[graph.ends] == CARBON).all(axis=1)
    for ends, bond, is_single in zip(graph.ends.tolist(), graph.with_hydrogens.kekulised.bonds, joins_carbons):
        mol.AddBond(*ends, Chem.BondType.SINGLE if is_single else bond.GetBondType())
    for index in reversed(np.flatnonzero(graph.elements == HYDROGEN).tolist()):
        mol.RemoveAtom(index)
    if Chem.SanitizeMol(mol, catchErrors=True):
        return None
    return mol.GetNumAtoms(onlyExplicit=False) - mol.GetNumAtoms()
