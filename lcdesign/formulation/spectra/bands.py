"""A cholesteric's reflection band: flat-topped or rounded, among thickness fringes, as a peak or as a notch."""

from typing import NamedTuple

import numpy as np

from lcdesign.formulation.spectra.cleaning import Curve, usable_curve

REFLECTION, TRANSMISSION, ABSORBANCE = MODES = ("reflection", "transmission", "absorbance")
NO_PEAK, RUNS_OFF, MAY_BE_DYE = "no peak", "runs off the range", "may be a dye"
_CLEAR_OF_NOISE = 7.5  # standard deviations from trough to crest
_LEAST_CONTRAST = 0.15  # of the level at its crest
_NARROWEST, _WIDEST_ROUND, _WIDEST_FLAT, _STEEP, _END = 0.008, 0.3, 0.8, 0.07, 0.035  # as shares of the wavelength
_ABSORBS_BELOW_NM = 350, 420  # a whole dip below the first, or an edge below the second, is the molecules' own
_LEAST_LOSS, _MOST_LOSS = 0.035, 0.65  # of the light, for a notch
_FLAT_FROM = 0.68  # the width at the top over that at half height; a Gaussian's is 0.5
_LAMP_LINES_NM, _LINE_WIDTH = (405, 436, 546, 578, 611), 0.016  # of the mercury and europium in room lights
_TOP = 0.84  # the centre is read at this share of the height, above most side fringes
_NOTCH, _LIKE_HEIGHT = 0.5, 0.8  # a gap's width over the narrower half's, and the lower half's height over the higher's


class Hump(NamedTuple):
    """Anything that stands up from the curve. Places are in steps of the curve."""

    crest: int
    height: float
    start: int  # the first and the last step above half of the height
    stop: int
    is_cut: bool  # by an end of the curve


class Band(NamedTuple):
    centre: float  # NaN if it runs off the range, or may be a dye's
    short_edge: float  # NaN where that lies beyond the range
    long_edge: float
    width: float  # at half height
    height: float
    is_flat: bool = False


class Reading(NamedTuple):
    curve: Curve  # as it was measured, over the usable range
    mode: str
    bands: list[Band]  # the main one first
    may_be_dye: bool = False

    def in_unpolarised_light(self) -> "Reading":
        """A band takes half of that at most, so a rounded dip that is much deeper gets no centre."""
        if self.mode == REFLECTION or self.verdict or self.bands[0].is_flat:
            return self
        main, *others = self.bands
        loss = 1 - 10**-main.height if self.mode == ABSORBANCE else main.height / self.curve.values.max()
        if loss <= _MOST_LOSS:
            return self
        return self._replace(bands=[main._replace(centre=np.nan), *others], may_be_dye=True)

    @property
    def verdict(self) -> str:
        if not self.bands:
            return NO_PEAK
        if self.may_be_dye:
            return MAY_BE_DYE
        return RUNS_OFF if np.isnan(self.bands[0].centre) else ""


def _troughs(levels: list[float]) -> list[float]:
    """For each level, the lowest one passed on the way back to a higher."""
    found, higher = [], list[tuple[float, float]]()
    for level in levels:
        lowest = level
        while higher and higher[-1][0] <= level:
            lowest = min(lowest, higher.pop()[1])
        higher.append((level, lowest))
        found.append(lowest)
    return found


