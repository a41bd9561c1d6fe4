"""Write the simulated examples in `data/`. None of their numbers is a measurement."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated_textures import write_run

DATA = Path(__file__).parent.parent / "data"
# Invented cores, each with a made-up clearing and melting point for its middle homologue.
_CORES = {
    "{}c1ccc(-c2ccc(C#N)cn2)cc1": (55, 40), "{}Oc1ccc(-c2ccc(C#N)cn2)cc1": (90, 60),
    "{}c1ccc(C#Cc2ccc(C#N)cc2)cc1": (75, 65), "{}Oc1ccc(C#Cc2ccc(C#N)cc2)cc1": (105, 80),
    "{}c1ccc(-c2ccc(F)cn2)cc1": (-20, 35), "{}c1ccc(C#Cc2ccc(F)cc2)cc1C": (-30, 45),
    "{}Oc1ccc(C(=O)Oc2ccc(F)cc2)cc1Cl": (0, 60), "{}Oc1ccc(C(=O)Oc2ccc(C#Cc3ccccn3)cc2)cc1": (170, 110),
}  # fmt: skip


def compounds(rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for core, (clearing, melting) in _CORES.items():
        for n in range(4, 9):
            clears, melts = round(clearing + 2 * (n - 6) + rng.normal(0, 1.5)), round(melting + rng.normal(0, 3))
            rows.append(
                {
                    "smiles": core.format("C" * n),
                    "phases": f"Cr {melts} N {clears} I" if clears > melts else f"Cr {melts} I",
                }
            )
    return pd.DataFrame(rows)


def wavelength(blends: np.ndarray) -> np.ndarray:
    """Twisting powers add, so 1/λ is linear in the blend."""
    return 1 / (blends / 100 @ [1 / 420, 1 / 900, 1 / 520])


def formulations(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    blends = np.array([(a, b, 100 - a - b) for a in range(10, 90, 20) for b in range(10, 100 - a, 20)])
    clearing = blends @ [0.45, 0.85, 0.6] + rng.normal(0, 0.3, len(blends))
    doped = np.array([(2, 0), (2.5, 0), (3, 0), (4, 0), (0, 18), (0, 22), (0, 28), (4, 8), (5, 14)])
    seen = 1.6e5 / np.abs(doped @ [105, -11]) * rng.normal(1, 0.005, len(doped))
    runs = np.array([(a, 100 - a - c, c, t) for a in (45, 55, 65) for c in (5, 15) for t in range(20, 39, 2)])
    above = runs[:, 3] - runs[:, :3] @ [0.05, 0.5, 0.35]
    play = 390 * (1 + (1.5 / above.clip(1e-6)) ** 0.8) + rng.normal(0, 1.5, len(runs))
    return {
        "clearing": pd.DataFrame(blends, columns=list("ABC")).assign(clearing_c=clearing.round(1)),
        "dopants": pd.DataFrame(doped, columns=["D1 (wt%)", "D2 (wt%)"]).assign(wavelength_nm=seen.round(1)),
        "colour-play": pd.DataFrame(runs, columns=[*"ABC", "temperature"]).assign(
            wavelength_nm=[f"{nm:.1f}" if nm < 800 else "no peak" for nm in play]
        ),
    }


def main() -> None:
    rng = np.random.default_rng(0)
    compounds(rng).to_csv(DATA / "simulated-compounds.csv", index=False, lineterminator="\n")
    blends = np.array([(a, b, 100 - a - b) for a in range(10, 90, 20) for b in range(10, 100 - a, 20)] * 2)
    table = pd.DataFrame(blends, columns=list("ABC")).assign(
        wavelength_nm=(wavelength(blends) + rng.normal(0, 2, len(blends))).round(1)
    )
    table.to_csv(DATA / "simulated-blends.csv", index=False, lineterminator="\n")
    nm = np.arange(400, 801, 2)
    spectra = {
        "-".join(map(str, blend)): (4 + 35 * np.exp(-(((nm - peak) / 15) ** 2)) + rng.normal(0, 0.4, len(nm))).round(1)
        for blend, peak in zip(blends[:10], wavelength(blends))
    }
    pd.DataFrame({"nm": nm} | spectra).to_csv(DATA / "simulated-spectra.csv", index=False, lineterminator="\n")
    for name, table in formulations(np.random.default_rng(1)).items():
        table.to_csv(DATA / f"simulated-{name}.csv", index=False, lineterminator="\n")
    runs = []
    for run, (smectic, clearing) in enumerate([(33.5, 40.5), (34.5, 41.5), (32.5, 39.5)], 1):
        folder = DATA / "simulated-textures" / f"run{run}"
        write_run(folder, np.arange(27.0, 47), clearing, smectic, suffix="jpg", size=64, fan_share=0.7, seed=run)
        runs.append({"file": folder.name, "sequence": f"SmA {smectic} N {clearing} Iso"})
    pd.DataFrame(runs).to_csv(DATA / "simulated-textures" / "runs.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
