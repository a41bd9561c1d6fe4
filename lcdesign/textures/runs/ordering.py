"""The order in which frames were taken."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from lcdesign.errors import InputError
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.names import counts_by_one, seconds_in_names

_LEAST_SERIES = 4  # names alike that make a run of their own


def origin(frame: Frame) -> Path:
    return frame.path if frame.in_stack else frame.path.parent


def by_origin(frames: Sequence[Frame]) -> dict[Path, list[int]]:
    found: dict[Path, list[int]] = {}
    for row, frame in enumerate(frames):
        found.setdefault(origin(frame), []).append(row)
    return found


def frame_steps(frames: Sequence[Frame]) -> np.ndarray:
    """Each frame's number in its video, stack or folder, from 0."""
    steps = np.array([frame.index for frame in frames], dtype=float)
    for rows in by_origin(frames).values():
        if not frames[rows[0]].in_stack:
            paths = list(dict.fromkeys(frames[row].path for row in rows))
            number_of = dict(zip(paths, _frame_numbers(paths)))
            steps[rows] = [number_of[frames[row].path] for row in rows]
    return steps


def _frame_numbers(paths: Sequence[Path]) -> list[int]:
    """For a folder's images, from 0. Where a camera's count has a gap, time passed for the missing pictures too."""
    stems = [path.stem for path in paths]
    _require_one_series(paths)
    if (seconds := seconds_in_names(stems)) is not None:
        return seconds.argsort(kind="stable").argsort().tolist()
    found = [re.fullmatch(r"(|.*\D)(\d+)(\D*)", stem) for stem in stems]
    counted = [match for match in found if match and not re.search(r"(?:\d[-.,:p]|(?<![^\W_])-)$", match[1])]
    if len(counted) == len(paths) and len({(match[1], match[3]) for match in counted}) == 1:
        counts = [int(match[2]) for match in counted]
        if counts_by_one(counts) and counts == sorted(set(counts)):
            for (earlier, later), names in zip(pairwise(counts), pairwise(stems)):
                if later - earlier > max(len(counts), 100):  # another session, or a count that passed 9999
                    raise InputError(
                        f"the count jumps from {names[0]} to {names[1]}; rename the files in the order taken, "
                        "or name each in `temperatures`"
                    )
            return [count - counts[0] for count in counts]
    return list(range(len(paths)))


def _require_one_series(paths: Sequence[Path]) -> None:
    """Each picture counts as one step, so a copy, a stray or a second sample would shift every temperature."""
    starts = [re.split(r"[-+−–]?\d", path.stem.casefold())[0].rstrip("-_ ") for path in paths]
    # Also told apart by a word with digits in it, as in 5CB_001 and 8CB_001.
    samples = [re.sub(r"(?<=[a-z\d])[-_ ]\d+$", "", path.stem.casefold()) for path in paths]
    is_timed = seconds_in_names([path.stem for path in paths]) is not None
    series = [key for key, count in Counter(samples).items() if count >= _LEAST_SERIES and re.search("[a-z]", key)]
    usual, count = Counter(starts).most_common(1)[0]
    first_of: dict[str, Path] = {}
    clashes = [(first_of[path.stem], path) for path in paths if first_of.setdefault(path.stem, path) != path]
    if count >= _LEAST_SERIES:
        clashes += [(paths[starts.index(usual)], path) for path, start in zip(paths, starts) if start != usual]
    if series[1:] and not is_timed:
        clashes.append((paths[samples.index(series[0])], paths[samples.index(series[1])]))
    if clashes:
        raise InputError(
            f"{clashes[0][0].name} and {clashes[0][1].name} in {paths[0].parent} are not of one series of pictures; "
            "give each run a folder with nothing else in it, or name each file in `temperatures`"
        )
