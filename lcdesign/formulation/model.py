"""A saved mixture model: its fits, the one chosen, and the region where they hold."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import value_like
from lcdesign.files.inputs import is_file
from lcdesign.files.modelfile import Saveable
from lcdesign.formulation.region import INSIDE, OTHER_PROCESS, Region
from lcdesign.formulation.scheffe import Scheffe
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


def value_and_scale(predictor: Predictor, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(predictor, Scheffe):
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
    process: str | None
    process_range: list[float]
    response_range: list[float]
    region: Region
    fits: dict[str, Fit]
    chosen: str
    card: dict[str, Any]
    swatches: np.ndarray | None = None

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
        names = [*(f"{name} %" for name in self.components), *filter(None, [self.process])]
        scale = np.where(np.arange(len(names)) < len(self.components), 100.0, 1.0)

        def answer(value: np.ndarray) -> str:
            return fit.labels[value.argmax()] if fit.labels else f"{untransformed(value, fit.transform):.4g}"

        return tree_nodes(fit.predictor, names, answer, Projection(np.arange(len(names)), 0 * scale, scale))

    def summary(self) -> Result:
        """The kept model's coefficients or rules, with the comparison and the ANOVA beside them."""
        table, asides, kept = self.report, [], f"Kept {self.chosen}"
        if figures := {name: value for name, value in self.fit.statistics.items() if name in ("r_squared", "rmse")}:
            table, asides = self.coefficients.assign(model=self.chosen, **figures), [self.report, self.anova]
            kept += f": R² {figures['r_squared']:.5f}, RMSE {figures['rmse']:.3g}"
            kept += "" if self.fit.transform == "none" else f", on the {self.fit.transform} scale"
        elif tree := self.tree():
            table, asides = pd.DataFrame({"rule": rules(tree)}), [self.report]
        return Result([table], [f"{kept}.", *self.card["notes"]], "blends.fit", (self,), asides=asides)

    def check(self) -> None:
        inputs = self.inputs(self.region.measured[:1], self.process_range[0] if self.process else None)
        self.locate(inputs)
        self.fit.estimate(inputs)

    def inputs(self, fractions: np.ndarray, process: Any) -> np.ndarray:
        if self.process is None:
            if process is not None:
                raise InputError("this model has no process variable, so `at` does not apply")
            return fractions
        if process is None:
            raise InputError(f"this model depends on {self.process}; give it with `at`, or as a column")
        if isinstance(process, str):
            process = value_like(process, self.process)
        return np.c_[fractions, np.broadcast_to(process, len(fractions))]

    def locate(self, inputs: np.ndarray) -> np.ndarray:
        places = self.region.locate(inputs[:, : len(self.components)])
        if self.process:
            low, high = self.process_range
            places[(places == INSIDE) & ~((inputs[:, -1] >= low) & (inputs[:, -1] <= high))] = OTHER_PROCESS
        return places
