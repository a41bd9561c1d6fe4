"""Eutectics of measured and predicted components, and the search for a host."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, cli
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import lcdesign
from lcdesign import InputError
from lcdesign.design.mixtures.subsets import best_subsets
from lcdesign.formulation.eutectic import Crystals

MIXTURES = INPUTS / "mixtures"
TWENTY, E7 = pd.read_csv(MIXTURES / "twenty.csv"), pd.read_csv(MIXTURES / "e7-measured.csv")
RANGE = ["eutectic_melting_c", "eutectic_clearing_c"]


def by_bisection(melting, enthalpy, clearing):
    def solubility(kelvin):
        return np.exp(enthalpy * 1000 / 8.314462618 * (1 / (melting + 273.15) - 1 / kelvin))

    kelvin = brentq(lambda t: solubility(t).sum() - 1, 1, 1000)
    return kelvin - 273.15, solubility(kelvin) @ clearing


@given(st.lists(st.tuples(st.floats(-100, 400), st.floats(1, 200)), min_size=2, max_size=30))
def test_newton_agrees_with_bisection(components):
    melting, enthalpy = np.array(components).T
    found, fractions = Crystals(melting, enthalpy).eutectic()
    assert found == pytest.approx(
        by_bisection(melting, enthalpy, melting)[0], abs=1e-4
    ) and fractions.sum() == pytest.approx(1)


def test_e7_from_measurements(tmp_path, open_page):
    result = cli(
        "mixture", "eutectic", MIXTURES / "e7-measured.csv", "--format", "csv", "--report", tmp_path / "r.html"
    )
    assert result.table[RANGE].iloc[0].tolist() == [-3.2, 59.9] and "melt higher: 5CB and 7CB." in result.err
    page = open_page(tmp_path / "r.html")
    assert page.locator("img").count() == 1 and page.evaluate("document.documentElement.scrollWidth") <= 1280


@pytest.mark.parametrize(
    "source", [MIXTURES / "e7-smiles.csv", MIXTURES / "e7-screened.csv", list(E7["name"])], ids=str
)
def test_e7_from_structures_has_intervals_that_hold_the_measured_range(source):
    row = lcdesign.mixture_eutectic(source).iloc[0]
    for name, measured in zip(RANGE, (-3.2, 59.9)):
        assert row[f"{name}_lo"] < measured < row[f"{name}_hi"]
    assert row["melting_c_from"] == row["enthalpy_kj_mol_from"] == "predicted"


def test_each_value_is_marked_and_measuring_narrows_the_interval():
    gaps = E7.assign(enthalpy_kj_mol=E7["enthalpy_kj_mol"].mask(E7["name"] == "7CB"))
    few, many = lcdesign.mixture_eutectic(gaps), lcdesign.mixture_eutectic(E7[["name", "smiles"]])
    assert few["enthalpy_kj_mol_from"].tolist() == ["measured", "predicted", "measured", "measured"]
    widths = [(rows["eutectic_melting_c_hi"] - rows["eutectic_melting_c_lo"])[0] for rows in (few, many)]
    assert 0 < 2 * widths[0] < widths[1]
    apart = lcdesign.mixture_eutectic(list(E7["name"]), measured=E7)
    assert apart[RANGE].iloc[0].tolist() == [-3.2, 59.9]
    with pytest.raises(InputError, match="row 2: enthalpy_kj_mol is empty"):
        lcdesign.mixture_eutectic(gaps.assign(smiles=gaps["smiles"].mask(E7["name"] == "7CB"), molar_mass=300))


@pytest.mark.parametrize(
    "recipe", ["51:25:16:8", "51:25:16:8 wt%", "5CT=8, 5CB=51, 7CB=25, 8OCB=16", "wt%", [51, 25, 16, 8]]
)
def test_the_range_of_a_stated_recipe(recipe):
    rows = lcdesign.mixture_eutectic(E7.assign(**{"wt%": [51, 25, 16, 8]}), recipe=recipe, grams=10)
    moles = np.array([51 / 249.36, 25 / 277.41, 16 / 307.44, 8 / 325.46])
    moles /= moles.sum()
    liquidus = 1 / (1 / (E7["melting_c"] + 273.15) - 8.3145e-3 * np.log(moles) / E7["enthalpy_kj_mol"]) - 273.15
    assert rows[["recipe_melting_c", "recipe_clearing_c"]].iloc[0].tolist() == pytest.approx(
        [liquidus.max(), moles @ E7["clearing_c"]], abs=0.06
    )
    assert rows["grams"].tolist() == [5.1, 2.5, 1.6, 0.8]


def test_a_lab_sheet_with_batches_and_its_own_names():
    sheet = pd.concat([E7, E7[:1].assign(melting_c=25), E7[:1].assign(melting_c=23)]).assign(name=list("wxyzww"))
    for rows in (lcdesign.mixture_eutectic(sheet), lcdesign.mixture_eutectic(list("wxyz"), measured=sheet)):
        assert rows[RANGE].to_numpy().tolist() == [[-3.2, 59.9]] * 4


def test_a_recipe_in_moles():
    assert lcdesign.mixture_eutectic(E7, recipe="40:30:20:10mol%")["mol_percent"].tolist() == [40, 30, 20, 10]
    with pytest.raises(InputError, match="add mol%"):
        lcdesign.mixture_eutectic(E7.drop(columns="smiles").assign(name=list("WXYZ")), recipe="40:30:20:10")


def test_the_widest_four_of_twenty():
    rows = cli("design", "host", MIXTURES / "twenty.csv", "--grams", 2, "--format", "csv").table
    assert rows["name"].tolist() == ["C4", "C7", "C9", "C15"] and rows[RANGE].iloc[0].tolist() == [25.6, 190.5]
    assert rows[["mol_percent", "wt_percent", "grams"]].sum().tolist() == pytest.approx([100, 100, 2], abs=0.02)


@pytest.mark.parametrize(
    ("goal", "k", "merit"),
    [
        ("max range", 3, lambda melting, clearing: clearing - melting),
        ("min melting", 4, lambda melting, clearing: -melting),
        ("melting < 5, max clearing", 4, lambda melting, clearing: np.where(melting < 5, clearing, -np.inf)),
        ("melting < 0, clearing > 80", 5, lambda m, c: np.where((m < 0) & (c > 80), c - m, -np.inf)),
    ],
)
def test_the_search_equals_brute_force(goal, k, merit):
    sets, values = list(combinations(range(20), k)), TWENTY[["melting_c", "enthalpy_kj_mol", "clearing_c"]].to_numpy()
    scores = merit(*np.array([by_bisection(*values[list(rows)].T) for rows in sets]).T)
    found = lcdesign.design_host(TWENTY, goal, k, top=3).groupby("mixture")["name"].agg(list).tolist()
    assert found == [TWENTY["name"][list(sets[best])].tolist() for best in np.argsort(-scores)[:3]]


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_beam_still_finds_the_best(seed):
    rng = np.random.default_rng(seed)
    melting, enthalpy = rng.uniform(20, 140, 30), rng.uniform(12, 40, 30)
    clearing = melting + rng.uniform(0, 110, 30)

    def merit(sets):
        lowest, fractions = Crystals(melting[sets], enthalpy[sets]).eutectic()
        return np.array([(lowest - 5).clip(0) * -1, (fractions * clearing[sets]).sum(axis=1)])

    every = np.array(list(combinations(range(30), 5)))
    assert best_subsets(30, 5, merit, 1, work=15_000)[0].tolist() == every[np.lexsort(-merit(every)[::-1])[0]].tolist()


def test_a_host_from_structures_meets_a_goal_on_delta_eps():
    shelf = ["5CB", "PCH3", "PCH5", "5CT", "MBBA", "CCCC1CCC(C2CCC(c3ccc(OCC)c(F)c3F)CC2)CC1", "CCO"]
    shelf.append("CCCCCC1CCC(c2ccc(OCC)c(F)c2F)CC1")
    positive, negative = (lcdesign.design_host(shelf, f"nematic, delta_eps {limit}", 2) for limit in ("> 8", "< -2"))
    assert positive["eutectic_delta_eps_lo"][0] > 6 and negative["smiles"].str.contains("F").all()
    assert any("nothing like a mesogen" in note and "CCO" in note for note in negative.attrs["notes"])


def test_a_column_of_the_table_can_be_a_goal():
    rows = lcdesign.design_host(TWENTY.assign(price=np.arange(20.0)), "price < 3, max range", 3)
    assert rows["eutectic_price"][0] == pytest.approx(rows["wt_percent"] @ rows["price"] / 100, abs=0.01)
    assert rows["eutectic_price"][0] < 3


def test_a_hopeless_goal_is_called_so_and_an_unanswerable_one_refused():
    rows = lcdesign.design_host(TWENTY, "melting < -60", 3)
    assert rows["p_goal"][0] == 0 and any(note.startswith("No mixture is likely") for note in rows.attrs["notes"])
    for goal, words in (("nematic", "phase sequence"), ("delta_eps > 3", "delta_eps"), ("sticky", "cannot heed")):
        with pytest.raises(InputError, match=words):
            lcdesign.design_host(TWENTY, goal)


def pair(first):
    smiles = ["CCCC1CCC(c2ccc(OCCCC)cc2)CC1", "CCCCCC1CCC(c2ccc(C#N)cc2)CC1"]
    return pd.DataFrame({"smiles": smiles, "phases": [first, "Cr 30 (21.3 kJ/mol) N 55 I"]})


def test_a_virtual_clearing_point_counts_and_no_mesogen_clears_above_its_melting_point():
    virtual, plain = (lcdesign.mixture_eutectic(pair(f"Cr 20 (22 kJ/mol) {end}")) for end in ("(N [-30]) I", "I"))
    expected = by_bisection(np.array([20, 30]), np.array([22, 21.3]), np.array([-30, 55]))
    assert list(virtual[RANGE].iloc[0]) == pytest.approx(expected, abs=0.06)
    assert plain["component_clearing_c_hi"][0] <= 20


@pytest.mark.parametrize("change_c", [40, 8, -40])
def test_a_change_of_crystal_form_counts_below_it(change_c):
    def shares(kelvin):
        first = 8 * (1 / 319.15 - 1 / kelvin) + 18 * min(1 / (change_c + 273.15) - 1 / kelvin, 0)
        return np.exp(np.array([first, 21.3 * (1 / 303.15 - 1 / kelvin)]) / 8.314462618e-3)

    kelvin, table = (
        brentq(lambda t: shares(t).sum() - 1, 100, 400),
        pair(f"Cr1 {change_c} (18 kJ/mol) Cr2 46 (8 kJ/mol) N 124 I"),
    )
    found = lcdesign.mixture_eutectic(table, recipe="{:.3f}:{:.3f} mol%".format(*100 * shares(kelvin)))
    assert list(found.iloc[0][["eutectic_melting_c", "recipe_melting_c"]]) == pytest.approx(
        [kelvin - 273.15] * 2, abs=0.06
    )


def test_a_measurement_overrules_the_list_and_says_so():
    catalogue = E7.assign(melting_c=E7["melting_c"].mask(E7["name"] == "5CB", 60))
    rows = lcdesign.design_host(catalogue, k=4, measured=E7).set_index("name")
    assert rows[RANGE].iloc[0].tolist() == [-3.2, 59.9]
    assert rows["component_melting_c"]["5CB"] == 24
    assert rows["caution"]["5CB"].startswith("melting_c is 24 as measured, not 60 as listed")
    assert rows["caution"].str.contains("as listed").sum() == 1


def test_where_the_ideal_rule_fails_the_rows_say_so():
    assert lcdesign.mixture_eutectic(E7).set_index("name")["caution"].to_dict() == {
        "5CB": "may form mixed crystals with 7CB",
        "7CB": "may form mixed crystals with 5CB",
        "8OCB": "",
        "5CT": "",
    }
    mbba = E7[:1].assign(name="MBBA", smiles="CCCCc1ccc(N=Cc2ccc(OC)cc2)cc1")
    assert lcdesign.mixture_eutectic(pd.concat([E7[:1], mbba]))["caution"][1] == "may induce a smectic with 5CB"
