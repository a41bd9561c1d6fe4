"""Palacio-Betancur and Jackson's polar nematics, ordinary and ferroelectric."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.measurements.sources import read_as_trans
from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import CLEARING, LC

DATASET = Dataset(
    "polar-nematics",
    "https://raw.githubusercontent.com/v-palacio/PolarNematic/{commit}/data/datasets/",
    "4d9d399fa6b96e69061dcf7d9d787e350ed4b366",
    "CC BY 4.0",
    "Palacio-Betancur and Jackson, doi:10.26434/chemrxiv-2025-crg6c",
    {"labels.csv": "b71c0ec28eff4ef75a57295c1fe29f73570415e7c43db66ca1c0ca9d8ca2acf2"},
)
_MISDRAWN = "DIO"  # with a meta link; the row DIO-1 has the real structure
_HANDBOOK = "Springer Handbook of Materials Data"  # of many laboratories' compounds


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    for row, one in enumerate(pd.read_csv(DATASET.path("labels.csv")).itertuples(), 2):
        counts["rows read"] += 1
        if one.Name == _MISDRAWN:
            counts["misdrawn structures left out"] += 1
            continue
        molecule, was_cis = read_as_trans(one.SMILES)
        assert isinstance(molecule, Molecule)  # the file has a checksum
        counts["cis rings read as trans"] += was_cis
        reference = f"doi:{one.Refs}" if one.Refs.startswith("10.") else one.Refs
        report = Measurement(
            molecule,
            LC.name,
            1.0,
            DATASET.name,
            f"{reference}, via Palacio-Betancur and Jackson",
            row,
            name=one.Name,
            paper="" if reference == _HANDBOOK else reference.lower(),
            phases=NamedPhases(("NF" if one.Phase == "FN" else "N",)),
        )
        yield report
        if one.Phase == "N":  # a ferroelectric row's temperature is often the onset of that phase
            yield report._replace(quantity=CLEARING.name, value=one.transition_temp)
