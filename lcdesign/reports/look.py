"""One look for every figure, in the Okabe–Ito colours that colour-blind readers can tell apart."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from lcdesign.files.atomic import replacing
from lcdesign.files.controls import without_controls

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW = PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#f0e442",
)  # fmt: skip
INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
MARKERS = "osD^vPX"
_STYLE = {
    "axes.prop_cycle": mpl.cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.cmap": "cividis",
    "svg.hashsalt": "lcdesign",  # the same figure gives the same bytes
    "text.parse_math": False,  # a $ in a user's name is a $
}
_STYLE_IN_USE = threading.RLock()  # matplotlib has one style and one set of fonts for all threads


@contextmanager
def figure(width: float, height: float, layout: str | None = "constrained") -> Iterator[Figure]:
    with _STYLE_IN_USE, mpl.rc_context(_STYLE):
        yield Figure((width, height), layout=layout)


def _remove_controls(drawing: Figure) -> None:
    for axis in drawing.findobj(Axis):  # tick labels are written anew at each drawing
        labels = [label.get_text() for label in axis.get_majorticklabels()]
        if (plain := list(map(without_controls, labels))) != labels:
            axis.set_ticks(axis.get_majorticklocs(), plain)
    for text in drawing.findobj(Text):
        text.set_text(without_controls(text.get_text()))


def rendered(drawing: Figure, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    with _STYLE_IN_USE, mpl.rc_context(_STYLE):
        _remove_controls(drawing)
        drawing.savefig(
            buffer, format=kind, metadata={"Date": None} if kind == "svg" else None, **{"dpi": 200} | options
        )
    return buffer.getvalue()


def save(drawing: Figure, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(rendered(drawing, path.suffix.lower().lstrip(".")))
