from pathlib import Path
from typing import Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.commands.color import without_repeats
from lcdesign.cli.output import PICTURES, TABLES, Destination, drawn_by, say, watched

app = typer.Typer(
    help="Mixture models on your own data: fit, predict, map, plan; spectra; eutectics.",
    epilog=options.example("mixture plan A B C"),
)
Model = Annotated[str, typer.Option(help="A saved model, or a shipped one such as default, cubic or tree.")]


@app.command(epilog=options.example("mixture fit data/simulated-blends.csv --response wavelength_nm -o blends.lcd"))
def fit(
    file: Annotated[Path, typer.Argument(help="A table with a column for each component, and the response.")],
    response: Annotated[
        str | None, typer.Option(help="The column to model; by default the wavelength, or the last.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="auto, linear, quadratic, special-cubic, cubic, tree, class-tree or network.")
    ] = "auto",
    transform: Annotated[str | None, typer.Option(help="Model the none, log or reciprocal response.")] = None,
    process: Annotated[str | None, typer.Option(help="A column such as temperature, beside the components.")] = None,
    eliminate: Annotated[
        bool, typer.Option("--eliminate", help="Drop terms with p > 0.05, refitting each time.")
    ] = False,
    components: options.Components = None,
    odd_rows: Annotated[str, typer.Option(help="For rows with an odd total: error, drop or normalise.")] = "error",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the model here; or, by extension, its table or report.")
    ] = None,
    report: options.Report = None,
    format: options.Format = None,
    seed: options.Seed = 0,
) -> None:
    """Compare mixture models with whole blends left out, and keep the simplest that is as good as the best."""
    import pandas as pd

    from lcdesign.cli.terminal import print_table
    from lcdesign.formulation.fitting.fit import mixture_fit, model_rules

    is_model = output is not None and output.suffix.lower().lstrip(".") not in (*TABLES, *PICTURES)
    destination = Destination(None if is_model else output, format, [file], (*TABLES, *PICTURES))
    page = report and Destination(report, None, [file], PICTURES)
    fitted = mixture_fit(
        file,
        response,
        model,
        output if is_model else None,
        components=options.comma_list(components),
        process=process,
        transform=transform,
        eliminate=eliminate,
        odd_rows=odd_rows,
        seed=seed,
    )
    beside = destination.kind != "table"  # then standard output holds the records alone
    summary = {name: fitted.fit.statistics[name] for name in ("r_squared", "rmse") if name in fitted.fit.statistics}
    rules = pd.DataFrame({"rule": model_rules(fitted)})
    main = fitted.coefficients if summary else rules if len(rules) else fitted.report
    for table in (fitted.report if summary or len(rules) else None, fitted.anova if summary else None):
        if table is not None:
            print_table([table.dropna(axis=1, how="all")], to_stderr=beside, gap=True)
    draw = drawn_by("blends.fit", fitted)
    scale = "" if fitted.fit.transform == "none" else f", on the {fitted.fit.transform} scale"
    figures = f": R² {summary['r_squared']:.5f}, RMSE {summary['rmse']:.3g}{scale}" if summary else ""
    records = main.assign(model=fitted.chosen, **summary) if beside and summary else main
    destination.send(records, draw=draw, notes=[f"Kept {fitted.chosen}{figures}.", *fitted.card["notes"]])
    if page:
        page.send([], draw=draw)
    say(*([f"Wrote {output}"] if is_model else []))


@app.command(
    context_settings=options.NEGATIVE_ARGUMENTS, epilog=options.example("mixture predict 20:25:55 --model cubic")
)
def predict(
    blends: options.Blends = None,
    model: Model = "default",
    at: options.At = None,
    output: options.Output = None,
    format: options.Format = None,
    strict: options.Strict = False,
) -> None:
    """A saved model's response for blends, with a 90% interval."""
    from lcdesign.formulation.prediction import mixture_predict

    destination = Destination(output, format, [*(blends or ()), model])
    table = mixture_predict(options.blend_source(blends), model, at=at)
    destination.send(watched([table], "blends", strict), without_repeats)


