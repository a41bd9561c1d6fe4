"""What of each table fits a terminal."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the help starts without it
    import pandas as pd

from lcdesign.quantities import NAME, name_key


def molecules(frame: pd.DataFrame) -> pd.DataFrame:
    """One of the user's columns to tell rows apart, and ours."""
    start = list(frame.columns).index("canonical_smiles")
    named = [name for name in frame.columns[:start] if NAME.rank(name) is not None]
    written = [name for name in frame.columns[:start] if "smiles" in name_key(name)]
    label = frame["canonical_smiles"]
    for name in written[:1]:
        label = label.astype(object).fillna(frame[name])
    for name in named[:1]:
        label = frame[name].where(frame[name] != "", label)
    view = frame.iloc[:, start:].rename(columns={"canonical_smiles": "molecule"}).assign(molecule=label)
    if "neighbours" in view:
        known = view.filter(regex="^measured_")
        records = known.rename(columns=lambda name: name.removeprefix("measured_")).to_dict("records")
        notes = list(map(_measured_note, records, view.pop("neighbours").fillna("")))
        view = view.drop(columns=known.columns).assign(nearest=notes)
    return _in_brief(view)


def _in_brief(view: pd.DataFrame) -> pd.DataFrame:
    """The verdict stands for yes and no, the phases' words for their chances, and the family for the shape."""
    if "verdict" not in view:
        return view
    from lcdesign.phases import KINDS

    chances = [f"p_{kind}" for kind in KINDS if "phases" in view and kind not in view]
    return view.drop(columns=["lc", "shape", "similarity", *chances], errors="ignore")


def _measured_note(values: dict[str, float], neighbours: str) -> str:
    from lcdesign.screening.neighbours import summary

    if measured := summary(values):
        return f"measured: {measured.partition('; ')[0]}"
    return f"nearest measured: {neighbours.split('; ')[0]}" if neighbours else ""


def homologues(table: pd.DataFrame) -> pd.DataFrame:
    hidden = [
        "series",
        "smiles",
        "varied_atoms",
        "canonical_smiles",
        "family",
        "shape",
        "similarity",
        "reason",
        "measured_lc",
        "misses",
    ]
    view = _in_brief(table).drop(
        columns=[*hidden, "measured_phases", "measured_name", "measured_source"], errors="ignore"
    )
    view = view.dropna(axis=1, how="all")
    return view.rename(columns={"measured_melting_c": "melts_at", "measured_clearing_c": "clears_at"}).filter(
        regex="^(?!measured_)"
    )


def sources(table: pd.DataFrame) -> list[str]:
    """A line for each source of a series' measurements."""
    cited = table.assign(source=table["measured_source"].str.split("; ")).explode("source").query("source != ''")
    members = cited.groupby("source", sort=False)["n"].unique()
    return [f"Measured n = {', '.join(map(str, n))}: {source}" for source, n in members.items()]


def effects(table: pd.DataFrame) -> pd.DataFrame:
    wanted = "^(change|delta_(melting|clearing|range).*|p_goal|misses|p_lc|verdict|phases|novelty|reason)$"
    numbers = [name for name in table if f"{name}_lo" in table]
    ends = table[[name + end for name in numbers for end in ("", "_lo", "_hi")]]
    return table.filter(regex=wanted).join(ends).assign(note=table["smiles"])


def short_list(table: pd.DataFrame) -> pd.DataFrame:
    view = molecules(table).drop(columns=["p_monotropic", "family"], errors="ignore")
    return view.assign(note="from " + table["made_from"]) if "made_from" in table else view


def parts(table: pd.DataFrame, targets: list[str]) -> pd.DataFrame:
    import pandas as pd

    total = {"part": "the prediction", "kind": "sum"} | table[targets].sum().round(6).to_dict()
    return pd.concat([table[["part", "kind", *targets, "replaced_by", "note"]], pd.DataFrame([total])])


def found(table: pd.DataFrame) -> pd.DataFrame:
    view = table.rename(columns=lambda name: name.removeprefix("measured_"))
    view = view.assign(note=view.pop("canonical_smiles"), nearest=view.pop("source"))
    return view[["name", *view.columns.drop("name")]].dropna(axis=1, how="all" if len(view) else "any")


def mixtures(table: pd.DataFrame) -> pd.DataFrame:
    """The mixture's own figures are in the notes, and each component's stand beside where they came from."""
    table = table.drop(columns="misses", errors="ignore")
    start = min(table.columns.get_loc(name) for name in ("mixture", "mol_percent") if name in table)
    named = [name for name in table.columns[:start] if NAME.rank(name) is not None]
    if not any(name.startswith("component_") for name in table):
        return table
    view = table.iloc[:, start:].filter(regex="^(?!eutectic_|recipe_)")
    view = view.rename(columns=lambda name: name.removeprefix("component_"))
    view = view.rename(
        columns=lambda name: f"{re.sub('_(c|kj_mol)?_?from$', '', name)} is" if name.endswith("_from") else name
    )
    return table[named[:1] or table.columns[:1]].join(view)


def blends(table: pd.DataFrame) -> pd.DataFrame:
    """The blend as it was used, not also as it was typed."""
    return table.loc[:, [name != "blend" and not str(name).startswith("input_") for name in table.columns]]


def colour_play(table: pd.DataFrame) -> pd.DataFrame:
    """The starts stand above it, in words, and a reason under the last of the rows that share it."""
    view = blends(table).filter(regex="^(?!.*_start_c|bandwidth_k$|pitch_nm$)")
    reasons = view["reason"].astype(object)
    is_last = reasons != reasons.shift(-1)
    return view.assign(
        reason=reasons.mask((reasons == reasons.shift()) & (reasons != ""), "these: " + reasons).where(is_last)
    )


def dopant_amounts(table: pd.DataFrame) -> pd.DataFrame:
    """With a target, the amount stands once."""
    if "percent" not in table:
        return table
    repeats = [f"{name}_percent" for name in set(table["dopant"]) if f"{name}_percent" in table]
    return table.drop(columns=[*repeats, "pitch_nm"])


def transitions(table: pd.DataFrame) -> pd.DataFrame:
    if "onset" not in table:
        return table
    shown = ["title", "kind", "onset", "temperature", "uncertainty", "end", "order", "before", "after", "note"]
    return table[shown].rename(columns={"title": "run"})


def phases(table: pd.DataFrame) -> pd.DataFrame:
    if "mixed" not in table:
        return table
    return table.assign(label=table["label"].mask(table["mixed"], "mixed")).drop(columns=["mixed", "dark_share"])


def patterns(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["kind"] == "type"].filter(["class", "type", "z_score", "shap"]) if "kind" in table else table
