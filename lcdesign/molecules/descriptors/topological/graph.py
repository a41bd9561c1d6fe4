"""A molecule's graph as arrays, each read from RDKit once and only if some family needs it."""

from functools import cached_property

import numpy as np
from rdkit import Chem

HYDROGEN, CARBON, NITROGEN, OXYGEN = 1, 6, 7, 8


class Graph:
    """Its vertices are the atoms that RDKit holds, so deuterium is one even where other hydrogens are implicit."""

    def __init__(self, mol: Chem.Mol) -> None:
        self.mol = mol
        self.size: int = mol.GetNumAtoms()

    @cached_property
    def atoms(self) -> list[Chem.Atom]:
        return list(map(self.mol.GetAtomWithIdx, range(self.size)))  # several times as quick as GetAtoms

    @cached_property
    def bonds(self) -> list[Chem.Bond]:
        return list(map(self.mol.GetBondWithIdx, range(self.mol.GetNumBonds())))

    @cached_property
    def elements(self) -> np.ndarray:
        return np.array([atom.GetAtomicNum() for atom in self.atoms])

    @cached_property
    def ends(self) -> np.ndarray:
        """The two atoms of each bond."""
        return np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in self.bonds], int).reshape(-1, 2)

    @cached_property
    def bond_orders(self) -> np.ndarray:
        return np.array([bond.GetBondTypeAsDouble() for bond in self.bonds])

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.ends.ravel(), minlength=self.size)

    @cached_property
    def distances(self) -> np.ndarray:
        """In bonds; RDKit puts 1e8 between fragments."""
        return Chem.GetDistanceMatrix(self.mol, force=True)

    @cached_property
    def is_connected(self) -> bool:
        return len(Chem.GetMolFrags(self.mol)) == 1

    @cached_property
    def with_hydrogens(self) -> "Graph":
        """The added atoms and their bonds come last."""
        return Graph(Chem.AddHs(self.mol))

    @cached_property
    def kekulised(self) -> "Graph":
        """Rings alternate between single and double bonds, but stay flagged as aromatic."""
        graph = Graph(Chem.Mol(self.mol))
        Chem.Kekulize(graph.mol)
        graph.elements, graph.ends = self.elements, self.ends
        return graph

    def without_hydrogens(self) -> "Graph":
        """Without even deuterium. Good for its connections only, as valences are not mended."""
        hydrogens = np.flatnonzero(self.elements == HYDROGEN).tolist()
        if not hydrogens:
            return self
        mol = Chem.RWMol(self.mol)
        for atom in reversed(hydrogens):
            mol.RemoveAtom(atom)
        return Graph(mol)

    def sum_over_bonds(self, values: np.ndarray) -> np.ndarray:
        """For each atom, the sum of `values` over its bonds to atoms other than hydrogen."""
        counted = values[:, None] * (self.elements[self.ends[:, ::-1]] != HYDROGEN)
        return np.bincount(self.ends.ravel(), counted.ravel(), self.size).astype(float)

    def steps_from(self, atoms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every step along a bond, in order: its place in `atoms`, the bond, and the neighbour that it reaches."""
        first_step, bonds, neighbours = self._adjacency_lists
        counts = self.degrees[atoms]
        places = np.repeat(np.arange(len(atoms)), counts)
        steps = np.arange(len(places)) + (first_step[atoms] - counts.cumsum() + counts)[places]
        return places, bonds[steps], neighbours[steps]

    @cached_property
    def _adjacency_lists(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        by_atom = np.argsort(self.ends.ravel(), kind="stable")
        return self.degrees.cumsum() - self.degrees, by_atom // 2, self.ends[:, ::-1].ravel()[by_atom]
