"""`lcdesign.design_library`: screen an enumerated library against a goal, and keep a diverse short list."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.blocks import Library, read_blocks
from lcdesign.design.goals import Goal
from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.files.tables import Reading
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.standard import Molecule, require_molecule, standardise
from lcdesign.molecules.templates import parse_range
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.results import Result, verb
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.screen import screen

MAX_SCREENED, MAX_SAMPLE, MAX_TOP = 1_000_000_000, 10_000_000, 500
_POOL = 10  # candidates kept for each place on the short list
_TOO_ALIKE = 0.7


def build_library(
    blocks: Any = None,
    shapes: str | Sequence[str] = ("rod", "bent-core"),
    rod_rings: str | Sequence[int] = (2, 3),
    unsymmetric: bool = False,
    reading: Reading | None = None,
) -> Library:
    """The molecules that building blocks make, without making them yet. Its `size` is their number.

    Args:
        blocks: A file or DataFrame with the columns `kind` and `smiles`; a kind that it lacks keeps our blocks.
        shapes: rod, bent-core, or both.
        rod_rings: How many rings a rod has, from 2 to 4.
        unsymmetric: Let a bent core's two arms differ.
        reading: How to read `blocks`.

    Example:
        >>> lcdesign.build_library().size
        645512
    """
    chosen = {choose("bent-core" if s == "bent" else s, ("rod", "bent-core", "both"), "shape") for s in listed(shapes)}
    shapes = ["rod", "bent-core"] if "both" in chosen else list(chosen)
    rings = parse_range(rod_rings) if rod_rings else []
    if (unsymmetric and "bent-core" not in shapes) or ("rod" not in shapes and list(rings) not in ([], [2, 3])):
        raise InputError("`unsymmetric` applies to bent-cores, and `rod_rings` to rods; see `shapes`")
    return Library.of(read_blocks(blocks, reading), shapes, rings, unsymmetric)


@verb
def design_library(
    goal: Any = None,
    *,
    sample: int | None = None,
    top: int = 20,
    model: str | Path | MoleculeModel = "default",
    seed: int = 0,
    workers: Workers = LOCAL,
    **building: Any,
) -> Result:
    """A short list from an enumerated library, by `p_goal`, with no two cores alike.

    Args:
        goal: The range in °C to be liquid crystalline over, such as "60-120", "below 20" or a pair.
        sample: Screen only this many, drawn at random with `seed`.
        top: The length of the list.
        model: A saved model, or the name of a shipped one.
        workers: The cores or cluster to use.
        **building: `blocks`, `shapes`, `rod_rings` and `unsymmetric`, as for `build_library`.
            Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> len(lcdesign.design_library("60-120", sample=200, top=3))
        3
    """
    loaded, wanted = MoleculeModel.load(model), Goal.parse(goal)
    loaded.require_structures_only()
    wanted.require(loaded)
    if not 1 <= top <= MAX_TOP or (sample is not None and not 1 <= sample <= MAX_SAMPLE):
        raise InputError(f"`top` must be from 1 to {MAX_TOP}, and `sample` from 1 to {MAX_SAMPLE:,}")
    reading = Reading.taken_from(building)
    library, read = build_library(**building, reading=reading), reading.notes()
    if (sample is None and library.size > MAX_SCREENED) or library.size >= 2**63:
        raise InputError(
            f"the library has {library.size:,} molecules, over the limit of {MAX_SCREENED:,}; use `sample`"
        )
    numbers: Any = range(library.size)
    numbers = np.sort(random.Random(seed).sample(numbers, sample)) if sample and sample < library.size else numbers
    size = loaded.featuriser.chunk_size
    chunks = (numbers[start : start + size] for start in range(0, len(numbers), size))
    results = map_chunks(partial(_best_of_chunk, loaded, library, wanted, _POOL * top), chunks, workers)
    pool = None
    for _, best in workers.progress(results, "molecules", len(numbers), lambda result: result[0]):
        pool = _leaders(pd.concat([pool, best]), _POOL * top) if len(best) else pool
    if pool is None:
        raise InputError("these blocks make no valid molecule")
    table = screen(_diverse(pool, top)[["smiles", "p_goal"]].reset_index(drop=True), loaded, workers=Workers(jobs=1))
    table.insert(2, "p_goal", table.pop("p_goal").round(4))
    notes = [f"p_goal is the chance of {wanted}.", *loaded.reading_notes()]
    scope = f"The library has {library.size:,} molecules, of which {len(numbers):,} were screened."
    attrs = {"library_size": library.size, "screened": len(numbers)}
    return Result(
        [table.drop(columns="smiles")], [*read, scope, *notes], "molecules.page", ("Short list", notes), attrs
    )


def _leaders(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The best homologue of each core."""
    return (
        table.sort_values(["in_domain", "p_goal"], ascending=False, kind="stable").drop_duplicates("core").head(count)
    )


def _best_of_chunk(
    model: MoleculeModel, library: Library, goal: Goal, count: int, numbers: Any
) -> tuple[int, pd.DataFrame]:
    members = library.members([int(number) for number in numbers])
    valid = [(*member, molecule) for member in members if isinstance(molecule := standardise(member[0]), Molecule)]
    if not valid:
        return len(numbers), pd.DataFrame(columns=["smiles", "core", "p_goal", "in_domain"])
    smiles, cores, molecules = zip(*valid)
    prediction = model.predict(model.featuriser.describe(molecules))
    objections = zip(prediction.objections, *(prediction.estimates[name].objections for name, _, _ in goal.conditions))
    scores = {"p_goal": goal.chance(model, prediction), "in_domain": [not any(own) for own in objections]}
    return len(numbers), _leaders(pd.DataFrame({"smiles": smiles, "core": cores} | scores), count)


def _diverse(pool: pd.DataFrame, count: int) -> pd.DataFrame:
    """Go down the ranking, passing over cores too like one already taken; fill up with those if need be."""
    features = Featuriser().describe([require_molecule(smiles) for smiles in pool["smiles"]]).features
    similarity = Pairs(features, features).min_max("core")
    taken: list[int] = []
    for limit in (_TOO_ALIKE, 0.85, 0.999):
        for row in range(len(pool)):
            if len(taken) < count and similarity[row, taken].max(initial=0) < limit:
                taken.append(row)
    return pool.iloc[sorted(taken)]
