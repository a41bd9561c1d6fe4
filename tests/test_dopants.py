"""Twisting powers and amounts, on simulated mixtures."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli

import lcdesign
from lcdesign import InputError

DOPANT, TWO = INPUTS / "mixtures" / "dopant.csv", DATA / "simulated-dopants.csv"
SHARES = np.array([2, 2.5, 3, 4])
NM = 1600 / SHARES


def test_amounts_for_three_colours(tmp_path, open_page):
    table = cli(
        "mixture",
        "dopant",
        DOPANT,
        "--target",
        "550,450,650",
        "--grams",
        2,
        "--format",
        "csv",
        "--report",
        tmp_path / "d.html",
    ).table
    assert list(table["percent"]) == pytest.approx([2.91, 3.56, 2.47], abs=0.011)
    assert (table["percent_lo"] < table["percent"]).all() and list(table["R5011_g"] + table["E7_g"]) == pytest.approx(
        [2] * 3
    )
    assert "R5011: twisting power 99.9" in open_page(tmp_path / "d.html").inner_text("body")


def test_every_target_is_met_as_printed():
    targets, model = np.arange(450, 701, 10), lcdesign.mixture_fit(DOPANT)
    blends = [lcdesign.color_target(nm, model)["blend"][0] for nm in targets]
    assert list(lcdesign.color(blends, model)["wavelength_nm"]) == pytest.approx(targets, abs=2)
    percents = lcdesign.mixture_dopant(DOPANT, np.arange(450, 701))["percent"]
    assert list(1600 / percents) == pytest.approx(np.arange(450, 701), abs=2)


def test_two_components_get_a_curve(tmp_path):
    curve = lcdesign.mixture_map(lcdesign.mixture_fit(DOPANT, output=tmp_path / "m.lcd"))
    assert curve["in_domain"].mean() > 0.9 and curve["R5011"].between(1.5, 6.5).all()
    assert cli("mixture", "map", "--model", tmp_path / "m.lcd", "-o", tmp_path / "c.svg").code == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"D": SHARES, "wavelength_nm": NM},
        {"Conc. (wt%)": SHARES, "λ (nm)": NM, "sample": list("abcd"), "T (°C)": 25},
        {"No.": [1, 2, 3, 4], "D, wt%": SHARES, "Pitch (µm)": NM / 1600, "cell gap": [5, 9, 5, 9]},
        {"weight fraction": SHARES / 100, "pitch_nm": NM / 1.6},
        {"D": SHARES, "Half pitch (µm)": NM / 3200},
        {"E7": 1 - SHARES / 100, "D": SHARES / 100, "peak": NM},
        {"D (mg)": SHARES * [10, 20, 10, 5], "E7 (g)": (100 - SHARES) * [0.01, 0.02, 0.01, 0.005], "wavelength": NM},
        {"host": "E7", "dopant": ["D", "", "d", ""], "concentration": SHARES, "wavelength": NM},
    ],
)
def test_tables_as_they_are_kept(columns):
    assert lcdesign.mixture_dopant(pd.DataFrame(columns))["htp_per_um"].tolist() == [100]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"D": SHARES, "pitch": NM / 1600}, "µm"),
        ({"D": SHARES / 100, "wavelength": NM}, "fraction"),
        ({"D": SHARES, "temperature": [20, 20, 40, 40], "wavelength": NM}, "varies"),
        ({"D (mg)": SHARES, "wavelength": NM}, "host"),
        ({"D": SHARES, "E": 2 * SHARES, "wavelength": NM}, "same proportions"),
        ({"D": SHARES, "y": NM}, "pitch"),
    ],
)
def test_doubtful_tables_name_the_cause(columns, cause):
    with pytest.raises(InputError, match=cause):
        lcdesign.mixture_dopant(pd.DataFrame(columns))


def test_signs_come_from_mixtures():
    powers = lcdesign.mixture_dopant(TWO, refractive_index=1.6)
    assert list(powers["htp_per_um"]) == pytest.approx([105, -11], rel=0.01)
    assert list(powers["handedness"]) == ["unknown", "opposite to D1"]
    assert list(lcdesign.mixture_dopant(TWO, left="D1")["handedness"]) == ["left", "right"]
    both = lcdesign.mixture_dopant(TWO, 800, fix="D1=4")
    assert list(both["percent"]) == pytest.approx([(420 - 200) / 11, (420 + 200) / 11], rel=0.01)
    assert list(both["in_domain"]) == [True, False]
    with pytest.raises(InputError, match="contradict"):
        lcdesign.mixture_dopant(TWO, left="none")


def test_an_unknown_hand_is_not_guessed():
    alone = pd.read_csv(TWO)[:7]
    with pytest.raises(InputError, match="which way D1 and D2 twist"):
        lcdesign.mixture_dopant(alone, 550, fix="D2=5")
    for known in (
        {"data": alone, "left": "D2"},
        {"data": alone.assign(hand=list("RRRRLLL"))},
        {"htp": "D1=105,D2=-11"},
    ):
        amount = lcdesign.mixture_dopant(target=550, fix="D2=5", **known)["percent"]
        assert list(amount) == pytest.approx([(1.6e5 / 550 + 55) / 105], rel=0.01)


def test_a_power_that_changes_with_concentration():
    shares = np.linspace(20, 40, 6)
    data = pd.DataFrame({"D": shares, "wavelength": (1.6e5 / (shares * (12 - 0.08 * shares))).round()})
    amount = lcdesign.mixture_dopant(data, 700)["percent"][0]
    assert 1.6e5 / (amount * (12 - 0.08 * amount)) == pytest.approx(700, abs=2)


def test_intervals_cover():
    rng, shares, hits = np.random.default_rng(0), np.linspace(2, 4, 8), []
    for _ in range(100):
        data = pd.DataFrame({"D": shares, "wavelength": 1600 / shares * rng.normal(1, 0.02, 8)})
        power, amount = (lcdesign.mixture_dopant(data, nm, refractive_index=1.6).iloc[0] for nm in (None, 550))
        needed = 1600 / 550 * rng.normal(1, 0.02)
        hits.append(
            [
                power["htp_per_um_lo"] < 100 < power["htp_per_um_hi"],
                amount["percent_lo"] < needed < amount["percent_hi"],
            ]
        )
    assert ((np.mean(hits, axis=0) > 0.82) & (np.mean(hits, axis=0) < 0.98)).all()


def test_a_dopant_that_stops_dissolving():
    shares = np.array([2, 2.5, 3, 3.5, 4, 5, 6])
    amounts = lcdesign.mixture_dopant(pd.DataFrame({"D": shares, "wavelength": 1600 / shares.clip(max=3.6)}), "420,500")
    assert list(amounts["percent"]) == [3.81, 3.2] and list(amounts["in_domain"]) == [False, True]


def test_achiral_additives_count_as_host():
    data = pd.DataFrame(
        {"D": SHARES, "monomer": [5, 10, 5, 10], "initiator": 0.5, "wavelength": NM + np.array([1, 2, -1, 0])}
    )
    for named in (None, "D"):
        amounts = lcdesign.mixture_dopant(data, 550, dopants=named)
        assert list(amounts["dopant"]) == ["D"] and "monomer and initiator" in " ".join(amounts.attrs["notes"])


@pytest.mark.parametrize(
    ("header", "style", "scale"),
    [("S811 (wt%)", "0.0%", 0.1), ("S811", "0%", 0.1), ("S811 fraction", "0.00%", 0.1), ("S811 (wt%)", '0.0"%"', 10)],
)
def test_cells_that_excel_shows_as_percent(tmp_path, header, style, scale):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Sample", header, "wavelength (nm)"])
    for number, (share, nm) in enumerate(zip(SHARES, NM), 1):
        sheet.append([2 * number, scale * share, nm])
        sheet.cell(number + 1, 2).number_format = style
    book.save(tmp_path / "d.xlsx")
    assert lcdesign.mixture_dopant(tmp_path / "d.xlsx", 550)["percent"][0] == pytest.approx(16_000 / 550, abs=0.06)
