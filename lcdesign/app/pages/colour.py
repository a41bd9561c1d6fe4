"""The Colour page: the map, the blend under the point, and recipes."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form
from lcdesign.app.pages import listings
from lcdesign.app.pages.molecule import records
from lcdesign.app.rendering import render, report
from lcdesign.app.workspace import Store
from lcdesign.errors import InputError
from lcdesign.files.inputs import Written
from lcdesign.files.numbers import plain
from lcdesign.formulation.blends import blend_text
from lcdesign.formulation.bounds import rounded
from lcdesign.formulation.models import process
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.prediction import is_colour_model
from lcdesign.formulation.recipes import recipe_columns
from lcdesign.formulation.ternary import Plane
from lcdesign.reports.pages import data_address

_FIRST_BLEND = "20:25:55"


def model_file(store: Store) -> Path:
    return next(store.files.glob("*.lcd"))


@lru_cache(maxsize=4)
def _loaded(store: Store | None) -> MixtureModel:
    return MixtureModel.load(model_file(store)) if store else MixtureModel.named("default")


class _System:
    """The model in use, and the settings that go with it."""

    def __init__(self, form: Form) -> None:
        store = form.stores.get("model")
        self.model = model = _loaded(store)
        self.is_colour = is_colour_model(model)
        self.has_angle = self.is_colour and not model.fit.labels
        self.options: dict[str, Any] = {"model": Path(model_file(store).name)} if store else {}
        self.settings = {one.name: form.text(f"at{place}") for place, one in enumerate(model.variables)}
        if self.has_angle and (angle := form.number("angle")):
            self.options["angle"] = angle

    def call(self, verb: str, subject: Any = None, **options: Any) -> Call:
        written = [f"{name}={value}" for name, value in self.settings.items()]
        at = (
            {"at": Written(", ".join(written) if written[1:] else next(iter(self.settings.values())))}
            if written
            else {}
        )
        return Call(verb, subject, options | self.options | at)

    def at_blend(self, form: Form) -> tuple[Call, dict[str, Any]]:
        if not (text := form.text("blend")):
            raise InputError(f"give a blend of {':'.join(self.model.components)}, or point at the map")
        call = self.call("color" if self.is_colour else "mixture_predict", text)
        return call, records(table_of(call.result(model=self.model)))[0]


def _fine_step(span: float) -> float:
    return 10 ** math.floor(math.log10(span / 50))


def controls(form: Form) -> dict[str, Any]:
    system = _System(form)
    model = system.model
    plane = Plane.of(model.components, {}, np.r_[model.region.measured, model.region.blank])
    step = float(f"{100 * plane.side / plane.steps / 2:.2g}")
    centre = rounded(model.region.measured.mean(axis=0, keepdims=True), round(100 / step))[0]
    usual = process.decoded(model.variables, np.array([model.card.get("usual_setting", model.usual_setting)]))
    return {
        "html": render(
            "colour/controls.html", system=system, plane=plane, step=step, usual=usual, fine_step=_fine_step
        ),
        "name": system.options["model"].name if "model" in system.options else None,
        "components": model.components,
        "lowest": (100 * plane.lowest).round(6).tolist(),
        "step": step,
        "blend": blend_text(centre) if "model" in system.options else _FIRST_BLEND,
        "is_colour": system.is_colour,
        "has_masses": model.card.get("basis", "") in ("", "wt%"),
        "has_angle": system.has_angle,
        "has_play": system.has_angle and any(one.is_temperature for one in model.variables),
    }


def blend(form: Form) -> dict[str, Any]:
    system = _System(form)
    (call, row), names = system.at_blend(form), system.model.components
    shares, masses = [row[name] for name in names], {}
    if (grams := form.mass("grams")) is not None:
        columns = recipe_columns(system.model, np.array([shares]) / 100, grams)
        masses = {name: columns[f"{name}_g"][0] for name in names}
    html = render("colour/blend.html", row=row, system=system, masses=masses)
    return {"html": html, "shares": shares, "command": render("colour/command.html", command=call.command)}


def ternary_map(form: Form) -> str:
    from lcdesign.reports import look
    from lcdesign.reports.blends import curves, ternary_map

    system = _System(form)
    names = system.model.components
    held = {name: system.at_blend(form)[1][name] for name in names[3:]}
    call = system.call("mixture_map", **{"fix": ",".join(f"{n}={plain(x)}" for n, x in held.items())} if held else {})
    result = call.result(model=system.model, **{"fix": held} if held else {})
    form.store.keep(listings.Kept("map", call, result))
    ternary = result.subject[0]
    is_line = len(ternary.plane.free) == 2
    figure = curves.draw_curve(ternary) if is_line else ternary_map.draw_map(ternary, False)[0]
    picture = data_address(look.rendered(figure, "png", dpi=150), "png")
    corners = ternary.plane.corners
    places = [
        curves.figure_position(figure, ternary.plane, one) if is_line else ternary_map.figure_position(figure, one)
        for one in corners
    ]
    geometry = {"places": np.array(places).tolist(), "corners": corners.tolist()}
    command = call.with_options(output=Path("map.png")).command
    return render("colour/map.html", job=form.store.id, picture=picture, geometry=geometry, command=command)


def recipes(form: Form) -> str:
    system = _System(form)
    if not (wanted := form.options(form.text, "target", "red_start")):
        raise InputError("pick a colour, or type its name or wavelength")
    options = form.options(form.items, "bounds") | form.options(form.mass, "grams")
    call = system.call("color_target", **wanted, **options)
    result = call.result(model=system.model)
    form.store.keep(listings.Kept("recipes", call, result))
    rows, names = records(table_of(result)), system.model.components
    return render(
        "colour/recipes.html", job=form.store.id, rows=rows, names=names, notes=result.notes, command=call.command
    )


def play(form: Form) -> str:
    """The colours of the blend as it warms, over all the temperatures that were measured."""
    from lcdesign.reports.blends.colour_play import section_of

    system = _System(form)
    stage = next(one for one in system.model.variables if one.is_temperature)
    system.settings[stage.name] = Written(f"{plain(stage.low)} to {plain(stage.high)}")
    call = system.call("color", form.text("blend") or Written(""))
    result = call.result(model=system.model)
    form.store.keep(listings.Kept("colour-play", call, result))
    sections = report([section_of(*result.subject)])
    return render("colour/play.html", job=form.store.id, sections=sections, command=call.command)
