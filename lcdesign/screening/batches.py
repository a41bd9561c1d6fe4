"""Run a calculation on the good molecules of each chunk, and give one row out for each row in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import TypeVar

import pandas as pd

from lcdesign.files.records import beside_input
from lcdesign.molecules.formats.reading import Chunk
from lcdesign.molecules.standard import Molecule, Unreadable, require_molecule
from lcdesign.parallel import Workers, map_chunks

T = TypeVar("T")
_STAND_IN = "CCc1ccccc1"


def beside_chunks(
    work: Callable[[T], pd.DataFrame], task: Callable[[Chunk], T], chunks: Iterable[Chunk], workers: Workers
) -> Iterator[pd.DataFrame]:
    """Workers and checkpoints get only each chunk's `task`, and never the user's other columns."""
    kept, sent = tee(chunks)
    for results in workers.progress(map_chunks(work, map(task, sent), workers), "molecules", None, len):
        yield beside_input(next(kept).given, results)


def row_for_row(
    standard: Sequence[Molecule | Unreadable], calculate: Callable[[list[Molecule], list[int]], pd.DataFrame]
) -> pd.DataFrame:
    """`calculate` gets the molecules and their places in the chunk, and may add a `reason` column."""
    places = [place for place, molecule in enumerate(standard) if isinstance(molecule, Molecule)]
    molecules = [molecule for molecule in standard if isinstance(molecule, Molecule)]
    # A chunk of bad rows still needs the right columns.
    results = calculate(molecules, places) if places else calculate([require_molecule(_STAND_IN)], [0]).iloc[:0]
    if booleans := list(results.select_dtypes("bool")):  # even an empty mapping copies each column
        results = results.astype(dict.fromkeys(booleans, "boolean"))
    reasons = iter(results.pop("reason") if "reason" in results else [""] * len(places))
    results = results.set_axis(places).reindex(range(len(standard)))
    before = {"canonical_smiles": [m.smiles if isinstance(m, Molecule) else None for m in standard]}
    after = {
        "status": ["ok" if isinstance(m, Molecule) else "error" for m in standard],
        "reason": [next(reasons) if isinstance(m, Molecule) else m.reason for m in standard],
    }
    return pd.concat([pd.DataFrame(before), results, pd.DataFrame(after)], axis=1)
