"""InChI, which does not say where a mobile hydrogen sits."""

import re

from rdkit import Chem

KEY = re.compile(r"(InChIKey=)?[A-Z]{14}-[A-Z]{10}-[A-Z]")
# RDKit may put the hydrogen of an amide, thioamide, lactam or pyridone on O or S.
_HYDROXY_IMINE = Chem.MolFromSmarts("[$([NX2]=*),nX2]=,:[#6X3]-[OX2H,SX2H]")


def is_inchi(text: str) -> bool:
    return text[:6].lower() == "inchi="


def from_inchi(text: str) -> Chem.Mol | None:
    text = "InChI=" + text[6:]
    if not re.fullmatch(r"[!-~]+", text):
        return None
    mol = Chem.MolFromInchi(text, logLevel=None)
    # The library makes some molecule even of an InChI that was cut short.
    if mol is None or _formula_bonds_and_hydrogens(Chem.MolToInchi(mol)) != _formula_bonds_and_hydrogens(text):
        return None
    return mol if "/f" in text else _as_amides(mol)


def _formula_bonds_and_hydrogens(inchi: str) -> list[str]:
    return re.split(r"/[^ch]", inchi.partition("/")[2])[0].split("/")


def _as_amides(mol: Chem.Mol) -> Chem.Mol:
    for _ in range(mol.GetNumAtoms()):
        if not (match := mol.GetSubstructMatch(_HYDROXY_IMINE)):
            break
        nitrogen, carbon, oxygen = match
        amide = Chem.Mol(mol)
        amide.GetAtomWithIdx(nitrogen).SetNumExplicitHs(mol.GetAtomWithIdx(nitrogen).GetTotalNumHs() + 1)
        amide.GetAtomWithIdx(oxygen).SetNumExplicitHs(0)
        amide.GetBondBetweenAtoms(carbon, oxygen).SetBondType(Chem.BondType.DOUBLE)
        bond = amide.GetBondBetweenAtoms(nitrogen, carbon)
        if not bond.GetIsAromatic():
            bond.SetBondType(Chem.BondType.SINGLE)
            bond.SetStereo(Chem.BondStereo.STEREONONE)
        if Chem.SanitizeMol(amide, catchErrors=True):
            break
        mol = amide
    return mol
