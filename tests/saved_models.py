"""One small model of each kind. Run this once for each new format, to fill `tests/models/<format>`."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lcdesign
from lcdesign.files.modelfile import FORMAT_VERSION
from lcdesign.textures.cnn import CnnTraining
from lcdesign.textures.examples import Labelling

FOLDER = Path(__file__).parent / "models"
DATA = Path(__file__).parent.parent / "data"
ONE = lcdesign.Workers(1)


def _molecules(method, select=None):
    frame = pd.read_csv(DATA / "simulated-compounds.csv")
    frame = frame.assign(lc=frame["phases"].str.contains("N"))
    if method in ("default", "cart", "mars"):
        return lcdesign.train(frame[::2], "phases", method=method, pool="mesogen2d", workers=ONE)
    return lcdesign.train(frame[::2], "lc", method=method, select=select, pool="mesogen2d,JGI9", workers=ONE)


def _textures(method, **options):
    return lcdesign.texture_train(DATA / "simulated-textures" / "runs.csv", method=method, workers=ONE, **options)


SMALL_NETWORK = CnnTraining([4], [4], size=32, epochs=2, runs=1)
FITS = {
    **{f"molecule-{method}": partial(_molecules, method) for method in ("default", "cart", "mars")},
    **{f"molecule-{m}": partial(_molecules, m, s) for m, s in (("sknn", "chi2"), ("cpnn", "pca"), ("pnn", "tree"))},
    **{
        f"mixture-{form}": partial(lcdesign.mixture_fit, DATA / "simulated-blends.csv", model=form)
        for form in ("log-quadratic", "tree", "class-tree", "network")
    },
    "texture-default": partial(_textures, "default"),
    "texture-knn": lambda: lcdesign.texture_train(
        DATA / "simulated-textures", method="knn", features="types", labelling=Labelling("temperature"), workers=ONE
    ),
    **{f"texture-{kind}": partial(_textures, kind, network=SMALL_NETWORK) for kind in ("sequential", "inception")},
}


def predictions(name, model):
    if name.startswith("molecule"):
        table = lcdesign.screen(DATA / "candidates.csv", model)
    elif name.startswith("mixture"):
        table = lcdesign.color(["30:30:40", "50:20:30"], model)
    else:
        table = lcdesign.texture_predict(sorted((DATA / "simulated-textures" / "run1").iterdir())[::7], model)
    return table.select_dtypes(np.floating).filter(regex="^(?!measured)").to_numpy().ravel().tolist()


if __name__ == "__main__":
    folder = FOLDER / str(FORMAT_VERSION)
    folder.mkdir(parents=True)
    for name, fit in FITS.items():
        fit().save(folder / f"{name}.lcd")
    expected = {name: predictions(name, folder / f"{name}.lcd") for name in FITS}
    (folder / "expected.json").write_text(json.dumps(expected))
