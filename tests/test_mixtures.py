from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli

import lcdesign
from lcdesign import InputError
from lcdesign.formulation.fitting.refit import colour_data
from lcdesign.formulation.models.scheffe import design_matrix, scheffe_terms


def test_the_papers_table_1(public_data):
    model = lcdesign.mixture_fit(colour_data(), model="cubic")
    assert list(model.coefficients["coefficient"]) == pytest.approx(
        [394, 6984, 451, -8067, 102, -9954, 1998, -141, -3728, 3100], abs=0.6
    )
    assert list(model.coefficients["std_error"]) == pytest.approx([3, 434, 66, 749, 108, 766, 355, 61, 714, 880], abs=1)
    assert (round(model.fit.statistics["r_squared"], 5), round(model.fit.statistics["rmse"], 2)) == (0.99898, 4.42)
    assert list(model.anova["df"]) == [9, 89, 23, 66, 98]
    reduced = lcdesign.mixture_fit(colour_data(), model="cubic", eliminate=True)
    assert "COC*CP" not in set(reduced.coefficients["term"])
    assert lcdesign.color("30:20:50", reduced)["wavelength_nm"][0] == pytest.approx(
        498.8, abs=3
    )  # 482.3 without the refit


def test_cornells_yarn(shared):
    table = cli(
        "mixture",
        "fit",
        shared / "mixture-experiments/mixexp_yarn.csv",
        "--response",
        "y",
        "--model",
        "quadratic",
        "--format",
        "json",
    ).table
    assert list(table["coefficient"]) == pytest.approx([11.7, 9.4, 16.4, 19.0, 11.4, -9.6])
    with pytest.raises(InputError, match="needs 10 distinct blends, and there are 6"):
        lcdesign.mixture_fit(shared / "mixture-experiments/mixexp_yarn.csv", model="cubic")


def test_a_process_variable_and_an_odd_row(shared):
    path = shared / "mixture-experiments/mixexp_Burn.csv"
    with pytest.raises(InputError, match=r"row 7 sums to 1\.123"):
        lcdesign.mixture_fit(path, "y", process="z")
    model = lcdesign.mixture_fit(path, "y", "linear", process="z", odd_rows="drop")
    data = pd.read_csv(path).drop(index=5)
    x = data.iloc[:, :3].div(data.iloc[:, :3].sum(axis=1), axis=0).to_numpy()
    assert list(model.coefficients["coefficient"]) == pytest.approx(
        np.linalg.lstsq(np.c_[x, x * data[["z"]].to_numpy()], data["y"])[0]
    )
    assert lcdesign.mixture_predict(data, model)["in_domain"].all()
    assert not lcdesign.mixture_predict("52:31:17", model, at=3)["in_domain"][0]


def test_eight_components(shared):
    path = shared / "mixture-experiments/mixexp_SneeMq.csv"
    model = lcdesign.mixture_fit(path)
    assert model.chosen == "linear" and lcdesign.mixture_predict(path, model)["in_domain"].all()
    assert not lcdesign.mixture_predict("1:1:1:1:1:1:1:1", model)["in_domain"][0]
    assert set(lcdesign.mixture_map(model, fix="x3=5,x4=5,x6=12,x7=3,x8=3")["x6"]) == {12}


def test_rounded_centroid():
    assert (
        round(lcdesign.mixture_fit(INPUTS / "rounded-centroid.csv", model="linear").fit.statistics["r_squared"], 4)
        == 0.9932
    )


def test_the_default_recovers_a_simulated_law_and_blanks_limit_it(tmp_path, open_page):
    data = pd.read_csv(DATA / "simulated-blends.csv").astype(object)
    data.loc[len(data)] = [40, 20, 40, "no peak"]
    data.insert(0, "run", range(len(data)))
    data.to_csv(tmp_path / "d.csv", index=False)
    assert "Kept reciprocal-linear" in cli("mixture", "fit", tmp_path / "d.csv", "-o", tmp_path / "m.lcd").err
    assert list(lcdesign.color(["40:20:40", "15:55:30"], tmp_path / "m.lcd")["in_domain"]) == [False, True]
    assert lcdesign.color_target(560, tmp_path / "m.lcd")["wavelength_nm"][0] == pytest.approx(560, abs=1)
    assert (
        "if B % ≤" in cli("mixture", "fit", tmp_path / "d.csv", "--model", "tree", "--report", tmp_path / "t.html").out
    )
    assert open_page(tmp_path / "t.html").locator("img").count() == 3


