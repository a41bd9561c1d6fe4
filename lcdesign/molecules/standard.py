"""One standard form for every way of writing a molecule. A bad one becomes a value that carries its reason."""

import re
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.molecules import stereo, sterols
from lcdesign.molecules.formats import inchi
from lcdesign.molecules.formats.codes import smiles_of_code
from lcdesign.molecules.formats.molblocks import is_mol_block, tidied
from lcdesign.molecules.formats.shorthand import QUERY, REPEAT_UNIT, shorthand_in
from lcdesign.molecules.identity import diastereomer

MAX_HEAVY_ATOMS = 1000
MAX_RINGS = 100
_MAX_CHARACTERS = 30_000
_ATOM = re.compile(r"\[[^\]]+\]|Cl|Br|[A-Za-z]")
_STEREO_OR_HYDROGEN = re.compile(r"[@/\\ ]|\[\d*(H|#1)")
_BOND_MARKS = {2.0: "=", 3.0: "#"}
# Databases built from InChI write amides as imidic acids.
_IMIDIC_ACID = Chem.MolFromSmarts("[NX2]=!@[CX3][OX2H]")
_SEPARATED_CHARGES = Chem.MolFromSmarts("[$([+;!$([N+](=O)[O-])]),$([SX3]=O)]")


@dataclass(frozen=True)
class Unreadable:
    reason: str


@dataclass(frozen=True)
class MolBlock:
    """A mol file's text, parsed where the work is done."""

    text: str


Structure: TypeAlias = str | MolBlock | Unreadable | Chem.Mol


@dataclass(slots=True)
class Molecule:
    """A molecule in standard form, with its graph in canonical atom order."""

    smiles: str  # keeps stereocentres, Z bonds and cis rings; unmarked means E and trans
    key: str  # the same without stereocentres, so enantiomers share it
    mol: Chem.Mol
    order: list[int]  # for each graph atom, its index in `mol`
    labels: list[str]  # the SMILES symbol, then = or # for a multiple bond, or / for a Z bond
    neighbours: list[list[int]]
    bonds: tuple[np.ndarray, np.ndarray, np.ndarray]  # from, to and order, in both directions
    rings: list[list[int]]
    cis_atoms: list[int]

    @property
    def identity(self) -> str:
        """The same for one compound: its key, then after a space its stereocentres if they pick a diastereomer."""
        marks = self.smiles.replace("@@", "@").count("@")
        if marks > 1 or (marks and sterols.skeletons(self.mol)):
            return f"{self.key} {diastereomer(self.smiles)}".rstrip()
        return self.key


def standardise(structure: Structure, cis_is_trans: bool = False) -> Molecule | Unreadable:
    with rdBase.BlockLogs():
        text = as_smiles(structure)
        mol = text if isinstance(text, Unreadable) else _parse(text)
        if isinstance(mol, Unreadable):
            return mol
        assert isinstance(text, str)
        return _standard_form(mol, text, cis_is_trans)


def require_molecule(structure: Structure) -> Molecule:
    molecule = standardise(structure)
    if isinstance(molecule, Unreadable):
        raise InputError(f"cannot read {str(structure)[:200]!r}: {molecule.reason}")
    return molecule


def is_smiles(text: str) -> bool:
    """For finding the structure column: a quick look at the syntax."""
    with rdBase.BlockLogs():
        parts = text.split(" |")[0].split()
        return len(parts) == 1 and text.isascii() and Chem.MolFromSmiles(parts[0], sanitize=False) is not None


def written_as(text: str) -> str:
    """By a quick look: "smiles", "inchi", "mol block", "code", or nothing. A valid SMILES is never a code."""
    if is_mol_block(text):
        return "mol block"
    text = _trimmed(text)
    if inchi.is_inchi(text):
        return "inchi"
    if is_smiles(text):
        return "smiles"
    return "code" if smiles_of_code(text) else ""


def as_smiles(structure: Structure) -> str | Unreadable:
    if isinstance(structure, str):
        return _text_as_smiles(structure)
    mol = read_block(structure) if isinstance(structure, MolBlock) else structure
    if isinstance(mol, Unreadable):
        return mol
    if not isinstance(mol, Chem.Mol):
        return Unreadable("no structure")
    if mol.GetNumHeavyAtoms() > MAX_HEAVY_ATOMS:
        return _too_large()
    if reason := shorthand_in(mol):
        return Unreadable(reason)
    if mol.GetNumAtoms() > mol.GetNumHeavyAtoms():  # with its hydrogens, RDKit can write an inositol's mirror image
        with rdBase.BlockLogs():
            mol = Chem.RemoveHs(mol, sanitize=False)
    return Chem.MolToSmiles(stereo.without_racemic_marks(mol))


