"""The accuracy of the default method beside the peer's, with its parity and reliability plots."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import DOCS, markdown
from benchmarks.database import given_by
from benchmarks.held_out import DATABASE, PAPERS, SEEDS, SOURCES, TEST_FILES, predictions
from lcdesign.learn.validation import balanced, class_scores
from lcdesign.phases import KINDS
from lcdesign.reports import look

TEMPERATURES = ("clearing_c", "melting_c")
FAMILIES = ("rod", "bent-core", "bent rod", "dimer", "sterol", "disc", "paired acid")


def with_range(rows: pd.DataFrame, score: Callable[[pd.DataFrame], float], digits: int) -> str:
    """The score over all seeds, and its 90% range when whole groups of papers and series are resampled."""
    rng, members = np.random.default_rng(0), list(rows.groupby("group").indices.values())
    samples = [
        score(rows.iloc[np.concatenate([members[i] for i in rng.integers(len(members), size=len(members))])])
        for _ in range(200)
    ]
    low, high = np.nanquantile(samples, [0.05, 0.95])
    return f"{score(rows):.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def counted_once(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Those with this label, each with a `weight` under which a series counts once for each class."""
    rows = rows.dropna(subset=name)
    return rows.assign(weight=1 / rows.groupby(["series", name])[name].transform("size"))


def auc(rows: pd.DataFrame, who: str, name: str, by_series: bool = True) -> float:
    if rows[name].nunique() < 2 or f"{who}_p_{name}" not in rows or rows[f"{who}_p_{name}"].isna().all():
        return np.nan
    weights = rows["weight"] if by_series else None
    return roc_auc_score(rows[name], rows[f"{who}_p_{name}"].fillna(0.5), sample_weight=weights)


def share(rows: pd.DataFrame, marks: pd.Series, label: int) -> str:
    own = rows["lc"] == label
    return f"{np.average(marks[own].astype(bool), weights=rows['weight'][own]):.1%}" if own.any() else ""


def subsets(everything: pd.DataFrame, name: str) -> dict[str, pd.DataFrame]:
    """What each split is scored on."""
    papers = everything[everything["split"] == PAPERS]
    found = {f"Papers: {label}": papers[given_by(papers, source, name)] for label, source in SOURCES.items()}
    for label, source in (SOURCES | {TEST_FILES: "lc-database-tests"}).items():
        found[f"Whole source: {label}"] = everything[
            (everything["split"] == label) & given_by(everything, source, name)
        ]
    tests = found[f"Whole source: {TEST_FILES}"]
    found[f"Whole source: {TEST_FILES}"] = tests[~given_by(tests, "lc-database|literature|polar-nematics", name)]
    return {label: rows.dropna(subset=name) for label, rows in found.items()}


def class_table(everything: pd.DataFrame) -> list[dict]:
    table, scored = [], subsets(everything, "lc")
    papers = everything[everything["split"] == PAPERS]
    strangers = scored["Papers: literature"]
    strangers = strangers[~strangers["series"].isin(papers["series"][given_by(papers, DATABASE)])]
    for label, rows in (scored | {"Papers: literature, in series that the database lacks": strangers}).items():
        rows = counted_once(rows.filter(regex="lc$|series|group|verdict|unlikely"), "lc")
        is_mixed, verdicts = rows["lc"].nunique() > 1, rows["our_verdict"]
        table.append(
            {
                "Held out": label,
                "Series, LC / not": " / ".join(str(rows["series"][rows["lc"] == c].nunique()) for c in (1, 0)),
                "AUC": with_range(rows, partial(auc, who="our", name="lc"), 2) if is_mixed else "",
                "Peer": f"{auc(rows, 'peer', 'lc'):.2f}" if is_mixed else "",
                **{
                    header: " / ".join(filter(None, (share(rows, marks, label) for label in (1, 0))))
                    for header, marks in (
                        ("`unlikely`, LC / not", verdicts == "unlikely"),
                        ("Peer's", rows["peer_unlikely"]),
                        ("`likely`, LC / not", verdicts == "likely"),
                    )
                },
            }
        )
    return table


def g_mean(rows: pd.DataFrame, who: str = "our") -> float:
    return class_scores(rows["lc"].to_numpy(), rows[f"{who}_lc"].to_numpy(dtype=bool))["g_mean"]


def call_table(everything: pd.DataFrame) -> list[dict]:
    database = subsets(everything, "lc")["Papers: database"][["group", "five_ring", "lc", "our_lc", "peer_lc"]]
    return [
        {"Molecules": label, "G-mean of `lc`": with_range(rows, g_mean, 2), "Peer": f"{g_mean(rows, 'peer'):.2f}"}
        for label, rows in (("Five-ring bent-cores", database.query("five_ring")), ("All look-alikes", database))
    ]


def phase_table(everything: pd.DataFrame) -> list[dict]:
    table, literature = [], subsets(everything, "lc")["Papers: literature"]
    for kind in KINDS:
        rows = counted_once(literature.filter(regex=f"{kind}$|series|group"), kind)
        table.append(
            {
                "Kind": f"`p_{kind}`",
                "Series, with / without": " / ".join(str(rows["series"][rows[kind] == c].nunique()) for c in (1, 0)),
                "AUC by row": with_range(rows, partial(auc, who="our", name=kind, by_series=False), 2),
                "Peer": f"{auc(rows, 'peer', kind, False):.2f}".replace("nan", ""),
                "AUC by series": f"{auc(rows, 'our', kind):.2f}",
                "Peer's": f"{auc(rows, 'peer', kind):.2f}".replace("nan", ""),
            }
        )
    return table