def test_two_components():
    x = np.linspace(0.1, 0.9, 7)
    model = lcdesign.mixture_fit(pd.DataFrame({"a": x, "b": 1 - x, "y": 3 * x - 2 * x * (1 - x) - 1}))
    rows = lcdesign.mixture_predict(["1:1", "1:0"], model)
    assert model.chosen == "quadratic" and rows["y"][0] == pytest.approx(0) and list(rows["in_domain"]) == [True, False]


def test_plans():
    assert len(lcdesign.mixture_plan(4, "lattice", degree=3)) == 20 and len(lcdesign.mixture_plan(4, "centroid")) == 15
    # Kiefer: the {3, 2} lattice is D-optimal for the quadratic.
    optimal, grid = (
        set(map(tuple, lcdesign.mixture_plan(3, **how).iloc[:, 1:].to_numpy()))
        for how in ({"runs": 6}, {"design": "lattice"})
    )
    assert optimal == grid
    plan = lcdesign.mixture_plan(["A", "B", "C"], runs=9, bounds="A=10-40,B<=50")
    assert plan["A"].between(10, 40).all() and plan["B"].max() <= 50
    assert np.linalg.matrix_rank(design_matrix(plan[list("ABC")].to_numpy(), scheffe_terms("quadratic", 3))) == 6
    following = lcdesign.mixture_plan(model="default", runs=4).iloc[:, 1:].to_numpy()
    assert lcdesign.color(following)["in_domain"].all() and all(
        np.abs(a - b).max() > 2 for a, b in combinations(following, 2)
    )


def test_three_spectra():
    assert list(lcdesign.mixture_peaks(INPUTS / "three-spectra.csv")["wavelength_nm"]) == pytest.approx(
        [512, 633, np.nan], abs=1.5, nan_ok=True
    )


def test_ocean_optics_exports(shared):
    rows = lcdesign.mixture_peaks(shared / "spectra")
    assert list(rows["status"]) == ["ok"] * 5
    assert rows.set_index("sample")["wavelength_nm"]["UK5"] == pytest.approx(584, abs=10)


def test_peaks_are_ready_for_fit():
    peaks = lcdesign.mixture_peaks(DATA / "simulated-spectra.csv", components=list("ABC"))
    assert list(
        1 / lcdesign.mixture_fit(peaks, model="reciprocal-linear").coefficients["coefficient"]
    ) == pytest.approx([420, 900, 520], rel=0.01)
    listed = lcdesign.mixture_peaks(DATA / "simulated-spectra.csv", blends=peaks[["sample", "A"]][::-1])
    assert list(listed["A"].astype(float)) == list(peaks["A"])


def test_eutectic():
    twins = pd.DataFrame(
        {"name": ["a", "b"], "Tm (K)": 350, "ΔH (kJ/mol)": 20, "clearing_c": [80, 120], "smiles": ["C", "CC"]}
    )
    rows = lcdesign.mixture_eutectic(twins, grams=10)
    assert list(rows["mol_percent"]) == [50, 50] and rows["eutectic_clearing_c"][0] == 100
    assert rows["eutectic_melting_c"][0] == pytest.approx(
        1 / (1 / 350 + 8.3145 * np.log(2) / 20_000) - 273.15, abs=0.06
    )
    assert rows["grams"][0] == pytest.approx(10 * 16.043 / (16.043 + 30.07), abs=0.001)
    with pytest.raises(InputError, match="check its unit"):
        lcdesign.mixture_eutectic(twins.assign(**{"ΔH (kJ/mol)": 20_000}))
