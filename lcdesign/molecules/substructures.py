"""Substructures as a chemist asks for them: by a word, a SMILES or a SMARTS."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rdkit import Chem, rdBase

from lcdesign.errors import InputError

WORDS = {
    "ester": "[#6][CX3](=O)O[#6]", "imine": "[CX3;!R]=[NX2]", "azo": "[#6]N=N[#6]", "tolane": "cC#Cc", "alkyne": "C#C",
    "alkene": "C=C", "cyano": "C#N", "nitro": "[N+](=O)[O-]", "isothiocyanate": "N=C=S", "fluoro": "F",
    "chloro": "Cl", "bromo": "Br", "halogen": "[F,Cl,Br,I]", "alkoxy": "[CX4;!R;!$(CF)]O[#6;R]", "acid": "C(=O)[OH]",
    "biphenyl": "c1ccccc1-c1ccccc1", "terphenyl": "c1ccccc1-c1ccc(cc1)-c1ccccc1", "cyclohexane": "C1CCCCC1",
    "pyridine": "c1ccncc1", "pyrimidine": "c1cncnc1", "dioxane": "C1COCOC1", "naphthalene": "c1ccc2ccccc2c1",
    "thiophene": "c1ccsc1", "oxadiazole": "c1nnco1", "cf2o": "[#6]C(F)(F)O[#6]",
}  # fmt: skip
_ALSO_CALLED = {
    "nitrile": "cyano",
    "schiff base": "imine",
    "fluorine": "fluoro",
    "chlorine": "chloro",
    "ncs": "isothiocyanate",
}
_MAX_CHARACTERS = 500
MAX_CHAIN = 100


def pattern(text: str) -> Chem.Mol:
    """A Kekulé SMILES is read as the aromatic ring that it draws."""
    if word := WORDS.get(_ALSO_CALLED.get(key := text.strip().lower(), key)):
        return Chem.MolFromSmarts(word)
    text = text.strip()
    is_plain = 0 < len(text) <= _MAX_CHARACTERS and text.isascii() and " " not in text
    with rdBase.BlockLogs():
        drawn = Chem.MolFromSmiles(text) if is_plain and "=" in text and "*" not in text else None
        is_kekule = drawn and text.upper() == text.replace("Cl", "CL").replace("Br", "BR") and drawn.GetAromaticAtoms()
        found = Chem.MolFromSmarts(Chem.MolToSmiles(drawn) if is_kekule else text) if is_plain else None
    if found is None:
        raise InputError(
            f"cannot read the substructure {text[:80]!r}; give a SMILES, a SMARTS, or one of {', '.join(WORDS)}"
        )
    return Chem.MergeQueryHs(found)


def patterns(given: str | Sequence[str] | None) -> tuple[Chem.Mol, ...]:
    """Commas part them, except within a SMARTS's brackets."""
    texts = [given] if isinstance(given, str) else given or ()
    return tuple(pattern(one) for text in texts for one in re.split(r",(?![^\[]*\])", text))


@dataclass(frozen=True)
class Sieve:
    required: tuple[Chem.Mol, ...] = ()
    forbidden: tuple[Chem.Mol, ...] = ()

    @classmethod
    def of(cls, require: str | Sequence[str] | None, forbid: str | Sequence[str] | None, max_chain: int | None) -> Self:
        """`max_chain` counts the carbons in a row outside the rings."""
        if max_chain is not None and not 1 <= max_chain <= MAX_CHAIN:
            raise InputError(f"`max_chain` must be from 1 to {MAX_CHAIN}")
        too_long = (Chem.MolFromSmarts("~".join(["[C;!R]"] * (max_chain + 1))),) if max_chain else ()
        return cls(patterns(require), patterns(forbid) + too_long)

    def forbids(self, mol: Chem.Mol) -> bool:
        return any(map(mol.HasSubstructMatch, self.forbidden))

    def passes(self, mol: Chem.Mol) -> bool:
        return all(map(mol.HasSubstructMatch, self.required)) and not self.forbids(mol)
