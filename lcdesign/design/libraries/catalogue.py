"""The built-in blocks, and which of them go together: both counted from the measured compounds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from heapq import nlargest
from pathlib import Path
from typing import ClassVar, Self

from lcdesign.design.libraries.blocks import Block, both_ways, parse_block
from lcdesign.errors import InputError
from lcdesign.files.modelfile import Saveable
from lcdesign.measurements.merging import Compounds
from lcdesign.measurements.public import complete_database
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core
from lcdesign.molecules.editing import HYDROGEN, group_site, link_site, piece_at, ring_site
from lcdesign.molecules.families import build_of
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Molecule
from lcdesign.quantities import LC
from lcdesign.storage import stored

NAME = "blocks"
# How many of the commonest blocks each shape keeps.
_KEPT = {
    "rod": {"ring": 12, "link": 8, "chain": 14},
    "bent-core": {"core": 10, "ring": 5, "link": 5, "chain": 7},
    "dimer": {"spacer": 6, "ring": 4, "link": 5, "chain": 8},
}
_LEAST_SERIES = {"rod": 2.0, "bent-core": 1.0, "dimer": 1.0}  # that must show a pairing
_SPACER_CARBONS = range(4, 12)  # a spacer is counted whatever its length, and then made in all of these
_UNSTATED = 0.25  # the weight of a compound from a patent, which need not be a mesogen
_RUN = r"C+(?![#=l(])"
Piece = tuple[str, str]  # its kind, and its SMILES


def without_length(text: str) -> str:
    """A chain goes with a ring whatever its length."""
    return re.sub(_RUN, "C", text)


@stored("catalogue of blocks")
@dataclass(frozen=True)
class Catalogue(Saveable):
    """For each shape. A pairing reads outwards: a ring or centre, then a link and a ring, or a chain."""

    shipped: ClassVar = (NAME,)

    blocks: dict[str, dict[str, list[str]]]
    pairings: dict[str, list[str]]  # of SMILES, with spaces between

    @classmethod
    def of(cls, compounds: Compounds) -> Self:
        counts: dict[str, dict[tuple[Piece, ...], dict[str, float]]] = {shape: defaultdict(dict) for shape in _KEPT}
        for molecule, lc in zip(compounds.molecules, compounds.values[LC.name]):
            shape, arms = _arms(molecule) if not lc < 1 else ("", [])
            series = series_key(molecule) if arms else ""
            pieces = [(kind, without_length(text) if kind == "spacer" else text) for arm in arms for kind, text in arm]
            for found in (*zip(pieces), *(pairing for arm in arms for pairing in _pairings(arm))):
                is_spacer = len(found) == 1 and found[0][0] == "spacer"
                old, new = counts[shape][found].get(series, 0), 1 if lc == 1 else _UNSTATED
                # There are few series of dimers, so the lengths that were made of a spacer count too.
                counts[shape][found][series] = old + new if is_spacer else max(old, new)
        blocks = {shape: _commonest(counts[shape], kept) for shape, kept in _KEPT.items()}
        return cls(blocks, {shape: _seen(counts[shape], blocks[shape], _LEAST_SERIES[shape]) for shape in _KEPT})

    def allowed(self, shape: str) -> set[tuple[str, ...]]:
        """The pairings, as `key` spells them."""
        return {key(map(_block, line.split())) for line in self.pairings[shape]}


def key(blocks: Iterable[Block]) -> tuple[str, ...]:
    """A pairing has three blocks round a link, and two with a chain or a spacer."""
    texts = [block.forward for block in blocks]
    return tuple(text if len(texts) == 3 or "1" in text else without_length(text) for text in texts)


def _block(text: str) -> Block:
    return parse_block("ring" if "1" in text else "link" if text.count("*") == 2 else "chain", text)


def _arms(molecule: Molecule) -> tuple[str, list[list[Piece]]]:
    """Its shape, and its pieces from the centre to each end; for a rod, from end to end."""
    anatomy = dissect(molecule)
    build, last = build_of(molecule, anatomy), len(anatomy.axis) - 1
    rings = [ring_site(molecule, anatomy, place) for place in range(last + 1)]
    if (
        last < 1
        or len(anatomy.units) > last + 1
        or any(not site or min(j.kept for j in site.joints) < 0 for site in rings)
    ):
        return "", []
    sites = [("chain", group_site(molecule, anatomy.ends[0]))]
    for place, site in enumerate(rings):
        assert site
        onwards = link_site(molecule, anatomy, place) if place < last else group_site(molecule, anatomy.ends[1])
        sites += [("ring", site), ("link" if place < last else "chain", onwards)]
    if is_five_ring_bent_core(molecule, anatomy):
        shape, start, kind = "bent-core", 5, "core"
    elif build.family == "dimer" and len(build.spacers) == 1:
        shape, start, kind = "dimer", 2 * build.spacers[0] + 2, "spacer"
    elif build.family == "rod" and not build.spacers:
        shape, start, kind = "rod", 1, "ring"
    else:
        return "", []
    try:
        forwards = [(kind, piece_at(molecule, site)) for kind, site in sites]
        backwards = [(kind, piece_at(molecule, replace(site, joints=site.joints[::-1]))) for kind, site in sites[::-1]]
    except ValueError:  # a piece that is no molecule by itself
        return "", []
    starts = (start, start if shape == "rod" else len(sites) - 1 - start)
    return shape, [[(kind, way[first][1]), *way[first + 1 :]] for way, first in zip((forwards, backwards), starts)]


def _pairings(arm: Sequence[Piece]) -> Iterator[tuple[Piece, ...]]:
    for place, (kind, _) in enumerate(arm[:-1]):
        if kind in ("ring", "core", "spacer"):
            pieces = arm[place : place + (3 if arm[place + 1][0] == "link" else 2)]
            yield tuple((kind, without_length(text) if kind in ("chain", "spacer") else text) for kind, text in pieces)


def _commonest(counts: dict[tuple[Piece, ...], dict[str, float]], kept: dict[str, int]) -> dict[str, list[str]]:
    totals = {kind: defaultdict[str, float](float) for kind in kept}
    for (kind, text), weight in ((found[0], sum(series.values())) for found, series in counts.items() if not found[1:]):
        with suppress(InputError):
            # A sterol would lose its stereo, and a spacer round a diyne has two lengths.
            if text != HYDROGEN and "3" not in text and not (kind == "spacer" and "#" in text):
                block = parse_block(kind, text)
                spelling = "*" + (block.forward if kind == "chain" else min(block))
                totals[kind][spelling] = max(totals[kind][spelling], weight)
    blocks = {kind: nlargest(count, totals[kind], key=totals[kind].__getitem__) for kind, count in kept.items()}
    if spacers := blocks.get("spacer"):
        blocks["spacer"] = [re.sub(_RUN, "C" * n, text, count=1) for text in spacers for n in _SPACER_CARBONS]
    return blocks


def _seen(counts: dict[tuple[Piece, ...], dict[str, float]], blocks: dict[str, list[str]], least: float) -> list[str]:
    ways = (way for kind, texts in blocks.items() for way in both_ways(parse_block(kind, text) for text in texts))
    kept = {spelling for way in ways for spelling in (way.forward, without_length(way.forward))}
    found = []
    for pairing, series in counts.items():
        with suppress(InputError):
            is_common = pairing[1:] and sum(series.values()) >= least
            if is_common and all(parse_block(*piece).forward in kept for piece in pairing):
                found.append(" ".join(text for _, text in pairing))
    return sorted(found)


def refit(path: Path) -> None:
    Catalogue.of(complete_database(LC).compounds).save(path)
