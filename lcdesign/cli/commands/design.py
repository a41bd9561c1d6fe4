from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lcdesign.cli import options
from lcdesign.cli.output import TABLES, Destination, drawn_by, say, with_progress

if TYPE_CHECKING:
    import pandas as pd

_MODIFY = 'design modify "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1" --by clearing_c --top 5'
app = typer.Typer(help="Propose molecules: change one, or search a library.", epilog=options.example(_MODIFY))
_KINDS = (*TABLES, "sdf", "html")


@app.command(epilog=options.example(_MODIFY))
def modify(
    smiles: Annotated[str, typer.Argument(help="The molecule to change.")],
    by: Annotated[
        str | None, typer.Option(help="Rank by p_lc (the default), clearing_c, melting_c or range_c.")
    ] = None,
    top: options.Top = None,
    model: options.MoleculeModelName = "default",
    output: options.Output = None,
    format: options.Format = None,
    jobs: options.Jobs = None,
) -> None:
    """Try lateral groups, other links and other terminal groups, and rank them by their effect."""
    from lcdesign.design.modify import design_modify
    from lcdesign.parallel import Workers
    from lcdesign.screening.model import MoleculeModel

    destination, loaded = Destination(output, format, [model], _KINDS), MoleculeModel.load(model)
    table = design_modify(smiles, by=by, top=top, model=loaded, workers=Workers(jobs))
    notes = loaded.reading_notes()
    destination.send(table, _effects, drawn_by("molecules.page", "Structural changes", notes), notes)


def _effects(table: "pd.DataFrame") -> "pd.DataFrame":
    return table.filter(regex="^(change|delta_.*|p_lc|clearing_c.*|in_domain|smiles)$").pipe(
        lambda t: t.assign(note=t.pop("smiles"))
    )


@app.command(epilog=options.example('design library --goal "from below 60 to above 120" --sample 2000 --top 5'))
def library(
    goal: Annotated[
        str | None, typer.Option(help="The range in °C to be liquid crystalline over, such as 60-120.")
    ] = None,
    blocks: Annotated[
        Path | None, typer.Option(help="A table of your own blocks, with columns kind and smiles.")
    ] = None,
    shapes: Annotated[str, typer.Option(help="rod, bent-core, or both.")] = "rod,bent-core",
    rod_rings: Annotated[str, typer.Option(help="How many rings a rod has, from 2 to 4.")] = "2-3",
    unsymmetric: Annotated[bool, typer.Option("--unsymmetric", help="Let a bent core's two arms differ.")] = False,
    sample: Annotated[int | None, typer.Option(help="Screen only this many, drawn at random.")] = None,
    count: Annotated[bool, typer.Option("--count", help="Only say how large the library is.")] = False,
    top: options.Top = 20,
    model: options.MoleculeModelName = "default",
    output: options.Output = None,
    format: options.Format = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    checkpoint: options.Checkpoint = None,
) -> None:
    """Enumerate molecules from building blocks, and return a diverse short list for a goal."""
    from lcdesign.cli.commands.screen import condensed
    from lcdesign.design.library import build_library, design_library
    from lcdesign.molecules.templates import parse_range
    from lcdesign.parallel import Workers
    from lcdesign.screening.model import MoleculeModel

    destination = Destination(output, format, [blocks, model], _KINDS)
    kinds, rings = options.comma_list(shapes.replace("both", "rod,bent-core")), parse_range(rod_rings)
    if count:
        print(build_library(blocks, kinds, rings, unsymmetric).size)
        return

    def watch(chunks: Iterator, size: int, screened: int) -> Iterator:
        say(f"The library has {size:,} molecules; screening {'all' if size == screened else f'{screened:,} of them'}.")
        return with_progress(chunks, "molecules", screened, lambda chunk: chunk[0])

    loaded = MoleculeModel.load(model)
    table = design_library(
        goal,
        blocks=blocks,
        shapes=kinds,
        rod_rings=rings,
        unsymmetric=unsymmetric,
        sample=sample,
        top=top or 0,
        model=loaded,
        seed=seed,
        workers=Workers(jobs, scheduler, checkpoint),
        watch=watch,
    )
    notes = ["p_goal is the chance of a mesophase over the whole goal range.", *loaded.reading_notes()]
    destination.send(table, condensed, drawn_by("molecules.page", "Short list", notes), notes)
