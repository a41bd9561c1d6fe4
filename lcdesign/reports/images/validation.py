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
        panels = figure.subplots(1, 3 if model.labels else 2)
        first, second = panels[-2:]
        if model.labels:
            _confusion(panels[0], model)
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
                _with_bands(axes, pd.DataFrame(card[curve]), key, bool(model.labels))
                axes.axhline(dummy, color=look.GREY, ls="--", label="dummy")
                axes.set(xlabel=label, ylabel=measure, title="Nearest neighbours" if key == "k" else "This model")
            second.legend()
    sections = [Section("With whole groups held out", card["notes"], figure, model.report)]
    if model.labels:
        sections.append(Section("Each class", table=model.recall))
    write_report(path, "Texture model", sections)


def _with_bands(axes: Any, points: pd.DataFrame, key: str, as_accuracy: bool) -> None:
    """Each band is a standard deviation over the folds."""
    for name, label, marker in (("training_error", "training", "o"), ("error", "held out", "^")):
        if name in points:
            values, spread = 1 - points[name] if as_accuracy else points[name], points.get(f"{name}_sd", 0)
            (line,) = axes.plot(points[key], values, marker=marker, label=label)
            axes.fill_between(points[key], values - spread, values + spread, color=line.get_color(), alpha=0.2, lw=0)


def _confusion(axes: Any, model: TextureModel) -> None:
    counts, spreads = model.confusion.to_numpy(), model.card.get("confusion_sd")
    shares = model.card.get("confusion_mean", counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for place, share in np.ndenumerate(shares):
        text = counts[place] if spreads is None else f"{share:.2f}\n± {spreads[place]:.2f}"
        axes.text(*place[::-1], text, ha="center", va="center", color="white" if share > 0.5 else look.INK, fontsize=8)
    axes.set_xticks(range(len(counts)), model.labels, rotation=30, ha="right")
    axes.set_yticks(range(len(counts)), model.labels)
    axes.set(
        xlabel="called", ylabel="true", title="Held-out frames" if spreads is None else "Test tiles, over the runs"
    )
