"""Options that mean the same in every command."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, isfunction, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import lcdesign
from lcdesign.cli.output import Destination, with_progress
from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.numbers import is_number
from lcdesign.files.text import decoded
from lcdesign.reports import PICTURES, TABLES

Molecules = Annotated[
    list[str] | None,
    typer.Argument(help="SMILES, InChIs or codes like 5CB; files (tables, smi, sdf, mol, cdxml, cdx); or - for stdin."),
]
Molecule = Annotated[str, typer.Argument(help="A SMILES, an InChI, a code like 5CB, or a file with one structure.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file, in the format of its extension.")
]
ModelOutput = Annotated[Path | None, typer.Option("--output", "-o", help="Save the model to this file.")]
Report = Annotated[
    Path | None, typer.Option(help="Also write a report: html, or where there is a picture, png or svg.")
]
Format = Annotated[str | None, typer.Option("--format", help="Print records instead of a table: csv, tsv or json.")]
MoleculeModelName = Annotated[
    str, typer.Option("--model", help="A saved model, or default, 2d-fsl-sknn, 2d3d-ga-pnn or 2d-dt.")
]
Measured = Annotated[Path | None, typer.Option(help="A table of your own compounds, which the model learns from.")]
Also = Annotated[str | None, typer.Option(help="Further targets: delta_eps, enthalpy_kj_mol, or saved models.")]
Goal = Annotated[str | None, typer.Option(help='What is wanted, as "nematic, melting < 10, clearing > 60".')]
Column = Annotated[str | None, typer.Option(help="The column of structures, if it is not found by itself.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail at the first bad row.")]
Top = Annotated[int | None, typer.Option(help="Keep this many of the best rows.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Seed for splits, samples and searches.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, typer.Option(help="Run on the Dask scheduler at this address.")]
Checkpoint = Annotated[Path | None, typer.Option(help="Keep finished chunks in this folder, and resume from it.")]


def example(*commands: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  lcdesign {command}" for command in commands)


def molecule_source(arguments: list[str] | None, reading: dict[str, Any]) -> Any:
    from lcdesign.molecules.standard import is_smiles

    if not arguments and sys.stdin.isatty():
        raise InputError("give SMILES or a file; see --help")
    if not arguments or arguments == ["-"]:
        return decoded(sys.stdin.buffer, reading.pop("encoding") or "utf-8")
    sources = [settled(argument, is_smiles) for argument in arguments]
    if "-" in arguments or len(set(map(type, sources))) > 1:
        raise InputError("give SMILES, or files, or -, but not a mix")
    return sources[0] if len(sources) == 1 else sources


def _grams(text: str) -> float:
    from lcdesign.formulation.component_columns import typed_grams

    if (grams := typed_grams(text)) is None:
        raise typer.BadParameter(f"write a mass like 5, 5g or 500mg, not {text[:40]!r}")
    return grams


Blends = Annotated[list[str] | None, typer.Argument(help="Blends such as 20:25:55 or CC=25,COC=20,CP=55, or a file.")]
Bounds = Annotated[list[str] | None, typer.Option(help="Limits in percent: CC=10-30, CC<=30 or CC=20. Repeatable.")]
Grams = Annotated[
    float | None,
    typer.Option(parser=_grams, metavar="MASS", help="Also give the grams to weigh for this batch: 5, 5g or 500mg."),
]
At = Annotated[
    str | None, typer.Option(help='The model\'s process variables: 25, 298K, "temperature=25, cell=PET", or 20-40.')
]
Host = Annotated[str | None, typer.Option(help="A component that makes up the rest.")]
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


_WRITTEN_TO = ("output", "report", "checkpoint", "into")


class OnceEach(TyperCommand):
    """Left alone, the last of a repeated option wins, and the others are dropped without a word."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        given = self.make_parser(context).parse_args(list(arguments))[2]
        for option in given:
            if given.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{option.opts[0]} is given twice; give it once, with commas if it takes several")
        return super().parse_args(context, arguments)


def _group_of(parameter: Parameter) -> Any:
    """A group of options is a dataclass, or `Annotated[type, the function that builds it]`."""
    builder: Any = getattr(parameter.annotation, "__metadata__", [parameter.annotation])[0]
    return builder if isfunction(builder) or is_dataclass(builder) else None


def _spread(function: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in signature(function).parameters.values():
        yield from _spread(group) if (group := _group_of(parameter)) else [parameter]


def _gathered(function: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    groups = {name: _group_of(parameter) for name, parameter in signature(function).parameters.items()}
    return {name: group(**_gathered(group, given)) if group else given[name] for name, group in groups.items()}


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's options one by one, and check the outputs against the inputs."""
    flat = list(_spread(function))

    @wraps(function)
    def run(**given: Any) -> None:
        arguments = _gathered(function, given)
        inputs = _paths_in([value for name, value in given.items() if name not in _WRITTEN_TO])
        with arguments["to"].checked([*inputs, sys.stdin]):
            function(**arguments)

    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    vars(run)["__signature__"] = Signature([parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in flat])
    return run


def _paths_in(value: object) -> list[Path]:
    """Every file that an option could name. Those in a folder or a table are checked as they are found."""
    if isinstance(value, list):
        return [path for item in value for path in _paths_in(item)]
    if isinstance(value, os.PathLike):
        return [Path(value)]
    return [Path(name) for name in (value, *value.split(","))] if isinstance(value, str) else []


def writes(*kinds: str) -> Callable[..., Destination]:
    """The options of a command that writes a table, or also these other kinds of file."""

    def plain(output: Output = None, format: Format = None) -> Destination:
        return Destination((*TABLES, *kinds), output, format)

    def with_report(output: Output = None, report: Report = None, format: Format = None) -> Destination:
        return Destination((*TABLES, *kinds), output, format, report)

    return with_report if "html" in kinds else plain


def _prints(format: Format = None) -> Destination:
    return Destination((), format=format)


def _reading(
    sheet: Annotated[
        str | None, typer.Option(help="A workbook's sheet; by default the first with the right columns.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of text files that are not UTF-8, such as gbk or shift_jis.")
    ] = None,
    use: Annotated[list[str] | None, typer.Option(help="A quantity's column, as clearing_c=Tiso. Repeatable.")] = None,
) -> dict[str, Any]:
    return {"sheet": sheet, "encoding": encoding, "use": use}


def _knowing(model: MoleculeModelName = "default", measured: Measured = None, also: Also = None) -> dict[str, Any]:
    return {"model": model, "measured": measured, "also": also}


def _local(jobs: Jobs = None) -> Any:
    return lcdesign.Workers(jobs, progress=with_progress)


def _cluster(jobs: Jobs = None, scheduler: Scheduler = None, checkpoint: Checkpoint = None) -> Any:
    return lcdesign.Workers(jobs, scheduler, checkpoint, with_progress)


ToScreen = Annotated[Destination, _prints]
ToTable = Annotated[Destination, writes()]
ToMolecules = Annotated[Destination, writes("sdf", "html")]
ToPicture = Annotated[Destination, writes(*PICTURES)]
Reading = Annotated[dict, _reading]
Knowing = Annotated[dict, _knowing]
Local = Annotated[Any, _local]
Cluster = Annotated[Any, _cluster]
