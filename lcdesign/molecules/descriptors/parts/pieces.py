"""What one chain, ring, link or substituent counts as, wherever it stands."""

import math
import re
from collections import defaultdict
from functools import lru_cache

from lcdesign.molecules.families import link_atoms
from lcdesign.molecules.groups import Group, Link

Tally = tuple[tuple[str, float], ...]
Values = defaultdict[str, float]

_TOKEN = re.compile(r"(?:\[[^\]]+\]|Cl|Br|[A-Z])[=#/]*|[()]")
_SMALL_ENDS = {
    "": "hydrogen", "C": "methyl", "F": "fluoro", "Cl": "halogen", "Br": "halogen", "I": "halogen", "C#N#": "cyano",
    "[N+]#[C-]#": "cyano", "N=C==S=": "isothiocyanate", "[N+]=(O=)[O-]": "nitro", "O": "hydroxyl", "N": "amino",
    "N(C)C": "amino", "C(F)(F)F": "trifluoromethyl", "OC(F)(F)F": "trifluoromethoxy", "OC(F)F": "trifluoromethoxy",
    "S(F)(F)(F)(F)F": "bulky", "C(C)(C)C": "bulky", "C=(O)O=": "acid",
}  # fmt: skip
# The share of a group's dipole that lies along its bond to the ring, in debye, rounded; positive if it withdraws.
PULL = {
    "cyano": 4.0, "nitro": 4.2, "isothiocyanate": 2.9, "fluoro": 1.5, "halogen": 1.6, "trifluoromethyl": 2.6,
    "trifluoromethoxy": 2.3, "acyl": 1.8, "carboxylate": 1.1, "acid": 1.0, "conjugated": 0.8, "alkoxy": -0.5,
    "acyloxy": -0.8, "amino": -1.6, "alkyl": -0.3, "methyl": -0.3, "hydroxyl": -0.4,
}  # fmt: skip
LINK_PULL = {"ester": 1.4, "thioester": 1.2, "cinnamate": 1.6, "difluoromethoxy": 1.1, "imine": 0.5, "amide": 0.5}
RING_ATOM_PULL = {"n": 2.2, "O": 1.7}


@lru_cache(maxsize=8192)
def main_path(text: str) -> list[tuple[str, list[str]]]:
    """The atoms along a group's longest path, each with its side groups."""
    path: list[tuple[str, list[str]]] = []
    depth = 0
    for token in _TOKEN.findall(text):
        depth -= token == ")"
        if depth:
            path[-1][1][-1] += token
        elif token == "(":
            path[-1][1].append("")
        elif token != ")":
            path.append((token, []))
        depth += token == "("
    return path


def chain_length(group: Group) -> int:
    return 0 if group.text in _SMALL_ENDS and group.text != "C" else group.length


@lru_cache(maxsize=8192)
def chain_parts(group: Group) -> Tally:
    """What disturbs or stiffens a chain. A kink matters more, the nearer it is to the core."""
    found: Values = defaultdict(float)
    path = main_path(group.text) if chain_length(group) else []
    for place, (atom, sides) in enumerate(path):
        nearness = math.exp(-max(place - 1, 0) / 3)
        is_last, before = place == len(path) - 1, path[place - 1] if place else ("", [])
        if atom == "C" and sides == ["F", "F"]:
            found["chain_fluorocarbon"] = math.hypot(found["chain_fluorocarbon"], 1)
        elif atom == "[Si]":
            found["chain_silicon"] += 1
        elif sides and not (atom == "C=" and "O=" in (*sides, *(a for a, _ in path[place + 1 : place + 2]))):
            found["chain_branch"] += nearness * min(sum(0.4 if s == "F" else 1 + 0.2 * (len(s) > 1) for s in sides), 2)
        if place > 1 and (sides == ["O="] or (is_last and atom == "O=")):
            found["chain_carbonyl"] += 1
        elif place and atom in ("O", "S", "N") and not is_last and before[0] == "C":
            found["chain_ether"] += nearness**0.5
        elif atom == "C/" and before[0] == "C/":
            found["chain_z_bond"] += nearness**0.5
            found["chain_z_bond_even"] += (-1) ** place * nearness**0.5
        elif atom in ("C=", "C#") and before[0] == atom and not sides and "O=" not in before[1]:
            found["chain_multiple_bond"] += 1
            found["chain_multiple_bond_even"] += (-1) ** place * nearness**0.5
        elif is_last and place > 1 and atom == "O" and before[0] == "C":
            found["chain_hydroxyl"] += (5 / (place + 1)) ** 0.7
        elif is_last and place > 1 and atom in ("F", "Cl", "Br", "I", "N#") and before[1] != ["F", "F"]:
            found["chain_polar_end"] += 1
    if len(path) > 1:
        found["chain_odd"] = -((-1) ** len(path)) * 5 / (len(path) + 1)
    return tuple(found.items())


