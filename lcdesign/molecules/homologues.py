"""Homologous series: which molecules belong together."""

from rdkit import Chem

from lcdesign.molecules.standard import Molecule

_METHYLENE = Chem.MolFromSmarts("[CH2;X4;!R]")


def series_key(molecule: Molecule) -> str:
    """What is left, stereo ignored, when every CH₂ outside a ring is taken out."""
    mol = Chem.RWMol(Chem.MolFromSmiles(molecule.key) or molecule.mol)
    Chem.RemoveStereochemistry(mol)
    for (index,) in sorted(mol.GetSubstructMatches(_METHYLENE, maxMatches=10_000), reverse=True):
        left, right = (atom.GetIdx() for atom in mol.GetAtomWithIdx(index).GetNeighbors())
        mol.AddBond(left, right, Chem.BondType.SINGLE)
        mol.RemoveAtom(index)
    mol.UpdatePropertyCache(strict=False)
    return Chem.MolToSmiles(mol)
