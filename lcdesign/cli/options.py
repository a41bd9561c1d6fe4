"""Options that mean the same in every command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lcdesign.errors import InputError
from lcdesign.files.numbers import is_number

Molecules = Annotated[
    list[str] | None,
    typer.Argument(help="SMILES, files (smi, csv, tsv, xlsx, sdf, mol, cdxml; gzip too), or - for standard input."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file, in the format of its extension.")
]
ModelOutput = Annotated[Path | None, typer.Option("--output", "-o", help="Save the model to this file.")]
Report = Annotated[Path | None, typer.Option(help="Also write a report to this html, png or svg file.")]
Format = Annotated[str | None, typer.Option("--format", help="Print records instead of a table: csv, tsv or json.")]
MoleculeModelName = Annotated[
    str, typer.Option("--model", help="A saved model, or default, 2d-fsl-sknn, 2d3d-ga-pnn or 2d-dt.")
]
Column = Annotated[str | None, typer.Option(help="The column of structures, if it is not found by itself.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail at the first bad row.")]
Top = Annotated[int | None, typer.Option(help="Keep this many of the best rows.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Seed for splits, samples and searches.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, typer.Option(help="Run on the Dask scheduler at this address.")]
Checkpoint = Annotated[Path | None, typer.Option(help="Keep finished chunks in this folder, and resume from it.")]


def example(*commands: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  lcdesign {command}" for command in commands)


def comma_list(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").split(",") if item.strip()]


def molecule_source(arguments: list[str] | None) -> str | list[str]:
    from lcdesign.molecules.formats.reading import names_file

    if not arguments and sys.stdin.isatty():
        raise InputError("give SMILES or a file; see --help")
    if arguments and len(arguments) > 1 and ("-" in arguments or len(set(map(names_file, arguments))) > 1):
        raise InputError("give SMILES, or files, or -, but not a mix")
    return "-" if not arguments else arguments[0] if len(arguments) == 1 else arguments


Blends = Annotated[list[str] | None, typer.Argument(help="Blends such as 20:25:55 or CC=25,COC=20,CP=55, or a file.")]
Bounds = Annotated[list[str] | None, typer.Option(help="Limits in percent: CC=10-30, CC<=30 or CC=20. Repeatable.")]
Grams = Annotated[float | None, typer.Option(help="Also give the masses to weigh for a batch of this many grams.")]
At = Annotated[float | None, typer.Option(help="The value of the model's process variable, such as temperature.")]
Angle = Annotated[float, typer.Option(help="Viewing angle in air, in degrees from the normal.")]
Components = Annotated[str | None, typer.Option(help="The components' names, separated by commas.")]
# So that a blend with a negative part reaches our own message.
NEGATIVE_ARGUMENTS = {"ignore_unknown_options": True}


def blend_source(arguments: list[str] | None) -> str | list[str]:
    for argument in arguments or ():
        if argument.startswith("--"):
            raise InputError(f"no such option: {argument}; see --help")
    if not arguments:
        raise InputError("give a blend, such as 20:25:55, or a file; see --help")
    if arguments == ["-"]:
        return [line.strip() for line in sys.stdin if line.strip()]
    # "20 25 55" and "CC=25 COC=20 CP=55" are one blend each, though the shell splits them.
    if all(argument.count("=") == 1 or is_number(argument.rstrip(",")) for argument in arguments):
        return " ".join(arguments)
    return arguments[0] if len(arguments) == 1 else arguments
