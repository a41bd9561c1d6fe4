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
    runs = []
    for run, (smectic, clearing) in enumerate([(33.5, 40.5), (34.5, 41.5), (32.5, 39.5)], 1):
        folder = DATA / "simulated-textures" / f"run{run}"
        write_run(folder, np.arange(27.0, 47), clearing, smectic, suffix="jpg", size=64, fan_share=0.7, seed=run)
        runs.append({"file": folder.name, "sequence": f"SmA {smectic} N {clearing} Iso"})
    pd.DataFrame(runs).to_csv(DATA / "simulated-textures" / "runs.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
