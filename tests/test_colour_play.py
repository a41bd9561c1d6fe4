"""Colour against temperature, on simulated blends, and hex targets."""

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli

import lcdesign
from lcdesign import InputError

THERMOCHROMIC = INPUTS / "mixtures" / "thermochromic.csv"


@pytest.fixture(scope="module")
def play():
    return lcdesign.mixture_fit(DATA / "simulated-colour-play.csv")


def true_start(blend, nm):
    """By the law of `benchmarks.examples`."""
    return np.dot(blend, [0.05, 0.5, 0.35]) + 1.5 / (nm / 390 - 1) ** 1.25


def test_no_colour_is_claimed_where_none_was_seen():
    data = pd.read_csv(THERMOCHROMIC)
    for form in ("auto", "linear", "reciprocal-quadratic"):
        seen = lcdesign.color(data.drop(columns="wavelength_nm"), lcdesign.mixture_fit(data, model=form))
        assert list(seen["in_domain"]) == list(data["wavelength_nm"] != "no peak")
        assert set(seen["color"][~seen["in_domain"]]) == {"unknown"}


def test_an_unmeasured_blend_follows_the_divergence(play):
    table = lcdesign.color("52:38:10", play, at="20-40")
    assert play.chosen == "divergence" and list(table["temperature"]) == list(range(20, 41))
    red, blue = (true_start([52, 38, 10], nm) for nm in (650, 500))
    assert (table["red_start_c"][0], table["bandwidth_k"][0]) == pytest.approx((red, blue - red), abs=0.1)
    assert table["wavelength_nm"].dropna().is_monotonic_decreasing and not table["in_domain"][:6].any()
    assert lcdesign.color("52:38:10", play, at="293.15-313.15 K")["wavelength_nm"].equals(table["wavelength_nm"])


def test_recipes_for_a_red_start(play):
    recipes = lcdesign.color_target(model=play, red_start=27, top=2)
    assert [true_start(blend, 650) for blend in recipes[list("ABC")].to_numpy()] == pytest.approx([27] * 2, abs=0.1)
    with pytest.raises(InputError, match="out of reach; these blends start from"):
        lcdesign.color_target(model=play, red_start=50)
    with pytest.raises(InputError, match="temperature"):
        lcdesign.color_target(red_start=27)


def test_the_strip(play, tmp_path, open_page):
    play.save(tmp_path / "m.lcd")
    shown = cli(
        "color", "52:38:10", "--at", "26-30:0.5", "--model", tmp_path / "m.lcd", "--report", tmp_path / "p.html"
    )
    assert shown.out.startswith("52:38:10: red start 27.")
    page = open_page(tmp_path / "p.html")
    assert page.locator("img").count() == 1 and page.locator("tbody tr").count() == 9
    assert cli("color", "20:25:55", "-o", tmp_path / "no.png").fails_with("no picture")


@pytest.mark.parametrize("nm", [470, 490, 505, 570, 600])
def test_a_swatch_leads_back_to_its_wavelength(nm):
    swatch = lcdesign.color_target(nm, top=1)["hex"][0]
    assert lcdesign.color_target(swatch, top=1)["wavelength_nm"][0] == pytest.approx(nm, abs=2.5)


@pytest.mark.parametrize("written", ["#ffffff", "#808080", "#ff00ff", "#12345"])
def test_a_colour_that_no_band_has_is_refused(written):
    with pytest.raises(InputError):
        lcdesign.color_target(written)


def test_a_column_for_each_temperature(play, tmp_path):
    long = pd.read_csv(DATA / "simulated-colour-play.csv")
    long.pivot(index=list("ABC"), columns="temperature", values="wavelength_nm").add_suffix(" °C").to_csv(
        tmp_path / "w.csv"
    )
    wide = lcdesign.mixture_fit(tmp_path / "w.csv")
    assert lcdesign.color("52:38:10", wide, at="20-40").equals(lcdesign.color("52:38:10", play, at="20-40"))


def test_a_polynomial_claims_nothing_beyond_the_wavelengths_seen():
    model = lcdesign.mixture_fit(THERMOCHROMIC, model="reciprocal-quadratic")
    assert lcdesign.color(["52:38:10", "58:30:12"], model, at="18-36:0.1")["wavelength_nm"].max() < 820


def test_a_peak_that_rises_on_warming_has_no_red_start():
    data = pd.read_csv(DATA / "simulated-colour-play.csv")
    model = lcdesign.mixture_fit(data.assign(temperature=60 - data["temperature"]), model="linear")
    with pytest.raises(InputError, match="falls through red"):
        lcdesign.color_target(model=model, red_start=33)


def test_further_runs_are_planned_where_there_is_colour(play):
    assert lcdesign.color(lcdesign.mixture_plan(model=play, runs=4).drop(columns="run"), play)["in_domain"].all()
