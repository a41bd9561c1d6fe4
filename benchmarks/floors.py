"""The least that any program would do for a feature, or what a user would script in its place."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.Draw import rdMolDraw2D
from scipy.optimize import brentq
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict


def parse_and_fingerprint(molecules: Path | Iterable[str]) -> None:
    """For a file with a SMILES on each line."""
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    for smiles in molecules.read_text().split() if isinstance(molecules, Path) else molecules:
        generator.GetFingerprint(Chem.MolFromSmiles(smiles))


def draw(path: Path) -> None:
    for smiles in path.read_text().split():
        rdMolDraw2D.PrepareAndDrawMolecule(canvas := rdMolDraw2D.MolDraw2DSVG(370, 115), Chem.MolFromSmiles(smiles))
        canvas.FinishDrawing()


def forest(table: pd.DataFrame, validated: bool = True) -> None:
    """The peer's recipe for a temperature, with five folds for its error."""
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=3)
    bits = np.array([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(smiles)) for smiles in table["smiles"]])
    model = RandomForestRegressor(random_state=0).fit(bits, table["melting_c"])
    if validated:
        cross_val_predict(model, bits, table["melting_c"], cv=5)


def match(molecules: Iterable[str], smarts: str) -> None:
    pattern = Chem.MolFromSmarts(smarts)
    for smiles in molecules:
        Chem.MolFromSmiles(smiles).HasSubstructMatch(pattern)


def least_squares(path: Path, is_cubic: bool = True, folds: int = 1) -> None:
    """One model of the last column, fitted once for each fold."""
    values = pd.read_csv(path).to_numpy()
    terms = cubic_terms(values[:, :3]) if is_cubic else values[:, :-1]
    for _ in range(folds):
        np.linalg.lstsq(terms, values[:, -1])


def best_of_random_plans(components: int) -> None:
    """A hundred tries at a quadratic design."""
    first, second = np.triu_indices(components, 1)
    blends = np.random.default_rng(0).dirichlet([0.3] * components, (100, len(first) + components + 3))
    terms = np.concatenate([blends, blends[..., first] * blends[..., second]], axis=2)
    np.linalg.slogdet(terms.transpose(0, 2, 1) @ terms)[1].argmax()


def eutectic(path: Path) -> None:
    celsius, enthalpy = pd.read_csv(path).to_numpy().T[:2]
    brentq(lambda kelvin: np.exp(enthalpy / 8.314e-3 * (1 / (celsius + 273.15) - 1 / kelvin)).sum() - 1, 50, 700)


def decode(folder: Path) -> None:
    for path in folder.rglob("*.jpg"):
        np.asarray(Image.open(path))


def mordred(path: Path) -> None:
    from mordred import Calculator, descriptors

    calculator = Calculator(descriptors, ignore_3D=True)
    for smiles in path.read_text().split():
        calculator(Chem.MolFromSmiles(smiles))


def cubic_terms(blends: np.ndarray) -> np.ndarray:
    a, b, c = blends.T
    return np.column_stack([a, b, c, a * b, a * c, b * c, a * b * (a - b), a * c * (a - c), b * c * (b - c), a * b * c])


def bare_cubic(blends: np.ndarray) -> np.ndarray:
    return cubic_terms(blends) @ np.ones(10)
