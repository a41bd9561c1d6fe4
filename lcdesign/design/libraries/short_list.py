"""`lcdesign.design_library`: screen an enumerated library against a goal, and keep a diverse short list."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.candidates import assessed
from lcdesign.design.goals import Goal
from lcdesign.design.judging import LIKELY_FROM, MERITS, RANKING, judge
from lcdesign.design.libraries import enumeration
from lcdesign.design.libraries.blocks import read_blocks
from lcdesign.design.libraries.enumeration import Kit, Library, Member
from lcdesign.design.libraries.shelf import read_shelf
from lcdesign.design.molecule_facts import facts_of, prepared
from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.files.tables import Reading
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.standard import Molecule, require_molecule, standardise
from lcdesign.molecules.substructures import Sieve
from lcdesign.molecules.templates import parse_range
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.results import Result, verb
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.screener import Screener

MAX_SCREENED, MAX_SAMPLE, MAX_TOP = 1_000_000_000, 10_000_000, 500
SHAPES = ("rod", "bent-core", "dimer")
_POOL = 10  # candidates kept for each place on the short list
_TOO_ALIKE = 0.7
_NOVELTY = '"new" only means that it is not among the measured compounds at hand; search the literature too.'


def build_library(
    blocks: Any = None,
    shapes: str | Sequence[str] = SHAPES,
    rod_rings: str | Sequence[int] = (2, 3),
    unsymmetric: bool = False,
    reading: Reading | None = None,
    *,
    shelf: Any = None,
    forbid: str | Sequence[str] | None = None,
    max_chain: int | None = None,
) -> Library:
    """The molecules that building blocks or reagents make, without making them yet. Its `size` is their number.

    Args:
        blocks: A file or DataFrame with the columns `kind` and `smiles`; a kind that it lacks keeps our blocks.
        shapes: Any of rod, bent-core and dimer.
        rod_rings: How many rings a rod has, from 2 to 4.
        unsymmetric: Let the two arms of a bent core or dimer differ.
        reading: How to read `blocks` or `shelf`.
        shelf: A file or DataFrame of reagents, in place of blocks.
        forbid: Leave out the blocks that hold these substructures.
        max_chain: Leave out or shorten the blocks with more carbons in a row.

    Example:
        >>> lcdesign.build_library(shapes="dimer").size > 100
        True
    """
    named = [choose("bent-core" if s == "bent" else s, (*SHAPES, "both"), "shape") for s in listed(shapes)]
    chosen = {one for name in named for one in (SHAPES[:2] if name == "both" else [name])}
    rings = parse_range(rod_rings) if rod_rings else []
    has_usual_rods = rings in ([], [2, 3])
    if shelf is not None:
        if blocks is not None or chosen != set(SHAPES) or unsymmetric or not has_usual_rods:
            raise InputError("the reagents in `shelf` settle the shapes; leave out `blocks`, `shapes` and the like")
        return read_shelf(shelf, reading or Reading())
    if (unsymmetric and chosen == {"rod"}) or ("rod" not in chosen and not has_usual_rods):
        raise InputError("`unsymmetric` applies to bent-cores and dimers, and `rod_rings` to rods; see `shapes`")
    given, sieve = read_blocks(blocks, reading), Sieve.of(None, forbid, max_chain)
    families: list[enumeration.Skeleton] = []
    for shape in filter(chosen.__contains__, SHAPES):
        kit = Kit.of(shape, given, sieve, max_chain)
        if shape == "rod":
            families += [family for count in rings for family in enumeration.rods(kit, count)]
        else:
            families += enumeration.two_armed(kit, "core" if shape == "bent-core" else "spacer", unsymmetric)
    return Library([family for family in families if family.size])


@verb
def design_library(
    goal: Any = None,
    *,
    require: str | Sequence[str] | None = None,
    sample: int | None = None,
    top: int = 20,
    model: str | Path | MoleculeModel = "default",
    measured: Any = None,
    also: Any = None,
    seed: int = 0,
    workers: Workers = LOCAL,
    **building: Any,
) -> Result:
    """A short list from an enumerated library, by `p_goal`, with no two cores alike. `novelty` is known or new.

    Args:
        goal: What is wanted, such as "nematic, melting < 10, clearing > 60"; or a range, as "60-120" or a pair.
        require: Substructures that each molecule must hold: SMILES, SMARTS, or words such as tolane.
        sample: Screen only this many, drawn at random with `seed`.
        top: The length of the list.
        model: A saved model, or the name of a shipped one.
        measured: Your own compounds, as for `screen`; and so is `also`.
        workers: The cores or cluster to use.
        **building: `blocks`, `shapes`, `rod_rings`, `unsymmetric`, `shelf`, `forbid` and `max_chain`, as for
            `build_library`. Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> len(lcdesign.design_library("60-120", sample=200, top=3))
        3
    """
    if not 1 <= top <= MAX_TOP or (sample is not None and not 1 <= sample <= MAX_SAMPLE):
        raise InputError(f"`top` must be from 1 to {MAX_TOP}, and `sample` from 1 to {MAX_SAMPLE:,}")
    reading = Reading.taken_from(building)
    wanted, screener = prepared(goal, model, also, measured, reading)
    sieve = Sieve.of(require, building.get("forbid"), building.get("max_chain"))
    library, read = build_library(**building, reading=reading), reading.notes()
    if (sample is None and library.size > MAX_SCREENED) or library.size >= 2**63:
        raise InputError(
            f"the library has {library.size:,} molecules, over the limit of {MAX_SCREENED:,}; use `sample`"
        )
    numbers: Any = range(library.size)
    numbers = np.sort(random.Random(seed).sample(numbers, sample)) if sample and sample < library.size else numbers
    size, search = screener.model.featuriser.chunk_size, _Search(screener, library, sieve, wanted, _POOL * top)
    results = map_chunks(search, (numbers[start : start + size] for start in range(0, len(numbers), size)), workers)
    pool, screened = None, 0
    for _, passed, best in workers.progress(results, "molecules", len(numbers), lambda result: result[0]):
        if passed:
            pool = _leaders(pd.concat([pool, best]), _POOL * top)
            screened += passed
    if pool is None:
        is_sieved = sieve.required or sieve.forbidden
        why = f"none of {len(numbers):,} molecules passes `require`, `forbid` and `max_chain`"
        why += "; try a larger `sample`" if len(numbers) < library.size else "; bring that group in `blocks`"
        raise InputError(why if is_sieved else "these blocks make no valid molecule")
    is_shelf = pool["made_from"].any()
    chosen = pool[["made_from", "smiles"]].head(top) if is_shelf else _diverse(pool, top)[["smiles"]]
    table, judged = assessed(chosen, screener, wanted, True, Workers(jobs=1))
    notes = [*judged.statements("molecule on the list"), _NOVELTY, *screener.cautions()]
    scope = f"The library has {library.size:,} molecules, of which {screened:,} were screened."
    attrs = {"library_size": library.size, "screened": screened}
    remarks = [*read, *library.notes, *sieve.notes, *screener.remarks, scope, *notes]
    return Result([table.drop(columns="smiles")], remarks, "molecules.page", ("Short list", notes), attrs)


def _leaders(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The best homologue of each core."""
    return table.sort_values(RANKING, ascending=False, kind="stable").drop_duplicates("core").head(count)


