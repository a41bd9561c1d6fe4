"""Several mixture models of the same components, seen as one, and a goal in their terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcdesign.design.goal_reading import EXAMPLE, parse_goal
from lcdesign.design.goals import Goal
from lcdesign.design.judging import Facts
from lcdesign.errors import InputError
from lcdesign.formulation import colour
from lcdesign.formulation.models import process
from lcdesign.formulation.models.model import MixtureModel, value_and_scale
from lcdesign.formulation.models.region import INSIDE
from lcdesign.formulation.prediction import ModelSource, is_colour_model
from lcdesign.formulation.targets import wanted_nm
from lcdesign.quantities import WAVELENGTH, name_key
from lcdesign.results import Estimate

MAX_MODELS = 10
_EXAMPLE = "write it like 'wavelength = 560, clearing > 65, min viscosity'"
_BLUR = 0.05  # of each range: where a class ends is known no better
_NEAR_NM, _NEAR_SHARE = 5.0, 1 / 40  # how near "=" must come: for a colour, and else of the measured range


@dataclass(frozen=True)
class Responses:
    """A point is a row of fractions, in the first model's order, and then a value of each process variable."""

    models: Mapping[str, MixtureModel]  # by response
    components: list[str]
    variables: list[process.Variable]

    @classmethod
    def of(cls, sources: Sequence[ModelSource]) -> Self:
        if not 1 <= len(sources) <= MAX_MODELS:
            raise InputError(f"give 1 to {MAX_MODELS} of `model`")
        loaded = list(map(MixtureModel.named, sources))
        first, variables = loaded[0], dict[str, process.Variable]()
        for one in loaded:
            if sorted(map(name_key, one.components)) != sorted(map(name_key, first.components)):
                raise InputError(
                    f"the model of {one.response} has {', '.join(one.components)}, and that of {first.response} "
                    f"{', '.join(first.components)}; they need the same components"
                )
            for variable in one.variables:
                known = variables.setdefault(_key(variable), variable)
                if variable.levels != known.levels and not (variable.levels and known.levels):
                    raise InputError(f"{variable.name} is a number in one model, and a name in another")
        if len(bases := {one.card.get("basis") for one in loaded} - {"", None}) > 1:
            raise InputError(f"the models were fitted in {' and '.join(sorted(map(str, bases)))}; fit all alike")
        colours = [one for one in loaded if is_colour_model(one) and not one.fit.labels]
        only_colour = colours[0] if len(colours) == 1 else None
        models = {WAVELENGTH.name if one is only_colour else one.response: one for one in loaded}
        if len(set(map(name_key, models))) < len(loaded):
            raise InputError(
                "two of the models predict the same response; give one of each, or rename a column and refit"
            )
        return cls(models, first.components, list(variables.values()))

    @property
    def numbers(self) -> dict[str, MixtureModel]:
        return {name: one for name, one in self.models.items() if not one.fit.labels}

    @property
    def shares(self) -> list[str]:
        """The components, which a goal can name too."""
        return [name for name in self.components if name not in self.models]

    def near(self, name: str) -> float:
        if name in self.shares:
            return 0.05
        model = self.models[name]
        return _NEAR_NM if is_colour_model(model) else float(f"{_NEAR_SHARE * np.ptp(model.response_range):.1g}")

    def goal(self, written: str) -> tuple[Goal, list[str]]:
        """Also gives notes on how colours were read."""
        if not isinstance(written, str):
            raise InputError(f"a goal is text; {_EXAMPLE}")
        labels = [label for one in self.models.values() for label in one.fit.labels]
        notes: list[str] = []
        text = self._with_wavelengths(written, notes) if WAVELENGTH.name in self.models else written
        for name in set(self.models) - set(self.numbers):  # as in "texture = planar"
            text = re.sub(rf"(?i)(?<!\w){re.escape(name)}\s*(?:==?|:|is )", " ", text)
        names = [*self.numbers, *self.shares]
        try:
            goal = parse_goal(text, names, labels, {name: self.near(name) for name in names})
        except InputError as error:
            is_colour_play = re.search("(?i)start|bandwidth", text)
            advice = "; for a red start, use `color_target()` with `red_start`" if is_colour_play else ""
            raise InputError(str(error).replace(EXAMPLE, _EXAMPLE) + advice) from None
        asked = [*goal.quantities, *(wish.name for wish in goal.wishes)]
        for name in asked:
            if name not in (*names, *labels):
                raise InputError(f"this goal needs a `model` of {name}; these are of {', '.join(self.models)}")
        if not asked:
            raise InputError(f"the goal asks nothing of {', '.join(self.models)}")
        return goal, notes

    def _with_wavelengths(self, text: str, notes: list[str]) -> str:
        def of_colour(found: re.Match) -> str:
            if found[1].startswith("#"):
                wanted, remarks = wanted_nm(found[1])
                notes.extend(remarks)
                return f"wavelength = {wanted:.0f}"
            place = colour.NAMES.index(found[1].lower())
            limits = zip("><", [None, *colour.EDGES_NM, None][place : place + 2])
            return ", ".join(f"wavelength {sign} {edge}" for sign, edge in limits if edge)

        own = [re.escape(self.models[WAVELENGTH.name].response), "λ ?max", "λ", "lambda(?: ?max)?", "peak", "colou?r"]
        others = [re.escape(name) for name in self.models if name != WAVELENGTH.name]
        names = rf"(?i)(?<!\w)(?:({'|'.join(others) or '(?!)'})|{'|'.join(own)})(?!\w)"
        text = re.sub(names, lambda found: found[1] or "wavelength", text)
        named = rf"(?i)(?:wavelength\s*(?:==?|:|is)?\s*)?(#[0-9a-f]{{3,6}}|\b(?:{'|'.join(colour.NAMES)}))\b"
        return re.sub(named, of_colour, text)

    def inputs(self, model: MixtureModel, points: np.ndarray) -> np.ndarray:
        keys, count = list(map(name_key, self.components)), len(self.components)
        columns = [points[:, [keys.index(name_key(name)) for name in model.components]]]
        for variable in model.variables:
            place = list(map(_key, self.variables)).index(_key(variable))
            columns.append(variable.encoded(variable.from_other(self.variables[place], points[:, count + place])))
        return np.hstack(columns)

    def are_inside(self, points: np.ndarray) -> np.ndarray:
        places = [one.locate(self.inputs(one, points)) for one in self.models.values()]
        return (np.array(places) == INSIDE).all(axis=0)

    def value(self, name: str, points: np.ndarray) -> np.ndarray:
        if name in self.shares:
            return 100 * points[:, self.components.index(name)]
        return self.models[name].fit.estimate(self.inputs(self.models[name], points))[0]

    def facts(self, points: np.ndarray) -> Facts:
        numbers = {name: Estimate.around(self.value(name, points), 0) for name in self.shares}
        chances: dict[str, np.ndarray] = {}
        for name, model in self.models.items():
            inputs, (least, most) = self.inputs(model, points), model.response_range
            if model.fit.labels:
                # A leaf's few blends always agree, so it is trusted only as far as the tree was right on others.
                kept = next(row for row in model.card["validation"] if row["model"] == model.chosen)
                steps = _BLUR * np.ptp(model.region.measured, axis=0) * np.eye(inputs.shape[1], len(self.components))
                around = [
                    inputs + way * np.pad(step, (0, inputs.shape[1] - len(step)))
                    for step in steps[: len(self.components)]
                    for way in (1, -1)
                ]
                votes = [value_and_scale(model.fit.predictor, near)[0] for near in around]
                trust, shares = kept["left_out_accuracy"], np.mean(votes, axis=0)
                chances |= dict(
                    zip(model.fit.labels, (trust * shares + (1 - trust) * (1 - shares) / (shares.shape[1] - 1)).T)
                )
                continue
            value, low, high = model.fit.estimate(inputs)
            guess = (most - least) / 2  # where there is no interval
            numbers[name] = Estimate(
                value, np.where(np.isnan(low), value - guess, low), np.where(np.isnan(high), value + guess, high)
            )
        return Facts(numbers, chances, {name: 2 * self.near(name) for name in numbers})

    def settings(self, at: Any, count: int, rng: np.random.Generator) -> np.ndarray:
        """What `at` says of each variable; and draws from its range or levels, where it says nothing or a range."""
        written, columns = process.stated(self.variables, at), list[np.ndarray]()
        for one in self.variables:
            ends = None if one.levels else process.span(written.get(one.name), one.name)
            if one.name in written and not ends:
                columns.append(np.full(count, one.value_of(written[one.name])))
            else:
                values = one.grid() if one.levels else process.steps(*ends or (one.low, one.high, None))
                columns.append(rng.choice(values, count))
        return np.reshape(columns, (-1, count)).T


def _key(variable: process.Variable) -> str:
    return "temperature" if variable.is_temperature else name_key(variable.name)
