"""`lcdesign.series`: the trend along homologous series, and which members to make."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.goals import Goal
from lcdesign.design.judging import MERITS, Facts, judge
from lcdesign.design.molecule_facts import facts_of, prepared
from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.quantities import CLEARING, OF_MESOPHASE
from lcdesign.results import Estimate, Result, verb
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.screener import Screener
from lcdesign.screening.series.series import Lengths, Series, follow
from lcdesign.screening.verdicts import UNLIKELY

MAX_PICKS = 50
_WORTH_HOPING = 0.05
_REDUNDANT_WITHIN = 2.0  # carbons: a member this near to a known one tells much the same
_BORDER_DOUBT_K = 4.0  # a guess, for each carbon from a measured member, and once more


@verb
def series(
    molecules: Any,
    n: Any = "1-18",
    m: Any = None,
    *,
    vary: str = "both",
    measured: Any = None,
    goal: Any = None,
    pick: int | None = None,
    model: str | Path | MoleculeModel = "default",
    also: Any = None,
    column: str | None = None,
    **reading: Any,
) -> Result:
    """A row for each homologue. Plain statements on the trends are in `attrs["statements"]`.

    Args:
        molecules: One or more members or templates; or a file or DataFrame of compounds, to be grouped into series.
        n: Chain lengths, such as "1-18", "4-16:2" or a list.
        m: Lengths of the second chain, varied freely.
        vary: both, first, second, free or spacer; or letters of CH₂ runs, such as "AC".
        measured: A file or DataFrame of your own members, by SMILES or n, which anchors the curves.
        goal: What is wanted, such as "nematic, melting < 40"; adds `p_goal`.
        pick: Number this many members to make, in the column `pick`.
        model: A saved model, or the name of a shipped one.
        also: Further targets, as for `screen`.
        column: The column of structures, if it is not found by itself.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.series("C{n}Oc1ccc(-c2ccc(C#N)cc2)cc1", "4-6")["n"].tolist()
        [4, 5, 6]
    """
    if pick is not None and not 1 <= pick <= MAX_PICKS:
        raise InputError(f"`pick` must be from 1 to {MAX_PICKS}")
    reader = Reading(**reading)
    wanted, screener = prepared(goal, model, also, None, reader)
    reports, screener, notes = follow(molecules, Lengths(n, m, vary), measured, screener, column, reader)
    reports = [_advised(report, screener, None if goal is None else wanted, pick) for report in reports]
    statements = {report.template.text: report.statements for report in reports}
    table, cautions = pd.concat([report.table for report in reports]), screener.cautions()
    return Result([table], notes + cautions, "molecules.series", (reports, cautions), {"statements": statements})


def _advised(report: Series, screener: Screener, goal: Goal | None, count: int | None) -> Series:
    table, statements = report.table.copy(), list(report.statements)
    start = table.columns.get_loc("canonical_smiles") + 1
    if goal is None:
        promise = (
            table.get("p_lc", 1) * (1 - table.get("p_monotropic", pd.Series(0, table.index)).fillna(1))
        ).to_numpy()
    else:
        judged = judge(goal, _with_smectic_ends(facts_of(screener, report.screened, goal), report))
        for name, values in reversed(judged.columns().items()):
            table.insert(start, name, np.asarray(values)[report.shown])
        statements += judged.statements("member", report.shown)
        promise = _promise(judged.merits().iloc[report.shown], judged.nearness[report.shown], goal)
    is_made = table.filter([f"measured_{one.name}" for one in OF_MESOPHASE]).notna().any(axis=1).to_numpy()
    is_open = ~is_made & (np.asarray(table.get("verdict", "")) != UNLIKELY)
    if goal is None and count is None:  # unasked, advise only on members that are expected to work
        is_open &= table["lc"].to_numpy(dtype=bool) if "lc" in table else False
    names = [name for name in (goal.quantities if goal else ()) or [CLEARING.name] if name in report.covariances]
    places = table.filter(["n", "m"]).to_numpy()
    picks = _picks(places, promise, is_open, is_made, [report.covariances[name] for name in names], count or 2)
    labels = [", ".join(f"{name} = {table[name][row]}" for name in ("n", "m") if name in table) for row in picks]
    if count:
        table.insert(start, "pick", pd.Series(range(1, len(picks) + 1), picks, dtype="Int64"))
    hopes = (table["p_goal"].to_numpy() >= _WORTH_HOPING) if goal else np.ones(len(table), dtype=bool)
    bets = [label for label, row in zip(labels, picks) if hopes[row]]
    if bets:
        aim = "the goal" if goal else "a stable mesophase"
        away = " away from the measured members" if is_made.any() else ""
        then = f"; then {' and '.join(bets[1:])}, for their promise and what they would teach" if bets[1:] else ""
        statements.append(f"Make {bets[0]} first, as the best bet for {aim}{away}{then}.")
    if lessons := [label for label in labels if label not in bets]:
        who = "No other member" if bets else "No member"
        statements.append(f"{who} that is still to be made is promising; {' and '.join(lessons)} would only teach.")
    if count and len(picks) < count:
        statements.append(f"{len(picks)} of the {count} asked for are picked, as the others are measured or unlikely.")
    return replace(report, table=table, statements=statements)


def _with_smectic_ends(facts: Facts, report: Series) -> Facts:
    """Where smectic gives way to nematic moves steadily, so measured members tell it for their neighbours."""
    if not facts.spans or "m" in report.table:
        return facts
    lengths, rows = report.table["n"].to_numpy(dtype=float), report.shown
    ends, nematic_starts = facts.spans["smectic"][rows, 1], facts.spans["nematic"][rows, 0]
    if (is_known := ends == nematic_starts).sum() < 2:
        return facts
    from scipy.interpolate import make_interp_spline

    order = np.argsort(lengths[is_known])
    line = make_interp_spline(lengths[is_known][order], ends[is_known][order], k=1)
    apart = np.abs(lengths[:, None] - lengths[is_known]).min(axis=1)
    value, half_width = np.full((2, facts.count), np.nan)
    value[rows] = np.where(apart <= _REDUNDANT_WITHIN, line(lengths), np.nan)
    half_width[rows] = _BORDER_DOUBT_K * (1 + apart)
    return replace(facts, smectic_end=Estimate.around(value, half_width))


def _promise(merits: pd.DataFrame, nearness: np.ndarray, goal: Goal) -> np.ndarray:
    """The chance; or where that cannot rank the members, a number that falls with their rank."""
    if not goal.objective and merits[MERITS[0]].max() > 0:
        chance = merits[MERITS[0]].to_numpy()
        return chance * np.where(chance >= _WORTH_HOPING, 1, 0.01) + 1e-5 * np.exp(nearness - nearness.max())
    order = merits.reset_index(drop=True).sort_values(MERITS, ascending=False, kind="stable").index
    return np.exp(-3 * np.argsort(order) / len(order)) * np.where(merits[MERITS[0]] >= _WORTH_HOPING, 1, 0.01)


def _picks(
    places: np.ndarray,
    promise: np.ndarray,
    is_open: np.ndarray,
    is_made: np.ndarray,
    covariances: list[np.ndarray],
    count: int,
) -> list[int]:
    """One by one: by promise, by distance from what will be known, and by how much each would narrow the rest."""
    picks: list[int] = []
    is_open, is_known = is_open.copy(), is_made.copy()
    while len(picks) < count and is_open.any():
        apart = np.abs(places[:, None] - places[is_known]).sum(axis=2).min(axis=1, initial=1000)
        score = (promise + 1e-9) * (1 - np.exp(-apart / _REDUNDANT_WITHIN))
        if picks and covariances:
            gains = sum((one**2).sum(axis=0) / np.diag(one).clip(1e-9) / np.trace(one) for one in covariances)
            score = score * (1 + gains / np.max(gains))
        picks.append(row := int(np.where(is_open, score, -1).argmax()))
        is_open[row], is_known[row] = False, True
        covariances = [one - np.outer(one[row], one[row]) / max(one[row, row], 1e-9) for one in covariances]
    return picks
