"""Reflection bands: on real films, on awkward files, and on simulated cells."""

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, cli
from hypothesis import example, given
from hypothesis import strategies as st

import lcdesign
from benchmarks.simulated_cells import FRESH, bragg, trials
from lcdesign.formulation.spectra.bands import find_bands

SPECTRA = INPUTS / "spectra"
NM = np.arange(380.0, 850)


def band_of(values, label="sample", **options):
    return lcdesign.mixture_peaks(pd.DataFrame({"nm": NM, label: values}), **options).iloc[0]


def gaussian(centre, width, nm=NM):
    return np.exp(-4 * np.log(2) * ((nm - centre) / width) ** 2)


def test_awkward_files():
    rows = lcdesign.mixture_peaks(SPECTRA).set_index("sample")
    assert rows["wavelength_nm"][["flat-top-490", "notch-550"]].tolist() == pytest.approx([490, 550], abs=1)
    assert rows.loc["notch-550", ["short_edge_nm", "long_edge_nm"]].tolist() == pytest.approx([513, 587], abs=3)
    assert rows["reason"][["cut-off-880", "fringes-only"]].tolist() == ["runs off the range", "no peak"]
    assert np.isnan(rows["wavelength_nm"]["cut-off-880"]) and 800 < rows["short_edge_nm"]["cut-off-880"] < 830


def test_real_films(shared, tmp_path, open_page):
    scan = shared / "cellulose-spectra" / "film-scan.csv"
    rows = cli("mixture", "peaks", scan, "--format", "csv", "--report", tmp_path / "r.html").table
    assert rows["wavelength_nm"][::2].between(505, 545).all() and list(rows["reason"][1::2]) == ["no peak"] * 6
    page = open_page(tmp_path / "r.html")
    assert page.locator("img").count() == 1 and page.evaluate("document.documentElement.scrollWidth") <= 1280
    path = shared / "cellulose-spectra" / "main-bands.csv"
    rows, smooth = lcdesign.mixture_peaks(path), pd.read_csv(path, index_col=0).rolling(41, center=True).mean()
    assert list(rows["wavelength_nm"]) == pytest.approx(list(smooth.idxmax()), abs=10)
    assert 600 < rows.set_index("sample")["second_band_nm"]["s120"] < 640


def test_the_simulated_band_lies_between_the_two_indices_times_the_pitch():
    nm = np.arange(400, 700, 0.05)
    reflected = nm[bragg(nm, 550, 0.1, 1.6, 60_000) > 0.9999]
    assert [reflected.min(), reflected.max()] == pytest.approx([522.5, 577.5], abs=0.3)


def test_simulated_cells():
    inside, none = (trials(range(FRESH, FRESH + 500), band) for band in ("inside", "none"))
    assert (inside["miss"] <= 3).mean() >= 0.99 and (none["verdict"] == "").mean() <= 0.01


@given(st.floats(430, 760), st.floats(15, 60), st.sampled_from([0.2, 0.5, 2.0]), st.integers(0, 999))
@example(430, 15, 2.0, 174)  # the blind end stops in the middle of a block
def test_bands_survive_spikes_and_noisy_ends(centre, width, step, seed):
    rng, nm = np.random.default_rng(seed), np.arange(200, 1000, step)
    background = 5 + rng.normal(size=len(nm)) * np.where((nm < 330) | (nm > 900), 40, 0.4)
    background[rng.integers(len(nm), size=3)] = 200
    (found,) = find_bands(nm, background + 30 * gaussian(centre, width, nm)).bands
    assert found.centre == pytest.approx(centre, abs=2) and found.width == pytest.approx(width, rel=0.2)
    assert not find_bands(nm, background).bands


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("%R", lambda r: 100 * r + 4),
        ("T (%)", lambda r: 90 - 90 * r),
        ("cell 3", lambda r: 0.9 - 0.9 * r),
        ("Abs", lambda r: -np.log10(0.9 - 0.9 * r)),
    ],
)
def test_one_cell_in_every_mode(label, shown):
    row = band_of(shown(bragg(NM, 560, 0.12, 1.6, 12_000) / 2), label)
    assert row["wavelength_nm"] == pytest.approx(560, abs=1) and row["dn_over_n"] == pytest.approx(0.12, abs=0.008)
    assert np.isnan(row["second_band_nm"])


def test_two_bands_and_cells_that_are_not_finite():
    cells = (5 + 30 * gaussian(480, 30) + 18 * gaussian(660, 40)).astype(object)
    cells[[50, 100, 101, 200, 300]] = ["inf", "NaN", "-Inf", "#DIV/0!", "1.#INF"]
    assert band_of(cells)[["wavelength_nm", "second_band_nm", "height"]].tolist() == pytest.approx(
        [480, 660, 30], abs=1
    )


