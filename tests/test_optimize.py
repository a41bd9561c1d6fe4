"""Recipes for a goal over several models, on simulated blends."""

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, cli

import lcdesign
from lcdesign import InputError

MIXTURES = INPUTS / "mixtures"
DATA = pd.read_csv(MIXTURES / "two-responses.csv")


@pytest.fixture(scope="module")
def models():
    return [lcdesign.mixture_fit(DATA), lcdesign.mixture_fit(DATA[["C", "A", "B", "clearing_c"]])]


def as_printed(recipes, models):
    blends = recipes[list("ABC")]
    return lcdesign.color(blends, models[0])["wavelength_nm"], lcdesign.mixture_predict(blends, models[1])["clearing_c"]


def test_a_colour_that_clears_high(models, tmp_path, open_page):
    for name, model in zip("wc", models):
        model.save(tmp_path / f"{name}.lcd")
    arguments = (
        "--model",
        "w.lcd",
        "--model",
        "c.lcd",
        "--goal",
        "wavelength = 560, clearing > 65",
        "--report",
        "o.html",
    )
    recipes = cli("mixture", "optimize", *arguments, "--format", "csv", cwd=tmp_path).table
    seen, clearing = as_printed(recipes, models)
    assert list(seen) == pytest.approx([560] * 3, abs=1) and (clearing > 65).all()
    assert recipes["p_goal"].is_monotonic_decreasing and recipes["p_goal"][0] > 0.9
    assert open_page(tmp_path / "o.html").locator("img").count() == 1


def test_the_search_is_as_good_as_a_grid(models):
    grid = lcdesign.mixture_map(models[0]).query("in_domain and wavelength_nm_hi < 570 and A >= 20")
    best = lcdesign.mixture_optimize(models, "green, max clearing", bounds="A>=20", top=1)
    assert best["A"][0] >= 20 and best["p_goal"][0] >= 0.9
    assert as_printed(best, models)[1][0] >= as_printed(grid, models)[1].max()


def test_a_hopeless_goal_says_what_can_be_had(models):
    recipes = lcdesign.mixture_optimize(models, "blue, clearing > 90")
    assert recipes["p_goal"].max() == 0 and "the nearest has 81" in " ".join(recipes.attrs["notes"])


def test_classes_and_other_responses(models):
    film = DATA[list("ABC")].assign(texture=np.where(DATA["A"] > 30, "planar", "focal conic"))
    viscosity = DATA[list("ABC")].assign(**{"Viscosity (mPa s)": 20 + DATA["A"]})
    all_three = [models[0], lcdesign.mixture_fit(film), lcdesign.mixture_fit(viscosity)]
    best = lcdesign.mixture_optimize(all_three, "color = green, texture = planar, min viscosity").iloc[0]
    assert best["texture"] == "planar" and 33 < best["A"] < 37 and 500 < best["wavelength_nm"] < 570


def test_open_process_variables_are_sought():
    model = lcdesign.mixture_fit(MIXTURES / "named-cells.csv", process="cell")
    assert set(lcdesign.mixture_optimize(model, "wavelength > 725")["cell"]) == {"PET"}
    assert set(lcdesign.mixture_optimize(model, "wavelength = 600", at="glass")["cell"]) == {"glass"}


@pytest.mark.parametrize(
    ("goal", "cause"), [("viscosity < 3", "viscosity"), ("melting < 3", "melting_c"), ("nematic", "nematic")]
)
def test_what_no_model_knows_is_refused(models, goal, cause):
    with pytest.raises(InputError, match=cause):
        lcdesign.mixture_optimize(models, goal)
    with pytest.raises(InputError, match="same components"):
        lcdesign.mixture_optimize(["default", models[1]], goal)


def test_a_goal_can_name_a_component(models):
    best = lcdesign.mixture_optimize(models, "wavelength = 560, A > 15, min B", top=1)
    assert 15 <= best["A"][0] < 15.5 and best["wavelength_nm"][0] == pytest.approx(560, abs=1)
