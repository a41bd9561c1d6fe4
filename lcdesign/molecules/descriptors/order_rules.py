"""The field's rules of thumb for what stabilises a mesophase, as one number.

The weights are rough rankings in units of one benzene ring. They are not measurements and were not fitted. A model
learns what a unit is worth in degrees, and how each group departs from its rule; the rules only decide what it
expects of groups that its data lack.
"""

import math

from lcdesign.molecules.anatomy import Anatomy

_RINGS = {"benzene": 1.0, "azine": 1.0, "azole": 0.75, "cyclohexane": 1.0, "oxane": 0.9, "other": 0.6}
_LINKS = {
    "ethene": 0.5, "cinnamate": 0.6, "conjugated": 0.5, "amide": 0.5, "thioester": 0.35, "azo": 0.25, "imine": 0.25,
    "ethyne": 0.2, "ester": 0.15, "direct": 0.0, "ethylene": -0.15, "methyleneoxy": -0.15, "difluoromethoxy": -0.15,
    "even": -0.15, "odd": -0.7,
}  # fmt: skip
# Relative to an alkyl chain.
_ENDS = {
    "amide": 0.5, "conjugated": 0.3, "acyl": 0.3, "cyano": 0.25, "alkoxy": 0.25, "acyloxy": 0.25, "hydroxyl": 0.25,
    "isothiocyanate": 0.2, "amino": 0.15, "nitro": 0.1, "carboxylate": 0.1, "halogen": 0.05, "trifluoromethoxy": -0.1,
    "fluoro": -0.15, "trifluoromethyl": -0.2, "hydrogen": -0.5,
}  # fmt: skip
_NEUTRAL = 2.6  # the order at which longer chains neither raise nor lower the clearing point


def order_terms(f: dict[str, float], anatomy: Anatomy, kinds: list[str]) -> tuple[float, float, float, float]:
    """Core, terminal and lateral terms, and their combination."""
    segments = [0.0]
    for index, (unit, kind) in enumerate(zip(anatomy.axis, kinds)):
        link = anatomy.links[index - 1].kind if index else "direct"
        if link == "spacer":
            segments.append(0.0)
        elif link not in ("ethylene", "methyleneoxy") or "cyclohexane" not in kinds[index - 1 : index + 1]:
            segments[-1] += _LINKS[link]
        segments[-1] += _RINGS.get(kind) or max(0.28 * unit.span, 1.2)
    *others, core = sorted(segments)
    core += 0.4 * sum(max(other - 1, 0) for other in others) - 0.35 * f["spacer_odd"]
    if f["end_acid"]:  # two acids pair into one rod, with a ring of hydrogen bonds between them
        core = min(2 * core + 0.9, core + 2.3)
    core -= core * 0.42 * min(f["total_bend"], 90) / 60
    ends = sum(
        _ENDS.get(end.group.kind, 0) * (ring != "cyclohexane" or end.group.kind != "alkoxy")
        for end, ring in zip(anatomy.ends, (kinds[0], kinds[-1]))
    )
    ends += 0.05 * f["chain_parity"] - 0.2 * (f["chain_branches"] + f["chain_z_bonds"] + f["chain_ethers"])
    lateral = -0.45 * f["lateral_bulk"] - 0.15 * f["lateral_twisting"] - 0.8 * min(f["lateral_chains"], 2)
    if anatomy.shape == "disc":  # the rules are about a long axis
        return _NEUTRAL, 0.0, 0.0, 0.0
    share = min(1.0, 10 / max(f["core_length"], 1))  # one group matters less on a long core
    excess = core + share * (ends + lateral) - _NEUTRAL
    dilution = (f["core_length"] + 8) / (f["core_length"] + 8 + 0.4 * (f["chain_short"] + f["chain_long"]))
    return core, ends, lateral, 2.5 * math.tanh(excess / 2.5) * dilution
