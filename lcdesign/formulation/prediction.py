"""`lcdesign.color` and `lcdesign.mixture_predict`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import is_file, settled
from lcdesign.files.numbers import plain
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading, Table
from lcdesign.formulation import colour
from lcdesign.formulation.blends import Blends, blend_text, is_blend_value, read_blends
from lcdesign.formulation.models import process
from lcdesign.formulation.models.model import SHIPPED, MixtureModel
from lcdesign.formulation.models.region import INSIDE
from lcdesign.formulation.play import MEANING, Sweep, colour_play, in_words
from lcdesign.quantities import TEMPERATURE
from lcdesign.results import Estimate, Result, verb

ModelSource = str | Path | MixtureModel
_MOST_TOLD = 20
_ROOM_C = 19, 25  # the shipped blends were measured at 21 to 23 °C
_BLOCK = 8192  # blends at a time, so that every step stays in the processor's cache
_SPANS = [colour.span_name(low, high) for low in range(len(colour.NAMES)) for high in range(len(colour.NAMES))]
_COLOURS = list(dict.fromkeys([*_SPANS, colour.OUT_OF_RANGE, colour.UNKNOWN]))
_SPAN_CODES = np.array([_COLOURS.index(span) for span in _SPANS], dtype=np.int8)


@verb
def color(
    blends: Any,
    model: ModelSource | Sequence[ModelSource] = "default",
    *,
    angle: float = 0.0,
    at: Any = None,
    refractive_index: float = colour.REFRACTIVE_INDEX,
    strict: bool = False,
    **reading: Any,
) -> Result:
    """The colour that cholesteric blends reflect. Outside the measured region it is "unknown".

    Args:
        blends: A blend such as "20:25:55", a list of them, an array with a row for each, a file or a DataFrame.
        model: A saved model, or a shipped one by name. Several, or "all", give a row for each.
        angle: The viewing angle in air, in degrees from the normal.
        at: The process variables, as 25 or "temperature=25, cell=PET". A range such as "20-40" gives a row for each
            step, with the colour play.
        refractive_index: The mean index, for the pitch and the angle.
        strict: Fail at the first bad row.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.color("20:25:55")["color"].tolist()
        ['green']
    """
    factor = colour.oblique_factor(angle, refractive_index)
    if isinstance(model, str) and not is_file(model):
        model = (
            list(MixtureModel.load(SHIPPED).fits) if model.lower() == "all" else [m.strip() for m in model.split(",")]
        )
    sources = list(model) if isinstance(model, list | tuple) else [model]
    reader, frames = Reading(**reading), []
    first = MixtureModel.named(sources[0])  # type: ignore[arg-type]
    if sweep := Sweep.of(first, at):
        if len(sources) > 1:
            raise InputError("a range in `at` goes with one `model`")
        return _swept(first, blends, sweep, (factor, refractive_index), reader, strict)
    for source in sources:
        loaded = MixtureModel.named(source)  # type: ignore[arg-type]
        read, inputs = _inputs(loaded, blends, at, reader)
        columns, places = colour_columns(loaded, inputs, factor, refractive_index)
        label = loaded.chosen if isinstance(source, MixtureModel) else str(source)
        frames.append(_rows(loaded, read, ({"model": label} if len(sources) > 1 else {}) | columns, places))
    if len(frames) > 1:
        frames = [pd.concat([frame.reset_index(drop=True) for frame in frames]).sort_index(kind="stable")]
    return Result(frames, reader.notes(), rows="blends", strict=strict, keeps_index=len(sources) == 1)


@verb
def mixture_predict(blends: Any, model: ModelSource, *, at: Any = None, strict: bool = False, **reading: Any) -> Result:
    """A mixture model's response with its 90% interval. Outside the measured region `in_domain` is false.

    Args:
        blends: As for `color`, and so are `at` and `strict`.
        model: A saved model, or a shipped one by name.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.mixture_predict("20:25:55", "cubic")["in_domain"].tolist()
        [True]
    """
    loaded, reader = MixtureModel.named(model), Reading(**reading)
    read, inputs = _inputs(loaded, blends, at, reader)
    estimates, places = estimate(loaded, inputs, inside_only=False)
    columns: dict[str, Any] = process.decoded(loaded.variables, inputs[:, len(loaded.components) :])
    if loaded.fit.labels:
        columns[loaded.response] = _categories(estimates[0], loaded.fit.labels)
    else:
        columns |= Estimate(*estimates).rounded(loaded.digits).columns(loaded.response)
    return Result(
        [_rows(loaded, read, columns, places)], reader.notes(), rows="blends", strict=strict, keeps_index=True
    )


def estimate(model: MixtureModel, inputs: np.ndarray, inside_only: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Rows of values, lower and upper bounds; and each blend's place in the region."""
    estimates, places = np.full((3, len(inputs)), np.nan), np.empty(len(inputs), dtype=np.int8)
    for start in range(0, len(inputs), _BLOCK):
        block = inputs[start : start + _BLOCK]
        places[start : start + _BLOCK] = place = model.locate(block)
        rows = np.flatnonzero(place == INSIDE if inside_only else ~np.isnan(block).any(axis=1))
        for whole, part in zip(estimates, model.fit.estimate(block.take(rows, axis=0))):
            whole[start + rows] = part
    return estimates, places


