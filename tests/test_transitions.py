"""Transitions, and what only looks like one: in real runs, and in simulated ones with a real run's nuisances."""

import os
import shutil
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import gaussian_filter, minimum_filter

import lcdesign
from benchmarks.simulated_textures import write_run
from benchmarks.simulated_videos import Video
from lcdesign import InputError
from lcdesign.textures.light import extreme_within
from lcdesign.textures.transitions.sweeps import sweeps

IMAGES, RUNS = INPUTS / "images", DATA / "simulated-textures"
LOG = IMAGES / "stage-log.csv"


@pytest.fixture(scope="module")
def real_runs(shared, tmp_path_factory):
    shutil.unpack_archive(shared / "textures" / "mesophase-runs.zip", folder := tmp_path_factory.mktemp("runs"))
    return folder


@pytest.mark.parametrize(
    ("name", "middles"),
    [
        ("Cholesteric_heating", [(52, 55)]),
        ("Focal_Conic_Smectic_A", []),
        ("Isotropic_to_Smectic_F", [(19, 23)]),
        ("Isotropic_to_Smectic_F_2", [(40, 80)]),
        ("Smectic_C_to_Nematic_transition", [(7, 9)]),
    ],
)
def test_real_runs(real_runs, name, middles):
    forwards, backwards = (lcdesign.texture_transitions(real_runs / name, start=0, rate=rate) for rate in (1, -1))
    for found in (forwards["temperature"], -backwards["temperature"]):
        assert len(found) == len(middles) and all(low <= at <= high for at, (low, high) in zip(found, middles))
    assert set(forwards["warning"]) <= {"", "unfinished"}
    assert name != "Isotropic_to_Smectic_F_2" or (backwards["kind"][0] == "clearing" and backwards["width"][0] > 80)


def test_two_phases_that_coexist_are_one_transition():
    found = lcdesign.texture_transitions(IMAGES / "biphasic")
    assert found[["onset", "end", "kind", "order"]].to_numpy().tolist() == [[76, 82, "clearing", "first"]]
    assert "homeotropic" in " ".join(found.attrs["notes"])
    dark = lcdesign.texture_transitions(IMAGES / "biphasic", table="frames").set_index("temperature")["dark_share"]
    assert dark[75] < 0.05 and 0.3 < dark[79] < 0.6 and dark[83] == 1


@pytest.mark.parametrize(("name", "cause"), [("exposure-step", "exposure"), ("colour-drift", "colour drift")])
def test_light_alone_is_named_and_not_counted(name, cause):
    assert lcdesign.texture_transitions(IMAGES / name).empty
    assert list(lcdesign.texture_transitions(IMAGES / name, table="events")["kind"]) == [cause]


@pytest.mark.parametrize("story", ["slow growth", "front and clearing", "focus", "stage", "coarsening"])
def test_simulated_videos(story, tmp_path):
    video = Video(story, 500)
    events = lcdesign.texture_transitions(video.write(tmp_path), table="events")
    found, spans = events["temperature"][events["order"] != ""], video.transitions
    assert len(found) == len(spans) and found.between(spans[:, 0] - 1, spans[:, 1] + 1).all()
    assert story not in ("focus", "stage") or story in set(events["kind"])


def test_a_deep_or_grey_camera_and_a_flash(tmp_path):
    for path in (IMAGES / "biphasic").iterdir():
        levels = np.asarray(Image.open(path).convert("L"), dtype=np.uint16) * (path.stem != "72.0C")
        Image.fromarray(200 * levels + 900).save(tmp_path / f"{path.stem}.tif")
    assert lcdesign.texture_transitions(tmp_path)[["onset", "end"]].to_numpy().tolist() == [[76, 82]]


@given(st.integers(5, 40), st.integers(1, 60), st.integers(5, 40), st.booleans())
def test_a_halting_growth_is_one_sweep(before, length, after, falls):
    grown = (np.random.default_rng(length).random(length) ** 2 + 0.05).cumsum()
    dark = np.r_[np.zeros(before), grown / grown[-1], np.ones(after)]
    ((first, last),) = sweeps(1 - dark if falls else dark)
    assert before - 1 <= first < last <= before + length - 1 and dark[last] - dark[first] > 0.85


