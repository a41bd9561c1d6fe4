"""`lcdesign.design_library`: screen an enumerated library against a goal, and keep a diverse short list."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.blocks import Library, read_blocks
from lcdesign.errors import InputError, choose
from lcdesign.files.numbers import to_number
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.formats.reading import read_chunks
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.model import CLEARING, MELTING, MoleculeModel
from lcdesign.screening.screen import chunk_size, screen, screen_chunk

MAX_SCREENED, MAX_SAMPLE, MAX_TOP = 1_000_000_000, 10_000_000, 500
_POOL = 10  # candidates kept for each place on the short list
_TOO_ALIKE = 0.7


@dataclass(frozen=True)
class Goal:
    melts_below_c: float | None
    clears_above_c: float | None

    @classmethod
    def parse(cls, goal: str | Sequence[float | None] | None) -> "Goal":
        """`60-120`, "from below 60 °C to above 120 °C", "below 20", "above 150", or a pair."""
        if not isinstance(goal, str):
            return cls(*(goal or (None, None)))
        text = re.sub(r"(?<=[\dC])\s*[-–](?=\s*[-−]?\d)", " to ", goal[:200])  # this hyphen is no minus sign
        found = re.findall(r"(below|under|<|above|over|>)?\s*([-−]?\d+(?:[.,]\d+)?)", text, re.IGNORECASE)
        limits = [to_number(number) for _, number in found]
        is_upper = [word.lower() in ("above", "over", ">") for word, _ in found]
        if len(limits) == 2 and not re.search(r"\d\s*°?\s*[KF]\b", goal):
            low, high = limits[::-1] if is_upper == [True, False] else limits
            if low <= high:
                return cls(low, high)
        if (
            len(limits) == 1
            and found[0][0]
            and not re.search("clear" if not is_upper[0] else "melt", goal, re.IGNORECASE)
        ):
            return cls(None, limits[0]) if is_upper[0] else cls(limits[0], None)
        raise InputError(f"cannot read the goal {goal[:80]!r}; write °C, like 60-120 or 'from below 60 to above 120'")

    def chance(self, model: MoleculeModel, table: pd.DataFrame) -> np.ndarray:
        """A wide interval gives at best even odds, however good its centre looks."""
        chance = table["p_lc"].to_numpy(dtype=float) if "p_lc" in table else np.ones(len(table))
        for name, limit, side in ((MELTING, self.melts_below_c, -1), (CLEARING, self.clears_above_c, 1)):
            if limit is not None:
                centre, high = table[name].to_numpy(), table[f"{name}_hi"].to_numpy()
                chance = chance * model.numbers[name].conformal.chance_above(
                    side * (centre - limit), (high - centre).clip(1e-9)
                )
        return np.nan_to_num(chance).round(4)


def build_library(blocks: Any, shapes: Sequence[str], rod_rings: Sequence[int], unsymmetric: bool) -> Library:
    shapes = [choose("bent-core" if shape == "bent" else shape, ("rod", "bent-core"), "shape") for shape in shapes]
    return Library.of(read_blocks(blocks), shapes, rod_rings, unsymmetric)


def design_library(
    goal: Any = None,
    *,
    blocks: Any = None,
    shapes: Sequence[str] = ("rod", "bent-core"),
    rod_rings: Sequence[int] = (2, 3),
    unsymmetric: bool = False,
    sample: int | None = None,
    top: int = 20,
    model: str | Path | MoleculeModel = "default",
    seed: int = 0,
    workers: Workers = LOCAL,
    watch: Callable[[Iterator[tuple[int, pd.DataFrame]], int, int], Iterable[tuple[int, pd.DataFrame]]] | None = None,
) -> pd.DataFrame:
    """The `top` molecules by `p_goal`, the chance of a mesophase over the whole `goal` range, no two with alike cores.

    `watch(chunks, library size, number to screen)` may wrap the stream to show progress.
    """
    loaded, wanted = MoleculeModel.load(model), Goal.parse(goal)
    loaded.require_structures_only()
    for name, limit in ((MELTING, wanted.melts_below_c), (CLEARING, wanted.clears_above_c)):
        if limit is not None and name not in loaded.numbers:
            raise InputError(f"this goal needs a model that predicts {name}")
    if not 1 <= top <= MAX_TOP or (sample is not None and not 1 <= sample <= MAX_SAMPLE):
        raise InputError(f"`top` must be from 1 to {MAX_TOP}, and `sample` from 1 to {MAX_SAMPLE:,}")
    library = build_library(blocks, shapes, rod_rings, unsymmetric)
    if (sample is None and library.size > MAX_SCREENED) or library.size >= 2**63:
        raise InputError(
            f"the library has {library.size:,} molecules, over the limit of {MAX_SCREENED:,}; use `sample`"
        )
    numbers: Any = range(library.size)
    numbers = np.sort(random.Random(seed).sample(numbers, sample)) if sample and sample < library.size else numbers
    size = chunk_size(loaded)
    chunks = (numbers[start : start + size] for start in range(0, len(numbers), size))
    results = map_chunks(partial(_best_of_chunk, loaded, library, wanted, _POOL * top), chunks, workers)
    pool = None
    for _, best in watch(results, library.size, len(numbers)) if watch else results:
        pool = _leaders(pd.concat([pool, best]), _POOL * top)
    if pool is None or pool.empty:
        raise InputError("these blocks make no valid molecule")
    table = screen(_diverse(pool, top)[["smiles", "p_goal"]].reset_index(drop=True), loaded, workers=Workers(jobs=1))
    table.insert(2, "p_goal", table.pop("p_goal"))
    table = table.drop(columns="smiles")
    table.attrs = {"library_size": library.size, "screened": len(numbers)}
    return table


def _leaders(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """The best homologue of each core."""
    return (
        table.sort_values(["in_domain", "p_goal"], ascending=False, kind="stable").drop_duplicates("core").head(count)
    )


def _best_of_chunk(
    model: MoleculeModel, library: Library, goal: Goal, count: int, numbers: Any
) -> tuple[int, pd.DataFrame]:
    smiles, cores = zip(*library.members([int(number) for number in numbers]))
    table = screen_chunk(model, None, next(read_chunks(list(smiles), len(smiles))))
    table = table.assign(core=cores, p_goal=goal.chance(model, table))[table["status"] == "ok"]
    return len(numbers), _leaders(table[["smiles", "core", "p_goal", "in_domain"]], count)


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
