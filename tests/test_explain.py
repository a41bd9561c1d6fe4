"""Why a molecule gets its numbers, the user's own compounds, further targets, and looking compounds up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, DATA, cli

import lcdesign
from benchmarks.design import further_scores
from lcdesign import InputError
from lcdesign.learn.features import Features
from lcdesign.learn.gaussian_process import fit_gaussian_process, term
from lcdesign.molecules.standard import require_molecule
from lcdesign.reports.molecules.structures import laid_out
from lcdesign.screening.neighbours import Neighbour

TARGETS = ["p_lc", "melting_c", "clearing_c"]
BROMO = "CCCCCc1ccc(-c2ccc(-c3ccc(C#N)cc3)c(Br)c2)cc1"
DISC = "c1c(OCCCCC)c(OCCCCC)cc2c1c1cc(OCCCCC)c(OCCCCC)cc1c1cc(OCCCCC)c(OCCCCC)cc21"
FAMILY = "{}Oc1ccc(C(=O)Sc2ccc(C#Cc3ccc({})cc3)cc2)cc1"


@pytest.mark.parametrize("molecule", [CB5, BROMO, BENT8, DISC, "DIO", "CB7CB", "6OBA", "RM734", "cholesteryl benzoate"])
def test_parts_sum_to_the_prediction_and_agree_with_making_the_change(molecule):
    parts, whole = lcdesign.explain(molecule), lcdesign.screen(molecule).iloc[0]
    assert parts[TARGETS].sum().tolist() == pytest.approx(whole[TARGETS].tolist(), abs=1e-6)
    atoms = sorted(int(atom) for cell in parts["atoms"] for atom in cell.split())
    assert atoms == list(range(1, len(require_molecule(whole["canonical_smiles"]).labels) + 1))
    changes = whole[TARGETS].to_numpy(float) - lcdesign.screen(parts["smiles_if_replaced"][2:])[TARGETS].to_numpy(float)
    is_clear = np.abs(changes) > [0.003, 0.3, 0.3]
    assert is_clear.any() and (np.sign(changes) == np.sign(parts[TARGETS][2:])).to_numpy()[is_clear].all()


def test_the_parts_are_those_that_a_chemist_names():
    parts = lcdesign.explain(BROMO).set_index("kind")
    assert parts["smiles_if_replaced"]["lateral group"] == require_molecule("5CT").smiles
    assert parts["clearing_c"]["lateral group"] < -40 < 0 < parts["clearing_c"]["terminal group"]
    assert set(lcdesign.explain("DIO")["kind"]) >= {"core", "ring", "link", "chain", "lateral group"}
    for molecule in ("CCO", "CC(=O)Oc1ccccc1C(=O)O"):
        with pytest.raises(InputError, match="no prediction to explain"):
            lcdesign.explain(molecule)


def test_the_page_draws_the_parts_and_the_neighbours(tmp_path, open_page):
    own = tmp_path / "own.csv"
    own.write_text(f"name,smiles,phases\n<b>mine</b>,{'C' + BROMO},Cr 60 N 110 I\n")
    assert cli("explain", BROMO, "--measured", own, "-o", tmp_path / "e.png", "--report", tmp_path / "e.html").code == 0
    page = open_page(tmp_path / "e.html")
    assert page.locator(".panel img").count() == 3 and page.locator("figure img").count() == 6
    assert "<b>mine</b>" in page.locator("figcaption").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


@pytest.mark.parametrize(
    "other", ["N#Cc1ccc(-c2ccc(OCCCCCCCC)cc2)cc1", "CCCC1CCC(c2ccc(C#N)cc2)CC1", "N#Cc1ccc(OC(=O)c2ccc(C)cc2)cc1"]
)
@pytest.mark.parametrize("way", [1, -1])
def test_neighbours_are_drawn_the_same_way_round(other, way):
    first = laid_out(CB5)
    first.GetConformer().SetPositions(way * first.GetConformer().GetPositions())
    mol = laid_out(other, first)
    nitrogen = next(atom.GetIdx() for atom in mol.GetAtoms() if atom.GetSymbol() == "N")
    assert way * mol.GetConformer().GetAtomPosition(nitrogen).x > 2


def test_teaching_a_process_equals_fitting_it_to_all():
    rng = np.random.default_rng(0)
    rows, values = Features(rng.normal(size=(50, 3))), rng.normal(size=50)
    old, new, unseen = (rows.take(np.arange(*ends)) for ends in ((30,), (30, 40), (40, 50)))
    fitted = fit_gaussian_process(old, values[:30], [term(1.0, columns=np.arange(3))], 0.1, iterations=0)
    taught = fitted.taught(new, values[30:40])
    references = fitted.standardised(rows.take(np.arange(40)))
    covariance = fitted.kernel(references, references) + np.diag(taught.noise)
    weights = np.linalg.solve(covariance, (values[:40] - fitted.offset) / fitted.unit)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    exact = replace(fitted, references=references, noise=taught.noise, weights=weights, whitening=whitening)
    assert np.allclose(taught.predict_with_deviation(unseen), exact.predict_with_deviation(unseen), atol=1e-4)


def family(*members):
    return [FAMILY.format("C" * n, end) for n, end in members]


def test_own_compounds_move_their_family_and_leave_the_rest():
    made, asked = family((4, "F"), (8, "F"), (6, "Cl")), [*family((6, "F"), (4, "Cl")), BENT8]
    before = lcdesign.screen([*asked, *made], also="delta_eps")
    own = pd.DataFrame({"code": ["a", "b", "c"], "smiles": made, "Δε (20 °C)": before["delta_eps"][3:].to_numpy() + 8})
    own["Tiso"] = before["clearing_c"][3:].to_numpy() - 40
    after = lcdesign.screen([*asked, *made], measured=own, also="delta_eps")
    moved = (after[["clearing_c", "delta_eps"]] - before[["clearing_c", "delta_eps"]]).to_numpy()
    assert (moved[:2, 0] < -28).all() and (moved[:2, 1] > 4).all() and abs(moved[2, 0]) < 3
    assert np.allclose(moved[3:], [-40, 8], atol=0.06) and set(after["verdict"][3:]) == {"measured LC"}
    assert (
        after["clearing_c_hi"][0] - after["clearing_c"][0] < 0.6 * (before["clearing_c_hi"] - before["clearing_c"])[0]
    )
    assert {one.summary[-14:] for one in Neighbour.listed_in(after["neighbours"][0])} == {
        f"| {c} | your own" for c in "abc"
    }
    assert lcdesign.screen("b", measured=own)["canonical_smiles"][0] == after["canonical_smiles"][4]
    assert lcdesign.screen([*asked, *made], also="delta_eps").equals(before)  # the shipped model is as it was


def test_own_failures_and_phases_count():
    asked = family((6, "F"))
    before = lcdesign.screen(asked).iloc[0]
    failed, smectic = (
        lcdesign.screen(asked, measured=pd.DataFrame({"smiles": family((5, "F"), (7, "F")), "phases": text})).iloc[0]
        for text in ("Cr 190 I", "Cr 100 SmA 200 I")
    )
    assert failed["p_lc"] < 0.5 < before["p_lc"] and smectic["p_nematic"] < before["p_nematic"] - 0.2


def test_measured_limits_and_phase_boundaries_are_heeded():
    low, narrow = family((6, "F"), (8, "F"))
    own = pd.DataFrame(
        {"Cpd": ["x", "y"], "smiles": [low, narrow], "phases": ["Cr <-20 N 50 I", "Cr 30 SmA 88 N 90 I"]}
    )
    assert lcdesign.screen("x", measured=own)["melting_c_hi"][0] <= -20
    for goal, wanted in (("nematic at 50", [1, 0]), ("smectic 40-80", [0, 1]), ("nematic 0-40", [1, 0])):
        assert lcdesign.series(low, [6, 8], measured=own, goal=goal)["p_goal"].round().tolist() == wanted
    assert "y" not in set(lcdesign.search_data(range="nematic at 50", measured=own)["measured_name"])
    assert "y" in set(lcdesign.search_data(range="smectic at 50", measured=own)["measured_name"])


def test_a_cis_isomer_teaches_nothing_about_the_trans():
    own = pd.DataFrame({"smiles": ["CCCC[C@H]1CC[C@@H](c2ccc(Cl)cc2)CC1"], "melting_c": [-60], "lc": ["no"]})
    assert require_molecule(own["smiles"][0]).cis_atoms
    with_own, without = (lcdesign.screen("CCCCC1CCC(c2ccc(Cl)cc2)CC1", measured=one) for one in (own, None))
    assert with_own[TARGETS].equals(without[TARGETS])


def test_our_own_predictions_are_never_taken_for_measurements():
    with pytest.raises(InputError, match="measurements need"):
        lcdesign.screen(CB5, measured=lcdesign.screen(family((4, "F")), also="delta_eps,enthalpy_kj_mol"))


@pytest.mark.parametrize(
    "header", ["Δε", "∆ε (20 °C)", "delta eps at 25°C", "Dielectric anisotropy", "DE", "Δε (1 kHz, 20 °C)"]
)
def test_delta_eps_however_it_is_headed(header):
    assert lcdesign.check_data(pd.DataFrame({"smiles": [CB5], header: ["−4,5"]}))["delta_eps"][0] == -4.5
    assert (
        "may mean negative"
        in lcdesign.check_data(pd.DataFrame({"smiles": [CB5] * 2, header: ["(4.5)", 3]}))["reason"][0]
    )


def test_a_hundred_compounds_give_the_same_on_any_number_of_cores(tmp_path):
    own = pd.DataFrame({"smiles": family(*((n, "C" * m) for n in range(1, 11) for m in range(1, 11)))})
    own.assign(clearing_c=np.linspace(260, 200, 100)).to_csv(tmp_path / "own.csv", index=False)
    (tmp_path / "asked.smi").write_text(
        "\n".join(family(*((n, "O" + "C" * m) for n in range(1, 31) for m in range(1, 21))))
    )
    one, two = (
        cli("screen", tmp_path / "asked.smi", "--measured", tmp_path / "own.csv", "--format", "csv", "-j", j)
        for j in (1, 2)
    )
    assert one.out == two.out and one.table["neighbours"][0].count("your own") == 3


def test_further_targets_have_their_own_interval_and_domain():
    negative = "CCCC1CCC(C2CCC(c3ccc(OCC)c(F)c3F)CC2)CC1"
    rows = lcdesign.screen([CB5, negative, BENT8, "CCO"], also="Δε, enthalpy")
    assert rows["delta_eps_lo"][0] > 5 and rows["delta_eps_hi"][1] < 0 and np.isnan(rows["delta_eps"][3])
    assert rows["delta_eps_in_domain"].tolist() == [True, True, False, False] and rows["in_domain"][2]
    assert (rows["enthalpy_kj_mol_lo"][:3] > 0).all() and (rows["enthalpy_kj_mol_hi"] > 1.3 * rows["enthalpy_kj_mol"])[
        :3
    ].all()
    with pytest.raises(InputError, match="`also` takes"):
        lcdesign.screen(CB5, also="viscosity")


def test_dipoles_add_as_vectors():
    ends = ["C#N", "F", "CCC"]
    plain = lcdesign.descriptors([f"CCCc1ccc(-c2ccc({end})cc2)cc1" for end in ends], "dipoles", cache=False)
    assert plain["dipole_along"].is_monotonic_decreasing and plain["dipole_along"][2] == 0
    rings = ["c2cc(F)c(CCC)c(F)c2", "c2ccc(CCC)c(F)c2F", "c2cc(F)c(CCC)cc2F"]
    sides = lcdesign.descriptors([f"CCCc1ccc(-{ring})cc1" for ring in rings], "dipoles", cache=False)
    assert np.allclose(
        sides[["dipole_along", "dipole_across"]], 1.45 * np.array([[1, 0], [0, 3**0.5], [0, 0]]), atol=1e-6
    )


@pytest.fixture(scope="module")
def on_new_sources(filled_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LCDESIGN_CACHE", str(filled_cache))
        return further_scores("delta_eps", "sources", folds=1)


def test_delta_eps_beats_the_baseline_on_new_sources(on_new_sources):
    assert on_new_sources["RMSE"] < 6.0


@pytest.mark.parametrize(
    ("asked", "wanted", "unwanted"),
    [
        ({"name": "8cb"}, "8CB", "8OCB"),
        ({"name": "Cholesteryl BENZOATE"}, "cholesteryl benzoate", "8CB"),
        ({"phase": "SmA", "substructure": "cyano"}, "8CB", "CB7CB"),
        ({"phase": "twist-bend"}, "CB7CB", "8CB"),
        ({"range": "44-45"}, "PCH3", "8CB"),
        ({"range": "nematic, clearing < 50, melting > 40"}, "PCH3", "CB7CB"),
    ],
)
def test_search(asked, wanted, unwanted):
    found, smiles = lcdesign.search_data(**asked), lcdesign.screen([wanted, unwanted])["canonical_smiles"]
    assert smiles.isin(found["canonical_smiles"]).tolist() == [True, False] and all(found["measured_source"])


def test_search_finds_the_users_compounds_and_refuses_nonsense(tmp_path, open_page):
    own = DATA / "simulated-compounds.csv"
    assert set(lcdesign.search_data("your own", measured=own)["measured_source"].str[:8]) == {"your own"}
    assert "0 of" in cli("data", "search", "no such name").err
    assert cli("data", "search", "--phase", "Smektik").fails_with("unknown phase")
    assert cli("data", "search", "cholesteryl", "-o", tmp_path / "s.html").code == 0
    assert open_page(tmp_path / "s.html").evaluate("document.documentElement.scrollWidth") <= 1280
