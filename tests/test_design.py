"""Changes to a molecule, and libraries."""

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, DATA, cli
from rdkit import Chem

import lcdesign
from lcdesign import InputError
from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.goals import Goal
from lcdesign.design.libraries.catalogue import Catalogue
from lcdesign.molecules.standard import require_molecule
from lcdesign.molecules.substructures import Sieve

CORE = "c1ccc(-c2ccc({})cc2)cc1"
SHELF = pd.DataFrame(
    [
        ("6OBA", "CCCCCCOc1ccc(C(=O)O)cc1"),
        ("chloride", "CCCC1CCC(C(=O)Cl)CC1"),
        ("cyanophenol", "N#Cc1ccc(O)cc1"),
        ("resorcinol", "Oc1cccc(O)c1"),
        ("anisaldehyde", "COc1ccc(C=O)cc1"),
        ("butylaniline", "CCCCc1ccc(N)cc1.Cl"),
        ("boronic", "CCCCCc1ccc(B(O)O)cc1"),
        ("pinacol ester", "CCOc1ccc(B2OC(C)(C)C(C)(C)O2)cc1"),
        ("bromide", "N#Cc1ccc(Br)cc1"),
        ("iodide", "Brc1ccc(I)cc1"),
        ("hydroxy acid", "OC(=O)c1ccc(O)cc1"),
    ],
    columns=["name", "smiles"],
)


def members(library):
    return [Chem.CanonSmiles(one.smiles) for one in library.members(range(library.size))]


def test_modify_tries_each_distinct_change_once(tmp_path, open_page):
    rows = lcdesign.design_modify(CB5, by="clearing_c")
    assert (rows["kind"] == "lateral").sum() == 4 * 7 and rows["canonical_smiles"].is_unique
    assert rows["delta_clearing_c"][1:][rows["verdict"] == "likely"].is_monotonic_decreasing
    assert rows.loc[rows["change"].str.startswith("add Br"), "delta_p_lc"].max() < -0.3
    terphenyl = lcdesign.design_modify("CCCCC" + CORE.format("-c3ccc(C#N)cc3"))
    fluoro, bromo = (terphenyl[terphenyl["change"].str.startswith(f"add {x}")]["delta_clearing_c"] for x in ("F", "Br"))
    assert bromo.max() < fluoro.min() and fluoro.max() < 0
    bent = lcdesign.design_modify(BENT8)
    assert Chem.CanonSmiles(BENT8.replace("N=C", "N=N").replace("C=N", "N=N")) in set(bent["canonical_smiles"])
    assert Chem.CanonSmiles(BENT8.replace("C(=O)O", "OC(=O)", 1)) in set(bent["canonical_smiles"])
    assert cli("design", "modify", CB5, "--top", 4, "-o", tmp_path / "m.html").code == 0
    assert open_page(tmp_path / "m.html").locator("tbody img").count() == 5


def test_a_library_is_complete_and_has_no_duplicates():
    blocks = pd.DataFrame(
        [
            ("ring", "*c1ccc(*)cc1"),
            ("ring", "*c1cnc(*)nc1"),
            ("ring", "c1(*)ncc(*)cn1"),
            ("link", "**"),
            ("link", "*C(=O)O*"),
            ("chain", "*O[C@H](C)CC"),
            ("chain", "*C#N"),
            ("core", "*c1cccc(*)c1"),
        ],
        columns=["kind", "smiles"],
    )
    library = lcdesign.build_library(blocks, "both")
    made = {Chem.CanonSmiles(smiles) for smiles, *_ in library.members(range(library.size))}
    # Six arms about a bond or an ester; eighteen about a ring; 162 on both sides of the core.
    assert len(made) == library.size == (21 + 36) + (171 + 324) + 162
    assert Chem.CanonSmiles("CC[C@@H](C)Oc1ccc(cc1)-c1ccc(cc1)O[C@H](C)CC") in made


def test_the_short_list_is_ranked_and_diverse():
    rows = lcdesign.design_library("liquid crystal from below 60 °C to above 120 °C", sample=1500, top=6)
    assert len(rows) == 6 and rows["p_goal"].is_monotonic_decreasing and rows["in_domain"].all()
    assert (rows["p_goal"] <= rows["p_lc"]).all() and rows["melting_c"][0] < 70 and rows["clearing_c"][0] > 120
    assert [parse_goal(goal) for goal in ("-20-80", "above 150", "60 – 120 °C")] == [
        Goal.over_range(-20, 80),
        Goal.over_range(None, 150),
        Goal.over_range(60, 120),
    ]
    with pytest.raises(InputError, match=r"row 1: '\*CC' is no ring.*like"):
        lcdesign.design_library(blocks=pd.DataFrame({"kind": ["ring"], "smiles": ["*CC"]}))


