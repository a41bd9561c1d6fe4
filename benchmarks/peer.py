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


class Peer:
    def __init__(self, table: pd.DataFrame) -> None:
        bits, known = fingerprints(list(table["smiles"])), table["lc"].notna().to_numpy()
        self.rows, truth = bits[known], table["lc"][known].astype(int)
        self.gamma = 1 / (bits.shape[1] * self.rows.var())
        # The same SVC as kernel="rbf", many times quicker to fit and to ask.
        self.svc = SVC(kernel="precomputed", class_weight="balanced").fit(
            rbf_kernel(self.rows, gamma=self.gamma), truth
        )
        self.boosted = XGBClassifier(n_jobs=1).fit(self.rows, truth)
        self.forests = {
            name: RandomForestRegressor(random_state=0).fit(bits[table[name].notna()], table[name].dropna())
            for name in ("melting_c", "clearing_c")
        }

    def predict(self, smiles: list[str]) -> pd.DataFrame:
        bits = fingerprints(smiles)
        votes = self.svc.predict(rbf_kernel(bits, self.rows, gamma=self.gamma)) + self.boosted.predict(bits)
        return pd.DataFrame({"lc": votes > 0} | {name: forest.predict(bits) for name, forest in self.forests.items()})
