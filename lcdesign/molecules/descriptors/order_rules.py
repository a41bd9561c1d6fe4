"""The field's rules of thumb for what stabilises a mesophase, as one number.

The weights are rough rankings in units of one benzene ring. They are not measurements and were not fitted. A model
learns what a unit is worth in degrees, and how each group departs from its rule; the rules only decide what it
expects of groups that its data lack.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from lcdesign.molecules.anatomy import Anatomy
from lcdesign.storage import stored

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


@stored("order rules")
@dataclass(frozen=True)
class OrderRules:
    """Every model keeps its own copy, so that changing a weight here reaches only new fits."""

    rings: dict[str, float] = field(default_factory=_RINGS.copy)
    links: dict[str, float] = field(default_factory=_LINKS.copy)
    ends: dict[str, float] = field(default_factory=_ENDS.copy)
    fused_per_bond: float = 0.28  # along a fused system
    fused_least: float = 1.2
    second_core: float = 0.4  # for each ring past the first, beyond a spacer
    odd_spacer: float = -0.35
    acid_pair_ring: float = 0.9  # two acids pair into one rod, with a ring of hydrogen bonds between them
    acid_pair_most: float = 2.3
    loss_at_60_degrees: float = 0.42
    widest_bend: float = 90.0
    chain_parity: float = 0.05
    chain_kink: float = -0.2  # a branch, Z bond or ether
    lateral_bulk: float = -0.45
    lateral_twisting: float = -0.15
    lateral_chain: float = -0.8
    most_lateral_chains: float = 2.0
    short_core: float = 10.0  # bonds; on a longer core one group matters less
    neutral: float = 2.6  # the order at which longer chains neither raise nor lower the clearing point
    levels_off_at: float = 2.5
    core_padding: float = 8.0  # bonds added to the core's length, against which the chains dilute it
    chain_dilution: float = 0.4

    def descriptors(self, known: Mapping[str, float], anatomy: Anatomy, kinds: list[str]) -> dict[str, float]:
        """`known` holds the other mesogen descriptors, and `kinds` the kind of each ring system on the axis."""
        if anatomy.shape == "disc":  # the rules are about a long axis
            return {"order_core": self.neutral}
        core = self._core(known, anatomy, kinds)
        ends = sum(
            self.ends.get(end.group.kind, 0)
            for end, ring in zip(anatomy.ends, (kinds[0], kinds[-1]))
            if (ring, end.group.kind) != ("cyclohexane", "alkoxy")
        )
        kinks = known["chain_branches"] + known["chain_z_bonds"] + known["chain_ethers"]
        ends += self.chain_parity * known["chain_parity"] + self.chain_kink * kinks
        lateral = self.lateral_bulk * known["lateral_bulk"] + self.lateral_twisting * known["lateral_twisting"]
        lateral += self.lateral_chain * min(known["lateral_chains"], self.most_lateral_chains)
        excess = core + min(1.0, self.short_core / max(known["core_length"], 1)) * (ends + lateral) - self.neutral
        padded = known["core_length"] + self.core_padding
        dilution = padded / (padded + self.chain_dilution * (known["chain_short"] + known["chain_long"]))
        order = self.levels_off_at * math.tanh(excess / self.levels_off_at) * dilution
        return {
            "order_core": core,
            "order_ends": ends,
            "order_lateral": lateral,
            "order_short_chains": order * known["chain_long_inverse"],
            "order": order,
        }

    def _core(self, known: Mapping[str, float], anatomy: Anatomy, kinds: list[str]) -> float:
        segments = [0.0]
        for index, (unit, kind) in enumerate(zip(anatomy.axis, kinds)):
            link = anatomy.links[index - 1].kind if index else "direct"
            if link == "spacer":
                segments.append(0.0)
            elif link not in ("ethylene", "methyleneoxy") or "cyclohexane" not in kinds[index - 1 : index + 1]:
                segments[-1] += self.links[link]
            segments[-1] += self.rings.get(kind) or max(self.fused_per_bond * unit.span, self.fused_least)
        *others, core = sorted(segments)
        core += self.second_core * sum(max(other - 1, 0) for other in others) + self.odd_spacer * known["spacer_odd"]
        if known["end_acid"]:
            core = min(2 * core + self.acid_pair_ring, core + self.acid_pair_most)
        return core - core * self.loss_at_60_degrees * min(known["total_bend"], self.widest_bend) / 60
