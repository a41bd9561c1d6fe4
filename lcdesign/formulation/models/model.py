"""A saved mixture model: its fits, the one chosen, and the region where they hold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import is_file
from lcdesign.files.modelfile import Saveable
from lcdesign.formulation.models.divergence import Divergence
from lcdesign.formulation.models.process import Variable, columns_of, stated
from lcdesign.formulation.models.region import BEYOND_RESPONSE, INSIDE, NEAR_BLANK, OTHER_PROCESS, BlankRuns, Region
from lcdesign.formulation.models.scheffe import Scheffe
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.intervals import Conformal
from lcdesign.learn.predictors import Projection, Trees
from lcdesign.learn.rules import Node, rules, tree_nodes
from lcdesign.results import Result
from lcdesign.storage import stored

TRANSFORMS = ("none", "log", "reciprocal")
SHIPPED = "cholesteric"


def transformed(values: np.ndarray, transform: str) -> np.ndarray:
    return np.log(values) if transform == "log" else 1 / values if transform == "reciprocal" else values


def untransformed(values: np.ndarray, transform: str) -> np.ndarray:
    if transform == "reciprocal":  # it passes through infinity, where a cholesteric's helix unwinds
        return 1 / np.where(values > 1e-12, values, np.nan)
    return np.exp(np.minimum(values, 700)) if transform == "log" else values


def to_significant(table: pd.DataFrame, **digits: int) -> pd.DataFrame:
    """The named columns, each to so many significant digits."""
    columns = {name: [float(f"{value:.{count}g}") for value in table[name]] for name, count in digits.items()}
    return table.assign(**columns)


def value_and_scale(predictor: Predictor, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(predictor, Scheffe | Divergence):
        return predictor.predict_with_scale(inputs)
    return predictor.predict(Features(inputs)), np.ones(len(inputs))


@stored("mixture fit")
@dataclass(frozen=True)
class Fit:
    predictor: Predictor
    transform: str
    conformal: Conformal | None
    labels: list[str]  # the classes of a classification tree; otherwise empty
    statistics: dict[str, Any]

    def estimate(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The value and its 90% interval; for classes, the index of the label."""
        value, scale = value_and_scale(self.predictor, inputs)
        if self.labels:
            value = value.argmax(axis=1).astype(float)
        half_width = self.conformal.half_width(scale) if self.conformal else np.full(len(value), np.nan)
        half_width = -half_width if self.transform == "reciprocal" else half_width
        value, low, high = (untransformed(v, self.transform) for v in (value, value - half_width, value + half_width))
        return value, low, high