@given(st.integers(1, 40))
def test_the_local_minimum_equals_scipys(reach):
    plane = np.random.default_rng(reach).random((23, 37))
    assert np.array_equal(extreme_within(plane, np.minimum, reach), minimum_filter(plane, 2 * reach + 1))


def test_orders_by_rule_and_by_the_papers_method():
    assert list(lcdesign.texture_transitions(RUNS / "run1")["order"]) == ["second", "first"]
    near = [
        {"file": RUNS / run / f"{centre + step}.00C.jpg", "label": order, "group": run}
        for run, shift in (("run2", 1), ("run3", -1))
        for order, centre in (("smooth", 33 + shift), ("sudden", 40 + shift))
        for step in range(-1, 3)
    ]
    model = lcdesign.texture_train(pd.DataFrame(near), method="knn", features="edges")
    assert list(lcdesign.texture_transitions(RUNS / "run1", order_model=model)["order"]) == ["smooth", "sudden"]


def test_repeats_and_hysteresis(tmp_path, open_page):
    ramp = np.arange(34.0, 47)
    runs = {"5CB/heat_1": 40.5, "5CB/heat_2": 41.5, "5CB/cool_1": 38.5, "8CB/heat_1": 43.5}
    for name, clearing in runs.items():
        write_run(tmp_path / "runs" / name, ramp, clearing, size=48)
    summary = cli(
        "texture",
        "transitions",
        tmp_path / "runs",
        "--table",
        "summary",
        "--format",
        "csv",
        "--report",
        tmp_path / "r.html",
    ).table
    assert summary[["sample", "seen_in", "heating", "hysteresis"]].fillna(0).to_numpy().tolist() == [
        ["5CB", 3, 41, 2.5],
        ["8CB", 1, 43.5, 0],
    ]
    assert sorted(lcdesign.texture_transitions(tmp_path / "runs")["title"]) == sorted(runs)
    assert open_page(tmp_path / "r.html").locator("img").count() == 5


@pytest.mark.parametrize("source", ["name", "exif", "file"])
@pytest.mark.parametrize("has_clock", [True, False])
def test_a_log_is_matched_by_timestamps(tmp_path, source, has_clock):
    start = datetime(2026, 5, 4, 23, 50)
    for number, path in enumerate(sorted((IMAGES / "camera-names").iterdir())[4 * has_clock :], 4 * has_clock):
        taken, exif = start + timedelta(seconds=30 * number), Image.Exif()
        if source == "exif":
            exif.get_ifd(0x8769)[0x9003] = f"{taken:%Y:%m:%d %H:%M:%S}"
        copy = tmp_path / (f"IMG_{taken:%Y%m%d_%H%M%S}.jpg" if source == "name" else path.name)
        Image.open(path).save(copy, exif=exif)
        if source == "file":
            os.utime(copy, (taken.timestamp(),) * 2)
    log = pd.read_csv(LOG)
    if has_clock:
        log = pd.DataFrame(
            {"Time": [f"{start + timedelta(seconds=s):%H:%M:%S}" for s in log["Time (s)"]], "Temp": log.iloc[:, 1]}
        )
    assert list(lcdesign.texture_transitions(tmp_path, temperatures=log)["temperature"]) == [80.25]


def test_a_log_needs_the_frames_times():
    camera = IMAGES / "camera-names"
    with pytest.raises(InputError, match="interval"):
        lcdesign.texture_transitions(camera, temperatures=LOG)
    assert list(lcdesign.texture_transitions(camera, temperatures=LOG, interval=30)["temperature"]) == [80.25]
    later = lcdesign.texture_transitions(sorted(camera.iterdir())[6:], temperatures=LOG, interval=30, offset=180)
    assert list(later["temperature"]) == [80.25]


@pytest.fixture(scope="module")
def pictures():
    stripes, fans, grains = (next(Video(story, 0).frames()) for story in ("continuous", "focus", "clearing"))
    return {"S": stripes, "F": fans, "G": grains, "-": 0 * fans + 8}


