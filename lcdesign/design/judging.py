"""How well molecules or mixtures meet a goal, and how they rank. A wide interval is never rewarded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lcdesign.design.goals import RANGE, Condition, Goal, Wish
from lcdesign.files.numbers import plain
from lcdesign.learn.intervals import LEVEL
from lcdesign.learn.predictors import sigmoid
from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, LC, MELTING, quantity_of
from lcdesign.results import Estimate

LIKELY_FROM = 0.5
MERITS = ["merit", "tie_break"]  # columns to sort by, highest first
RANKING = ["has_hope", "in_domain", *MERITS]
_SOME_HOPE, _NEGLIGIBLE = 0.1, 0.005
_ODDS_AT_THE_END = np.log((1 + LEVEL) / (1 - LEVEL))  # of an interval
_NARROW = 10.0  # where no model says
_RIVAL = {"nematic": "smectic", "smectic": "nematic"}


@dataclass(frozen=True)
class Facts:
    """What is known of each candidate."""

    numbers: Mapping[str, Estimate]
    chances: Mapping[str, np.ndarray]  # of a mesophase, of each kind given that, and of other classes
    narrow: Mapping[str, float]  # for each number, the half-width of a good prediction
    spans: Mapping[str, np.ndarray] = field(default_factory=dict)  # where a kind was measured to start and end, or NaN
    smectic_end: Estimate | None = None  # where it gives way to the nematic, by measured homologues; NaN if unknown

    @classmethod
    def joined(cls, parts: Sequence["Facts"]) -> Self:
        def whole(name: str) -> Estimate:
            own = [part.numbers[name] for part in parts]
            value, low, high = (np.concatenate([getattr(one, end) for one in own]) for end in ("value", "low", "high"))
            return Estimate(value, low, high)

        chances = {name: np.concatenate([part.chances[name] for part in parts]) for name in parts[0].chances}
        spans = {kind: np.concatenate([part.spans[kind] for part in parts]) for kind in parts[0].spans}
        return cls({name: whole(name) for name in parts[0].numbers}, chances, parts[0].narrow, spans)

    @property
    def count(self) -> int:
        return len(next(iter([*self.chances.values(), *(one.value for one in self.numbers.values())])))

    def chance_of(self, wish: Wish) -> np.ndarray:
        return self.chances.get(wish.key, self.chances[wish.name])

    def number(self, name: str) -> Estimate:
        if name != RANGE.name:
            return self.numbers[name]
        melting, clearing = self.numbers[MELTING.name], self.numbers[CLEARING.name]
        value = clearing.value - melting.value
        below, above = (np.hypot(clearing.reach(side), melting.reach(-side)) for side in (-1, 1))
        return Estimate(value, value - below, value + above)


@dataclass(frozen=True)
class Judgement:
    goal: Goal
    facts: Facts
    chance: np.ndarray
    nearness: np.ndarray  # a log-chance as if every interval were narrow, which still ranks the hopeless

    def merits(self, likely: float = LIKELY_FROM) -> pd.DataFrame:
        """By chance; but with a max or min, those that are likely go by the cautious end of that interval."""
        merit, tie_break = self.chance, self.nearness
        if objective := self.goal.objective:
            estimate = self.facts.number(objective.quantity)
            cautious = np.nan_to_num(objective.side * estimate.value - estimate.reach(-objective.side), nan=-np.inf)
            merit, tie_break = merit.clip(max=likely), np.where(merit >= likely, cautious, tie_break)
        return pd.DataFrame(dict(zip(MERITS, (merit, tie_break))))

    def ranking(self, in_domain: Sequence[bool] | np.ndarray) -> pd.DataFrame:
        """The columns `RANKING`. Those in the domain come first, unless they have next to no chance."""
        merits = self.merits().assign(in_domain=np.asarray(in_domain, dtype=bool))
        return merits.assign(has_hope=self.chance >= _SOME_HOPE)[RANKING]

    def misses(self) -> list[str]:
        """For each candidate, what its best guess fails on."""
        goal, facts, faults = self.goal, self.facts, []
        if LC.name in facts.chances:
            faults.append(np.where(facts.chances[LC.name] < LIKELY_FROM, "a mesophase", ""))
        for wish in goal.wishes:
            faults.append(np.where((facts.chance_of(wish) >= LIKELY_FROM) != wish.is_wanted, str(wish), ""))
        faults.append(np.where(all_the_way(goal, facts) < LIKELY_FROM, "the phase over the whole span", ""))
        for one in goal.conditions:
            is_met = one.side * (facts.number(one.quantity).value - one.limit) >= 0
            faults.append(np.where(is_met, "", str(one)))
        return [", ".join(filter(None, row)) for row in zip(*faults)]

    def columns(self) -> dict[str, Any]:
        return {"p_goal": self.chance, "misses": self.misses()}

    def about(self, row: int) -> str:
        misses = self.misses()[row]
        return f"Its p_goal is {self.chance[row]:g}" + (f"; the best guess misses {misses}." if misses else ".")

    def statements(self, what: str, among: np.ndarray | slice = slice(None)) -> list[str]:
        """How the goal was read, and a plain word if none of `what` is likely to meet it."""
        goal, chance = self.goal, self.chance[among]
        lines = [f"The goal is: {goal}. p_goal is a cautious chance of meeting it."]
        lines += [
            f"{wish.finer!r} is read as any {KINDS[wish.name].words} phase, as the model does not tell them apart."
            + (" Your own sequences do." if wish.key != wish.name and wish.key in self.facts.chances else "")
            for wish in goal.wishes
            if wish.finer
        ]
        if len(chance) and chance.max() < LIKELY_FROM:
            best = f"{chance.max():.0%}" if chance.max() >= 0.01 else "under 1%"
            reached = (
                (one, np.fmax.reduce(one.side * self.facts.number(one.quantity).value[among]))
                for one in goal.conditions
            )
            short = [
                f" None reaches {one}; the nearest has {plain(float(f'{one.side * most:.3g}'))}."
                for one, most in reached
                if most < one.side * one.limit
            ]
            lines.append(f"No {what} is likely to meet the goal: the best chance is {best}.{''.join(short)}")
        return lines


def judge(goal: Goal, facts: Facts) -> Judgement:
    chance = facts.chances.get(LC.name, np.ones(facts.count))
    for wish in goal.wishes:
        chance = chance * (facts.chance_of(wish) if wish.is_wanted else 1 - facts.chance_of(wish))
    chance = chance * all_the_way(goal, facts)
    nearness = np.log(chance.clip(1e-6))
    for name in dict.fromkeys(one.quantity for one in goal.conditions):
        estimate, narrow = facts.number(name), facts.narrow.get(name, _NARROW)
        own = [one for one in goal.conditions if one.quantity == name]
        margins = [(side, np.min(m, axis=0)) for side in (1, -1) if (m := _margins(own, side, estimate.value))]
        # An error must carry the truth across the limit: towards it from a hit, and over it from a miss.
        reaches = [np.where(margin < 0, estimate.reach(side), estimate.reach(-side)) for side, margin in margins]
        is_missed = np.any([margin < 0 for _, margin in margins], axis=0)
        widths = [np.where(is_missed, np.minimum(reach, narrow), reach).clip(1e-9) for reach in reaches]
        inside = [sigmoid(_ODDS_AT_THE_END * (margin + 1e-7) / width) for (_, margin), width in zip(margins, widths)]
        chance = chance * (sum(inside) - len(inside) + 1)
        nearness = nearness - sum(
            np.logaddexp(0, -_ODDS_AT_THE_END * np.nan_to_num(margin, nan=-1e9) / narrow) for _, margin in margins
        )
    chance = np.where(chance >= _NEGLIGIBLE, chance, 0).round(3)
    return Judgement(goal, facts, chance, np.nan_to_num(nearness, nan=-np.inf))


def _margins(conditions: list[Condition], side: int, values: np.ndarray) -> list[np.ndarray]:
    return [side * (values - one.limit) for one in conditions if one.side == side]


def all_the_way(goal: Goal, facts: Facts) -> np.ndarray:
    """For "nematic 60-100", a smectic must end below 60. Unless that was measured, anywhere is taken as likely."""
    named, share = {wish.name for wish in goal.wishes}, np.ones(facts.count)
    wanted = [wish for wish in goal.wishes if wish.is_wanted and wish.name in KINDS]
    if not goal.is_span or len(wanted) != 1:
        return share
    (low, high), (wish,) = goal.span, wanted
    rival, is_nematic = _RIVAL.get(wish.name, ""), wish.name == "nematic"
    if rival in facts.chances and rival not in named:
        ends = {quantity_of(name): estimate.value for name, estimate in facts.numbers.items()}
        within = ends[CLEARING] - low if is_nematic else high - ends[MELTING]
        intrudes = (within / (ends[CLEARING] - ends[MELTING]).clip(1)).clip(0.1, 0.9)
        if border := facts.smectic_end:
            beyond = border.value - low if is_nematic else high - border.value
            intrudes = np.where(np.isnan(beyond), intrudes, sigmoid(_ODDS_AT_THE_END * beyond / border.half_width))
        share -= facts.chances[rival] * intrudes
    for key in (wish.name, wish.key):
        start, end = facts.spans.get(key, np.full((facts.count, 2), np.nan)).T
        share = np.where(np.isnan(start), share, (start <= low) & (end >= high))
    return share
