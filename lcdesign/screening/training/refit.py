"""Rebuild the shipped models of molecules, by the fit that `train` gives users."""

from pathlib import Path
from typing import Any

from lcdesign.measurements.public import all_sources, complete_database, five_ring_rows
from lcdesign.measurements.sources import lc_database
from lcdesign.parallel import Workers
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.neighbours import SHIPPED_INDEX, Measurements
from lcdesign.screening.training.assembly import fit_model
from lcdesign.screening.training.labelled import Labelled, with_textbook
from lcdesign.screening.training.train import Method, train

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "2d-fsl-sknn": {"method": "sknn", "select": "chi2", "pool": "2d"},
    "2d3d-ga-pnn": {"method": "pnn", "select": "ga", "pool": "2d+3d"},
    "2d-dt": {"method": "cart", "pool": "2d"},
}


def default_rows() -> Labelled:
    return with_textbook(Labelled.of_compounds(complete_database().compounds))


def fit_default(labelled: Labelled, workers: Workers) -> MoleculeModel:
    credit = "; ".join(dict.fromkeys(source.DATASET.credit for source in all_sources()))
    card = {"data": "the public sources, and model-labelled textbook examples", "credit": credit}
    return fit_model(labelled, Method().featuriser(), Method().recipe(), card, workers)


def refit(path: Path, workers: Workers) -> MoleculeModel:
    if path.stem != "default":
        return train(
            five_ring_rows(), "lc", path, credit=lc_database.DATASET.credit, workers=workers, **RECIPES[path.stem]
        )
    model = fit_default(default_rows(), workers)
    model.save(path)
    Measurements.of_sources(["literature"]).save(path.with_name(SHIPPED_INDEX.name))
    return model
