"""Helical twisting powers: 1/p = Σ HTP · c, with a sign for each dopant's hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import stdtrit

from lcdesign.errors import InputError
from lcdesign.formulation.fitting.regression import Solved, f_test
from lcdesign.learn.intervals import LEVEL, Conformal

_CURVED_BELOW = 0.01  # a p-value
_SLIP = 0.01  # no pitch is known better than this, whatever the residuals say
_RULED_OUT = 9  # a choice of hands that fits worse by this many variances


@dataclass(frozen=True)
class Twist:
    """One choice of hands. A curved dopant's power changes in a straight line about its usual concentration."""

    solved: Solved  # the powers in 1/µm, then the curved ones' slopes
    curved: list[int]
    measured: np.ndarray  # the fractions
    matrix: np.ndarray  # weighted
    conformal: Conformal | None = None

    @property
    def powers(self) -> np.ndarray:
        return self.solved.coefficients[: self.measured.shape[1]]

    @property
    def half_widths(self) -> np.ndarray:
        """Of the powers' intervals."""
        return (stdtrit(self.solved.spare, (1 + LEVEL) / 2) * self.solved.standard_errors)[: len(self.powers)]

    def of(self, fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """1/p in 1/µm, and the half-width of its interval."""
        rows = _terms(fractions, self.measured, self.curved)
        # A slip in weighing moves the twist in proportion to each dopant's share, even where they cancel.
        scale = np.hypot(fractions @ np.abs(self.powers), np.linalg.norm(rows @ self.solved.whitening, axis=1))
        return rows @ self.solved.coefficients, self.conformal.half_width(scale) if self.conformal else np.nan * scale


def _terms(fractions: np.ndarray, measured: np.ndarray, curved: list[int]) -> np.ndarray:
    """Beyond the measured concentrations a power stays as it was at the last."""
    own = np.ma.masked_equal(measured[:, curved], 0)
    shifts = fractions[:, curved].clip(own.min(axis=0).data, own.max(axis=0).data) - own.mean(axis=0).data
    return np.c_[fractions, fractions[:, curved] * shifts]


def _with_hands(
    fractions: np.ndarray, sizes: np.ndarray, hands: np.ndarray, start: np.ndarray, curved: list[int]
) -> Twist:
    """A wavelength has no sign, so each mixture takes that of the powers so far, and they are fitted again."""
    powers = start
    for _ in range(4):
        weights, signs = 1 / (fractions @ np.abs(powers)).clip(1e-12), np.where(fractions @ powers < 0, -1, 1)
        matrix = _terms(fractions, fractions, curved) * weights[:, None]
        solved = Solved.of(matrix, np.where(hands, hands, signs) * sizes * weights)
        powers = solved.coefficients[: fractions.shape[1]]
    return Twist(solved, curved, fractions, matrix)


def _finished(twist: Twist, sizes: np.ndarray, hands: np.ndarray) -> Twist:
    for dopant, own in enumerate(twist.measured.T):
        curved = [*twist.curved, dopant]
        terms = _terms(twist.measured, twist.measured, curved)
        if len(set(own) - {0}) >= 4 and twist.solved.spare > 1 and np.linalg.matrix_rank(terms) == terms.shape[1]:
            richer = _with_hands(twist.measured, sizes, hands, twist.powers, curved)
            gain, rest = twist.solved.squares - richer.solved.squares, (richer.solved.spare, richer.solved.squares)
            twist = richer if f_test((1, gain), rest)[1] < _CURVED_BELOW and gain > 1e-6 else twist
    free = 1 - twist.solved.leverages
    if not (spared := free > 1e-6).any():
        return twist
    return replace(twist, conformal=Conformal.calibrate(twist.solved.residuals[spared] / np.sqrt(free[spared])))


def fit_twists(fractions: np.ndarray, sizes: np.ndarray, hands: np.ndarray, known: Mapping[int, float]) -> list[Twist]:
    """Each choice of hands that the measurements allow, the best first. `sizes` are 1/p, and `known` some hands."""
    count = fractions.shape[1]
    if np.linalg.matrix_rank(fractions / np.linalg.norm(fractions, axis=0), tol=1e-3) < count:
        raise InputError(
            "the dopants always come in the same proportions, or the rows are too few; "
            "measure each alone, or name the `dopants`"
        )
    # Where one dopant is most of the chiral part, the others disturb it least.
    purest = (fractions / fractions.sum(axis=1, keepdims=True)).argmax(axis=0)
    guesses = (sizes[purest] / fractions[purest].sum(axis=1), np.ones(count))
    found: dict[tuple[str, ...], Twist] = {}
    for signs, guess in product(product([1, -1], repeat=count), guesses):
        twist = _with_hands(fractions, sizes, hands, guess * signs, [])
        found.setdefault(tuple(f"{power:.3g}" for power in twist.powers), twist)
    least = min(twist.solved.squares for twist in found.values())
    near = [twist for twist in found.values() if twist.solved.squares <= 30 * least + 0.1]
    twists = [_finished(twist, sizes, hands) for twist in near]
    twists.sort(key=lambda twist: (round(twist.solved.squares, 9), *(twist.powers < 0)))
    best = twists[0].solved
    margin = _RULED_OUT * np.fmax(best.rmse, _SLIP) ** 2
    allowed = [twist for twist in twists if twist.solved.squares <= best.squares + margin]
    allowed = [twist for twist in allowed if all(twist.powers[one] * hand > 0 for one, hand in known.items())]
    if not allowed:
        raise InputError("the measurements contradict `left`: by them, other dopants twist alike")
    return allowed
