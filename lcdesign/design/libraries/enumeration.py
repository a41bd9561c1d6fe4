"""The molecules that building blocks make. Any member can be built from its number."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, product
from math import isqrt
from typing import NamedTuple, Protocol, Self

from rdkit import Chem

from lcdesign.design.libraries.blocks import HOLE, Block, both_ways, nestable, parse_block
from lcdesign.design.libraries.catalogue import NAME, Catalogue, key
from lcdesign.errors import InputError
from lcdesign.molecules.substructures import Sieve

_NO_LINK = Block(HOLE, HOLE)
Step = tuple[Block, Block]  # a link, then a ring


class Member(NamedTuple):
    smiles: str
    core: str  # the same for homologues
    made_from: str = ""


class Family(Protocol):
    @property
    def size(self) -> int: ...

    def member(self, number: int) -> Member: ...


@dataclass(frozen=True)
class Library:
    families: Sequence[Family]
    notes: Sequence[str] = ()

    @cached_property
    def _stops(self) -> list[int]:
        return list(accumulate((family.size for family in self.families), initial=0))

    @property
    def size(self) -> int:
        return self._stops[-1]

    def members(self, numbers: Sequence[int]) -> list[Member]:
        places = (bisect_right(self._stops, number) - 1 for number in numbers)
        return [self.families[place].member(number - self._stops[place]) for place, number in zip(places, numbers)]


@dataclass(eq=False)
class Kit:
    """The blocks for one shape. Ours go together only as measured compounds have them; the user's go with all."""

    blocks: dict[str, list[Block]]
    given: frozenset[str]  # the kinds that are the user's
    pairings: frozenset[tuple[str, ...]]
    _onwards: dict[tuple, tuple[Sequence, list[int]]] = field(default_factory=dict)

    @classmethod
    def of(cls, shape: str, given: dict[str, list[Block]], sieve: Sieve, max_chain: int | None) -> Self:
        catalogue, blocks = Catalogue.load(NAME), {}
        for kind, texts in catalogue.blocks[shape].items():
            if max_chain and kind in ("chain", "spacer"):  # ours are cut to the cap
                texts = [re.sub(f"C{{{max_chain + 1},}}", "C" * max_chain, text) for text in texts]
            found = given.get(kind) or [parse_block(kind, text) for text in dict.fromkeys(texts)]
            blocks[kind] = [block for block in found if not sieve.forbids(Chem.MolFromSmiles(HOLE + block.forward))]
        return cls(blocks, frozenset(given), frozenset(catalogue.allowed(shape)))

    def goes(self, kinds: str, *blocks: Block) -> bool:
        return not self.given.isdisjoint(kinds.split()) or key(blocks) in self.pairings

    def steps(self, kind: str, inner: Block) -> tuple[Step, ...]:
        every = product(both_ways(self.blocks["link"]), both_ways(self.blocks["ring"]))
        return tuple(step for step in every if self.goes(f"{kind} link ring", inner, *step))

    def onwards(self, ring: Block, rings_left: int, ends: tuple[Block, ...]) -> tuple[Sequence, list[int]]:
        """What can follow a ring, and the running count of the arms that each choice leads to."""
        place = (None if "ring" in self.given else ring, rings_left, ends)
        if place not in self._onwards:
            if rings_left:
                steps = self.steps("ring", ring)
                self._onwards[place] = steps, self.counted(steps, rings_left - 1, ends)
            else:
                chains = [chain for chain in ends if self.goes("ring chain", ring, chain)]
                self._onwards[place] = chains, list(range(len(chains) + 1))
        return self._onwards[place]

    def counted(self, steps: Sequence[Step], rings_left: int, ends: tuple[Block, ...]) -> list[int]:
        sizes = {ring: self.onwards(ring, rings_left, ends)[1][-1] for ring in {ring for _, ring in steps}}
        return list(accumulate((sizes[ring] for _, ring in steps), initial=0))


