"""The bar that shows where a molecule is a crystal, a mesophase and a liquid."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from lcdesign.app.rendering import Axis
from lcdesign.quantities import CLEARING, MELTING

_NAMES = [
    pattern.format(one.name) for one in (MELTING, CLEARING) for pattern in ("{}_lo", "{}_hi", "{}", "measured_{}")
]
_STEP, _MARGIN = 50, 10  # in coarse steps, so that it seldom moves under an edit


def axis_for(rows: Iterable[Mapping[str, Any]]) -> Axis:
    """It always holds room temperature."""
    known = [20, 80, *(value for row in rows for name in _NAMES if (value := row.get(name)) is not None)]
    return Axis(_STEP * math.floor((min(known) - _MARGIN) / _STEP), _STEP * math.ceil((max(known) + _MARGIN) / _STEP))
