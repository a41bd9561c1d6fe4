from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.messages import printable, say
from lcdesign.cli.output import PICTURES, TABLES, Destination, drawn_by

if TYPE_CHECKING:
    import pandas as pd

EXAMPLE = options.example('series "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1" --n 1-12 --report series.html')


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
    model: options.MoleculeModelName = "default",
    output: options.Output = None,
    report: options.Report = None,
    format: options.Format = None,
    column: options.Column = None,
) -> None:
    """The trend along a homologous series, from any one member or a template such as C{n}Oc1ccc(C#N)cc1."""
    import pandas as pd

    from lcdesign.screening.model import MoleculeModel
    from lcdesign.screening.series.series import series_reports

    source = options.molecule_source(molecules)
    inputs = [source, measured, model]
    destination = Destination(output, format, inputs, (*TABLES, "sdf", *PICTURES))
    page = report and Destination(report, None, inputs, PICTURES)
    loaded = MoleculeModel.load(model)
    reports, notes = series_reports(source, n, m, vary, measured, loaded, column)
    draw = drawn_by("molecules.series", reports, loaded.reading_notes())
    if destination.kind == "table":
        for one in reports:
            print(printable(one.template.text))
            destination.send(one.table, _condensed)
            print(*(f"• {statement}" for statement in one.statements), sep="\n", end="\n\n")
    else:
        destination.send(pd.concat([one.table for one in reports]), draw=draw)
        say(*(line for one in reports[:5] for line in (one.template.text, *(f"• {s}" for s in one.statements))))
    if page:
        page.send([], draw=draw)
    say(*notes, *loaded.reading_notes())


def _condensed(table: "pd.DataFrame") -> "pd.DataFrame":
    hidden = ["series", "smiles", "varied_atoms", "canonical_smiles", "shape", "similarity", "reason", "measured_lc"]
    view = table.drop(columns=hidden, errors="ignore").dropna(axis=1, how="all")
    return view.rename(columns={"measured_melting_c": "melts_at", "measured_clearing_c": "clears_at"})
