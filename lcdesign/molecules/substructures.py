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
    "thiophene": "c1ccsc1", "oxadiazole": "c1nnco1", "sterol": "C1~C~C~C2~C(~C1)~C~C~C1~C2~C~C~C2~C~C~C~C~21",
    "cf2o": "[#6]C(F)(F)O[#6]", "aldehyde": "[#6][CH]=O",
}  # fmt: skip
_ALSO_CALLED = {
    "nitrile": "cyano",
    "schiff base": "imine",
    "fluorine": "fluoro",
    "chlorine": "chloro",
    "ncs": "isothiocyanate",
}
# As a chemist writes groups. As SMILES these would be a peroxide, an amine and so on.
_FORMULAS = {
    "COO": WORDS["ester"], "OOC": WORDS["ester"], "OCO": WORDS["ester"], "CO2": WORDS["ester"], "COOH": WORDS["acid"],
    "CN": WORDS["cyano"], "NCS": WORDS["isothiocyanate"], "NO2": WORDS["nitro"], "CH=N": WORDS["imine"],
    "N=CH": WORDS["imine"], "C≡C": WORDS["alkyne"], "CH=CH": WORDS["alkene"], "CF3": "C(F)(F)F", "OCF3": "OC(F)(F)F",
    "OCF2": WORDS["cf2o"], "OH": "[OX2H]", "OCH3": "[#6]O[CH3]", "CH2O": "[#6;R][CH2]O[#6;R]",
    "CHO": WORDS["aldehyde"],
}  # fmt: skip
_MAX_CHARACTERS = 500
MAX_CHAIN = 100


def _named(text: str) -> str | None:
    key = text.strip().lower()
    return _FORMULAS.get(text.strip()) or WORDS.get(_ALSO_CALLED.get(key, key))


def pattern(text: str) -> Chem.Mol:
    """A Kekulé SMILES is read as the aromatic ring that it draws."""
    if smarts := _named(text):
        return Chem.MolFromSmarts(smarts)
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


def _each(given: str | Sequence[str] | None) -> list[str]:
    """Commas part them, except within a SMARTS's brackets."""
    texts = [given] if isinstance(given, str) else given or ()
    return [one.strip() for text in texts for one in re.split(r",(?![^\[]*\])", text)]


@dataclass(frozen=True)
class Sieve:
    required: tuple[Chem.Mol, ...] = ()
    forbidden: tuple[Chem.Mol, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, require: str | Sequence[str] | None, forbid: str | Sequence[str] | None, max_chain: int | None) -> Self:
        """`max_chain` counts the carbons in a row outside the rings."""
        if max_chain is not None and not 1 <= max_chain <= MAX_CHAIN:
            raise InputError(f"`max_chain` must be from 1 to {MAX_CHAIN}")
        too_long = (Chem.MolFromSmarts("~".join(["[C;!R]"] * (max_chain + 1))),) if max_chain else ()
        required, forbidden = _each(require), _each(forbid)
        notes = (f"{text} is read as the SMARTS {_named(text) or text}." for text in (*required, *forbidden))
        return cls(tuple(map(pattern, required)), (*map(pattern, forbidden), *too_long), tuple(notes))

    def forbids(self, mol: Chem.Mol) -> bool:
        return any(map(mol.HasSubstructMatch, self.forbidden))

    def passes(self, mol: Chem.Mol) -> bool:
        return all(map(mol.HasSubstructMatch, self.required)) and not self.forbids(mol)
