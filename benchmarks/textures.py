"""Texture models on the real microwells with videos held out, and transitions in real and simulated runs."""

import argparse
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import lcdesign
from benchmarks import markdown
from benchmarks.simulated_textures import write_run
from lcdesign.textures.cnn import KINDS, CnnTraining

MODELS = {
    "k-NN, patterns": {"method": "knn"},
    "k-NN, edges": {"method": "knn", "features": "edges"},
    "k-NN, types": {"method": "knn", "features": "types"},
    "Default, grey": {},
    "Default, colour": {"colour": True},
}
# The frames are about 70 pixels wide, and the paper's rate would need hours on two cores.
NETWORK = CnnTraining(size=48, epochs=6, learning_rate=1e-3, runs=1)


def microwells(folder: Path) -> list[dict]:
    """A fold holds out one video of each class. Tuning k, and choosing a CNN's epoch, use the other videos only."""
    errors = {}
    for name, options in MODELS.items():
        errors[name] = 1 - lcdesign.texture_train(folder, **options).report.set_index("held_out")["accuracy"]
    files = pd.DataFrame(
        {"file": str(p), "label": p.parts[-3], "group": p.parts[-2]} for p in sorted(folder.rglob("*.jpg"))
    )
    for kind in KINDS:
        wrong = {}
        for video, unseen in files.groupby("group"):
            model = lcdesign.texture_train(files[files["group"] != video], method=kind, network=NETWORK)
            wrong[video] = lcdesign.texture_predict(list(unseen["file"]), model)["label"].to_numpy() != unseen["label"]
        errors[f"CNN, {kind}"] = pd.Series(
            {video: w.mean() for video, w in wrong.items()} | {"all": pd.concat(wrong).mean()}
        )
    return [{"Model": name} | {video: f"{error:.0%}" for video, error in row.items()} for name, row in errors.items()]


def simulated(folder: Path) -> list[dict]:
    table, ramp = [], np.arange(28, 43.1, 0.25)
    for transitions, wanted in (((70,), []), ((40.1,), [40.1]), ((40.1, 33.4), [33.4, 40.1])):
        right = 0
        for seed in range(2000, 2030):  # none of these served to set the thresholds
            run = write_run(
                folder / f"{len(wanted)}-{seed}", ramp, *transitions, noise=1 + seed % 4, lamp_drift=0.3, seed=seed
            )
            found = lcdesign.texture_transitions(run)["temperature"]
            right += len(found) == len(wanted) and bool((np.abs(found - wanted) <= 0.25).all())
        table.append(
            {"Simulated transitions": len(wanted), "Runs with the right count, each within a frame": f"{right} of 30"}
        )
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("microwells", type=Path, help="a zip of labelled/<class>/<video>/ and sequences/<name>/")
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(parser.parse_args().microwells) as archive:
        archive.extractall(scratch)
        print(markdown(simulated(Path(scratch))), flush=True)
        for run in sorted(Path(scratch, "sequences").iterdir()):
            first = min(int(path.stem) for path in run.glob("*.jpg"))
            found = lcdesign.texture_transitions(run, start=first, rate=1)["temperature"]
            print(run.name, "changes at frames", list(found.round()), flush=True)
        print(markdown(microwells(Path(scratch, "labelled"))))


if __name__ == "__main__":
    main()
