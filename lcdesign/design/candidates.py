"""A table for molecules that we propose: what `screen` says, how they meet the goal, and whether they are new."""

from functools import partial

import numpy as np
import pandas as pd

from lcdesign.design.goals import Goal
from lcdesign.design.judging import Facts, Judgement, judge
from lcdesign.design.molecule_facts import facts_of
from lcdesign.molecules.standard import Molecule, require_molecule
from lcdesign.parallel import Workers, batched, map_chunks
from lcdesign.screening.screener import Screener


def assessed(
    given: pd.DataFrame, screener: Screener, goal: Goal, shows_goal: bool, workers: Workers
) -> tuple[pd.DataFrame, Judgement]:
    """`given` has a column of valid `smiles`."""
    chunks = batched(given["smiles"], screener.model.featuriser.chunk_size)
    tables, facts = zip(*map_chunks(partial(_chunk, screener, goal), chunks, workers))
    table, judged = pd.concat(tables, ignore_index=True), judge(goal, Facts.joined(facts))
    if shows_goal:
        for name, values in reversed(judged.columns().items()):
            table.insert(1, name, values)
    return given.reset_index(drop=True).join(table), judged


def _chunk(screener: Screener, goal: Goal, smiles: list[str]) -> tuple[pd.DataFrame, Facts]:
    molecules = list(map(require_molecule, smiles))
    screened = screener.screen(molecules)
    table = screener.table(screened)
    table = table.astype(dict.fromkeys(table.select_dtypes("bool"), "boolean"))
    table.insert(0, "canonical_smiles", [molecule.smiles for molecule in molecules])
    is_known = screened.found.values.notna().any(axis=1) | _is_on_record(screener, molecules)
    table.insert(1, "novelty", np.where(is_known, "known", "new"))
    return table.assign(status="ok", reason=table.pop("reason")), facts_of(screener, screened, goal)


def _is_on_record(screener: Screener, molecules: list[Molecule]) -> np.ndarray:
    """In any source at hand, or among those that the model was trained on."""
    trained = screener.model.verdict_rules.public
    return (screener.public.rows_of(molecules) >= 0) | ~np.isnan(trained.classes(molecules) if trained else np.nan)
