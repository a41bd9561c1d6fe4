"""A DataFrame as a table. Its cells become text only where they are looked at."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.files.tables.heading import unique_names
from lcdesign.files.tables.table import Table, Typed


class _Cells(Sequence[str]):
    def __init__(self, values: pd.Series) -> None:
        self.values = values
        is_numeric = values.dtype.kind in "fiu" and values.dtype != np.float32  # as text, 0.1 stays 0.1
        self.floats = values.to_numpy(float, na_value=np.nan) if is_numeric else None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self[index : index + 1 or None][0]
        return list(map(Typed.text_of, self.values.iloc[index].to_numpy(dtype=object, na_value="")))

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 1000):
            yield from self[start : start + 1000]


def frame_table(frame: pd.DataFrame | pd.Series, origin: str = "the DataFrame") -> Table:
    """An index that carries names or a quantity counts as a column."""
    frame = frame.to_frame("value" if frame.name is None else frame.name) if isinstance(frame, pd.Series) else frame
    whole = frame
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iu":
        whole = frame.reset_index(names=[name or "index" for name in frame.index.names], allow_duplicates=True)
    written = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in whole.columns]
    columns, counts = unique_names(written), Counter(written)
    return Table(
        columns=columns,
        origin=origin,
        repeated={column: ("", name) for column, name in zip(columns, written) if counts[name] > 1},
        cells={column: _Cells(values) for column, (_, values) in zip(columns, whole.items())},
        row_numbers=range(1, len(frame) + 1),
        has_typed_cells=True,
        original=frame,
    )
