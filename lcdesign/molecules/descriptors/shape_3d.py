"""The mesogen descriptors that need a conformer."""

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdForceFieldHelpers

from lcdesign.molecules.anatomy import dissect
from lcdesign.molecules.standard import require_molecule

MEANINGS = {
    "length_angstrom": "length along the long axis, van der Waals radii included",
    "breadth_angstrom": "diameter of the cylinder round the long axis that holds the molecule",
    "length_over_breadth": "length over breadth",
    "bend_angle_deg": "angle between the two halves of the core; 180 for a rod",
    "dipole_along_debye": "dipole along the long axis, from MMFF94 charges",
    "dipole_across_debye": "dipole across the long axis, from MMFF94 charges",
}
_DEBYE_PER_E_ANGSTROM = 4.80320


def shape_descriptors(mol: Chem.Mol) -> list[float]:
    positions = mol.GetConformer().GetPositions()
    masses = np.array([atom.GetMass() for atom in mol.GetAtoms()])
    radii = np.array([Chem.GetPeriodicTable().GetRvdw(atom.GetAtomicNum()) for atom in mol.GetAtoms()])
    positions = positions - np.average(positions, axis=0, weights=masses)
    axis = np.linalg.eigh((positions.T * masses) @ positions)[1][:, -1]
    along = positions @ axis
    length = (along + radii).max() - (along - radii).min()
    breadth = 2 * (np.linalg.norm(positions - np.outer(along, axis), axis=1) + radii).max()
    properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(Chem.Mol(mol))
    charges = [properties.GetMMFFPartialCharge(i) if properties else np.nan for i in range(len(masses))]
    dipole = _DEBYE_PER_E_ANGSTROM * np.array(charges) @ positions
    across = np.linalg.norm(np.cross(dipole, axis))
    return [length, breadth, length / breadth, _bend_angle(mol), abs(dipole @ axis), float(across)]


def _bend_angle(mol: Chem.Mol) -> float:
    """Between the centres of the end rings, seen from the bending ring, or else from the middle of the core."""
    heavy = Chem.RemoveAllHs(mol)
    molecule = require_molecule(heavy)
    anatomy = dissect(molecule)
    match = heavy.GetSubstructMatch(Chem.RemoveAllHs(molecule.mol))
    if not anatomy.axis or not match or molecule.mol.GetNumAtoms() != len(match):
        return np.nan
    positions = heavy.GetConformer().GetPositions()[list(match)][molecule.order]
    centres = [positions[list(unit.atoms)].mean(axis=0) for unit in anatomy.axis]
    if len(centres) < 3:  # two centres make no angle, so take the atoms where the axis enters and leaves
        centres = [positions[anatomy.axis[0].entry], np.mean(centres, axis=0), positions[anatomy.axis[-1].exit]]
    middle = (centres[len(centres) // 2] + centres[(len(centres) - 1) // 2]) / 2
    a, b = (centres[end] - (centres[anatomy.apex] if anatomy.apex >= 0 else middle) for end in (0, -1))
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)))
