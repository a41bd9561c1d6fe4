"""Descriptors by pool, family or name: Mordred, RDKit's WHIM, and the mesogen family."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from lcdesign import __version__
from lcdesign.errors import InputError
from lcdesign.molecules.anatomy import Anatomy, dissect
from lcdesign.molecules.descriptors import meanings, mesogen, shape_3d, topological
from lcdesign.molecules.descriptors.cache import DescriptorCache
from lcdesign.molecules.descriptors.dipoles import DIPOLES, dipole_matrix, dipoles
from lcdesign.molecules.descriptors.order_rules import OrderRules
from lcdesign.molecules.descriptors.parts import PARTS, part_matrix
from lcdesign.molecules.families import build_of
from lcdesign.molecules.geometry.conformer_methods import LATEST_METHOD
from lcdesign.molecules.geometry.conformers import extended_conformer
from lcdesign.molecules.standard import Molecule
from lcdesign.molecules.stereo import one_enantiomer
from lcdesign.threads import no_warnings

MAX_MORDRED_ATOMS = 300
# These families walk every path or subgraph, whose number explodes in large fused systems and in cages.
_EXHAUSTIVE = {"DetourMatrix": 8, "MolecularId": 8, "Chi": 20, "PathCount": 20}
_MAX_RINGS_FOR_MOLECULAR_ID = 14
_WHIM = tuple(f"WHIM{index}" for index in range(1, 115))


@dataclass(frozen=True)
class Descriptor:
    family: str
    is_3d: bool
    meaning: str
    mordred: Any = None


@cache
def _own() -> dict[str, Descriptor]:
    return (
        {name: Descriptor("mesogen2d", False, text) for name, text in meanings.MEANINGS.items()}
        | {name: Descriptor("parts", False, text) for name, text in PARTS.items()}
        | {name: Descriptor("dipoles", False, text) for name, text in DIPOLES.items()}
        | {name: Descriptor("mesogen3d", True, text) for name, text in shape_3d.MEANINGS.items()}
        | dict.fromkeys(_WHIM, Descriptor("WHIM", True, "WHIM index of 3D size, shape or symmetry"))
    )


@cache
def catalogue() -> dict[str, Descriptor]:
    from mordred import Calculator, descriptors

    return {
        str(d): Descriptor(type(d).__module__.split(".")[1], d.require_3D, d.description(), d)
        for d in Calculator(descriptors).descriptors
    } | _own()


def resolve(request: str | Sequence[str]) -> list[str]:
    """Descriptor names for pools (`2d`, `2d+3d`), families and single names, separated by commas."""
    known = catalogue()
    groups: dict[str, list[str]] = {"2d": [], "3d": [], "mesogen": []}
    for name, descriptor in known.items():
        is_own = descriptor.family.startswith("mesogen")
        if name not in PARTS and name not in DIPOLES:
            groups["mesogen" if is_own else "3d" if descriptor.is_3d else "2d"].append(name)
        groups.setdefault(descriptor.family.lower(), []).append(name)
    names: list[str] = []
    for word in re.split(r"[,+&\s]+", (request if isinstance(request, str) else ",".join(request)).strip(", ")):
        alike = [name for name in known if name.lower() == word.lower()]
        found = [word] if word in known else groups.get(word.lower()) or (alike if len(alike) == 1 else None)
        if not found:
            hints = alike or get_close_matches(word, [*known, *groups], 3)
            hint = f"; did you mean {' or '.join(hints)}?" if hints else "; `list_descriptors()` names them all"
            raise InputError(f"unknown descriptor, family or pool {word!r}{hint}")
        names += found
    return list(dict.fromkeys(names))


def compute(
    molecules: Sequence[Molecule],
    names: Sequence[str],
    coordinates: Sequence[Chem.Mol | None] | None = None,
    use_cache: bool = True,
    conformer_method: str = LATEST_METHOD,
) -> np.ndarray:
    """A row for each molecule, NaN where undefined. Given `coordinates` replace the extended conformer."""
    families = _families(tuple(names))
    values = np.full((len(molecules), len(names)), np.nan)
    with DescriptorCache(_versions(), use_cache) as store:
        for row, molecule in enumerate(molecules):
            own = coordinates[row] if coordinates else None
            key = Chem.MolToMolBlock(own) if own else f"{one_enantiomer(molecule.smiles)} {conformer_method}"
            known = store.read(key)
            missing = [family for family in families if family.signature not in known]
            if missing:
                fresh = _calculate(molecule, missing, own, conformer_method)
                store.write(key, fresh)
                known |= fresh
            for family in families:
                values[row, family.columns] = known[family.signature]
    return values


@dataclass(frozen=True, eq=False)
class _Family:
    """The part of one family that was asked for."""

    name: str
    is_3d: bool
    names: tuple[str, ...]
    columns: np.ndarray
    signature: str


@cache
def _versions() -> str:
    return f"{__version__} {rdBase.rdkitVersion} {version('mordredcommunity')}"


@lru_cache(maxsize=8)
def _families(names: tuple[str, ...]) -> list[_Family]:
    known = _own() if all(name in _own() for name in names) else catalogue()
    members: dict[tuple[str, bool], list[int]] = {}
    for column, name in enumerate(names):
        if name not in known:
            raise InputError(f"the descriptor {name!r} is unknown to the installed Mordred")
        members.setdefault((known[name].family, known[name].is_3d), []).append(column)
    families = []
    for (family, is_3d), columns in members.items():
        asked = tuple(names[column] for column in columns)
        families.append(_Family(family, is_3d, asked, np.array(columns), DescriptorCache.digest(" ".join(asked))))
    return families


# Mordred keeps the molecule at hand on its calculator and on each descriptor, and all calculators share those.
_MORDRED_IN_USE = threading.Lock()


@lru_cache(maxsize=32)
def _calculator(families: tuple[_Family, ...]) -> Any:
    from mordred import Calculator

    return Calculator([catalogue()[name].mordred for family in families for name in family.names])


def _mordred_values(mol: Chem.Mol, families: Sequence[_Family]) -> dict[str, float]:
    quicker = [family.name for family in families if family.name in topological.FAMILIES]
    values = topological.describe(mol, quicker)
    if others := tuple(family for family in families if family.name not in quicker):
        with _MORDRED_IN_USE:
            result = _calculator(others)(mol)
        # Mordred's own `asdict` would spell every name again.
        values.update(zip([name for family in others for name in family.names], result.fill_missing()))
    return values


def _would_stall(family: str, molecule: Molecule, anatomy: Anatomy) -> bool:
    fused = max((len(unit.rings) for unit in anatomy.units), default=0)
    return (
        len(molecule.labels) > MAX_MORDRED_ATOMS
        or fused > _EXHAUSTIVE.get(family, fused)
        or (family == "MolecularId" and len(molecule.rings) > _MAX_RINGS_FOR_MOLECULAR_ID)
    )


def _calculate(molecule: Molecule, families: list[_Family], own: Chem.Mol | None, method: str) -> dict[str, np.ndarray]:
    from rdkit.Chem import rdMolDescriptors

    anatomy = dissect(molecule)
    asked = {family.name for family in families}
    found: dict[str, Any] = {}
    if "mesogen2d" in asked:
        found |= mesogen.describe(molecule, anatomy, OrderRules()).values
    if "parts" in asked:
        found |= zip(PARTS, part_matrix([molecule], [build_of(molecule, anatomy)], list(PARTS))[0])
    if "dipoles" in asked:
        found |= zip(DIPOLES, dipole_matrix([dipoles(molecule, anatomy)], list(DIPOLES))[0])
    with rdBase.BlockLogs(), no_warnings():
        conformer = (own or extended_conformer(molecule, method)) if any(family.is_3d for family in families) else None
        if conformer and "mesogen3d" in asked:
            found |= zip(shape_3d.MEANINGS, shape_3d.shape_descriptors(conformer))
        if conformer and "WHIM" in asked:
            found |= zip(_WHIM, rdMolDescriptors.CalcWHIM(conformer))
        for mol, is_3d in ((Chem.MolFromSmiles(molecule.key), False), (conformer, True)):
            chosen = tuple(
                family
                for family in families
                if family.is_3d == is_3d
                and family.names[0] not in _own()
                and not _would_stall(family.name, molecule, anatomy)
            )
            if mol and chosen:
                found |= _mordred_values(mol, chosen)
    rows = {f.signature: np.array([found.get(name, np.nan) for name in f.names], dtype=float) for f in families}
    return {signature: np.where(np.isfinite(row), row, np.nan) for signature, row in rows.items()}
