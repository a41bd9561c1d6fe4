"""`lcdesign.screen`: predictions for a stream of molecules."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.records import checked
from lcdesign.files.tables import read_table, require_column
from lcdesign.molecules.formats.reading import Chunk, read_chunks
from lcdesign.molecules.standard import Molecule, Unreadable, standardise
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.screening.batches import gathered, row_for_row
from lcdesign.screening.featuriser import QUICK_CHUNK, SLOW_CHUNK
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.neighbours import Measurements, measurements


def screen(
    molecules: Any,
    model: str | Path | MoleculeModel = "default",
    *,
    top: int | None = None,
    min_p: float | None = None,
    column: str | None = None,
    strict: bool = False,
    workers: Workers = LOCAL,
) -> pd.DataFrame:
    """One row for each SMILES, RDKit molecule, or row of a file or DataFrame.

    Temperatures mean "if it is a mesogen". A bad row has `status` "error" and a `reason`.
    """
    loaded = MoleculeModel.load(model)
    frames = stream_screen(molecules, loaded, column, workers)
    return gathered(shortlist(checked(frames, strict=True) if strict else frames, loaded, top, min_p), molecules)


def chunk_size(model: MoleculeModel) -> int:
    return SLOW_CHUNK if model.featuriser.slow_columns else QUICK_CHUNK


def stream_screen(source: Any, model: MoleculeModel, column: str | None, workers: Workers) -> Iterator[pd.DataFrame]:
    work = partial(screen_chunk, model, measurements())
    return map_chunks(work, read_chunks(source, chunk_size(model), column), workers)


def screen_chunk(model: MoleculeModel, measured: Measurements | None, chunk: Chunk) -> pd.DataFrame:
    standard = [standardise(structure) for structure in chunk.structures]
    own = np.zeros((len(standard), 0))
    if model.featuriser.own_columns:
        table = read_table(chunk.given)
        names = [require_column(table.columns, name) for name in model.featuriser.own_columns]
        own = np.array([table.numbers(name) for name in names]).T
        for place, gap in zip(*np.nonzero(np.isnan(own))):
            standard[place] = Unreadable(f"the model needs a number in {names[gap]}")

    def calculate(molecules: list[Molecule], places: list[int]) -> pd.DataFrame:
        described = model.featuriser.describe(molecules, own[places])
        return pd.DataFrame(model.columns(model.predict(described)) | (measured.columns(described) if measured else {}))

    return row_for_row(chunk, standard, calculate)


def shortlist(
    frames: Iterable[pd.DataFrame], model: MoleculeModel, top: int | None, min_p: float | None
) -> Iterator[pd.DataFrame]:
    """Keep rows from `min_p` up, and the `top` few by the model's first target, those in the domain first."""
    ranked = next(iter([*(f"p_{name}" for name in model.classes), *model.numbers]))
    if min_p is not None and not (model.classes and 0 <= min_p <= 1):
        raise InputError("`min_p` needs a value from 0 to 1, and a model that predicts a class")
    if top is not None and top < 1:
        raise InputError("`top` needs at least 1")
    best = None
    for frame in frames:
        kept = frame if min_p is None else frame[frame[ranked] >= min_p]
        if top is None:
            yield kept
        else:
            rivals = pd.concat([best, kept[kept["status"] == "ok"]])
            best = rivals.sort_values(["in_domain", ranked], ascending=False, kind="stable").head(top)
    if best is not None:
        yield best
