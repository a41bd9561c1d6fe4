"""Building blocks, and the library of molecules that they make. Any member can be built from its number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt, prod
from typing import Any

from rdkit import Chem, rdBase

from lcdesign.errors import InputError, choose
from lcdesign.files.tables import Reading, Table
from lcdesign.quantities import BLOCK, BLOCK_KIND

BUILT_IN = {
    "core": [
        "*c1cccc(*)c1", "*c1cccc(*)c1C", "*c1ccc(Cl)c(*)c1", "*c1ccc(C#N)c(*)c1", "*c1cccc(*)c1[N+](=O)[O-]",
    ],
    "ring": ["*c1ccc(*)cc1", "*c1ccc(*)c(F)c1", "*c1ccc(*)c(F)c1F", "*c1cnc(*)nc1", "*C1CCC(*)CC1"],
    "link": ["**", "*C(=O)O*", "*C=N*", "*N=N*", "*C#C*"],
    "chain": ["*CCC", "*CCCCC", "*CCCCCCC", "*OCCCC", "*OCCCCCCCC", "*OCCCCCCCCCCCC", "*C#N", "*F"],
}  # fmt: skip
MAX_BLOCKS = 1000
_HOLE = "*"


@dataclass(frozen=True)
class Block:
    """As text to nest: it follows the atom before it, and what comes next takes the place of its `*`."""

    forward: str
    backward: str


def read_blocks(source: Any = None, reading: Reading | None = None) -> dict[str, list[Block]]:
    """`source` is a table with `kind` and `smiles`. A kind that it lacks keeps the built-in blocks."""
    given: dict[str, list[Block]] = {}

    def interpret(table: Table) -> None:
        if len(table) > MAX_BLOCKS:
            raise InputError(f"over {MAX_BLOCKS:,} building blocks, the limit")
        kinds, smiles = table.text(table.require(BLOCK_KIND)), table.text(table.require(BLOCK))
        for index, (kind, text) in enumerate(zip(kinds, smiles)):
            try:
                kind = choose(kind.lower().removesuffix("s"), BUILT_IN, "kind of block")
                given.setdefault(kind, []).append(parse_block(kind, text))
            except InputError as error:
                table.complain(index, str(error))
        table.refuse_problems()

    if source is not None:
        (reading or Reading()).table(source, interpret, lambda cell: "*" in cell)
    blocks = {kind: [parse_block(kind, text) for text in texts] for kind, texts in BUILT_IN.items()} | given
    return {
        kind: list({frozenset((b.forward, b.backward)): b for b in found}.values()) for kind, found in blocks.items()
    }


def parse_block(kind: str, text: str) -> Block:
    with rdBase.BlockLogs():
        mol = (
            Chem.MolFromSmiles(re.sub(r"\[\d*\*(:\d+)?\]", "*", text))
            if 0 < len(text) < 500 and " " not in text
            else None
        )
    stars = [atom for atom in mol.GetAtoms() if not atom.GetAtomicNum()] if mol else []
    needs_ring = kind in ("core", "ring")
    # These rules also make each molecule's division into blocks unique, so the library has no duplicates.
    if (
        mol is None
        or len(stars) != (1 if kind == "chain" else 2)
        or "." in text
        or mol.GetNumAtoms() < 2
        or any(star.GetDegree() != 1 or star.GetTotalValence() != 1 for star in stars)
        or (
            not all(star.GetNeighbors()[0].IsInRing() for star in stars) if needs_ring else mol.GetRingInfo().NumRings()
        )
        or mol.HasSubstructMatch(Chem.MolFromSmarts("[R]!@[R]"))
    ):
        shape = (
            "one ring system with two * on it" if needs_ring else f"no ring and {'one' if kind == 'chain' else 'two'} *"
        )
        raise InputError(f"{text[:80]!r} is no {kind}; it needs {shape}, like {BUILT_IN[kind][1]}")
    texts = [Chem.MolToSmiles(mol, rootedAtAtom=star.GetIdx())[1:] for star in stars]
    if kind == "chain":  # written backwards it starts the molecule, from its far end
        far = int(Chem.GetDistanceMatrix(mol)[stars[0].GetIdx()].argmax())
        return Block(texts[0], Chem.MolToSmiles(mol, rootedAtAtom=far))
    return Block(min(texts), max(texts))


def _both_ways(blocks: Sequence[Block]) -> list[Block]:
    return list(dict.fromkeys(way for block in blocks for way in (block, Block(block.backward, block.forward))))


def _nestable(block: Block, depth: int) -> Block:
    """Ring numbers of its own, since the rings before it are still open."""

    def renumber(found: re.Match) -> str:
        return found[0] if found[0][0] == "[" else f"%{10 * depth + int(found[0].lstrip('%')):02d}"

    return Block(*(re.sub(r"\[[^\]]*\]|%\d\d|\d", renumber, text) for text in (block.forward, block.backward)))


@dataclass(frozen=True)
class Family:
    """One centre between two arms, each read outwards."""

    centre: Block
    left: list[list[Block]]  # the choices at each place of an arm; the last is its chain
    right: list[list[Block]]
    same_arms: bool

    @property
    def size(self) -> int:
        arms = prod(map(len, self.left))
        return (
            arms
            if self.same_arms
            else arms * (arms + 1) // 2
            if self.centre.forward == self.centre.backward
            else arms * arms
        )

    def member(self, number: int) -> tuple[str, str]:
        """The SMILES, and the same without its chains."""
        if self.same_arms:
            first = second = number
        elif self.centre.forward == self.centre.backward:  # swapping the arms would give the same molecule
            first = (isqrt(8 * number + 1) - 1) // 2
            second = number - first * (first + 1) // 2
        else:
            first, second = divmod(number, prod(map(len, self.left)))
        pieces = [block.backward for block in reversed(_arm(self.left, first))]
        pieces += [self.centre.forward, *(block.forward for block in _arm(self.right, second))]
        core = _HOLE
        for piece in pieces[1:-1]:
            core = core.replace(_HOLE, piece)
        return pieces[0].replace(_HOLE, core.replace(_HOLE, pieces[-1])), core


def _arm(places: list[list[Block]], number: int) -> list[Block]:
    arm = []
    for choices in reversed(places):
        number, choice = divmod(number, len(choices))
        arm.append(choices[choice])
    return arm[::-1]


@dataclass(frozen=True)
class Library:
    families: list[Family]

    @classmethod
    def of(
        cls, blocks: dict[str, list[Block]], shapes: Sequence[str], rod_rings: Sequence[int], unsymmetric: bool
    ) -> "Library":
        """Rods of two to four rings, and five-ring bent-cores, whose arms are alike unless `unsymmetric`."""
        if not set(rod_rings) <= {2, 3, 4}:
            raise InputError("a rod has 2, 3 or 4 rings")
        layouts = {2: ["link", "ring"], 3: ["ring", "link", "ring"], 4: ["link", "ring", "link", "ring"]}
        chosen = [layouts[count] for count in sorted(set(rod_rings)) if "rod" in shapes]
        chosen += [["core", "link", "ring", "link", "ring"]] if "bent-core" in shapes else []
        families = []
        for centre, *kinds in chosen:
            left, right = (
                [
                    [_nestable(b, side + depth // 2) for b in _both_ways(blocks[kind])]
                    for depth, kind in enumerate(kinds)
                ]
                + [blocks["chain"]]
                for side in (2, 5)
            )
            families += [
                Family(_nestable(b, 1), left, right, centre == "core" and not unsymmetric) for b in blocks[centre]
            ]
        return cls(families)

    @property
    def size(self) -> int:
        return sum(family.size for family in self.families)

    def members(self, numbers: Sequence[int]) -> list[tuple[str, str]]:
        """`numbers` must rise."""
        found, start = [], 0
        for family in self.families:
            stop = start + family.size
            if numbers[0] < stop and numbers[-1] >= start:
                found += [family.member(number - start) for number in numbers if start <= number < stop]
            start = stop
        return found
