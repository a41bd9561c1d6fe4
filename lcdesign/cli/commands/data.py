from pathlib import Path
from typing import Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import Destination, say

app = typer.Typer(help="Fetch the public data, and rebuild the shipped models.", epilog=options.example("data list"))


@app.command(epilog=options.example("data get"))
def get(
    folder: Annotated[Path | None, typer.Option("--from", help="Take the files from this folder instead.")] = None,
    format: options.Format = None,
) -> None:
    """Download the molecule database and the colour data into the cache, and check their checksums."""
    from lcdesign.files.downloads import get_data
    from lcdesign.screening.neighbours import measurements

    destination = Destination(None, format)
    listing = get_data(folder)
    measurements()  # curate now, so that the next `screen` is quick
    destination.send(listing)


@app.command("list", epilog=options.example("data list"))
def list_(format: options.Format = None) -> None:
    """Show the data sets, whether they are in the cache, and what curation kept."""
    from lcdesign.files.downloads import list_data
    from lcdesign.screening import database

    counts = database.load_database().counts if database.source().is_cached else {}
    Destination(None, format).send(list_data(), notes=[f"{count:>7,} {what}" for what, count in counts.items()])


@app.command(epilog=options.example("data refit cholesteric --into refitted"))
def refit(
    names: Annotated[list[str] | None, typer.Argument(help="Models to rebuild; all by default.")] = None,
    into: Annotated[
        Path | None, typer.Option(help="Write to this folder, and leave the installed models alone.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Rebuild the shipped models from the public data."""
    from lcdesign.errors import choose
    from lcdesign.files.modelfile import FITTED
    from lcdesign.formulation.fitting import refit as colour
    from lcdesign.parallel import Workers
    from lcdesign.screening.training import refit as molecules

    known = [*molecules.RECIPES, colour.NAME]
    folder = into or FITTED
    folder.mkdir(parents=True, exist_ok=True)
    for name in [choose(name, known, "model") for name in names or known]:
        path = folder / f"{name}.lcd"
        model = colour.refit(path) if name == colour.NAME else molecules.refit(name, path, Workers(jobs))
        Destination(None).send(model.report)
        say(f"Wrote {path}")