def end_kind(group: Group) -> str:
    kind = _SMALL_ENDS.get(group.text, group.kind)
    return "bulky" if kind == "other" or group.text.startswith("S=") else kind


@lru_cache(maxsize=4096)
def spacer_end(link: Link, side: int) -> str:
    """The terminal group that a spacer looks like, from the core at its start (0) or its end (−1)."""
    first, second, *_ = link_atoms(link)[:: 1 if side == 0 else -1]
    if first == "C=(O=)":
        return {"O": "carboxylate", "N": "amide"}.get(second, "acyl")
    if second == "C=(O=)" and first in ("O", "N"):
        return "acyloxy" if first == "O" else "amide"
    return {"O": "alkoxy", "S": "thioether", "N": "amino", "C=": "conjugated", "C#": "conjugated"}.get(first, "alkyl")


@lru_cache(maxsize=4096)
def ring_parts(labels: tuple[str, ...], rings: int, span: int) -> tuple[bool, Tally]:
    """Whether a ring system is aromatic, and its parts. Its length counts in benzene rings."""
    symbols = [label.strip("[")[0] for label in labels]
    aromatic = 2 * sum(symbol.islower() for symbol in symbols) > len(symbols)
    foreign = sum(symbol not in "cC" for symbol in symbols)
    found = {"ring": 1.0 if len(labels) == 6 else (span + 1) / 4}
    if rings > 1:
        found["ring_fused"] = rings - 1
        found["ring_breadth"] = max(len(labels) - 2 * span - (0 if aromatic else 2), 0) ** 0.7
        found["ring_fused_hetero"] = min(foreign, 2)
    elif aromatic:
        found["ring_azole" if len(labels) == 5 else "ring_azine"] = min(foreign, 2)
    elif len(labels) != 6:
        found["ring_puckered"] = 1
    if not aromatic:
        found["ring_saturated"] = 1
        found["ring_saturated_hetero"] = min(foreign + sum("=" in label for label in labels) / 2, 2)
    found["ring_nh"] = labels.count("[nH]")
    return aromatic, tuple((name, count) for name, count in found.items() if count)


@lru_cache(maxsize=4096)
def link_parts(link: Link, aromatic_before: bool, aromatic_after: bool) -> Tally:
    kind, both = link.kind, aromatic_before and aromatic_after
    atoms = link_atoms(link)
    found = {"link_mixed_rings": float(aromatic_before != aromatic_after)}
    if kind == "direct":
        found["link_biaryl"] = both
    elif kind == "ester":
        on_phenol = aromatic_after if link.direction > 0 else aromatic_before
        found["link_ester" if on_phenol else "link_alkyl_ester"] = 1
    elif kind in ("ethylene", "methyleneoxy"):
        found["link_flexible" if both else "link_flexible_on_saturated"] = 1
    elif kind in ("even", "odd", "conjugated"):
        stiff = sum(bool(re.match(r"[^(]*[=#]", atom)) for atom in atoms)
        found["link_other_stiff"], found["link_other_flexible"] = stiff, len(atoms) - stiff
        found["link_branch"] = sum("(" in atom and "(O=)" not in atom and "(F)" not in atom for atom in atoms)
        amides = min(atoms.count("N"), atoms.count("C=(O=)"))
        found["link_other_flexible"] -= amides
        found["link_other_stiff"] -= amides
        found["link_amide"] = amides**0.5
    else:
        found[f"link_{kind}"] = link.length / 2 if kind == "ethyne" else 1
        found["link_azoxy"] = "+" in link.text
    return tuple((name, float(count)) for name, count in found.items() if count)


@lru_cache(maxsize=4096)
def lateral_size(group: Group) -> float:
    """In methyl groups. A chain lies down along the core, so its effect levels off."""
    if group.text in _SMALL_ENDS or group.length < 2:
        return {"cyano": 1.2, "nitro": 1.6, "hydroxyl": 0.5}.get(group.kind, min(group.bulk, 1.9))
    return 1.7 + 2.1 * (1 - math.exp(-(group.atoms - 2) / 2.2))
