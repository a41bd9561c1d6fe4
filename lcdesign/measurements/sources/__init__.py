"""One module for each public source, found by itself. It has a `DATASET`, and a function `measurements`."""

from lcdesign.molecules.standard import Molecule, Unreadable, require_molecule, standardise


def read_as_trans(smiles: str) -> tuple[Molecule | Unreadable, bool]:
    """Also says whether a ring was marked cis. In a compilation of mesogens, that is an error of its export."""
    molecule = standardise(smiles, cis_is_trans=True)
    if isinstance(molecule, Molecule) and molecule.cis_atoms:
        return require_molecule(molecule.smiles), True
    return molecule, False