def filmed(folder, pictures, script):
    """A letter for each frame; in lower case it is out of focus, and `/` is half of each neighbour."""
    rng = np.random.default_rng(0)
    for number, letter in enumerate(script):
        if letter == "/":
            pixels = np.hstack([pictures[script[number - 1]][:, :112], pictures[script[number + 1]][:, 112:]])
        else:
            pixels = gaussian_filter(pictures[letter.upper()], (3 * letter.islower(),) * 2 + (0,))
        Image.fromarray((pixels + rng.normal(0, 1.5, pixels.shape)).clip(0, 255).astype(np.uint8)).save(
            folder / f"{number}C.png"
        )
    return folder


@pytest.mark.parametrize(
    ("script", "middles"),
    [
        ("GGGGGGGGGG/FFF/SSSSSSSSSS", [10, 14]),
        ("GGGGGGGGGG/FFFFFffffFFFFFFF", [10]),
        ("GGGGGGGGGG--GGGGGGGGGG", []),
        ("GGGGGGGG/-------/FFFFFFFF/----", [8, 16, 25]),
    ],
)
def test_events_that_lie_close_together(tmp_path, pictures, script, middles):
    found = lcdesign.texture_transitions(filmed(tmp_path, pictures, script))
    assert list(found["temperature"]) == pytest.approx(middles, abs=0.3) and set(found["order"]) <= {"first"}


def test_a_monotropic_phase_is_not_paired_with_the_melting(tmp_path, pictures):
    for name, script in (("heating", "G" * 20 + "S" * 12), ("cooling", "G" * 7 + "F" * 10 + "S" * 15)):
        (tmp_path / name).mkdir()
        filmed(tmp_path / name, pictures, script)
    summary = lcdesign.texture_transitions(tmp_path, table="summary")
    assert list(summary["temperature"]) == [6.5, 16.5, 19.5] and summary["hysteresis"].isna().all()


def test_a_camera_with_a_high_black(tmp_path):
    for path in (IMAGES / "biphasic").iterdir():
        Image.fromarray(2 * np.asarray(Image.open(path).convert("L"), dtype=np.uint16) + 500).save(
            tmp_path / f"{path.stem}.tif"
        )
    assert lcdesign.texture_transitions(tmp_path)[["onset", "end", "kind"]].to_numpy().tolist() == [
        [76, 82, "clearing"]
    ]


def logged(folder, celsius, **options):
    log = pd.DataFrame({"time (s)": np.arange(len(celsius)), "T (°C)": celsius}).dropna()
    return lcdesign.texture_transitions(folder, temperatures=log, interval=1, **options)


@pytest.fixture(scope="module")
def clears_midway(pictures, tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("midway"), pictures, "G" * 30 + "-" * 30)


HELD = np.r_[np.linspace(50, 59.5, 20), np.full(20, 60.0), np.linspace(60.5, 70, 20)]


@pytest.mark.parametrize(
    ("fault", "last_step"),
    [
        (0, 0.5),
        (np.random.default_rng(0).normal(0, 0.15, 60), 0.5),
        (0.7 * (np.abs(np.arange(60) - 25) < 4), 0.7),
        (-60.0 * (np.arange(60) == 30), 0.5),
        (np.where((np.arange(60) > 3) & (np.arange(60) < 16), np.nan, 0), 0.5),
    ],
    ids=["none", "noise", "overshoot", "dropout", "gap"],
)
def test_a_real_stage_s_log(clears_midway, fault, last_step):
    (found,) = logged(clears_midway, HELD + fault).itertuples()
    assert (found.direction, found.kind, found.temperature) == ("heating", "clearing", pytest.approx(60, abs=0.3))
    assert 0 < found.uncertainty <= last_step


def test_a_gap_that_hides_the_turn_is_refused(clears_midway):
    celsius = 65 - np.abs(np.arange(60) - 30) / 2
    with pytest.raises(InputError, match="no readings from 22 to 38 s"):
        logged(clears_midway, np.where(celsius > 61, np.nan, celsius))


