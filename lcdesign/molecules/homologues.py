"""Homologous series: which molecules belong together, and which chains of a molecule can be varied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.molecules.anatomy import CHAIN_ATOMS, Anatomy, dissect, distances
from lcdesign.molecules.families import build_of
from lcdesign.molecules.standard import Molecule
from lcdesign.molecules.sterols import skeletons
from lcdesign.molecules.templates import ATOM, WORKING, Template

MODES = ("both", "first", "second", "free", "spacer")
_MANY_TAILED = ("disc", "polycatenar", "hydrogen-bonded")
_N_O_M = Chem.MolFromSmarts("[CX4]Oc1ccc(cc1)[CH]=Nc1ccc([CX4])cc1")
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
    in_chiral_chain: bool = False
    in_sterol_chain: bool = False  # the side chain on C17, which is part of the mesogen's core

    @property
    def n(self) -> int:
        return self.length + self.other_carbons


@dataclass(frozen=True)
class Chains:
    smiles: str
    runs: list[Run]  # in the order written, and known to users as A, B, C…
    has_many_tails: bool

    @property
    def terminal(self) -> list[Run]:
        """The longest run of each terminal chain."""
        longest = {run.chain: run for run in sorted(self.runs, key=lambda run: run.length) if run.is_terminal}
        return sorted(longest.values(), key=lambda run: run.start)

    @property
    def spacers(self) -> list[Run]:
        """The longest runs between rings."""
        linking = [run for run in self.runs if run.chain < 0]
        return [run for run in linking if run.length == max(other.length for other in linking)]

    @property
    def usual(self) -> list[Run]:
        """What a chemist would vary. A chiral tail comes from one alcohol or acid, so it is the last choice."""
        achiral = [run for run in self.terminal if not run.in_chiral_chain]
        flexible = [run for run in self.spacers if run.length >= CHAIN_ATOMS]
        return achiral or flexible or self.terminal or self.spacers

    def template(self, vary: str = "both") -> Template:
        """`vary` is one of MODES, or the letters of runs: `AC` varies two together, `A,C` freely."""
        terminal = self.terminal
        mode = vary.lower()
        if mode in MODES:
            kinds = [[run for run in terminal if run.n == n] for n in dict.fromkeys(run.n for run in terminal)]
            first, second = (
                (kinds[0], [r for kind in kinds[1:] for r in kind])
                if self.has_many_tails and kinds
                else (terminal[:1], terminal[1:])
            )
            sets = {
                "both": [self.usual],
                "first": [first],
                "second": [second],
                "free": [first, second],
                "spacer": [self.spacers],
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
            cure = f"letters from {self.lettered()}" if self.runs else f"a template such as {WORKING}"
            besides = " but the sterol's own" if mode != "spacer" and any(r.in_sterol_chain for r in self.runs) else ""
            raise InputError(f"{self.smiles} has no {lack} to vary{besides}; give a member with one, or {cure}")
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
    if alkoxy := molecule.mol.GetSubstructMatch(_N_O_M):  # so that n and m are those of the code nO.m
        carbon, oxygen = map(molecule.order.index, alkoxy[:2])
        chain = distances(molecule.neighbours, set(range(len(molecule.labels))) - {oxygen}, carbon)
        ends.sort(key=lambda atom: atom not in chain)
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
    has_many_tails = anatomy.shape == "disc" or build_of(molecule, anatomy).family in _MANY_TAILED
    runs = [_run(molecule, anatomy, has_many_tails, group[0][0], [atom for _, atom in group]) for group in groups]
    return Chains(smiles, _twins_counted_apart([run for run in runs if run]), has_many_tails)


def _twins_counted_apart(runs: list[Run]) -> list[Run]:
    """Like runs in the links change together, as in (CH₂)ₙC≡C(CH₂)ₙ, and then n is the length of each."""
    lengths = [run.length for run in runs if run.chain < 0]
    return [replace(run, other_carbons=0) if run.chain < 0 and lengths.count(run.length) > 1 else run for run in runs]


def _run(molecule: Molecule, anatomy: Anatomy, has_many_tails: bool, start: int, atoms: list[int]) -> Run | None:
    if not anatomy.units:
        return Run(start, len(atoms), 0, 0, True)
    if atoms[0] in anatomy.scaffold:
        link = anatomy.scaffold.difference(*molecule.rings)
        return Run(start, len(atoms), len(_hydrocarbon(molecule, link, atoms)) - len(atoms), -1, False)
    outside = set(range(len(molecule.labels))) - anatomy.scaffold
    branch = distances(molecule.neighbours, outside, atoms[0])
    owner = next((s for unit in anatomy.units for s in unit.substituents if s.first in branch), None)
    if owner is None:
        return None
    is_terminal = any(owner is end for end in anatomy.ends) or (has_many_tails and owner.group.length >= CHAIN_ATOMS)
    hydrocarbon = _hydrocarbon(molecule, set(branch), atoms)
    depth = distances(molecule.neighbours, outside, owner.first)
    around = molecule.neighbours[atoms[0]]
    is_side_methyl = (
        len(atoms) == len(around) == 1 and around[0] in hydrocarbon and len(molecule.neighbours[around[0]]) > 2
    )
    in_sterol_chain = any(molecule.order[owner.root] == sterol[17] for sterol in skeletons(molecule.mol)) and (
        molecule.labels[owner.first] == "C"
    )
    return Run(
        start,
        len(atoms),
        _main_chain(molecule.neighbours, hydrocarbon, min(hydrocarbon, key=depth.__getitem__), atoms[0]) - len(atoms),
        owner.first,
        is_terminal and not is_side_methyl and not in_sterol_chain,
        _has_stereocentre(molecule, set(branch)),
        in_sterol_chain,
    )


def _hydrocarbon(molecule: Molecule, within: set[int], run: list[int]) -> set[int]:
    """A run and the carbons joined to it, up to a heteroatom, C=O, C=N, C≡N or CF₂."""

    def counts(atom: int) -> bool:
        label, others = molecule.labels[atom], [molecule.labels[other] for other in molecule.neighbours[atom]]
        is_functional = label != "C" and any(re.match(r"[^Cc].*[=#/]", other) for other in others)
        return label.rstrip("=#/") == "C" and not is_functional and others.count("F") < 2

    return set(distances(molecule.neighbours, set(filter(counts, within)), run[0]))


def _main_chain(neighbours: list[list[int]], carbons: set[int], first: int, through: int) -> int:
    """The length of the longest chain that holds both atoms: 8 for octan-2-yl, and 6 for 2-ethylhexyl."""
    depth, from_through = distances(neighbours, carbons, first), distances(neighbours, carbons, through)
    apart = depth[through]
    beyond = max(steps for atom, steps in from_through.items() if depth[atom] == apart + steps)
    behind = max(steps for atom, steps in depth.items() if from_through[atom] == apart + steps) if apart else 0
    return behind + apart + 1 + beyond


def _has_stereocentre(molecule: Molecule, atoms: set[int]) -> bool:
    """Marked or not."""
    forks = [molecule.mol.GetAtomWithIdx(molecule.order[atom]) for atom in atoms if len(molecule.neighbours[atom]) > 2]
    ranks = Chem.CanonicalRankAtoms(molecule.mol, breakTies=False, includeChirality=False) if forks else []
    return any(
        fork.GetTotalDegree() == 4 and len({ranks[other.GetIdx()] for other in fork.GetNeighbors()}) == fork.GetDegree()
        for fork in forks
    )
