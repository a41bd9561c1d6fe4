"""Learn from the first members made: condition a series' predictions on the user's own measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading, Table
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.learn.predictors import sigmoid
from lcdesign.measurements.lab_sheet import LabSheet, Observed, molar_mass, read_sheet
from lcdesign.molecules.standard import Molecule, require_molecule
from lcdesign.molecules.templates import MAX_N, Template
from lcdesign.phases import KINDS
from lcdesign.quantities import CHAIN_LENGTH, OF_COMPOUNDS, PHASES, quantity_of, split_header
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.targets import closeness

_SHARED_ERROR = 0.85  # between homologues, for models that do not say
_SHARED_ODDS = 3.0  # how far the log-odds of a phase may be out along a whole series
_LEAST_HALF_WIDTH_C = 0.5


@dataclass(frozen=True)
class Measured:
    """The user's compounds, and what they measured of them."""

    sheet: LabSheet
    observed: dict[str, Observed]


def read_measured(source: Any, column: str | None, reading: Reading, templates: Sequence[Template] = ()) -> Measured:
    """With `templates` the sheet must hold measurements, and may name its compounds by n in place of structures."""

    def interpret(sheet: LabSheet) -> Measured:
        sheet = replace(sheet, table=_without_predictions(sheet.table))
        sheet = sheet if sheet.has_structures else replace(sheet, molecules=_by_length(sheet.table, templates))
        observed = sheet.everything()
        sheet.table.refuse_problems()
        if templates and not observed:
            raise sheet.table.lacks("melting_c", "; the measurements need that, clearing_c, lc, or phase sequences")
        return Measured(sheet, observed)

    return read_sheet(source, column, reading, interpret, needs_structures=not templates)


def _without_predictions(table: Table) -> Table:
    """In our own output, only the measured_ columns are measurements."""
    if "p_lc" not in table.columns:
        return table
    for name in {PHASES.name, "measured_phases"}.intersection(table.columns) if "verdict" in table.columns else ():
        table = table.with_column(name, [""] * len(table))  # our words, and no sequences
    open_names = [name for name, quantity in OF_COMPOUNDS.items() if table.chosen(quantity) is None]
    columns = {name: f"measured_{name}" if f"measured_{name}" in table.columns else "none" for name in open_names}
    return replace(table, use={**table.use, **columns})


def _by_length(table: Table, templates: Sequence[Template]) -> list[Molecule | None]:
    length = table.find("n") or table.find(CHAIN_LENGTH)
    if not length:
        raise table.lacks("n", "; the measurements need that, or structures")
    if len(set(templates)) > 1:
        raise InputError("measurements by n fit one series only; for several, give each compound's SMILES")
    if "m" in table.columns and "m" not in templates[0].variables:
        pairs = set(zip(table.text(length), table.text("m")))
        if len({m for _, m in pairs}) > 1 and any(n != m for n, m in pairs):
            raise InputError(f"{table.origin} has a second chain length, m, and the series has not; give `m`")
    found: list[Molecule | None] = []
    for index, values in enumerate(
        table.matrix([length if name == "n" else table.require(name) for name in templates[0].variables])
    ):
        member = templates[0].member(*values.astype(int)) if all(v % 1 == 0 and v <= MAX_N for v in values) else None
        if member is None and not np.isnan(values).any():
            table.complain(index, f"the series has no member with n = {values[0]:g}")
        found.append(require_molecule(member[0]) if member else None)
    return found


def as_target(values: pd.DataFrame, name: str, molecules: Sequence[Molecule]) -> np.ndarray:
    """The measurements of a model's target, in its unit: one called "Tm (K)" is melting_c in kelvin."""
    quantity, unit = quantity_of(name), split_header(name)[1]
    if quantity is None or quantity.name not in values:
        return np.full(len(values), np.nan)
    known = values[quantity.name].to_numpy(dtype=float)
    masses = np.array(list(map(molar_mass, molecules))) if unit and unit.per_gram else 1
    return unit.from_base(known, masses) if unit else known


def with_relatives(model: MoleculeModel, features: Features, lc: np.ndarray) -> MoleculeModel:
    """The user's compounds vote on `p_lc` as close relatives in the training data do."""
    target, known = model.classes.get("lc"), np.flatnonzero(~np.isnan(lc))
    if not target or not target.relatives or not len(known):
        return model
    references, classes = target.relatives.references.joined(features.take(known)), target.relatives.classes
    relatives = replace(target.relatives, references=references, classes=np.r_[classes, lc[known]])
    return replace(model, classes=model.classes | {"lc": replace(target, relatives=relatives)})


def anchored_phases(chances: dict[str, np.ndarray], features: Features, kinds: np.ndarray) -> dict[str, np.ndarray]:
    """The kinds of phase that the user saw are certain, and sway the homologues nearest to them."""
    if np.isnan(kinds).all() or not chances:
        return chances
    from lcdesign.learn.gaussian_process import logistic_weights

    kernel, found = _SHARED_ODDS**2 * closeness(features, features, 1).astype(float), {}
    for kind, seen in zip(KINDS, kinds.T):
        known, odds = np.flatnonzero(~np.isnan(seen + chances[kind])), np.log(chances[kind] / (1 - chances[kind]))
        pull = logistic_weights(kernel[np.ix_(known, known)], odds[known], seen[known], np.ones(len(known)))
        found[kind] = np.where(np.isnan(seen), sigmoid(odds + kernel[:, known] @ pull), seen)
    return found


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