@pytest.mark.parametrize(("script", "place"), [("GG" + "F" * 20, 1.5), ("G" * 20 + "-", 19.5)])
def test_a_change_at_the_end_of_a_run_is_named(tmp_path, pictures, script, place):
    events = lcdesign.texture_transitions(filmed(tmp_path, pictures, script), table="events")
    assert events[["kind", "temperature"]].to_numpy().tolist() == [["edge of the run", place]]


@pytest.mark.parametrize(("second", "samples"), [(11, ["JK"]), (20, ["JK-1", "JK-2"])])
def test_compounds_are_no_repeats(tmp_path, pictures, second, samples):
    for name, bright in (("JK-1", 10), ("JK-2", second)):
        (tmp_path / name).mkdir()
        filmed(tmp_path / name, pictures, "G" * bright + "-" * 6)
    assert list(lcdesign.texture_transitions(tmp_path, table="summary")["sample"]) == samples


def test_a_melting_to_dark_is_not_paired_with_a_monotropic_clearing(tmp_path, pictures):
    for name, script in (("heating", "G" * 20 + "-" * 6), ("cooling", "G" * 8 + "F" * 8 + "-" * 10)):
        (tmp_path / name).mkdir()
        filmed(tmp_path / name, pictures, script)
    assert list(lcdesign.texture_transitions(tmp_path, table="summary")["temperature"]) == [7.5, 15.5, 19.5]


def test_a_hold_between_two_phases_is_one_transition(tmp_path, pictures):
    celsius = np.r_[np.arange(50.0, 60), np.full(12, 60.0), np.arange(61.0, 71)]
    for number, dark in enumerate([0] * 10 + [112] * 12 + [224] * 10):
        pixels = np.hstack([pictures["-"][:, :dark], pictures["G"][:, dark:]])
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / f"{number:02}.png")
    (found,) = logged(tmp_path, celsius).itertuples()
    assert (found.kind, found.onset, found.end) == ("clearing", 59, 61) and found.uncertainty <= 1


def test_fine_cycles_after_a_long_approach(tmp_path, pictures):
    celsius = np.interp(np.arange(81), [0, 20, 50, 80], [25, 41, 40, 41])
    found = logged(filmed(tmp_path, pictures, "".join("G-"[int(t > 40.29)] for t in celsius)), celsius)
    assert found[["direction", "kind"]].to_numpy().tolist()[-2:] == [["cooling", "clearing"], ["heating", "clearing"]]
    assert list(found["temperature"][-2:]) == pytest.approx([40.29] * 2, abs=0.04)


def test_automatic_exposure_does_not_hide_the_clearing(tmp_path, pictures):
    glow = np.linspace(60, 110, pictures["G"].shape[1])[None, :, None] + 0 * pictures["G"]
    found = lcdesign.texture_transitions(filmed(tmp_path, pictures | {"L": glow}, "G" * 12 + "/--" + "L" * 12))
    assert found[["kind", "temperature"]].to_numpy().tolist() == [["clearing", pytest.approx(12, abs=0.3)]]
    assert list(found["warning"]) == ["auto exposure"]


def magnified(pixels, factor):
    height, width = pixels.shape[:2]
    left, top = (0.52 - 0.5 / factor) * width, (0.5 - 0.5 / factor) * height  # a little off the centre
    box = (left, top, left + width / factor, top + height / factor)
    return np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.BICUBIC, box))


@pytest.mark.parametrize(("script", "factor"), [("FFFFFFZZZZZZ", 2), ("ZZZZZZFFFFFF", 5), ("FFFFFF--ZZZZZZ", 2.5)])
def test_a_change_of_objective_is_named_and_not_counted(tmp_path, pictures, script, factor):
    run = filmed(tmp_path, pictures | {"Z": magnified(pictures["F"], factor)}, script + "-" * 6)
    events = lcdesign.texture_transitions(run, table="events")
    assert list(events["kind"]) == ["objective", "clearing"] and events["temperature"][1] == len(script) - 0.5


