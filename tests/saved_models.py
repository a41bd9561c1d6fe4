"""One small model of each kind, on simulated labels. Run this once for each new format, to fill `tests/models`.

It adds the models that are missing and their predictions, and never rewrites a record.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lcdesign
from lcdesign.files.modelfile import FORMAT_VERSION

FOLDER = Path(__file__).parent / "models"
DATA = Path(__file__).parent.parent / "data"
ONE = lcdesign.Workers(1)
VARIED = (FOLDER / "molecules.smi").read_text().split()
FEW = [*VARIED[:2], *VARIED[3:9], *VARIED[40:200:20]]  # conformers are slow
BLENDS = [f"{a}:{b}:{100 - a - b}" for a in range(0, 101, 10) for b in range(0, 101 - a, 10)]


def _molecules(method, select=None):
    frame = pd.read_csv(DATA / "simulated-compounds.csv")
    frame = frame.assign(lc=frame["phases"].str.contains("N"))
    if method in ("default", "cart", "mars"):
        return lcdesign.train(frame[::2], "phases", method=method, pool="mesogen2d", workers=ONE)
    return lcdesign.train(frame[::2], "lc", method=method, select=select, pool="mesogen2d,JGI9", workers=ONE)


def _every_part():
    """All the shapes, presumed negatives and bent-cores of both classes, so that no part of a model goes unused."""
    known = lcdesign.descriptors(VARIED, "mesogen2d", workers=ONE)
    known = known[(known.index % 3 == 0) | (known["shape_bent-core"] == 1)]
    noise = np.random.default_rng(0).normal(size=(3, len(known)))
    score = known["order"] + 0.3 * noise[0]
    frame = pd.DataFrame(
        {
            "smiles": known["smiles"],
            "lc": np.where(score > score.groupby(known["shape_bent-core"]).transform("median"), "yes", "no"),
            "clearing_c": 120 + 60 * known["order"] + 8 * noise[1],
            "melting_c": 60 + 12 * known["core_rings"] + 15 * noise[2],
        }
    )
    heads = ("O", "N", "Cl", "OC(=O)", "N#C", "Oc1ccccc1", "C1CCNCC1", "c1ccncc1", "NS(=O)(=O)")
    presumed = pd.DataFrame({"smiles": [head + "C" * n for head in heads for n in range(3, 9)], "lc": "presumed"})
    return lcdesign.train(pd.concat([frame, presumed]), ["lc", "melting_c", "clearing_c"], workers=ONE)


def _from_conformers():
    known = lcdesign.descriptors(FEW, "mesogen3d", workers=ONE)
    frame = pd.DataFrame({"smiles": FEW, "y": known["bend_angle_deg"] + known["length_angstrom"]})
    return lcdesign.train(frame, "y", method="mars", select="pca", pool="mesogen3d", workers=ONE)


def _textures(method, **options):
    return lcdesign.texture_train(DATA / "simulated-textures" / "runs.csv", method=method, workers=ONE, **options)


SMALL_NETWORK = lcdesign.CnnTraining([4], [4], size=32, epochs=2, runs=1)
FITS = {
    **{f"molecule-{method}": partial(_molecules, method) for method in ("default", "cart", "mars")},
    **{f"molecule-{m}": partial(_molecules, m, s) for m, s in (("sknn", "chi2"), ("cpnn", "pca"), ("pnn", "tree"))},
    "molecule-every-part": _every_part,
    "molecule-mars-3d": _from_conformers,
    **{
        f"mixture-{form}": partial(lcdesign.mixture_fit, DATA / "simulated-blends.csv", model=form)
        for form in ("log-quadratic", "tree", "class-tree", "network")
    },
    "mixture-colour-play": partial(lcdesign.mixture_fit, DATA / "simulated-colour-play.csv"),
    "texture-default": partial(_textures, "default"),
    "texture-lit": partial(_textures, "default", features="lit"),
    "texture-knn": lambda: lcdesign.texture_train(
        DATA / "simulated-textures",
        method="knn",
        features="types",
        labelling=lcdesign.Labelling("temperature"),
        workers=ONE,
    ),
    **{f"texture-{kind}": partial(_textures, kind, network=SMALL_NETWORK) for kind in ("sequential", "inception")},
}


def predictions(name, model):
    if name.startswith("molecule"):
        table = lcdesign.screen(FEW if name.endswith("3d") else VARIED, model)
    elif name.startswith("mixture"):
        table = lcdesign.color(BLENDS, model, at=30 if name.endswith("play") else None)
    else:
        table = lcdesign.texture_predict(DATA / "simulated-textures" / "run1", model)
    return table.filter(regex="^(?!measured|neighbours|.*smiles|file|blend)")


if __name__ == "__main__":
    os.environ["LCDESIGN_CACHE"] = tempfile.mkdtemp()  # verdicts depend on which data are at hand
    folder = FOLDER / str(FORMAT_VERSION)
    folder.mkdir(exist_ok=True)
    for name, fit in FITS.items():
        path = folder / f"{name}.lcd"
        if not path.exists():
            fit().save(path)
        if not path.with_suffix(".csv").exists():
            predictions(name, path).to_csv(path.with_suffix(".csv"), index=False)
