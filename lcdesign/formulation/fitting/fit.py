"""`lcdesign.mixture_fit`: try the mixture models with whole blends left out, and keep the simplest good one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import spares_inputs
from lcdesign.files.inputs import description
from lcdesign.files.modelfile import library_versions
from lcdesign.files.tables import Reading
from lcdesign.formulation import colour
from lcdesign.formulation.fitting.candidates import FORMS, Candidate, Trial, blend_codes, class_tree
from lcdesign.formulation.fitting.experiments import Experiments, read_experiments
from lcdesign.formulation.model import TRANSFORMS, MixtureModel
from lcdesign.formulation.region import Region
from lcdesign.formulation.scheffe import ORDERS
from lcdesign.parallel import one_thread
from lcdesign.quantities import name_key

_AS_GOOD = 1.05


@spares_inputs
def mixture_fit(
    data: Any,
    response: str | None = None,
    model: str = "auto",
    output: str | Path | None = None,
    *,
    transform: str | None = None,
    eliminate: bool = False,
    credit: str = "",
    seed: int = 0,
    **layout: Any,
) -> MixtureModel:
    """Try the mixture models with whole blends left out, and keep the simplest that is as good as the best.

    The result has `coefficients`, `anova`, and the comparison as `report`.

    Args:
        data: A file or DataFrame with a column for each component.
        response: The column to model; by default the wavelength, or the last.
        model: auto, linear, quadratic, special-cubic, cubic, tree, class-tree or network.
        output: Save the model to this file.
        transform: Model the none, log or reciprocal response.
        eliminate: Drop terms with p > 0.05, refitting each time.
        credit: Whose data these are, for the model's card.
        seed: For the folds, the trees and the network.
        **layout: `components` (their columns), `process` (a column such as temperature), and `odd_rows` (error, drop
            or normalise, for rows with an odd total). Also `sheet`, `encoding` and
            `use`, as for `screen`.

    Example:
        >>> lcdesign.mixture_fit("data/simulated-blends.csv", model="linear").coefficients["term"].tolist()
        ['A', 'B', 'C']
    """
    form = model.lower().replace("_", "-").replace(" ", "-").replace("full-", "")
    for prefix in TRANSFORMS[1:]:
        if form.startswith(prefix):
            if (transform or prefix).lower() != prefix:
                raise InputError(f"the `model` {model} contradicts the `transform` {transform}")
            form, transform = form.removeprefix(f"{prefix}-"), prefix
    form = choose(form, ("auto", *FORMS), "model")
    reading = Reading.taken_from(layout)
    everything = reading.table(data, lambda table: read_experiments(table, response, **layout))
    read = reading.notes()
    if (eliminate and form not in ("auto", *ORDERS)) or (transform and (everything.labels or form == "class-tree")):
        raise InputError("`eliminate` goes with a polynomial `model`, and `transform` with a response of numbers")
    known = ~np.isnan(everything.values)
    measured = replace(everything, inputs=everything.inputs[known], values=everything.values[known])
    if measured.process and len(set(measured.inputs[:, -1])) < 2:
        raise InputError(f"{measured.process} never varies, so it is no process variable")
    if measured.labels and form not in ("auto", "class-tree"):
        raise InputError(f"{measured.response} holds classes and not numbers; set `model` to class-tree")
    is_wavelength = not measured.labels and looks_like_wavelength(measured.response, measured.values)
    trials: dict[str, Trial] = {}
    refused: dict[str, str] = {}
    with one_thread():
        for candidate in [] if measured.labels or form == "class-tree" else _candidates(measured, form, transform):
            try:
                trials[candidate.name] = replace(candidate, eliminate=eliminate, seed=seed).attempt(measured)
            except InputError as error:
                refused[candidate.form] = str(error)
        if not trials and refused:
            raise InputError(next(iter(refused.values())))
        chosen = simplest_good(trials) if trials else "class-tree"
        if not trials or (form == "auto" and is_wavelength):
            try:
                trials["class-tree"] = _class_trial(everything, measured, is_wavelength, seed)
            except InputError:
                if not trials:
                    raise
    card = {
        "data": description(data),
        "credit": credit,
        "seed": seed,
        "measurements": len(measured.values),
        "is_wavelength": is_wavelength,
        "validation": _comparison(trials, refused, chosen),
        "basis": measured.basis,
        "notes": read + measured.notes + _notes(trials, chosen, everything),
        "versions": library_versions("statsmodels"),
    }
    result = MixtureModel(
        measured.components,
        measured.response,
        measured.process,
        [measured.inputs[:, -1].min(), measured.inputs[:, -1].max()] if measured.process else [],
        [measured.values.min(), measured.values.max()],
        _region(everything, measured, trials[chosen], is_wavelength),
        {name: trial.fit for name, trial in trials.items()},
        chosen,
        card,
    )
    if output:
        result.save(output)
    return result


def looks_like_wavelength(response: str, values: np.ndarray) -> bool:
    named = any(word in name_key(response) for word in ("wave", "nm", "peak", "lambda", "λ", "colo"))
    return bool(
        not any(word in name_key(response) for word in ("pitch", "fwhm", "width", "thick", "gap"))
        and values.min() >= 150
        and values.max() <= 5000
        and (named or (360 <= np.median(values) <= 760 and values.min() >= 300))
    )


def _candidates(data: Experiments, form: str, transform: str | None) -> list[Candidate]:
    is_positive = data.values.min() > 0
    if transform is not None:
        transform = choose(transform, TRANSFORMS, "transform")
        if transform != "none" and not is_positive:
            raise InputError(f"a {transform} response needs values above zero")
    if form != "auto":
        return [Candidate(form, transform or "none")]
    transforms = [transform] if transform else TRANSFORMS if is_positive else ["none"]
    # With two components there is no special cubic term.
    orders = [order for order in ORDERS if order != "special-cubic" or len(data.components) > 2]
    polynomials = [Candidate(order, way) for order in orders for way in transforms]
    return [*polynomials, Candidate("tree", transform or "none"), Candidate("network", transform or "none")]


def simplest_good(trials: dict[str, Trial]) -> str:
    """The smallest model whose left-out error is within 5% of the best; of equally small ones, the better."""
    errors = {name: t.errors for name, t in trials.items() if t.errors is not None and np.isfinite(t.errors).all()}
    if not errors:
        return next(iter(trials))
    least = min(own.mean() for own in errors.values())
    good = [name for name, own in errors.items() if own.mean() ** 0.5 <= _AS_GOOD * least**0.5 + 1e-9]
    return min(good, key=lambda name: (trials[name].size, errors[name].mean()))


def _class_trial(everything: Experiments, measured: Experiments, is_wavelength: bool, seed: int) -> Trial:
    if is_wavelength:
        return class_tree(everything, colour.colour_class(everything.values), list(colour.CLASSES), seed)
    values, classes = np.unique(measured.values, return_inverse=True)
    if not measured.labels and (len(values) > 12 or (values % 1).any()):
        raise InputError(f"a class tree needs wavelengths, class names or class numbers in {measured.response}")
    labels = [measured.labels[int(value)] if measured.labels else str(int(value)) for value in values]
    return class_tree(measured, classes, labels, seed)


def _region(everything: Experiments, measured: Experiments, trial: Trial, is_wavelength: bool) -> Region:
    blank = np.unique(everything.inputs[np.isnan(everything.values)], axis=0)
    limiting = np.ones(len(blank), dtype=bool)
    if is_wavelength and not trial.fit.labels:
        # Where the model itself says infrared or ultraviolet, seeing no colour agrees with it.
        limiting = colour.colour_class(trial.fit.estimate(blank)[0]) < len(colour.VISIBLE)
    return Region.around(np.unique(measured.fractions, axis=0), blank[:, : len(measured.components)], limiting)


def _comparison(trials: dict[str, Trial], refused: dict[str, str], chosen: str) -> list[dict[str, Any]]:
    def row(name: str, trial: Trial) -> dict[str, Any]:
        error = np.nan if trial.errors is None else trial.errors.mean()
        return {
            "model": name,
            "folds": trial.folds,
            "left_out_rmse": np.nan if trial.fit.labels else float(f"{error**0.5:.3g}"),
            "left_out_accuracy": round(1 - error, 3) if trial.fit.labels else np.nan,
            "kept": name == chosen,
            "note": "" if trial.folds else "no blend can be spared to test it",
        }

    blank = {"folds": 0, "left_out_rmse": np.nan, "left_out_accuracy": np.nan, "kept": False}
    return [row(*item) for item in trials.items()] + [{"model": f, **blank, "note": why} for f, why in refused.items()]


def _notes(trials: dict[str, Trial], chosen: str, data: Experiments) -> list[str]:
    trial, notes = trials[chosen], []
    if blank := int(np.isnan(data.values).sum()):
        notes.append(f"{blank} rows have no {data.response}; nothing is claimed near those blends.")
    if not trial.folds:
        interval = "the intervals come from replicates alone" if trial.fit.conformal else "there are no intervals"
        notes.append(f"No blend can be spared to test the {chosen} model, so {interval}.")
    elif trial.errors is not None and not trial.fit.labels:
        known = ~np.isnan(data.values)
        blends = blend_codes(data.fractions[known])
        means = np.bincount(blends, data.values[known]) / np.bincount(blends)
        if trial.errors.mean() >= means.var() * (len(means) / (len(means) - 1)) ** 2:
            notes.append(f"On left-out blends, the {chosen} model is no better than guessing the mean.")
        untested = [name for name, other in trials.items() if not other.folds]
        if untested and len(trials) > 1:
            notes.append(f"The {untested[0]} model can be fitted but not tested; ask for it by name.")
    return notes