def with_disc(pixels, radius, rim=0):
    down, across = np.indices(pixels.shape[:2])
    distance = np.hypot(down - 0.5 * len(pixels), across - 0.4 * len(pixels))[..., None] - radius * len(pixels)
    return np.where(distance < -rim, 5, np.where(distance < 0, 200, pixels)).astype(np.uint8)


@pytest.mark.parametrize(
    ("disturbed", "named"),
    [
        (lambda pixels, celsius: magnified(pixels, 2) if celsius >= 37 else pixels, ["objective"]),
        (lambda pixels, celsius: with_disc(pixels, 0.28) if celsius >= 37 else pixels, ["dark patch"]),
        (lambda pixels, celsius: (0.7 * pixels).astype(np.uint8) if celsius >= 37 else pixels, ["exposure"]),
        (lambda pixels, celsius: with_disc(pixels, 0.1 + 0.012 * (celsius - 27), rim=2), []),
    ],
    ids=["objective", "bubble", "lamp", "growing bubble"],
)
def test_a_disturbance_does_not_hide_the_start_of_a_flicker(tmp_path, disturbed, named):
    for path in (RUNS / "run1").glob("*.jpg"):
        pixels = disturbed(np.asarray(Image.open(path).convert("RGB")), float(path.stem[:-1]))
        Image.fromarray(pixels).save(tmp_path / f"{path.stem}.png")
    events = lcdesign.texture_transitions(tmp_path, table="events")
    assert list(events["kind"]) == ["texture", *named, "clearing"]
    assert list(events["temperature"]) == [33.5, *[36.5] * len(named), 40.5]


@pytest.mark.parametrize(
    ("script", "rows"),
    [
        ("GGGGGGGGBBBBBBBB", [["dark patch", 7.5, "partial"]]),
        ("GGGGGGBBBBBBBBBB------", [["dark patch", 5.5, "partial"], ["clearing", 15.5, ""]]),
        ("GGGGGGGGGGFFSSSSSSSSSS", [["texture", 11, "two steps"]]),
        ("GGGGGGGGF------", [["clearing", 8.5, "two steps"]]),
        ("GGGGGGGGMMMMMMMM", [["texture", 7.5, "turns blank"]]),
    ],
    ids=["bubble", "bubble and clearing", "two textures", "narrow phase", "lambda plate"],
)
def test_a_row_that_may_mislead_says_so(tmp_path, pictures, script, rows):
    down, across = np.indices(pictures["G"].shape[:2])
    bubble = np.where(np.hypot(down - 72, across - 100)[..., None] < 58, pictures["-"], pictures["G"])
    more = {"B": bubble, "M": 0 * pictures["G"] + [170, 40, 150]}
    result = lcdesign.texture_transitions.result(filmed(tmp_path, pictures | more, script))
    _, found, summary, _ = result.subject
    assert found[["kind", "temperature", "warning"]].to_numpy().tolist() == rows and found["note"][0]
    assert list(summary["warning"]) == list(found["warning"])


def test_a_rate_in_the_wrong_unit_marks_its_rows():
    assert list(lcdesign.texture_transitions(IMAGES / "biphasic", start=70, rate=60)["warning"]) == ["ramp"]


def recorded(path, pictures, holds=1):
    """A picture a second for 60 s, which clears from the 30th to the 35th. Each fills `holds` frames."""
    av = pytest.importorskip("av")
    height, width = pictures["G"].shape[:2]
    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", rate=holds, width=width, height=height, bit_rate=400_000)
        for second in np.repeat(np.arange(60), holds):
            dark = int(np.interp(second, [30, 35], [0, width]))
            pixels = np.hstack([pictures["-"][:, :dark], pictures["G"][:, dark:]]).astype(np.uint8)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        video.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def video(pictures, tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("video") / "VID_20260504_140030.mp4", pictures)


def test_a_camera_slower_than_its_recorder(tmp_path, pictures, video):
    held, plain = (
        lcdesign.texture_transitions(path, start=0, rate_per_minute=60)[["onset", "temperature", "end"]]
        for path in (recorded(tmp_path / "held.mp4", pictures, 10), video)
    )
    assert len(plain) == 1 and held.to_numpy() == pytest.approx(plain.to_numpy(), abs=0.15)


