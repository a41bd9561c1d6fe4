"""The measured region: inside the hull of the measured blends, and no nearer to one that showed nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lcdesign.learn.predictors import row_blocks
from lcdesign.storage import stored

INSIDE, UNMEASURED, NEAR_BLANK, OTHER_PROCESS, BEYOND_RESPONSE = range(5)
_MAX_FACET_COMPONENTS = 6  # beyond this a hull has too many facets to list


def _is_nearer(blank: np.ndarray, measured: np.ndarray, asked: np.ndarray) -> np.ndarray:
    points = np.r_[measured, blank]
    nearness = points @ asked.T - 0.5 * (points**2).sum(axis=1, keepdims=True)
    return nearness[len(measured) :].max(axis=0) > nearness[: len(measured)].max(axis=0) + 1e-12


@stored("blank runs")
@dataclass(frozen=True)
class BlankRuns:
    """A blend may show colour at one temperature and none at another, so nearness counts the settings too."""

    measured: np.ndarray
    blank: np.ndarray
    scales: np.ndarray  # of each input

    def are_nearest(self, inputs: np.ndarray) -> np.ndarray:
        blocks = row_blocks(inputs * self.scales, len(self.measured))
        return np.concatenate(
            [_is_nearer(self.blank * self.scales, self.measured * self.scales, one) for one in blocks]
        )


@stored("measured region")
@dataclass(frozen=True)
class Region:
    measured: np.ndarray
    blank: np.ndarray
    limiting: np.ndarray  # which blanks contradict the model, and so limit it
    facets: np.ndarray | None  # a blend is inside where facets @ fractions ≤ 0
    slack: float = 0.001  # so that a measured blend, as printed, is inside

    @classmethod
    def around(cls, measured: np.ndarray, blank: np.ndarray, limiting: np.ndarray) -> Self:
        from scipy.spatial import ConvexHull, QhullError

        facets = None
        if 3 <= measured.shape[1] <= _MAX_FACET_COMPONENTS:
            try:
                planes = np.unique(ConvexHull(measured[:, :-1]).equations.round(12), axis=0)
                facets = np.c_[planes[:, :-1], np.zeros(len(planes))] + planes[:, -1:]
            except QhullError:  # the blends lie in a plane of their own
                pass
        spans = np.ptp(measured, axis=0)  # for a dopant, the usual slack would be much of its range
        return cls(
            measured, blank, limiting, facets, float(np.clip(spans[spans > 0].min(initial=1) / 100, 1e-5, cls.slack))
        )

    def locate(self, fractions: np.ndarray) -> np.ndarray:
        inside = self._in_hull(fractions)
        places = np.where(inside, INSIDE, UNMEASURED)
        if self.limiting.any():
            rows = np.flatnonzero(inside)
            places[rows[_is_nearer(self.blank[self.limiting], self.measured, fractions[rows])]] = NEAR_BLANK
        return places

    def _in_hull(self, fractions: np.ndarray) -> np.ndarray:
        if self.facets is not None:
            return (self.facets @ fractions.T).max(axis=0) <= self.slack
        low, high = self.measured.min(axis=0) - self.slack, self.measured.max(axis=0) + self.slack
        inside = ((fractions >= low) & (fractions <= high)).all(axis=1)
        if fractions.shape[1] > 2:
            from scipy.optimize import nnls

            # Fractions sum to 1, so non-negative weights that reproduce a blend sum to 1 too.
            inside[inside] = [nnls(self.measured.T, blend)[1] <= self.slack for blend in fractions[inside]]
        return inside

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Mixtures of a few measured blends at a time, which reach the hull's edges too."""
        members = rng.integers(len(self.measured), size=(count, 3))
        weights = rng.dirichlet([0.5] * 3, count)
        return np.r_[self.measured, (self.measured[members] * weights[:, :, None]).sum(axis=1)]
