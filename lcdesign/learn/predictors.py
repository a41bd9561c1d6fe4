"""Frozen, array-only predictors. Every fit ends in one, so predicting needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np

from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.kernels import squared_distances
from lcdesign.storage import stored

P = TypeVar("P", bound=Predictor, covariant=True)
_BLOCK_CELLS = 1 << 17  # work arrays of this size stay in the processor's cache


def sigmoid(logit: np.ndarray) -> np.ndarray:
    return 0.5 * (1 + np.tanh(logit / 2))


def softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def row_blocks(matrix: np.ndarray, cells_per_row: int) -> list[np.ndarray]:
    size = max(64, _BLOCK_CELLS // max(cells_per_row, 1))
    return [matrix[start : start + size] for start in range(0, max(len(matrix), 1), size)]


@stored("linear")
@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    offset: float = 0.0

    def predict(self, features: Features) -> np.ndarray:
        return features.dense @ self.weights + self.offset


@stored("sum")
@dataclass(frozen=True)
class Sum:
    parts: Sequence[Predictor]
    weights: list[float]

    def predict(self, features: Features) -> np.ndarray:
        return np.sum([weight * part.predict(features) for part, weight in zip(self.parts, self.weights)], axis=0)


@stored("score with odds")
@dataclass(frozen=True)
class WithOdds:
    """A score from 0 to 1, mixed with a column of log-odds that is moved by `shift` and never surer than `surest`."""

    score: Predictor
    column: int
    shift: float
    surest: float
    share: float
    unless: int  # a column; where it is not zero, the odds get the `other_share`
    other_share: float

    def predict(self, features: Features) -> np.ndarray:
        odds = self.surest * np.tanh((features.dense[:, self.column] + self.shift) / (2 * self.surest))
        share = np.where(features.dense[:, self.unless], self.other_share, self.share)
        return share * sigmoid(odds) + (1 - share) * self.score.predict(features)


@stored("softmax")
@dataclass(frozen=True)
class Softmax:
    """Class probabilities from a predictor of each class's logit. A single one is the log-odds of the second class."""

    logits: list[Predictor]

    def predict(self, features: Features) -> np.ndarray:
        logits = [part.predict(features) for part in self.logits]
        return softmax(np.column_stack(logits if len(logits) > 1 else [np.zeros(len(features)), *logits]))


@stored("specialist")
@dataclass(frozen=True)
class Specialist:
    """Where a column is not zero, the `general` score shares its place with classifiers of those rows alone.

    Models of formats 1 and 2 hold one.
    """

    general: Predictor
    column: int
    classifiers: Predictor
    share: float

    def predict(self, features: Features) -> np.ndarray:
        scores, rows = self.general.predict(features), np.flatnonzero(features.dense[:, self.column])
        scores[rows] += self.share * (self.classifiers.predict(Features(features.dense[rows]))[:, -1] - scores[rows])
        return scores


@stored("projection")
@dataclass(frozen=True)
class Projection:
    """Chosen columns, standardised, with gaps at the centre; then perhaps rotated."""

    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    rotation: np.ndarray | None = None

    @classmethod
    def standardising(cls, matrix: np.ndarray, columns: np.ndarray | None = None) -> Self:
        columns = np.arange(matrix.shape[1]) if columns is None else columns
        chosen = np.ma.masked_invalid(matrix[:, columns])
        spread = chosen.std(axis=0).filled(0)
        return cls(columns, chosen.mean(axis=0).filled(0), np.where(spread > 1e-12, spread, 1))

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        scaled = np.nan_to_num((matrix[:, self.columns] - self.centre) / self.spread).clip(-1e6, 1e6)
        return scaled if self.rotation is None else scaled @ self.rotation


@stored("projected")
@dataclass(frozen=True)
class Projected(Generic[P]):
    projection: Projection
    predictor: P

    def predict(self, features: Features) -> np.ndarray:
        return self.predictor.predict(Features(self.projection.apply(features.dense)))


