from pathlib import Path
from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options, views

app = typer.Typer(
    help="See how a table is read, look up compounds, fetch the public data, and rebuild the shipped models.",
    epilog=options.example("data list"),
)


@app.command(epilog=options.example("data check data/simulated-compounds.csv"))
@options.command
def check(
    file: Annotated[Path, typer.Argument(help="A table of any kind, or a file of structures.")],
    column: options.Column = None,
    *,
    reading: options.Reading,
    to: options.ToTable,
) -> None:
    """Show how every row of a file is read: its structure, phases and values in our units, and its faults."""
    to.show(lcdesign.check_data.result(file, column=column, **reading))


@app.command(epilog=options.example("data search cholesteryl --phase SmA", "data search --substructure tolane --top 5"))
@options.command
def search(
    name: Annotated[list[str] | None, typer.Argument(help="Words of a name or citation; or a code or SMILES.")] = None,
    substructure: Annotated[list[str] | None, typer.Option(help="SMILES, SMARTS, or a word such as tolane.")] = None,
    phase: Annotated[list[str] | None, typer.Option(help="A phase such as SmC, or a kind such as smectic.")] = None,
    range: Annotated[
        str | None, typer.Option("--range", "--goal", help='Such as 20-35, or "melting < 30, delta_eps > 5".')
    ] = None,
    measured: Annotated[Path | None, typer.Option(help="A table of your own compounds, to search as well.")] = None,
    top: Annotated[int | None, typer.Option(help="Keep this many.")] = None,
    *,
    reading: options.Reading,
    to: options.ToMolecules,
) -> None:
    """Find measured compounds by name, substructure, phase and range."""
    how = {"substructure": substructure, "phase": ",".join(phase or ()), "range": range, "measured": measured}
    to.show(lcdesign.search_data.result(" ".join(name or ()), **how, top=top, **reading), views.found)


@app.command(epilog=options.example("data get"))
@options.command
def get(
    folder: Annotated[Path | None, typer.Option("--from", help="Take the files from this folder instead.")] = None,
    *,
    to: options.ToScreen,
) -> None:
    """Download the public data on molecules and colours into the cache, and check their checksums."""
    to.show(lcdesign.get_data.result(folder))


@app.command("list", epilog=options.example("data list"))
@options.command
def list_(*, to: options.ToScreen) -> None:
    """Show the data sets, whether they are in the cache, and what curation kept."""
    to.show(lcdesign.list_data.result())


@app.command(epilog=options.example("data refit cholesteric --into refitted"))
@options.command
def refit(
    names: Annotated[list[str] | None, typer.Argument(help="Models to rebuild; all by default.")] = None,
    into: Annotated[
        Path | None, typer.Option(help="Write to this folder, and leave the installed models alone.")
    ] = None,
    *,
    to: options.ToScreen,
    workers: options.Local,
) -> None:
    """Rebuild the shipped models from the public data."""
    to.show(lcdesign.refit.result(names or (), into, workers=workers))