def error(rows: pd.DataFrame, who: str, name: str) -> float:
    # An empty prediction counts as a guess of the family's median.
    return (rows[f"{who}_{name}"].fillna(rows[f"median_{name}"]) - rows[name]).abs().mean()


def temperature_table(everything: pd.DataFrame, name: str) -> list[dict]:
    table, papers = [], everything[everything["split"] == PAPERS].dropna(subset=name)
    by_family = {f"Papers: every {family}": papers[papers["family"] == family] for family in FAMILIES}
    for label, rows in (subsets(everything, name) | by_family).items():
        if rows["series"].nunique() >= 3 and rows[f"our_{name}"].notna().any():
            rows = rows.filter(regex=f"{name}|series|group")
            low, high = rows[f"our_{name}_lo"], rows[f"our_{name}_hi"]
            table.append(
                {
                    "Held out": label,
                    "Series": rows["series"].nunique(),
                    "MAE": with_range(rows, partial(error, who="our", name=name), 1),
                    "Peer": f"{error(rows, 'peer', name):.1f}",
                    "Family's median": f"{error(rows, 'median', name):.1f}",
                    "Covered": f"{rows[name].between(low, high).mean():.0%}",
                    "Interval": f"±{(high - low).median() / 2:.0f}",
                }
            )
    return table


def trust_lines(everything: pd.DataFrame) -> str:
    papers = everything[everything["split"] == PAPERS]
    verdicts = papers.query("presumed")["our_verdict"].value_counts(normalize=True)
    lines = ["Presumed negatives: " + ", ".join(f"{share:.2%} {verdict}" for verdict, share in verdicts.items())]
    for name in TEMPERATURES:
        known = papers.dropna(subset=name)
        inside = known[f"our_{name}_in_domain"].astype(bool)
        errors = " / ".join(f"{error(part, 'our', name):.1f}" for part in (known[inside], known[~inside]))
        lines.append(f"{name} MAE in / out of domain: {errors} ({1 - inside.mean():.0%} out)")
    return "\n".join(lines) + "\n"


def even_mix(everything: pd.DataFrame) -> pd.DataFrame:
    """The look-alikes of held-out papers, weighted as `p_lc` is meant."""
    rows = counted_once(everything[everything["split"] == PAPERS], "lc")
    return rows.assign(weight=balanced(rows["lc"].to_numpy(), rows["weight"].to_numpy()))


def reliability(rows: pd.DataFrame, name: str, bins: int) -> pd.DataFrame:
    """For each band of the chance with five series or more, its mean and the share that was found."""
    rows = rows.dropna(subset=f"our_p_{name}")
    bands = rows.groupby((rows[f"our_p_{name}"].clip(0, 0.999) * bins).astype(int))
    means = (
        [np.average(band[column], weights=band["weight"]) for column in (f"our_p_{name}", name)]
        for _, band in bands
        if band["series"].nunique() >= 5
    )
    return pd.DataFrame(means, columns=["stated", "found"])


def reliability_table(everything: pd.DataFrame) -> list[dict]:
    table, mixed = [], even_mix(everything)
    for family in FAMILIES:
        rows = mixed[mixed["family"] == family]
        bands = reliability(rows, "lc", 3).itertuples()
        table.append(
            {
                "Family": family,
                "Series, LC / not": " / ".join(str(rows["series"][rows["lc"] == c].nunique()) for c in (1, 0)),
                "AUC": f"{auc(rows, 'our', 'lc'):.2f}",
                "`p_lc` → share found": ", ".join(f"{band.stated:.2f} → {band.found:.2f}" for band in bands),
                "`unlikely`, LC / not": " / ".join(share(rows, rows["our_verdict"] == "unlikely", c) for c in (1, 0)),
            }
        )
    return table


def draw(everything: pd.DataFrame) -> None:
    papers = everything[everything["split"] == PAPERS]
    listed = papers[papers["phases_complete"] & papers["phases_measured"]]
    first = papers[papers["seed"] == papers["seed"].min()]
    with look.figure(11, 3.7) as figure:
        *parity, chances = figure.subplots(1, 3)
        for axes, name in zip(parity, TEMPERATURES):
            for family, marker in zip(("rod", "bent-core", "disc", "dimer", "sterol"), look.MARKERS):
                rows = first[first["family"] == family]
                axes.scatter(rows[name], rows[f"our_{name}"], 10, marker=marker, alpha=0.7, label=family, linewidths=0)
            axes.axline((0, 0), slope=1, color=look.GREY, lw=1)
            title = f"{name[:-2].capitalize()} point, papers held out"
            axes.set(title=title, xlabel="measured, °C", ylabel="predicted, °C")
        parity[0].legend(markerscale=2)
        for name, marker in zip(("lc", "nematic", "smectic", "twist_bend"), look.MARKERS):
            bands = reliability(even_mix(everything) if name == "lc" else counted_once(listed, name), name, 5)
            chances.plot(bands["stated"], bands["found"], marker=marker, label=f"p_{name}")
        chances.axline((0, 0), slope=1, color=look.GREY, lw=1)
        chances.set(title="Reliability, papers held out", xlabel="stated chance", ylabel="share found")
        chances.legend()
    (DOCS / "accuracy.png").write_bytes(look.rendered(figure, "png", dpi=110))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    everything = predictions(tuple(arguments.seeds), arguments.jobs)
    for table in (class_table, call_table, reliability_table, phase_table):
        print(markdown(table(everything)))
    for name in TEMPERATURES:
        print(name, markdown(temperature_table(everything, name)), sep="\n")
    print(trust_lines(everything))
    draw(everything)


if __name__ == "__main__":
    main()
