"""Each frame with the class of each of its tiles. Mixed frames come first."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from lcdesign.errors import InputError
from lcdesign.reports import look
from lcdesign.reports.images.thumbnails import shown
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures import mixed
from lcdesign.textures.frames import frame_at
from lcdesign.textures.model import TextureModel

_MOST_DRAWN, _ACROSS = 12, 3


def write(frames: Iterable[pd.DataFrame], path: Path, model: TextureModel, um_per_pixel: float | None) -> None:
    if not model.labels:
        raise InputError("a map of tiles needs a model of classes")
    table = pd.concat(frames)
    good = table[table["status"] == "ok"]
    some_mixed = _spread_out(good[good["mixed"]], max(_MOST_DRAWN // 2, _MOST_DRAWN - (~good["mixed"]).sum()))
    chosen = pd.concat([some_mixed, _spread_out(good[~good["mixed"]], _MOST_DRAWN - len(some_mixed))])
    across = min(len(chosen), _ACROSS)
    down, size = -(-len(chosen) // across), 7 if across == 1 else 3.8
    with look.figure(size * across, 0.9 * size * down) as figure:
        panels = figure.subplots(down, across, squeeze=False).ravel()
        for axes in panels:
            axes.set_axis_off()
        for axes, (file, index) in zip(panels, zip(chosen["file"], chosen["frame"])):
            frame = frame_at(Path(file), index)
            _draw(axes, model, mixed.see(model, frame.pixels(), um_per_pixel), frame.caption)
    key = f"{len(chosen)} of {len(table)} frames are drawn. Each tile has its likeliest class, with its probability."
    write_report(path, "Phases in each frame", [Section(lines=[key], figure=figure), Section(table=table[:1000])])


def _spread_out(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.unique(np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int))]


def _draw(axes: Any, model: TextureModel, seen: mixed.Seen, name: str) -> None:
    tiles = seen.tiles
    assert tiles is not None
    height, width = tiles.picture.shape[:2]
    axes.imshow(shown(tiles.picture, 500), extent=(0, width, height, 0))
    for (row, column), code in np.ndenumerate(tiles.classes):
        shade, (left, top) = look.PALETTE[code % len(look.PALETTE)], np.array([column, row]) * tiles.side
        inset = 0.02 * tiles.side
        axes.add_patch(
            Rectangle((left + inset, top + inset), *[tiles.side - 2 * inset] * 2, fill=False, ec=shade, lw=1.5)
        )
        if tiles.classes.size <= 40:
            label = f"{model.labels[code][:9]}\n{tiles.chances[row, column]:.2f}"
            axes.text(
                left + 3 * inset,
                top + 3 * inset,
                label,
                fontsize=6.5,
                va="top",
                bbox={"fc": "white", "ec": "none", "pad": 1, "alpha": 0.8},
            )
    called = mixed.in_words(mixed.phases_in(model, seen)) or model.labels[int(seen.values.argmax())]
    axes.set_title(f"{name[-36:]}\n{called}", fontsize=9)
