"""Rebuild the shipped models of molecules, through the `train` that users call."""

from pathlib import Path
from typing import Any

from lcdesign.parallel import Workers
from lcdesign.screening import database
from lcdesign.screening.model import CLEARING, MELTING, MoleculeModel
from lcdesign.screening.training.train import train

RECIPES: dict[str, dict[str, Any]] = {
    "default": {"target": ["lc", MELTING, CLEARING]},
    "2d-fsl-sknn": {"target": "lc", "method": "sknn", "select": "chi2", "pool": "2d"},
    "2d3d-ga-pnn": {"target": "lc", "method": "pnn", "select": "ga", "pool": "2d+3d"},
    "2d-dt": {"target": "lc", "method": "cart", "pool": "2d"},
}


def refit(name: str, path: Path, workers: Workers) -> MoleculeModel:
    rows = database.database_rows(five_ring_only=name != "default")
    source = database.source()
    return train(
        rows, output=path, credit=f"{source.citation}, commit {source.commit}", workers=workers, **RECIPES[name]
    )
