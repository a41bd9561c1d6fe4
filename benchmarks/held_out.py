"""Held-out predictions of our default method and of the peer, on the same rows. Finished fits are kept on disk."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import RESULTS
from benchmarks.database import database_table, given_by, training_rows
from lcdesign.learn.validation import grouped_splits
from lcdesign.parallel import Workers, map_chunks
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training.refit import fit_default

PAPERS, TEST_FILES = "papers", "test files"
DATABASE = "lc-database.*"
SOURCES = {"literature": "literature", "polar nematics": "polar-nematics", "database": DATABASE}
# Seeds 0 to 2 served to choose the method.
SEEDS = (201, 202, 203)


class Fold(NamedTuple):
    split: str
    seed: int = 0
    number: int = 0

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Those to train on, and those to score."""
        table = database_table()
        if self.split == PAPERS:
            is_stranger = given_by(table, "literature")
            kinds = [table["presumed"], is_stranger & (table["lc"] == 0), table["textbook"], table["lc"] == 0]
            strata = np.select([*kinds, table["clearing_c"].notna(), is_stranger, table["lc"] == 1], range(7), 7)
            train, test = grouped_splits(table["group"].to_numpy(), 5, self.seed, strata)[self.number]
            return train, test[~table["textbook"].to_numpy()[test]]
        if self.split == TEST_FILES:
            return np.arange(len(table)), np.flatnonzero(given_by(table, "lc-database-tests"))
        held = given_by(table, SOURCES[self.split])
        return np.flatnonzero(~table["series"].isin(table["series"][held])), np.flatnonzero(held)

    def hidden(self, name: str) -> np.ndarray:
        """The source split each of its three tables by itself, so a test compound may be known for another value."""
        table = database_table()
        others = given_by(table, "lc-database|literature|polar-nematics", name)
        return ((self.split == TEST_FILES) & given_by(table, "lc-database-tests", name) & ~others).to_numpy()

    def model(self) -> MoleculeModel:
        """Everything, calibration and thresholds included, is fitted on the training rows."""
        path = RESULTS / f"{self.split}-{self.seed}-{self.number}.lcd"
        if not path.exists():
            RESULTS.mkdir(exist_ok=True)
            rows = training_rows()
            classes, numbers = (
                {name: np.where(self.hidden(name), np.nan, values) for name, values in part.items()}
                for part in (rows.classes, rows.numbers)
            )
            # Without the database there are too few melting points, and that target is skipped.
            rows = replace(rows, classes=classes, numbers=numbers, derived={"melting_c"})
            fit_default(rows.take(self.rows()[0]), Workers(1)).save(path)
        return MoleculeModel.load(path)


def _ours(fold: Fold) -> pd.DataFrame:
    model, molecules, test = fold.model(), training_rows().molecules, fold.rows()[1]
    described = (model.featuriser.describe([molecules[i] for i in part]) for part in np.array_split(test, 10))
    return pd.concat([pd.DataFrame(model.columns(model.predict(part))) for part in described], ignore_index=True)


def _peers(fold: Fold) -> pd.DataFrame:
    from benchmarks.peer import tuned_predictions

    path, (train, test) = RESULTS / f"peer-{fold.split}-{fold.seed}-{fold.number}.csv", fold.rows()
    if not path.exists():
        table = database_table()
        known = table.assign(
            **{name: table[name].mask(fold.hidden(name)) for name in ("lc", "melting_c", "clearing_c")}
        )
        tuned_predictions(known.iloc[train], list(table["smiles"].iloc[test])).to_csv(path, index=False)
    return pd.read_csv(path)


def _one_fold(fold: Fold) -> pd.DataFrame:
    train, test = (database_table().iloc[rows] for rows in fold.rows())
    medians = {
        f"median_{name}": test["family"].map(train.groupby("family")[name].median()).fillna(train[name].median())
        for name in ("melting_c", "clearing_c")
    }
    truth = test.assign(**medians, split=fold.split, seed=fold.seed).reset_index(drop=True)
    return pd.concat([truth, _ours(fold).add_prefix("our_"), _peers(fold).add_prefix("peer_")], axis=1)


def predictions(seeds: tuple[int, ...] = SEEDS, jobs: int | None = None) -> pd.DataFrame:
    folds = [Fold(PAPERS, seed, number) for seed in seeds for number in range(5)]
    folds += [Fold(split) for split in (*SOURCES, TEST_FILES)]
    return pd.concat(map_chunks(_one_fold, folds, Workers(jobs)), ignore_index=True)
