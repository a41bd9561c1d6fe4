"""The field's usual changes to a mesogen: lateral groups, links, terminal groups, rings, and a bent core's centre."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rdkit import Chem

from lcdesign.molecules.anatomy import Anatomy, Unit, dissect, distances
from lcdesign.molecules.editing import (
    DIRECT_BOND,
    HYDROGEN,
    Joint,
    Site,
    edited,
    group_site,
    is_single,
    link_site,
    piece_at,
    ring_site,
)
from lcdesign.molecules.families import build_of
from lcdesign.molecules.naming import group_name, link_name, position, ring_name
from lcdesign.molecules.standard import Molecule, standardise

LATERAL = {"F": "F", "Cl": "Cl", "Br": "Br", "CH3": "C", "CN": "C#N", "NO2": "[N+](=O)[O-]", "OCH3": "OC"}
TERMINAL = {name: LATERAL[name] for name in ("F", "Cl", "CN", "NO2", "OCH3")} | {
    "NCS": "N=C=S", "CF3": "C(F)(F)F", "OCF3": "OC(F)(F)F",
}  # fmt: skip
_LINKS = {
    "direct bond": DIRECT_BOND, "COO": "*C(=O)O*", "OOC": "*OC(=O)*", "CH=N": "*C=N*", "N=CH": "*N=C*",
    "N=N": "*N=N*", "C≡C": "*C#C*", "CH=CH": "*C=C*", "CH2CH2": "*CC*", "CH2O": "*CO*", "OCH2": "*OC*",
    "CF2O": "*C(F)(F)O*", "OCF2": "*OC(F)(F)*",
}  # fmt: skip
# Positions count from where the axis enters.
_RINGS = {
    "benzene": "*c1ccc(*)cc1", "cyclohexane": "*C1CCC(*)CC1", "2,3-difluorobenzene": "*c1c(F)c(F)c(*)cc1",
    "pyridine (N2)": "*c1ncc(*)cc1", "pyridine (N3)": "*c1cnc(*)cc1", "pyrimidine (N2,6)": "*c1ncc(*)cn1",
    "pyrimidine (N3,5)": "*c1cnc(*)nc1", "dioxane (O2,6)": "*C1OCC(*)CO1", "dioxane (O3,5)": "*C1COC(*)OC1",
    "naphthalene-2,6": "*c1ccc2cc(*)ccc2c1", "thiophene-2,5": "*c1ccc(*)s1",
}  # fmt: skip
_ADDED_RINGS = ("benzene", "cyclohexane")
_CENTRES = {
    "1,3-benzene": "*c1cccc(*)c1", "2-methylbenzene": "*c1cccc(*)c1C", "2-nitrobenzene": "*c1cccc(*)c1[N+](=O)[O-]",
    "4-chlorobenzene": "*c1ccc(Cl)c(*)c1", "4-cyanobenzene": "*c1ccc(C#N)c(*)c1",
    "4,6-dichlorobenzene": "*c1c(Cl)cc(Cl)c(*)c1", "pyridine-2,6": "*c1cccc(*)n1",
    "naphthalene-2,7": "*c1ccc2ccc(*)cc2c1", "biphenyl-3,4'": "*c1cccc(-c2ccc(*)cc2)c1",
    "2,5-diphenyloxadiazole": "*c1ccc(cc1)-c1nnc(o1)-c1ccc(*)cc1",
}  # fmt: skip
# What a chemist would not make: a leaving group or a conjugating link on a saturated ring, an orthoester,
# an activated ester or halide between two ring nitrogens, O or F on thiophene, and a fluorinated alkyl ether.
_UNSOUND = Chem.MolFromSmarts(
    "[$([CX4;R;H1]!@[F,Cl,Br,#7]),$([CX4;R]!@[CH]=N),"
    "$([CX4;R](O)(O)!@[!#6,$([#6]~[O,F,N])]),$([CX4;R](CO)(CO)!@[!#6]),"
    "$(c(:n)(:n)!@[Cl,Br,$(OC=O),$(OC(F)F),$(N=*),$([N+])]),"
    "$(c(:s)!@[O,F]),$([CX4;R]OC(F)F)]"
)
_BENT_FROM = 40  # degrees


class Change(NamedTuple):
    kind: str
    words: str
    place: str
    site: Site
    piece: str


class Variant(NamedTuple):
    change: str
    kind: str
    smiles: str
    changed_atoms: list[int]  # counted from 0 in the order of `smiles`


def variants(molecule: Molecule) -> list[Variant]:
    """Each distinct single change; and for a symmetric molecule, the same change on both sides."""
    anatomy, faults = dissect(molecule), len(molecule.mol.GetSubstructMatches(_UNSOUND))
    found: dict[str, Variant] = {}

    def tried(changes: list[Change], note: str = "") -> str:
        result = edited(molecule, [(change.site, change.piece) for change in changes])
        made = result and standardise(result.smiles)
        if not result or not isinstance(made, Molecule) or len(made.mol.GetSubstructMatches(_UNSOUND)) > faults:
            return molecule.smiles
        found.setdefault(
            made.smiles, Variant(f"{changes[0].words} at {changes[0].place}{note}", changes[0].kind, *result)
        )
        return made.smiles

    # Changes at two places are mirror images if each alone gives the same molecule.
    alike: dict[tuple[str, str], dict[str, Change]] = {}
    for changes in (_laterals, _links, _spacers, _terminals, _rings, _centres):
        for change in changes(molecule, anatomy):
            alike.setdefault((change.kind, tried([change])), {}).setdefault(change.place.split(",")[0], change)
    for (_, smiles), places in alike.items():
        if len(places) == 2 and smiles != molecule.smiles and _are_mirrored(molecule, *places.values()):
            tried(list(places.values()), ", on both sides")
    return [variant for smiles, variant in found.items() if smiles != molecule.smiles]


def _are_mirrored(molecule: Molecule, first: Change, second: Change) -> bool:
    """And not merely two ways to one molecule, as a ring added at either end of a terphenyl is."""
    ranks = Chem.CanonicalRankAtoms(molecule.mol, breakTies=False, includeChirality=False)
    ends = [sorted(ranks[molecule.order[kept]] for kept, _ in one.site.joints if kept >= 0) for one in (first, second)]
    return ends[0] == ends[1]


def _laterals(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    for number, unit in enumerate(anatomy.axis + [u for u in anatomy.units if u not in anatomy.axis], 1):
        steps = distances(molecule.neighbours, unit.atoms, unit.entry if unit.entry >= 0 else min(unit.atoms))
        for atom in sorted(unit.atoms, key=lambda atom: (steps[atom], atom)):
            if molecule.labels[atom] == "c" and len(molecule.neighbours[atom]) == 2:
                site, place = Site(frozenset(), (Joint(atom, -1),)), f"ring {number}, {position(unit, atom)}"
                yield from (Change("lateral", f"add {name}", place, site, f"*{g}") for name, g in LATERAL.items())
        for one in anatomy.laterals(unit):
            if molecule.labels[one.root] == "c" and one.group.text != "O=":
                words, place = f"remove {group_name(molecule, one)}", f"ring {number}, {position(unit, one.root)}"
                yield Change("lateral", words, place, group_site(molecule, one), HYDROGEN)


def _links(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    for place, link in enumerate(anatomy.links):
        site = link_site(molecule, anatomy, place)
        if link.length in (0, 2) and is_single(molecule, site):
            for name, piece in _LINKS.items():
                yield Change("link", f"{link_name(link)} to {name}", f"link {place + 1}", site, piece)


def _spacers(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    """One carbon changes the parity, and two keep it."""
    for place in build_of(molecule, anatomy).spacers:
        site = link_site(molecule, anatomy, place)
        old = piece_at(molecule, site)
        run = max(re.findall(r"C+(?![#=l(])", old), key=len, default="")
        pieces = {f"{step:+} CH2": old.replace(run, "C" * (len(run) + step), 1) for step in (-2, -1, 1, 2) if run[2:]}
        length = anatomy.links[place].length
        pieces |= {"to all CH2": f"*{'C' * length}*", "to a diether": f"*O{'C' * (length - 2)}O*"}
        if is_single(molecule, site) and "(C" not in old:
            for name, piece in pieces.items():
                yield Change("spacer", f"spacer {name}", f"link {place + 1}", site, piece)


def _terminals(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    build = build_of(molecule, anatomy)
    for number, end in enumerate(anatomy.ends if anatomy.axis else (), 1):
        carbons = end.group.methylenes if end.group.methylenes > 1 else 5
        chain, alkyl, site = "C" * carbons, f"C{carbons}H{2 * carbons + 1}", group_site(molecule, end)
        options = TERMINAL | {alkyl: chain, f"O{alkyl}": f"O{chain}"}
        options |= {f"COO{alkyl}": f"C(=O)O{chain}", f"OOC{alkyl}": f"OC(=O){chain}"}
        if build.sterols:
            options |= {f"OCOO{alkyl}": f"OC(=O)O{chain}", "benzoate": "OC(=O)c1ccccc1"}
        if is_single(molecule, site):
            for name, group in options.items():
                yield Change("terminal", f"change to {name}", f"end {number}", site, f"*{group}")


def _rings(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    for place, unit in enumerate(anatomy.axis):
        if len(unit.rings) <= 2 and not _is_centre(anatomy, unit) and (site := ring_site(molecule, anatomy, place)):
            old = ("substituted " if anatomy.laterals(unit) else "") + ring_name(molecule, unit)
            if is_single(molecule, site):
                for name, piece in _RINGS.items():
                    yield Change("ring", f"{old} to {name}", f"ring {place + 1}", site, piece)
    in_sterols = [atom for atoms in build_of(molecule, anatomy).sterols.values() for atom in atoms.values()]
    for number, end in enumerate(anatomy.ends if anatomy.axis else (), 1):
        site = Site(frozenset(), (Joint(end.root, end.first), Joint(end.first, end.root)))
        if is_single(molecule, site) and end.root not in in_sterols:
            for name in _ADDED_RINGS:
                yield Change("added ring", f"add a {name} ring", f"end {number}", site, _RINGS[name])


def _centres(molecule: Molecule, anatomy: Anatomy) -> Iterator[Change]:
    site = ring_site(molecule, anatomy, anatomy.apex) if anatomy.apex >= 0 else None
    if site and _is_centre(anatomy, anatomy.axis[anatomy.apex]) and is_single(molecule, site):
        for way in (site, Site(site.atoms, site.joints[::-1])):
            for name, piece in _CENTRES.items():
                words = f"centre to {name}" + ("" if way is site else ", turned round,")
                yield Change("centre", words, f"ring {anatomy.apex + 1}", way, piece)


def _is_centre(anatomy: Anatomy, unit: Unit) -> bool:
    return anatomy.apex >= 0 and unit is anatomy.axis[anatomy.apex] and unit.bend >= _BENT_FROM
