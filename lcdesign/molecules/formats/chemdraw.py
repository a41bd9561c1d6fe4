"""ChemDraw's cdxml and cdx: one structure for each drawn fragment."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.files.text import open_bytes
from lcdesign.molecules.formats.cdx import as_cdxml
from lcdesign.molecules.formats.shorthand import QUERY, names_one_atom, unexpanded
from lcdesign.molecules.standard import Structure, Unreadable, as_smiles

MAX_BYTES = 100 << 20
# Bonds of even width, which RDKit reads as flat, and the wedges that they stand for.
_AS_WEDGES = {"Bold": "Wedge", "Hash": "WedgedHash", "Dash": "WedgedHash"}


def read_cdxml(path: Path) -> Iterator[Structure]:
    content = _content(path)
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is empty, truncated or no cdxml file: {error}") from error
    yield from _structures(root)


def read_cdx(path: Path) -> Iterator[Structure]:
    root = as_cdxml(_content(path))
    if root is None:
        raise InputError(f"{path} is empty, truncated or no cdx file; save it again, as cdx, cdxml or sdf")
    yield from _structures(root)


def _content(path: Path) -> bytes:
    with open_bytes(path) as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a drawing")
    return content


def _structures(root: ElementTree.Element) -> Iterator[Structure]:
    repeated = {
        atom
        for bracket in root.iter("bracketedgroup")
        if bracket.get("BracketUsage", "Unspecified") != "Unspecified" or bracket.find(".//crossingbond") is not None
        for atom in bracket.get("BracketedObjectIDs", "").split()
    }
    brackets = [_points(mark, "BoundingBox") for mark in root.iter("graphic") if mark.get("GraphicType") == "Bracket"]
    nested = {inner for node in root.iter("n") for inner in node.iter("fragment")}
    for fragment in root.iter("fragment"):
        if fragment in nested or fragment.find("n") is None:
            continue
        label = next(filter(None, map(_unexpanded_label, fragment.iter("n"))), None)
        if label:
            yield Unreadable(f"{unexpanded(label)}; in ChemDraw use Structure > Expand Label")
        elif any(node.get("id") in repeated for node in fragment.iter("n")) or _is_cut(fragment, brackets):
            yield Unreadable("brackets mark a repeat unit; draw the atoms out")
        elif any(len(bond.get("Order", "1").split()) > 1 or bond.get("Order") == "any" for bond in fragment.iter("b")):
            yield Unreadable(QUERY)
        else:
            _draw_wedges(fragment)
            yield _convert(fragment, root)


def _points(element: ElementTree.Element, attribute: str) -> list[complex]:
    numbers = list(map(to_number, element.get(attribute, "").split()))
    return list(map(complex, numbers[::2], numbers[1::2]))


def _is_cut(fragment: ElementTree.Element, brackets: list[list[complex]]) -> bool:
    """Whether a bracket is drawn across a bond, even if it was never attached to the atoms."""

    def parts(line: list[complex], ends: list[complex]) -> bool:
        left, right = (((end - line[0]) * (line[1] - line[0]).conjugate()).imag for end in ends)
        return left * right < 0

    if not brackets:
        return False
    places = {node.get("id"): _points(node, "p") for node in fragment.findall("n")}
    bonds = [places.get(bond.get("B"), []) + places.get(bond.get("E"), []) for bond in fragment.findall("b")]
    return any(len(a) == len(b) == 2 and parts(a, b) and parts(b, a) for a in bonds for b in brackets)


def _unexpanded_label(node: ElementTree.Element) -> str | None:
    """RDKit reads such a node as a single atom, without a word."""
    if node.find("fragment") is not None or node.get("NodeType") == "ExternalConnectionPoint":
        return None
    text = "".join("".join(label.itertext()) for label in node.findall("t")).strip()
    if node.get("NodeType", "Element") != "Element":
        return text or node.get("NodeType")
    element = node.get("Element", "6")
    if not (element.isdecimal() and len(element) < 4 and int(element) <= 118):
        return text or element
    symbol = Chem.GetPeriodicTable().GetElementSymbol(int(element))
    return None if not text or names_one_atom(text, symbol) else text


def _draw_wedges(fragment: ElementTree.Element) -> None:
    """Give each bold or hashed bond a narrow end, at the atom that can be a stereocentre."""
    bonds = fragment.findall("b")
    degrees = Counter(bond.get(end) for bond in bonds for end in "BE")
    flat = {bond.get(end) for bond in bonds if bond.get("Order", "1") != "1" for end in "BE"}
    for bond in bonds:
        display = bond.get("Display", "").replace("HollowWedge", "Wedge")
        can_be_centre = [degrees[bond.get(end)] > 2 and bond.get(end) not in flat for end in "BE"]
        if display in _AS_WEDGES and any(can_be_centre):
            display = _AS_WEDGES[display] + ("Begin" if can_be_centre[0] else "End")
        if display:
            bond.set("Display", display)


def _convert(fragment: ElementTree.Element, root: ElementTree.Element) -> Structure:
    document = ElementTree.Element("CDXML", BondLength=root.get("BondLength") or "14.4")
    ElementTree.SubElement(document, "page").append(fragment)
    try:
        with rdBase.BlockLogs():
            mols = Chem.MolsFromCDXML(ElementTree.tostring(document, encoding="unicode"))
    except (RuntimeError, ValueError, OverflowError, IndexError):
        mols = ()
    return as_smiles(mols[0]) if len(mols) == 1 else Unreadable("the drawing is not a valid structure")
