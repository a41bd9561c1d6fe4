"""From labelled molecules to a whole model: the rules, each target, the phases, the verdict and the domains."""

from dataclasses import replace
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.modelfile import library_versions
from lcdesign.learn.features import Features, thinned
from lcdesign.measurements.merging import PRESUMED
from lcdesign.parallel import Workers, one_thread
from lcdesign.quantities import CLEARING, LC, MELTING, quantity_of
from lcdesign.results import Estimate
from lcdesign.screening.descriptor_table import describe_all
from lcdesign.screening.domain import MAX_COMPARED, Domain
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.probes import Probes
from lcdesign.screening.targets import ClassTarget, Margin
from lcdesign.screening.training import default_method, paper_methods
from lcdesign.screening.training.fitting import Recipe, fit_class_target, fit_monotropy, fit_number_target
from lcdesign.screening.training.labelled import OWN, PUBLIC, TEXTBOOK, Labelled
from lcdesign.screening.training.phase_fitting import fit_phases
from lcdesign.screening.training.rows import Rows, phase_rows
from lcdesign.screening.verdicts import Remembered, VerdictRules

MIN_ROWS, MIN_SERIES, MIN_PER_CLASS = 10, 3, 3
_MIN_PRESUMED = 50
_TOO_FEW = f"as a target needs {MIN_ROWS} molecules in {MIN_SERIES} series, and a class {MIN_PER_CLASS} on each side"
_TOO_FEW_OR_NUMBERS = f"{_TOO_FEW}; and this `method` fits no numbers"
_MARGIN = (MELTING.name, CLEARING.name)


def fit_model(
    labelled: Labelled, featuriser: Featuriser, recipe: Recipe, card: dict, workers: Workers
) -> MoleculeModel:
    fits_numbers = paper_methods.fits_numbers(recipe.method, recipe.select)
    classes, numbers, skipped = usable_targets(labelled, fits_numbers)
    described = describe_all(featuriser, labelled.molecules, labelled.own, workers)
    everyone, report = Rows.of(labelled, described, featuriser), list[dict[str, Any]]()
    class_targets, number_targets, held_out, phases, verdict_rules = {}, {}, {}, None, VerdictRules()
    with one_thread():
        if everyone.lessons:
            featuriser = replace(featuriser, stabilities=(rules := everyone.lessons.fit()))
            everyone = everyone.under(rules)
        lc, figures = labelled.name_of(LC), {}
        has_margin = bool(everyone.lessons) and lc in classes and set(_MARGIN) <= set(numbers)
        for name, values in numbers.items():
            is_asked = (classes[lc] >= 0) & everyone.is_measured if lc and has_margin and name in _MARGIN else False
            rows = replace(everyone, y=values).take(np.flatnonzero(~np.isnan(values) | is_asked))
            held_out[name] = np.full((2, len(values)), np.nan)
            found = fit_number_target(rows, replace(recipe, quantity=quantity_of(name)), workers)
            number_targets[name], figures[name], held_out[name][:, rows.places] = found
        for name, values in classes.items():
            margins = None
            if has_margin and name == lc:
                margins = Margin().of(*(Estimate.around(*held_out[one]) for one in _MARGIN))
            fitted = fit_class_target(
                everyone.having(values), replace(recipe, quantity=quantity_of(name)), workers, margins
            )
            class_targets[name], figures[name] = (
                _with_resemblance(fitted.target, everyone, values, recipe),
                fitted.figures,
            )
            if name == lc:
                likely_from = max(verdict_rules.likely_from, fitted.target.threshold)
                verdict_rules = VerdictRules(fitted.unlikely_below, likely_from, None, remembered(labelled, False))
        report += [{"target": name, **figures[name]} for name in classes | numbers]
        if everyone.lessons and len((stating := phase_rows(everyone, labelled)).y):
            phases, of_phases = fit_phases(stating, recipe.seed, workers)
            report += of_phases
    if recipe.method != "default":
        predictors = [t.predictor for t in (*class_targets.values(), *number_targets.values())]  # type: ignore[attr-defined]
        read = np.concatenate([paper_methods.columns_read(predictor) for predictor in predictors])
        featuriser = replace(featuriser, unused=np.setdiff1d(np.arange(len(featuriser.names)), read))
    card = card | {"method": recipe.method, "select": recipe.select, "seed": recipe.seed, "skipped": skipped}
    card |= {"validation": report, "versions": versions()}
    targets = (class_targets, number_targets, fit_monotropy(numbers, held_out))
    covered = domains(described, labelled, classes, numbers)
    return MoleculeModel(featuriser, Probes.of(featuriser), *targets, *covered, card, phases, verdict_rules)