def _humps(curve: Curve) -> list[Hump]:
    """By prominence, in order of wavelength. One at an end is measured against its one side."""
    values = curve.values.clip(np.sort(curve.values)[len(curve.nm) // 30])  # a stray low end is no foot
    rising = np.diff(values) > 0
    turns = np.concatenate([[0], np.flatnonzero(rising[1:] != rising[:-1]) + 1, [len(values) - 1]])
    levels = values[turns] + 1e-12 * turns / len(values) * np.abs(values[turns])  # so that no two are equal
    left, right = np.array(_troughs(levels.tolist())), np.array(_troughs(levels[::-1].tolist())[::-1])
    heights, tallest = levels - np.maximum(left, right), levels - np.minimum(left, right)
    # Where nothing higher lies towards an end, the curve may stay up until it is cut.
    to_start, to_end = levels >= np.maximum.accumulate(levels), levels >= np.maximum.accumulate(levels[::-1])[::-1]
    is_cut = (to_start & (levels - left < 0.3 * tallest)) | (to_end & (levels - right < 0.3 * tallest))
    heights = np.where(is_cut, tallest, heights)
    humps = []
    for place in np.flatnonzero(heights > np.maximum(3 * curve.noise[turns], 0.04 * heights.max())).tolist():
        crest, height = int(turns[place]), float(heights[place])
        below = values < values[crest] - height / 2
        before, after = int(below[crest::-1].argmax()), int(below[crest:].argmax())
        start, stop = crest - before + 1 if before else 0, crest + after - 1 if after else len(values) - 1
        humps.append(Hump(crest, height, start, stop, bool(is_cut[place])))
    # The ripples on a band's top are part of it.
    return [one for one in humps if not any(o.start <= one.crest <= o.stop and o.height > one.height for o in humps)]


def _across_notch(curve: Curve, humps: list[Hump]) -> list[Hump]:
    """A defect mode cuts a narrow notch into a band. The halves are as high as each other, and are one band."""
    if not humps:
        return humps
    values, main = curve.values, max(humps, key=lambda one: one.height)
    foot = values[main.crest] - main.height
    # The lower half's own height is only that above the notch, so all are measured from the higher one's foot.
    high = [one for one in humps if values[one.crest] - foot > _LIKE_HEIGHT * main.height]
    if len(high) != 2:  # more are fringes
        return humps
    short, long = high
    is_up = values >= foot + main.height / 2
    gap = short.crest + np.flatnonzero(~is_up[short.crest : long.crest])
    before, after = int(is_up[short.crest :: -1].argmin()), int(is_up[long.crest :].argmin())
    start, stop = short.crest - before + 1 if before else 0, long.crest + after - 1 if after else len(values) - 1
    if not len(gap) or gap[-1] - gap[0] + 1 > _NOTCH * min(gap[0] - start, stop - gap[-1]):
        return humps
    whole = Hump(main.crest, main.height, start, stop, short.is_cut or long.is_cut)
    return sorted([whole, *(one for one in humps if not start <= one.crest <= stop)])


class _Finder:
    def __init__(self, curve: Curve, least_height: float) -> None:
        """`least_height` is above zero where the light has passed through the sample."""
        self.curve, self.least_height = curve, least_height
        absorbs_below = _ABSORBS_BELOW_NM if least_height else (0, 0)
        humps = [one for one in _humps(curve) if curve.nm[one.stop] >= absorbs_below[one.is_cut]]
        self.humps = _across_notch(curve, humps)
        # Fringes are evenly spaced in wavenumber.
        half_step = (curve.nm[1] - curve.nm[0]) / 2
        ends = [(1 / (curve.nm[one.start] - half_step), 1 / (curve.nm[one.stop] + half_step)) for one in self.humps]
        self.widths, self.middles = [a - b for a, b in ends], [(a + b) / 2 for a, b in ends]

    def _next_fringe(self, place: int, way: int, first: Hump) -> int | None:
        """The neighbour, if it is as wide, as near and nearly as high as the next of a train would be."""
        own = self.humps[place]
        others = range(place + way, len(self.humps) if way > 0 else -1, way)
        other = next((i for i in others if self.humps[i].height > 0.3 * own.height), None)
        if other is None:
            return None
        ratio, widest = self.widths[other] / self.widths[place], max(self.widths[other], self.widths[place])
        is_alike = (self.humps[other].height > 0.7 * first.height if self.humps[other].is_cut else ratio > 0.62) and (
            ratio < 2 or own.is_cut
        )
        return other if is_alike and abs(self.middles[other] - self.middles[place]) < 3 * widest else None

    def _is_fringe(self, place: int) -> bool:
        before, after = (self._next_fringe(place, way, self.humps[place]) for way in (-1, 1))
        if before is not None and after is not None:
            return True
        way, near = (-1, before) if after is None else (1, after)
        return near is not None and self._next_fringe(near, way, self.humps[place]) is not None

    def _may_be_band(self, hump: Hump) -> bool:
        nm, values, noise = self.curve
        crest, short, long = values[hump.crest], nm[hump.start], nm[hump.stop]
        clear = _CLEAR_OF_NOISE * noise[hump.start : hump.stop + 1].mean()
        is_at_an_end = hump.is_cut or min(short / nm[0], nm[-1] / long) < 1 + _END
        doubt = 2.5 if is_at_an_end else 1  # the ends are the noisiest
        if hump.height <= doubt * max(clear, _LEAST_CONTRAST * abs(crest), self.least_height):
            return False
        width = 2 * (long - short + nm[1] - nm[0]) / (long + short)
        if not _NARROWEST <= width <= _WIDEST_FLAT or (hump.stop - hump.start < 3 and nm[1] - nm[0] < 3):
            return False
        if width < _LINE_WIDTH and min(abs((short + long) / 2 - line) for line in _LAMP_LINES_NM) < 2:
            return False
        if width <= _WIDEST_ROUND and not hump.is_cut:
            return True
        # A slope in the background is no band. One that is very wide, or half seen, must show steep edges.
        reach = int(_STEEP * nm[hump.crest] / (nm[1] - nm[0]) / 2) + 1
        edges = [edge for edge in (hump.start, hump.stop) if 0 < edge < len(nm) - 1]
        return bool(edges) and all(np.ptp(values[max(e - reach, 0) : e + reach + 1]) > 0.6 * hump.height for e in edges)

    def bands(self) -> list[Band]:
        order = sorted(range(len(self.humps)), key=lambda place: -self.humps[place].height)
        real = (place for place in order if self._may_be_band(self.humps[place]) and not self._is_fringe(place))
        if (main := next(real, None)) is None or self._is_one_of_many(main):
            return []
        second = next((place for place in real if self._is_second(place, main)), None)
        places = [main] if second is None else [main, second]
        bands = [self._measured(self.humps[place]) for place in places]
        # Where light passes through, a rounded dip beside a flat one is a dye's.
        bands.sort(key=lambda band: bool(self.least_height) and not band.is_flat)
        if self.humps[places[-1]].height > self.humps[main].height / 2:
            bands.sort(key=lambda band: np.isnan(band.centre))
        return bands

    def _is_one_of_many(self, main: int) -> bool:
        """Among fringes or ripples, chance sets some apart. A band's own side fringes are much narrower than it."""
        least_height, least_width = 0.45 * self.humps[main].height, 0.4 * self.widths[main]
        return sum(one.height > least_height and width > least_width for one, width in zip(self.humps, self.widths)) > 3

    def _is_second(self, place: int, main: int) -> bool:
        """And not a side fringe of the main band, which would be near it and narrow."""
        share, ratio = self.humps[place].height / self.humps[main].height, self.widths[place] / self.widths[main]
        is_far = abs(self.middles[place] - self.middles[main]) > 2.5 * self.widths[main]
        is_whole = share > 0.12 and ratio > 0.7 and not self.humps[place].is_cut
        is_flat = share > 0.2 and ratio > 0.3 and self._measured(self.humps[place]).is_flat
        return is_whole or is_flat or (share > 0.5 and is_far)

    def _measured(self, hump: Hump) -> Band:
        (short, short_top, rise), (long, long_top, fall) = self._side(hump, -1), self._side(hump, 1)
        # Unresolved side fringes broaden a flat band's foot, so its true edges lie near its top.
        is_flat = bool(long_top - short_top > _FLAT_FROM * (long - short))
        edges = (short_top, long_top) if is_flat else (short, long)
        return Band((short_top + long_top) / 2, *edges, long - short, float(np.nanmean([rise, fall])), is_flat)

    def _side(self, hump: Hump, way: int) -> tuple[float, float, float]:
        """Where it passes half and `_TOP` of its height, and that height. Each side has its own foot and top."""
        nm, values = self.curve.nm[::way], self.curve.values[::way]
        start, stop = (hump.start, hump.stop) if way > 0 else (len(nm) - 1 - hump.stop, len(nm) - 1 - hump.start)
        if stop == len(nm) - 1:
            return np.nan, np.nan, np.nan
        width = stop - start + 1
        outer = stop - width // 3
        top, beyond = values[outer : stop + 1].max(), values[stop + 1 : stop + 4 + 3 * width // 2]
        foot = min(np.sort(beyond)[len(beyond) // 8], top - 0.75 * hump.height)
        if len(beyond) <= width:  # the range ends before the curve is down
            foot = min(foot, top - hump.height)
        crest, shoulder = values[hump.crest if way > 0 else -1 - hump.crest], foot + _TOP * (top - foot)
        last = outer + int(values[outer : stop + 1].argmax())
        # A rounded band's true top is in its middle.
        half = foot + ((top if top < 0.8 * crest + 0.2 * foot else crest) - foot) / 2
        return _crossing(nm, values, last, half), _crossing(nm, values, last, shoulder), crest - foot


def _crossing(nm: np.ndarray, values: np.ndarray, start: int, level: float) -> float:
    """Where the curve first falls below a level after `start`; NaN if it never does."""
    after = start + int((values[start:] < level).argmax())
    if after == start:
        return float(nm[start]) if values[start] < level else np.nan
    share = (values[after - 1] - level) / (values[after - 1] - values[after])
    return float(nm[after - 1] + share * (nm[after] - nm[after - 1]))


def _smooth_enough(curve: Curve) -> tuple[Curve, float]:
    """More, the fainter the signal. Also says whether the curve's outliers lie above (+) or below."""
    ordered = np.sort(curve.values)
    low, middle, high = ordered[[len(ordered) // 100, len(ordered) // 2, -1 - len(ordered) // 100]]
    faintness = np.sort(curve.noise)[len(ordered) // 2] / max(high - low, 1e-300)
    steps = min(max(1.0, 45 * faintness), 3.5) / max(curve.nm[1] - curve.nm[0], 1)
    return curve.smoothed(max(steps, 0.3)), (high + low - 2 * middle) / max(high - low, 1e-300)


def _is_plain_notch(reading: Reading) -> bool:
    """Flat, about half of the light deep, and clear from there on; unlike the gap between two reflection bands."""
    if reading.verdict or not (band := reading.bands[0]).is_flat or band.width > _WIDEST_ROUND * band.centre:
        return False
    nm, values, _ = reading.curve
    bottom, beyond = np.interp(band.centre, nm, values), values[nm > band.long_edge + band.width / 2]
    is_clear = len(beyond) > 0 and beyond.min() > bottom + band.height / 2
    return bool(is_clear and 0.25 < band.height / (bottom + band.height) < _MOST_LOSS)


def find_bands(nm: np.ndarray, values: np.ndarray, stated: str = "", is_certain: bool = False) -> Reading:
    """`stated` is the mode that the file claims. Programs call any ratio transmission, so the curve has a say."""
    curve = usable_curve(nm, values)
    smooth, skew = _smooth_enough(curve)

    def read(mode: str) -> Reading:
        level = abs(np.sort(smooth.values)[len(smooth.nm) // 2]) + 1e-300
        upright = smooth._replace(values=smooth.values.max() - smooth.values)
        least = {REFLECTION: 0, TRANSMISSION: _LEAST_LOSS * level, ABSORBANCE: _LEAST_LOSS / np.log(10)}[mode]
        return Reading(curve, mode, _Finder(upright if mode == TRANSMISSION else smooth, least).bands())

    if is_certain or stated in (REFLECTION, ABSORBANCE):
        return read(stated)

    def is_highest(band: Band) -> bool:
        """Otherwise it is only the clear stretch between the ultraviolet's edge and a notch."""
        own = smooth.values[(smooth.nm >= band.short_edge) & (smooth.nm <= band.long_edge)]
        return bool(own.max(initial=-np.inf) >= smooth.values[smooth.nm > band.centre].max(initial=-np.inf))

    is_notched = skew < (0.3 if stated else -0.3)
    first = read(TRANSMISSION if is_notched else REFLECTION)
    if (
        not is_notched
        and smooth.values[-1] > np.median(smooth.values)
        and _is_plain_notch(notched := read(TRANSMISSION))
    ):
        return notched  # haze takes so much blue that the curve's outliers say nothing
    if not is_notched and not first.verdict and not is_highest(first.bands[0]):
        notched = read(TRANSMISSION)
        return notched if stated or (not notched.verdict and first.bands[0].centre < _ABSORBS_BELOW_NM[1]) else first
    if not first.verdict or not (stated or is_notched):
        return first
    second = read(REFLECTION if is_notched else TRANSMISSION)
    # Between the ultraviolet's edge and a notch, the clear stretch looks like a very wide band.
    is_band = not second.verdict and second.bands[0].width < _WIDEST_ROUND * second.bands[0].centre
    is_band = is_band and (not is_notched or is_highest(second.bands[0]))
    return second if is_band and all(one.height < 1.2 * second.bands[0].height for one in first.bands) else first
