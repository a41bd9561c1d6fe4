"""Several runs together: their titles, their repeats' mean, and heating against cooling."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.textures.runs.names import direction_in
from lcdesign.textures.runs.temperatures import Run
from lcdesign.textures.transitions import cautions
from lcdesign.textures.transitions.analysis import CLEARING, Analysis, digits_for

_FURTHEST_K = 25.0  # transitions of two runs that are further apart are different ones
# What tells one run of a sample from the next: a direction, a word with a count, or a count that stands alone.
_DIRECTION = r"(?<![a-z])((heat|cool)(ing)?|warming|up|down)[-_ ]?\d*(?![a-z])"
_COUNT = (
    r"(?<![a-z])(run|rep(eat|licate)?|cycle|scan|ramp|trial|take)[-_ ]?\d*(?![a-z])"
    r"|(?<![a-z\d])(1st|2nd|3rd|first|second|third)(?![a-z])"
)
_BARE_COUNT = r"|(?<!sample)(?<!compound)(?<!mix)[-_ (]\d\)?$"
_REPEATS_AGREE_K = 3.0
_COLUMNS = (
    "sample", "kind", "order", "seen_in", "runs", "temperature", "uncertainty", "heating", "heating_uncertainty",
    "cooling", "cooling_uncertainty", "hysteresis", "hysteresis_uncertainty", "warning",
)  # fmt: skip


def titles(runs: Sequence[Run]) -> list[str]:
    """Each with as much of its path as tells it from the others."""
    paths = [Path(run.name).resolve() for run in runs]
    shared = Path(os.path.commonpath([path.parent for path in paths]))
    found, seen = [], Counter[str]()
    for run, path in zip(runs, paths):
        name = path.relative_to(shared).as_posix()
        found.append(name if direction_in(name) == run.direction else f"{name} {run.direction}".strip())
    numbered = []
    for title in found:
        seen[title] += 1
        numbered.append(f"{title} {seen[title]}" if found.count(title) > 1 else title)
    return numbered


def sample_of(analysis: Analysis, counts: str = _COUNT + _BARE_COUNT) -> str:
    """Its title, less whatever counts the runs."""
    name = analysis.title
    if analysis.run.direction:
        name = re.sub(r"( (heating|cooling))?( \d+)?$", "", name, count=1)
    name = re.sub(r"\.(?!\d)\w{3,4}$", "", name)
    parts = []
    for part in name.split("/"):
        telling = f"{_DIRECTION}|{counts}" if direction_in(part) else counts
        parts.append(re.sub(telling, "", part, flags=re.IGNORECASE).strip("-_ ()"))
    return "/".join(dict.fromkeys(part for part in parts if part and not re.fullmatch(r"\d", part)))


def _samples(analyses: Sequence[Analysis]) -> list[tuple[str, list[Analysis]]]:
    """JK-1 and JK-2 may be two runs or two compounds, and their hottest transitions tell which."""
    found = []
    for name, own in _grouped(analyses, _COUNT + _BARE_COUNT):
        hottest: dict[str, list[dict[str, Any]]] = {}
        for one in own:
            hottest.setdefault(one.run.direction, []).extend(map(one.row, one.transitions[-1:]))
        is_one = all(
            np.ptp([row["temperature"] for row in rows])
            <= _REPEATS_AGREE_K + 2 * max(row["uncertainty"] for row in rows)
            for rows in hottest.values()
            if rows
        )
        found += [(name, own)] if is_one else _grouped(own, _COUNT)
    return [(name or _shared_name(own), own) for name, own in found]


def _shared_name(analyses: Sequence[Analysis]) -> str:
    return Path(os.path.commonpath([Path(one.run.name).resolve() for one in analyses])).stem


def _grouped(analyses: Sequence[Analysis], counts: str) -> list[tuple[str, list[Analysis]]]:
    samples: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        samples.setdefault(sample_of(analysis, counts), []).append(analysis)
    return list(samples.items())


def _matched(runs: Sequence[list[dict[str, Any]]]) -> list[list[dict[str, Any]]]:
    """Each run's transitions are paired off with those of the runs before it, the fullest first."""
    from scipy.optimize import linear_sum_assignment

    groups: list[list[dict[str, Any]]] = []
    for rows in sorted(runs, key=len, reverse=True):
        gaps = np.array([[row["temperature"] - group[0]["temperature"] for group in groups] for row in rows]).reshape(
            len(rows), len(groups)
        )
        is_alike = np.array(
            [[row["kind"] == group[0]["kind"] for group in groups] for row in rows], dtype=bool
        ).reshape(gaps.shape)
        # With a monotropic phase the runs have different transitions, and only those that coincide can be paired.
        counts = [Counter(row["kind"] for row in own) for own in (rows, [group[0] for group in groups])]
        if counts[0] == counts[1]:
            reach = [_FURTHEST_K] * len(rows)
        else:
            reach = [(2 if row["kind"] == CLEARING else 1) + 2 * row["uncertainty"] for row in rows]
        costs = np.where(is_alike & (np.abs(gaps) <= np.reshape(reach, (-1, 1))), gaps**2, 1e6)
        paired = {row: group for row, group in zip(*linear_sum_assignment(costs)) if costs[row, group] < 1e6}
        for place, row in enumerate(rows):
            if place in paired:
                groups[paired[place]].append(row)
            else:
                groups.append([row])
    return sorted(groups, key=lambda group: group[0]["temperature"])


def _mean(rows: Sequence[dict[str, Any]]) -> tuple[float, float]:
    """With the repeats' standard deviation, or one run's uncertainty if that is larger."""
    if not rows:
        return np.nan, np.nan
    values = [row["temperature"] for row in rows]
    scatter = float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
    return float(np.mean(values)), max(scatter, float(np.mean([row["uncertainty"] for row in rows])))


def summary(analyses: Sequence[Analysis]) -> pd.DataFrame:
    """A row for each transition of each sample."""
    table = []
    for sample, own in _samples(analyses):
        for group in _matched([analysis.rows(analysis.transitions) for analysis in own]):
            ways = {"temperature": group} | {
                way: [row for row in group if row["direction"] == way] for way in ("heating", "cooling")
            }
            means = {name: _mean(rows) for name, rows in ways.items()}
            means["hysteresis"] = (
                means["heating"][0] - means["cooling"][0],
                float(np.hypot(means["heating"][1], means["cooling"][1])),
            )
            row = {
                "sample": sample,
                "kind": group[0]["kind"],
                "order": Counter(one["order"] for one in group).most_common(1)[0][0],
            }
            row |= {"seen_in": len(group), "runs": len(own)}
            for name, (value, spread) in means.items():
                digits = digits_for(spread) if spread > 0 else 2
                row |= {
                    name: round(value, digits) + 0.0,  # no minus zero
                    f"{name}_uncertainty".removeprefix("temperature_"): round(spread, digits),
                }
            warnings = [name for one in group for name in one["warning"].split("; ") if name]
            if row["hysteresis"] < -0.5 - 2 * row["hysteresis_uncertainty"]:
                warnings.append(cautions.HYSTERESIS)
            table.append(row | {"warning": "; ".join(dict.fromkeys(warnings))})
    return pd.DataFrame(table, columns=_COLUMNS)
