"""Texture models on real frames with videos held out, and transitions in real and simulated runs."""

import argparse
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import lcdesign
from benchmarks import markdown
from benchmarks.simulated_textures import write_run
from benchmarks.simulated_videos import DISTURBANCES, TRANSITIONS, Video
from lcdesign.learn.validation import grouped_splits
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


def videos(folder: Path) -> list[dict]:
    """A run is right if it has the right count of transitions, each with its middle within the true span."""
    table = []
    for story in (*TRANSITIONS, *DISTURBANCES):
        right = named = 0
        for seed in range(4000, 4030):  # none of these served to set the thresholds
            video = Video(story, seed)
            events = lcdesign.texture_transitions(video.write(folder / "video"), table="events")
            shutil.rmtree(folder / "video")
            found, spans = events[events["order"] != ""], video.transitions
            is_right = len(found) == len(spans) and found["temperature"].between(spans[:, 0] - 1, spans[:, 1] + 1).all()
            order = "second" if story == "continuous" else "first"
            right += is_right
            named += is_right and ((found["order"] == order).all() if len(spans) else story in set(events["kind"]))
        table.append(
            {
                "Story": story,
                "Right, of 30": right,
                "And its order or cause too": "" if story in ("nothing", "coarsening") else named,
            }
        )
    return table


def real_runs(*folders: Path) -> list[dict]:
    table = []
    for run in sorted(run for folder in folders for run in folder.iterdir()):
        first = min(int(re.sub(r"\D", "", path.stem)) for path in run.glob("*.jpg"))
        found = lcdesign.texture_transitions(run, start=first, rate=1)
        spans = (f"{row.temperature:.0f} ({row.onset:.0f} to {row.end:.0f})" for row in found.itertuples())
        table.append({"Run": run.name, "Transitions at frame": "; ".join(spans) or "none"})
    return table


def mesophases(folder: Path) -> list[dict]:
    """Each model, with its tuning and calibration, is fitted without the videos that it is scored on."""
    paths, table = sorted(folder.rglob("*.jpg")), []
    files = pd.DataFrame({"file": str(p), "label": p.parts[-3], "group": p.parts[-2]} for p in paths)
    models = {"Default": {}, "Boosted trees on whole frames": {"features": "multiscale"}}
    models |= {name: options for name, options in MODELS.items() if name.startswith("k-NN")}
    models |= {f"CNN, {kind}": {"method": kind, "network": replace(NETWORK, size=64, epochs=30)} for kind in KINDS}
    for name, options in models.items():
        called = []
        for seed in (11,) if name.startswith("CNN") else (11, 12, 13):
            for train, test in grouped_splits(files["group"].to_numpy(str), 5, seed, files["label"].to_numpy(str)):
                model = lcdesign.texture_train(files.iloc[train], **options)
                own = (
                    lcdesign.texture_predict(list(files["file"][test]), model)
                    .set_index("file")
                    .loc[files["file"][test]]
                )
                truth = files["label"].to_numpy()[test]
                called.append(
                    pd.DataFrame(
                        {"truth": truth, "right": own["label"] == truth, "p": own.filter(regex="^p_").max(axis=1)}
                    )
                )
        scores = pd.concat(called)
        row = {"Model": name, "Right": scores["right"].mean(), **scores.groupby("truth")["right"].mean()}
        row |= {"Mean p": scores["p"].mean(), "Highest p of a wrong answer": scores["p"][~scores["right"]].max()}
        table.append({column: value if column == "Model" else f"{value:.0%}" for column, value in row.items()})
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with microwells.zip, mesophase-frames.zip and mesophase-runs.zip")
    parser.add_argument(
        "parts", nargs="*", help="any of runs, simulated, videos, mesophases and microwells; all by default"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for archive in arguments.folder.glob("*.zip"):
            shutil.unpack_archive(archive, scratch / archive.stem)
        parts = {
            "runs": lambda: real_runs(scratch / "mesophase-runs", scratch / "microwells" / "sequences"),
            "simulated": lambda: simulated(scratch),
            "videos": lambda: videos(scratch),
            "mesophases": lambda: mesophases(scratch / "mesophase-frames"),
            "microwells": lambda: microwells(scratch / "microwells" / "labelled"),
        }
        for part in arguments.parts or parts:
            print(markdown(parts[part]()), flush=True)


if __name__ == "__main__":
    main()