def _trimmed(text: str) -> str:
    return text.strip().strip("\u200b\ufeff")


def _text_as_smiles(text: str) -> str | Unreadable:
    if is_mol_block(text):
        return as_smiles(MolBlock(tidied(text)))
    text = _trimmed(text)
    if inchi.is_inchi(text):
        if len(text) > _MAX_CHARACTERS:
            return _too_large()
        with rdBase.BlockLogs():
            return as_smiles(inchi.from_inchi(text) or Unreadable("not a valid InChI; it may have been cut short"))
    if inchi.KEY.fullmatch(text):
        return Unreadable("an InChIKey is a hash, from which no structure can be worked out; give the InChI or SMILES")
    coded = smiles_of_code(text)
    return coded if coded and not is_smiles(text) else text


def read_block(block: MolBlock) -> Chem.Mol | Unreadable:
    if "M  END" not in block.text:
        return Unreadable("the record is truncated: it has no 'M  END' line")
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(block.text)
        if mol is None:
            return _diagnose(Chem.MolFromMolBlock(block.text, sanitize=False), "not a valid mol record")
    return mol


def _too_large() -> Unreadable:
    return Unreadable(f"larger than the limit of {MAX_HEAVY_ATOMS} heavy atoms and {MAX_RINGS} rings")


def _parse(text: str) -> Chem.Mol | Unreadable:
    if not text:
        return Unreadable("no structure")
    if len(text) > _MAX_CHARACTERS:
        return _too_large()
    if not text.isascii() or not text.isprintable():
        return Unreadable("not a SMILES: it holds a character that SMILES does not use")
    if " " in text and not re.fullmatch(r"\S+ +\|[^|]*\|", text):
        return Unreadable("a space inside the SMILES")
    if " " in text and "Sg:" in text:
        return Unreadable(REPEAT_UNIT)
    if len(text) > 3 * MAX_RINGS:  # count first, since ring perception is slow on a huge graph
        raw = Chem.MolFromSmiles(text, sanitize=False)
        if raw and (raw.GetNumHeavyAtoms() > MAX_HEAVY_ATOMS or raw.GetNumBonds() - raw.GetNumAtoms() >= MAX_RINGS):
            return _too_large()
    mol = Chem.MolFromSmiles(text) if _STEREO_OR_HYDROGEN.search(text) else _parse_plain(text)
    if mol is None:
        return _diagnose(Chem.MolFromSmiles(text, sanitize=False), _syntax_fault(text))
    if " " in text and (reason := shorthand_in(mol)):
        return Unreadable(reason)
    if " " in text and mol.GetStereoGroups():
        mol = Chem.MolFromSmiles(Chem.MolToSmiles(stereo.without_racemic_marks(mol))) or mol
    if "~" in text:
        return Unreadable(QUERY)
    if "*" in text or "#0" in text:
        return Unreadable("an attachment point, R group or repeat unit (*), not a whole molecule")
    return mol if mol.GetNumHeavyAtoms() else Unreadable("no atom other than hydrogen")


def _parse_plain(text: str) -> Chem.Mol | None:
    """A third of RDKit's usual parse goes on stereo and hydrogen atoms, which most SMILES lack."""
    mol = Chem.MolFromSmiles(text, sanitize=False)
    return None if mol is None or Chem.SanitizeMol(mol, catchErrors=True) else mol


def _syntax_fault(text: str) -> str:
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "not a SMILES: a bracket is not closed"
    closures = re.findall(r"%\d\d|\d", re.sub(r"\[[^\]]*\]", "", text))
    if is_smiles(re.sub(r"(?<=[A-Za-z\]])[%\d]+", "", text)) and any(closures.count(c) % 2 for c in closures):
        return "not a SMILES: a ring is not closed"
    return (
        "not a SMILES, an InChI or a code such as 5CB (names are not looked up, except a measured compound's full one)"
    )


def _diagnose(raw: Chem.Mol | None, otherwise: str) -> Unreadable:
    problems = Chem.DetectChemistryProblems(raw) if raw else ()
    return Unreadable(f"not a valid structure: {problems[0].Message().strip()}" if problems else otherwise)


