"""Johnson and others' enthalpies of melting. Most are of drugs and reagents, and only the look-alikes are kept."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.measurements.sources import read_as_trans
from lcdesign.molecules.anatomy import dissect
from lcdesign.molecules.standard import Molecule
from lcdesign.quantities import ENTHALPY

DATASET = Dataset(
    "melting-enthalpy",
    "https://raw.githubusercontent.com/isayevlab/Discovery_COS_wML/{commit}/data/",
    "53b733de14c03898b614a01b80321cbf76cd81ca",
    "none stated",
    "Johnson et al., doi:10.26434/chemrxiv-2024-hkszt",
    {"Dataset_dHm.csv": "a55beb4d66b775d9f4ad6657200e4fe9860dacf14682db662a6a6e6b20ca85e0"},
)
GIVES = (ENTHALPY.name,)  # so it need not be read for anything else
_LEAST = 5.0  # kJ/mol; below this the entry is a change between mesophases, or a slip of the unit


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    for row, one in enumerate(pd.read_csv(DATASET.path("Dataset_dHm.csv")).itertuples(), 2):
        counts["rows read"] += 1
        molecule = read_as_trans(one.SMILES)[0]
        if not (isinstance(molecule, Molecule) and _is_look_alike(molecule)):
            counts["enthalpies of other compounds left out"] += 1
        elif one.dHm < _LEAST:
            counts["enthalpies too small for melting left out"] += 1
        else:
            yield Measurement(molecule, ENTHALPY.name, round(one.dHm, 2), DATASET.name, DATASET.citation, row)


def _is_look_alike(molecule: Molecule) -> bool:
    anatomy = dissect(molecule)
    return anatomy.shape != "other" and "." not in molecule.key and any(end.first >= 0 for end in anatomy.ends)
