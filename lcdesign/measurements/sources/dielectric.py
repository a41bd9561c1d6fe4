"""Parton-Barr and Mandle's compounds from display patents: their dielectric anisotropy, and no word on phases."""

import math
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.molecules.standard import Molecule, standardise
from lcdesign.quantities import DELTA_EPS, LC

DATASET = Dataset(
    "dielectric",
    "https://raw.githubusercontent.com/RichardMandle/ML_dielectric/{commit}/",
    "ee2f737b3fd880fc3bf9a9b516bd8d348e6ddd18",
    "none stated",
    "Parton-Barr and Mandle, arXiv:2602.17382",
    {"new_DE_data.xlsx": "75088425e55bfe44923cbcbd5c9662ed910b26e945f16682f930bebaa0316bdd"},
)


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    table = pd.read_excel(DATASET.path("new_DE_data.xlsx"), engine="openpyxl")
    values = pd.to_numeric(table["Δε"], errors="coerce")
    for row, (smiles, value, paper) in enumerate(zip(table["smiles"], values, table["DOI"].str.strip()), 2):
        counts["rows read"] += 1
        if not isinstance(molecule := standardise(smiles), Molecule):
            counts["unreadable"] += 1
            continue
        listed = Measurement(molecule, LC.name, math.nan, DATASET.name, DATASET.citation, row)
        yield listed  # a look-alike that was really made
        citation = f"{'doi:' * paper.startswith('10.')}{paper}, via Parton-Barr and Mandle"
        yield listed._replace(quantity=DELTA_EPS.name, value=value, citation=citation, paper=paper.lower())
