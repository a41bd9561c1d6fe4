"""`lcdesign.mixture_dopant`: twisting powers, and how much dopant gives a colour."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import plain, to_number
from lcdesign.files.tables import Reading
from lcdesign.formulation import colour
from lcdesign.formulation.blends import component_index, named_parts
from lcdesign.formulation.component_columns import check_grams
from lcdesign.formulation.dopants.sifting import chiral_ones, without_saturated
from lcdesign.formulation.dopants.table import MAX_DOPANTS, Doped, read_doped
from lcdesign.formulation.dopants.twist import Twist, fit_twists
from lcdesign.formulation.fitting.diagnosis import outliers
from lcdesign.formulation.fitting.regression import Solved
from lcdesign.formulation.prediction import swatch_codes
from lcdesign.formulation.targets import wanted_nm
from lcdesign.formulation.ternary import held_shares
from lcdesign.quantities import WAVELENGTH
from lcdesign.results import Estimate, Result, verb

USUAL_INDEX, INDEX_HALF_WIDTH = 1.6, 0.1  # nematic hosts lie between 1.5 and 1.7
_STRONGEST = 2000  # 1/µm; more than any dopant has
_FURTHER = 1.1  # times the highest measured concentration
_MOST_TARGETS = 1000


@dataclass(frozen=True)
class System:
    """Dopants in one host."""

    dopants: list[str]
    twists: list[Twist]  # each that the measurements allow
    index: float
    index_error: float  # the share by which wavelength and pitch may be out of step
    data: Doped | None

    @property
    def is_of_wavelengths(self) -> bool:
        return bool(self.data and not self.data.is_pitch)

    def twist(self, fractions: np.ndarray, choice: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """As `Twist.of`, with the uncertainty of a wavelength that comes from a pitch."""
        value, half_width = self.twists[choice].of(fractions)
        if self.is_of_wavelengths or not self.index_error:
            return value, half_width
        return value, np.hypot(np.nan_to_num(half_width), self.index_error * value)

    def wavelengths(self, fractions: np.ndarray) -> Estimate:
        value, half_width = self.twist(fractions)
        sizes = np.abs(value) + np.outer([0, 1, -1], np.nan_to_num(half_width))
        seen, low, high = 1000 * self.index / np.where(sizes > 1e-6, sizes, np.nan)
        return Estimate(seen, *np.where(np.isnan(half_width), np.nan, [low, high]))

    def hand(self, twists: np.ndarray, dopant: int) -> str:
        """In words, from a twist under each choice of hands."""
        if abs(np.sign(twists).sum()) == len(twists):
            return "right" if twists[0] > 0 else "left"
        beside = np.sign(twists * [twist.powers[dopant] for twist in self.twists])
        if abs(beside.sum()) < len(beside):
            return "unknown"
        return f"{'as' if beside[0] > 0 else 'opposite to'} {self.dopants[dopant]}"

    def require_hands(self, used: Sequence[int]) -> None:
        powers = np.array([twist.powers[used] for twist in self.twists])
        if np.ptp(powers * np.sign(powers[:, :1]) / np.abs(powers[0]), axis=0).max() > 0.1:
            names = " and ".join(self.dopants[one] for one in used)
            raise InputError(
                f"the measurements do not say which way {names} twist; name the left-handed with `left`, or add rows"
            )

    def objection(self, fractions: np.ndarray) -> str:
        if not self.data:
            return ""
        for name, share, own in zip(self.dopants, fractions, self.data.fractions.T):
            if share > self.data.soluble.get(name, 1):
                return f"over about {100 * self.data.soluble[name]:.2g}%, {name} gave no more twist"
            if share > _FURTHER * own.max():
                return f"{name} was measured up to {100 * own.max():.3g}%; more may twist less, or not dissolve"
        return ""


@verb
def mixture_dopant(
    data: Any = None,
    target: Any = None,
    *,
    fix: Any = None,
    htp: Any = None,
    dopants: str | Sequence[str] | None = None,
    left: str | Sequence[str] | None = None,
    refractive_index: float | None = None,
    grams: float | None = None,
    **reading: Any,
) -> Result:
    """Each chiral dopant's helical twisting power; or, with a `target`, how much of it gives that colour.

    Args:
        data: A file or DataFrame of concentrations, with wavelengths or pitches.
        target: Wavelengths or colours, as for `color_target`.
        fix: Dopants that are there already, in percent: "S811=5". Without a target, gives that mixture's colour.
        htp: In place of `data`, known powers in 1/µm, negative if left-handed: "R5011=110".
        dopants: Which of the table's components are chiral. By default, all that show a twist.
        left: The left-handed dopants, or "none", where the table does not say.
        refractive_index: The host's mean index. By default it is 1.6, and the intervals allow for 1.5 to 1.7.
        grams: Also give the masses to weigh for a batch of this many grams.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.mixture_dopant(htp="D=100", target=640, refractive_index=1.6)["percent"].tolist()
        [2.5]
    """
    if (data is None) == (htp is None):
        raise InputError("give one of a table and `htp`")
    if htp and (left or dopants):
        raise InputError("`left` and `dopants` go with a table; in `htp`, give a left-handed dopant a minus sign")
    index = USUAL_INDEX if refractive_index is None else refractive_index
    colour.oblique_factor(0, index)
    index_error = INDEX_HALF_WIDTH / index if refractive_index is None else 0.0
    reader = Reading(**reading)
    doped = None if data is None else reader.table(data, read_doped)
    doped, twists = _fitted(doped, index, dopants, left) if doped else (None, [])
    system = System(*((doped.dopants, twists) if doped else _stated(htp)), index, index_error, doped)
    check_grams(grams, doped.basis if doped else "")
    fixed, notes = held_shares(fix, system.dopants), reader.notes() + _remarks(system)
    if target is None and not fixed:
        if grams:
            raise InputError("`grams` goes with `target` or `fix`")
        return Result([_powers(system)], notes, "blends.dopants", (system, [], notes))
    base = np.array([fixed.get(one, 0.0) for one in range(len(system.dopants))])
    rows = [(dict[str, Any](), base)] if target is None else _recipes(system, target, base, list(fixed), notes)
    table = pd.DataFrame([lead | _mixture(system, fractions, grams) for lead, fractions in rows])
    table = table.drop(columns=[name for name in table if name.endswith(("_percent", "_g")) and not table[name].any()])
    lead = [_power_in_words(row) for row in _powers(system).to_dict("records")]
    return Result(
        [table], notes, "blends.dopants", (system, [fractions for _, fractions in rows], lead + notes), lead=lead
    )


def _fitted(doped: Doped, index: float, dopants: Any, left: Any) -> tuple[Doped, list[Twist]]:
    lefts = [doped.dopants[component_index(name, doped.dopants)] for name in listed(left) if name.lower() != "none"]

    def fit(data: Doped, heeds_left: bool) -> list[Twist]:
        known = {one: -1.0 if name in lefts else 1.0 for one, name in enumerate(data.dopants) if heeds_left}
        return fit_twists(data.fractions, 1000 * (1 if data.is_pitch else index) / data.lengths, data.hands, known)

    named = sorted({component_index(name, doped.dopants) for name in listed(dopants)})
    doped = without_saturated(doped.only(named or chiral_ones(fit(doped, False)[0])))
    twists = fit(doped, left is not None)
    if (most := np.abs(twists[0].powers).max()) > _STRONGEST:
        raise InputError(
            f"these give a twisting power of {most:.0f} /µm, which none has; "
            "if they are not percent, write 'fraction' in the header"
        )
    return doped, twists


def _stated(htp: Any) -> tuple[list[str], list[Twist]]:
    text = ";".join(f"{name}={power}" for name, power in htp.items()) if isinstance(htp, Mapping) else str(htp)
    text = text if "=" in text else f"dopant={text}"
    names = [name.strip() for name in re.findall(r"([^=,;]+)=", text)][: MAX_DOPANTS + 1]
    powers = np.array([to_number(power) for power in named_parts(text, names).values()])
    if len(names) > MAX_DOPANTS or not ((np.abs(powers) > 0) & (np.abs(powers) <= _STRONGEST)).all():
        raise InputError(f"write `htp` in 1/µm, like R5011=110,S811=-11, for {MAX_DOPANTS} dopants at most")
    each = np.eye(len(names))
    return names, [Twist(Solved.of(each, powers), [], each, each)]


def _four_digits(value: float) -> float:
    return float(f"{value:.4g}")


def _powers(system: System) -> pd.DataFrame:
    twist, rows = system.twists[0], []
    for one, (name, power) in enumerate(zip(system.dopants, twist.powers)):
        hand = system.hand(np.array([own.powers[one] for own in system.twists]), 0)
        half_width = twist.half_widths[one]
        if system.is_of_wavelengths and system.index_error:
            half_width = np.hypot(np.nan_to_num(half_width), system.index_error * power)
        power = abs(power) if hand == "unknown" else power
        ends = {"htp_per_um": power, "htp_per_um_lo": power - half_width, "htp_per_um_hi": power + half_width}
        row = {"dopant": name} | {column: _four_digits(value) for column, value in ends.items()}
        row["handedness"] = "unknown" if hand == f"as {name}" else hand
        if system.data:
            own = 100 * twist.measured[twist.measured[:, one] > 0, one]
            row |= {
                "measurements": len(own),
                "from_percent": _four_digits(own.min()),
                "to_percent": _four_digits(own.max()),
            }
        rows.append(row)
    return pd.DataFrame(rows)


def _power_in_words(row: dict[Any, Any]) -> str:
    interval = "" if np.isnan(row["htp_per_um_lo"]) else f" ({row['htp_per_um_lo']:.3g} to {row['htp_per_um_hi']:.3g})"
    return f"{row['dopant']}: twisting power {row['htp_per_um']:.3g} /µm{interval}, handedness {row['handedness']}."


def _remarks(system: System) -> list[str]:
    doped, twist, notes = system.data, system.twists[0], []
    if system.index_error:
        hangs = "The twisting power, but no amount, depends" if system.is_of_wavelengths else "Wavelengths depend"
        notes.append(
            f"{hangs} on the host's mean index. Without `refractive_index` it is {USUAL_INDEX} ± {INDEX_HALF_WIDTH}."
        )
    if not doped:
        return [*notes, "The intervals take the twisting powers as exact, though they change with the host."]
    if not twist.conformal:
        notes.append("No measurement is spare, so nothing tests the fit or gives its scatter.")
    for one in twist.curved:
        ends = np.zeros((2, len(system.dopants)))
        ends[:, one] = np.sort(doped.fractions[doped.fractions[:, one] > 0, one])[[0, -1]]
        powers = np.abs(twist.of(ends)[0]) / ends[:, one]
        stated = " to ".join(f"{power:.3g} /µm at {100 * share:.3g}%" for power, share in zip(powers, ends[:, one]))
        notes.append(f"The power of {system.dopants[one]} changes, from {stated}. The amounts follow that.")
    notes += [
        f"Check row {doped.row_numbers[row]}: its {plain(doped.lengths[row])} nm is {abs(off):.0%} in twist from "
        "what the others expect. It is still in the fit."
        for row, off in sorted(outliers(twist.matrix, twist.solved.residuals).items())
        if abs(off) > 0.03
    ]
    return doped.notes + notes


def _recipes(
    system: System, target: Any, base: np.ndarray, fixed: list[int], notes: list[str]
) -> list[tuple[dict[str, Any], np.ndarray]]:
    """For each colour and each dopant that is not fixed, the amounts that give it. Against another there are two."""
    targets = listed(target) if isinstance(target, str) else list(np.atleast_1d(np.array(target, dtype=object)))
    free = [one for one in range(len(base)) if one not in fixed]
    if not free or not 1 <= len(targets) <= _MOST_TARGETS:
        raise InputError(f"give 1 to {_MOST_TARGETS:,} of `target`, and leave a dopant out of `fix` to reach it with")
    rows, shares = [], np.r_[0, np.geomspace(1e-7, 1 - base.sum(), 4000)]
    for written in targets:
        wanted, remarks = wanted_nm(written)
        notes += remarks
        if not wanted >= WAVELENGTH.possible[0]:
            raise InputError(f"a target of {plain(wanted)} nm is too short; give the unit if it is another")
        found = []
        for one in free:
            system.require_hands([one, *np.flatnonzero(base)])
            along = base + np.outer(shares, np.arange(len(base)) == one)
            value, half_width = system.twist(along)
            for needed in (side * 1000 * system.index / wanted for side in (1, -1)):
                share, *ends = (
                    _crossing(shares, value + side * np.nan_to_num(half_width), needed) for side in (0, 1, -1)
                )
                if share > 0:
                    percent = _as_printed(system, base, one, share, wanted)
                    low, high = _around(share, ends) if half_width[-1] > 0 else (np.nan, np.nan)
                    amount = Estimate(*np.array([[percent], [100 * low], [100 * high]])).rounded(
                        max(2, len(plain(percent).partition(".")[2]))
                    )
                    lead = {"target_nm": wanted, "dopant": system.dopants[one]} | {
                        n: own[0] for n, own in amount.columns("percent").items()
                    }
                    found.append((lead, base + percent / 100 * (np.arange(len(base)) == one)))
        if not found:
            names = " or ".join(system.dopants[one] for one in free)
            beside = " beside what is in `fix`" if fixed else ""
            raise InputError(f"no amount of {names} gives {plain(wanted)} nm{beside}")
        rows += sorted(found, key=lambda row: (bool(system.objection(row[1])), row[0]["percent"]))
    return rows


def _around(share: float, ends: Sequence[float]) -> list[float]:
    """An end that is never reached leaves the interval open on its side."""
    return [next((end for end in ends if end <= share), 0), next((end for end in ends if end >= share), 1)]


def _crossing(shares: np.ndarray, twists: np.ndarray, needed: float) -> float:
    steps = np.flatnonzero(np.diff(twists > needed))
    if not len(steps):
        return np.nan
    (before, after), (low, high) = twists[steps[0] :][:2], shares[steps[0] :][:2]
    return low + (needed - before) / (after - before) * (high - low)


def _as_printed(system: System, base: np.ndarray, dopant: int, share: float, wanted: float) -> float:
    """In percent, with three digits or as many more as keep it within 0.15% of the wavelength."""
    percents = np.array([float(f"{100 * share:.{digits}g}") for digits in range(3, 8)])
    seen = system.wavelengths(base + np.outer(percents / 100, np.arange(len(base)) == dopant)).value
    return float(percents[np.argmax(np.abs(seen / wanted - 1) <= 0.0015)])


def _mixture(system: System, fractions: np.ndarray, grams: float | None) -> dict[str, Any]:
    used = np.flatnonzero(fractions)
    if not len(used):
        raise InputError("`fix` leaves no dopant in the mixture")
    system.require_hands(list(used))
    names, shares = [*system.dopants, system.data.host if system.data else "host"], [*fractions, 1 - fractions.sum()]
    seen, objection = system.wavelengths(fractions[None]).rounded(1), system.objection(fractions)
    ends = np.nan_to_num(
        [np.fmin(seen.value, seen.value - seen.reach(-1)), np.fmax(seen.value, seen.value + seen.reach(1))], nan=1e9
    )
    codes, hexes = swatch_codes()
    code, twists = (
        codes[colour.whole_nm(seen.value)[0]],
        np.array([twist.of(fractions[None])[0][0] for twist in system.twists]),
    )
    hand = system.hand(twists, used[0])
    return (
        {f"{name}_percent": round(100 * share, 6) for name, share in zip(names, shares)}
        | {f"{name}_g": round(grams * share, 7) for name, share in zip(names, shares) if grams}
        | {column: values[0] for column, values in seen.columns("wavelength_nm").items()}
        | {
            "color": colour.span_name(*colour.band(ends[:, 0])),
            "hex": hexes[code] if code >= 0 else None,
            "pitch_nm": round(seen.value[0] / system.index, 1),
            "handedness": "unknown" if hand.startswith("as ") and len(used) == 1 else hand,
            "in_domain": not objection,
            "reason": objection,
        }
    )
