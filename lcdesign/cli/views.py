"""What of each table fits a terminal."""

from __future__ import annotations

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
    ]
    view = _in_brief(table).drop(
        columns=[*hidden, "measured_phases", "measured_name", "measured_source"], errors="ignore"
    )
    view = view.dropna(axis=1, how="all")
    return view.rename(columns={"measured_melting_c": "melts_at", "measured_clearing_c": "clears_at"})


def sources(table: pd.DataFrame) -> list[str]:
    """A line for each source of a series' measurements."""
    cited = table.assign(source=table["measured_source"].str.split("; ")).explode("source").query("source != ''")
    members = cited.groupby("source", sort=False)["n"].unique()
    return [f"Measured n = {', '.join(map(str, n))}: {source}" for source, n in members.items()]


def effects(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(regex="^(change|delta_.*|p_lc|verdict|phases|clearing_c.*|in_domain)$").assign(
        note=table["smiles"]
    )


def blends(table: pd.DataFrame) -> pd.DataFrame:
    """The blend as it was used, not also as it was typed."""
    return table.loc[:, [name != "blend" and not str(name).startswith("input_") for name in table.columns]]
