"""One picture behind every target: a molecule's parts set a virtual clearing point, a melting point, and how far
layers lead the nematic. There is a mesophase where the first is not far below the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcdesign.storage import stored

RULE = "rule_"  # starts the name of each column that the rules add
CLEARING, MELTING, LAYERS, LC, TEXTBOOK = (
    RULE + name for name in ("clearing_c", "melting_c", "layers", "lc", "textbook_clearing_c")
)


def softplus(values: np.ndarray, knee: float) -> np.ndarray:
    return knee * np.logaddexp(0, values / knee)


def levelled(values: np.ndarray, scale: float) -> np.ndarray:
    return scale * np.arcsinh(values / scale)


@stored("stability curves")
@dataclass(frozen=True)
class Curves:
    """How sums of parts become temperatures. All in °C, but for the shares and the counts of atoms."""

    # Long chains draw the clearing point towards this, from above and from below.
    neutral_clearing: float = 95.0
    levels_off_above: float = 150.0
    levels_off_below: float = 200.0
    knee: float = 20.0
    neutral_melting: float = 70.0
    melting_levels_off: float = 60.0
    # Where layers lead, they carry the clearing point with them.
    layers_share: float = 0.7
    layers_knee: float = 15.0
    core_atoms: float = 6.0  # against which the chains dilute a core
    atoms_per_ring: float = 2.5
    usual_chains: float = 10.0
    shortest_chains: float = 4.0
    # Degrees for each unit of log-odds.
    mesophase_scale: float = 14.0
    nematic_scale: float = 12.0
    smectic_scale: float = 16.0
    smectic_range_share: float = 0.15  # a wide mesophase leaves room for a smectic before the crystal

    def dilution(self, rings: np.ndarray, flexible_atoms: np.ndarray) -> np.ndarray:
        core = self.core_atoms + self.atoms_per_ring * rings
        return np.where(rings > 0, (core + self.usual_chains) / (core + flexible_atoms.clip(self.shortest_chains)), 1)

    def nematic(self, total: np.ndarray, dilution: np.ndarray) -> np.ndarray:
        excess = total - self.neutral_clearing
        above = softplus(excess, self.knee)
        below = dilution.clip(max=1) * levelled(excess - above, self.levels_off_below)
        return self.neutral_clearing + dilution * levelled(above, self.levels_off_above) + below

    def melting(self, total: np.ndarray, dilution: np.ndarray) -> np.ndarray:
        excess = levelled(total - self.neutral_melting, self.melting_levels_off)
        return self.neutral_melting + np.sqrt(dilution.clip(max=1)) * excess

    def lift(self, layers: np.ndarray) -> np.ndarray:
        return self.layers_share * softplus(layers, self.layers_knee)

    def odds(self, kinds: Sequence[str]) -> np.ndarray:
        """The log-odds of a mesophase and of each kind, for each degree of clearing, melting and lead of the layers."""
        wide = self.smectic_range_share
        slopes = {
            "nematic": np.array([0, 0, -1]) / self.nematic_scale,
            "smectic": np.array([wide, -wide, 1]) / self.smectic_scale,
        }
        return np.column_stack(
            [np.array([1, -1, 0]) / self.mesophase_scale, *(slopes.get(k, np.zeros(3)) for k in kinds)]
        )


class Makeup(NamedTuple):
    """Molecules as the rules see them."""

    counts: np.ndarray  # of each part, then 1 for the constant
    dilution: np.ndarray
    has_axis: np.ndarray


@stored("stabilities")
@dataclass(frozen=True)
class Stabilities:
    """`weights` has a row for each part and the constant. Its columns are the degrees of the nematic, of melting and
    of the layers' lead, then the log-odds of a mesophase and of each kind."""

    parts: list[str]
    kinds: list[str]
    weights: np.ndarray
    textbook_weights: np.ndarray  # before any fit
    of_core: np.ndarray  # which rows pass through the curves; the tails' own effects are added after them
    curves: Curves

    @property
    def names(self) -> list[str]:
        return [CLEARING, MELTING, LAYERS, LC, *(RULE + kind for kind in self.kinds), TEXTBOOK]

    def makeup(self, counts: np.ndarray) -> Makeup:
        rings, flexible = (counts[:, self.parts.index(f"part_{name}")] for name in ("rigid_rings", "flexible_atoms"))
        return Makeup(np.c_[counts, np.ones(len(counts))], self.curves.dilution(rings, flexible), rings > 0)

    def sums(self, makeup: Makeup, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The core's share of the two temperatures; and all else, in the columns of `weights`."""
        core = weights[:, :2] * self.of_core[:, None]
        both = makeup.counts @ np.c_[core, weights[:, :2] - core, weights[:, 2:]]
        return both[:, :2], both[:, 2:]

    def outputs(self, makeup: Makeup, core: np.ndarray, rest: np.ndarray) -> np.ndarray:
        curves, layers = self.curves, rest[:, 2]
        clearing = curves.nematic(core[:, 0], makeup.dilution) + rest[:, 0] + makeup.has_axis * curves.lift(layers)
        degrees = np.c_[clearing, curves.melting(core[:, 1], makeup.dilution) + rest[:, 1], layers]
        return np.c_[degrees, degrees @ curves.odds(self.kinds) + rest[:, 3:]]

    def columns(self, counts: np.ndarray) -> np.ndarray:
        """Those in `names`, from a column for each of `parts`."""
        makeup = self.makeup(counts)
        fitted, textbook = (self.outputs(makeup, *self.sums(makeup, w)) for w in (self.weights, self.textbook_weights))
        return np.c_[fitted, textbook[:, 0]]