@dataclass(frozen=True)
class Arms:
    """All that can be on one side of a centre, read outwards."""

    kit: Kit
    first: tuple[Step, ...]
    further_rings: int
    ends: tuple[Block, ...]

    @cached_property
    def _stops(self) -> list[int]:
        return self.kit.counted(self.first, self.further_rings, self.ends)

    @property
    def size(self) -> int:
        return self._stops[-1]

    def arm(self, number: int, depth: int) -> list[Block]:
        """Its rings take their numbers from `depth` on."""
        choices, stops, blocks = self.first, self._stops, list[Block]()
        for rings_left in range(self.further_rings, -1, -1):
            place = bisect_right(stops, number) - 1
            (link, ring), number = choices[place], number - stops[place]
            blocks += [link, nestable(ring, depth + rings_left)]
            choices, stops = self.kit.onwards(ring, rings_left, self.ends)  # type: ignore[assignment]
        return [*blocks, choices[number]]  # type: ignore[list-item]


@dataclass(frozen=True)
class Skeleton:
    """One centre between two arms."""

    centre: Block
    left: Arms
    right: Arms
    same_arms: bool = False

    @cached_property
    def is_symmetric(self) -> bool:
        """Then swapping the arms gives the same molecule."""
        return self.centre == self.centre.turned and self.left == self.right

    @property
    def size(self) -> int:
        count = self.left.size
        return count if self.same_arms else count * (count + 1) // 2 if self.is_symmetric else count * self.right.size

    def member(self, number: int) -> Member:
        if self.same_arms:
            first = second = number
        elif self.is_symmetric:
            first = (isqrt(8 * number + 1) - 1) // 2
            second = number - first * (first + 1) // 2
        else:
            first, second = divmod(number, self.right.size)
        pieces = [block.backward for block in reversed(self.left.arm(first, 2))]
        pieces += [nestable(self.centre, 1).forward, *(block.forward for block in self.right.arm(second, 5))]
        core = HOLE
        for piece in pieces[1:-1]:
            core = core.replace(HOLE, piece)
        return Member(pieces[0].replace(HOLE, core.replace(HOLE, pieces[-1])), re.sub("C{3,}", "CCC", core))


def rods(kit: Kit, rings: int) -> Iterator[Skeleton]:
    if rings not in (2, 3, 4):
        raise InputError("a rod has 2, 3 or 4 rings")
    chains = tuple(kit.blocks["chain"])
    # Two small polar ends, such as CN and F, make a crystal and no mesogen.
    long = chains if "chain" in kit.given else tuple(one for one in chains if "CC" in one.forward)
    short = tuple(one for one in chains if one not in long)
    for centre, left, right in _rod_centres(kit, rings):
        is_symmetric = centre == centre.turned and left == right
        for ends in ((long, long), (long, short), *([] if is_symmetric else [(short, long)])):
            yield Skeleton(centre, Arms(kit, left, rings // 4, ends[0]), Arms(kit, right, rings // 4, ends[1]))


def _rod_centres(kit: Kit, count: int) -> Iterator[tuple[Block, tuple[Step, ...], tuple[Step, ...]]]:
    """Each with the first steps to its left and to its right."""
    if count == 3:
        every = kit.steps("ring", _NO_LINK) if "ring" in kit.given else ()
        for ring in kit.blocks["ring"]:
            yield ring, every or kit.steps("ring", ring.turned), every or kit.steps("ring", ring)
        return
    firsts = tuple((_NO_LINK, ring) for ring in both_ways(kit.blocks["ring"]))
    for link in kit.blocks["link"]:
        if kit.given & {"ring", "link"}:
            yield link, firsts, firsts
            continue
        for left, right in product(firsts, firsts):
            if (link != link.turned or left <= right) and kit.goes("", left[1].turned, link, right[1]):
                yield link, (left,), (right,)


def two_armed(kit: Kit, kind: str, unsymmetric: bool) -> Iterator[Skeleton]:
    """Five-ring bent-cores round a core, or dimers round a spacer."""
    chains = tuple(kit.blocks["chain"])

    def firsts(centre: Block) -> tuple[Step, ...]:
        if kind == "core":
            return kit.steps(kind, centre)
        return tuple((_NO_LINK, one) for one in both_ways(kit.blocks["ring"]) if kit.goes("spacer ring", centre, one))

    for centre in kit.blocks[kind]:
        left, right = firsts(centre.turned), firsts(centre)
        if not unsymmetric and left != right:
            left = right = tuple(step for step in left if step in right)
        yield Skeleton(centre, Arms(kit, left, 1, chains), Arms(kit, right, 1, chains), not unsymmetric)
