"""The WULAB-SJTU compilation of mesogens, non-mesogens and their temperatures."""

from collections import Counter
from collections.abc import Iterator

from lcdesign.files.downloads import Dataset
from lcdesign.files.tables import read_table
from lcdesign.measurements.merging import Measurement
from lcdesign.molecules.standard import Molecule, require_molecule, standardise
from lcdesign.quantities import CLEARING, LC, MELTING

DATASET = Dataset(
    "lc-database",
    "https://raw.githubusercontent.com/WULAB-SJTU/Liquid-Crystal-Predictor/{commit}/data/",
    "ccaa6151a1457d64ca1a22c7d924b0094afef63d",
    "MIT",
    "WULAB-SJTU, Liquid-Crystal-Predictor (GitHub), compiled from the literature",
    {
        "Train_LC_nonLC_2025.csv": "0a778171c3ffe42618312addd441013d804ce46c26bfd4b2e7e6fdd0818d1d40",
        "Training_Melting_T.csv": "7328c35ef1fa61e7a176acc616a97fa7bc6a4bf7c418ebe2d78d675b16e1c5e8",
        "ClearingT_Training.csv": "e9f366db5089c1bffadf0d1283ac747fba0954ddb2377507010f2315810de761",
    },
)
_COLUMNS = ((LC, "Label-1"), (MELTING, "Melting Temperature"), (CLEARING, "Clearing Temperature"))
# The compilers list the non-mesogens that they found in the liquid-crystal literature first.
_LAST_HARD_NEGATIVE = 138


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    return read_files(DATASET, counts)


def read_files(dataset: Dataset, counts: Counter[str]) -> Iterator[Measurement]:
    for name, (quantity, column) in zip(dataset.sha256, _COLUMNS):
        table = read_table(dataset.path(name))
        counts["rows read"] += len(table.row_numbers)
        cells = (table.text("SMILES"), table.numbers("Entry"), table.numbers(column))
        for row, smiles, entry, value in zip(table.row_numbers, *cells):
            molecule = standardise(smiles, cis_is_trans=True)  # its cis rings are probably an export error
            if not isinstance(molecule, Molecule):
                counts["unreadable"] += 1
                continue
            if molecule.cis_atoms:
                molecule = require_molecule(molecule.smiles)
                counts["cis rings read as trans"] += quantity is LC and bool(value)
            presumed = quantity is LC and not value and entry > _LAST_HARD_NEGATIVE
            where = (dataset.name, "WULAB-SJTU database", row)
            yield Measurement(molecule, quantity.name, value, *where, presumed=presumed, name=f"entry {entry:.0f}")
