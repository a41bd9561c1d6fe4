"""`lcdesign.descriptors`: a table of descriptors for molecules, in parallel and cached."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from lcdesign.files.inputs import settled
from lcdesign.files.tables import Reading
from lcdesign.molecules.descriptors.calculation import catalogue, compute, resolve
from lcdesign.molecules.formats.molblocks import is_mol_block, tidied
from lcdesign.molecules.formats.reading import read_chunks
from lcdesign.molecules.standard import MolBlock, Molecule, Structure, Unreadable, is_smiles, standardise
from lcdesign.parallel import LOCAL, Workers, batched, map_chunks
from lcdesign.results import Result, verb
from lcdesign.screening.batches import beside_chunks, row_for_row
from lcdesign.screening.featuriser import SLOW_CHUNK, Described, Featuriser


@verb
def descriptors(
    molecules: Any,
    pool: str | Sequence[str] = "2d",
    *,
    keep_coordinates: bool = False,
    cache: bool = True,
    column: str | None = None,
    strict: bool = False,
    workers: Workers = LOCAL,
    **reading: Any,
) -> Result:
    """2D, 3D and mesogen descriptors, one row for each molecule.

    Args:
        molecules: As for `screen`, and so are `column`, `strict` and `workers`.
        pool: Pools (`2d`, `2d+3d`), families (`mesogen`, `Chi`) or single descriptors; see `list_descriptors`.
        keep_coordinates: Use the molecules' own 3D shapes, and not the extended conformer.
        cache: Keep values on disk for the next run.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.descriptors("CCCCCc1ccc(-c2ccc(C#N)cc2)cc1", "core_rings")["core_rings"].tolist()
        [2.0]
    """
    work = partial(_descriptor_rows, resolve(pool), keep_coordinates, cache)
    reader = Reading(**reading)
    chunks = read_chunks(settled(molecules, is_smiles), SLOW_CHUNK, column, reader)
    tables = beside_chunks(work, lambda chunk: chunk.structures, chunks, workers)
    return Result(
        tables,
        reader.notes(),
        rows="molecules",
        strict=strict,
        keeps_index=isinstance(molecules, pd.DataFrame | pd.Series),
    )


@verb
def list_descriptors() -> Result:
    """Every descriptor, with its family and meaning.

    Example:
        >>> lcdesign.list_descriptors().set_index("name")["meaning"]["core_rings"]
        'rings'
    """
    rows = [(name, known.family, known.is_3d, known.meaning) for name, known in catalogue().items()]
    return Result([pd.DataFrame(rows, columns=["name", "family", "needs_3d", "meaning"])])


def describe_all(featuriser: Featuriser, molecules: list[Molecule], own: np.ndarray, workers: Workers) -> Described:
    """Featurise a training set, sharing out the slow descriptors."""
    if not featuriser.slow_columns:
        return featuriser.describe(molecules, own)
    work = partial(compute, names=[featuriser.descriptors[index] for index in featuriser.slow_columns])
    return featuriser.describe(
        molecules, own, np.concatenate(list(map_chunks(work, batched(molecules, SLOW_CHUNK), workers)))
    )


def _own_coordinates(structure: Structure) -> Chem.Mol | None:
    structure = MolBlock(tidied(structure)) if isinstance(structure, str) and is_mol_block(structure) else structure
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(structure.text, removeHs=False) if isinstance(structure, MolBlock) else structure
        if not isinstance(mol, Chem.Mol) or not mol.GetNumConformers() or not mol.GetConformer().Is3D():
            return None
        return Chem.AddHs(mol, addCoords=True)


def _descriptor_rows(
    names: list[str], keep_coordinates: bool, cache: bool, structures: list[Structure]
) -> pd.DataFrame:
    standard = [standardise(structure) for structure in structures]
    coordinates = [_own_coordinates(s) if keep_coordinates else None for s in structures]
    for place, molecule in enumerate(standard):
        if keep_coordinates and isinstance(molecule, Molecule) and coordinates[place] is None:
            standard[place] = Unreadable("no 3D coordinates to keep")

    values = np.full((len(standard), len(names)), np.nan)
    molecules = {place: molecule for place, molecule in enumerate(standard) if isinstance(molecule, Molecule)}
    values[list(molecules)] = compute(list(molecules.values()), names, [coordinates[p] for p in molecules], cache)
    # The values join as one block, since `row_for_row` would copy them column by column.
    labels = row_for_row(standard, lambda _, places: pd.DataFrame(index=places))
    return pd.concat([labels.pop("canonical_smiles"), pd.DataFrame(values, columns=names), labels], axis=1)
