"""`lcdesign.train`: from a table of compounds to a saved model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import spares_inputs
from lcdesign.files.inputs import description, listed, settled
from lcdesign.files.tables import Reading
from lcdesign.measurements.public import cached_sources, load_database
from lcdesign.measurements.sources import lc_database
from lcdesign.molecules.descriptors.dipoles import DIPOLES
from lcdesign.molecules.standard import is_smiles
from lcdesign.parallel import LOCAL, Workers
from lcdesign.quantities import DELTA_EPS, OF_MESOPHASE, quantity_of
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training import borrowing, default_method, labels, paper_methods
from lcdesign.screening.training.assembly import fit_model, remembered
from lcdesign.screening.training.fitting import Recipe
from lcdesign.screening.training.labelled import with_database

_OUR_COLUMNS = {
    "canonical_smiles",
    "verdict",
    "family",
    "shape",
    "similarity",
    "in_domain",
    "caveats",
    "neighbours",
    "status",
    "reason",
}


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

    def featuriser(self, targets: Sequence[str] = ()) -> Featuriser:
        names, is_default = [], self.recipe().method == "default"
        if (self.pool or not is_default) and (self.pool or "").lower() != "none":
            from lcdesign.molecules.descriptors.calculation import resolve

            names = resolve(self.pool or "2d")
        if is_default:
            names += list(DIPOLES) if DELTA_EPS in map(quantity_of, targets) else []
            return default_method.featuriser(names, listed(self.own_columns))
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
    recipe, featuriser = how.recipe(), how.featuriser(targets)
    if leaked := set(targets) & set(featuriser.own_columns):
        raise InputError(f"{leaked.pop()!r} is a target, so it cannot be a descriptor too")
    if taken := _OUR_COLUMNS & set(targets):
        raise InputError(f"{taken.pop()!r} is a column that screen writes; rename the target")
    labelled = labels.read_labelled(settled(data, is_smiles), targets, featuriser.own_columns, column, reading)
    credits, own = [credit], remembered(labelled, True)
    shipped = borrowing.lender(labelled, featuriser, recipe) if add_database else None
    if add_database:
        lc_database.DATASET.require()
        wanted = {*OF_MESOPHASE, *filter(None, map(quantity_of, labelled.numbers))}
        public = load_database(None, wanted, with_presumed=not shipped)
        labelled = with_database(labelled, public.compounds, recipe.method == "default")
        credits += dict.fromkeys(source.DATASET.citation for source in cached_sources())
    card = {"data": description(data), "credit": "; ".join(filter(None, credits)), "notes": reading.notes()}
    if shipped:
        model = borrowing.fit_beside(shipped, labelled, recipe, card, workers)
    else:
        model = fit_model(labelled, featuriser, recipe, card, workers)
    model = replace(model, verdict_rules=replace(model.verdict_rules, own=own))
    if output:
        model.save(output)
    return model
