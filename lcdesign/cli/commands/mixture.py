from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.cli.output import Destination, extension
from lcdesign.errors import InputError
from lcdesign.files.inputs import listed
from lcdesign.reports import PICTURES, TABLES

if TYPE_CHECKING:  # the help starts without it
    import pandas as pd

app = typer.Typer(
    help="Mixture models on your own data: fit, predict, map, plan, optimize; dopants; spectra; eutectics.",
    epilog=options.example("mixture plan A B C"),
)
Model = Annotated[str, typer.Option(help="A saved model, or a shipped one such as default, cubic or tree.")]


def _model_or_table(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the model here; or, by extension, its table or report.")
    ] = None,
    report: options.Report = None,
    format: options.Format = None,
) -> Destination:
    if output and extension(output) in (*TABLES, *PICTURES):
        return Destination((), output, format, report)
    return Destination((), None, format, report, output)


@app.command(epilog=options.example("mixture fit data/simulated-blends.csv --response wavelength_nm -o blends.lcd"))
@options.command
def fit(
    file: Annotated[Path, typer.Argument(help="A table with a column for each component, and the response.")],
    response: Annotated[
        str | None, typer.Option(help="The column to model; by default the wavelength, or the last.")
    ] = None,
    model: Annotated[
        str,
        typer.Option(help="auto, linear, quadratic, special-cubic, cubic, divergence, tree, class-tree or network."),
    ] = "auto",
    transform: Annotated[str | None, typer.Option(help="Model the none, log or reciprocal response.")] = None,
    process: Annotated[
        list[str] | None, typer.Option(help="Up to three columns, such as temperature or cell; or none. Repeatable.")
    ] = None,
    host: options.Host = None,
    eliminate: Annotated[
        bool, typer.Option("--eliminate", help="Drop terms with p > 0.05, refitting each time.")
    ] = False,
    components: options.Components = None,
    odd_rows: Annotated[str, typer.Option(help="For rows with an odd total: error, drop or normalise.")] = "error",
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    to: Annotated[Destination, _model_or_table],
) -> None:
    """Compare mixture models with whole blends left out, and keep the simplest that is as good as the best."""
    layout = {"components": components, "process": process, "host": host, "odd_rows": odd_rows}
    fitted = lcdesign.mixture_fit(
        file, response, model, to.model, transform=transform, eliminate=eliminate, seed=seed, **layout, **reading
    )
    to.show(fitted.summary(), _coefficients)


def _coefficients(table: "pd.DataFrame") -> "pd.DataFrame":
    """With the digits that a person needs. A file gets them all."""
    from lcdesign.formulation.models.model import to_significant

    if "term" not in table:
        return table
    return to_significant(table.filter(regex="^(?!model$|r_squared|rmse)"), coefficient=4, std_error=2, p_value=2)


@app.command(
    context_settings=options.NEGATIVE_ARGUMENTS, epilog=options.example("mixture predict 20:25:55 --model cubic")
)
@options.command
def predict(
    blends: options.Blends = None,
    model: Model = "default",
    at: options.At = None,
    strict: options.Strict = False,
    *,
    reading: options.Reading,
    to: options.ToTable,
) -> None:
    """A saved model's response for blends, with a 90% interval."""
    to.show(
        lcdesign.mixture_predict.result(options.blend_source(blends), model, at=at, strict=strict, **reading),
        views.blends,
    )


@app.command("map", epilog=options.example("mixture map -o colours.html"))
@options.command
def map_(
    model: Model = "default",
    classes: Annotated[bool, typer.Option("--classes", help="Show the seven colour classes, not true colour.")] = False,
    fix: Annotated[str | None, typer.Option(help="Hold other components at a percentage: D=10,E=5.")] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Do not close in on the measured blends.")] = False,
    at: options.At = None,
    angle: options.Angle = 0.0,
    *,
    to: options.ToPicture,
) -> None:
    """A ternary map, or for two components a curve, as png, svg or html, or as a table."""
    if not to.path and not to.format:
        raise InputError("name a file for the map, such as -o map.html or -o map.png")
    if classes and to.kind not in PICTURES and not to.report:
        raise InputError("--classes colours a picture; write png, svg or html")
    to.show(lcdesign.mixture_map.result(model, fix=fix, at=at, angle=angle, classes=classes, whole=whole))


@app.command(epilog=options.example('mixture optimize --model default --goal "wavelength = 560" --grams 5'))
@options.command
def optimize(
    model: Annotated[list[str], typer.Option(help="A saved model of one response. Repeatable.")],
    goal: Annotated[str, typer.Option(help='What is wanted, as "wavelength = 560, clearing > 65, min viscosity".')],
    bounds: options.Bounds = None,
    at: options.At = None,
    grams: options.Grams = None,
    top: options.Top = 3,
    *,
    to: options.ToPicture,
) -> None:
    """Recipes that meet a goal over several models, the likeliest first. The report maps where all of it holds."""
    result = lcdesign.mixture_optimize.result(model, goal, bounds=bounds, at=at, grams=grams, top=top)
    to.show(result, lambda table: table.drop(columns="blend"))


