"""Homologous series: which molecules belong together, and which chains of a molecule can be varied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.molecules.anatomy import CHAIN_ATOMS, Anatomy, dissect, distances
from lcdesign.molecules.standard import Molecule
from lcdesign.molecules.templates import ATOM, WORKING, Template

MODES = ("both", "first", "second", "free", "spacer")
_METHYLENE = Chem.MolFromSmarts("[CH2;X4;!R]")


def series_key(molecule: Molecule) -> str:
    """What is left, stereo ignored, when every CH₂ outside a ring is taken out."""
    with rdBase.BlockLogs():
        mol = Chem.RWMol(Chem.MolFromSmiles(molecule.key) or molecule.mol)
    Chem.RemoveStereochemistry(mol)
    for (index,) in sorted(mol.GetSubstructMatches(_METHYLENE, maxMatches=10_000), reverse=True):
        left, right = (atom.GetIdx() for atom in mol.GetAtomWithIdx(index).GetNeighbors())
        mol.AddBond(left, right, Chem.BondType.SINGLE)
        mol.RemoveAtom(index)
    mol.UpdatePropertyCache(strict=False)
    return Chem.MolToSmiles(mol)


@dataclass(frozen=True)
class Run:
    """Consecutive CH₂, with the CH₃ that ends them if there is one."""

    start: int  # in the text of the SMILES
    length: int
    other_carbons: int  # along the same hydrocarbon chain; n counts these too
    chain: int  # which substituent it is in, or −1 for a link
    is_terminal: bool

    @property
    def n(self) -> int:
        return self.length + self.other_carbons


@dataclass(frozen=True)
class Chains:
    smiles: str
    runs: list[Run]  # in the order written, and known to users as A, B, C…
    is_disc: bool

    @property
    def terminal(self) -> list[Run]:
        """The longest run of each terminal chain."""
        longest = {run.chain: run for run in sorted(self.runs, key=lambda run: run.length) if run.is_terminal}
        return sorted(longest.values(), key=lambda run: run.start)

    def template(self, vary: str = "both") -> Template:
        """`vary` is one of MODES, or the letters of runs: `AC` varies two together, `A,C` freely."""
        terminal, spacers = self.terminal, [run for run in self.runs if run.chain < 0]
        spacers = [run for run in spacers if run.length == max(other.length for other in spacers)]
        mode = vary.lower()
        if mode in MODES:
            kinds = [[run for run in terminal if run.n == n] for n in dict.fromkeys(run.n for run in terminal)]
            first, second = (
                (kinds[0], [r for kind in kinds[1:] for r in kind])
                if self.is_disc and kinds
                else (terminal[:1], terminal[1:])
            )
            sets = {
                "both": [terminal or spacers],
                "first": [first],
                "second": [second],
                "free": [first, second],
                "spacer": [spacers],
            }[mode]
        elif re.fullmatch(r"[A-Z]+(,[A-Z]+)?", vary.upper()) and set(vary.upper()) <= {
            ",",
            *ascii_uppercase[: len(self.runs)],
        }:
            sets = [[self.runs[ascii_uppercase.index(letter)] for letter in part] for part in vary.upper().split(",")]
        else:
            raise InputError(f"cannot vary {vary!r}; choose {', '.join(MODES)}, or letters from {self.lettered()}")
        if not all(sets):
            lack = "spacer" if mode == "spacer" else "second chain" if terminal else "chain"
            raise InputError(
                f"{self.smiles} has no {lack} to vary; give a member with one, or a template such as {WORKING}"
            )
        return self.varying(*sets)

    def varying(self, by_n: Sequence[Run], by_m: Sequence[Run] = ()) -> Template:
        variable = dict.fromkeys(by_m, "m") | dict.fromkeys(by_n, "n")
        return Template(
            self._written(
                {r: f"C{{{v}{f'-{r.other_carbons}' if r.other_carbons else ''}}}" for r, v in variable.items()}
            )
        )

    def lettered(self) -> str:
        return self._written({run: f"<{letter}>" for run, letter in zip(self.runs, ascii_uppercase)})

    def _written(self, replacements: dict[Run, str]) -> str:
        text = self.smiles
        for run in sorted(replacements, key=lambda run: -run.start):
            text = text[: run.start] + replacements[run] + text[run.start + run.length :]
        return text


def find_chains(molecule: Molecule) -> Chains:
    """Runs are cut out of the SMILES as text, which leaves every stereocentre and link as it was."""
    anatomy = dissect(molecule)
    # Begun at an end atom or in a ring, a SMILES writes each run as consecutive letters.
    ends = [atom for atom, around in enumerate(molecule.neighbours) if len(around) == 1]
    root = molecule.order[(ends or sorted(anatomy.scaffold.difference(*anatomy.link_atoms)) or [0])[0]]
    smiles = Chem.MolToSmiles(molecule.mol, rootedAtAtom=root)
    place = {index: atom for atom, index in enumerate(molecule.order)}
    written = [place.get(int(index)) for index in re.findall(r"\d+", molecule.mol.GetProp("_smilesAtomOutputOrder"))]
    in_ring = {atom for ring in molecule.rings for atom in ring}
    groups: list[list[tuple[int, int]]] = []
    for token, atom in zip(ATOM.finditer(smiles), written):
        if atom is None or atom in in_ring:
            continue
        if token[0] == molecule.labels[atom] == "C" and len(molecule.neighbours[atom]) <= 2:
            if not groups or groups[-1][-1][0] != token.start() - 1:
                groups.append([])
            groups[-1].append((token.start(), atom))
    runs = [_run(molecule, anatomy, group[0][0], [atom for _, atom in group]) for group in groups]
    return Chains(smiles, [run for run in runs if run], anatomy.shape == "disc")


def _run(molecule: Molecule, anatomy: Anatomy, start: int, atoms: list[int]) -> Run | None:
    if atoms[0] in anatomy.scaffold or not anatomy.units:
        return Run(start, len(atoms), 0, -1 if anatomy.units else 0, not anatomy.units)
    outside = set(range(len(molecule.labels))) - anatomy.scaffold
    branch = distances(molecule.neighbours, outside, atoms[0])
    owner = next((s for unit in anatomy.units for s in unit.substituents if s.first in branch), None)
    if owner is None:
        return None
    is_terminal = any(owner is end for end in anatomy.ends) or (
        anatomy.shape == "disc" and owner.group.length >= CHAIN_ATOMS
    )
    depth = distances(molecule.neighbours, outside, owner.first)
    hydrocarbon = {
        atom
        for atom in branch
        if molecule.labels[atom].rstrip("=#/") == "C"
        and all(
            molecule.labels[other] != "F" and not re.match(r"[^C]\w*[=#]", molecule.labels[other])
            for other in molecule.neighbours[atom]
        )
    } | set(atoms)
    stretch = [depth[atom] for atom in distances(molecule.neighbours, hydrocarbon, atoms[0])]
    is_side_methyl = len(atoms) == 1 and len(molecule.neighbours[atoms[0]]) == 1 and len(stretch) > 1
    return Run(
        start, len(atoms), max(stretch) - min(stretch) + 1 - len(atoms), owner.first, is_terminal and not is_side_methyl
    )
