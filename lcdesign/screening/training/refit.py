"""Rebuild the shipped models of molecules, through the `train` that users call."""

from pathlib import Path
from typing import Any

from lcdesign.measurements.public import cached_sources, database_rows
from lcdesign.parallel import Workers
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training.train import train

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "2d-fsl-sknn": {"target": "lc", "method": "sknn", "select": "chi2", "pool": "2d"},
    "2d3d-ga-pnn": {"target": "lc", "method": "pnn", "select": "ga", "pool": "2d+3d"},
    "2d-dt": {"target": "lc", "method": "cart", "pool": "2d"},
}


def refit(path: Path, workers: Workers) -> MoleculeModel:
    rows = database_rows(five_ring_only=path.stem != "default")
    credit = "; ".join(f"{source.DATASET.citation}, commit {source.DATASET.commit}" for source in cached_sources())
    options: dict[str, Any] = {"target": list(rows.columns[1:])} | RECIPES[path.stem]
    return train(rows, output=path, credit=credit, workers=workers, **options)
