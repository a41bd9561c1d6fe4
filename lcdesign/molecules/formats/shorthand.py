"""Labels, repeat units and queries. RDKit reads each as some other molecule, without a word."""

import re

from rdkit import Chem

REPEAT_UNIT = "a repeat unit, not a whole molecule"
QUERY = "a query (a list of atoms, or a choice of bonds), not one molecule"
_POLYMER_BRACKETS = ("SRU", "COP", "MON", "MER", "CRO", "GRA", "MOD", "ANY")
# Acetyl, amyl, aryl, propyl and tosyl, which are also symbols of elements.
_GROUPS_LIKE_ELEMENTS = ("Ac", "Am", "Ar", "Pr", "Ts")


def unexpanded(label: str) -> str:
    return f"the label {label[:40]!r} is not expanded into atoms"


def names_one_atom(label: str, symbol: str) -> bool:
    """Whether a label is just that element, with its hydrogens, mass number and charge."""
    one_atom = rf"[-+–−•]?([HD][2-4]?)?(\d{{0,3}}{symbol}|[DT])([HD][2-4]?)?(\d?[-+–−•])*"
    return (label, symbol) == ("Me", "C") or bool(re.fullmatch(one_atom, label))


def shorthand_in(mol: Chem.Mol) -> str | None:
    """Why these atoms and bonds are not the molecule that was meant, or None."""
    if mol.HasProp("_molLinkNodes"):
        return REPEAT_UNIT
    for group in Chem.GetMolSubstanceGroups(mol):
        if reason := _in_brackets(mol, group):
            return reason
    for atom in mol.GetAtoms():
        if reason := _on_atom(atom):
            return reason
    for bond in mol.GetBonds():
        if bond.HasProp("_MolFileBondEndPts"):
            return "a group with no fixed place on its ring, not one molecule"
        if bond.HasQuery() and re.search("Or|Null|!=", bond.DescribeQuery().replace("BondOrder", "")):
            return QUERY
    return None


def _in_brackets(mol: Chem.Mol, group: Chem.SubstanceGroup) -> str | None:
    fields, atoms = group.GetPropsAsDict(), list(group.GetAtoms())
    kind, label = fields["TYPE"], str(fields.get("LABEL", ""))
    if kind in _POLYMER_BRACKETS or (kind == "GEN" and len(group.GetBonds())):
        return REPEAT_UNIT
    # A mol file should list every copy of a multiple group, and every atom of a superatom.
    if kind == "MUL" and str(fields.get("MULT", label)) != f"{len(atoms) / max(len(group.GetParentAtoms()), 1):g}":
        return REPEAT_UNIT
    if kind == "SUP" and len(atoms) == 1 and label:
        return None if names_one_atom(label, mol.GetAtomWithIdx(atoms[0]).GetSymbol()) else unexpanded(label)
    return None


def _on_atom(atom: Chem.Atom) -> str | None:
    symbol = atom.GetSymbol()
    if atom.HasProp("molFileAlias") and not names_one_atom(alias := atom.GetProp("molFileAlias"), symbol):
        return unexpanded(alias)
    if atom.HasProp("atomLabel"):
        # CXSMILES also uses labels to number atoms, as a, 12 or C12.
        label = atom.GetProp("atomLabel")
        if not (names_one_atom(label, symbol) or re.fullmatch(rf"([a-z]|{symbol})?\d*'?", label)):
            return unexpanded(label)
    if symbol in _GROUPS_LIKE_ELEMENTS and atom.GetDegree() == 1:
        return unexpanded(symbol)
    if atom.HasQuery() and atom.GetAtomicNum() and re.search("AtomOr|!=", atom.DescribeQuery()):
        return QUERY
    return None
