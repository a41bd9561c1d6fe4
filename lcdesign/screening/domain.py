"""Which molecules a model can speak for, and why not the others."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcdesign.files.modelfile import stored
from lcdesign.learn.features import Features, thinned
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.anatomy import Anatomy, is_five_ring_bent_core
from lcdesign.molecules.standard import Molecule
from lcdesign.screening.featuriser import WHOLE, Described

UNLIKE = "unlike every training molecule"
_LEAST_SIMILARITY, _LEAST_SIMILARITY_WITHOUT_SHAPE = 0.45, 0.8
MAX_COMPARED = 4000  # training molecules that each new one is compared with


def _elements(molecule: Molecule) -> set[str]:
    return {
        symbol.capitalize() for symbol in re.findall(r"(?<=\[)(?:[A-Z][a-z]?|[a-z]+)|Cl|Br|[BFIPSbps]", molecule.key)
    }


def fingerprints(features: Features) -> Features:
    return Features(features.dense[:, :0], {name: features.counts[name] for name in WHOLE.split("+")})


@stored("molecule domain")
@dataclass(frozen=True)
class Domain:
    references: Features
    elements: list[str]
    weakest_cores: dict[str, float]  # for each shape, the least `order_core`
    links_on_saturated_rings: list[str]
    five_ring_only: bool
    least_similarity: float

    @classmethod
    def of(cls, described: Described, rows: np.ndarray) -> Self:
        molecules = [described.molecules[row] for row in rows]
        anatomies = [described.anatomies[row] for row in rows]
        shapes = np.array([anatomy.shape for anatomy in anatomies])
        return cls(
            fingerprints(described.features.take(rows[thinned(len(rows), MAX_COMPARED)])),
            sorted({"C", "H", "N", "O"}.union(*map(_elements, molecules))),
            {str(shape): float(described.core_orders[rows][shapes == shape].min()) for shape in np.unique(shapes)},
            sorted(set().union(*map(_links_on_saturated_rings, molecules, anatomies))),
            all(map(is_five_ring_bent_core, molecules, anatomies)),
            _LEAST_SIMILARITY,
        )

    def similarity(self, features: Features) -> np.ndarray:
        return Pairs(features, self.references).min_max(WHOLE).max(axis=1).astype(float)

    def objection(self, molecule: Molecule, anatomy: Anatomy, core_order: float, similarity: float) -> str:
        """Why a molecule is out of the domain, or nothing."""
        if "." in molecule.key:
            return "several parts (a salt, complex or mixture); the model knows single molecules"
        if unseen := _elements(molecule).difference(self.elements):
            return f"no training molecule contains {', '.join(sorted(unseen))}"
        if "[" in molecule.key.replace("[N+](=O)[O-]", "") and _is_ion_or_radical(molecule):
            return "an ion or radical; the model knows neutral molecules"
        if molecule.cis_atoms:
            return "a cis ring bends the core; the prediction is for the trans isomer"
        if ("/" in molecule.key or "\\" in molecule.key) and _has_z_in_core(molecule, anatomy):
            return "a Z double bond bends the core; the model knows only E links"
        if unseen := _links_on_saturated_rings(molecule, anatomy).difference(self.links_on_saturated_rings):
            return f"no training molecule has an {min(unseen)} link on a saturated ring"
        if self.five_ring_only and not is_five_ring_bent_core(molecule, anatomy):
            return "the model knows only five-ring bent-cores"
        if similarity < (_LEAST_SIMILARITY_WITHOUT_SHAPE if anatomy.shape == "other" else self.least_similarity):
            return UNLIKE
        if anatomy.shape not in self.weakest_cores:
            return f"no training molecule has the shape {anatomy.shape}"
        # Long chains make any two molecules look alike, so the core is judged by itself.
        if core_order < self.weakest_cores[anatomy.shape] - 0.1:
            return f"the core is shorter or more bent than that of any {anatomy.shape} in training"
        return ""


def _links_on_saturated_rings(molecule: Molecule, anatomy: Anatomy) -> set[str]:
    """These links stabilise a mesophase by conjugation, which a saturated ring does not offer."""
    return {
        link.kind
        for link, before, after in zip(anatomy.links, anatomy.axis, anatomy.axis[1:])
        if link.kind in ("imine", "azo") and "C" in (molecule.labels[before.exit], molecule.labels[after.entry])
    }


def _is_ion_or_radical(molecule: Molecule) -> bool:
    atoms = molecule.mol.GetAtoms()
    return bool(sum(atom.GetFormalCharge() for atom in atoms)) or any(atom.GetNumRadicalElectrons() for atom in atoms)


def _has_z_in_core(molecule: Molecule, anatomy: Anatomy) -> bool:
    kinked = {atom for atom, label in enumerate(molecule.labels) if label.endswith("/")}
    in_spacers = {a for link, atoms in zip(anatomy.links, anatomy.link_atoms) if link.kind == "spacer" for a in atoms}
    return any(
        kinked.intersection(molecule.neighbours[atom]) & anatomy.scaffold
        for atom in kinked & anatomy.scaffold - in_spacers
    )