def log_of(time=str, celsius=lambda second: f"{30 + second / 5:.2f}", header="Time (s),T (°C)", seconds=range(63)):
    return "\n".join([header, *(f"{time(second)},{celsius(second)}" for second in seconds)]) + "\n"


def at_two(form):
    return lambda second: f"{datetime(2026, 5, 4, 14, 0, 30) + timedelta(seconds=second):{form}}"


LOGS = {
    "plain": log_of(),
    "begun earlier, by the clock": log_of(at_two("%H:%M:%S"), header="Time,T", seconds=range(-30, 90)),
    "time zone": log_of(at_two("%Y-%m-%dT%H:%M:%S.000+01:00"), header="Time,T"),
    "Unix milliseconds": log_of(lambda second: 1_777_903_230_000 + 1000 * second, header="timestamp,T"),
    "newest first": log_of(seconds=range(62, -1, -1)),
    "two dropouts": log_of(celsius=lambda second: 0 if second in (32, 33) else 30 + second / 5),
    "words": log_of(celsius=lambda second: {0: "n/a", 31: "ERR", 34: ""}.get(second, 30 + second / 5))
    + "Logging stopped\n",
    "own counter": log_of(lambda s: f"{s // 2},{s}", header="Frame,Time (s),T", seconds=range(0, 63, 2)),
    "from a script": log_of(header="# hot stage\n# time_s temp_C").replace(",", " "),
    "time-lapse, a row each": log_of(lambda second: 10 * second, seconds=range(60)),
}


@pytest.mark.parametrize("text", LOGS.values(), ids=LOGS)
def test_logs_as_loggers_write_them(tmp_path, video, text):
    (tmp_path / "log.txt").write_text(text, encoding="utf-8")
    found = lcdesign.texture_transitions(video, temperatures=tmp_path / "log.txt")
    assert list(found["temperature"]) == pytest.approx([36.5], abs=0.06)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (log_of(seconds=range(100)), "`offset`, even if 0"),
        (log_of(at_two("%Y-%m-%dT%H:%M:%SZ"), header="Time,T"), "UTC"),
        (log_of(lambda second: second % 50), "backwards at row 52"),
    ],
    ids=["too long", "UTC", "backwards"],
)
def test_a_log_that_cannot_be_placed(tmp_path, video, text, words):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        lcdesign.texture_transitions(video, temperatures=tmp_path / "log.csv")


def test_a_log_that_may_have_begun_before_its_video(tmp_path, video):
    log = tmp_path / "log.csv"
    log.write_text(log_of(lambda second: second + 10, seconds=range(-10, 60)), encoding="utf-8")
    (guessed,) = lcdesign.texture_transitions(video, temperatures=log).itertuples()
    (placed,) = lcdesign.texture_transitions(video, temperatures=log, offset=10).itertuples()
    assert (placed.temperature, placed.warning) == (pytest.approx(36.5, abs=0.06), "")
    assert guessed.warning == "log start" and f"at {placed.temperature} °C" in guessed.note
    labelling = lcdesign.Labelling(sequence="N 36.5 Iso", thermometer=lcdesign.Thermometer(log))
    with pytest.raises(InputError, match=r"2\.0 °C out"):
        lcdesign.texture_train(video, method="knn", labelling=labelling)


def test_a_log_s_noise_is_averaged_and_counted(clears_midway):
    ramp = 50 + np.arange(60) / 10
    found = pd.concat(logged(clears_midway, ramp + np.random.default_rng(s).normal(0, 0.25, 60)) for s in range(8))
    misses = (found["temperature"] - 52.95).abs()
    assert len(found) == 8 and misses.mean() < 0.1 and (misses < 3 * found["uncertainty"]).all()


def test_a_column_named_as_the_frames_is_not_set_aside(tmp_path, video):
    (tmp_path / "log.csv").write_text(LOGS["own counter"], encoding="utf-8")
    with pytest.raises(InputError, match="no temperature for"):
        lcdesign.texture_transitions(video, temperatures=tmp_path / "log.csv", use={"frame": "Frame"})
