"""What the reagents on a user's shelf make in one step: esters, Schiff bases, biaryls, tolanes and ethers."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions
from rdkit.Chem.MolStandardize.rdMolStandardize import Uncharger

from lcdesign.design.libraries.enumeration import Library, Member
from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.tables import Reading
from lcdesign.files.tables.heading import some_of
from lcdesign.measurements.lab_sheet import LabSheet, read_sheet
from lcdesign.molecules.standard import is_smiles

MAX_SITES = 6


class Reaction(NamedTuple):
    name: str
    partners: tuple[str, str]
    first: tuple[str, ...]  # SMARTS of the reacting group; of several, a reagent uses the first that it has
    second: tuple[str, ...]
    product: str


_HALIDES = ("[c:2]I", "[c:2][Br,$(OS(=O)(=O)C(F)(F)F)]", "[c:2]Cl")
REACTIONS = (
    Reaction(
        "esterification", ("acids", "phenols"), ("[#6:4][CX3:1](=[O:2])[$([OH]),Cl]",),
        ("[OH;$(Oc):3]", "[OH;$(O[CX4;H1,H2]):3]"), "[*:4][C:1](=[O:2])[OH0:3]",
    ),
    Reaction(
        "condensation", ("aldehydes", "anilines"), ("[CH;$(C[#6]):1]=O",), ("[NH2;$(Nc):2]",), "[CH:1]=[NH0:2]"
    ),
    Reaction(
        "Suzuki coupling", ("boronic acids", "halides"), ("[c:1][B;$(B(O)O),$([B-](F)(F)F)]",),
        _HALIDES, "[c:1]-[c:2]",
    ),
    Reaction("Sonogashira coupling", ("alkynes", "halides"), ("[CH;$(C#C):1]",), _HALIDES[:2], "[CH0:1]-[c:2]"),
    Reaction(
        "alkylation", ("phenols", "alkyl halides"), ("[OH;$(Oc):1]",),
        ("[CH2;X4:2][Br,I,$(OS(=O)=O)]",), "[OH0:1][CH2:2]"
    ),
)  # fmt: skip


class Reagent(NamedTuple):
    name: str
    smiles: str
    group: str
    sites: int


@cache
def _reaction(smarts: str) -> Any:
    return rdChemReactions.ReactionFromSmarts(smarts)


@dataclass(frozen=True)
class Products:
    """Each of `firsts` with each of `seconds`. One with several sites reacts at them all."""

    reaction: Reaction
    firsts: list[Reagent]
    seconds: list[Reagent]

    @property
    def size(self) -> int:
        return len(self.firsts) * len(self.seconds)

    def member(self, number: int) -> Member:
        first, second = self.firsts[number // len(self.seconds)], self.seconds[number % len(self.seconds)]
        step, growing = _reaction(f"{first.group}.{second.group}>>{self.reaction.product}"), int(second.sites > 1)
        mols = [Chem.MolFromSmiles(first.smiles), Chem.MolFromSmiles(second.smiles)]
        with rdBase.BlockLogs():
            for _ in range(first.sites * second.sites):
                mols[growing] = step.RunReactants(mols, 1)[0][0]
                Chem.SanitizeMol(mols[growing], catchErrors=True)
        smiles = Chem.MolToSmiles(mols[growing])
        counts = [
            f"{other.sites} × {one.name}" if other.sites > 1 else one.name
            for one, other in ((first, second), (second, first))
        ]
        return Member(smiles, smiles, f"{' + '.join(counts)} ({self.reaction.name})")


def _as_partner(name: str, mol: Chem.Mol, groups: tuple[str, ...]) -> Reagent | None:
    for group in groups:
        if 0 < (sites := len(mol.GetSubstructMatches(Chem.MolFromSmarts(group)))) <= MAX_SITES:
            return Reagent(name, Chem.MolToSmiles(mol), group, sites)
    return None


def _reagents(sheet: LabSheet) -> list[tuple[str, Chem.Mol]]:
    names = sheet.names()
    sheet.table.refuse_problems()
    found: dict[str, tuple[str, Chem.Mol]] = {}
    for name, molecule in zip(names, sheet.molecules):
        assert molecule
        parent = max(Chem.GetMolFrags(molecule.mol, asMols=True), key=Chem.Mol.GetNumHeavyAtoms)  # of a hydrochloride
        parent = parent if parent.HasSubstructMatch(Chem.MolFromSmarts("[B-]")) else Uncharger().uncharge(parent)
        found.setdefault(Chem.MolToSmiles(parent), (name or molecule.smiles, parent))
    return list(found.values())


def read_shelf(source: Any, reading: Reading) -> Library:
    """The reagents sort themselves by their groups."""
    reagents = read_sheet(settled(source, is_smiles), None, reading, _reagents)
    families, counts, used = [], [], set()
    for reaction in REACTIONS:
        pairs = [(_as_partner(*one, reaction.first), _as_partner(*one, reaction.second)) for one in reagents]
        # One that has both groups would react with itself, unless the second is a sluggish chloride.
        firsts = [first for first, second in pairs if first and (not second or second.group.endswith("Cl"))]
        seconds = [second for first, second in pairs if second and not first]
        single = [one for one in firsts if one.sites == 1]
        # Two reagents with several sites each would make a polymer.
        several = Products(
            reaction, [one for one in firsts if one.sites > 1], [one for one in seconds if one.sites == 1]
        )
        own = [family for family in (Products(reaction, single, seconds), several) if family.size]
        counts += [f"{reaction.partners[0]} × {reaction.partners[1]}: {sum(one.size for one in own):,}"] if own else []
        used |= {reagent.name for family in own for reagent in (*family.firsts, *family.seconds)}
        families += own
    if not families:
        pairings = ", ".join(" with ".join(reaction.partners) for reaction in REACTIONS)
        raise InputError(f"nothing on the shelf reacts; it needs {pairings}")
    idle = [name for name, _ in reagents if name not in used]
    notes = [f"The shelf gives {'; '.join(counts)}."]
    notes += [f"Not used, as they have no partner or would react with themselves: {some_of(idle)}."] if idle else []
    return Library(families, notes)
