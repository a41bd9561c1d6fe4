"""ChemDraw's binary cdx, turned into the cdxml that says the same.

RDKit reads cdx too, but drops labels, brackets and bold bonds without a word, and shows no trace of them afterwards.
"""

import struct
from collections.abc import Callable, Mapping
from xml.etree import ElementTree

_SIGNATURE, _HEADER_BYTES = b"VjCD0100", 28
_MAX_DEPTH = 100
_FIRST_OBJECT, _TEXT, _LONG = 0x8000, 0x0700, 0xFFFF
_OBJECTS = {0x8003: "fragment", 0x8004: "n", 0x8005: "b", 0x8006: "t", 0x8017: "bracketedgroup", 0x8019: "crossingbond"}
_NODE_TYPES = (
    "Unspecified", "Element", "ElementList", "ElementListNickname", "Nickname", "Fragment", "Formula",
    "GenericNickname", "AnonymousAlternativeGroup", "NamedAlternativeGroup", "MultiAttachment", "VariableAttachment",
    "ExternalConnectionPoint", "LinkNode",
)  # fmt: skip
_DISPLAYS = (
    "Solid", "Dash", "Hash", "WedgedHashBegin", "WedgedHashEnd", "Bold", "WedgeBegin", "WedgeEnd", "Wavy",
    "HollowWedgeBegin", "HollowWedgeEnd",
)  # fmt: skip
_ORDERS = {0x1: "1", 0x2: "2", 0x4: "3", 0x8: "4", 0x80: "1.5", 0x1000: "dative", 0x2000: "ionic", 0x4000: "hydrogen"}
_UNITS_PER_POINT = 65536


def _integer(data: bytes) -> int:
    return int.from_bytes(data[:4], "little", signed=True)


def _number(data: bytes) -> str:
    return str(_integer(data))


def _identifiers(data: bytes) -> str:
    return " ".join(str(number) for (number,) in struct.iter_unpack("<i", data))


def _position(data: bytes) -> str:
    y, x = struct.unpack("<ii", data)
    return f"{x / _UNITS_PER_POINT:.3f} {y / _UNITS_PER_POINT:.3f}"


def _named(names: Mapping[int, str], otherwise: str) -> Callable[[bytes], str]:
    return lambda data: names.get(_integer(data), otherwise)


_ATTRIBUTES: dict[int, tuple[str, Callable[[bytes], str]]] = {
    0x0200: ("p", _position),
    0x0400: ("NodeType", _named(dict(enumerate(_NODE_TYPES)), "Unspecified")),
    0x0402: ("Element", _number),
    0x0420: ("Isotope", _number),
    0x0421: ("Charge", _number),
    0x0422: ("Radical", _named({1: "Singlet", 2: "Doublet", 3: "Triplet"}, "None")),
    0x042B: ("NumHydrogens", _number),
    0x0431: ("BondOrdering", _identifiers),
    0x0505: ("ConnectionOrder", _identifiers),
    0x0600: ("Order", _named(_ORDERS, "any")),
    0x0601: ("Display", _named(dict(enumerate(_DISPLAYS)), "Solid")),
    0x0604: ("B", _number),
    0x0605: ("E", _number),
    0x0805: ("BondLength", lambda data: f"{_integer(data) / _UNITS_PER_POINT:.3f}"),
    0x0A24: ("BracketUsage", _named({0: "Unspecified"}, "SRU")),
    0x0A27: ("BracketedObjectIDs", _identifiers),
}


def as_cdxml(content: bytes) -> ElementTree.Element | None:
    """None if it is no whole cdx file. That is a tree of objects and properties, in which a zero ends an object."""
    if not content.startswith(_SIGNATURE):
        return None
    root = ElementTree.Element("CDXML")
    opened, place = [root], _HEADER_BYTES
    try:
        while 0 < len(opened) < _MAX_DEPTH:
            (tag,) = struct.unpack_from("<H", content, place)
            place += 2
            if tag == 0:
                opened.pop()
            elif tag >= _FIRST_OBJECT:
                (number,) = struct.unpack_from("<i", content, place)
                place += 4
                if tag != _FIRST_OBJECT:  # the document, which is the root; most files open it within the header
                    opened.append(ElementTree.SubElement(opened[-1], _OBJECTS.get(tag, "group"), id=str(number)))
            else:
                data, place = _property(content, place)
                _set(opened[-1], tag, data)
    except struct.error:
        return None
    return None if opened else root


def _property(content: bytes, place: int) -> tuple[bytes, int]:
    """Its data, and the place after it."""
    (size,) = struct.unpack_from("<H", content, place)
    place += 2
    if size == _LONG:
        (size,) = struct.unpack_from("<I", content, place)
        place += 4
    return content[place : place + size], place + size


def _set(element: ElementTree.Element, tag: int, data: bytes) -> None:
    if tag == _TEXT:
        (styles,) = struct.unpack_from("<H", data)
        text = data[2 + 10 * styles :].decode("cp1252", errors="replace")
        ElementTree.SubElement(element, "s").text = "".join(filter(str.isprintable, text))
    elif tag in _ATTRIBUTES:
        name, read = _ATTRIBUTES[tag]
        element.set(name, read(data))