@stored("trees")
@dataclass(frozen=True)
class Trees:
    """A sum of binary trees. A leaf is its own child; a row goes right when its value exceeds the threshold."""

    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # nodes × (left, right)
    value: np.ndarray
    roots: np.ndarray
    offset: float = 0.0

    def __post_init__(self) -> None:
        if (self.children < np.arange(len(self.children))[:, None]).any():
            raise ValueError("a tree that leads back to its own root would never end")

    @classmethod
    def from_sklearn(cls, trees: list[Any], scale: float = 1.0, offset: float = 0.0) -> Self:
        parts = [tree.tree_ for tree in trees]
        sizes = np.array([part.node_count for part in parts])
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([np.c_[part.children_left, part.children_right] for part in parts])
        children = np.where(children < 0, np.arange(sizes.sum())[:, None], children + np.repeat(roots, sizes)[:, None])
        value = np.concatenate([part.value.reshape(part.node_count, -1) for part in parts]) * scale
        return cls(
            np.concatenate([part.feature for part in parts]).clip(0).astype(np.int32),
            np.concatenate([part.threshold for part in parts]),
            children.astype(np.int32),
            value[:, 0] if value.shape[1] == 1 and not hasattr(trees[0], "classes_") else value,
            roots,
            offset,
        )

    @classmethod
    def from_forest(cls, forest: Any) -> Self:
        return cls.from_sklearn(forest.estimators_, 1 / len(forest.estimators_))

    @classmethod
    def from_boosting(cls, boosted: Any, rows: np.ndarray, output: int = 0) -> Self:
        """`rows` serve to read off the starting value, for which scikit-learn has no public attribute."""
        trees = cls.from_sklearn(list(boosted.estimators_[:, output]), boosted.learning_rate)
        raw = getattr(boosted, "decision_function", boosted.predict)(rows[:1]).ravel()[output]
        return replace(trees, offset=float(raw - trees.predict(Features(rows[:1]))[0]))

    def columns_used(self) -> np.ndarray:
        return np.unique(self.feature[self.children[:, 0] != np.arange(len(self.children))])

    @cached_property
    def _depth(self) -> int:
        depth, level = 0, self.roots
        while len(level := np.flatnonzero(np.bincount(self.children[level[self.children[level, 0] != level]].ravel()))):
            depth += 1
        return depth

    def _leaves(self, rows: np.ndarray) -> np.ndarray:
        flat, children = rows.ravel(), self.children.ravel()
        starts = np.arange(len(rows), dtype=np.int32) * rows.shape[1]
        nodes = np.repeat(self.roots.astype(np.int32)[:, None], len(rows), axis=1)
        for _ in range(self._depth):
            right = flat.take(self.feature.take(nodes) + starts) > self.threshold.take(nodes)
            nodes = children.take(2 * nodes + right)
        return nodes

    def predict(self, features: Features) -> np.ndarray:
        rows = features.dense.astype(np.float32)  # as scikit-learn does, so that ties fall the same way
        sums = [self.value[self._leaves(block)].sum(axis=0) for block in row_blocks(rows, len(self.roots))]
        return np.concatenate(sums) + self.offset


@stored("hinges")
@dataclass(frozen=True)
class Hinges:
    """A MARS model. Each factor is (term, column, sign, knot); sign 0 stands for the column itself."""

    factors: np.ndarray
    coefficients: np.ndarray

    def columns_used(self) -> np.ndarray:
        return np.unique(self.factors[:, 1]).astype(int)

    def predict(self, features: Features) -> np.ndarray:
        basis = np.ones((len(features), len(self.coefficients)))
        for term, column, sign, knot in self.factors:
            values = features.dense[:, int(column)]
            basis[:, int(term)] *= np.maximum(sign * (values - knot), 0) if sign else values
        return basis @ self.coefficients


@stored("prototypes")
@dataclass(frozen=True)
class Prototypes:
    """The mean output of the `k` nearest prototypes: a Kohonen map, or k-nearest neighbours."""

    points: np.ndarray
    outputs: np.ndarray
    k: int = 1

    def nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the `k` nearest, closest first, and their distances."""
        indices, distances = [], []
        for block in row_blocks(rows, len(self.points)):
            squares = squared_distances(block, self.points)
            near = np.argpartition(squares, self.k - 1, axis=1)[:, : self.k]
            near = np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1, kind="stable"), 1)
            indices.append(near)
            distances.append(np.sqrt(np.take_along_axis(squares, near, 1)))
        return np.concatenate(indices), np.concatenate(distances)

    def predict(self, features: Features) -> np.ndarray:
        return self.outputs[self.nearest(features.dense)[0]].mean(axis=1)


@stored("parzen")
@dataclass(frozen=True)
class Parzen:
    """A probabilistic neural network: class densities from Gaussian windows, in logs so that none underflows."""

    patterns: np.ndarray
    classes: np.ndarray
    factors: np.ndarray  # each column's smoothing factor over σ
    log_weights: np.ndarray  # log(prior × cost) of each class

    def predict(self, features: Features) -> np.ndarray:
        return np.concatenate([self._shares(block) for block in row_blocks(features.dense, len(self.patterns))])

    def _shares(self, rows: np.ndarray) -> np.ndarray:
        exponents = -0.5 * squared_distances(rows * self.factors, self.patterns * self.factors)
        logits = np.empty((len(rows), len(self.log_weights)))
        for index in range(len(self.log_weights)):
            own = exponents[:, self.classes == index]
            top = own.max(axis=1)
            logits[:, index] = top + np.log(np.exp(own - top[:, None]).mean(axis=1))
        return softmax(logits + self.log_weights)


@stored("network")
@dataclass(frozen=True)
class Network:
    """Dense layers with ReLU between them, and one output."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def predict(self, features: Features) -> np.ndarray:
        return np.concatenate([self._forward(block) for block in row_blocks(features.dense, len(self.biases[0]))])

    def _forward(self, signal: np.ndarray) -> np.ndarray:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1]):
            signal = np.maximum(signal @ weights + biases, 0)
        return (signal @ self.weights[-1] + self.biases[-1])[:, 0]
