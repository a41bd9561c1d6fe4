import struct
import sys
import zipfile
import zlib

import imagecodecs
import numpy as np
import pandas as pd
import pytest
from conftest import DATA, cli, temperature_in_name
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lcdesign
from benchmarks.simulated_textures import frames, write_run
from lcdesign import InputError, ordinal
from lcdesign.textures import cnn
from lcdesign.textures.training.examples import Labelling

RUNS = DATA / "simulated-textures"
RAMP = np.arange(28, 43.1, 0.5)


def test_formats_keep_every_bit(tmp_path):
    deep = np.random.default_rng(0).integers(1000, 1100, (40, 50, 3), dtype=np.uint16)
    small = (deep - 1000).astype(np.uint8)
    (tmp_path / "1.png").write_bytes(imagecodecs.png_encode(deep))
    (tmp_path / "2.TIF").write_bytes(imagecodecs.tiff_encode(deep, photometric="rgb"))
    Image.fromarray(small).save(tmp_path / "3.bmp")
    Image.fromarray(small).convert("RGBA").save(tmp_path / "4.png")
    pages = [Image.fromarray(deep.sum(axis=2, dtype=np.uint16)) for _ in range(2)]
    pages[0].save(tmp_path / "5.tiff", save_all=True, append_images=pages[1:])
    rows = lcdesign.texture_features(tmp_path, ["patterns"])
    assert list(rows["frame"]) == [0, 0, 0, 0, 0, 1]
    assert (rows.filter(like="pattern_").to_numpy() == ordinal.pattern_frequencies(deep)).all()
    tiles = lcdesign.texture_features(tmp_path / "1.png", ["edges"], crop="10,0,40,20", tile=20)
    assert np.array_equal(tiles.filter(like="edge_").iloc[1], ordinal.edge_weights(deep[:20, 30:]))


