from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options
from lcdesign.cli.output import Destination
from lcdesign.errors import InputError

EXAMPLE = options.example("descriptors data/candidates.csv --pool mesogen,JGI9 -o descriptors.csv")


@options.command
def run(
    molecules: options.Molecules = None,
    pool: Annotated[str, typer.Option(help="2d, 2d+3d, mesogen, parts, or families and names, with commas.")] = "2d",
    keep_coordinates: Annotated[bool, typer.Option("--keep-coordinates", help="Use an sdf's own 3D shape.")] = False,
    cache: Annotated[bool, typer.Option(help="Keep values on disk for the next run.")] = True,
    list_all: Annotated[bool, typer.Option("--list", help="List every descriptor, its family and meaning.")] = False,
    column: options.Column = None,
    strict: options.Strict = False,
    *,
    reading: options.Reading,
    to: Annotated[Destination, options.writes("sdf")],
    workers: options.Cluster,
) -> None:
    """Calculate 2D, 3D and mesogen descriptors."""
    if list_all:
        if molecules or pool != "2d":
            raise InputError("--list names every descriptor, and takes no molecules or --pool")
        return to.show(lcdesign.list_descriptors.result())
    source, how = options.molecule_source(molecules, reading), {"keep_coordinates": keep_coordinates, "cache": cache}
    to.show(lcdesign.descriptors.result(source, pool, **how, column=column, strict=strict, workers=workers, **reading))