@pytest.mark.parametrize("rod_rings", [[], [2, 3], "2-3"])
def test_bent_cores_alone_need_no_word_on_rods(rod_rings):
    assert lcdesign.build_library(None, ["bent-core"], rod_rings).size == lcdesign.build_library(shapes="bent").size


@pytest.mark.parametrize("by", [None, "melting_c", "clearing_c", "range_c"])
@pytest.mark.parametrize("parent", [CB5, "MBBA", "CCCCOc1ccc(C(=O)Oc2ccc(C#N)cc2)cc1", BENT8])
def test_a_change_that_destroys_the_mesophase_is_never_first(parent, by):
    rows = lcdesign.design_modify(parent, by=by)[1:]
    assert rows["p_lc"].iloc[0] >= 0.5 or rows["verdict"].iloc[0] == "measured LC"
    assert rows["verdict"].isin(["unlikely", "measured not LC"]).is_monotonic_increasing


def test_where_no_change_helps_none_is_listed():
    rows = lcdesign.design_modify("CC(C)(C)c1ccccc1C(C)(C)C")
    assert len(rows) == 1 and "None of the" in rows.attrs["notes"][0]


@pytest.mark.parametrize(
    ("parent", "wanted"),
    [
        (CB5, "PCH5"),
        (CB5, "5CT"),
        ("CB7CB", "CB8CB"),
        ("CB7CB", "CBO5OCB"),
        (CB5, "CCCCCc1cnc(-c2ccc(C#N)cc2)nc1"),
        (CB5, "CCCCCc1ccc(C#Cc2ccc(C#N)cc2)cc1"),
        ("CCCCCc1ccc(C(=O)Oc2ccc(C#N)cc2)cc1", CB5),
        ("CCCCCc1ccc(-c2ccc(C#N)c(F)c2)cc1", CB5),
        ("CCCc1ccc(-c2ccc(CCC)cc2)cc1", "CCCC1CCC(C2CCC(CCC)CC2)CC1"),
        (BENT8, BENT8.replace("Oc3cccc(", "Oc3ccc6ccc(").replace(")cc4)c3)", ")cc4)cc6c3)")),
        (BENT8, BENT8.replace(")cc4)c3)", ")cc4)n3)")),
    ],
)
def test_rings_links_and_centres_are_changed(parent, wanted):
    assert require_molecule(wanted).smiles in set(lcdesign.design_modify(parent)["canonical_smiles"])