def test_corrupt_black_huge_and_stray_files(tmp_path):
    Image.new("L", (30, 30)).save(tmp_path / "black.png")
    (tmp_path / "cut.jpg").write_bytes((RUNS / "run1" / "27.00C.jpg").read_bytes()[:900])
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    (tmp_path / "._black.png").write_bytes(b"x")
    content = bytearray((tmp_path / "black.png").read_bytes())
    content[16:24] = struct.pack(">II", 13_000, 13_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    rows = lcdesign.texture_features(tmp_path)
    assert list(rows["status"]) == ["ok", "error", "error"] and "megapixels" in rows["reason"][2]
    assert np.isfinite(rows.select_dtypes("number").iloc[0]).all()


@given(
    st.integers(-400, 3000),
    st.sampled_from(["{}", "8CB_{}C", "E7 run2 {} °C", "T{}", "R811_{}", "003_{}degC"]),
    st.sampled_from(".,p"),
)
def test_temperatures_in_names(tenths, pattern, mark):
    assert temperature_in_name(pattern.format(f"{tenths / 10:.1f}".replace(".", mark)) + ".png") == tenths / 10


@pytest.mark.parametrize("name", ["8CB.png", "frame012.png", "12_33.4.png", "33_4C.png", "2024-05-01.png"])
def test_unclear_names_are_named(name):
    with pytest.raises(InputError, match=name):
        temperature_in_name(name)


@pytest.mark.parametrize("seed", [100, 101, 102])
@pytest.mark.parametrize(
    ("transitions", "wanted"), [((70,), []), ((10,), []), ((40.2,), [40.2]), ((40.2, 33.3), [33.3, 40.2])]
)
def test_simulated_runs(tmp_path, seed, transitions, wanted):
    found = lcdesign.texture_transitions(write_run(tmp_path, RAMP, *transitions, seed=seed))
    assert list(found["temperature"]) == pytest.approx(wanted, abs=0.5)


def test_the_papers_vote_always_finds_one():
    assert lcdesign.texture_transitions(RUNS / "run1", method="vote")["temperature"].item() in (33.5, 40.5)


def test_heating_and_cooling_apart_and_video(tmp_path):
    av = pytest.importorskip("av")
    pictures = [*frames(RAMP, 40.2), *frames(RAMP[::-1], 38.2)]
    with av.open(tmp_path / "run.mkv", "w") as video:
        stream = video.add_stream("ffv1", rate=2, width=96, height=96, pix_fmt="bgr0")
        for picture in [*(av.VideoFrame.from_ndarray(p, format="rgb24") for p in pictures), None]:
            video.mux(stream.encode(picture))
    both = lcdesign.texture_transitions(tmp_path, temperatures=pd.DataFrame({"Temp (°C)": [*RAMP, *RAMP[::-1]]}))
    assert both[["direction", "temperature"]].to_numpy().tolist() == [["heating", 40.25], ["cooling", 38.25]]
    for rate in ({"rate": 0.5}, {"rate_per_minute": 60}):
        assert lcdesign.texture_transitions(tmp_path, start=28, **rate)["temperature"][0] == 40.25
    assert cli("texture", "transitions", tmp_path, "--start", 28, "--rate", 0.5, "-o", tmp_path / "t.svg").code == 0


@pytest.mark.parametrize(
    ("name", "low", "high"), [("DMMP_video1", 10, 45), ("DMMP_video4", 65, 85), ("Water_video4", 100, 180)]
)
def test_real_sequences(shared, tmp_path, name, low, high):
    with zipfile.ZipFile(shared / "textures" / "microwells.zip") as archive:
        archive.extractall(tmp_path, [member for member in archive.namelist() if f"sequences/{name}" in member])
    folder = tmp_path / "sequences" / name
    first = min(int(path.stem) for path in folder.glob("*.jpg"))  # so that "temperatures" are the frames' numbers
    found = lcdesign.texture_transitions(folder, start=first, rate=1)["temperature"]
    assert list(found.between(low, high)) == [True]


@pytest.fixture(scope="module")
def phase_model():
    return lcdesign.texture_train(RUNS / "runs.csv", um_per_pixel=1.0, labelling=Labelling(margin_c=0.6))


def test_a_sequence_labels_its_frames_and_comes_back(phase_model, tmp_path):
    assert phase_model.card["frames"] == 48 and phase_model.confusion.to_numpy().sum() == 48
    assert phase_model.report["accuracy"].iloc[-1] > 0.8 > phase_model.report["dummy_accuracy"].iloc[-1]
    run = write_run(tmp_path, np.arange(27.0, 47), 42.5, 31.5, suffix="jpg", size=64, fan_share=0.7, seed=9)
    assert list(lcdesign.texture_predict(run, phase_model).attrs["sequences"].values()) == ["Iso 42.5 N 31.5 SmA"]


def test_strange_images_are_flagged_and_scales_are_matched(phase_model, tmp_path):
    Image.fromarray(np.tile(np.arange(64, dtype=np.uint8) % 8 * 30, (64, 1))).save(tmp_path / "stripes.png")
    Image.fromarray(next(frames(np.array([37]), 40.5, size=64, seed=9))).save(tmp_path / "new.jpg", quality=90)
    Image.open(tmp_path / "new.jpg").resize((256, 256), Image.Resampling.LANCZOS).save(tmp_path / "zoomed.png")
    assert not lcdesign.texture_predict(list(tmp_path.glob("*.png")), phase_model)["in_domain"].any()
    assert lcdesign.texture_predict(tmp_path / "zoomed.png", phase_model, um_per_pixel=0.25)["in_domain"].all()


def noise_tree(folder, grouped):
    """Each video has its own grain, and the classes mean nothing."""
    rng = np.random.default_rng(0)
    for video in range(8):
        place = folder / "ab"[video % 2] / (f"video{video}" if grouped else "")
        place.mkdir(parents=True, exist_ok=True)
        for frame in range(5):
            Image.fromarray(rng.integers(2 + video, size=(64, 64), dtype=np.uint8)).save(place / f"{video}-{frame}.png")
    return folder


def test_validation_holds_out_whole_videos_and_their_tiles(tmp_path):
    model = lcdesign.texture_train(noise_tree(tmp_path, True), method="knn", tile=32)
    assert model.report["accuracy"].iloc[-1] < 0.5 and model.report["frames"].iloc[-1] == 40
    assert "no better than guessing" in model.card["notes"][-1]


def test_loose_images_are_not_given_a_flattering_score(tmp_path):
    model = lcdesign.texture_train(noise_tree(tmp_path, False), method="knn")
    assert model.report.empty and "Not validated" in model.card["notes"][-1]


def test_regression_on_temperature(tmp_path):
    model = lcdesign.texture_train(RUNS, labelling=Labelling("temperature"))
    run = write_run(tmp_path, np.arange(27.0, 47), 40.5, 33.5, suffix="jpg", size=64, fan_share=0.7, seed=9)
    row = lcdesign.texture_predict(run / "30.00C.jpg", model).iloc[0]
    assert (
        row["temperature_lo"] < 30 < row["temperature_hi"]
        and model.report["mae"].iloc[-1] < model.report["dummy_mae"].iloc[-1]
    )


@pytest.mark.parametrize(
    ("layers", "count"), [(([8, 16, 32], [16, 8], 1, 2), 6682), (([8, 16, 32, 64], [64, 32, 16, 8], 1, 4), 31_564)]
)
def test_the_papers_parameter_counts(layers, count):
    assert sum(p.numel() for p in cnn.build("sequential", *layers).parameters()) == count


@pytest.mark.parametrize("kind", cnn.KINDS)
def test_a_small_cnn_really_learns(tmp_path, kind):
    for video in range(4):
        for label, clearing in (("N", 60), ("Iso", 10)):
            write_run(tmp_path / label / str(video), RAMP[:12], clearing, size=32, seed=video)
    model = lcdesign.texture_train(
        tmp_path, method=kind, network=cnn.CnnTraining([4, 8], [8], 32, epochs=15, learning_rate=0.01, runs=1)
    )
    curve = model.card["learning_curves"][0]
    assert (
        model.report["accuracy"].iloc[-1] == 1 and len(model.report) == 2 and curve[-1]["loss"] < curve[0]["loss"] / 2
    )


def test_explanations(tmp_path, open_page):
    table = cli("texture", "explain", RUNS / "runs.csv", "--format", "csv", "--report", tmp_path / "e.html").table
    flat = table.query("name == 'A'").set_index("class")["z_score"]
    assert len(table) == 3 * 86 and flat["Iso"] > 1 and flat["N"] < 0 and table["shap"].max() > 0
    assert open_page(tmp_path / "e.html").locator("img").count() == 6


@pytest.mark.parametrize(
    ("module", "extra", "call"),
    [
        ("torch", "cnn", lambda: lcdesign.texture_train(RUNS, method="inception")),
        ("umap", "explain", lambda: lcdesign.texture_map(RUNS)),
        (
            "distributed",
            "cluster",
            lambda: lcdesign.screen("CCO", workers=lcdesign.Workers(scheduler="tcp://127.0.0.1:1")),
        ),
    ],
)
def test_a_missing_extra_names_its_command(monkeypatch, module, extra, call):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        call()
