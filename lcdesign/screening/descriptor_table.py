"""`lcdesign.descriptors`: a table of descriptors for molecules, in parallel and cached."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from lcdesign.files.records import checked
from lcdesign.molecules.descriptors.calculation import catalogue, compute, resolve
from lcdesign.molecules.formats.reading import Chunk, read_chunks
from lcdesign.molecules.standard import MolBlock, Molecule, Structure, Unreadable, standardise
from lcdesign.parallel import LOCAL, Workers, batched, map_chunks
from lcdesign.screening.batches import gathered, row_for_row
from lcdesign.screening.featuriser import SLOW_CHUNK, Described, Featuriser


def descriptors(
    molecules: Any,
    pool: str | Sequence[str] = "2d",
    *,
    keep_coordinates: bool = False,
    cache: bool = True,
    column: str | None = None,
    strict: bool = False,
    workers: Workers = LOCAL,
) -> pd.DataFrame:
    """`pool` names pools (`2d`, `2d+3d`), families (`mesogen`, `Chi`) or single descriptors."""
    frames = stream_descriptors(molecules, pool, keep_coordinates, cache, column, workers)
    return gathered(checked(frames, strict=True) if strict else frames, molecules)


def stream_descriptors(
    source: Any, pool: str | Sequence[str], keep_coordinates: bool, cache: bool, column: str | None, workers: Workers
) -> Iterator[pd.DataFrame]:
    work = partial(_descriptor_rows, resolve(pool), keep_coordinates, cache)
    return map_chunks(work, read_chunks(source, SLOW_CHUNK, column), workers)


def list_descriptors() -> pd.DataFrame:
    return pd.DataFrame(
        {"name": name, "family": d.family, "needs_3d": d.is_3d, "meaning": d.meaning} for name, d in catalogue().items()
    )


def describe_all(featuriser: Featuriser, molecules: list[Molecule], own: np.ndarray, workers: Workers) -> Described:
    """Featurise a training set, sharing out the slow descriptors."""
    if not featuriser.slow_columns:
        return featuriser.describe(molecules, own)
    work = partial(compute, names=[featuriser.descriptors[index] for index in featuriser.slow_columns])
    return featuriser.describe(
        molecules, own, np.concatenate(list(map_chunks(work, batched(molecules, SLOW_CHUNK), workers)))
    )


def _own_coordinates(structure: Structure) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(structure.text, removeHs=False) if isinstance(structure, MolBlock) else structure
        if not isinstance(mol, Chem.Mol) or not mol.GetNumConformers() or not mol.GetConformer().Is3D():
            return None
        return Chem.AddHs(mol, addCoords=True)


def _descriptor_rows(names: list[str], keep_coordinates: bool, cache: bool, chunk: Chunk) -> pd.DataFrame:
    standard = [standardise(structure) for structure in chunk.structures]
    coordinates = [_own_coordinates(s) if keep_coordinates else None for s in chunk.structures]
    for place, molecule in enumerate(standard):
        if keep_coordinates and isinstance(molecule, Molecule) and coordinates[place] is None:
            standard[place] = Unreadable("no 3D coordinates to keep")

    def calculate(molecules: list[Molecule], places: list[int]) -> pd.DataFrame:
        return pd.DataFrame(compute(molecules, names, [coordinates[place] for place in places], cache), columns=names)

    return row_for_row(chunk, standard, calculate)
