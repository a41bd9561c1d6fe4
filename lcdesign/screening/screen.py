"""`lcdesign.screen`: predictions for a stream of molecules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.tables import Reading
from lcdesign.files.tables.frames import frame_table
from lcdesign.molecules.formats.reading import Chunk, read_chunks
from lcdesign.molecules.standard import Molecule, Structure, Unreadable, is_smiles
from lcdesign.parallel import LOCAL, Workers
from lcdesign.results import Result, verb
from lcdesign.screening.batches import beside_chunks, row_for_row
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.screener import Screener


@verb
def screen(
    molecules: Any,
    model: str | Path | MoleculeModel = "default",
    *,
    measured: Any = None,
    also: Any = None,
    top: int | None = None,
    min_p: float | None = None,
    column: str | None = None,
    strict: bool = False,
    workers: Workers = LOCAL,
    **reading: Any,
) -> Result:
    """Will these molecules be liquid crystals, with which phases, and between which temperatures? One row for each.

    Act on `verdict`. Phases and temperatures mean "if it is a mesogen". A bad row has `status` "error" and a `reason`.

    Args:
        molecules: A SMILES or RDKit molecule, a list of them, files, an open text stream, or a DataFrame.
        model: A saved model, or the name of a shipped one.
        measured: A file or DataFrame of your own compounds, which the model learns from at once.
        also: Further targets: delta_eps, enthalpy_kj_mol, or saved models.
        top: Keep this many of the best rows.
        min_p: Keep rows with at least this probability.
        column: The column of structures, if it is not found by itself.
        strict: Fail at the first bad row.
        workers: The cores or cluster to use.
        **reading: `sheet` of a workbook, `encoding` of a text file, and `use`, the column for a quantity.

    Example:
        >>> lcdesign.screen(["CCCCCOc1ccc(C(=O)Oc2ccc(-c3ccc(C#N)cc3)cc2)cc1", "CCO"])["verdict"].tolist()
        ['likely', 'unlikely']
    """
    screener = Screener.of(model, also)
    loaded = screener.model
    if min_p is not None and not (loaded.classes and 0 <= min_p <= 1):
        raise InputError("`min_p` needs a value from 0 to 1, and a model that predicts a class")
    if top is not None and top < 1:
        raise InputError("`top` needs at least 1")
    reader, own_columns = Reading(**reading), loaded.featuriser.own_columns
    screener = screener.reading(measured, reader)
    chunks = read_chunks(settled(molecules, is_smiles), loaded.featuriser.chunk_size, column, reader, own_columns)
    task = partial(_with_own_columns, reader, own_columns)
    tables = beside_chunks(partial(_screened, screener), task, chunks, workers)
    ranked = next(iter([*(f"p_{name}" for name in loaded.classes), *loaded.numbers]))
    return Result(
        tables,
        [*reader.notes(), *screener.remarks, *screener.cautions()],
        "molecules.page",
        ("Screened molecules", screener.cautions()),
        rows="molecules",
        strict=strict,
        shortlist=partial(_shortlist, ranked, top, min_p),
        keeps_index=isinstance(molecules, pd.DataFrame | pd.Series),
    )


def _with_own_columns(reading: Reading, wanted: list[str], chunk: Chunk) -> tuple[list[Structure], np.ndarray]:
    structures = list(chunk.structures)
    if not wanted:
        return structures, np.zeros((len(structures), 0))
    table = replace(frame_table(chunk.given, "the input"), use=reading.choices())
    names = [table.require(name) for name in wanted]
    own = np.array([table.like(column, name) for column, name in zip(names, wanted)]).T
    for place, gap in zip(*np.nonzero(np.isnan(own))):
        structures[place] = Unreadable(f"the model needs a number in {names[gap]}")
    return structures, own


def _screened(screener: Screener, task: tuple[list[Structure], np.ndarray]) -> pd.DataFrame:
    structures, own = task

    def calculate(molecules: list[Molecule], places: list[int]) -> pd.DataFrame:
        return screener.table(screener.screen(molecules, own[places]))

    return row_for_row(list(map(screener.standardised, structures)), calculate)


def _shortlist(
    ranked: str, top: int | None, min_p: float | None, frames: Iterator[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """Keep rows from `min_p` up, and the `top` few by the column `ranked`, those in the domain first."""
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
