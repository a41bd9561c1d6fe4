from pathlib import Path
from typing import Annotated, Any

import typer

import lcdesign
from lcdesign.cli import options
from lcdesign.cli.output import Destination

EXAMPLE = options.example("train data/simulated-compounds.csv --target phases -o mine.lcd")


def _method(
    method: Annotated[str, typer.Option(help="default, cart, mars, sknn, cpnn or pnn.")] = "default",
    select: Annotated[str | None, typer.Option(help="none, tree, mars, ga, chi2 or pca.")] = None,
    pool: Annotated[str | None, typer.Option(help="2d, 2d+3d, mesogen, none, or families and names.")] = None,
    own_columns: Annotated[str | None, typer.Option(help="Your own descriptor columns, separated by commas.")] = None,
    seed: options.Seed = 0,
) -> dict[str, Any]:
    return {
        "method": method,
        "select": select,
        "pool": pool,
        "own_columns": own_columns,
        "seed": seed,
    }


def _saves(output: options.ModelOutput = None, format: options.Format = None) -> Destination:
    return Destination((), format=format, model=output)


@options.command
def run(
    file: Annotated[Path, typer.Argument(help="A table or sdf of structures and what was measured.")],
    target: Annotated[list[str], typer.Option(help="A column of classes, numbers or phase sequences. Repeatable.")],
    add_database: Annotated[bool, typer.Option("--add-database", help="Train on the public database too.")] = False,
    column: options.Column = None,
    *,
    reading: options.Reading,
    how: Annotated[dict, _method],
    to: Annotated[Destination, _saves],
    workers: options.Local,
) -> None:
    """Fit a model on your own compounds, and report its error with whole series held out."""
    model = lcdesign.train(
        file, target, to.model, add_database=add_database, column=column, workers=workers, **how, **reading
    )
    to.show_model(model.summary())
