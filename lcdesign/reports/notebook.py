"""In Jupyter, our tables show their structures, swatches and plot. They stay plain DataFrames."""

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.records import rows_of
from lcdesign.reports import save
from lcdesign.reports.pages import TEMPLATES, data_address
from lcdesign.reports.scripts import result_of
from lcdesign.results import MOLECULES, VERB, Result, origin_of

_MOST_ROWS, _AT_EACH_END, _MOST_COLUMNS = 25, 5, 60
_SIZE = (300, 100)
_STRUCTURES = ("canonical_smiles", "smiles")


@cache
def show_in(shell: Any) -> None:
    """Other DataFrames are shown as they were."""
    html = shell.display_formatter.formatters["text/html"]
    html.for_type(pd.DataFrame, partial(_any_table, html.for_type(pd.DataFrame) or (lambda one: one._repr_html_())))


def _any_table(otherwise: Callable[[pd.DataFrame], str], table: pd.DataFrame) -> str:
    is_whole = bool(origin_of(table))
    if VERB not in table.attrs or not (is_whole or {*_STRUCTURES, "hex"}.intersection(table.columns)):
        return otherwise(table)
    return _shown(table, result_of(table) if is_whole else None, table.attrs["notes"] if is_whole else [])


def model_html(model: Any) -> str:
    summary = model.summary()
    return _shown(next(iter(summary.tables), pd.DataFrame()), summary, [*summary.lead, *summary.notes])


def _shown(table: pd.DataFrame, result: Result | None, notes: list[str]) -> str:
    is_cut = len(table) > _MOST_ROWS
    part = pd.concat([table.head(_AT_EACH_END), table.tail(_AT_EACH_END)]) if is_cut else table
    cells = rows_of(part.iloc[:, :_MOST_COLUMNS])
    drawn = [None] * len(part)
    if name := next((name for name in _STRUCTURES if list(part.columns).count(name) == 1), None):
        drawn = list(map(_structure, part[name]))
    elif list(part.columns).count("hex") == 1:
        drawn = [text if re.fullmatch("#[0-9a-f]{6}", str(text)) else None for text in part["hex"]]
    return TEMPLATES.get_template("notebook.html").render(
        picture=result and _picture(result),
        notes=notes,
        columns=part.columns[:_MOST_COLUMNS],
        rows=zip(part.index, drawn, cells, rows_of(part.filter(regex="^(reason|caveats)$"))),
        has_drawings=any(drawn),
        gap=_AT_EACH_END if is_cut else None,
        shape=table.shape,
    )


def _structure(smiles: Any) -> Any:
    from lcdesign.molecules.standard import Molecule, standardise
    from lcdesign.reports.molecules.structures import drawing, laid_out

    if isinstance(molecule := standardise(smiles), Molecule):
        return data_address(drawing(laid_out(molecule.smiles), _SIZE, "png"), "png")
    return None


def _picture(result: Result) -> str | None:
    """None where the result has none, or is too large for one."""
    if result.report in ("", MOLECULES):
        return None
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        save(result, path := Path(folder, "picture.png"))
        return data_address(path.read_bytes(), "png")
    return None
