"""Probabilities, mixed images and pages, on simulated frames; and a floor on real ones."""

import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, cli
from PIL import Image

import lcdesign
from benchmarks.simulated_textures import frames, write_run
from lcdesign import ordinal
from lcdesign.learn.intervals import Tempering
from lcdesign.ordinal.counting import weighted_pattern_frequencies
from lcdesign.textures import mixed

RUNS = DATA / "simulated-textures"


@pytest.fixture(scope="module")
def real_model(shared, tmp_path_factory):
    shutil.unpack_archive(shared / "textures" / "mesophase-frames.zip", folder := tmp_path_factory.mktemp("frames"))
    return lcdesign.texture_train(folder)


def test_real_frames_beat_the_first_release(real_model):
    recall = real_model.recall.set_index("class")["recall"]
    assert (
        real_model.report["accuracy"].iloc[-1] > 0.63 and (recall[["Cholesteric", "Isotropic", "Nematic"]] > 0.7).all()
    )
    assert "mostly misses SmA, SmF" in real_model.card["notes"][0]


@pytest.mark.xfail(strict=True, reason="it is right on 67%")
def test_real_frames_reach_the_goal(real_model):
    assert real_model.report["accuracy"].iloc[-1] >= 0.7


def test_tempering_matches_the_share_that_is_right():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=3000)
    sure = np.eye(3)[np.where(rng.random(3000) < 0.7, truth, (truth + rng.integers(1, 3, 3000)) % 3)]
    assert Tempering.calibrate(sure, truth, 50).apply(sure).max(axis=1).mean() == pytest.approx(0.7, abs=0.03)
    assert Tempering.calibrate(np.eye(3)[truth], truth, 3).apply(sure).max() == pytest.approx(0.8, abs=0.01)


def test_even_weights_change_no_pattern():
    image = np.random.default_rng(0).integers(9, size=(300, 400))
    assert weighted_pattern_frequencies(image, np.full(image.shape, 0.5)) == pytest.approx(
        ordinal.pattern_frequencies(image)
    )


def test_an_image_of_two_phases_is_mixed(tmp_path, open_page):
    for seed in range(3):
        write_run(tmp_path / "runs" / str(seed), np.arange(28.0, 47, 2), 41, 33, size=192, fan_share=1, seed=seed)
    model = lcdesign.texture_train(
        tmp_path / "runs", tmp_path / "m.lcd", labelling=lcdesign.Labelling(sequence="Iso 41 N 33 SmA")
    )
    smectic, nematic, dark = frames(np.array([30, 37, 44]), 41, 33, size=192, fan_share=1, seed=9)
    for name, (left, right) in {"1": (nematic, nematic), "2": (smectic, nematic), "3": (nematic, dark)}.items():
        Image.fromarray(np.hstack([left[:, :64], right[:, 64:]])).save(tmp_path / f"{name}.png")
    images = sorted(tmp_path.glob("*.png"))
    found = lcdesign.texture_predict(images, model)
    assert list(found["reason"]) == ["", "mixed: N 67%, SmA 33%", "mixed: Iso 67%, N 33%"] and found["p_N"].max() < 0.9
    assert (
        "mixed"
        in cli("texture", "predict", *images, "--model", tmp_path / "m.lcd", "--report", tmp_path / "t.html").out
    )
    assert open_page(tmp_path / "t.html").locator("img").count() == 1


@pytest.mark.parametrize(
    ("knows_dark", "method"),
    [
        (True, {}),
        (False, {}),
        (True, {"method": "knn"}),
        pytest.param(
            False,
            {"method": "knn"},
            marks=pytest.mark.xfail(strict=True, reason="two measures do not tell these fans from the nematic"),
        ),
    ],
)
def test_a_sequence_never_skips_the_dark_frames(tmp_path, knows_dark, method):
    for seed in range(3):
        write_run(
            tmp_path / "runs" / str(seed),
            np.arange(27.0, 45 if knows_dark else 40),
            40.5,
            33.5,
            fan_share=0.7,
            seed=seed,
        )
    model = lcdesign.texture_train(
        tmp_path / "runs", labelling=lcdesign.Labelling(sequence="Iso 40.5 N 33.5 SmA"), **method
    )
    run = write_run(tmp_path / "new", np.arange(27.0, 42), 40.5, 33.5, fan_share=0.7, seed=7)
    assert list(lcdesign.texture_predict(run, model).attrs["sequences"].values()) == ["Iso 40.5 N 33.5 SmA"]