def test_a_goal_ranks_the_changes(tmp_path, open_page):
    polar, negative = (lcdesign.design_modify("PCH5", goal=f"delta_eps {sign}", top=1) for sign in ("> 25", "< 0"))
    assert polar["delta_eps"][1] > 22 and negative["delta_eps"][1] < 2
    options = ("--goal", "nematic, delta_eps > 8", "--also", "enthalpy_kj_mol", "--top", 5)
    assert cli("design", "modify", BENT8, *options, "--report", tmp_path / "m.html").code == 0
    page = open_page(tmp_path / "m.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert not any("_" in text for text in page.locator("th").all_inner_texts())
    assert page.locator(".drawn:visible").count() == 6
    assert page.evaluate("getComputedStyle(document.querySelector('.drawn')).backgroundImage").startswith('url("data:')


@pytest.mark.parametrize("options", [{"shapes": "rod", "rod_rings": "2"}, {"shapes": "bent-core"}, {"shapes": "dimer"}])
def test_our_blocks_make_each_molecule_once_and_of_its_shape(options):
    made = members(lcdesign.build_library(**options))
    assert len(set(made)) == len(made) > 500
    assert set(lcdesign.screen(made[::40])["family"]) == {options["shapes"]}


def test_our_blocks_go_together_as_in_real_compounds():
    rods = lcdesign.build_library(shapes="rod")
    some = rods.members(np.random.default_rng(0).choice(rods.size, 3000, replace=False).tolist())
    odd = Chem.MolFromSmarts("[$([CH1]1(F)CCCCC1),$([CX4;R]N=*),$([CX4;R][CH]=N),$([CH](O)(O)O)]")
    assert len({Chem.CanonSmiles(one.smiles) for one in some}) == 3000
    assert not any(Chem.MolFromSmiles(one.smiles).HasSubstructMatch(odd) for one in some)
    made = {*members(lcdesign.build_library(None, "rod", "2")), *members(lcdesign.build_library(shapes="dimer"))}
    assert {require_molecule(code).smiles for code in ("5CB", "PCH3", "8OCB", "MBBA", "CB7CB", "CB6OCB")} <= made


def test_the_shipped_blocks_are_those_of_the_data(public_data, tmp_path):
    lcdesign.refit(["blocks"], tmp_path)
    assert Catalogue.load(tmp_path / "blocks.lcd") == Catalogue.load("blocks")


def test_a_shelf_makes_its_products_and_no_others():
    benzoate, carboxylate = "CCCCCCOc8ccc(cc8)C(=O)O", "CCCC8CCC(CC8)C(=O)O"
    wanted = ["MBBA", "5CB", "2OCB", "CCCCC" + CORE.format("Br"), "CCO" + CORE.format("Br")]
    wanted += [acid + "c1ccc(C#N)cc1" for acid in (benzoate, carboxylate)]
    wanted += [benzoate + "c1cccc(c1)OC(=O)c1ccc(OCCCCCC)cc1", carboxylate + "c1cccc(c1)OC(=O)C1CCC(CCC)CC1"]
    assert sorted(members(lcdesign.build_library(shelf=SHELF))) == sorted(require_molecule(s).smiles for s in wanted)
    rows = lcdesign.design_library("nematic", shelf=SHELF).set_index("made_from")
    assert rows["novelty"]["boronic + bromide (Suzuki coupling)"] == "known"
    assert rows["novelty"]["2 × chloride + resorcinol (esterification)"] == "new"
    assert any("'hydroxy acid'" in note for note in rows.attrs["notes"])
    with pytest.raises(InputError, match="nothing on the shelf reacts"):
        lcdesign.build_library(shelf=SHELF[:2])


def test_a_shelf_also_couples_alkynes_and_alkylates_phenols():
    shelf = [
        "C#Cc1ccc(CCC)cc1",
        "Fc1ccc(I)cc1",
        "N#Cc1ccc(-c2ccc(O)cc2)cc1",
        "BrCCCCCBr",
        "CCCCCC[C@H](C)O",
        "OC(=O)c1ccccc1",
    ]
    wanted = [
        "CCCc1ccc(C#Cc2ccc(F)cc2)cc1",
        "CBO5OCB",
        "CCCCCC[C@H](C)OC(=O)c1ccccc1",
        "O=C(c3ccccc3)O" + CORE.format("C#N"),
    ]
    assert sorted(members(lcdesign.build_library(shelf=shelf))) == sorted(require_molecule(s).smiles for s in wanted)
    rows = lcdesign.design_library("cholesteric", shelf=shelf)
    assert rows["misses"].str.contains("chiral").sum() == 3


def test_substructures_and_the_cap_on_chains_are_obeyed():
    rows = lcdesign.design_library("nematic", sample=2500, require="tolane", forbid=["COO,F"], max_chain=4, top=10)
    assert len(rows) == 10
    for smiles in rows["canonical_smiles"]:
        mol = Chem.MolFromSmiles(smiles)
        has = [mol.HasSubstructMatch(Chem.MolFromSmarts(s)) for s in ("cC#Cc", "F", "C(=O)O", "[C;!R]" * 5)]
        assert has == [True, False, False, False]
    with pytest.raises(InputError, match="none of"):
        lcdesign.design_library(sample=50, require="[Si]")
    with pytest.raises(InputError, match="cannot read the substructure"):
        lcdesign.design_library(sample=50, forbid="estre")


@pytest.mark.parametrize("text", ["C1=CC=CC=C1C#N", "c1ccccc1C#N", "Cyano", "CN", "[$(C#N),F]", "nitrile,biphenyl"])
def test_substructures_however_written(text):
    sieve = Sieve.of(text, None, None)
    assert sieve.passes(Chem.MolFromSmiles(CB5)) and not sieve.passes(require_molecule("MBBA").mol)


def test_the_phase_in_a_goal_changes_the_list():
    smectic, nematic = (lcdesign.design_library(f"{p} 60-100", sample=1500, top=8) for p in ("SmC", "nematic"))
    assert smectic["p_smectic"].min() > 0.5 > nematic["p_smectic"].median() and nematic["p_nematic"].min() > 0.5
    assert any("is read as any smectic" in note for note in smectic.attrs["notes"])


def test_a_search_for_low_melting_finds_it_or_says_so():
    rows = lcdesign.design_library("melting < 10", shapes="rod", rod_rings=2, sample=1500, top=5)
    assert ((rows["melting_c"] > 10) == rows["misses"].str.contains("melting")).all()
    assert (rows["p_goal"][0] < 0.5) == any("is likely to meet" in note for note in rows.attrs["notes"])
    hopeless = lcdesign.design_library("melting < 10", shapes="bent-core", sample=200, top=5)
    assert any(note.startswith("No molecule on the list is likely") for note in hopeless.attrs["notes"])


@pytest.mark.xfail(strict=True, reason="the model seldom predicts a mesogen that melts below room temperature")
def test_a_search_for_low_melting_comes_within_ten_degrees():
    rows = lcdesign.design_library("melting < 10", shapes="rod", rod_rings=2, sample=1500, top=5)
    assert rows["melting_c"].max() < 20


def test_a_trained_target_can_be_a_goal(tmp_path):
    known = pd.read_csv(DATA / "simulated-compounds.csv")
    known["Δn (589)"] = known["smiles"].str.count("c") / 60
    lcdesign.train(known, "Δn (589)", tmp_path / "dn.lcd", method="cart", pool="mesogen2d")
    rows = lcdesign.design_modify(CB5, goal="nematic, Δn (589) > 0.25", also=tmp_path / "dn.lcd", top=1)
    assert rows["Δn (589)"][1] > 0.25 and rows["p_goal"][1] > rows["p_goal"][0]
    with pytest.raises(InputError, match="needs a model that predicts melting_c"):
        lcdesign.design_modify(CB5, goal="melting < 20", model=tmp_path / "dn.lcd")


PYRIMIDINE = "C{n}Oc1ccc(-c2ncc(CCCCCCC)cn2)c(F)c1"
INVENTED = pd.DataFrame(
    {
        "n": [4, 6, 8, 10],
        "phases": ["Cr 71 N 82 I", "Cr 55 SmA 60 N 84 I", "Cr 48 SmC 62 SmA 80 N 86 I", "Cr 50 SmA 88 N 89 I"],
    }
)


def test_measured_members_tell_where_their_neighbours_are_smectic():
    table = lcdesign.series(PYRIMIDINE, "3-11", measured=INVENTED, goal="nematic 72-80", pick=1).set_index("n")
    assert table["pick"][7] == 1 and table["p_goal"][7] > 2 * table["p_goal"][[9, 11]].max()


@pytest.mark.parametrize(
    ("goal", "chances"),
    [
        ("SmC", [0, 1, 0]),
        ("SmC 55-75", [0, 0, 0]),
        ("no SmC", [1, 0, 1]),
        pytest.param(
            "SmA, no SmC",
            [1, 0, 1],
            marks=pytest.mark.xfail(strict=True, reason="a goal cannot be for and against one kind"),
        ),
    ],
)
def test_own_sequences_tell_smectics_apart(goal, chances):
    table = lcdesign.series(PYRIMIDINE, "6-10:2", measured=INVENTED, goal=goal)
    assert list(table["p_goal"]) == chances


@pytest.mark.parametrize("words", ["none", "no LC", "Not liquid crystalline"])
def test_words_in_place_of_a_clearing_point(words):
    smiles = [PYRIMIDINE.replace("C{n}", "C" * n) for n in (3, 4, 5)]
    own = pd.DataFrame({"smiles": smiles, "mp": [70, 71, 60], "clearing": [words, "82", ""]})
    found = lcdesign.screen(smiles, measured=own)
    assert list(found["verdict"][:2]) == ["measured not LC", "measured LC"] and found["clearing_c_hi"][0] <= 70


def test_a_salt_on_the_shelf_reacts_as_its_base():
    found = lcdesign.design_library("nematic", shelf=["CCCCc1ccc([NH3+])cc1.[Cl-]", "COc1ccc(C=O)cc1"])
    assert list(found["canonical_smiles"]) == ["CCCCc1ccc(N=Cc2ccc(OC)cc2)cc1"]
