from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.errors import InputError

EXAMPLE = options.example("color 20:25:55", "color --target green --grams 5")
SETTINGS = options.NEGATIVE_ARGUMENTS


@options.command
def run(
    blends: options.Blends = None,
    target: Annotated[
        str | None, typer.Option(help="Find recipes for this wavelength (nm by default), colour name or hex colour.")
    ] = None,
    red_start: Annotated[
        str | None, typer.Option(help="Find recipes whose colour play starts at this temperature.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="A saved model, or a shipped one such as cubic, tree or network; several, or all.")
    ] = "default",
    angle: options.Angle = 0.0,
    refractive_index: Annotated[float, typer.Option(help="Mean index, for the pitch and the angle.")] = 1.5,
    at: options.At = None,
    bounds: options.Bounds = None,
    grams: options.Grams = None,
    top: options.Top = None,
    strict: options.Strict = False,
    *,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """The colour of a cholesteric blend (COC:CC:CP by mass), or recipes for a colour."""
    seen = {"angle": angle, "at": at, "refractive_index": refractive_index}
    if target is None and red_start is None:
        if bounds or grams is not None or top is not None:
            raise InputError("--bounds, --grams and --top go with --target or --red-start")
        result = lcdesign.color.result(options.blend_source(blends), model, **seen, strict=strict, **reading)
        if to.report and not result.report:
            raise InputError("--report draws the colour play, so it goes with a range such as --at 20-40")
        return to.show(result, views.colour_play if result.lead else views.blends)
    if blends or strict or to.report or any(reading.values()):
        raise InputError("give either blends, with --report and the options for reading them, or --target")
    result = lcdesign.color_target.result(
        target, model, red_start=red_start, bounds=bounds, grams=grams, top=3 if top is None else top, **seen
    )
    to.show(result, lambda table: table.drop(columns=["blend", "in_domain"]))
