"""The recipe of the database's own predictor, without its two networks: Morgan fingerprints, SVC, XGBoost, forest.

`Peer` is the recipe as published, for timing. `tuned_predictions` gives it the tuning that ours gets.
"""

from functools import partial

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from xgboost import XGBClassifier

from lcdesign.learn.validation import balanced, grouped_splits, label_weights, out_of_fold


def fingerprints(smiles: list[str]) -> np.ndarray:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=3, fpSize=2048)
    with rdBase.BlockLogs():
        return np.array([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(s)) for s in smiles], dtype=np.float32)


class Classifier:
    """A mesogen if either voter says so."""

    def __init__(self, bits: np.ndarray, truth: pd.Series) -> None:
        self.rows, self.truth, self.gamma = bits, truth, 1 / (bits.shape[1] * bits.var())
        # The same SVC as kernel="rbf", many times quicker to fit and to ask.
        self.svc = SVC(kernel="precomputed", class_weight="balanced").fit(rbf_kernel(bits, gamma=self.gamma), truth)
        self.boosted = XGBClassifier(n_jobs=1).fit(bits, truth)

    def use_libsvm_kernel(self) -> None:
        """As the recipe has it, for timing."""
        self.svc = SVC(gamma=self.gamma, class_weight="balanced").fit(self.rows, self.truth)

    def predict(self, bits: np.ndarray) -> np.ndarray:
        inputs = rbf_kernel(bits, self.rows, gamma=self.gamma) if self.svc.kernel == "precomputed" else bits
        return self.svc.predict(inputs) + self.boosted.predict(bits) > 0


class Peer:
    def __init__(self, table: pd.DataFrame) -> None:
        known, self.forests = table.dropna(subset="lc"), {}
        self.classifier = Classifier(fingerprints(list(known["smiles"])), known["lc"].astype(int))
        for name in ("melting_c", "clearing_c"):
            known = table.dropna(subset=name)
            self.forests[name] = RandomForestRegressor(random_state=0).fit(
                fingerprints(list(known["smiles"])), known[name]
            )

    def predict(self, smiles: list[str]) -> pd.DataFrame:
        bits = fingerprints(smiles)
        return pd.DataFrame(
            {"lc": self.classifier.predict(bits)} | {name: f.predict(bits) for name, f in self.forests.items()}
        )


def _voters(
    bits: np.ndarray, kernel: np.ndarray, y: np.ndarray, w: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """The scores of an SVC at three costs, of XGBoost, and of each SVC with XGBoost."""
    weights, own = balanced(y[train], w[train]), kernel[np.ix_(train, train)]
    machines = (SVC(C=cost, kernel="precomputed").fit(own, y[train], weights) for cost in (0.3, 1, 3))
    scores = np.column_stack([machine.decision_function(kernel[np.ix_(test, train)]) for machine in machines])
    boosted = XGBClassifier(n_jobs=1, max_bin=2).fit(bits[train], y[train], sample_weight=weights)
    odds = boosted.predict(bits[test], output_margin=True)[:, None] / 4
    return np.c_[scores, odds, scores + odds]


def _tuned_class(known: pd.DataFrame, name: str, unseen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best voter's scores, its calls at the best G-mean, and where it would drop 5% of the positive series."""
    known = known.dropna(subset=name)
    bits, y, series = np.r_[fingerprints(list(known["smiles"])), unseen], known[name].to_numpy(int), known["series"]
    scored, count = ~known["textbook"].to_numpy(), len(known)
    kernel = rbf_kernel(bits, gamma=1 / (bits.shape[1] * bits[:count].var()))
    vote = partial(_voters, bits, kernel, y, label_weights(y, series.to_numpy(), known["group"].to_numpy(), 0.75))
    inner = out_of_fold(vote, grouped_splits(known["group"].to_numpy(), 3, 0, y))[scored]
    once, y = (1 / known.groupby(["series", name])[name].transform("size")).to_numpy()[scored], y[scored]
    best = int(np.argmax([roc_auc_score(y, column, sample_weight=once) for column in inner.T]))
    inner, scores = inner[:, best], vote(np.arange(count), np.arange(count, len(bits)))[:, best]
    limits = np.quantile(inner, np.linspace(0.01, 0.99, 99))
    g_means = (inner[y == 1, None] >= limits).mean(axis=0) * (inner[y == 0, None] < limits).mean(axis=0)
    safe = np.quantile(inner[y == 1], 0.05, weights=once[y == 1], method="inverted_cdf")
    return scores, scores >= limits[g_means.argmax()], scores < safe


def _tuned_number(known: pd.DataFrame, name: str, unseen: np.ndarray) -> np.ndarray:
    known = known.dropna(subset=name)
    bits, y = fingerprints(list(known["smiles"])), known[name].to_numpy()

    def forest(share: float, train: np.ndarray, rows: np.ndarray, trees: int = 30) -> np.ndarray:
        return RandomForestRegressor(trees, max_features=share, random_state=0).fit(bits[train], y[train]).predict(rows)

    def error(share: float) -> float:
        splits = grouped_splits(known["group"].to_numpy(), 3, 0)
        return sum(np.abs(forest(share, train, bits[test]) - y[test]).sum() for train, test in splits)

    return forest(min((0.1, 0.3, 1.0), key=error), np.arange(len(y)), unseen, 100)


def tuned_predictions(known: pd.DataFrame, smiles: list[str]) -> pd.DataFrame:
    """With our rows, our weights, and every choice made on held-out groups of those rows."""
    unseen = fingerprints(smiles)
    columns = dict(zip(("p_lc", "lc", "unlikely"), _tuned_class(known, "lc", unseen)))
    for kind in ("nematic", "smectic", "twist_bend", "ferroelectric_nematic"):
        if known[~known["textbook"]].groupby(kind)["group"].nunique().reindex([0, 1]).min(skipna=False) >= 3:
            columns[f"p_{kind}"] = _tuned_class(known, kind, unseen)[0]
    return pd.DataFrame(columns | {name: _tuned_number(known, name, unseen) for name in ("melting_c", "clearing_c")})
