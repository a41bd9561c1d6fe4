"""One run's events, in temperatures and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.files.numbers import plain
from lcdesign.textures import light
from lcdesign.textures.features import METRICS
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.temperatures import Run
from lcdesign.textures.transitions import causes, cautions
from lcdesign.textures.transitions.events import DARKNESS, Event

CLEARING, DARK_PHASE, DARK_PATCH = "clearing", "dark phase", causes.PATCH
COLUMNS = (
    "run", "direction", "temperature", "uncertainty", "width", "sharpness", "strength", "vote_temperature",
    "before", "after", "onset", "end", "kind", "order", "dark_before", "dark_after", "title", "note", "warning",
)  # fmt: skip


def digits_for(uncertainty: float) -> int:
    """Those of its first figure, and of its second too if the first is 1 or 2."""
    return int(np.clip(-np.floor(np.log10(max(uncertainty, 1e-9) / 2.95)), 0, 4))


@dataclass(frozen=True)
class Analysis:
    """Frames and events are in order of rising temperature."""

    run: Run
    title: str
    frames: list[Frame]
    temperatures: np.ndarray
    scatter: float  # of those, where a log gave them
    latest: np.ndarray | None  # what they would be if the frames ended with their log, where nothing places them
    ramp_fault: str  # why they cannot be right, if so
    measures: pd.DataFrame  # of each frame: the paper's metrics, and its light
    events: list[Event]
    vote: Event
    full_scale: float  # the level that counts as white

    @property
    def transitions(self) -> list[Event]:
        return [event for event in self.events if event.is_transition]

    @property
    def way(self) -> int:
        return -1 if self.run.direction == "cooling" else 1

    def temperature_at(self, position: float) -> float:
        return float(np.interp(position, np.arange(len(self.temperatures)), self.temperatures))

    def kind(self, event: Event) -> str:
        """Only the hottest change of the whole sample to dark can be the clearing point."""
        if cautions.PARTIAL in event.cautions:
            return DARK_PATCH
        if event.cause != DARKNESS:
            return event.cause
        dark = self.measures["dark_share"].to_numpy()
        is_hottest = event is [one for one in self.events if one.cause == DARKNESS][-1]
        return CLEARING if is_hottest and dark[event.last] > dark[event.first] else DARK_PHASE

    def row(self, event: Event) -> dict[str, Any]:
        places = event.position + np.array([-1, 1]) * event.uncertainty
        if event.cause == DARKNESS:
            places = places.clip(event.first, event.last)
        low, high = map(self.temperature_at, places)
        uncertainty = max(round(abs(high - low) / 2, 9) or self._last_step(event), self.scatter)
        digits, (onset, end) = digits_for(uncertainty), (event.first, event.last)[:: self.way]
        dark, warnings = self.measures["dark_share"].to_numpy(), self._warnings(event, uncertainty)
        # The ends are frames, which are known as finely as the frames are apart.
        of_frames = max(digits, digits_for(np.ptp(self.temperatures) / (len(self.temperatures) - 1) / 2))
        return {
            "run": self.run.name,
            "direction": self.run.direction,
            "temperature": round(self.temperature_at(event.position), digits),
            "vote_temperature": round(self.temperature_at(self.vote.position), of_frames),
            "uncertainty": round(uncertainty, digits),
            "width": round(abs(self.temperatures[end] - self.temperatures[onset]), of_frames),
            "sharpness": round(event.sharpness, 2),
            "strength": round(event.size, 1),
            "before": self._name(onset),
            "after": self._name(end),
            "onset": round(self.temperatures[onset], of_frames),
            "end": round(self.temperatures[end], of_frames),
            "kind": self.kind(event),
            "order": event.order,
            "dark_before": round(dark[onset], 2),
            "dark_after": round(dark[end], 2),
            "title": self.title,
            "note": causes.IN_WORDS.get(event.cause) or "; ".join(warnings.values()),
            "warning": "; ".join(warnings),
        }

    def _last_step(self, event: Event) -> float:
        """What happens in a hold may have been due anywhere since the temperature before."""
        steps = np.abs(np.diff(self.temperatures))
        earlier = steps[event.last :] if self.way < 0 else steps[: event.first][::-1]
        return float(next(iter(earlier[earlier > 1e-9]), 0))

    def _name(self, index: int) -> str:
        frame = self.frames[index]
        return f"{frame.path.name}#{frame.index}" if frame.in_stack else frame.path.name

    def _warnings(self, event: Event, uncertainty: float) -> dict[str, str]:
        """Each of a transition's warnings, with its sentence."""
        if not event.is_transition:
            return {}
        found = {name: cautions.IN_WORDS[name] for name in event.cautions}
        touches = (event.first == 0, event.last == len(self.frames) - 1)[:: self.way]
        if ends := " and ".join(word for word, is_at in zip(("starts", "ends"), touches) if is_at):
            found[cautions.UNFINISHED] = (
                f"it is under way where the run {ends}, so only its middle within the run is given"
            )
        if self.latest is not None:
            other = float(np.interp(event.position, np.arange(len(self.latest)), self.latest))
            if abs(other - self.temperature_at(event.position)) > uncertainty:
                found[cautions.LOG_START] = (
                    f"it is at {plain(round(other, digits_for(uncertainty)))} °C if the frames end with the log and "
                    "do not start with it; give the offset, even if 0"
                )
        if self.ramp_fault:
            found[cautions.RAMP] = self.ramp_fault
        return found

    def rows(self, events: Sequence[Event]) -> list[dict[str, Any]]:
        return [self.row(event) for event in events[:: self.way]]

    def remarks(self) -> list[str]:
        """What was seen and is no transition, a line for each kind."""
        places: dict[str, list[str]] = {}
        for row in self.rows([event for event in self.events if not event.is_transition]):
            is_long = row["width"] > 4 * np.ptp(self.temperatures) / len(self.temperatures)
            where = (
                f"from {plain(row['onset'])} to {plain(row['end'])}" if is_long else f"at {plain(row['temperature'])}"
            )
            places.setdefault(row["note"], []).append(where)
        lines = [] if self.transitions else [f"No transition in {self.title}."]
        return lines + [
            f"Not counted in {self.title}, {' and '.join(where[:5])} °C: {what}." for what, where in places.items()
        ]

    def by_frame(self) -> pd.DataFrame:
        names = {
            "title": self.title,
            "file": [str(one.path) for one in self.frames],
            "frame": [one.index for one in self.frames],
        }
        table = pd.DataFrame(names | {"temperature": self.temperatures.round(4)}).join(self.measures)
        return table[[*names, "temperature", *light.MEASURES, *METRICS]][:: self.way]
