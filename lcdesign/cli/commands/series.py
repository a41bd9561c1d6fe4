from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.cli.messages import printable, say
from lcdesign.cli.output import Destination
from lcdesign.reports import PICTURES

EXAMPLE = options.example('series "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1" --n 1-12 --report series.html')


@options.command
def run(
    molecules: Annotated[
        list[str] | None, typer.Argument(help="Members or templates of one or more series, or a file of compounds.")
    ] = None,
    n: Annotated[str, typer.Option(help="Chain lengths: 1-18, 4,6,8 or 4-16:2.")] = "1-18",
    m: Annotated[str | None, typer.Option(help="Lengths of the second chain, varied freely.")] = None,
    vary: Annotated[
        str, typer.Option(help="both, first, second, free, spacer; or letters of CH2 runs: B, AC or A,C.")
    ] = "both",
    measured: Annotated[
        Path | None, typer.Option(help="Your own members, by SMILES or n, to anchor the curves.")
    ] = None,
    goal: options.Goal = None,
    pick: Annotated[int | None, typer.Option(help="Choose this many members to make.")] = None,
    model: options.MoleculeModelName = "default",
    also: options.Also = None,
    column: options.Column = None,
    *,
    reading: options.Reading,
    to: Annotated[Destination, options.writes("sdf", *PICTURES)],
) -> None:
    """The trend along a homologous series, from any one member or a template such as C{n}Oc1ccc(C#N)cc1."""
    source = options.molecule_source(molecules, reading)
    how = {"vary": vary, "measured": measured, "goal": goal, "pick": pick, "also": also}
    result = lcdesign.series.result(source, n, m, **how, model=model, column=column, **reading)
    if to.kind == "table":
        from lcdesign.cli.terminal import print_table

        for one in result.subject[0]:
            print(printable(one.template.text))
            print_table([views.homologues(one.table)])
            lines = [*(f"• {statement}" for statement in one.statements), *map(printable, views.sources(one.table))]
            print(*lines, sep="\n", end="\n\n")
        result = replace(result, tables=[])
    else:
        for name, statements in list(result.attrs["statements"].items())[:5]:
            say(name, *(f"• {statement}" for statement in statements))
    to.show(result)
