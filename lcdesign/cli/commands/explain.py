import lcdesign
from lcdesign.cli import options, views
from lcdesign.cli.messages import say

EXAMPLE = options.example("explain 5CB", 'explain "CCCCOc1ccc(C(=O)Oc2ccc(C#N)c(F)c2)cc1" --report why.html')


@options.command
def run(
    molecule: options.Molecule,
    *,
    knowing: options.Knowing,
    reading: options.Reading,
    to: options.ToPicture,
) -> None:
    """What each part of a molecule adds to its clearing point, melting point and chance of a mesophase."""
    result = lcdesign.explain.result(molecule, **knowing, **reading)
    if to.kind == "table":
        from lcdesign.cli.terminal import print_table

        row = result.subject[0].screened.assign(neighbours="")
        row.insert(0, "canonical_smiles", result.subject[0].smiles)
        print_table([views.molecules(row)], gap=True)
    to.show(result, lambda table: views.parts(table, result.subject[0].targets))
    if to.kind == "table":
        say(*(f"Nearest measured: {neighbour}" for neighbour in result.subject[0].neighbours))
