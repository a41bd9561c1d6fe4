from pathlib import Path
from typing import Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import Destination

EXAMPLE = options.example("train data/simulated-compounds.csv --target phases -o mine.lcd")


def run(
    file: Annotated[Path, typer.Argument(help="A table or sdf of structures and what was measured.")],
    target: Annotated[list[str], typer.Option(help="A column of classes, numbers or phase sequences. Repeatable.")],
    output: options.ModelOutput = None,
    method: Annotated[str, typer.Option(help="default, cart, mars, sknn, cpnn or pnn.")] = "default",
    select: Annotated[str | None, typer.Option(help="none, tree, mars, ga, chi2 or pca.")] = None,
    pool: Annotated[str | None, typer.Option(help="2d, 2d+3d, mesogen, none, or families and names.")] = None,
    own_columns: Annotated[str | None, typer.Option(help="Your own descriptor columns, separated by commas.")] = None,
    add_database: Annotated[bool, typer.Option("--add-database", help="Train on the public database too.")] = False,
    format: options.Format = None,
    column: options.Column = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Fit a model on your own compounds, and report its error with whole series held out."""
    from lcdesign.parallel import Workers
    from lcdesign.screening.training.train import train

    destination = Destination(None, format)
    model = train(
        file,
        target,
        output,
        method=method,
        select=select,
        pool=pool,
        own_columns=options.comma_list(own_columns),
        add_database=add_database,
        column=column,
        seed=seed,
        workers=Workers(jobs),
    )
    skipped = [f"Skipped: {reason}." for reason in model.card["skipped"]]
    saved = f"Wrote {output}" if output else "Add -o MODEL to save the model."
    destination.send(model.report, notes=[*skipped, *model.reading_notes(), saved])
