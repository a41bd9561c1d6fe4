"""`lcdesign.train`: from a table of compounds to a saved model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import spares_inputs
from lcdesign.files.inputs import description, listed, settled
from lcdesign.files.modelfile import library_versions
from lcdesign.files.tables import Reading
from lcdesign.learn.features import Features, thinned
from lcdesign.learn.validation import group_codes
from lcdesign.measurements.merging import PRESUMED
from lcdesign.measurements.public import cached_sources
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import is_smiles
from lcdesign.parallel import LOCAL, Workers, one_thread
from lcdesign.screening.descriptor_table import describe_all
from lcdesign.screening.domain import MAX_COMPARED, Domain
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.probes import Probes
from lcdesign.screening.training import labels, paper_methods
from lcdesign.screening.training.fitting import Recipe, Rows, fit_class_target, fit_monotropy, fit_number_target

MIN_ROWS, MIN_SERIES, MIN_PER_CLASS = 10, 3, 3
_MIN_PRESUMED = 50
_OUR_COLUMNS = {"canonical_smiles", "shape", "similarity", "in_domain", "caveats", "neighbours", "status", "reason"}


@dataclass(frozen=True)
class Method:
    """How to fit. `select` and `pool` are the bent-core paper's choices of descriptors."""

    method: str = "default"
    select: str | None = None
    pool: str | None = None
    own_columns: Sequence[str] = ()
    seed: int = 0

    def recipe(self) -> Recipe:
        method = {"dt": "cart", "tree": "cart"}.get(self.method.lower(), self.method)
        method = choose(method, ("default", *paper_methods.METHODS), "method")
        select = self.select or ("none" if method in ("default", "cart", "mars") else "chi2")
        select = choose(
            {"fsl": "chi2", "dt": "tree"}.get(select.lower(), select), paper_methods.SELECTIONS, "selection"
        )
        if method == "default" and select != "none":
            raise InputError(
                f"`select` goes with the paper's methods; set `method` to {', '.join(paper_methods.METHODS)}"
            )
        return Recipe(method, select, self.seed)

    def featuriser(self) -> Featuriser:
        names = Featuriser().descriptors if self.recipe().method == "default" else []
        if (self.pool or not names) and (self.pool or "").lower() != "none":
            from lcdesign.molecules.descriptors.calculation import resolve

            names = list(dict.fromkeys(names + resolve(self.pool or "2d")))
        if not names and not self.own_columns:
            raise InputError("a `pool` of none needs `own_columns`")
        return Featuriser(names, listed(self.own_columns))


@spares_inputs
def train(
    data: Any,
    target: str | Sequence[str],
    output: str | Path | None = None,
    *,
    add_database: bool = False,
    column: str | None = None,
    credit: str = "",
    workers: Workers = LOCAL,
    **method: Any,
) -> MoleculeModel:
    """Fit a model on your own compounds. Its `report` is the error with whole series held out.

    Args:
        data: A file or DataFrame of structures and what was measured.
        target: One or more columns of classes, numbers or phase sequences.
        output: Save the model to this file.
        add_database: Train on the public sources too.
        column: The column of structures, if it is not found by itself.
        credit: Whose data these are, for the model's card.
        workers: The cores or cluster to use.
        **method: `method` (default, cart, mars, sknn, cpnn or pnn), `select` (none, tree, mars, ga, chi2 or pca),
            `pool` (as for `descriptors`), `own_columns` (your own descriptors) and `seed`.
            Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> model = lcdesign.train("data/simulated-compounds.csv", "phases", method="cart", pool="mesogen2d")
        >>> model.report["target"][0]
        'lc'
    """
    reading = Reading.taken_from(method)
    how, targets = Method(**method), [target] if isinstance(target, str) else list(target)
    recipe, featuriser = how.recipe(), how.featuriser()
    if leaked := set(targets) & set(featuriser.own_columns):
        raise InputError(f"{leaked.pop()!r} is a target, so it cannot be a descriptor too")
    if taken := _OUR_COLUMNS & set(targets):
        raise InputError(f"{taken.pop()!r} is a column that screen writes; rename the target")
    labelled = labels.read_labelled(settled(data, is_smiles), targets, featuriser.own_columns, column, reading)
    labelled = labels.with_database(labelled, with_presumed=recipe.method == "default") if add_database else labelled
    credits = [credit, *(source.DATASET.citation for source in (cached_sources() if add_database else ()))]
    card = {
        "data": description(data),
        "credit": "; ".join(filter(None, credits)),
        **asdict(recipe),
        "notes": reading.notes(),
    }
    model = _fit(labelled, featuriser, recipe, card, workers)
    if output:
        model.save(output)
    return model


