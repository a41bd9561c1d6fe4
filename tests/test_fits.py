"""Fits and plans as a statistician would check them. The data here are simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, INPUTS, cli

import lcdesign
from lcdesign import InputError
from lcdesign.formulation.models.scheffe import design_matrix, scheffe_terms

MIXTURES = INPUTS / "mixtures"


def law(frame):
    a, b, c = (frame[name] / 100 for name in "ABC")
    return 12 * a + 9 * b + 16 * c + 20 * a * b + 12 * a * c - 10 * b * c


def test_regression_equals_statsmodels():
    from statsmodels.api import OLS

    data = pd.read_csv(DATA / "simulated-blends.csv")
    ours = lcdesign.mixture_fit(data, model="quadratic")
    matrix = design_matrix(data[list("ABC")].to_numpy() / 100, scheffe_terms("quadratic", 3))
    theirs = OLS(data["wavelength_nm"], matrix).fit()
    for column, expected in (("coefficient", theirs.params), ("std_error", theirs.bse), ("p_value", theirs.pvalues)):
        assert list(ours.coefficients[column]) == pytest.approx(list(expected), rel=1e-6)
    assert (ours.fit.statistics["r_squared"], ours.anova["f"][0]) == pytest.approx((theirs.rsquared, theirs.fvalue))


def test_a_small_design_keeps_the_model_that_it_was_made_for():
    model = lcdesign.mixture_fit(MIXTURES / "default-plan.csv")
    assert model.chosen == "quadratic"
    assert list(model.coefficients["coefficient"]) == pytest.approx([12, 9, 16, 20, 12, -10])


def test_cornells_yarn_keeps_the_quadratic(shared):
    assert lcdesign.mixture_fit(shared / "mixture-experiments/mixexp_yarn.csv").chosen == "quadratic"


def test_a_typing_error_is_flagged_first_and_in_the_report(tmp_path, open_page):
    shown = cli("mixture", "fit", MIXTURES / "one-typo.csv", "--report", tmp_path / "r.html").out
    assert shown.index("wavelength_nm runs") < shown.index("Check row 9, blend 24:24:52") < shown.index("left_out_rmse")
    page = open_page(tmp_path / "r.html")
    assert "24:24:52" in page.locator("section", has_text="Flagged rows").locator("table").inner_text()
    assert not lcdesign.mixture_fit(MIXTURES / "two-responses.csv").residuals["flagged"].any()


def test_clean_data_are_seldom_flagged():
    plan, rng = lcdesign.mixture_plan(list("ABC"), "lattice", degree=5).drop(columns="run"), np.random.default_rng(0)
    fits = (
        lcdesign.mixture_fit(plan.assign(y=law(plan) + rng.normal(0, 0.5, 21)), model="quadratic") for _ in range(60)
    )
    assert sum(fit.residuals["flagged"].any() for fit in fits) <= 3


def test_named_levels():
    model = lcdesign.mixture_fit(MIXTURES / "named-cells.csv", process="cell")
    glass, pet = (lcdesign.color("25:35:40", model, at=at)["wavelength_nm"][0] for at in ("glass", "cell=pet"))
    assert pet - glass == pytest.approx(30, abs=1)
    with pytest.raises(InputError, match="glass"):
        lcdesign.color("30:30:40", model, at="quartz")


def test_a_plan_with_three_process_variables_fits_back():
    process = "temperature=20-40, gap=5-15, cell=glass/PET/PC"
    plan = lcdesign.mixture_plan(list("ABC"), process=process).drop(columns="run")
    shift = 0.1 * plan["temperature"] - 0.2 * plan["gap"] + 3 * (plan["cell"] == "PC")
    model = lcdesign.mixture_fit(plan.assign(y=law(plan) + shift), process="temperature,gap,cell")
    predicted = lcdesign.mixture_predict("20:30:50", model, at={"temperature": 25, "gap": 8, "cell": "PC"})
    assert predicted["y"][0] == pytest.approx(law({"A": 20, "B": 30, "C": 50}) + 2.5 - 1.6 + 3, abs=0.01)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("order", ["linear", "quadratic", "cubic"])
@pytest.mark.parametrize("bounds", [None, "x1=10-40,x2=20-90"])
def test_a_default_plan_can_spare_any_blend(count, order, bounds):
    plan = lcdesign.mixture_plan(count, order=order, bounds=bounds)
    matrix = design_matrix(plan.iloc[:, 1:].to_numpy() / 100, scheffe_terms(order, count))
    assert (np.linalg.qr(matrix)[0] ** 2).sum(axis=1).max() < 0.99
    assert 40 < plan.attrs["d_efficiency"] <= 100 and "D-efficiency" in " ".join(plan.attrs["notes"])


def test_plans_are_shuffled_and_the_lattice_is_wholly_efficient():
    first, second = (lcdesign.mixture_plan(3, "lattice", seed=seed) for seed in (0, 1))
    assert not first.equals(second) and first.attrs["d_efficiency"] == first.attrs["g_efficiency"] == 100


def test_a_host_makes_up_the_rest(tmp_path, open_page):
    plan = lcdesign.mixture_plan(["D1", "D2"], host="E7", bounds="D1=2-4,D2=0.5-2")
    assert np.allclose(plan[["E7", "D1", "D2"]].sum(axis=1), 100) and plan["D1"].between(2, 4).all()
    data = plan[["D1", "D2"]].assign(wavelength_nm=1.6e5 / (100 * plan["D1"] + 30 * plan["D2"]))
    model = lcdesign.mixture_fit(data, host="E7", output=tmp_path / "m.lcd")
    seen = lcdesign.color(["D1=3,D2=1", "rest:3:1", "96:3:1"], model)["wavelength_nm"]
    assert list(seen) == pytest.approx([1.6e5 / 330] * 3, abs=0.1)
    close, whole = (lcdesign.mixture_map(model, whole=whole)["in_domain"].mean() for whole in (False, True))
    assert close > 0.3 and whole < 0.01
    cli("mixture", "map", "--model", tmp_path / "m.lcd", "-o", tmp_path / "m.html")
    page = open_page(tmp_path / "m.html")
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + 0.45 * box["width"], box["y"] + 0.6 * box["height"])
    host, first, second = map(float, page.inner_text("#reading").split(" = ")[1].split(" — ")[0].split(":"))
    assert host + first + second == pytest.approx(100) and 2.5 < first < 3.6 and 1 < second < 2.1


def test_a_model_in_mole_percent_gives_no_masses():
    data = pd.read_csv(DATA / "simulated-blends.csv").rename(columns={name: f"{name} (mol%)" for name in "ABC"})
    with pytest.raises(InputError, match="mol%"):
        lcdesign.color_target(560, lcdesign.mixture_fit(data), grams=5)


@pytest.mark.parametrize("column", ["Clearing (°C)", "Tg (°C)", "Room temp"])
def test_what_was_only_measured_is_no_process_variable(column):
    data = pd.read_csv(DATA / "simulated-blends.csv")
    spread = 0 if column == "Room temp" else data["A"] / 3
    assert not lcdesign.mixture_fit(data.assign(**{column: 22 + spread + np.arange(20) / 50})).variables


def test_no_wavelength_is_given_where_two_dopants_cancel():
    data = pd.DataFrame([(r, s, 100 - r - s) for r in range(6) for s in range(6)], columns=["R", "S", "E7"])
    seen = 1600 / (1.1 * data["R"] - 0.8 * data["S"]).abs()
    model = lcdesign.mixture_fit(data.assign(wavelength=seen.where(seen.between(380, 900))))
    assert not lcdesign.color(data[seen > 2000], model)["in_domain"].any()


def doped_runs():
    plan = lcdesign.mixture_plan(["D1", "D2"], host="E7", bounds="D1=1-4,D2=0.5-2", process="temperature=20-40")
    return plan.drop(columns="E7").assign(wavelength_nm=900 - 90 * plan["D1"] - 40 * plan["D2"] - plan["temperature"])


@pytest.mark.parametrize("other", ["run", "Sample", "thickness", "Spin speed"])
def test_beside_a_host_only_shares_are_components(other):
    model = lcdesign.mixture_fit(doped_runs().rename(columns={"run": other}), host="E7")
    assert model.components == ["E7", "D1", "D2"] and [one.name for one in model.variables] == ["temperature"]
    seen = lcdesign.color(["D1=2,D2=1", "D1=2,D2=0.42"], model, at=30)
    assert seen["wavelength_nm"][0] == pytest.approx(650, abs=0.5) and list(seen["in_domain"]) == [True, False]


def scattered(count, seed=0):
    """Simulated blends, each measured once with 1 nm of noise."""
    rng = np.random.default_rng(seed)
    blends = pd.DataFrame(100 * rng.dirichlet([2, 2, 2], count), columns=list("ABC"))
    return blends.assign(wavelength_nm=40 * law(blends) + rng.normal(0, 1, count))


def test_a_cell_that_moves_the_colour_is_not_pooled():
    once = scattered(24).assign(cell=["glass", "PET"] * 12)
    once["wavelength_nm"] += 30 * (once["cell"] == "PET")
    for data in (MIXTURES / "named-cells.csv", once):
        model = lcdesign.mixture_fit(data)
        glass, pet = (lcdesign.color("25:35:40", model, at=at)["wavelength_nm"][0] for at in ("glass", "PET"))
        assert pet - glass == pytest.approx(30, abs=2)
    with pytest.raises(InputError, match="depends on cell"):
        lcdesign.color("30:30:40", model)
    pooled = lcdesign.mixture_fit(MIXTURES / "named-cells.csv", model="linear", process="none")
    assert not pooled.variables and "'cell' was left" in " ".join(pooled.card["notes"])


def test_labels_that_move_nothing_are_no_process_variables():
    data = scattered(24).assign(cell=["glass", "PET"] * 12)
    data["band"] = np.where(data["wavelength_nm"] > data["wavelength_nm"].median(), "long", "short")
    data["wavelength_nm"] += 20 * (data["band"] == "long")  # a step that no polynomial follows
    assert not lcdesign.mixture_fit(data, model="linear").variables


def test_the_answer_has_the_responses_unit_and_no_idle_digits():
    summary = lcdesign.mixture_fit(scattered(24), model="reciprocal-linear").summary()
    assert re.search(r"to \d\d nm \(RMSE\)", summary.lead[0]) and "RMSE" not in " ".join(summary.notes)
    assert re.fullmatch(r"At the centre, A:B:C = \d+:\d+:\d+, it is \d+ \(\d+ to \d+\)\.", summary.lead[1])


def test_slow_learners_are_tried_only_where_a_pattern_is_left(monkeypatch):
    monkeypatch.setattr("lcdesign.formulation.fitting.fit._LEARNERS", ("tree",))
    monkeypatch.setattr("lcdesign.formulation.fitting.fit.ORDERS", ("quadratic",))
    smooth = scattered(120).rename(columns={"wavelength_nm": "y"})
    assert "not tried" in lcdesign.mixture_fit(smooth, transform="none").report["note"].iloc[-1]
    assert lcdesign.mixture_fit(smooth.assign(y=50.0 * (smooth["A"] > 30)), transform="none").chosen == "tree"


def test_a_dopant_is_weighed_to_a_share_of_its_own_mass():
    data = pd.DataFrame({"D": [2, 2.5, 3, 3.5, 4]}).assign(wavelength_nm=lambda rows: 1650 / rows["D"])
    recipe = lcdesign.color_target(550, lcdesign.mixture_fit(data, host="E7"), top=1).iloc[0]
    assert (recipe["D"], recipe["weighing_shift_nm"]) == pytest.approx((3, 0.01 * 550), abs=0.2)
