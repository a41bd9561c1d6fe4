"""The validation of a texture model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.reports import look
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.model import TextureModel


def write(_: object, path: Path, model: TextureModel) -> None:
    card, measure = model.card, "accuracy" if model.labels else "MAE"
    with look.figure(11, 3.7) as figure:
        *confusion, first, second = figure.subplots(1, 3 if model.labels else 2)
        for axes in confusion:
            _confusion(axes, model.confusion)
        if "learning_curves" in card:
            for axes, name in ((first, "accuracy"), (second, "loss")):
                for curve in map(pd.DataFrame, card["learning_curves"]):
                    axes.plot(curve["epoch"], curve[name], color=look.BLUE)
                    axes.plot(curve["epoch"], curve[f"validation_{name}"], color=look.ORANGE, ls="--")
                axes.set(
                    xlabel="epoch", ylabel=name, title="Learning curves", visible=bool(model.labels) or name == "loss"
                )
            second.legend(["training", "validation"])
        else:
            dummy = model.report.iloc[-1][f"dummy_{measure.lower()}"]
            for axes, curve, key, label in (
                (first, "by_k", "k", "neighbours, k"),
                (second, "by_size", "share", "share of training tiles"),
            ):
                points = pd.DataFrame(card[curve])
                axes.plot(points[key], 1 - points["error"] if model.labels else points["error"], "o-", label="held out")
                axes.axhline(dummy, color=look.GREY, ls="--", label="dummy")
                axes.set(xlabel=label, ylabel=measure, title="Nearest neighbours" if key == "k" else "This model")
            second.legend()
    write_report(path, "Texture model", [Section("With whole groups held out", card["notes"], figure, model.report)])


def _confusion(axes: Any, counts: pd.DataFrame) -> None:
    shares = counts.to_numpy() / np.maximum(counts.to_numpy().sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        axes.text(
            column, row, counts.iat[row, column], ha="center", va="center", color="white" if share > 0.5 else look.INK
        )
    axes.set_xticks(range(len(counts)), counts.columns)
    axes.set_yticks(range(len(counts)), counts.index)
    axes.set(xlabel="called", ylabel="true", title="Held-out frames")
