from typing import Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import TABLES, Destination, watched

EXAMPLE = options.example("descriptors data/candidates.csv --pool mesogen,JGI9 -o descriptors.csv")


def run(
    molecules: options.Molecules = None,
    pool: Annotated[str, typer.Option(help="2d, 2d+3d, mesogen, or families and names, separated by commas.")] = "2d",
    keep_coordinates: Annotated[bool, typer.Option("--keep-coordinates", help="Use an sdf's own 3D shape.")] = False,
    cache: Annotated[bool, typer.Option(help="Keep values on disk for the next run.")] = True,
    list_all: Annotated[bool, typer.Option("--list", help="List every descriptor, its family and meaning.")] = False,
    output: options.Output = None,
    format: options.Format = None,
    column: options.Column = None,
    strict: options.Strict = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    checkpoint: options.Checkpoint = None,
) -> None:
    """Calculate 2D, 3D and mesogen descriptors."""
    from lcdesign.parallel import Workers
    from lcdesign.screening.descriptor_table import list_descriptors, stream_descriptors

    if list_all:
        Destination(output, format).send(list_descriptors())
        return
    source = options.molecule_source(molecules)
    destination = Destination(output, format, [source], (*TABLES, "sdf"))
    frames = stream_descriptors(source, pool, keep_coordinates, cache, column, Workers(jobs, scheduler, checkpoint))
    destination.send(watched(frames, "molecules", strict))