@stored("mixture model")
@dataclass(frozen=True)
class MixtureModel(Saveable):
    shipped: ClassVar = (SHIPPED,)

    components: list[str]
    response: str
    variables: list[Variable]
    response_range: list[float]
    region: Region
    fits: dict[str, Fit]
    chosen: str
    card: dict[str, Any]
    swatches: np.ndarray | None = None
    blank_runs: BlankRuns | None = None
    holds_between: list[float] | None = None  # where set, a response beyond these was never seen, and is not claimed

    @classmethod
    def named(cls, source: "str | Path | Self") -> Self:
        """A saved model, or one of the shipped model's fits by name."""
        if not isinstance(source, str) or is_file(source):
            return cls.load(source)
        shipped = cls.load(SHIPPED)
        name = {"default": shipped.chosen, SHIPPED: shipped.chosen}.get(source.lower(), source.lower())
        if name not in shipped.fits:
            raise InputError(f"no model file {source!r}; the shipped models are default, {', '.join(shipped.fits)}")
        return replace(shipped, chosen=name)

    @property
    def fit(self) -> Fit:
        return self.fits[self.chosen]

    @property
    def is_shipped(self) -> bool:
        """Only that model holds the swatches."""
        return self.swatches is not None

    @property
    def digits(self) -> int:
        return 4 - int(np.log10(np.ptp(self.response_range)) // 1)

    @property
    def host(self) -> str | None:
        """The component that was most of every blend, and so can make up the rest."""
        shares = self.region.measured.min(axis=0)
        return self.components[int(shares.argmax())] if shares.max() > 0.5 else None

    @property
    def residuals(self) -> pd.DataFrame:
        """Each measurement beside its fitted and left-out value, and whether it is flagged."""
        return self.card.get("rows", pd.DataFrame())

    @property
    def report(self) -> pd.DataFrame:
        """Every model that was tried, with whole blends left out."""
        return pd.DataFrame(self.card["validation"])

    @property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(self.fit.statistics.get("coefficients"))

    @property
    def anova(self) -> pd.DataFrame:
        return pd.DataFrame(self.fit.statistics.get("anova"))

    def tree(self) -> Node | None:
        """The kept model as questions about percentages, if it is a tree."""
        fit = self.fit
        if not isinstance(fit.predictor, Trees):
            return None
        names = [
            *(f"{name} %" for name in self.components),
            *(name for one in self.variables for name in one.column_names),
        ]
        scale = np.where(np.arange(len(names)) < len(self.components), 100.0, 1.0)

        def answer(value: np.ndarray) -> str:
            return fit.labels[value.argmax()] if fit.labels else f"{untransformed(value, fit.transform):.4g}"

        return tree_nodes(fit.predictor, names, answer, Projection(np.arange(len(names)), 0 * scale, scale))

    def summary(self) -> Result:
        """The kept model's answer, then its coefficients or rules, and then the comparison and the ANOVA."""
        table, asides, kept = self.report, [], f"Kept {self.chosen}"
        if figures := {name: value for name, value in self.fit.statistics.items() if name in ("r_squared", "rmse")}:
            anova = to_significant(self.anova, sum_of_squares=4, mean_square=4, f=3, p_value=2)
            table, asides = self.coefficients.assign(model=self.chosen, **figures), [self.report, anova]
            if self.fit.transform != "none":
                kept += f"; its coefficients and ANOVA are on the {self.fit.transform} scale"
        elif len(self.coefficients):
            table, asides = self.coefficients, [self.report]
        elif tree := self.tree():
            table, asides = pd.DataFrame({"rule": rules(tree)}), [self.report]
        notes, answer = [f"{kept}.", *self.card["notes"]], self.card.get("answer", [])
        return Result([table], notes, "blends.fit", (self,), asides=asides, lead=answer)

    def check(self) -> None:
        inputs = np.c_[self.region.measured[:1], self.usual_setting[None]]
        self.locate(inputs)
        self.fit.estimate(inputs)

    @property
    def usual_setting(self) -> np.ndarray:
        """The middle of each range, and each first level."""
        middles = (one.encoded(np.array(0 if one.levels else (one.low + one.high) / 2))[0] for one in self.variables)
        return np.concatenate([np.zeros(0), *middles])

    def inputs(self, fractions: np.ndarray, at: Any, read: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
        """`read` has the variables that a table gives, for each blend."""
        written, columns = stated(self.variables, at), [fractions]
        for one in self.variables:
            if one.name not in written and one.name not in (read or {}):
                raise InputError(f"this model depends on {one.name}; give it with `at`, or as a column")
            values = read[one.name] if read and one.name in read else one.value_of(written[one.name])
            if np.size(values) not in (1, len(fractions)):
                raise InputError("`at` takes one value, one for each blend, or for `color()` a range like '20-40'")
            columns.append(one.encoded(np.broadcast_to(values, len(fractions))))
        return np.hstack(columns) if self.variables else fractions

    def locate(self, inputs: np.ndarray) -> np.ndarray:
        places = self.region.locate(inputs[:, : len(self.components)])
        for one, own in zip(self.variables, columns_of(self.variables, len(self.components))):
            is_within = ((inputs[:, own] >= one.low) & (inputs[:, own] <= one.high)).all(axis=1)
            places[(places == INSIDE) & ~is_within] = OTHER_PROCESS
        if self.blank_runs:
            rows = np.flatnonzero(places == INSIDE)
            places[rows[self.blank_runs.are_nearest(inputs[rows])]] = NEAR_BLANK
        if self.holds_between:
            rows, (low, high) = np.flatnonzero(places == INSIDE), self.holds_between
            values = self.fit.estimate(inputs[rows])[0]
            places[rows[~((values >= low) & (values <= high))]] = BEYOND_RESPONSE
        return places
