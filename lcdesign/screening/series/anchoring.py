"""Learn from the first members made: condition a series' predictions on the user's own measurements."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.tables import Table, find_column, read_table
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.molecules.formats.reading import names_file
from lcdesign.molecules.standard import Molecule
from lcdesign.phases.sequences import PhaseSequence
from lcdesign.screening.model import CLEARING, MELTING, MoleculeModel
from lcdesign.screening.training import labels

_SHARED_ERROR = 0.85  # between homologues, for models that do not say
_LEAST_HALF_WIDTH_C = 0.5


@dataclass(frozen=True)
class Measured:
    """The user's rows. They name a structure, or failing that a chain length `n`."""

    table: Table
    molecules: list[Molecule | None]
    values: pd.DataFrame  # lc, melting_c and clearing_c
    sequences: list[PhaseSequence | None]


def read_measured(source: Any, column: str | None = None, must_measure: bool = True) -> Measured:
    problems: list[str] = []
    try:
        molecules, table = labels.read_molecules(source, column, problems)
    except InputError:
        is_table = must_measure and (names_file(source) or isinstance(source, pd.DataFrame))
        if not is_table or not find_column((table := read_table(source)).columns, "n"):
            raise
        molecules, problems = [None] * len(table.rows), table.non_numbers(find_column(table.columns, "n") or "")
    values = pd.DataFrame(np.nan, index=range(len(table.rows)), columns=["lc", MELTING, CLEARING])
    sequences: list[PhaseSequence | None] = [None] * len(table.rows)
    for name in table.columns:
        if labels.column_kind(table, name) == "sequence":
            sequences = labels.read_sequences(table, name, problems)
            stated = [(s.lc, s.melting_c, s.clearing_c) if s else (np.nan,) * 3 for s in sequences]
            values = values.fillna(pd.DataFrame(stated, columns=values.columns, dtype=float))
        elif target := labels.database_target(name, is_class=False):
            problems += table.non_numbers(name, allow_missing=True)
            values[target] = values[target].fillna(pd.Series(table.celsius(name)))
        elif labels.database_target(name, is_class=True) and labels.column_kind(table, name) == "class":
            values["lc"] = values["lc"].fillna(
                pd.Series([labels.class_label(cell) for cell in table.text(name)], dtype=float)
            )
    refuse_rows(problems)
    if must_measure and values.isna().all(axis=None):
        raise InputError("the measurements need a column melting_c, clearing_c or lc, or one of phase sequences")
    values["lc"] = values["lc"].clip(0).mask(values["lc"].isna() & values[CLEARING].notna(), 1.0)
    return Measured(table, molecules, values, sequences)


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
