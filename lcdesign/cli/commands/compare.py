from pathlib import Path
from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options
from lcdesign.cli.output import extension

EXAMPLE = options.example("compare data/simulated-compounds.csv --target phases --models 2D-DT,default --repeats 2")


@options.command
def run(
    file: Annotated[
        Path | None, typer.Argument(help="Your compounds; by default the database's five-ring bent-cores.")
    ] = None,
    target: Annotated[str, typer.Option(help="The column of classes or phase sequences.")] = "lc",
    models: Annotated[str | None, typer.Option(help="Only these, such as 2D-FSL-SKNN,2d3d-GA-PNN,default.")] = None,
    protocols: Annotated[str, typer.Option(help="85:15 (the paper's), series, or both.")] = "85:15,series",
    repeats: Annotated[int, typer.Option(help="How many 85:15 splits.")] = 10,
    column: options.Column = None,
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    to: options.ToPicture,
    workers: options.Cluster,
) -> None:
    """Compare the bent-core paper's 27 models and our default. An interrupted run resumes by itself."""
    describe = any(path and extension(path) == "html" for path in (to.path, to.report))
    how = {"models": models, "protocols": protocols, "repeats": repeats}
    to.show(
        lcdesign.compare.result(
            file, target, **how, describe=describe, column=column, seed=seed, workers=workers, **reading
        )
    )
