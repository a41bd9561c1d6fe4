from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options, views

EXAMPLE = options.example('screen "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1"', "screen data/candidates.csv -o screened.html")


@options.command
def run(
    molecules: options.Molecules = None,
    top: options.Top = None,
    min_p: Annotated[float | None, typer.Option(help="Keep rows with at least this probability.")] = None,
    column: options.Column = None,
    strict: options.Strict = False,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    to: options.ToMolecules,
    workers: options.Cluster,
) -> None:
    """Will these molecules be liquid crystals, with which phases, and between which temperatures?

    Writes csv, tsv, json, xlsx, sdf or html.
    """
    source = options.molecule_source(molecules, reading)
    result = lcdesign.screen.result(
        source, **knowing, top=top, min_p=min_p, column=column, strict=strict, workers=workers, **reading
    )
    to.show(result, views.molecules)