def _fit(
    labelled: labels.Labelled, featuriser: Featuriser, recipe: Recipe, card: dict, workers: Workers
) -> MoleculeModel:
    series = group_codes([series_key(molecule) for molecule in labelled.molecules])
    classes, numbers, skipped = _usable_targets(
        labelled, series, paper_methods.fits_numbers(recipe.method, recipe.select)
    )
    described = describe_all(featuriser, labelled.molecules, labelled.own, workers)
    report: list[dict[str, Any]] = []
    class_targets, number_targets, held_out = {}, {}, {}
    with one_thread():
        for name, values in (classes | numbers).items():
            index = np.flatnonzero(~np.isnan(values))
            rows = Rows(described.features, values, series, described.shapes).take(index)
            if name in classes:
                class_targets[name], figures = fit_class_target(rows, recipe, workers)
            else:
                held_out[name] = np.full((2, len(values)), np.nan)
                number_targets[name], figures, held_out[name][:, index] = fit_number_target(rows, recipe, workers)
            report.append({"target": name, **figures})
    if recipe.method != "default":
        fitted = [t.predictor for t in (*class_targets.values(), *number_targets.values())]  # type: ignore[attr-defined]
        read = np.concatenate([paper_methods.columns_read(predictor) for predictor in fitted])
        featuriser = replace(featuriser, unused=np.setdiff1d(np.arange(len(featuriser.names)), read))
    known = {name: v >= 0 for name, v in classes.items()} | {name: ~np.isnan(v) for name, v in numbers.items()}
    card = card | {"skipped": skipped, "validation": report, "versions": library_versions("rdkit", "mordredcommunity")}
    targets = (class_targets, number_targets, fit_monotropy(numbers, held_out))
    return MoleculeModel(featuriser, Probes.of(featuriser), *targets, *_domains(described, known), card)


def _domains(described: Described, known: dict[str, np.ndarray]) -> tuple[Features, Domain, dict[str, Domain]]:
    """The references, the domain of all measured molecules, and that of each target that only some of them have."""
    measured = np.any(list(known.values()), axis=0)
    references = np.flatnonzero(measured)[thinned(measured.sum(), MAX_COMPARED)]
    narrower = {name: Domain.of(described, own, references) for name, own in known.items() if (own != measured).any()}
    fingerprints = described.features.take(references).fingerprints(*WHOLE.split("+"))
    return fingerprints, Domain.of(described, measured, references), narrower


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
        name: values if (values == PRESUMED).sum() >= _MIN_PRESUMED else values.clip(0)
        for name, values in labelled.classes.items()
    }
    faults = {name: too_little(v, series, name in classes) for name, v in (classes | labelled.numbers).items()}
    if not fits_numbers:
        why = "is a number; for those set `method` to default, cart or mars, and `select` to tree, mars or pca"
        faults |= dict.fromkeys(labelled.numbers, why)
    faults = {name: f"{name} {fault}" for name, fault in faults.items() if fault}
    if len(faults) == len(classes | labelled.numbers) or set(faults) - labelled.derived:
        raise InputError(next(f for name, f in sorted(faults.items(), key=lambda item: item[0] in labelled.derived)))
    return (
        {name: values for name, values in classes.items() if name not in faults},
        {name: values for name, values in labelled.numbers.items() if name not in faults},
        list(faults.values()),
    )
