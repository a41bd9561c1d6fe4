"""Which molecules a model can speak for, and why not the others."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from lcdesign.molecules.anatomy import Anatomy, is_five_ring_bent_core
from lcdesign.molecules.standard import Molecule
from lcdesign.molecules.stereo import has_cis_decalin
from lcdesign.molecules.sterols import inverted_centres, skeletons
from lcdesign.screening.featuriser import Described
from lcdesign.storage import stored

UNLIKE = "unlike every training molecule"
WEAK_CORE = "the core is shorter or more bent than that of any"
THIN_FAMILY = "too few training series are of the family"
_LEAST_SERIES = 5  # of a family, unless it is a quarter of them all
MAX_COMPARED = 4000  # training molecules that each new one is compared with


def _elements(molecule: Molecule) -> set[str]:
    return set(map(_element, set(molecule.labels)))


@lru_cache(maxsize=1024)
def _element(label: str) -> str:
    return re.findall("[A-Z][a-z]?|[a-z]+", label)[0].capitalize()


class Candidate(NamedTuple):
    molecule: Molecule
    anatomy: Anatomy
    shape: str
    family: str
    core_order: float
    similarity: float  # to the nearest of the domain's training molecules


@stored("molecule domain")
@dataclass(frozen=True)
class Domain:
    """What a set of training molecules covers."""

    rows: np.ndarray | None  # which of the model's references they are; None for all
    elements: list[str]
    weakest_cores: dict[str, float]  # for each shape, the least `order_core`
    links_on_saturated_rings: list[str]
    five_ring_only: bool
    sterol_inversions: list[str] | None  # such as "C3, C5"; None where the file did not record them
    families: list[str] | None  # those with enough series; None where the file did not record them
    least_similarity: float = 0.45
    least_similarity_without_shape: float = 0.8
    core_tolerance: float = 0.1

    @classmethod
    def of(
        cls,
        described: Described,
        known: np.ndarray,
        references: np.ndarray,
        series: np.ndarray,
        works: np.ndarray | bool,
    ) -> Self:
        """`known` marks the training molecules, and `references` lists those that new ones are compared with.

        Those that are no mesogens, where `works` is false, vouch for no core unless their shape has no others.
        """
        molecules, anatomies = list(compress(described.molecules, known)), list(compress(described.anatomies, known))
        shapes, orders = described.shapes[known], described.core_orders[known]
        vouching = np.broadcast_to(works, len(known))[known]
        vouching = vouching | ~np.isin(shapes, shapes[vouching])
        counts = Counter(family for family, _ in set(zip(described.families[known].tolist(), series[known])))
        enough = min(_LEAST_SERIES, counts.total() / 4)
        return cls(
            None if known[references].all() else np.flatnonzero(known[references]),
            sorted({"C", "H", "N", "O"}.union(*map(_elements, molecules))),
            {str(shape): float(orders[vouching & (shapes == shape)].min()) for shape in np.unique(shapes)},
            sorted(set().union(*map(_links_on_saturated_rings, molecules, anatomies))),
            all(map(is_five_ring_bent_core, molecules, anatomies)),
            sorted(set(map(_sterol_inversion, molecules)) - {""}),
            sorted(family for family, count in counts.items() if count >= enough),
        )

    def objections(self, described: Described, similarities: np.ndarray) -> list[str]:
        """Why each molecule is outside, or nothing. `similarities` has a column for each of the model's references."""
        nearest = (similarities if self.rows is None else similarities.take(self.rows, axis=1)).max(axis=1, initial=0)
        numbers = (
            described.shapes.tolist(),
            described.families.tolist(),
            described.core_orders.tolist(),
            nearest.tolist(),
        )
        facts = (described.molecules, described.anatomies, *numbers)
        return [self._first_objection(candidate) for candidate in map(Candidate, *facts)]

    def _first_objection(self, candidate: Candidate) -> str:
        for check in DOMAIN_CHECKS:
            if objection := check(candidate, self):
                return objection
        return ""


Check = Callable[[Candidate, Domain], str | None]
DOMAIN_CHECKS: list[Check] = []


def domain_check(check: Check) -> Check:
    """Checks run in the order that they are written, and the first objection stands."""
    DOMAIN_CHECKS.append(check)
    return check


@domain_check
def _several_parts(candidate: Candidate, domain: Domain) -> str | None:
    if "." in candidate.molecule.key:
        return "several parts (a salt, complex or mixture); the model knows single molecules"
    return None


