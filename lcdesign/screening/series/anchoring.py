"""Learn from the first members made: condition a series' predictions on the user's own measurements."""

from collections.abc import Sequence

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.tables import Table
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.molecules.standard import Molecule, require_molecule
from lcdesign.molecules.templates import MAX_N, Template
from lcdesign.phases import KINDS
from lcdesign.quantities import CHAIN_LENGTH

_SHARED_ERROR = 0.85  # between homologues, for models that do not say
_TURNS_BACK = 0.2
_LEAST_HALF_WIDTH_C = 0.5


def by_length(templates: Sequence[Template], table: Table) -> list[Molecule | None]:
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


def beyond_a_change(
    chances: dict[str, np.ndarray], seen: np.ndarray, molecules: Sequence[Molecule]
) -> dict[str, np.ndarray]:
    """A phase that was seen to come or go along a series seldom turns back."""
    sizes, found = np.array([len(molecule.labels) for molecule in molecules]), dict(chances)
    for kind, stated in zip(KINDS if chances else (), seen.T):
        known = np.flatnonzero(~np.isnan(stated))
        states = stated[known[np.argsort(sizes[known])]]
        if np.count_nonzero(np.diff(states)) == 1 and kind != "twist_bend":  # that one alternates in dimers
            for beyond, state in ((sizes < sizes[known].min(), states[0]), (sizes > sizes[known].max(), states[-1])):
                bounded = found[kind].clip(1 - _TURNS_BACK) if state else found[kind].clip(max=_TURNS_BACK)
                found[kind] = np.where(beyond, bounded, found[kind])
    return found


def error_covariance(predictor: Predictor, features: Features, half_width: np.ndarray) -> np.ndarray:
    """In units where the root of a diagonal element is the 90% half-width."""
    if isinstance(predictor, CautiousProcess):
        covariance = predictor.process.covariance(features)
    else:
        covariance = _SHARED_ERROR + (1 - _SHARED_ERROR) * np.eye(len(features))
    scale = half_width / np.sqrt(np.diag(covariance))
    covariance *= scale
    covariance *= scale[:, None]
    return covariance


def anchored(values: np.ndarray, covariance: np.ndarray, measured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Condition on the rows of `measured` that are not NaN."""
    known = np.flatnonzero(~np.isnan(measured + values))
    if not len(known):
        return values, covariance
    gain = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known]).T
    remaining = covariance - gain @ covariance[known]
    return values + gain @ (measured - values)[known], remaining + _LEAST_HALF_WIDTH_C**2 * np.eye(len(values))
