from pathlib import Path
from typing import Annotated, Any

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.errors import InputError

_MODIFY = 'design modify "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1" --by clearing_c --top 5'
app = typer.Typer(
    help="Propose what to make: change a molecule, search a library, or choose a host mixture.",
    epilog=options.example(_MODIFY),
)


@app.command(epilog=options.example(_MODIFY))
@options.command
def modify(
    smiles: options.Molecule,
    by: Annotated[
        str | None, typer.Option(help="Rank by p_lc (the default), clearing_c, melting_c or range_c.")
    ] = None,
    goal: options.Goal = None,
    top: options.Top = None,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    to: options.ToMolecules,
    workers: options.Local,
) -> None:
    """Try other lateral groups, links, terminal groups, rings and centres, and rank them by their effect."""
    result = lcdesign.design_modify.result(smiles, by=by, goal=goal, top=top, workers=workers, **knowing, **reading)
    to.show(result, views.effects)


def _building(
    blocks: Annotated[
        Path | None, typer.Option(help="A table of your own blocks, with columns kind and smiles.")
    ] = None,
    shapes: Annotated[str, typer.Option(help="Any of rod, bent-core and dimer.")] = "rod,bent-core,dimer",
    rod_rings: Annotated[str, typer.Option(help="How many rings a rod has, from 2 to 4.")] = "2-3",
    unsymmetric: Annotated[bool, typer.Option("--unsymmetric", help="Let the two arms differ.")] = False,
    shelf: Annotated[
        Path | None, typer.Option(help="Your reagents: acids, phenols, aldehydes, anilines, boronic acids, halides.")
    ] = None,
    forbid: Annotated[list[str] | None, typer.Option(help="A substructure that no molecule may hold.")] = None,
    max_chain: Annotated[int | None, typer.Option(help="The most carbons in a row, outside the rings.")] = None,
) -> dict[str, Any]:
    shape = {"shapes": shapes, "rod_rings": rod_rings, "unsymmetric": unsymmetric}
    return {"blocks": blocks, **shape, "shelf": shelf, "forbid": forbid, "max_chain": max_chain}


@app.command(epilog=options.example('design library --goal "from below 60 to above 120" --sample 2000 --top 5'))
@options.command
def library(
    goal: options.Goal = None,
    require: Annotated[
        list[str] | None, typer.Option(help="A substructure that each must hold: SMILES, SMARTS or a word like tolane.")
    ] = None,
    sample: Annotated[int | None, typer.Option(help="Screen only this many, drawn at random.")] = None,
    count: Annotated[bool, typer.Option("--count", help="Only say how large the library is.")] = False,
    top: options.Top = 20,
    seed: options.Seed = 0,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    building: Annotated[dict, _building],
    to: options.ToMolecules,
    workers: options.Cluster,
) -> None:
    """Enumerate molecules from building blocks or your reagents, and return a diverse short list for a goal."""
    if count:
        from lcdesign.files.tables import Reading

        if goal or require or sample or to.path or to.format:
            raise InputError("--count only prints the library's size; leave out the goal, --require, --sample and -o")
        return print(lcdesign.build_library(**building, reading=Reading(**reading)).size)
    how = {"sample": sample, "top": top, "require": require, "seed": seed, **knowing}
    to.show(lcdesign.design_library.result(goal, **how, workers=workers, **building, **reading), views.short_list)


@app.command(epilog=options.example('design host 5CB 7CB 8OCB 5CT PCH3 PCH5 --goal "melting < 0, clearing > 70" -k 3'))
@options.command
def host(
    compounds: Annotated[
        list[str] | None, typer.Argument(help="Structures, or a table of them with what you have measured.")
    ] = None,
    goal: options.Goal = None,
    k: Annotated[int, typer.Option("-k", "--k", "--components", help="How many components.")] = 4,
    top: Annotated[int, typer.Option(help="Give this many mixtures.")] = 1,
    grams: options.Grams = None,
    column: options.Column = None,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """Choose the few compounds whose eutectic best meets a goal, and give its recipe."""
    source = options.molecule_source(compounds, reading)
    how = {"top": top, "grams": grams, "column": column, **knowing}
    result = lcdesign.design_host.result(source, goal, k, **how, **reading)
    to.show(result, lambda table: views.mixtures(table.drop(columns="caution")))  # it is said in words
