"""Held-out predictions of `lcdesign.train` and of the peer, on the same folds. Finished folds are kept on disk."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import lcdesign
from benchmarks import RESULTS
from benchmarks.database import database_table
from lcdesign.learn.kernels import Pairs
from lcdesign.learn.validation import grouped_splits
from lcdesign.measurements.public import database_rows
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import Workers, map_chunks
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import MoleculeModel

SPLITS = ("random", "series", "family")
# Seeds 0 to 2 served to choose the method.
SEEDS = (101, 102, 103)


def families(table: pd.DataFrame) -> np.ndarray:
    """Clusters of cores whose mean min-max similarity is 0.6 or more. Presumed negatives keep their series."""
    measured = table[~table["presumed"]].drop_duplicates("series")
    features = Featuriser().describe([require_molecule(smiles) for smiles in measured["smiles"]]).features
    distances = squareform(1 - Pairs(features, features).min_max("core"), checks=False)
    cluster_of = dict(zip(measured["series"], fcluster(linkage(distances, "average"), 0.4, "distance").astype(str)))
    return np.array([cluster_of.get(series, series) for series in table["series"]])


def folds(split: str, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    table = database_table()
    groups = np.arange(len(table)) if split == "random" else families(table) if split == "family" else table["series"]
    strata = np.select([table["presumed"], table["lc"] == 0, table["clearing_c"].notna()], [0, 1, 2], 3)
    return grouped_splits(np.asarray(groups, dtype=str), 5, seed, strata)


def fold_model(split: str, seed: int, fold: int) -> MoleculeModel:
    """Everything, calibration and threshold included, is fitted on the fold's training rows."""
    path = RESULTS / f"{split}-{seed}-{fold}.lcd"
    if not path.exists():
        RESULTS.mkdir(exist_ok=True)
        rows = database_rows().iloc[folds(split, seed)[fold][0]]
        lcdesign.train(rows, ["lc", "melting_c", "clearing_c"], path, workers=Workers(jobs=1))
    return MoleculeModel.load(path)


def _one_fold(task: tuple[str, int, int]) -> pd.DataFrame:
    from benchmarks.peer import Peer, fingerprints, fit_classifier

    split, seed, fold = task
    known, unseen = (database_table().iloc[rows] for rows in folds(split, seed)[fold])
    smiles, path = list(unseen["smiles"]), RESULTS / f"peer-{split}-{seed}-{fold}.csv"
    ours = lcdesign.screen(smiles, fold_model(*task), workers=Workers(jobs=1))
    if not path.exists():
        # The peer does best when it is trained on the very kind of molecule that it is scored on.
        theirs, bits = Peer(known.query("not presumed")).predict(smiles), fingerprints(smiles)
        five_ring = known[known["five_ring"]]
        is_mixed = five_ring["lc"].nunique() > 1
        theirs["five_ring_lc"] = fit_classifier(five_ring).predict(bits) if is_mixed else theirs["lc"]
        theirs.to_csv(path, index=False)
    medians = {
        f"median_{name}": unseen["shape"].map(known.groupby("shape")[name].median()).fillna(known[name].median())
        for name in ("melting_c", "clearing_c")
    }
    means = {f"mean_{name}": known[name].mean() for name in ("melting_c", "clearing_c")}
    truth = unseen.assign(**medians, **means, split=split, seed=seed).reset_index(drop=True)
    return pd.concat([truth, ours.add_prefix("our_"), pd.read_csv(path).add_prefix("peer_")], axis=1)


def predictions(seeds: tuple[int, ...] = SEEDS, jobs: int | None = None) -> pd.DataFrame:
    tasks = [(split, seed, fold) for seed in seeds for split in SPLITS for fold in range(5)]
    return pd.concat(map_chunks(_one_fold, tasks, Workers(jobs)), ignore_index=True)