@pytest.mark.parametrize(("place", "depth"), [(550, 25), (550, 40), (542, 30)])
@pytest.mark.parametrize("header", ["sample", "%T"])
def test_a_defect_mode_does_not_split_its_band(header, place, depth):
    band = 42 / (1 + np.exp((np.abs(NM - 550) - 35) / 3)) - depth * gaussian(place, 11)
    row = band_of(
        (90 - band if header == "%T" else 5 + band) + np.random.default_rng(0).normal(0, 0.5, len(NM)), header
    )
    assert row["wavelength_nm"] == pytest.approx(550, abs=1) and np.isnan(row["second_band_nm"])
    assert row[["short_edge_nm", "long_edge_nm"]].tolist() == pytest.approx([515, 585], abs=6)


@pytest.mark.parametrize(("second", "height"), [(570, 39), (545, 24)], ids=["wide gap", "unlike heights"])
def test_two_bands_side_by_side_stay_two(second, height):
    row = band_of(5 + 40 * (np.abs(NM - 500) < 18) + height * (np.abs(NM - second) < 18))
    assert row[["wavelength_nm", "second_band_nm"]].tolist() == pytest.approx([500, second], abs=1)


def test_a_slope_or_the_ultraviolet_edge_is_no_band():
    edge = 1 / (1 + np.exp((395 - NM) / 5))
    assert band_of(90 * edge, "%T")["reason"] == band_of(NM / 10)["reason"] == band_of(0 * NM)["reason"] == "no peak"


def test_the_mode_can_be_stated():
    wide_notch = 0.9 - 0.45 * (np.abs(NM - 600) < 135)
    assert band_of(wide_notch, mode="transmission")["wavelength_nm"] == pytest.approx(600, abs=1)


@pytest.mark.parametrize("header", ["%T", "sample", "Abs"])
@pytest.mark.parametrize(
    ("notches", "dye", "centres"),
    [([(455, 505), (620, 680)], 0, [480, 650]), ([(430, 790)], 0, [610]), ([(590, 650)], 1, [620, 450])],
)
def test_notches_beside_the_ultraviolet_edge_and_a_dye(header, notches, dye, centres):
    nm = np.arange(350.0, 901)
    lost = sum((0.5 - 0.05 * place) * ((nm >= short) & (nm <= long)) for place, (short, long) in enumerate(notches))
    passed = (0.9 - np.convolve(lost, np.ones(3) / 3, "same")) / (1 + np.exp((365 - nm) / 10))
    passed = passed * 10 ** (-dye * np.exp(-0.5 * ((nm - 450) / 30) ** 2)) + np.random.default_rng(0).normal(
        0, 0.002, len(nm)
    )
    row = lcdesign.mixture_peaks(
        pd.DataFrame({"nm": nm, header: -np.log10(passed) if header == "Abs" else 100 * passed})
    ).iloc[0]
    assert list(row[["wavelength_nm", "second_band_nm"]].dropna()) == pytest.approx(centres, abs=3)


@pytest.mark.parametrize("centre", [520, 600, 680])
def test_a_notch_in_a_hazy_cell(centre):
    light = 90 * np.exp(-((380 / NM) ** 3)) * (1 - 0.45 * (np.abs(NM - centre) < 0.045 * centre))
    found = band_of(light + np.random.default_rng(0).normal(0, 0.3, len(NM)))
    assert (found["mode"], found["wavelength_nm"]) == ("transmission", pytest.approx(centre, abs=3))


def test_room_light_is_no_band():
    lines = 4 + 40 * gaussian(546, 5) + 30 * gaussian(611, 6) + np.random.default_rng(0).normal(0, 0.2, len(NM))
    assert band_of(lines)["reason"] == "no peak"
    assert band_of(lines + 25 * gaussian(480, 30))["wavelength_nm"] == pytest.approx(480, abs=1)


@pytest.mark.parametrize(
    ("names", "celsius"),
    [(["25 °C", "30,5 °C"], [25, 30.5]), (["20-25-55_-5C", "20-25-55_30C"], [-5, 30]), (["5CB", "1C"], None)],
)
def test_temperatures_in_names(names, celsius):
    found = lcdesign.mixture_peaks(pd.DataFrame({"nm": NM} | {name: 4 + 40 * gaussian(550, 30) for name in names}))
    assert found.to_dict("list").get("temperature") == celsius


@pytest.mark.parametrize("header", ["%T", "Abs"])
def test_a_lone_deep_dip_gets_a_wavelength_only_in_polarised_light(header):
    absorbance = 0.05 + gaussian(520, 60)
    spectrum = pd.DataFrame({"nm": NM, header: absorbance if header == "Abs" else 100 * 10**-absorbance})
    doubted, believed = (lcdesign.mixture_peaks(spectrum, polarised=way).iloc[0] for way in (False, True))
    assert np.isnan(doubted["wavelength_nm"]) and doubted["reason"] == "may be a dye"
    assert (believed["wavelength_nm"], believed["band_top"]) == (pytest.approx(520, abs=1), "rounded")
