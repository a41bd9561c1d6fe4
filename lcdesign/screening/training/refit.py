"""Rebuild the shipped models of molecules, by the fit that `train` gives users."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.measurements.public import all_sources, complete_database, five_ring_rows
from lcdesign.measurements.sources import dielectric, lc_database, melting_enthalpy
from lcdesign.parallel import Workers
from lcdesign.quantities import DELTA_EPS, OF_COMPOUNDS, OF_MESOPHASE
from lcdesign.screening.model import FURTHER, MoleculeModel
from lcdesign.screening.neighbours import SHIPPED_INDEX, Measurements
from lcdesign.screening.training.assembly import fit_model
from lcdesign.screening.training.labelled import Labelled, with_textbook
from lcdesign.screening.training.train import Method, train

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "2d-fsl-sknn": {"method": "sknn", "select": "chi2", "pool": "2d"},
    "2d3d-ga-pnn": {"method": "pnn", "select": "ga", "pool": "2d+3d"},
    "2d-dt": {"method": "cart", "pool": "2d"},
    **{name: {} for name in FURTHER},
}


def default_rows() -> Labelled:
    return with_textbook(Labelled.of_compounds(complete_database(*OF_MESOPHASE).compounds))


def fit_default(labelled: Labelled, workers: Workers) -> MoleculeModel:
    credit = "; ".join(dict.fromkeys(s.DATASET.credit for s in all_sources() if s is not melting_enthalpy))
    card = {"data": "the public sources, and model-labelled textbook examples", "credit": credit}
    return fit_model(labelled, Method().featuriser(), Method().recipe(), card, workers)


def further_rows(name: str) -> Labelled:
    rows = Labelled.of_compounds(complete_database(OF_COMPOUNDS[name]).compounds)
    return replace(rows, phases=None).take(np.flatnonzero(~np.isnan(rows.numbers[name])))


def fit_further(labelled: Labelled, workers: Workers) -> MoleculeModel:
    (name,) = labelled.numbers
    source = dielectric if name == DELTA_EPS.name else melting_enthalpy
    card = {"data": source.DATASET.name, "credit": source.DATASET.credit}
    return fit_model(labelled, Method().featuriser([name]), Method().recipe(), card, workers)


def refit(path: Path, workers: Workers) -> MoleculeModel:
    if path.stem in FURTHER:
        model = fit_further(further_rows(path.stem), workers)
        model.save(path)
        return model
    if path.stem != "default":
        return train(
            five_ring_rows(), "lc", path, credit=lc_database.DATASET.credit, workers=workers, **RECIPES[path.stem]
        )
    model = fit_default(default_rows(), workers)
    model.save(path)
    Measurements.of_sources(["literature"]).save(path.with_name(SHIPPED_INDEX.name))
    return model