def versions() -> dict[str, str]:
    return library_versions("rdkit", "mordredcommunity")


def _with_resemblance(target: ClassTarget, everyone: Rows, values: np.ndarray, recipe: Recipe) -> ClassTarget:
    """A molecule that is listed without a class is a look-alike too. A failure without a core is neither."""
    if recipe.method != "default" or PRESUMED not in values:
        return target
    is_neither = (values == 0) & (~everyone.is_measured | (everyone.families == "other"))
    rows = everyone.having(np.where(is_neither, np.nan, values != PRESUMED))
    return replace(target, resemblance=default_method.fit_resemblance(rows.features, rows.y, rows.series, recipe.seed))


def remembered(labelled: Labelled, is_own: bool) -> Remembered | None:
    """The user's rows with their temperatures and phases, or the public rows' classes alone."""
    lc, kept = labelled.name_of(LC), labelled.in_our_units()
    values = {LC.name: kept.classes[lc] if lc else np.full(len(kept.molecules), np.nan)}
    if is_own:
        values |= {one.name: kept.numbers[name] for one in (MELTING, CLEARING) if (name := kept.name_of(one))}
    is_known = values[LC.name] >= 0 if lc else ~np.isnan(list(values.values())).all(axis=0)
    if not len(rows := np.flatnonzero((labelled.origins == (OWN if is_own else PUBLIC)) & is_known)):
        return None
    kept, values = kept.take(rows), {name: own[rows] for name, own in values.items()}
    return Remembered.of(kept.molecules, values, (kept.phases or ()) if is_own else ())


def domains(
    described: Described, labelled: Labelled, classes: dict[str, np.ndarray], numbers: dict[str, np.ndarray]
) -> tuple[Features, Domain, dict[str, Domain]]:
    """The references, the domain of all measured molecules, and that of each target that only some of them have."""
    known = {name: (values >= 0) & (labelled.origins != TEXTBOOK) for name, values in classes.items()}
    known |= {name: ~np.isnan(values) for name, values in numbers.items()}
    series, works = labelled.series, classes.get(labelled.name_of(LC) or "", 1) != 0
    measured = np.any(list(known.values()), axis=0)
    references = np.flatnonzero(measured)[thinned(measured.sum(), MAX_COMPARED)]
    narrower = {
        name: Domain.of(described, own, references, series, works)
        for name, own in known.items()
        if (own != measured).any()
    }
    fingerprints = described.features.take(references).fingerprints(*WHOLE.split("+"))
    return fingerprints, Domain.of(described, measured, references, series, works), narrower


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


def usable_targets(labelled: Labelled, fits_numbers: bool) -> tuple[dict, dict, list[str]]:
    """A target that the user named must work; one that follows from phase sequences may be skipped."""
    classes = {
        name: values if (values == PRESUMED).sum() >= _MIN_PRESUMED else values.clip(0)
        for name, values in labelled.classes.items()
    }
    faults = {name: too_little(v, labelled.series, name in classes) for name, v in (classes | labelled.numbers).items()}
    if not fits_numbers:
        why = "is a number; for those set `method` to default, cart or mars, and `select` to tree, mars or pca"
        faults |= dict.fromkeys(labelled.numbers, why)
    faults = {name: f"{name} {fault}" for name, fault in faults.items() if fault}
    if len(faults) == len(classes | labelled.numbers) or set(faults) - labelled.derived:
        raise InputError(next(f for name, f in sorted(faults.items(), key=lambda item: item[0] in labelled.derived)))
    return (
        {name: values for name, values in classes.items() if name not in faults},
        {name: values for name, values in labelled.numbers.items() if name not in faults},
        [f"{', '.join(faults)}, {_TOO_FEW if fits_numbers else _TOO_FEW_OR_NUMBERS}"] if faults else [],
    )
