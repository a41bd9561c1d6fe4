"""From molecules to what a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from lcdesign.learn.features import Features
from lcdesign.molecules.anatomy import SHAPES, Anatomy, dissect
from lcdesign.molecules.descriptors import mesogen
from lcdesign.molecules.descriptors.fingerprints import circular_counts, word_counts
from lcdesign.molecules.descriptors.meanings import MEANINGS
from lcdesign.molecules.descriptors.order_rules import OrderRules
from lcdesign.molecules.geometry.conformer_methods import LATEST_METHOD
from lcdesign.molecules.standard import Molecule
from lcdesign.storage import stored

WHOLE = "core+sides"  # the fingerprints whose min-max overlap is `similarity`
QUICK_CHUNK, SLOW_CHUNK = 250, 16  # molecules that a worker takes at a time


@dataclass(frozen=True)
class Described:
    molecules: Sequence[Molecule]
    anatomies: list[Anatomy]
    features: Features
    core_orders: np.ndarray  # the descriptor `order_core`, whether or not the model reads it

    @property
    def shapes(self) -> np.ndarray:
        return np.array([anatomy.shape for anatomy in self.anatomies])


@stored("molecule featuriser")
@dataclass(frozen=True)
class Featuriser:
    """Dense columns are `descriptors`, then the user's `own_columns`. Those in `unused` are left as NaN."""

    descriptors: list[str] = field(default_factory=lambda: list(MEANINGS))
    own_columns: list[str] = field(default_factory=list)
    unused: np.ndarray = field(default_factory=lambda: np.array([], dtype=int))
    radius: int = 2
    shapes: Sequence[str] = SHAPES
    rules: OrderRules = field(default_factory=OrderRules)
    conformer_method: str = LATEST_METHOD

    @property
    def names(self) -> list[str]:
        return [*self.descriptors, *self.own_columns]

    @property
    def slow_columns(self) -> list[int]:
        unused = set(self.unused.tolist())
        return [i for i, name in enumerate(self.descriptors) if name not in MEANINGS and i not in unused]

    @property
    def chunk_size(self) -> int:
        return SLOW_CHUNK if self.slow_columns else QUICK_CHUNK

    def describe(
        self, molecules: Sequence[Molecule], own: np.ndarray | None = None, slow_values: np.ndarray | None = None
    ) -> Described:
        anatomies = [dissect(molecule, self.shapes) for molecule in molecules]
        values, words = zip(*(mesogen.describe(*pair, self.rules) for pair in zip(molecules, anatomies)))
        dense = np.full((len(molecules), len(self.names)), np.nan)
        quick = [index for index, name in enumerate(self.descriptors) if name in MEANINGS]
        if quick:
            pick = itemgetter(*(self.descriptors[index] for index in quick))
            dense[:, quick] = np.array(list(map(pick, values)), dtype=float).reshape(len(molecules), -1)
        if slow := self.slow_columns:
            from lcdesign.molecules.descriptors.calculation import compute

            names = [self.descriptors[index] for index in slow]
            if slow_values is None:
                slow_values = compute(molecules, names, conformer_method=self.conformer_method)
            dense[:, slow] = slow_values
        if self.own_columns:
            dense[:, len(self.descriptors) :] = own
        counts = circular_counts(molecules, [anatomy.scaffold for anatomy in anatomies], self.radius)
        features = Features(dense, counts | {"parts": word_counts(words)}, self.names)
        return Described(molecules, anatomies, features, np.array([row["order_core"] for row in values]))