@app.command("map", epilog=options.example("mixture map -o colours.html"))
def map_(
    model: Model = "default",
    classes: Annotated[bool, typer.Option("--classes", help="Show the seven colour classes, not true colour.")] = False,
    fix: Annotated[str | None, typer.Option(help="Hold other components at a percentage: D=10,E=5.")] = None,
    at: options.At = None,
    angle: options.Angle = 0.0,
    output: options.Output = None,
    format: options.Format = None,
) -> None:
    """A ternary map at 1% steps, as png, svg or html, or as a table."""
    from lcdesign.errors import InputError
    from lcdesign.formulation.ternary import ternary_map

    if not output and not format:
        raise InputError("name a file for the map, such as -o map.html or -o map.png")
    destination = Destination(output, format, [model], (*TABLES, *PICTURES))
    ternary = ternary_map(model, fix, at, angle)
    destination.send(ternary.table, draw=drawn_by("blends.ternary_map", ternary, classes))


@app.command(
    epilog=options.example("mixture plan COC CC CP --bounds CC=5-40 --runs 12", "mixture plan --model default")
)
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
    model: Annotated[
        str | None, typer.Option(help="A saved or shipped model: give the next blends to measure.")
    ] = None,
    grams: options.Grams = None,
    output: options.Output = None,
    format: options.Format = None,
    seed: options.Seed = 0,
) -> None:
    """Which blends to measure, in percent."""
    from lcdesign.formulation.plans import mixture_plan

    destination = Destination(output, format, [model])
    listed = options.comma_list(",".join([*(names or ()), components or ""]))
    named = int(listed[0]) if len(listed) == 1 and listed[0].isdecimal() else listed
    destination.send(
        mixture_plan(
            named, design, order=order, degree=degree, runs=runs, bounds=bounds, model=model, grams=grams, seed=seed
        )
    )


@app.command(epilog=options.example("mixture peaks data/simulated-spectra.csv --components A,B,C"))
def peaks(
    spectra: Annotated[list[Path], typer.Argument(help="Tables or Ocean Optics exports, or folders of them.")],
    components: options.Components = None,
    blends: Annotated[Path | None, typer.Option(help="A table of each sample's composition, to join on.")] = None,
    low_nm: Annotated[float, typer.Option(help="Ignore shorter wavelengths.")] = 0.0,
    high_nm: Annotated[float, typer.Option(help="Ignore longer wavelengths.")] = float("inf"),
    output: options.Output = None,
    format: options.Format = None,
    strict: options.Strict = False,
) -> None:
    """Peak position and width from reflectance spectra.

    With --components, each sample's blend is read from its name, such as 20-25-55.txt.
    """
    from lcdesign.formulation.spectra import mixture_peaks, spectrum_files

    destination = Destination(output, format, [*spectrum_files(spectra), blends])
    table = mixture_peaks(
        spectra, components=options.comma_list(components), blends=blends, low_nm=low_nm, high_nm=high_nm
    )
    destination.send(watched([table], "spectra", strict))


@app.command(epilog=options.example("mixture eutectic data/invented-components.csv --grams 5 --report diagram.png"))
def eutectic(
    file: Annotated[
        Path, typer.Argument(help="Columns: name, melting_c, enthalpy_kj_mol, clearing_c; molar_mass or smiles.")
    ],
    grams: options.Grams = None,
    output: options.Output = None,
    report: options.Report = None,
    format: options.Format = None,
) -> None:
    """The ideal eutectic's composition, melting point and clearing point, with a phase diagram."""
    from lcdesign.formulation.eutectic import eutectic_table, read_components

    destinations = Destination.with_report(output, format, [file], report)
    components = read_components(file)
    for destination in destinations:
        destination.send(eutectic_table(components, grams), draw=drawn_by("blends.phase_diagram", components))
