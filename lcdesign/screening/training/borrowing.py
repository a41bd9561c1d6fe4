"""A few compounds added to the public rows change the predictors, but hardly how far they can be trusted.

So the shipped model lends its rules, its tuning, and all that it found by cross-validation.
"""

from dataclasses import replace
from typing import Any

from lcdesign.learn.kernels import CautiousProcess
from lcdesign.measurements.merging import PRESUMED
from lcdesign.measurements.public import all_sources, cached_sources
from lcdesign.parallel import Workers, one_thread
from lcdesign.quantities import CLEARING, LC, MELTING, quantity_of
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training import assembly, fitting, phase_fitting
from lcdesign.screening.training.default_method import fit_number
from lcdesign.screening.training.fitting import Recipe
from lcdesign.screening.training.labelled import Labelled
from lcdesign.screening.training.rows import Rows, phase_rows

MAX_ADDED = 100  # about a tenth of the public temperatures
_LOOKS_ALIKE_FROM = 0.5


def lender(own: Labelled, featuriser: Featuriser, recipe: Recipe) -> MoleculeModel | None:
    """The shipped model, if it was fitted as this one is to be, and on nearly the same rows."""
    if recipe.method != "default" or len(own.molecules) > MAX_ADDED or len(cached_sources()) < len(all_sources()):
        return None
    shipped, own = MoleculeModel.load("default"), own.in_our_units()
    if featuriser.names != shipped.featuriser.names:
        return None
    if lc := own.name_of(LC):
        # Its chances are calibrated with both temperatures, and for what it takes to look like a mesogen.
        features = shipped.featuriser.describe(own.molecules).features
        is_strange = shipped.classes[LC.name].chance_of_look_alike(features) < _LOOKS_ALIKE_FROM
        has_both = {MELTING.name, CLEARING.name} <= set(own.numbers)
        if not has_both or PRESUMED in own.classes[lc] or (is_strange & (own.classes[lc] == 1)).any():
            return None
    return shipped if own.name_of(MELTING) or own.name_of(CLEARING) else None


def fit_beside(
    shipped: MoleculeModel, labelled: Labelled, recipe: Recipe, card: dict[str, Any], workers: Workers
) -> MoleculeModel:
    """A target that the shipped model lacks is validated as usual. Its rules never saw the user's labels."""
    classes, numbers, skipped = assembly.usable_targets(labelled, True)
    described = shipped.featuriser.describe(labelled.molecules)
    everyone = replace(Rows.of(labelled, described, shipped.featuriser), lessons=None)
    lent = {row["target"]: row for row in shipped.card["validation"]}
    fitted: dict[str, Any] = {}
    report, borrowed, phases = [], [], None
    with one_thread():
        for name, values in (classes | numbers).items():
            rows, how = everyone.having(values), replace(recipe, quantity=(quantity := quantity_of(name)))
            if quantity and quantity.name in lent:
                if name in classes:
                    learnt = fitting.uncalibrated(rows, how)
                    fitted[name] = replace(
                        shipped.classes[LC.name], predictor=learnt.predictor, relatives=learnt.relatives
                    )
                else:
                    old = shipped.numbers[quantity.name]
                    assert isinstance(old.predictor, CautiousProcess)
                    fitted[name] = replace(old, predictor=fit_number(rows, quantity, recipe.seed, old.predictor))
                figures = lent[quantity.name]
                borrowed.append(name)
            else:
                fit = fitting.fit_class_target if name in classes else fitting.fit_number_target
                fitted[name], figures, _ = fit(rows, how, workers)
            report.append(figures | {"target": name})
        if shipped.phases and len((stating := phase_rows(everyone, labelled)).y):
            phases = phase_fitting.uncalibrated(stating)
            phases = replace(phases, slopes=shipped.phases.slopes, intercepts=shipped.phases.intercepts)
            report += [lent[kind] for kind in phases.kinds if kind in lent]
    note = (
        f"The figures for {', '.join(borrowed)}{' and the kinds of phase' if phases else ''} are the shipped model's, "
        "as your compounds are few beside the public ones."
    )
    card = card | {"notes": [*card["notes"], note], "seed": recipe.seed, "skipped": skipped, "validation": report}
    references, domain, target_domains = assembly.domains(described, labelled, classes, numbers)
    return replace(
        shipped,
        classes={name: fitted[name] for name in classes},
        numbers={name: fitted[name] for name in numbers},
        monotropy=shipped.monotropy if {MELTING.name, CLEARING.name} <= set(numbers) else None,
        references=references,
        domain=domain,
        target_domains=target_domains,
        card=shipped.card | card | {"versions": assembly.versions()},
        phases=phases,
        verdict_rules=replace(shipped.verdict_rules, public=assembly.remembered(labelled, False)),
    )