def _standard_form(mol: Chem.Mol, text: str, cis_is_trans: bool) -> Molecule:
    if "[" in text or "S" in text:
        for atom in mol.GetAtoms() if ":" in text else ():
            atom.SetAtomMapNum(0)
        if mol.HasSubstructMatch(_SEPARATED_CHARGES):
            from rdkit.Chem.MolStandardize import rdMolStandardize

            mol = Chem.MolFromSmiles(Chem.MolToSmiles(rdMolStandardize.Normalize(mol))) or mol
    for nitrogen, carbon, oxygen in mol.GetSubstructMatches(_IMIDIC_ACID):
        _to_amide(mol, nitrogen, carbon, oxygen)
    kinked = stereo.keep_only_z_marks(mol) if "/" in text or "\\" in text or "|" in text else []
    cis = stereo.keep_only_cis_marks(mol, cis_is_trans) if "@" in text else []
    if not kinked and "@" not in text:
        Chem.RemoveStereochemistry(mol)
    elif "/" in text or "\\" in text:
        _clear_directions(mol)
    smiles = key = Chem.MolToSmiles(mol)
    flat = mol
    if re.search(r"@|\[\d|\[H\]", smiles):
        smiles = Chem.CanonSmiles(smiles)
        flat = Chem.Mol(mol)
        for atom in flat.GetAtoms():
            atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
            atom.SetIsotope(0)
            atom.SetIntProp("source", atom.GetIdx())
            if atom.GetAtomicNum() == 6 and not atom.GetFormalCharge() and not atom.GetNumRadicalElectrons():
                atom.SetNoImplicit(False)
        flat = Chem.RemoveAllHs(flat)
        key = Chem.MolToSmiles(flat)
    order = list(map(int, flat.GetProp("_smilesAtomOutputOrder").strip("[,]").split(",")))
    rows = np.array(order)
    adjacency = Chem.GetAdjacencyMatrix(flat, useBO=True, force=True).take(rows, 0).take(rows, 1)
    flat.ClearProp("AdjacencyMatrixBO")  # RDKit keeps a copy, which is half the size of the molecule
    starts, ends = adjacency.nonzero()
    orders = adjacency[starts, ends]
    labels = _ATOM.findall(key)
    neighbours: list[list[int]] = [[] for _ in labels]
    for start, end in zip(starts.tolist(), ends.tolist()):
        neighbours[start].append(end)
    multiple = orders > 1.6
    for start, bond_order in zip(starts[multiple].tolist(), orders[multiple].tolist()):
        labels[start] += _BOND_MARKS.get(bond_order, "#")
    place = {index: position for position, index in enumerate(order)}
    rings = sorted([place[index] for index in ring] for ring in flat.GetRingInfo().AtomRings())
    if flat is not mol:
        order = [flat.GetAtomWithIdx(index).GetIntProp("source") for index in order]
        place = {index: position for position, index in enumerate(order)}
    for pair in kinked:
        for index in pair:
            labels[place[index]] = labels[place[index]].rstrip("=") + "/"
    return Molecule(smiles, key, mol, order, labels, neighbours, (starts, ends, orders), rings, [place[a] for a in cis])


def _clear_directions(mol: Chem.Mol) -> None:
    """Slashes belong to single bonds, so write them afresh from the double bonds that are still marked."""
    for bond in mol.GetBonds():
        bond.SetBondDir(Chem.BondDir.NONE)
    Chem.SetDoubleBondNeighborDirections(mol)


def _to_amide(mol: Chem.Mol, nitrogen: int, carbon: int, oxygen: int) -> None:
    bond = mol.GetBondBetweenAtoms(nitrogen, carbon)
    if bond.GetBondType() != Chem.BondType.DOUBLE:  # a second hydroxyl on the same carbon
        return
    bond.SetBondType(Chem.BondType.SINGLE)
    bond.SetStereo(Chem.BondStereo.STEREONONE)
    mol.GetBondBetweenAtoms(carbon, oxygen).SetBondType(Chem.BondType.DOUBLE)
    for index in (nitrogen, oxygen):
        mol.GetAtomWithIdx(index).SetNumExplicitHs(0)
        mol.GetAtomWithIdx(index).SetNoImplicit(False)
    Chem.SanitizeMol(mol)
