"""Which structures are one compound: enantiomers are, and diastereomers are not."""

from functools import lru_cache

from rdkit import Chem, rdBase

from lcdesign.molecules import stereo, sterols


@lru_cache(maxsize=4096)
def diastereomer(smiles: str) -> str:
    """One spelling for a standard SMILES and its mirror image; or nothing, if its marks add nothing to its key."""
    with rdBase.BlockLogs():
        mol = _with_natural_sterols(smiles)
        marked = {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetChiralTag() in stereo.TETRAHEDRAL}
        if len(marked) < 2 or marked in _implied(mol):
            return ""
        return stereo.one_enantiomer(Chem.CanonSmiles(Chem.MolToSmiles(mol)))


def could_be(vague: str, exact: str) -> bool:
    """For standard SMILES of one key: whether `exact` only marks centres that `vague` leaves open."""
    with rdBase.BlockLogs():
        query = stereo.mark_trans_rings(_with_natural_sterols(vague))
        mols = (stereo.mark_trans_rings(_with_natural_sterols(text)) for text in (exact, stereo.mirrored(exact)))
        return any(mol.HasSubstructMatch(query, useChirality=True) for mol in mols)


def _with_natural_sterols(smiles: str) -> Chem.Mol:
    mol = Chem.MolFromSmiles(smiles)
    for atom in mol.GetAtoms():
        atom.SetIsotope(0)
    mol = Chem.MolFromSmiles(Chem.MolToSmiles(mol))
    for centre in sterols.centres(mol):
        if (atom := mol.GetAtomWithIdx(centre.atom)).GetChiralTag() not in stereo.TETRAHEDRAL:
            atom.SetChiralTag(centre.natural)
    return mol


def _implied(mol: Chem.Mol) -> list[set[int]]:
    """Sets of marks that say only what an unmarked structure means: a trans ring, or natural sterols."""
    trans = [(ring, place) for ring, place in stereo.across_rings(mol) if stereo.is_cis(mol, ring, place) is False]
    natural = [] if sterols.inverted_centres(mol) else [{centre.atom for centre in sterols.centres(mol)}]
    return natural + [{ring[place], ring[place + len(ring) // 2]} for ring, place in trans]
