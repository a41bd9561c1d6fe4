"""Rebuild the shipped colour model, through the `mixture_fit` that users call."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lcdesign.files.downloads import sources
from lcdesign.files.tables import read_table
from lcdesign.formulation.colour import swatch_table
from lcdesign.formulation.fitting.fit import mixture_fit
from lcdesign.formulation.model import SHIPPED, MixtureModel

NAME = SHIPPED
_MEASUREMENTS = 99  # the rows after these are the means of each triplicate
_NO_PEAK_CLASS = 7


def colour_data() -> pd.DataFrame:
    """The measurements, then the blends without a visible peak."""
    source = sources()["cholesteric-colour"]
    peaks, classes = (
        table.matrix(table.columns) for table in (read_table(source.path(name)) for name in source.sha256)
    )
    colourless = classes[classes[:, 3] == _NO_PEAK_CLASS] * [1, 1, 1, np.nan]
    return pd.DataFrame(np.r_[peaks[:_MEASUREMENTS], colourless], columns=["COC", "CC", "CP", "wavelength_nm"])


def refit(path: Path) -> MixtureModel:
    model = mixture_fit(colour_data(), "wavelength_nm", credit=sources()["cholesteric-colour"].citation)
    model = replace(model, swatches=swatch_table())
    model.save(path)
    return model
