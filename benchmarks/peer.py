"""The recipe of the database's own predictor, without its two networks: Morgan fingerprints, SVC, XGBoost, forest."""

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from xgboost import XGBClassifier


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


def fit_classifier(table: pd.DataFrame) -> Classifier:
    known = table.dropna(subset="lc")
    return Classifier(fingerprints(list(known["smiles"])), known["lc"].astype(int))


class Peer:
    def __init__(self, table: pd.DataFrame) -> None:
        self.classifier, self.forests = fit_classifier(table), {}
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
