"""From molecules to what a model reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lcdesign.learn.features import Features
from lcdesign.molecules.anatomy import SHAPES, Anatomy, dissect
from lcdesign.molecules.descriptors import mesogen
from lcdesign.molecules.descriptors.dipoles import DIPOLES, dipole_matrix, dipoles
from lcdesign.molecules.descriptors.fingerprints import circular_counts, word_counts
from lcdesign.molecules.descriptors.meanings import MEANINGS, SUPERSEDED
from lcdesign.molecules.descriptors.order_rules import OrderRules
from lcdesign.molecules.descriptors.parts import PARTS, part_matrix
from lcdesign.molecules.families import Build, build_of
from lcdesign.molecules.geometry.conformer_methods import LATEST_METHOD
from lcdesign.molecules.standard import Molecule
from lcdesign.screening.stabilities import Stabilities
from lcdesign.storage import stored

WHOLE = "core+sides"  # the fingerprints whose min-max overlap is `similarity`
CLOSE = ("core", "sides", "parts")  # those by which close relatives are found
QUICK_CHUNK, SLOW_CHUNK = 500, 16  # molecules that a worker takes at a time


@dataclass(frozen=True)
class Described:
    molecules: Sequence[Molecule]
    anatomies: list[Anatomy]
    features: Features
    core_orders: np.ndarray  # the descriptor `order_core`, whether or not the model reads it
    shapes: np.ndarray
    families: np.ndarray
    survey: "Survey"


class Survey(NamedTuple):
    """What is found of some molecules before any column is chosen. Featurisers with one `basis` can share it."""

    basis: tuple[list[str], OrderRules]
    anatomies: list[Anatomy]
    descriptions: list[mesogen.Description]
    builds: list[Build]


@stored("molecule featuriser")
@dataclass(frozen=True)
class Featuriser:
    """Dense columns are `descriptors`, the user's `own_columns`, and what the `stabilities` make of the parts.

    Those in `unused` are left as NaN.
    """

    descriptors: list[str] = field(default_factory=lambda: [name for name in MEANINGS if name not in SUPERSEDED])
    own_columns: list[str] = field(default_factory=list)
    unused: np.ndarray = field(default_factory=lambda: np.array([], dtype=int))
    radius: int = 2
    shapes: Sequence[str] = SHAPES
    rules: OrderRules = field(default_factory=OrderRules)
    conformer_method: str = LATEST_METHOD
    stabilities: Stabilities | None = None
    wide_radius: int | None = None  # of further fingerprints, for kernels that must tell homologues apart

    @property
    def names(self) -> list[str]:
        return [*self.descriptors, *self.own_columns, *(self.stabilities.names if self.stabilities else ())]

    @property
    def slow_columns(self) -> list[int]:
        unused = set(self.unused.tolist())
        slow = (
            i for i, name in enumerate(self.descriptors) if not (name in MEANINGS or name in PARTS or name in DIPOLES)
        )
        return [index for index in slow if index not in unused]

    @property
    def chunk_size(self) -> int:
        return SLOW_CHUNK if self.slow_columns else QUICK_CHUNK

    def _survey(self, molecules: Sequence[Molecule], like: Described | None) -> Survey:
        basis = (list(self.shapes), self.rules)
        if like and like.survey.basis == basis:
            return like.survey
        anatomies = [dissect(molecule, self.shapes) for molecule in molecules]
        descriptions = [mesogen.describe(*pair, self.rules) for pair in zip(molecules, anatomies)]
        return Survey(basis, anatomies, descriptions, list(map(build_of, molecules, anatomies)))

    def describe(
        self,
        molecules: Sequence[Molecule],
        own: np.ndarray | None = None,
        slow_values: np.ndarray | None = None,
        like: Described | None = None,
    ) -> Described:
        """`like` is another featuriser's description of the same molecules."""
        _, anatomies, descriptions, builds = survey = self._survey(molecules, like)
        values, words = zip(*descriptions)
        dense = np.full((len(molecules), len(self.names)), np.nan)
        quick = [index for index, name in enumerate(self.descriptors) if name in MEANINGS]
        if quick:
            pick = itemgetter(*(self.descriptors[index] for index in quick))
            dense[:, quick] = np.array(list(map(pick, values)), dtype=float).reshape(len(molecules), -1)
        if parts := {name: index for index, name in enumerate(self.descriptors) if name in PARTS}:
            dense[:, list(parts.values())] = part_matrix(molecules, builds, list(parts))
        polar = {name: index for index, name in enumerate(self.descriptors) if name in DIPOLES}
        moments = list(map(dipoles, molecules, anatomies)) if polar else []
        if polar:
            dense[:, list(polar.values())] = dipole_matrix(moments, list(polar))
        if self.stabilities:
            counted = dense[:, [parts[name] for name in self.stabilities.parts]]
            dense[:, -len(self.stabilities.names) :] = self.stabilities.columns(counted)
        if slow := self.slow_columns:
            from lcdesign.molecules.descriptors.calculation import compute

            names = [self.descriptors[index] for index in slow]
            if slow_values is None:
                slow_values = compute(molecules, names, conformer_method=self.conformer_method)
            dense[:, slow] = slow_values
        if self.own_columns:
            dense[:, len(self.descriptors) :][:, : len(self.own_columns)] = own
        radii = {"": self.radius} | ({"wide ": self.wide_radius} if self.wide_radius else {})
        counts = circular_counts(
            molecules, [anatomy.scaffold for anatomy in anatomies], radii, [one.headings for one in moments]
        )
        features = Features(dense, counts | {"parts": word_counts(words)}, self.names)
        shapes, families = np.array([a.shape for a in anatomies]), np.array([build.family for build in builds])
        if self.stabilities:  # by the older rule of shapes, a short spacer is a bend
            shapes = np.where(families == "dimer", "dimer", shapes)
        orders = np.array([row["order_core"] for row in values])
        return Described(molecules, anatomies, features, orders, shapes, families, survey)
