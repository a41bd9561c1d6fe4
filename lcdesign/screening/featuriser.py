"""From molecules to what a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcdesign.files.modelfile import stored
from lcdesign.learn.features import Features
from lcdesign.molecules.anatomy import Anatomy, dissect
from lcdesign.molecules.descriptors import mesogen
from lcdesign.molecules.descriptors.fingerprints import circular_counts, word_counts
from lcdesign.molecules.standard import Molecule

WHOLE = "core+sides"  # the bags whose min-max overlap is `similarity`
QUICK_CHUNK, SLOW_CHUNK = 250, 16  # molecules that a worker takes at a time
_QUICK = {name: index for index, name in enumerate(mesogen.NAMES)}


@dataclass(frozen=True)
class Described:
    molecules: Sequence[Molecule]
    anatomies: list[Anatomy]
    features: Features
    core_orders: np.ndarray  # the descriptor `order_core`, whether or not the model reads it


@stored("molecule featuriser")
@dataclass(frozen=True)
class Featuriser:
    """Dense columns are `descriptors`, then the user's `own_columns`. Those in `unused` are left as NaN."""

    descriptors: list[str]
    own_columns: list[str]
    unused: np.ndarray
    radius: int = 2

    @property
    def names(self) -> list[str]:
        return [*self.descriptors, *self.own_columns]

    @property
    def slow_columns(self) -> list[int]:
        unused = set(self.unused.tolist())
        return [i for i, name in enumerate(self.descriptors) if name not in _QUICK and i not in unused]

    def describe(
        self, molecules: Sequence[Molecule], own: np.ndarray | None = None, slow_values: np.ndarray | None = None
    ) -> Described:
        anatomies = [dissect(molecule) for molecule in molecules]
        values, words = zip(*map(mesogen.mesogen_features, molecules, anatomies))
        dense = np.full((len(molecules), len(self.names)), np.nan)
        quick = [index for index, name in enumerate(self.descriptors) if name in _QUICK]
        dense[:, quick] = np.array(values, dtype=float)[:, [_QUICK[self.descriptors[index]] for index in quick]]
        if slow := self.slow_columns:
            from lcdesign.molecules.descriptors.calculation import compute

            names = [self.descriptors[index] for index in slow]
            dense[:, slow] = compute(molecules, names) if slow_values is None else slow_values
        if self.own_columns:
            dense[:, len(self.descriptors) :] = own
        counts = circular_counts(molecules, [anatomy.scaffold for anatomy in anatomies], self.radius)
        features = Features(dense, counts | {"parts": word_counts(words)})
        return Described(molecules, anatomies, features, np.array([row[_QUICK["order_core"]] for row in values]))


def quick_featuriser() -> Featuriser:
    return Featuriser(list(mesogen.NAMES), [], np.array([], dtype=int))
