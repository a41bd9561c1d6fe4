"""The WULAB-SJTU compilation of mesogens, non-mesogens and their temperatures."""

from collections import Counter
from collections.abc import Iterator

from lcdesign.files.downloads import Dataset
from lcdesign.files.tables import read_table
from lcdesign.measurements.merging import Measurement
from lcdesign.measurements.sources import read_as_trans
from lcdesign.molecules.standard import Molecule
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
# The last mesogens include chiral dopants and intermediates.
_FIRST_FROM_A_CATALOGUE = 10_000
_CATALOGUE = ", in a part that looks like a supplier's list and may never have been measured"


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    return read_files(DATASET, counts)


def measured_only(counts: Counter[str]) -> Iterator[Measurement]:
    return read_files(DATASET, counts, with_presumed=False)


def read_files(dataset: Dataset, counts: Counter[str], with_presumed: bool = True) -> Iterator[Measurement]:
    for name, (quantity, column) in zip(dataset.sha256, _COLUMNS):
        table = read_table(dataset.path(name))
        counts["rows read"] += len(table.row_numbers)
        cells = (table.text("SMILES"), table.numbers("Entry"), table.numbers(column))
        for row, smiles, entry, value in zip(table.row_numbers, *cells):
            presumed = quantity is LC and not value and entry > _LAST_HARD_NEGATIVE
            if presumed and not with_presumed:
                continue
            molecule, was_cis = read_as_trans(smiles)
            if not isinstance(molecule, Molecule):
                counts["unreadable"] += 1
                continue
            counts["cis rings read as trans"] += was_cis and quantity is LC and bool(value)
            is_listed = quantity is LC and value and entry >= _FIRST_FROM_A_CATALOGUE
            where = (dataset.name, "WULAB-SJTU database" + (_CATALOGUE if is_listed else ""), row)
            yield Measurement(molecule, quantity.name, value, *where, presumed=presumed, name=f"entry {entry:.0f}")
