"""Building blocks, as text that nests."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from rdkit import Chem, rdBase

from lcdesign.errors import InputError, choose
from lcdesign.files.tables import Reading, Table
from lcdesign.quantities import BLOCK, BLOCK_KIND

EXAMPLES = {
    "core": "*c1cccc(*)c1C",
    "ring": "*c1ccc(*)c(F)c1",
    "link": "*C(=O)O*",
    "chain": "*CCCCC",
    "spacer": "*OCCCCCO*",
}
MAX_BLOCKS = 1000
HOLE = "*"


class Block(NamedTuple):
    """As text to nest: it follows the atom before it, and what comes next takes the place of its `*`."""

    forward: str
    backward: str

    @property
    def turned(self) -> "Block":
        return Block(self.backward, self.forward)


def read_blocks(source: Any = None, reading: Reading | None = None) -> dict[str, list[Block]]:
    """`source` is a table with `kind` and `smiles`."""
    given: dict[str, list[Block]] = {}

    def interpret(table: Table) -> None:
        if len(table) > MAX_BLOCKS:
            raise InputError(f"over {MAX_BLOCKS:,} building blocks, the limit")
        kinds, smiles = table.text(table.require(BLOCK_KIND)), table.text(table.require(BLOCK))
        for index, (kind, text) in enumerate(zip(kinds, smiles)):
            try:
                kind = choose(kind.lower().removesuffix("s"), EXAMPLES, "kind of block")
                given.setdefault(kind, []).append(parse_block(kind, text))
            except InputError as error:
                table.complain(index, str(error))
        table.refuse_problems()

    if source is not None:
        (reading or Reading()).table(source, interpret, lambda cell: "*" in cell)
    return {kind: one_way(found) for kind, found in given.items()}


def one_way(blocks: Iterable[Block]) -> list[Block]:
    return list({frozenset(block): block for block in blocks}.values())


def both_ways(blocks: Iterable[Block]) -> list[Block]:
    return list(dict.fromkeys(way for block in blocks for way in (block, block.turned)))


def parse_block(kind: str, text: str) -> Block:
    """It runs forwards from the star that is written first."""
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
        raise InputError(f"{text[:80]!r} is no {kind}; it needs {shape}, like {EXAMPLES[kind]}")
    texts = [Chem.MolToSmiles(mol, rootedAtAtom=star.GetIdx())[1:] for star in stars]
    if kind == "chain":  # written backwards it starts the molecule, from its far end
        far = int(Chem.GetDistanceMatrix(mol)[stars[0].GetIdx()].argmax())
        return Block(texts[0], Chem.MolToSmiles(mol, rootedAtAtom=far))
    return Block(*texts)


@lru_cache(maxsize=1 << 15)
def nestable(block: Block, depth: int) -> Block:
    """Ring numbers of its own, since the rings before it are still open."""

    def renumber(found: re.Match) -> str:
        return found[0] if found[0][0] == "[" else f"%{10 * depth + int(found[0].lstrip('%')):02d}"

    return Block(*(re.sub(r"\[[^\]]*\]|%\d\d|\d", renumber, text) for text in (block.forward, block.backward)))