def is_colour_model(model: MixtureModel) -> bool:
    return (
        {label.lower() for label in model.fit.labels} <= set(colour.CLASSES)
        if model.fit.labels
        else model.card["is_wavelength"]
    )


def colour_columns(
    model: MixtureModel, inputs: np.ndarray, factor: float = 1.0, refractive_index: float = colour.REFRACTIVE_INDEX
) -> tuple[dict[str, Any], np.ndarray]:
    if not is_colour_model(model):
        raise InputError(f"this model predicts {model.response}, not a wavelength in nm; use `mixture_predict()`")
    estimates, places = estimate(model, inputs)
    rows = np.flatnonzero(~np.isnan(estimates[0]))
    inside = estimates.take(rows, axis=1)
    names = np.full(len(inputs), _COLOURS.index(colour.UNKNOWN), dtype=np.int8)
    swatches, pitch = np.full(len(inputs), -1, dtype=np.int16), np.full(len(inputs), np.nan)
    codes, hexes = swatch_codes()
    if labels := [label.lower() for label in model.fit.labels]:
        if factor != 1:
            raise InputError("a class tree gives no wavelength, so it cannot follow the viewing angle")
        shown = np.array([colour.typical_nm(label) if label in colour.VISIBLE else 0 for label in labels])
        names[rows] = np.array([_COLOURS.index(label) for label in labels])[inside[0].astype(int)]
        swatches[rows] = codes[colour.whole_nm(shown)][inside[0].astype(int)]
        estimates[:] = np.nan
    else:
        pitch[rows] = (inside[0] / refractive_index).round(1)
        seen = (inside * factor).round(1)
        for whole, part in zip(estimates, seen):
            whole[rows] = part
        low, high = colour.band(np.fmin(seen[1], seen[0])), colour.band(np.fmax(seen[2], seen[0]))
        names[rows], swatches[rows] = _SPAN_CODES[low * len(colour.NAMES) + high], codes[colour.whole_nm(seen[0])]
    return {
        **Estimate(*estimates).columns("wavelength_nm"),
        "color": _categories(names, _COLOURS),
        "hex": _categories(swatches, hexes),
        "pitch_nm": pitch,
    }, places


@cache
def swatch_codes() -> tuple[np.ndarray, list[str]]:
    """For each whole nm, an index into the distinct hex colours; −1 where the eye sees nothing."""
    table = MixtureModel.load(SHIPPED).swatches
    assert table is not None
    index: dict[str, int] = {}
    visible = [index.setdefault(f"#{bytes(rgb).hex()}", len(index)) for rgb in table]
    return np.array([-1] * colour.EDGES_NM[0] + visible + [-1], dtype=np.int16), list(index)


def _categories(codes: np.ndarray, labels: Sequence[str]) -> pd.Categorical:
    codes = np.nan_to_num(codes, nan=-1).astype(int) if codes.dtype.kind == "f" else codes
    return pd.Categorical.from_codes(codes, labels, validate=False)


def _process_column(table: Table, variable: process.Variable) -> str | None:
    is_temperature = variable.is_temperature and table.chosen(variable.name) is None
    named = [column for column in table.columns if column not in table.roles and "temp" in column.lower()]
    return table.find(variable.name) or (table.find(TEMPERATURE, named) if is_temperature else None)


