"""The accuracy of the default method beside the peer's, with its parity and reliability plots."""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks import DOCS, markdown
from benchmarks.held_out import SEEDS, SPLITS, predictions
from lcdesign.learn.validation import balanced, class_scores
from lcdesign.reports import look

TEMPERATURES = ("clearing_c", "melting_c")
SHAPES = ("rod", "bent-core", "disc")


def with_range(rows: pd.DataFrame, score: Callable[[pd.DataFrame], float], digits: int) -> str:
    """The score over all seeds, and its 90% range when whole series are resampled."""
    rng, members = np.random.default_rng(0), list(rows.groupby("series").indices.values())
    samples = [
        score(rows.iloc[np.concatenate([members[i] for i in rng.integers(len(members), size=len(members))])])
        for _ in range(200)
    ]
    low, high = np.quantile(samples, [0.05, 0.95])
    return f"{score(rows):.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def scores(rows: pd.DataFrame, who: str) -> dict[str, float]:
    return class_scores(rows["lc"].to_numpy(), rows[f"{who}_lc"].to_numpy(dtype=bool))


def error(rows: pd.DataFrame, who: str, name: str) -> float:
    # An empty prediction counts as a guess of the mean.
    return (rows[f"{who}_{name}"].fillna(rows[f"mean_{name}"]) - rows[name]).abs().mean()


def class_table(everything: pd.DataFrame) -> list[dict]:
    table = []
    look_alikes = everything[everything["lc"].notna() & ~everything["presumed"]]
    for label, subset in (
        ("Five-ring bent-cores", look_alikes.query("five_ring").eval("peer_lc = peer_five_ring_lc")),
        ("All look-alikes", look_alikes),
    ):
        for split in SPLITS:
            rows = subset.loc[subset["split"] == split, ["series", "lc", "our_lc", "peer_lc"]]
            table.append(
                {
                    "Molecules": label,
                    "Split": split,
                    "G-mean": with_range(rows, lambda r: scores(r, "our")["g_mean"], 2),
                    "Accuracy": f"{scores(rows, 'our')['accuracy']:.3f}",
                    "Peer G-mean": f"{scores(rows, 'peer')['g_mean']:.2f}",
                    "Peer accuracy": f"{scores(rows, 'peer')['accuracy']:.3f}",
                    "Always yes": f"{rows['lc'].mean():.3f}",
                }
            )
    return table


def temperature_table(everything: pd.DataFrame, name: str) -> list[dict]:
    table = []
    for split in SPLITS:
        for shape in ("all", *SHAPES):
            rows = everything[(everything["split"] == split) & everything[name].notna()]
            rows = (rows if shape == "all" else rows[rows["shape"] == shape]).filter(regex=f"{name}|series")
            low, high = rows[f"our_{name}_lo"], rows[f"our_{name}_hi"]
            table.append(
                {
                    "Split": split,
                    "Shape": shape,
                    "MAE": with_range(rows, lambda r: error(r, "our", name), 1),
                    "Peer": f"{error(rows, 'peer', name):.1f}",
                    "Shape's median": f"{error(rows, 'median', name):.1f}",
                    "Mean": f"{error(rows, 'mean', name):.1f}",
                    "Covered": f"{rows[name].between(low, high).mean():.0%}",
                    "Interval": f"±{(high - low).median() / 2:.0f}",
                }
            )
    return table


def trust_table(everything: pd.DataFrame) -> list[dict]:
    table = []
    for split in SPLITS:
        rows = everything[everything["split"] == split]
        row = {"Split": split, "Presumed negatives called mesogens": f"{rows.query('presumed')['our_lc'].mean():.2%}"}
        for name in TEMPERATURES:
            known = rows[rows[name].notna()]
            inside = known["our_in_domain"].astype(bool)
            errors = " / ".join(f"{error(part, 'our', name):.1f}" for part in (known[inside], known[~inside]))
            row[f"{name} MAE in / out of domain"] = f"{errors} ({1 - inside.mean():.0%} out)"
        measured = rows.loc[~rows["presumed"], [f"our_{name}" for name in TEMPERATURES]]
        table.append(row | {"Predictions, °C": f"{measured.min().min():.0f} to {measured.max().max():.0f}"})
    return table


def suspects(everything: pd.DataFrame) -> list[dict]:
    """Rows that miss by far although their homologues were in training."""
    rows = everything.query("split == 'random'")
    table = []
    for name in TEMPERATURES:
        misses = ((rows[name] - rows[f"our_{name}"]) / (rows[f"our_{name}_hi"] - rows[f"our_{name}"])).abs()
        worst = misses.groupby(rows["smiles"]).min().nlargest(5)
        table += [{"Target": name, "SMILES": f"`{s}`", "Miss, in half-widths": f"{m:.1f}"} for s, m in worst.items()]
    called = rows.query("presumed").groupby("smiles")["our_p_lc"].min().nlargest(5)
    return table + [{"Target": "lc (presumed negative)", "SMILES": f"`{smiles}`"} for smiles in called.index]


def draw(everything: pd.DataFrame) -> None:
    first = everything[(everything["split"] == "series") & (everything["seed"] == everything["seed"].min())]
    with look.figure(11, 3.7) as figure:
        *parity, reliability = figure.subplots(1, 3)
        for axes, name in zip(parity, TEMPERATURES):
            for shape, marker in zip((*SHAPES, "dimer"), look.MARKERS):
                rows = first[first["shape"] == shape]
                axes.scatter(rows[name], rows[f"our_{name}"], 10, marker=marker, alpha=0.7, label=shape, linewidths=0)
            axes.axline((0, 0), slope=1, color=look.GREY, lw=1)
            axes.set(
                title=f"{name[:-2].capitalize()} point, series held out", xlabel="measured, °C", ylabel="predicted, °C"
            )
        parity[0].legend(markerscale=2)
        for split, marker in zip(SPLITS, look.MARKERS):
            rows = everything[(everything["split"] == split) & everything["lc"].notna() & ~everything["presumed"]]
            bins, weights = (rows["our_p_lc"].clip(0, 0.999) * 5).astype(int), balanced(rows["lc"].to_numpy())
            stated, found = (
                np.bincount(bins, weights * rows[c]) / np.bincount(bins, weights) for c in ("our_p_lc", "lc")
            )
            reliability.plot(stated, found, marker=marker, label=split)
            print(f"Reliability, {split}: p_lc {stated.round(2)} against {found.round(2)}")
        reliability.axline((0, 0), slope=1, color=look.GREY, lw=1)
        reliability.set(title="Reliability, classes weighted equally", xlabel="p_lc", ylabel="share of mesogens")
        reliability.legend()
    (DOCS / "accuracy.png").write_bytes(look.rendered(figure, "png", dpi=110))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    everything = predictions(tuple(arguments.seeds), arguments.jobs)
    print(markdown(class_table(everything)))
    for name in TEMPERATURES:
        print(name, markdown(temperature_table(everything, name)), sep="\n")
    print(markdown(trust_table(everything)), markdown(suspects(everything)), sep="\n")
    draw(everything)


if __name__ == "__main__":
    main()
