"""Series templates: a SMILES with `{n}` and `{m}` where the carbons go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lcdesign.errors import InputError

MAX_N = 100
ATOM = re.compile(r"\[[^\]]+\]|Cl|Br|[A-Za-z*]")
_SLOT = re.compile(r"(?:C|\[CH2\]|\(CH2\))?\{(?:([^{}:]+):)?([nm])([+-]\d{1,2})?\}(?:H\{2[nm](?:\+1)?\})?")
WORKING = "C{n}Oc1ccc(-c2ccc(C#N)cc2)cc1"


@dataclass(frozen=True)
class Template:
    """`C{n}`, or `{n}` alone, is n carbons; `{n-2}` is two fewer; `{OCC:n}` repeats another unit."""

    text: str

    def __post_init__(self) -> None:
        if set("{}") & set(_SLOT.sub("", self.text)) or "n" not in self.variables:
            raise InputError(
                f"cannot read the template {self.text[:200]!r}; mark the chain with {{n}}, as in {WORKING}"
            )

    @property
    def variables(self) -> list[str]:
        return sorted({slot[2] for slot in _SLOT.finditer(self.text)}, reverse=True)

    def member(self, n: int, m: int = 0) -> tuple[str, list[int]] | None:
        """The SMILES, and the varied atoms counted from 0. None if a chain would vanish."""
        built = self.with_runs(n, m)
        return built and (built[0], [atom for _, atoms in built[1] for atom in atoms])

    def with_runs(self, n: int, m: int = 0) -> tuple[str, list[tuple[str, range]]] | None:
        """The SMILES, and for each slot its variable and its atoms."""
        smiles, position = "", 0
        varied: list[tuple[str, range]] = []
        for slot in _SLOT.finditer(self.text):
            count = (n if slot[2] == "n" else m) + int(slot[3] or 0)
            if count < 1:
                return None
            smiles += self.text[position : slot.start()] + (slot[0][: slot[0].index("{")] if slot[1] else "")
            before = len(ATOM.findall(smiles))
            smiles += (slot[1] or "C") * count
            varied.append((slot[2], range(before, len(ATOM.findall(smiles)))))
            position = slot.end()
        return smiles + self.text[position:], varied


def parse_range(given: str | int | Sequence[int]) -> list[int]:
    """`1-18`, `4,6,8` or `4-16:2`."""
    text = str(given) if isinstance(given, str | int) else ",".join(map(str, given[: MAX_N + 1]))
    values: set[int] = set()
    for part in re.split(r"[,;]", text):
        found = re.fullmatch(
            r"\s*([0-9]{1,3})\s*(?:(?:-|–|\.\.|to|:)\s*([0-9]{1,3})\s*(?::\s*([1-9][0-9]?)\s*)?)?", part
        )
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= MAX_N:
            raise InputError(
                f"cannot read the range {text[:80]!r}; give numbers from 1 to {MAX_N}, like 1-18, 4,6,8 or 4-16:2"
            )
        values.update(range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1)))
    return sorted(values)
