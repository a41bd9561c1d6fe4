"""ChemDraw's cdxml: one structure for each drawn fragment."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.files.text import open_bytes
from lcdesign.molecules.standard import Structure, Unreadable, as_smiles

MAX_BYTES = 100 << 20


def read_cdxml(path: Path) -> Iterator[Structure]:
    with open_bytes(path) as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a drawing")
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is empty, truncated or no cdxml file: {error}") from error
    repeated = {
        atom
        for bracket in root.iter("bracketedgroup")
        if bracket.get("BracketUsage", "Unspecified") != "Unspecified"
        for atom in bracket.get("BracketedObjectIDs", "").split()
    }
    nested = {inner for node in root.iter("n") for inner in node.iter("fragment")}
    for fragment in root.iter("fragment"):
        if fragment in nested or fragment.find("n") is None:
            continue
        label = next(filter(None, map(_unexpanded_label, fragment.iter("n"))), None)
        if label:
            yield Unreadable(
                f"the label {label!r} is not expanded into atoms; in ChemDraw use Structure > Expand Label"
            )
        elif any(node.get("id") in repeated for node in fragment.iter("n")):
            yield Unreadable("brackets mark a repeat unit; draw the atoms out")
        else:
            yield _convert(fragment, root)


def _unexpanded_label(node: ElementTree.Element) -> str | None:
    """RDKit reads such a node as a single atom, without a word."""
    if node.find("fragment") is not None or node.get("NodeType") == "ExternalConnectionPoint":
        return None
    text = "".join("".join(label.itertext()) for label in node.findall("t")).strip()
    if node.get("NodeType", "Element") != "Element":
        return text or node.get("NodeType")
    symbol = Chem.GetPeriodicTable().GetElementSymbol(min(int(node.get("Element", "6")), 118))
    one_atom = rf"[-+–−•]?([HD][2-4]?)?(\d{{0,3}}{symbol}|[DT])([HD][2-4]?)?(\d?[-+–−•])*"
    return None if not text or re.fullmatch(one_atom, text) else text


def _convert(fragment: ElementTree.Element, root: ElementTree.Element) -> Structure:
    document = ElementTree.Element("CDXML", BondLength=root.get("BondLength") or "14.4")
    ElementTree.SubElement(document, "page").append(fragment)
    try:
        with rdBase.BlockLogs():
            mols = Chem.MolsFromCDXML(ElementTree.tostring(document, encoding="unicode"))
    except (RuntimeError, ValueError):
        mols = ()
    return as_smiles(mols[0]) if len(mols) == 1 else Unreadable("the drawing is not a valid structure")
