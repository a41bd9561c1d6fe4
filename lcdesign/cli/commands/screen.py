from typing import TYPE_CHECKING, Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import TABLES, Destination, drawn_by, watched

if TYPE_CHECKING:
    import pandas as pd

EXAMPLE = options.example('screen "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1"', "screen data/candidates.csv -o screened.html")


def run(
    molecules: options.Molecules = None,
    model: options.MoleculeModelName = "default",
    output: options.Output = None,
    format: options.Format = None,
    top: options.Top = None,
    min_p: Annotated[float | None, typer.Option(help="Keep rows with at least this probability.")] = None,
    column: options.Column = None,
    strict: options.Strict = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    checkpoint: options.Checkpoint = None,
) -> None:
    """Will these molecules be liquid crystals, and between which temperatures?

    Writes csv, tsv, json, xlsx, sdf or html.
    """
    from lcdesign.parallel import Workers
    from lcdesign.screening.model import MoleculeModel
    from lcdesign.screening.screen import shortlist, stream_screen

    source = options.molecule_source(molecules)
    destination = Destination(output, format, [source, model], (*TABLES, "sdf", "html"))
    loaded = MoleculeModel.load(model)
    frames = watched(stream_screen(source, loaded, column, Workers(jobs, scheduler, checkpoint)), "molecules", strict)
    notes = loaded.reading_notes()
    page = drawn_by("molecules.page", "Screened molecules", notes)
    destination.send(shortlist(frames, loaded, top, min_p), condensed, page, notes)


def condensed(frame: "pd.DataFrame") -> "pd.DataFrame":
    """What fits a terminal: one of the user's columns to tell rows apart, and ours."""
    import pandas as pd

    from lcdesign.files.tables import name_key

    start = list(frame.columns).index("canonical_smiles")
    named = [
        name for name in frame.columns[:start] if name_key(name) in ("name", "id", "nr", "no", "compound", "title")
    ]
    written = [name for name in frame.columns[:start] if "smiles" in name_key(name)]
    label = frame["canonical_smiles"]
    for name in written[:1]:
        label = label.astype(object).fillna(frame[name])
    for name in named[:1]:
        label = frame[name].where(frame[name] != "", label)
    view = pd.concat([label.rename("molecule"), frame.iloc[:, start + 1 :]], axis=1)
    if "neighbours" in view:
        known = zip(
            *(view.pop(f"measured_{name}") for name in ("lc", "melting_c", "clearing_c")), view.pop("neighbours")
        )
        view["nearest"] = [_measured_note(*values) for values in known]
    return view


def _measured_note(lc: object, melting: float, clearing: float, neighbours: object) -> str:
    import pandas as pd

    from lcdesign.screening.neighbours import summary

    if not pd.isna([lc, melting, clearing]).all():
        return f"measured: {summary(float('nan') if pd.isna(lc) else float(lc), melting, clearing)}"  # type: ignore[arg-type]
    return f"nearest measured: {neighbours.split('; ')[0]}" if isinstance(neighbours, str) and neighbours else ""