def test_a_dark_16_bit_frame_is_dark_or_unknown(tmp_path):
    rng = np.random.default_rng(0)

    def save(path, pixels):
        path.parent.mkdir(parents=True, exist_ok=True)
        levels = 220.0 * pixels[..., 1] + rng.normal(0, 100, pixels.shape[:2])
        Image.fromarray(levels.clip(0).astype(np.uint16)).save(path)

    for seed in range(3):
        for label, pixels in zip(("N", "Iso"), frames(np.array([37, 44]), 41, size=48, seed=seed)):
            save(tmp_path / ("known" if seed else "new") / label / f"{seed}.png", pixels)
    deep = lcdesign.texture_train(tmp_path / "known", method="knn")
    assert lcdesign.texture_predict(tmp_path / "new" / "Iso", deep)["dark_share"].item() == 1
    shallow = lcdesign.texture_train(RUNS / "runs.csv", method="knn")
    dark, bright = lcdesign.texture_predict(tmp_path / "new", shallow).itertuples()
    assert np.isnan(dark.dark_share) and not dark.in_domain and "bit depth" in dark.reason and bright.dark_share < 0.25


def test_a_dark_frame_does_not_pass_for_a_bright_phase(tmp_path):
    """Ordinal patterns ignore brightness, so a noisy black field has those of a fine grain."""
    rng = np.random.default_rng(0)
    for seed in range(4):
        write_run(tmp_path / "known" / "N" / str(seed), np.array([37]), 41, size=48, seed=seed)
        (folder := tmp_path / "known" / "Cr" / str(seed)).mkdir(parents=True)
        Image.fromarray(rng.integers(200, 225, (48, 48), dtype=np.uint8)).save(folder / "0.png")
    Image.fromarray(rng.integers(25, size=(48, 48), dtype=np.uint8)).save(tmp_path / "dark.png")
    model = lcdesign.texture_train(tmp_path / "known", method="knn")
    (row,) = lcdesign.texture_predict(tmp_path / "dark.png", model).itertuples()
    assert row.novelty < 1 and not row.in_domain and row.reason == "dark, which Cr was not in training"


def test_a_column_that_numbers_the_frames_earns_no_score():
    files = sorted((RUNS / "run1").iterdir())
    table = pd.DataFrame(
        {"file": files, "label": ["SmA"] * 7 + ["N"] * 7 + ["Iso"] * 6, "sample": [f"s{i}" for i in range(20)]}
    )
    model = lcdesign.texture_train(table, method="knn")
    assert model.report.empty and "nearly every frame" in " ".join(model.card["notes"])
    assert len(lcdesign.texture_train(table, method="knn", labelling=lcdesign.Labelling(independent=True)).report)


def test_training_curves_have_bands():
    card = lcdesign.texture_train(RUNS / "runs.csv", method="knn").card
    assert card["by_k"][0]["training_error"] == 0 < card["by_k"][-1]["error_sd"] + card["by_size"][0]["error_sd"]


def test_a_cnn_reports_its_size_and_its_spread(tmp_path, open_page):
    options = ("--method", "sequential", "--layers", "8,16,32+16,8", "--size", 32, "--epochs", 1, "--runs", 2)
    shown = cli(
        "texture", "train", RUNS / "runs.csv", *options, "-o", tmp_path / "m.lcd", "--report", tmp_path / "r.html"
    )
    assert "6,691 trainable parameters" in shown.err  # the paper's 6,682, and nine for a third class
    assert "6,691" in open_page(tmp_path / "r.html").inner_text("body") and lcdesign.CnnTraining().dropout == 0.5


@pytest.mark.parametrize("command", ["explain", "features"])
def test_one_image_gets_a_page(command, tmp_path, open_page):
    assert cli("texture", command, RUNS / "run1" / "30.00C.jpg", "-o", tmp_path / "p.html").code == 0
    page = open_page(tmp_path / "p.html")
    assert page.locator("img").count() == 1 and page.locator("tbody tr").count() == 9


def test_explaining_gives_each_patterns_prevalence():
    table = lcdesign.texture_explain(RUNS / "runs.csv", shap=False).query("kind == 'pattern' and `class` == 'N'")
    shares = lcdesign.texture_features(RUNS, ["patterns"]).filter(like="pattern_")
    assert list(table["overall_mean"]) == pytest.approx(list(shares.mean()), abs=1e-7)
    assert list(table["overall_sd"]) == pytest.approx(list(shares.std(ddof=0)), abs=1e-7)


@pytest.mark.parametrize(("odd", "phases"), [([3, 9, 11], {}), ([3, 4, 9], {"SmA": 0.8, "N": 0.2})])
def test_scattered_tiles_are_no_second_phase(odd, phases):
    classes = np.isin(np.arange(15), odd).astype(int).reshape(3, 5)
    tiles = mixed.TileMap(60, classes, np.full((3, 5), 0.8), None, 0.0, np.ones((3, 5), dtype=bool))
    model = SimpleNamespace(labels=["SmA", "N"], dark_classes=[])
    assert mixed.phases_in(model, mixed.Seen(np.array([0.8, 0.2]), 0.5, tiles)) == phases
