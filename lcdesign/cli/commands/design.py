from pathlib import Path
from typing import Annotated, Any

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.errors import InputError

_MODIFY = 'design modify "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1" --by clearing_c --top 5'
app = typer.Typer(help="Propose molecules: change one, or search a library.", epilog=options.example(_MODIFY))


@app.command(epilog=options.example(_MODIFY))
@options.command
def modify(
    smiles: Annotated[str, typer.Argument(help="The molecule to change.")],
    by: Annotated[
        str | None, typer.Option(help="Rank by p_lc (the default), clearing_c, melting_c or range_c.")
    ] = None,
    top: options.Top = None,
    model: options.MoleculeModelName = "default",
    *,
    to: options.ToMolecules,
    workers: options.Local,
) -> None:
    """Try lateral groups, other links and other terminal groups, and rank them by their effect."""
    to.show(lcdesign.design_modify.result(smiles, by=by, top=top, model=model, workers=workers), views.effects)


def _building(
    blocks: Annotated[
        Path | None, typer.Option(help="A table of your own blocks, with columns kind and smiles.")
    ] = None,
    shapes: Annotated[str, typer.Option(help="rod, bent-core, or both.")] = "rod,bent-core",
    rod_rings: Annotated[str, typer.Option(help="How many rings a rod has, from 2 to 4.")] = "2-3",
    unsymmetric: Annotated[bool, typer.Option("--unsymmetric", help="Let a bent core's two arms differ.")] = False,
) -> dict[str, Any]:
    return {"blocks": blocks, "shapes": shapes, "rod_rings": rod_rings, "unsymmetric": unsymmetric}


@app.command(epilog=options.example('design library --goal "from below 60 to above 120" --sample 2000 --top 5'))
@options.command
def library(
    goal: Annotated[
        str | None, typer.Option(help="The range to be liquid crystalline over: 60-120, or 330-390K.")
    ] = None,
    sample: Annotated[int | None, typer.Option(help="Screen only this many, drawn at random.")] = None,
    count: Annotated[bool, typer.Option("--count", help="Only say how large the library is.")] = False,
    top: options.Top = 20,
    model: options.MoleculeModelName = "default",
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    building: Annotated[dict, _building],
    to: options.ToMolecules,
    workers: options.Cluster,
) -> None:
    """Enumerate molecules from building blocks, and return a diverse short list for a goal."""
    if count:
        from lcdesign.files.tables import Reading

        if goal or sample or to.path or to.format:
            raise InputError("--count only prints the library's size; leave out the goal, the sample and the output")
        return print(lcdesign.build_library(**building, reading=Reading(**reading)).size)
    how = {"sample": sample, "top": top, "model": model, "seed": seed}
    to.show(lcdesign.design_library.result(goal, **how, workers=workers, **building, **reading), views.molecules)
