from typing import TYPE_CHECKING, Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import Destination, watched
from lcdesign.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

EXAMPLE = options.example("color 20:25:55", "color --target green --grams 5")
SETTINGS = options.NEGATIVE_ARGUMENTS


def run(
    blends: options.Blends = None,
    target: Annotated[str | None, typer.Option(help="Find recipes for this wavelength in nm, or colour name.")] = None,
    model: Annotated[
        str, typer.Option(help="A saved model, or a shipped one such as cubic, tree or network; several, or all.")
    ] = "default",
    angle: options.Angle = 0.0,
    refractive_index: Annotated[float, typer.Option(help="Mean index, for the pitch and the angle.")] = 1.5,
    at: options.At = None,
    bounds: options.Bounds = None,
    grams: options.Grams = None,
    top: options.Top = None,
    output: options.Output = None,
    format: options.Format = None,
    strict: options.Strict = False,
) -> None:
    """The colour of a cholesteric blend (COC:CC:CP by mass), or recipes for a colour."""
    destination = Destination(output, format, [*(blends or ()), *model.split(",")])
    if target is None:
        from lcdesign.formulation.prediction import color

        if bounds or grams is not None or top is not None:
            raise InputError("--bounds, --grams and --top go with --target")
        table = color(options.blend_source(blends), model, angle=angle, at=at, refractive_index=refractive_index)
        destination.send(watched([table], "blends", strict), without_repeats)
        return
    from lcdesign.formulation.recipes import color_target

    if blends:
        raise InputError("give either blends or --target, not both")
    recipes = color_target(
        target,
        model,
        bounds=bounds,
        grams=grams,
        top=3 if top is None else top,
        angle=angle,
        at=at,
        refractive_index=refractive_index,
    )
    note = "weighing_shift_nm is how far the peak moves if each component is off by 0.2% of the batch."
    destination.send(recipes, lambda table: table.drop(columns=["blend", "in_domain"]), notes=[note])


def without_repeats(table: "pd.DataFrame") -> "pd.DataFrame":
    """The terminal shows the blend as it was used, not also as it was typed."""
    return table.loc[:, [name != "blend" and not str(name).startswith("input_") for name in table.columns]]
