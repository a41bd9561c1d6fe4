"""Name substituents and linking groups as the field does.

A group is written from its point of attachment outwards, like SMILES but with each atom's multiple bond after
its symbol: `OCCCC` is butoxy, `C#N#` cyano, and `C=(O=)O` an ester seen from the acid's side.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

# Van der Waals volumes relative to a methyl group, to the precision that steric reasoning needs.
_BULK = {"F": 0.4, "Cl": 0.9, "Br": 1.1, "I": 1.5, "O": 0.6, "N": 0.7, "S": 1.1, "Si": 1.4}
_ATOM = re.compile(r"(\[[^\]]+\]|Cl|Br|[A-Z])[=#/]*")

_NAMED = {
    "": "hydrogen", "C": "methyl", "F": "fluoro", "Cl": "halogen", "Br": "halogen", "I": "halogen",
    "C#N#": "cyano", "N=C==S=": "isothiocyanate", "[N+]=(O=)[O-]": "nitro", "O": "hydroxyl", "N": "amino",
    "C=(O)O=": "acid", "C(F)(F)F": "trifluoromethyl", "OC(F)(F)F": "trifluoromethoxy", "OC(F)F": "trifluoromethoxy",
}  # fmt: skip
_BY_START = (
    ("OC=(O=)", "acyloxy"), ("OC=(C)O=", "acyloxy"), ("C=(O=)O", "carboxylate"), ("NC=(", "amide"),
    ("C=(O=)N", "amide"), ("C=(N)", "amide"), ("C=(O=)", "acyl"), ("C=(C)O=", "acyl"), ("C=O=", "acyl"),
    ("C=C=", "conjugated"), ("C#C#", "conjugated"), ("C=N=", "conjugated"), ("N=", "conjugated"),
    ("O", "alkoxy"), ("S", "thioether"), ("N", "amino"), ("C", "alkyl"),
)  # fmt: skip
GROUP_KINDS = tuple(dict.fromkeys([*_NAMED.values(), *(kind for _, kind in _BY_START), "other"]))

_LINKS = {
    "": "direct", "C=(O=)-O": "ester", "C=-N=": "imine", "N=-N=": "azo", "C=-C=": "ethene", "C#-C#": "ethyne",
    "C#-C#-C#-C#": "ethyne", "C-O": "methyleneoxy", "C-C": "ethylene", "C(F)(F)-O": "difluoromethoxy",
    "C=(O=)-N": "amide", "C=(O=)-S": "thioester", "C=-C=-C=(O=)-O": "cinnamate", "N=-[N+]=([O-])": "azo",
}  # fmt: skip
LINK_KINDS = (*dict.fromkeys(_LINKS.values()), "conjugated", "even", "odd", "spacer")


@dataclass(frozen=True, slots=True)
class Group:
    text: str
    kind: str
    length: int  # atoms along its longest path
    atoms: int
    bulk: float
    methylenes: int
    branches: int
    z_bonds: int
    multiple_bonds: int  # other C=C and C≡C
    unsaturation_at: int  # how many atoms precede the first of any of those
    ethers: int  # oxygens beyond the linking one
    carbonyls: int
    fluorines: int
    donors: int  # OH, NH and nitro
    hydrogen_bond_donors: int
    acids: int
    polar_end: bool


@lru_cache(maxsize=8192)
def describe_group(text: str, length: int) -> Group:
    symbols = _ATOM.findall(text)
    kind = _NAMED.get(text) or next((kind for start, kind in _BY_START if text.startswith(start)), "other")
    tail = text[1:] if length > 2 else ""
    unsaturated = re.search(r"C[=#/]C[=#/]", text)
    return Group(
        text=text,
        kind=kind,
        length=length,
        atoms=len(symbols),
        bulk=sum(_BULK.get(symbol, 1.0) for symbol in symbols),
        methylenes=len(re.findall(r"C(?![=#/(l])", text)),
        branches=len(re.findall(r"C\(C", text)),
        z_bonds=text.count("/") // 2,
        multiple_bonds=len(re.findall(r"C[=#](?:\(C\))?C[=#]", text)),
        unsaturation_at=len(_ATOM.findall(text[: unsaturated.start()])) + 1 if unsaturated else 0,
        ethers=len(re.findall(r"(?<=C)OC(?!=)", tail)),
        carbonyls=text.count("O="),
        fluorines=symbols.count("F"),
        donors=len(re.findall(r"O(?=\)|$)|N(?![=#/(])", text)),
        hydrogen_bond_donors=len(re.findall(r"O(?=\)|$)|N(?![=#/(+-])", text)),
        acids=text.count("C=(O)O="),
        polar_end=length > 2 and bool(re.search(r"C(Cl|Br|I|F|#N#)$", tail)),
    )


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    kind: str
    length: int
    direction: int  # +1 if it reads as named (C(=O)O, CH=N, CH2O) along the axis, −1 if reversed, else 0


@lru_cache(maxsize=8192)
def describe_link(atoms: tuple[str, ...]) -> Link:
    forward, backward = "-".join(atoms), "-".join(reversed(atoms))
    direction = 0 if forward == backward else 1 if forward in _LINKS else -1 if backward in _LINKS else 0
    kind = _LINKS.get(forward) or _LINKS.get(backward)
    if kind is None:
        flexible = sum(not re.match(r"[^(]*[=#/]", atom) for atom in atoms)
        saturated = sum(bool(re.match(r"(C|\[Si\])(\(|$)", atom)) for atom in atoms)
        if saturated >= 3 and len(atoms) > 4:
            kind = "spacer"
        else:
            kind = "odd" if len(atoms) % 2 else "even" if flexible > 1 else "conjugated"
    return Link(forward, kind, len(atoms), direction)
