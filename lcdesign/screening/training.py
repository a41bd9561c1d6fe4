"""`lcdesign.train`: fit targets, calibrate them on held-out series, and say how good they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import check_output
from lcdesign.files.modelfile import library_versions
from lcdesign.learn.features import Features
from lcdesign.learn.intervals import Conformal, Logistic
from lcdesign.learn.kernels import Pairs
from lcdesign.learn.predictors import Linear, Projected, Projection, sigmoid
from lcdesign.learn.validation import (
    balanced,
    class_scores,
    clearly_lower,
    group_codes,
    grouped_splits,
    out_of_fold,
)
from lcdesign.molecules.anatomy import SHAPES
from lcdesign.molecules.homologues import series_key
from lcdesign.parallel import LOCAL, Workers, one_thread
from lcdesign.screening import database, default_method, labels, paper_methods
from lcdesign.screening.descriptor_table import describe_all
from lcdesign.screening.domain import Domain
from lcdesign.screening.featuriser import WHOLE, Featuriser, quick_featuriser
from lcdesign.screening.model import (
    CLEARING,
    DOUBT_POWER,
    MELTING,
    ClassTarget,
    MoleculeModel,
    NumberTarget,
    Relatives,
    scaled_gap,
    shape_codes,
    value_and_doubt,
)

MIN_ROWS, MIN_SERIES, MIN_PER_CLASS = 10, 3, 3
_MIN_PRESUMED = 50


@dataclass(frozen=True)
class Recipe:
    method: str
    select: str
    names: list[str]
    seed: int

    def fit(self, features: Features, y: np.ndarray, series: np.ndarray, is_class: bool) -> Any:
        if self.method == "default":
            fit = default_method.fit_class if is_class else default_method.fit_number
            return fit(features, y, series, self.names, self.seed)
        projection = paper_methods.select(features.dense, y, series, self.select, is_class, self.seed).projection
        return paper_methods.fit_on(projection, features.dense, y, series, self.method, is_class, self.seed)


@dataclass(frozen=True)
class Rows:
    """The rows that have a value for one target."""

    features: Features
    y: np.ndarray
    series: np.ndarray
    shapes: np.ndarray

    def take(self, index: np.ndarray) -> "Rows":
        return Rows(self.features.take(index), self.y[index], self.series[index], self.shapes[index])


def train(
    data: Any,
    target: str | Sequence[str],
    output: str | Path | None = None,
    *,
    method: str = "default",
    select: str | None = None,
    pool: str | None = None,
    own_columns: Sequence[str] = (),
    add_database: bool = False,
    column: str | None = None,
    credit: str = "",
    seed: int = 0,
    workers: Workers = LOCAL,
) -> MoleculeModel:
    """Fit a model on a file or DataFrame of structures. Its `report` is the error with series held out."""
    if output:
        check_output(Path(output), [data])
    method = choose(
        {"dt": "cart", "tree": "cart"}.get(method.lower(), method), ("default", *paper_methods.METHODS), "method"
    )
    select = select or ("none" if method in ("default", "cart", "mars") else "chi2")
    select = choose({"fsl": "chi2", "dt": "tree"}.get(select.lower(), select), paper_methods.SELECTIONS, "selection")
    if method == "default" and select != "none":
        raise InputError(f"--select goes with the paper's methods; add --method {' | '.join(paper_methods.METHODS)}")
    targets = [target] if isinstance(target, str) else list(target)
    if leaked := set(targets) & set(own_columns):
        raise InputError(f"{leaked.pop()!r} is a target, so it cannot be a descriptor too")
    labelled = labels.read_labelled(data, targets, own_columns, column)
    labelled = labels.with_database(labelled) if add_database else labelled
    series = group_codes([series_key(molecule) for molecule in labelled.molecules])
    classes, numbers, skipped = _usable_targets(labelled, series, paper_methods.fits_numbers(method, select))
    featuriser = _featuriser(method, pool, own_columns)
    described = describe_all(featuriser, labelled.molecules, labelled.own, workers)
    recipe, shapes = Recipe(method, select, featuriser.names, seed), shape_codes(described)
    report: list[dict[str, Any]] = []
    class_targets, number_targets, held_out = {}, {}, {}
    with one_thread():
        for name, values in (classes | numbers).items():
            index = np.flatnonzero(~np.isnan(values))
            rows = Rows(described.features, values, series, shapes).take(index)
            if name in classes:
                class_targets[name], figures = fit_class_target(rows, recipe, workers)
            else:
                held_out[name] = np.full((2, len(values)), np.nan)
                number_targets[name], figures, held_out[name][:, index] = fit_number_target(rows, recipe, workers)
            report.append({"target": name, **figures})
    if method != "default":
        fitted = [t.predictor for t in (*class_targets.values(), *number_targets.values())]  # type: ignore[attr-defined]
        read = np.concatenate([paper_methods.columns_read(predictor) for predictor in fitted])
        featuriser = replace(featuriser, unused=np.setdiff1d(np.arange(len(featuriser.names)), read))
    measured = np.any([v >= 0 for v in classes.values()] + [~np.isnan(v) for v in numbers.values()], axis=0)
    card = {
        "data": Path(data).name if isinstance(data, str | Path) else "a table in memory",
        "credit": "; ".join(filter(None, [credit, database.source().citation if add_database else ""])),
        "method": method,
        "select": select,
        "seed": seed,
        "skipped": skipped,
        "validation": report,
        "versions": library_versions("rdkit", "mordredcommunity"),
    }
    domain = Domain.of(described, np.flatnonzero(measured))
    model = MoleculeModel(featuriser, class_targets, number_targets, _monotropy(numbers, held_out), domain, card)
    if output:
        model.save(output)
    return model


def _featuriser(method: str, pool: str | None, own_columns: Sequence[str]) -> Featuriser:
    names = quick_featuriser().descriptors if method == "default" else []
    if (pool or method != "default") and (pool or "").lower() != "none":
        from lcdesign.molecules.descriptors import resolve

        names = list(dict.fromkeys(names + resolve(pool or "2d")))
    if not names and not own_columns:
        raise InputError("--pool none needs --own-columns")
    return replace(quick_featuriser(), descriptors=names, own_columns=list(own_columns))


def too_little(values: np.ndarray, series: np.ndarray, is_class: bool) -> str:
    """Why a target cannot be validated, or nothing."""
    known = values >= 0 if is_class else ~np.isnan(values)
    values, series = values[known], series[known]
    if len(set(values)) == 1:
        return "has only one class; a model needs examples of both" if is_class else "never varies"
    if len(values) < MIN_ROWS or len(set(series)) < MIN_SERIES:
        return (
            f"has {len(values)} distinct molecules in {len(set(series))} homologous series; "
            f"validation needs at least {MIN_ROWS} in {MIN_SERIES} series"
        )
    if is_class and any((values == c).sum() < MIN_PER_CLASS or len(set(series[values == c])) < 2 for c in (0, 1)):
        return f"needs at least {MIN_PER_CLASS} molecules of each class, from at least 2 homologous series"
    return ""


def _usable_targets(labelled: labels.Labelled, series: np.ndarray, fits_numbers: bool) -> tuple[dict, dict, list[str]]:
    """A target that the user named must work; one that follows from phase sequences may be skipped."""
    classes = {
        name: values if (values == labels.PRESUMED).sum() >= _MIN_PRESUMED else values.clip(0)
        for name, values in labelled.classes.items()
    }
    faults = {name: too_little(v, series, name in classes) for name, v in (classes | labelled.numbers).items()}
    if not fits_numbers:
        why = "is a number; for those use --method default, cart or mars, and --select tree, mars or pca"
        faults |= dict.fromkeys(labelled.numbers, why)
    faults = {name: f"{name} {fault}" for name, fault in faults.items() if fault}
    if len(faults) == len(classes | labelled.numbers) or set(faults) - labelled.derived:
        raise InputError(next(f for name, f in sorted(faults.items(), key=lambda item: item[0] in labelled.derived)))
    return (
        {name: values for name, values in classes.items() if name not in faults},
        {name: values for name, values in labelled.numbers.items() if name not in faults},
        list(faults.values()),
    )


def _uncalibrated(rows: Rows, recipe: Recipe) -> ClassTarget:
    is_mixed = len(set(rows.y)) > 1  # a fold of a small set may lose a class
    constant = Projected(Projection.standardising(rows.features.dense), Linear(np.zeros(len(recipe.names)), rows.y[0]))
    relatives = Relatives(replace(rows.features, dense=rows.features.dense[:, :0]), rows.y)
    predictor = recipe.fit(rows.features, rows.y, rows.series, True) if is_mixed else constant
    return ClassTarget(predictor, relatives if recipe.method == "default" else None)


def _class_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return _uncalibrated(rows.take(train), recipe).evidence(rows.features.take(test))


def _calibrated(new_series: np.ndarray, new_members: np.ndarray, truth: np.ndarray) -> tuple[Logistic, float]:
    """Probabilities for an even mix of the classes, and the threshold with the best (smoothed) G-mean."""
    evidence, truth = np.r_[new_series, new_members], np.r_[truth, truth]
    calibration = Logistic.calibrate(evidence, truth, balanced(truth) / 2)
    thresholds = np.arange(30, 71) / 100
    called = sigmoid((calibration.chance(evidence)[:, None] - thresholds) / 0.1)
    g_means = called[truth == 1].mean(axis=0) * (1 - called[truth == 0]).mean(axis=0)
    return calibration, float(thresholds[g_means.argmax()])


def fit_class_target(everything: Rows, recipe: Recipe, workers: Workers) -> tuple[ClassTarget, dict[str, Any]]:
    measured = everything.y != labels.PRESUMED
    rows = everything.take(np.flatnonzero(measured))
    on_unseen, splits = partial(_class_fold, rows, recipe), grouped_splits(rows.series, 5, recipe.seed, rows.y)
    target, new_series = _uncalibrated(rows, recipe), out_of_fold(on_unseen, splits, workers)
    if recipe.method == "default":
        # Users ask about new series and about new members of known ones, so calibrate on both.
        new_members = out_of_fold(on_unseen, grouped_splits(np.arange(len(rows.y)), 5, recipe.seed, rows.y), workers)
        calibration, threshold = _calibrated(new_series, new_members, rows.y)
        target = replace(target, calibration=calibration, threshold=threshold)
        called = np.zeros(len(rows.y), dtype=bool)
        for train, test in splits:  # the report's calibration and threshold never see the rows that they call
            called[test] = rows.y[train[0]]
            if len(set(rows.y[train])) > 1:
                calibration, threshold = _calibrated(new_series[train], new_members[train], rows.y[train])
                called[test] = calibration.chance(new_series[test]) >= threshold
        if not measured.all():
            gate = default_method.fit_gate(everything.features, measured, everything.series, recipe.seed)
            target = replace(target, gate=gate)
    else:
        called = new_series >= target.threshold
    found = class_scores(rows.y, called)
    # A dummy's sensitivity and specificity sum to 1, whatever it answers.
    rates = np.array([found["recall"], found["tn"] / (found["tn"] + found["fp"])])
    counts = np.array([len(set(rows.series[rows.y == c])) for c in (1, 0)])
    return target, {
        **_counts(rows),
        "measure": "G-mean",
        "model": round(found["g_mean"], 3),
        "dummy": 0.0,
        "accuracy": round(found["accuracy"], 3),
        "dummy_accuracy": round(max(rows.y.mean(), 1 - rows.y.mean()), 3),
        "beats_dummy": bool(rates.sum() - 1 > 1.645 * np.sqrt((rates * (1 - rates) / counts).sum())),
    }


def _number_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    part, unseen = rows.take(train), rows.features.take(test)
    similarity = Pairs(unseen, part.features).min_max(WHOLE).max(axis=1)
    value, doubt = value_and_doubt(recipe.fit(part.features, part.y, part.series, False), unseen, similarity)
    return np.c_[value, doubt, np.full(len(test), np.median(part.y))]


def fit_number_target(rows: Rows, recipe: Recipe, workers: Workers) -> tuple[NumberTarget, dict[str, Any], np.ndarray]:
    """Also returns each row's held-out prediction and upper bound."""
    splits = grouped_splits(rows.series, 5, recipe.seed, rows.shapes)
    value, doubt, guess = out_of_fold(partial(_number_fold, rows, recipe), splits, workers).T
    errors, dummy_errors = np.abs(value - rows.y), np.abs(guess - rows.y)
    scores = errors / doubt**DOUBT_POWER
    # Each shape's own 90th percentile, drawn towards the common one where it has few series.
    common, factors = max(np.quantile(scores, 0.9), 1e-12), np.ones(len(SHAPES))
    for shape in np.unique(rows.shapes):
        own, n_series = scores[rows.shapes == shape], len(set(rows.series[rows.shapes == shape]))
        factors[shape] = max(np.quantile(own, 0.9) / common, 0.1) ** (n_series / (n_series + 8))
    conformal = Conformal.calibrate(errors, doubt**DOUBT_POWER * factors[rows.shapes])
    predictor = recipe.fit(rows.features, rows.y, rows.series, False)
    target = NumberTarget(predictor, conformal, factors, Conformal.calibrate(dummy_errors).factor)
    figures = {
        **_counts(rows),
        "measure": "MAE",
        "model": float(f"{errors.mean():.3g}"),
        "dummy": float(f"{dummy_errors.mean():.3g}"),
        "beats_dummy": clearly_lower(errors, dummy_errors, rows.series, 1.645),
    }
    return target, figures, np.array([value, value + target.half_width(doubt, rows.shapes)])


def _counts(rows: Rows) -> dict[str, int]:
    return {"molecules": len(rows.y), "series": len(set(rows.series))}


def _monotropy(numbers: dict[str, np.ndarray], held_out: dict[str, np.ndarray]) -> Logistic | None:
    if MELTING not in numbers or CLEARING not in numbers:
        return None
    gap = numbers[MELTING] - numbers[CLEARING]
    known = ~np.isnan(gap) & (gap != 0)  # exactly equal temperatures are probably one value entered twice
    if min((gap[known] > 0).sum(), (gap[known] < 0).sum()) < 5:
        return Logistic(np.ones(1), 0.0)  # too few to learn from: take the two intervals at their word
    return Logistic.calibrate(scaled_gap(*held_out[MELTING], *held_out[CLEARING])[known], gap[known] > 0)
