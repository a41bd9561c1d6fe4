"""Learn from the first members made: condition a series' predictions on the user's own measurements."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.tables import find_column, read_table
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.measurements.lab_sheet import Columns, LabSheet
from lcdesign.phases import PhaseSequence
from lcdesign.quantities import CLEARING, LC, MELTING, OF_COMPOUNDS
from lcdesign.screening.model import MoleculeModel

_SHARED_ERROR = 0.85  # between homologues, for models that do not say
_LEAST_HALF_WIDTH_C = 0.5


@dataclass(frozen=True)
class Measured:
    """The user's rows. They name a structure, or failing that a chain length `n`."""

    sheet: LabSheet
    values: Columns
    sequences: list[PhaseSequence | None]


def read_measured(source: Any, model: MoleculeModel, column: str | None, must_measure: bool = True) -> Measured:
    try:
        sheet = LabSheet.read(source, column)
    except InputError:
        is_table = must_measure and isinstance(source, Path | pd.DataFrame)
        if not is_table or not (n := find_column((table := read_table(source)).columns, "n")):
            raise
        sheet = LabSheet(table, [None] * len(table.row_numbers), table.non_numbers(n))
    values, sequences = sheet.everything(measurable(model))
    refuse_rows(sheet.problems)
    if must_measure and np.isnan(list(values.values())).all():
        raise InputError("the measurements need a column melting_c, clearing_c or lc, or one of phase sequences")
    return Measured(sheet, values, sequences)


def measurable(model: MoleculeModel) -> list[str]:
    return [name for name in OF_COMPOUNDS if name in (LC.name, MELTING.name, CLEARING.name, *model.numbers)]


def with_relatives(model: MoleculeModel, features: Features, lc: np.ndarray) -> MoleculeModel:
    """The user's compounds vote on `p_lc` as close relatives in the training data do."""
    target, known = model.classes.get("lc"), np.flatnonzero(~np.isnan(lc))
    if not target or not target.relatives or not len(known):
        return model
    references, classes = target.relatives.references.joined(features.take(known)), target.relatives.classes
    relatives = replace(target.relatives, references=references, classes=np.r_[classes, lc[known]])
    return replace(model, classes=model.classes | {"lc": replace(target, relatives=relatives)})


def error_covariance(predictor: Predictor, features: Features, half_width: np.ndarray) -> np.ndarray:
    """In units where the root of a diagonal element is the 90% half-width."""
    if isinstance(predictor, CautiousProcess):
        covariance = predictor.process.covariance(features)
    else:
        covariance = _SHARED_ERROR + (1 - _SHARED_ERROR) * np.eye(len(features))
    scale = half_width / np.sqrt(np.diag(covariance))
    return covariance * np.outer(scale, scale)


def anchored(values: np.ndarray, covariance: np.ndarray, measured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Condition on the rows of `measured` that are not NaN."""
    known = np.flatnonzero(~np.isnan(measured + values))
    if not len(known):
        return values, covariance
    gain = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known]).T
    remaining = covariance - gain @ covariance[known]
    return values + gain @ (measured - values)[known], remaining + _LEAST_HALF_WIDTH_C**2 * np.eye(len(values))
