"""`lcdesign.mixture_fit`: try the mixture models with whole blends left out, and keep the simplest good one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import is_amount
from lcdesign.files.atomic import spares_inputs
from lcdesign.files.inputs import description
from lcdesign.files.modelfile import library_versions
from lcdesign.files.tables import Reading
from lcdesign.formulation import colour
from lcdesign.formulation.fitting import diverging, regression
from lcdesign.formulation.fitting.candidates import FORMS, Candidate, Trial, blend_codes, class_tree, run_codes
from lcdesign.formulation.fitting.diagnosis import diagnosis
from lcdesign.formulation.fitting.experiments import Experiments, is_degrees, read_experiments
from lcdesign.formulation.models.divergence import Divergence
from lcdesign.formulation.models.model import TRANSFORMS, MixtureModel
from lcdesign.formulation.models.process import columns_of
from lcdesign.formulation.models.region import INSIDE, BlankRuns, Region
from lcdesign.formulation.models.scheffe import ORDERS, Scheffe, scheffe_terms
from lcdesign.parallel import one_thread
from lcdesign.quantities import name_key

_AS_GOOD = 1.05
_ENOUGH_FOR_LEARNERS = 30  # blends; with fewer, a tree or a network wins only by luck
_LEARNERS = ("tree", "network")
_ENOUGH_FOR_PATTERNS, _MOST_INPUTS_FOR_PATTERNS = 100, 5  # blends and columns; otherwise neighbours are too far apart
_NEIGHBOURS = 5
_PATTERN_FROM = 0.15  # a correlation; about that of a pattern worth 5% of the error
_RESPONSE_SLACK = 0.02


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

    The result has `coefficients`, `anova`, `residuals`, and the comparison as `report`.

    Args:
        data: A file or DataFrame with a column for each component.
        response: The column to model; by default the wavelength, or the last.
        model: auto, linear, quadratic, special-cubic, cubic, divergence, quadratic-divergence, tree, class-tree or
            network.
        output: Save the model to this file.
        transform: Model the none, log or reciprocal response.
        eliminate: Drop terms with p > 0.05, refitting each time.
        credit: Whose data these are, for the model's card.
        seed: For the folds, the trees and the network.
        **layout: `components` (their columns), `process` (up to three columns, such as temperature; or "none".
            By default, a swept temperature and any setting that plainly moves the response),
            `host` (a component that has no column, and makes up the rest) and `odd_rows` (error, drop or normalise,
            for rows with an odd total). Also `sheet`, `encoding` and `use`, as for `screen`.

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
    everything = reading.table(data, lambda table: read_experiments(table, response, **layout), _is_value)
    read = reading.notes()
    if (eliminate and form not in ("auto", *ORDERS)) or (transform and (everything.labels or form == "class-tree")):
        raise InputError("`eliminate` goes with a polynomial `model`, and `transform` with a response of numbers")
    measured = everything.take(~np.isnan(everything.values))
    for variable, own in zip(measured.variables, columns_of(measured.variables, len(measured.components))):
        if not np.ptp(measured.inputs[:, own], axis=0).all():
            raise InputError(f"{variable.name} never varies among the measured rows, or has a level without any")
    if form in diverging.FORMS and (transform or "reciprocal").lower() != "reciprocal":
        raise InputError(f"the {form} model takes no `transform`")
    if measured.labels and form not in ("auto", "class-tree"):
        raise InputError(f"{measured.response} holds classes and not numbers; set `model` to class-tree")
    is_wavelength = not measured.labels and looks_like_wavelength(measured.response, measured.values)
    trials: dict[str, Trial] = {}
    refused: dict[str, str] = {}
    with one_thread():
        for candidate in _candidates(measured, form, transform, is_wavelength):
            if form == "auto" and candidate.form in _LEARNERS and _leaves_only_scatter(trials, measured):
                refused[candidate.form] = "not tried, as a simpler model leaves only scatter"
                continue
            try:
                trials[candidate.name] = replace(candidate, eliminate=eliminate, seed=seed).attempt(measured)
            except InputError as error:
                refused[candidate.form] = str(error)
        if not trials and refused:
            raise InputError(next(iter(refused.values())))
        chosen = _as_planned(simplest_good(trials), trials, measured) if trials else "class-tree"
        if not trials or (form == "auto" and is_wavelength and "tree" in trials):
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
        "usual_setting": _usual_setting(measured),
        "notes": read + measured.notes + _notes(trials, chosen, everything),
        "versions": library_versions("scipy"),
    }
    result = MixtureModel(
        measured.components,
        measured.response,
        measured.variables,
        [measured.values.min(), measured.values.max()],
        _region(everything, measured, trials[chosen], is_wavelength),
        {name: trial.fit for name, trial in trials.items()},
        chosen,
        card,
    )
    result = _with_blank_runs(result, everything) if measured.variables else result
    result = replace(result, card=card | diagnosis(result, trials[chosen], measured))
    if output:
        result.save(output)
    return result


def _is_value(cell: str) -> bool:
    return is_amount(cell) and not is_degrees(cell)  # a header may be "20 °C"


def _usual_setting(data: Experiments) -> np.ndarray:
    """Each first level, and the median of each number: the middle of its range may have no colour."""
    is_number = [not one.levels for one in data.variables for _ in range(one.width)]
    return np.median(data.inputs[:, len(data.components) :], axis=0) * is_number


def looks_like_wavelength(response: str, values: np.ndarray) -> bool:
    named = any(word in name_key(response) for word in ("wave", "nm", "peak", "lambda", "λ", "colo"))
    return bool(
        not any(word in name_key(response) for word in ("pitch", "fwhm", "width", "thick", "gap"))
        and values.min() >= 150
        and values.max() <= 5000
        and (named or (360 <= np.median(values) <= 760 and values.min() >= 300))
    )


def _candidates(data: Experiments, form: str, transform: str | None, is_wavelength: bool) -> list[Candidate]:
    """The models of a number. A class tree is tried apart."""
    if data.labels or form == "class-tree":
        return []
    is_positive = data.values.min() > 0
    if transform is not None:
        transform = choose(transform, TRANSFORMS, "transform")
        if transform != "none" and not is_positive:
            raise InputError(f"a {transform} response needs values above zero")
    if form != "auto":
        return [Candidate(form, "reciprocal" if form in diverging.FORMS else transform or "none")]
    transforms = [transform] if transform else TRANSFORMS if is_positive else ["none"]
    # With two components there is no special cubic term.
    orders = [order for order in ORDERS if order != "special-cubic" or len(data.components) > 2]
    polynomials = [Candidate(order, way) for order in orders for way in transforms]
    may_diverge = is_wavelength and "reciprocal" in transforms and diverging.temperature_column(data) is not None
    learners = _LEARNERS if blend_codes(data.fractions).max() + 1 >= _ENOUGH_FOR_LEARNERS else ()
    diverging_forms = [Candidate(one, "reciprocal") for one in diverging.FORMS if may_diverge]
    return [*polynomials, *diverging_forms, *(Candidate(one, transform or "none") for one in learners)]


def simplest_good(trials: dict[str, Trial]) -> str:
    """The smallest model whose left-out error is within 5% of the best; of equally small ones, the better."""
    errors = {name: t.errors for name, t in trials.items() if t.errors is not None and np.isfinite(t.errors).all()}
    if not errors:
        return next(iter(trials))
    least = min(own.mean() for own in errors.values())
    good = [name for name, own in errors.items() if own.mean() ** 0.5 <= _AS_GOOD * least**0.5 + 1e-9]
    return min(good, key=lambda name: (trials[name].size, errors[name].mean()))


def _leaves_only_scatter(trials: dict[str, Trial], data: Experiments) -> bool:
    """Whether the best model so far misses neighbouring runs independently. A slow learner has nothing to find then."""
    best = trials[simplest_good(trials)] if trials else None
    if not best or best.left_out is None:
        return False
    if np.abs(best.left_out - data.values).max() < 1e-6 * np.ptp(data.values):
        return True
    if blend_codes(data.fractions).max() + 1 < _ENOUGH_FOR_PATTERNS or data.inputs.shape[1] > _MOST_INPUTS_FOR_PATTERNS:
        return False
    from scipy.spatial import KDTree

    runs = run_codes(data)
    misses = np.bincount(runs, best.left_out - data.values) / np.bincount(runs)
    places = data.inputs[np.unique(runs, return_index=True)[1]] / data.inputs.std(axis=0).clip(1e-9)
    nearby = misses[KDTree(places).query(places, _NEIGHBOURS + 1)[1][:, 1:]].mean(axis=1)
    return bool(misses @ nearby <= _PATTERN_FROM * np.linalg.norm(misses) * np.linalg.norm(nearby))


def _as_planned(chosen: str, trials: dict[str, Trial], data: Experiments) -> str:
    """A small design has no blends to spare for the order that it was made for. The F test then speaks for that."""
    blends = blend_codes(data.fractions).max() + 1
    for order in ORDERS:
        way, polynomial = trials[chosen].fit.transform, trials[chosen].fit.predictor
        if not isinstance(polynomial, Scheffe) or blends > 1.5 * len(scheffe_terms(order, len(data.components))):
            continue
        # Without a test between them, the plain scale is kept.
        prefix = next(p for p in ("", f"{way}-") if any(p + one in trials for one in ORDERS))
        simpler = trials.get(prefix + chosen.removeprefix(f"{way}-"), trials[chosen]).solved
        richer = trials[prefix + order].solved if prefix + order in trials else None
        if simpler and richer and simpler.spare > richer.spare:
            extra = (simpler.spare - richer.spare, simpler.squares - richer.squares)
            is_better = regression.f_test(extra, (richer.spare, richer.squares))[1] < regression.SIGNIFICANCE
            chosen = prefix + order if is_better and _lacks_fit(trials[chosen]) else chosen
    return chosen


def _lacks_fit(trial: Trial) -> bool:
    """By its replicates, if there are any."""
    tests = [row["p_value"] for row in trial.fit.statistics["anova"] if row["source"] == "lack of fit"]
    return bool(tests) and tests[0] < regression.SIGNIFICANCE


def _with_blank_runs(model: MixtureModel, data: Experiments) -> MixtureModel:
    """A blank that the model cannot explain limits it at its own settings, and not at the blend's others."""
    model = replace(model, region=replace(model.region, limiting=np.zeros(len(model.region.blank), dtype=bool)))
    is_blank = np.isnan(data.values)
    blank = np.unique(data.inputs[is_blank], axis=0)
    if isinstance(model.fit.predictor, Divergence) or (
        len(blank) and model.card["is_wavelength"] and not model.fit.labels
    ):
        seen = np.r_[model.response_range, model.fit.estimate(data.inputs[~is_blank])[0]]
        ends = [np.nanmin(seen) * (1 - _RESPONSE_SLACK), np.nanmax(seen) * (1 + _RESPONSE_SLACK)]
        model = replace(model, holds_between=ends)
        predicted = model.fit.estimate(blank)[0]
        blank = blank[(predicted >= ends[0]) & (predicted <= ends[1])]
    if not len(blank):
        return model
    count, spans = len(model.components), np.ptp(data.inputs, axis=0)
    scales = np.r_[np.ones(count), spans[:count].max() / spans[count:]]
    return replace(model, blank_runs=BlankRuns(np.unique(data.inputs[~is_blank], axis=0), blank, scales))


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
    fractions = blank[:, : len(measured.components)]
    region = Region.around(np.unique(measured.fractions, axis=0), fractions, np.zeros(len(blank), dtype=bool))
    if not is_wavelength or trial.fit.labels:
        return replace(region, limiting=~region.limiting)
    # Where the model itself says infrared or ultraviolet, seeing no colour agrees with it. But among the coloured
    # blends, a wavelength beyond the measured ones may be any, as where two dopants cancel.
    predicted = trial.fit.estimate(blank)[0]
    is_within = (predicted >= measured.values.min()) & (predicted <= measured.values.max())
    is_visible = colour.colour_class(predicted) < len(colour.VISIBLE)
    return replace(region, limiting=is_visible | (~is_within & (region.locate(fractions) == INSIDE)))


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
        notes.append(f"{blank} rows have no {data.response}; nothing is claimed near them.")
    if not trial.folds:
        interval = "the intervals come from replicates alone" if trial.fit.conformal else "there are no intervals"
        notes.append(f"No blend can be spared to test the {chosen} model, so {interval}.")
    elif trial.errors is not None and not trial.fit.labels:
        known = ~np.isnan(data.values)
        blends = run_codes(data.take(known))
        means = np.bincount(blends, data.values[known]) / np.bincount(blends)
        if trial.errors.mean() >= means.var() * (len(means) / (len(means) - 1)) ** 2:
            notes.append(f"On left-out blends, the {chosen} model is no better than guessing the mean.")
        untested = [name for name, other in trials.items() if not other.folds]
        if untested and len(trials) > 1 and not chosen.endswith("divergence"):
            notes.append(f"The {untested[0]} model can be fitted but not tested; ask for it by name.")
    return notes
