"""The bent-core paper's 27 models beside its own figures, and its genetic pipeline on shuffled labels."""

import numpy as np

import lcdesign
from benchmarks import markdown
from lcdesign.measurements.public import five_ring_rows
from lcdesign.screening.training.comparison import NETWORKS, SETS

# Accuracy, precision and G-mean in percent, from the paper's Tables 2, 4 and 8 to 10; networks in the order of SETS.
_NETWORKS = {
    "SKNN": "80/87/50 80/87/50 86/90/64 91/92/75 68/81/0 84/88/52 84/89/63 77/89/60",
    "CPNN": "82/89/62 82/87/51 82/89/62 86/92/72 75/84/35 86/90/64 91/95/82 80/85/36",
    "PNN": "75/91/67 86/97/86 84/94/79 80/97/82 70/85/47 66/87/55 91/97/89 77/86/50",
}
PAPER = {"2D-DT": "80/87/50", "2D-MARS": "80/89/61", "2&3D-MARS": "84/88/52"} | {
    f"{name}-{network}": figures for network in NETWORKS for name, figures in zip(SETS, _NETWORKS[network].split())
}


def main() -> None:
    scores = lcdesign.compare().set_index(["protocol", "model"])

    def figures(protocol: str, model: str) -> str:
        row = 100 * scores.loc[protocol, model]
        return f"{row['accuracy']:.0f} / {row['precision']:.0f} / {row['g_mean']:.0f} ± {row['g_mean_sd']:.0f}"

    print(
        markdown(
            [
                {
                    "Model": m,
                    "Paper": PAPER.get(m, "").replace("/", " / "),
                    "85:15": figures("85:15", m),
                    "By series": figures("series", m),
                }
                for m in scores.loc["85:15"].index
            ]
        )
    )
    # With four negatives in a split, ten splits leave the headline model's mean too uncertain.
    print(lcdesign.compare(models=["2&3D-GA-PNN"], protocols=["85:15"], repeats=40).to_string(), flush=True)
    rows, shuffled = five_ring_rows(), []
    for seed in range(10):
        labels = np.random.default_rng(seed).permutation(rows["lc"])
        table = lcdesign.compare(
            rows.assign(lc=labels), models=["2&3D-GA-PNN"], protocols=["85:15"], repeats=2, seed=seed
        )
        row = table.set_index("model").loc["2&3D-GA-PNN"]
        shuffled.append((row["recall"] + row["tn"] / (row["tn"] + row["fp"])) / 2)
    print(f"Shuffled labels: balanced accuracy {np.mean(shuffled):.2f} ± {np.std(shuffled) / 3:.2f}; chance is 0.50")


if __name__ == "__main__":
    main()
