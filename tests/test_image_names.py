"""Temperatures, frame numbers and runs in file names. The names are invented, and the images simulated."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli, temperature_in_name
from hypothesis import given
from hypothesis import strategies as st

import lcdesign
from lcdesign import InputError, Thermometer
from lcdesign.files.tables import Reading
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.temperatures import split_runs

RUNS = DATA / "simulated-textures"
RAMP = list(range(30, 40))


def read(names, **options):
    return Thermometer(**options).read([Frame(Path("run", f"{name}.png")) for name in names], Reading())[0].tolist()


def runs(names, folder="run"):
    frames = [Frame(Path(folder, f"{name}.png")) for name in names]
    temperatures, times, *_ = Thermometer().read(frames, Reading())
    return [(run.name, run.direction, list(temperatures[run.rows])) for run in split_runs(frames, temperatures, times)]


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    """The simulated run from 27 to 46 °C, named by a camera."""
    folder = tmp_path_factory.mktemp("camera")
    for count, path in enumerate(sorted((RUNS / "run1").iterdir()), 1):
        shutil.copy(path, folder / f"IMG_{count:04}.jpg")
    return folder


def trained_without_the_cameras_run(method):
    runs = pd.read_csv(RUNS / "runs.csv").query("file != 'run1'")
    return lcdesign.texture_train(runs.assign(file=[RUNS / name for name in runs["file"]]), method=method)


@pytest.fixture(scope="module")
def model():
    return trained_without_the_cameras_run("default")


@given(
    st.integers(-400, 3000),
    st.sampled_from(["{}", "3F_{}", "4K {}_h", "2024-05-01_10-15-30_{}", "007_{}", "{} 10.15.30"]),
    st.sampled_from(["C", " °C", "ºC", "℃", "°", "deg", "K", " K", "°K", "degK", " kelvin", "F", "°F", " deg F", "℉"]),
)
def test_one_temperature_in_any_unit(tenths, pattern, unit):
    celsius = tenths / 10
    value = celsius + 273.15 if "k" in unit.lower() else celsius * 1.8 + 32 if unit[-1] in "F℉" else celsius
    assert temperature_in_name(pattern.format(f"{value:.2f}{unit}") + ".png") == pytest.approx(celsius)


@pytest.mark.parametrize(
    "name", ["2024-05-01_33.4", "20240501_101530_33.4", "33.4_01.05.2024", "3F_33.4", "5%_33.4", "33.4_10 min"]
)
def test_dates_times_and_amounts_are_passed_over(name):
    assert read([name]) == [33.4]


@pytest.mark.parametrize(
    "name", ["IMG_20240501_101530", "2024-05-01 10.15", "Photo 2024-05-01 at 10.15.30", "10-15-30", "DSC01047", "1.5 s"]
)
def test_a_clock_is_no_temperature(name):
    with pytest.raises(InputError, match=r"holds no temperature.*`start`"):
        read([name])


@given(st.text("0123456789.,-_ pTCKF°hx", max_size=30))
def test_any_name_gives_a_possible_temperature_or_a_refusal(name):
    try:
        assert -273.15 <= read([name])[0] <= 450
    except InputError as error:
        assert name in str(error)


@given(
    st.sampled_from(["{}", "{:04}", "IMG_{}", "8CB-{}", "T{}", "up_{}", "8CB ({})"]),
    st.integers(0, 9000),
    st.sets(st.integers(0, 19), max_size=6),
)
def test_counters_are_frame_numbers_even_with_gaps(pattern, first, deleted):
    kept = [step for step in range(20) if step not in deleted]
    names = [pattern.format(first + step) for step in kept]
    with pytest.raises(InputError, match=r"frame number.*`temperatures`.*`start`.*`name_unit`"):
        read(names)
    assert read(names, start=50, rate=-1) == [50 - (step - kept[0]) for step in kept]


@pytest.mark.parametrize("names", [["IMG_1047"], ["frame_30", "frame_60"], ["025", "030"], ["0", "10", "20"]])
def test_other_signs_of_a_counter(names):
    with pytest.raises(InputError, match="frame number"):
        read(names)


def test_a_count_that_starts_again_is_refused():
    with pytest.raises(InputError, match="jumps from IMG_0002 to IMG_9998"):
        read(["IMG_0001", "IMG_0002", "IMG_9998", "IMG_9999"], start=30, rate=1)


@pytest.mark.parametrize(
    "names", [["30", "35", "40"], ["30", "30.5", "31"], ["-1", "0", "1"], ["30.0", "31.0"], ["35"]]
)
def test_bare_numbers_that_do_not_count(names):
    assert read(names) == [float(name) for name in names]


def test_the_user_can_say_that_they_are_temperatures():
    assert read(["30", "31"], name_unit="C") == [30, 31]
    assert read(["303", "304K"], name_unit="K") == [29.85, 30.85]
    assert read(["050", "059"], name_unit="°F") == [10, 15]


@pytest.mark.parametrize(
    ("name", "unit", "words"),
    [
        ("470.5", None, "kelvin, set `name_unit` to K"),
        ("470C", None, "kelvin"),
        ("-20K", None, "probably in °C"),
        ("-300C", None, "no hot stage"),
        ("IMG_1047", "C", "frame number"),
        ("30C", "K", "is in °C, but `name_unit` is K"),
        ("30", "nm", "C, K or F"),
    ],
)
def test_impossible_temperatures(name, unit, words):
    with pytest.raises(InputError, match=words):
        read([name], name_unit=unit)


def test_camera_names(camera, model):
    assert cli("texture", "transitions", camera).fails_with("--name-unit")
    assert cli("texture", "transitions", camera, "--name-unit", "C", "--format", "csv").table["temperature"][0] == 7.5
    assert list(lcdesign.texture_transitions(camera, start=27, rate=1)["temperature"].round(1)) == [33.5, 40.5]
    result = lcdesign.texture_predict.result(camera, model)
    assert result.attrs["sequences"] == {} and "frame number" in result.notes[0]
    sequences = lcdesign.texture_predict(camera, model, start=27, rate=1).attrs["sequences"]
    assert list(sequences.values()) == ["SmA 33.5 N 40.5 Iso"]


@pytest.mark.xfail(strict=True, reason="from two other runs, nearest neighbours call this run's smectic nematic")
def test_nearest_neighbours_read_the_cameras_run(camera):
    found = lcdesign.texture_predict(camera, trained_without_the_cameras_run("knn"), start=27, rate=1)
    assert list(found.attrs["sequences"].values()) == ["SmA 33.5 N 40.5 Iso"]


def test_up_and_down():
    found = lcdesign.texture_transitions(INPUTS / "images" / "up-and-down").round(1)
    assert found.groupby("direction")["temperature"].agg(list).to_dict() == {
        "heating": [33.5, 40.5],
        "cooling": [37.5, 30.5],
    }


@pytest.mark.parametrize(
    "patterns", [("heat_{}C", "cool_{}C"), ("8CB {}C Up", "8CB {}C Down"), ("{}C_h", "{}C_c"), ("H1-{}C", "C1-{}C")]
)
def test_words_that_tell_heating_from_cooling(patterns):
    names = [pattern.format(celsius) for celsius in RAMP for pattern in patterns]
    assert runs(names) == [("run", "heating", RAMP), ("run", "cooling", RAMP)]


@pytest.mark.parametrize(("first", "second"), [("A", "C"), ("5CB", "8CB"), ("s1", "s2"), ("close-up", "wide")])
@pytest.mark.parametrize("shift", [0, 0.5, 40])
def test_two_samples_are_never_interleaved(first, second, shift):
    shifted = [celsius + shift for celsius in RAMP]
    names = [f"{first}_{celsius}C" for celsius in RAMP] + [f"{second}_{celsius}C" for celsius in shifted]
    assert runs(names) == [(f"run ({first})", "", RAMP), (f"run ({second})", "", shifted)]


@pytest.mark.parametrize("pattern", ["{0:03}_{1}C", "img{0}_{1}C", "{1}C 2024-05-01 10.{0:02}.00"])
def test_a_count_or_clock_beside_the_temperature_gives_the_order(pattern):
    names = [pattern.format(*pair) for pair in enumerate([*RAMP, *RAMP[-2::-1]])]
    assert runs(sorted(names)) == [("run", "heating", RAMP), ("run", "cooling", RAMP[:-1])]


def test_phases_in_the_names_do_not_cut_a_run():
    names = [f"{'SmA' if celsius < 34 else 'N'}_{celsius}C" for celsius in RAMP]
    assert runs(names, "cooling") == [("cooling", "cooling", RAMP)]


@pytest.mark.parametrize(
    ("names", "words"), [(["30C", "30.0C", "31C"], "one temperature"), (["5C_30", "5C_31", "5C_32"], "gives 5 °C")]
)
def test_names_that_nothing_tells_apart(names, words):
    with pytest.raises(InputError, match=words):
        runs(names)


def test_a_prediction_marks_temperatures_from_a_longer_log(camera, model):
    log = pd.DataFrame({"time (s)": np.arange(23), "T (°C)": 24.0 + np.arange(23)})
    guessed, placed = (
        lcdesign.texture_predict(camera, model, temperatures=log, interval=1, offset=offset) for offset in (None, 3)
    )
    assert guessed["reason"][0] == "at 27.0 °C if the frames end with the log"
    assert (placed["temperature"][0], placed["reason"][0]) == (27, "")


def test_each_ramp_keeps_its_sequence(camera, model, tmp_path):
    paths = sorted(camera.iterdir())
    for count, step in enumerate(np.r_[0:20, 18:-1:-1, 1:20]):
        shutil.copy(paths[step], tmp_path / f"{count:02}_{27 + step}.0C.jpg")
    sequences = lcdesign.texture_predict(tmp_path, model).attrs["sequences"]
    assert [name.removeprefix(f"{tmp_path} ") for name in sequences] == ["heating", "cooling", "heating 2"]


@pytest.mark.parametrize(
    "options", [{"interval": 2}, {"start": 30, "rate": 1, "interval": 2}, {"start": 30, "rate": 1, "name_unit": "C"}]
)
def test_options_without_a_use_are_refused(options):
    with pytest.raises(InputError, match=f"^`{list(options)[-1]}`"):
        Thermometer(**options)


def test_temperatures_that_a_prediction_cannot_use(model):
    regression = lcdesign.texture_train(RUNS, method="knn", labelling=lcdesign.Labelling("temperature"))
    with pytest.raises(InputError, match="predicts a number"):
        lcdesign.texture_predict(RUNS / "run1", regression, start=27, rate=1)
    result = lcdesign.texture_predict.result(RUNS / "run1" / "30.00C.jpg", model, start=27, rate=1)
    assert "not used" in result.notes[0]


def minutes(pattern, start="2024-01-31 23:55"):
    return [moment.strftime(pattern) for moment in pd.date_range(start, periods=10, freq="min")]


@pytest.mark.parametrize(
    "names",
    [
        minutes("%H-%M-%S"),
        minutes("%H%M%S"),
        minutes("%d-%m-%Y_%H-%M-%S"),
        minutes("%m-%d-%Y %H.%M.%S"),
        minutes("IMG_%Y%m%d_%H%M%S"),
        minutes("Screenshot %Y-%m-%d at %I.%M.%S %p", "2024-03-01 12:55"),
    ],
    ids=lambda names: names[0],
)
def test_times_of_day_order_the_frames(names):
    assert read(sorted(names), start=30, rate=1) == [30 + names.index(name) for name in sorted(names)]
    assert runs(sorted(f"{name}_{celsius}C" for name, celsius in zip(names, RAMP))) == [("run", "heating", RAMP)]


@pytest.mark.parametrize(
    ("names", "wanted"),
    [(["8CB-2C", "8CB+1C"], [-2, 1]), (["–20C", "8CB_–19C"], [-20, -19]), (["8CB-T-27C", "T-5C"], [27, -5])],
)
def test_dashes_in_names(names, wanted):
    assert read(names) == wanted


@pytest.mark.parametrize("others", [["_background"], ["b_000", "b_001"]])
def test_a_stray_picture_shifts_no_ramp(others):
    with pytest.raises(InputError, match="not of one series"):
        read([f"a_{i:03}" for i in range(9)] + others, start=30, rate=1)


def test_two_samples_or_two_copies_are_no_ramp():
    with pytest.raises(InputError, match="not of one series"):
        read([f"{sample}_{i:03}" for sample in ("5CB", "8CB") for i in range(9)], start=30, rate=1)
    copies = [Frame(Path(f"a_{i}.{kind}")) for i in range(9) for kind in ("jpg", "tif")]
    with pytest.raises(InputError, match="not of one series"):
        Thermometer(start=30, rate=1).read(copies, Reading())


def test_an_exposure_is_no_clock():
    assert runs([f"8CB_{celsius}C_exp{celsius * 37 % 61}ms" for celsius in RAMP]) == [("run", "", RAMP)]


def test_a_time_that_a_whole_run_shares_is_its_label():
    found = runs([f"2024-05-01_{hour}-00-00_{celsius}C" for hour in (10, 12) for celsius in RAMP])
    assert [temperatures for _, _, temperatures in found] == [RAMP, RAMP]


def test_bare_names_like_kelvin_are_asked_about():
    with pytest.raises(InputError, match="may be in kelvin"):
        read(["300.15", "301.15"])


@pytest.mark.parametrize(
    "text",
    [
        "frame,TempK\n0,303.15\n1,304.15\n2,305.15\n3,306.15",
        "Units: F\nframe,T\n0,86\n1,87.8\n2,89.6\n3,91.4",
        "Time,Temperature setpoint,PV\n23:59:00,99,30\n00:00:00,99,32\n00:00:30,99,33",
        "Time (mm:ss),Set temp (°C),Thermocouple (°C)\n00:00,99,30\n01:30,99,33",
        "frame,T\n1,30\n2,32\n3,33",
        "Timestamp,T\n31/01/2024 11:59:00 PM,30\n01/02/2024 12:00:30 AM,33",
    ],
)
def test_stage_tables_with_a_picture_deleted(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    interval = None if "frame" in text else 30
    assert read(["f_000", "f_002", "f_003"], table=tmp_path / "t.csv", interval=interval) == pytest.approx([30, 32, 33])
