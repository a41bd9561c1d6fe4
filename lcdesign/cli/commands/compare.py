from pathlib import Path
from typing import Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import Destination, drawn_by, with_progress

EXAMPLE = options.example("compare data/simulated-compounds.csv --target phases --models 2D-DT,default --repeats 2")


def run(
    file: Annotated[
        Path | None, typer.Argument(help="Your compounds; by default the database's five-ring bent-cores.")
    ] = None,
    target: Annotated[str, typer.Option(help="The column of classes or phase sequences.")] = "lc",
    models: Annotated[str | None, typer.Option(help="Only these, such as 2D-FSL-SKNN,2d3d-GA-PNN,default.")] = None,
    protocols: Annotated[str, typer.Option(help="85:15 (the paper's), series, or both.")] = "85:15,series",
    repeats: Annotated[int, typer.Option(help="How many 85:15 splits.")] = 10,
    output: options.Output = None,
    report: options.Report = None,
    format: options.Format = None,
    column: options.Column = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    checkpoint: options.Checkpoint = None,
) -> None:
    """Compare the bent-core paper's 27 models and our default. An interrupted run resumes by itself."""
    from lcdesign.parallel import Workers
    from lcdesign.screening.training.comparison import run_comparison

    destinations = Destination.with_report(output, format, [file], report)
    comparison = run_comparison(
        file,
        target,
        models=options.comma_list(models),
        protocols=options.comma_list(protocols.replace("both", "85:15,series")),
        repeats=repeats,
        describe=any(d.kind == "html" for d in destinations),
        column=column,
        seed=seed,
        workers=Workers(jobs, checkpoint=checkpoint),
        watch=lambda fits, total: with_progress(fits, "fits", total),
    )
    notes = ["The best of many models is flattered by being picked on the rows that score it."]
    for destination in destinations:
        destination.send(comparison.table, draw=drawn_by("molecules.comparison", comparison), notes=notes)
        notes = []