@domain_check
def _unseen_element(candidate: Candidate, domain: Domain) -> str | None:
    unseen = _elements(candidate.molecule).difference(domain.elements)
    return f"no training molecule contains {', '.join(sorted(unseen))}" if unseen else None


@domain_check
def _ion_or_radical(candidate: Candidate, domain: Domain) -> str | None:
    if "[" in candidate.molecule.key.replace("[N+](=O)[O-]", ""):
        atoms = candidate.molecule.mol.GetAtoms()
        if sum(atom.GetFormalCharge() for atom in atoms) or any(atom.GetNumRadicalElectrons() for atom in atoms):
            return "an ion or radical; the model knows neutral molecules"
    return None


@domain_check
def _cis_ring(candidate: Candidate, domain: Domain) -> str | None:
    if candidate.molecule.cis_atoms and not (domain.families and candidate.family == "hydrogen-bonded"):
        return "a cis ring bends the core; the prediction is for the trans isomer"
    return None


@domain_check
def _cis_decalin(candidate: Candidate, domain: Domain) -> str | None:
    mol = candidate.molecule.mol
    if "@" in candidate.molecule.smiles and has_cis_decalin(mol) and not skeletons(mol):
        return "a cis-fused decalin bends the core; the prediction is for the trans isomer"
    return None


@domain_check
def _z_bond_in_core(candidate: Candidate, domain: Domain) -> str | None:
    molecule = candidate.molecule
    if ("/" in molecule.key or "\\" in molecule.key) and _has_z_in_core(molecule, candidate.anatomy):
        return "a Z double bond bends the core; the model knows only E links"
    return None


@domain_check
def _unseen_link(candidate: Candidate, domain: Domain) -> str | None:
    unseen = _links_on_saturated_rings(candidate.molecule, candidate.anatomy) - set(domain.links_on_saturated_rings)
    return f"no training molecule has an {min(unseen)} link on a saturated ring" if unseen else None


@domain_check
def _no_five_ring_bent_core(candidate: Candidate, domain: Domain) -> str | None:
    if domain.five_ring_only and not is_five_ring_bent_core(candidate.molecule, candidate.anatomy):
        return "the model knows only five-ring bent-cores"
    return None


@domain_check
def _unlike(candidate: Candidate, domain: Domain) -> str | None:
    least = domain.least_similarity_without_shape if candidate.shape == "other" else domain.least_similarity
    return UNLIKE if candidate.similarity < least else None


@domain_check
def _unseen_or_weak_core(candidate: Candidate, domain: Domain) -> str | None:
    """Long chains make any two molecules look alike, so the core is judged by itself."""
    shape = candidate.shape
    if shape not in domain.weakest_cores:
        return f"no training molecule has the shape {shape}"
    if candidate.core_order < domain.weakest_cores[shape] - domain.core_tolerance:
        return f"{WEAK_CORE} {shape} in training"
    return None


@domain_check
def _thin_family(candidate: Candidate, domain: Domain) -> str | None:
    if domain.families is not None and candidate.family not in domain.families:
        return f"{THIN_FAMILY} {candidate.family}"
    return None


@domain_check
def _sterol_epimer(candidate: Candidate, domain: Domain) -> str | None:
    places = _sterol_inversion(candidate.molecule)
    if places and domain.sterol_inversions is not None and places not in domain.sterol_inversions:
        why = "the prediction is for the natural 3β,5α skeleton" if domain.families is None else "none was measured"
        return f"a sterol inverted at {places} has another shape; {why}"
    return None


def _sterol_inversion(molecule: Molecule) -> str:
    return ", ".join(f"C{number}" for number in inverted_centres(molecule.mol)) if "@" in molecule.smiles else ""


def _links_on_saturated_rings(molecule: Molecule, anatomy: Anatomy) -> set[str]:
    """These links stabilise a mesophase by conjugation, which a saturated ring does not offer."""
    return {
        link.kind
        for link, before, after in zip(anatomy.links, anatomy.axis, anatomy.axis[1:])
        if link.kind in ("imine", "azo") and "C" in (molecule.labels[before.exit], molecule.labels[after.entry])
    }


def _has_z_in_core(molecule: Molecule, anatomy: Anatomy) -> bool:
    kinked = {atom for atom, label in enumerate(molecule.labels) if label.endswith("/")}
    in_spacers = {a for link, atoms in zip(anatomy.links, anatomy.link_atoms) if link.kind == "spacer" for a in atoms}
    return any(
        kinked.intersection(molecule.neighbours[atom]) & anatomy.scaffold
        for atom in kinked & anatomy.scaffold - in_spacers
    )
