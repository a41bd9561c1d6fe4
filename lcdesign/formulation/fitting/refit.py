"""Rebuild the shipped colour model, through the `mixture_fit` that users call."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.files.tables import read_table
from lcdesign.formulation.fitting.fit import mixture_fit
from lcdesign.formulation.models.model import SHIPPED, MixtureModel

DATASET = Dataset(
    "cholesteric-colour",
    "https://raw.githubusercontent.com/NLPatVCU/Prediction-of-Structural-Color-of-Liquid-Crystals-via-Machine-Learning/{commit}/data/",
    "d73b27cfcd3493daf5a35ef099edb4aa335506e0",
    "MIT",
    "Nguyen, Childs, Salter et al., Liquids 2023, 3, 440",
    {
        "colours_mlr_expanded.csv": "7e2b66ccb9a13f8987b3fe5352b26c12e2a7ea357b2a2d5beba128caf803b778",
        "colours_mlr_expanded_bagged.csv": "26d5f135315b27293e61fb9780a61ba4d93f0cd3a6e46f88f9ebeb82b8522702",
    },
)
_MEASUREMENTS = 99  # the rows after these are the means of each triplicate
_NO_PEAK_CLASS = 7


def colour_data() -> pd.DataFrame:
    """The measurements, then the blends without a visible peak."""
    tables = (read_table(DATASET.path(name)) for name in DATASET.sha256)
    peaks, classes = (table.matrix(table.columns) for table in tables)
    colourless = classes[classes[:, 3] == _NO_PEAK_CLASS] * [1, 1, 1, np.nan]
    return pd.DataFrame(np.r_[peaks[:_MEASUREMENTS], colourless], columns=["COC", "CC", "CP", "wavelength_nm"])


def refit(path: Path) -> MixtureModel:
    model = mixture_fit(colour_data(), "wavelength_nm", credit=DATASET.citation)
    card = {name: value for name, value in model.card.items() if name not in ("rows", "answer")}  # these quote the data
    swatches = MixtureModel.load(SHIPPED).swatches  # these depend on no data
    model = replace(model, swatches=swatches, card=card | {"basis": "wt%", "notes": card["notes"][1:]})
    model.save(path)
    return model
