"""Hall and Kier's electrotopological states, which RDKit gives for each atom, gathered by atom type."""

from lcdesign.molecules.descriptors.topological.graph import Graph


def estate_by_atom_type(graph: Graph) -> dict[str, float]:
    from mordred.EState import es_types
    from rdkit.Chem import EState

    states: dict[str, list[float]] = {name: [] for name in es_types}
    for names, state in zip(EState.TypeAtoms(graph.mol), EState.EStateIndices(graph.mol).tolist()):
        for name in names:
            states.setdefault(name, []).append(state)
    values: dict[str, float] = {}
    for name, members in states.items():
        values |= {f"N{name}": len(members), f"S{name}": sum(members)}
        if members:
            values |= {f"MAX{name}": max(members), f"MIN{name}": min(members)}
    return values