def _at_room_temperature(blends: Blends) -> Blends:
    """A row that states another temperature is as unknown to the shipped model as one with another component."""
    table = blends.table
    column = next(filter(process.is_set_temperature, table.columns), None) if table else None
    if not table or not column or column not in table.numeric_columns():
        return blends
    celsius = table.like(table.take(column, "the temperature"), TEMPERATURE.name)
    strangers = list(blends.strangers) or [""] * len(celsius)
    for row in np.flatnonzero((celsius < _ROOM_C[0]) | (celsius > _ROOM_C[1])):
        strangers[row] = strangers[row] or f"{plain(celsius[row])} °C"
    return replace(blends, strangers=strangers)


def _inputs(model: MixtureModel, source: Any, at: Any, reading: Reading) -> tuple[Blends, np.ndarray]:
    """The blends, and what the model reads of them. It reads nothing of one with a component that it does not know."""
    basis, read = model.card.get("basis", ""), {}
    blends = read_blends(settled(source, is_blend_value), model.components, reading, basis, model.host)
    for variable in model.variables:
        if blends.table and (column := _process_column(blends.table, variable)):
            if variable.name in process.stated(model.variables, at):
                raise InputError(
                    f"the table has the column {column!r}; leave out `at`, or set `use` {variable.name}=none"
                )
            read[variable.name] = values = variable.values_in(blends.table, column)
            fault = f"{column} is not {' or '.join(variable.levels) or 'a number'}"
            blends.faults.update({int(row): fault for row in np.flatnonzero(np.isnan(values))})
    if model.is_shipped:
        blends = _at_room_temperature(blends)
    unknown = np.array(list(map(bool, blends.strangers)))[:, None] if blends.strangers else None
    fractions = blends.fractions if unknown is None else np.where(unknown, np.nan, blends.fractions)
    return blends, model.inputs(fractions, at, read)


def _swept(
    model: MixtureModel, source: Any, sweep: Sweep, optics: tuple[float, float], reader: Reading, strict: bool
) -> Result:
    read, first = _inputs(model, source, sweep.first, reader)
    inputs, rows = sweep.over(first)
    columns, places = colour_columns(model, inputs, *optics)
    play = colour_play(model, first, optics[0]) if sweep.variable.is_temperature else {}
    settings = process.decoded(model.variables, inputs[:, len(model.components) :])
    table = _rows(model, read.take(rows), settings | columns | {name: own[rows] for name, own in play.items()}, places)
    names = list(map(blend_text, np.nan_to_num(read.fractions)))
    lead = [
        f"{name}: {in_words(play, row)}"
        for row, name in enumerate(names[:_MOST_TOLD])
        if play and row not in read.faults
    ]
    if play and np.isnan(list(play.values())).all():
        lead = ["On warming, the peak does not fall through red, green or blue within what was measured."]
    subject = (model, sweep, names, first, optics[0], lead)
    notes = [*reader.notes(), MEANING] if play else reader.notes()
    return Result([table], notes, "blends.colour_play", subject, lead=lead, rows="rows", strict=strict)


def _rows(model: MixtureModel, blends: Blends, columns: dict[str, Any], places: np.ndarray) -> pd.DataFrame:
    strangers = {row: f"the model does not know {name}" for row, name in enumerate(blends.strangers) if name}
    reasons = [
        "",
        "outside the measured region",
        f"the nearest measured blend showed no {'colour' if is_colour_model(model) else model.response}",
        f"{' or '.join(one.name for one in model.variables if not one.levels)} is outside its measured range",
        "beyond the measured wavelengths, where no colour was seen",
        *dict.fromkeys([*blends.faults.values(), *strangers.values()]),
    ]
    code_of = {reason: code for code, reason in enumerate(reasons)}
    codes, is_bad = places.astype(np.int32), np.zeros(len(places), dtype=np.int8)
    codes[list(strangers)] = [code_of[reason] for reason in strangers.values()]
    codes[list(blends.faults)], is_bad[list(blends.faults)] = [code_of[f] for f in blends.faults.values()], 1
    percentages = blends.fractions.T * 100
    frame = pd.DataFrame(
        dict(zip(model.components, percentages.round(4, out=percentages)))
        | columns
        | {
            "in_domain": places == INSIDE,
            "status": _categories(is_bad, ["ok", "error"]),
            "reason": _categories(codes, reasons),
        },
        copy=False,
    )
    return frame if blends.given is None else beside_input(blends.given, frame)