@app.command(epilog=options.example("mixture dopant data/simulated-dopants.csv --target green --grams 2"))
@options.command
def dopant(
    file: Annotated[Path | None, typer.Argument(help="A table of concentrations, and wavelengths or pitches.")] = None,
    target: Annotated[
        str | None, typer.Option(help="Give the amount for these wavelengths or colours, separated by commas.")
    ] = None,
    fix: Annotated[str | None, typer.Option(help="Dopants that are there already, in percent: S811=5.")] = None,
    htp: Annotated[
        str | None, typer.Option(help="Known twisting powers in 1/µm, negative if left-handed: R5011=110.")
    ] = None,
    dopants: Annotated[str | None, typer.Option(help="Which components are chiral; by default all that twist.")] = None,
    left: Annotated[
        str | None, typer.Option(help="The left-handed dopants, or none, where the table does not say.")
    ] = None,
    refractive_index: Annotated[
        float | None, typer.Option(help="The host's mean index; by default 1.6, give or take 0.1.")
    ] = None,
    grams: options.Grams = None,
    *,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """Each chiral dopant's helical twisting power, and how much of it gives a colour."""
    known = {"fix": fix, "htp": htp, "dopants": dopants, "left": left, "refractive_index": refractive_index}
    to.show(lcdesign.mixture_dopant.result(file, target, **known, grams=grams, **reading), views.dopant_amounts)


@app.command(
    epilog=options.example("mixture plan COC CC CP --bounds CC=5-40 --runs 12", "mixture plan --model default")
)
@options.command
def plan(
    names: Annotated[list[str] | None, typer.Argument(help="The components' names.")] = None,
    components: options.Components = None,
    design: Annotated[str | None, typer.Option(help="lattice, centroid or d-optimal.")] = None,
    order: Annotated[
        str, typer.Option(help="The model to plan for: linear, quadratic, special-cubic or cubic.")
    ] = "quadratic",
    degree: Annotated[int | None, typer.Option(help="Steps along each edge of a lattice.")] = None,
    runs: Annotated[int | None, typer.Option(help="How many blends, for d-optimal or with --model.")] = None,
    bounds: options.Bounds = None,
    host: options.Host = None,
    process: Annotated[
        list[str] | None, typer.Option(help="Up to three of the kind temperature=20-40 or cell=glass/PET. Repeatable.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A saved or shipped model: give the next blends to measure.")
    ] = None,
    grams: options.Grams = None,
    seed: options.Seed = 0,
    *,
    to: options.ToTable,
) -> None:
    """Which blends to measure, in percent and in random order."""
    given = listed(",".join([*(names or ()), components or ""]))
    named = int(given[0]) if len(given) == 1 and given[0].isdecimal() else given
    size = {"order": order, "degree": degree, "runs": runs, "host": host, "process": process}
    to.show(lcdesign.mixture_plan.result(named, design, **size, bounds=bounds, model=model, grams=grams, seed=seed))


@app.command(epilog=options.example("mixture peaks data/simulated-spectra.csv --components A,B,C"))
@options.command
def peaks(
    spectra: Annotated[list[Path], typer.Argument(help="Tables or spectrometers' exports, or folders of them.")],
    components: options.Components = None,
    blends: Annotated[Path | None, typer.Option(help="A table of each sample's composition, to join on.")] = None,
    low_nm: Annotated[float, typer.Option(help="Ignore shorter wavelengths.")] = 0.0,
    high_nm: Annotated[float, typer.Option(help="Ignore longer wavelengths.")] = float("inf"),
    mode: Annotated[
        str | None, typer.Option(help="reflection, transmission or absorbance; by default from the header and curve.")
    ] = None,
    polarised: Annotated[
        bool, typer.Option("--polarised", help="The light was circularly polarised, so a deep dip is no dye's.")
    ] = False,
    strict: options.Strict = False,
    *,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """Each spectrum's band: its centre, edges, height and Δn/n, in reflection, transmission or absorbance.

    With --components, each sample's blend is read from its name, such as 20-25-55.txt.
    """
    how = {"low_nm": low_nm, "high_nm": high_nm, "mode": mode, "polarised": polarised, "strict": strict}
    to.show(lcdesign.mixture_peaks.result(spectra, components=components, blends=blends, **how, **reading))


@app.command(epilog=options.example("mixture eutectic data/invented-components.csv --grams 5 --report diagram.png"))
@options.command
def eutectic(
    components: Annotated[
        list[str] | None,
        typer.Argument(help="Structures; or a table with any of smiles, melting_c, enthalpy_kj_mol and clearing_c."),
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(help='Give the range of this blend: 51:25:16:8 in wt%, "60:40 mol%", or a column.')
    ] = None,
    goal: options.Goal = None,
    grams: options.Grams = None,
    column: options.Column = None,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """The ideal eutectic's composition, melting point and clearing point, or the range of a stated recipe."""
    source = options.molecule_source(components, reading)
    how = {"recipe": recipe, "goal": goal, "grams": grams, "column": column, **knowing}
    result = lcdesign.mixture_eutectic.result(source, **how, **reading)
    to.show(result, lambda table: views.mixtures(table.drop(columns="caution")))  # it is said in words
