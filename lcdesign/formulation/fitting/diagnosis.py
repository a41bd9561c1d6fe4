"""What a fit says in the response's own units, and which rows it doubts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from lcdesign.files.numbers import plain
from lcdesign.formulation.blends import blend_text
from lcdesign.formulation.bounds import rounded
from lcdesign.formulation.fitting.candidates import Trial
from lcdesign.formulation.fitting.experiments import Experiments
from lcdesign.formulation.fitting.settings import MATTERS
from lcdesign.formulation.models import process, traces
from lcdesign.formulation.models.divergence import Divergence
from lcdesign.formulation.models.model import MixtureModel, transformed, untransformed
from lcdesign.formulation.models.scheffe import Scheffe, design_matrix

_MOST_FLAGGED, _FALSE_ALARM = 5, 0.01


def outliers(matrix: np.ndarray, residuals: np.ndarray) -> dict[int, float]:
    """The rows that the others contradict, each with its residual from their fit.

    The worst few are set aside in turn, so that one slip cannot hide another (Rosner's test).
    """
    kept, suspects, found = np.ones(len(residuals), dtype=bool), list[int](), 0
    for _ in range(_MOST_FLAGGED):
        basis, spread, _ = np.linalg.svd(
            matrix[kept] / np.linalg.norm(matrix, axis=0).clip(1e-300), full_matrices=False
        )
        basis = basis[:, spread > 1e-7]
        if (spare := kept.sum() - basis.shape[1] - 1) < max(3, 2 * len(suspects) + 3):
            break
        own, free = residuals[kept] - basis @ (basis.T @ residuals[kept]), 1 - (basis**2).sum(axis=1)
        squares = np.where(free > 1e-6, own**2 / free.clip(1e-6), 0)
        worst = int(squares.argmax())
        ratio = np.sqrt(squares[worst] * spare / max(own @ own - squares[worst], 1e-300))
        suspects.append(int(np.flatnonzero(kept)[worst]))
        kept[suspects[-1]] = False
        found = len(suspects) if 2 * stdtr(spare, -ratio) * len(own) < _FALSE_ALARM / len(suspects) else found
    kept[suspects[found:]] = True
    off = residuals - matrix @ np.linalg.lstsq(matrix[kept], residuals[kept])[0]
    return {row: float(off[row]) for row in suspects[:found]}


def _expected_instead(trial: Trial, data: Experiments) -> dict[int, float]:
    predictor, way = trial.fit.predictor, trial.fit.transform
    if not trial.solved or not isinstance(predictor, Scheffe | Divergence):
        return {}
    matrix = (
        design_matrix(data.inputs, predictor.terms)
        if isinstance(predictor, Scheffe)
        else predictor.with_slopes(data.inputs)[1]
    )
    off = outliers(matrix, trial.solved.residuals)
    expected = {row: float(untransformed(transformed(data.values[row], way) - own, way)) for row, own in off.items()}
    return {row: own for row, own in expected.items() if abs(own - data.values[row]) > MATTERS * np.ptp(data.values)}


def diagnosis(model: MixtureModel, trial: Trial, data: Experiments) -> dict[str, Any]:
    """For the model's card: the `answer` in words, and the `rows`."""
    if trial.fit.labels:
        assert trial.errors is not None
        return {
            "answer": [f"The class of {data.response} is right for {1 - trial.errors.mean():.0%} of left-out rows."]
        }
    digits = 3 - int(np.log10(np.ptp(data.values)) // 1)
    error = np.nan if trial.errors is None else trial.errors.mean() ** 0.5
    # Up to two digits are dropped, where the error swamps them.
    shown = int(np.clip(-(np.log10(error / 2) // 1), digits - 2, digits)) if 0 < error < np.inf else digits
    unit = " nm" if model.card["is_wavelength"] else ""

    def said(value: float, sign: str = "") -> str:
        return f"{round(value, shown) + 0:{sign}.{max(shown, 0)}f}"

    fitted, expected, count = trial.fit.estimate(data.inputs)[0], _expected_instead(trial, data), len(data.components)
    rows = pd.DataFrame(
        {"row": data.row_numbers, "blend": list(map(blend_text, data.fractions))}
        | process.decoded(data.variables, data.inputs[:, count:])
        | {
            "measured": data.values,
            "fitted": fitted.round(digits + 1),
            "left_out": np.nan if trial.left_out is None else trial.left_out.round(digits + 1),
            "flagged": np.isin(np.arange(len(fitted)), list(expected)),
        }
    )
    explained = 1 - np.nansum((fitted - data.values) ** 2) / (len(fitted) * data.values.var())
    tested = "it could not be tested on left-out blends"
    if trial.errors is not None:
        what = "a left-out blend" if len(trial.errors) == len(fitted) else "the mean of a left-out blend"
        tested = f"it predicts {what} to {plain(float(f'{error:.2g}'))}{unit} (RMSE)"
    answer = [
        f"{data.response} runs from {said(data.values.min())} to {said(data.values.max())}. "
        f"The {model.chosen} model explains {np.floor(1000 * explained) / 1000:.1%} of that, and {tested}.",
        *_effects(model, data, said),
    ]
    answer += [
        f"Check row {rows['row'][row]}, blend {rows['blend'][row]}: it says {plain(data.values[row])}, "
        f"and the other rows expect {said(value)}. It is still in the fit."
        for row, value in sorted(expected.items())
    ]
    return {"answer": answer, "rows": rows}


def _effects(model: MixtureModel, data: Experiments, said: Callable[..., str]) -> list[str]:
    middle, count = traces.centre(model), len(model.components)
    # The nearest round blend: whole percents, or finer where a component varies little.
    spans = np.ptp(data.fractions, axis=0)
    decimals = max(2, 1 - int(np.log10(spans[spans > 0].min(initial=1)) // 1))
    middle[:count] = rounded(middle[None, :count], 10 ** min(decimals, 6))[0]
    value, low, high = (own[0] for own in model.fit.estimate(middle[None]))
    if np.isnan(value):
        return []
    where = ", ".join(filter(None, [blend_text(middle[:count]), process.in_words(model.variables, middle[count:])]))
    interval = "" if np.isnan(low + high) else f" ({said(low)} to {said(high)})"
    changes = []
    for component, (name, shares) in enumerate(zip(model.components, data.fractions.T)):
        step = 10 ** np.floor(np.log10(np.ptp(shares).clip(1e-9) / 3))
        ends = model.fit.estimate(
            traces.along(middle, count, component, middle[component] + step * np.array([-0.5, 0.5]))
        )[0]
        changes.append(f"{plain(round(100 * step, 9))}% more {name} {said(ends[1] - ends[0], '+')}")
    lines = [f"At the centre, {':'.join(model.components)} = {where}, it is {said(value)}{interval}."]
    lines.append(f"From there, with the others in proportion: {'; '.join(changes)}.")
    for variable, own in zip(model.variables, process.columns_of(model.variables, count)):
        means = []
        for setting in variable.encoded(
            variable.grid() if variable.levels else np.array([variable.low, variable.high])
        ):
            inputs = data.inputs.copy()
            inputs[:, own] = setting
            means.append(model.fit.estimate(inputs)[0].mean())
        names = variable.levels or [plain(variable.low), plain(variable.high)]
        shifts = [f"at {name} it is {said(mean - means[0], '+')}" for name, mean in zip(names[1:], means[1:])]
        if not (model.holds_between and not variable.levels) and np.isfinite(means).all():
            lines.append(f"Compared with {variable.name} {names[0]}, on average {', and '.join(shifts)}.")
    return lines
