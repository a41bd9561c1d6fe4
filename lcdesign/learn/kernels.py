"""Kernels, and the frozen predictor of a Gaussian process."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from lcdesign.learn.features import Features, Predictor
from lcdesign.storage import stored

_BLOCK_ROWS = 250  # a kernel's work arrays are ten times its size


def squared_distances(a: np.ndarray, b: np.ndarray, b_squares: np.ndarray | None = None) -> np.ndarray:
    squares = (-2 * a) @ b.T
    squares += (a * a).sum(axis=1)[:, None]
    squares += (b * b).sum(axis=1) if b_squares is None else b_squares
    return np.maximum(squares, 0, out=squares)


class Pairs:
    """Two sets of rows. Remembers their overlaps, which several kernel terms share."""

    def __init__(self, left: Features, right: Features) -> None:
        self.left, self.right = left, right
        self._overlaps: dict[str, np.ndarray] = {}
        self._similarities: dict[str, np.ndarray] = {}

    def min_max(self, fingerprints: str) -> np.ndarray:
        """Σ min / Σ max over the named fingerprints, such as `core+sides`. Two empty rows are alike."""
        if fingerprints not in self._similarities:
            names = fingerprints.split("+")
            for name in set(names) - set(self._overlaps):
                self._overlaps[name] = self.left.counts[name].overlap(self.right.counts[name])
            shared = self._overlaps[names[0]] + np.float32(1)
            for name in names[1:]:
                shared += self._overlaps[name]
            sides = (self.left, self.right)
            left, right = (np.sum([side.counts[name].sizes for name in names], axis=0) + 1 for side in sides)
            either = np.subtract(right.astype(np.float32), shared)
            either += left.astype(np.float32)[:, None]
            self._similarities[fingerprints] = np.divide(shared, either, out=shared)
        return self._similarities[fingerprints]


@stored("kernel term")
@dataclass(frozen=True)
class Term:
    """variance × the min-max similarity of each fingerprint × a Matérn or linear kernel on scaled columns."""

    variance: float
    fingerprints: list[str]
    columns: np.ndarray
    scales: np.ndarray
    linear: bool = False

    def scaled(self, features: Features) -> np.ndarray:
        return features.dense[:, self.columns] * self.scales

    def weight(self, pairs: Pairs) -> np.ndarray | float:
        return math.prod((pairs.min_max(name) for name in self.fingerprints), start=np.float64(self.variance))

    def between(self, pairs: Pairs, ready: tuple[np.ndarray, np.ndarray] | None = None) -> np.ndarray | float:
        """`ready` has the right side's scaled columns and their sums of squares, where those are kept."""
        if not len(self.columns):
            return self.weight(pairs)
        left, (right, squares) = self.scaled(pairs.left), ready or (self.scaled(pairs.right), None)
        if self.linear:
            kernel = left @ right.T
            kernel *= self.weight(pairs)
            return kernel
        kernel = squared_distances(left, right, squares)  # worked on in place, since these arrays are large
        decay = np.negative(np.sqrt(kernel, out=kernel))
        kernel += 1
        kernel *= np.exp(decay, out=decay)
        kernel *= self.weight(pairs)
        return kernel

    def diagonal(self, features: Features) -> np.ndarray | float:
        return self.variance * (self.scaled(features) ** 2).sum(axis=1) if self.linear else self.variance