@dataclass(frozen=True)
class _Search:
    screener: Screener
    library: Library
    sieve: Sieve
    goal: Goal
    kept: int

    def __call__(self, numbers: Any) -> tuple[int, int, pd.DataFrame]:
        """How many were asked for, how many were screened, and the best of them."""
        made = ((member, standardise(member.smiles)) for member in self.library.members(list(map(int, numbers))))
        valid = [(member, one) for member, one in made if isinstance(one, Molecule) and self.sieve.passes(one.mol)]
        if not valid:
            return len(numbers), 0, pd.DataFrame()
        members, molecules = zip(*valid)
        screened = self.screener.screen(molecules)
        prediction = screened.prediction
        objections = zip(
            prediction.objections, *(prediction.estimates[name].objections for name in self.goal.quantities)
        )
        table = pd.DataFrame(members, columns=Member._fields)
        ranking = judge(self.goal, facts_of(self.screener, screened, self.goal)).ranking(
            [not any(own) for own in objections]
        )
        return len(numbers), len(valid), _leaders(table.join(ranking), self.kept)


def _diverse(pool: pd.DataFrame, count: int) -> pd.DataFrame:
    """Go down the ranking, passing over cores too like one already taken; fill up with those if need be.

    One that is likely to meet the goal is never passed over for one that is not.
    """
    features = Featuriser().describe([require_molecule(smiles) for smiles in pool["smiles"]]).features
    similarity, is_likely = Pairs(features, features).min_max("core"), (pool[MERITS[0]] >= LIKELY_FROM).to_numpy()
    taken: list[int] = []
    for rows in (np.flatnonzero(is_likely & pool["in_domain"].to_numpy()), range(len(pool))):
        for limit in (_TOO_ALIKE, 0.85, 0.999):
            for row in rows:
                if len(taken) < count and similarity[row, taken].max(initial=0) < limit:
                    taken.append(int(row))
    return pool.iloc[sorted(taken)]
