"""Parton-Barr and Mandle's compounds from display patents: look-alikes that were really made, of unstated class."""

import math
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.molecules.standard import Molecule, standardise
from lcdesign.quantities import LC

DATASET = Dataset(
    "dielectric",
    "https://raw.githubusercontent.com/RichardMandle/ML_dielectric/{commit}/",
    "ee2f737b3fd880fc3bf9a9b516bd8d348e6ddd18",
    "none stated",
    "Parton-Barr and Mandle, arXiv:2602.17382",
    {"new_DE_data.xlsx": "75088425e55bfe44923cbcbd5c9662ed910b26e945f16682f930bebaa0316bdd"},
)


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    for row, smiles in enumerate(pd.read_excel(DATASET.path("new_DE_data.xlsx"), engine="calamine")["smiles"], 2):
        counts["rows read"] += 1
        if isinstance(molecule := standardise(smiles), Molecule):
            yield Measurement(molecule, LC.name, math.nan, DATASET.name, DATASET.citation, row)
        else:
            counts["unreadable"] += 1