@stored("kernel")
@dataclass(frozen=True)
class KernelPredictor:
    references: Features  # dense columns already standardised
    centre: np.ndarray
    spread: np.ndarray
    terms: list[Term]
    noise: np.ndarray  # variance of each reference
    weights: np.ndarray
    offset: float
    unit: float
    # Of the first references, for deviations. It is stored, as working it out would slow every start.
    whitening: np.ndarray | None = None
    levels_off_at: float = 5.0  # standard deviations, beyond which a linear term has nothing to go on

    def standardised(self, features: Features) -> Features:
        dense = np.nan_to_num((features.dense - self.centre) / self.spread)
        return Features(self.levels_off_at * np.tanh(dense / self.levels_off_at), features.counts)

    def kernel(self, left: Features, right: Features) -> np.ndarray:
        pairs = Pairs(left, right)
        # The plain linear terms make one matrix product.
        plain = [term for term in self.terms if term.linear and not term.fingerprints]
        variances = np.zeros(left.dense.shape[1])
        for term in plain:
            variances[term.columns] += term.variance * term.scales**2
        total = (left.dense * variances) @ right.dense.T
        for place, term in enumerate(self.terms):
            if not term.linear or term.fingerprints:
                total += term.between(pairs, self._ready[place] if right is self.references else None)
        return total

    @cached_property
    def _ready(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For a few rows, scaling the references would be most of the work."""
        wanted = (place for place, term in enumerate(self.terms) if not term.linear or term.fingerprints)
        scaled = {place: self.terms[place].scaled(self.references) for place in wanted}
        return {place: (own, (own * own).sum(axis=1)) for place, own in scaled.items()}

    def _whitened(self, kernel: np.ndarray) -> np.ndarray:
        """In blocks, which pass over the triangle of zeros and are quick to widen to double precision."""
        assert self.whitening is not None
        blocks = pairwise(np.linspace(0, len(self.whitening), 7).astype(int))
        return np.hstack([kernel[:, :stop] @ self.whitening[:stop, start:stop].astype(float) for start, stop in blocks])

    def taught(self, features: Features, values: np.ndarray) -> "KernelPredictor":
        """With these rows among its references. The variances and scales stay as they were fitted."""
        assert self.whitening is not None
        rows, old, count = self.standardised(features), len(self.whitening), len(values)
        kernel, noise = self.kernel(rows, self.references), np.full(count, np.median(self.noise))
        whitened = self._whitened(kernel)
        unexplained = self.kernel(rows, rows) - whitened @ whitened.T + np.diag(noise)
        corner = np.triu(np.linalg.inv(np.linalg.cholesky(unexplained)).T)
        columns = np.r_[-self.whitening @ (whitened.T @ corner), corner]
        weights = np.insert(self.weights, old, np.zeros(count))
        weights[: old + count] += columns @ (corner.T @ ((values - self.offset) / self.unit - kernel @ self.weights))
        order = np.insert(np.arange(len(self.weights)), old, len(self.weights) + np.arange(count))
        return replace(
            self,
            references=self.references.joined(rows).take(order),
            noise=np.insert(self.noise, old, noise),
            weights=weights,
            whitening=np.c_[np.r_[self.whitening, np.zeros((count, old))], columns].astype(np.float32),
        )

    def predict(self, features: Features) -> np.ndarray:
        return self.offset + self.unit * (self.kernel(self.standardised(features), self.references) @ self.weights)

    def predict_with_deviation(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        rows = self.standardised(features)
        kernel = self.kernel(rows, self.references)
        whitened = self._whitened(kernel)
        explained = np.einsum("ij,ij->i", whitened, whitened)
        variance = sum(term.diagonal(rows) for term in self.terms) - explained + np.median(self.noise)
        return self.offset + self.unit * (kernel @ self.weights), self.unit * np.sqrt(variance)

    def left_out_misses(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """For rows that are references: how far their values lie from what all the others predict, and that as a
        number of standard deviations. Zero for any other row."""
        assert self.whitening is not None
        if len(self.whitening) < len(self.weights):
            return np.zeros(len(features)), np.zeros(len(features))
        rows = self.standardised(features)
        apart = squared_distances(rows.dense, self.references.dense)
        nearest = apart.argmin(axis=1)
        precision = (self.whitening[nearest].astype(float) ** 2).sum(axis=1)
        misses = np.where(apart.min(axis=1) < 1e-6, self.weights[nearest] / precision, 0)
        return self.unit * misses, misses * np.sqrt(precision)

    def covariance(self, features: Features) -> np.ndarray:
        """How the errors of these rows go together, scatter included."""
        rows = self.standardised(features)
        whitened = self._whitened(self.kernel(rows, self.references))
        covariance = np.empty((len(rows), len(rows)))
        for block in np.array_split(np.arange(len(rows)), 1 + len(rows) // _BLOCK_ROWS):
            covariance[block] = self.kernel(rows.take(block), rows) - whitened[block] @ whitened.T
        covariance[np.diag_indices(len(rows))] += np.median(self.noise)
        return np.multiply(covariance, self.unit**2, out=covariance)


@stored("hedged kernel")
@dataclass(frozen=True)
class CautiousProcess:
    """A Gaussian process that defers, the less sure it is, to a predictor that never extrapolates."""

    process: KernelPredictor
    cautious: Predictor
    most_deferred: float
    half_at: float  # the deviation, as a share of the data's, at which it defers half of that

    def predict_with_deviation(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        bold, deviation = self.process.predict_with_deviation(features)
        variance = (deviation / self.process.unit) ** 2
        share = self.most_deferred * variance / (variance + self.half_at**2)
        return bold + share * (self.cautious.predict(features) - bold), deviation

    def predict(self, features: Features) -> np.ndarray:
        return self.predict_with_deviation(features)[0]
