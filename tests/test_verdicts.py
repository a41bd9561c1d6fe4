"""The verdict and the phases: what a row states, whose word wins, and what users' own models give."""

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, DATA, cli

import lcdesign
from lcdesign.learn.validation import linked_groups
from lcdesign.measurements.public import load_database
from lcdesign.phases import KINDS, NamedPhases, parse_sequence
from lcdesign.screening.model import MoleculeModel

ONE = lcdesign.Workers(1)
OCB = "C{n}Oc1ccc(-c2ccc(C#N)cc2)cc1"
ESTER = "C{n}Oc1ccc(C(=O)Oc2ccc(-c3ccc(OCC)cc3)cc2F)cc1"


@pytest.mark.parametrize(
    ("sequence", "kinds"),
    [
        ("Cr 20 N 35 I", "100000"),
        ("Cr 20 SmC* 50 TGBA 55 N* 60 BPI 61 I", "110000"),
        ("Cr 102 NTB 103 N 116 I", "100010"),
        ("Cr 139 (NF 133) N 188 I", "100001"),
        ("Cr 100 Nx 105 N 116 I", "1000??"),
        ("Cr 100 SmCP 150 I", "010100"),
        ("Cr 100 B2 150 I", "0?0100"),
        ("Cr 70 Colh 100 I", "001000"),
        ("Cr 50 X 60 N 70 I", "1?????"),
        ("N 35 I", "1?????"),
        ("Cr 200 SmA 250 dec", "?1????"),
        ("Cr 80 I", "??????"),
    ],
)
def test_a_sequence_rules_out_only_what_it_could_have_shown(sequence, kinds):
    found = NamedPhases.of_sequence(parse_sequence(sequence)).kinds()
    assert "".join("?" if np.isnan(value) else str(int(value)) for value in found) == kinds


def test_papers_that_share_a_series_are_held_out_together():
    groups = linked_groups(["a", "b", "b", "c", "d", "d"], [("p",), ("p",), ("q",), ("q",), (), ()])
    assert len(set(groups[:4])) == len(set(groups[4:])) == 1 and groups[0] != groups[4]


@pytest.mark.parametrize(
    ("smiles", "phases"),
    [
        (CB5, "nematic"),
        ("12CB", "smectic"),
        ("N#Cc1ccc(-c2ccc(CCCCCCCCCc3ccc(-c4ccc(C#N)c(F)c4)cc3)cc2)cc1", "twist-bend nematic"),
        ("COc1ccc(C(=O)Oc2ccc(C(=O)Oc3ccc([N+](=O)[O-])c(F)c3)cc2)c(OCCCF)c1", "ferroelectric nematic"),
        ("CCCCCCCCCOc1cc2c3cc(OCCCCCCCCC)c(OCCCCCCCCC)cc3c3cc(OCCCCCCCCC)c(OCCCCCCCCC)cc3c2cc1OCCCCCCCCC", "columnar"),
        (BENT8, "banana"),
    ],
)
def test_textbook_molecules_get_their_phase(smiles, phases):
    row = lcdesign.screen(smiles).iloc[0]
    # The dimer's and the disc's verdicts have a test of their own.
    allowed = ("likely", "measured LC", *(["unsure"] if row["family"] in ("dimer", "disc") else []))
    assert row["verdict"] in allowed and phases in row["phases"].split(", ")
    assert ("nematic" in phases) == (row["p_nematic"] > 0.5)
    assert row["p_nematic"] >= max(row["p_twist_bend"], row["p_ferroelectric_nematic"])


def test_what_the_rules_cannot_see_is_unsure():
    ionic, siloxane = "CCCCCCCCCCCCCCCCn1cc[n+](C)c1.[Br-]", "C[Si](C)(C)O[Si](C)(C)CCCCCCOc1ccc(-c2ccc(C#N)cc2)cc1"
    assert list(lcdesign.screen([ionic, siloxane, "CCO"])["verdict"]) == ["unsure", "unsure", "unlikely"]


def test_a_three_ring_bent_core_is_out_of_the_domain():
    row = lcdesign.screen("CCCCCCCCOc1ccc(C(=O)Oc2cccc(OC(=O)c3ccc(OCCCCCCCC)cc3)c2)cc1").iloc[0]
    assert (row["family"], row["in_domain"], row["lc"]) == ("short bent-core", False, False)


def test_no_training_molecule_gets_the_opposite_verdict_even_without_the_data(public_data):
    compounds, model = load_database().compounds, MoleculeModel.load("default")
    rows = np.flatnonzero(compounds.values["lc"] >= 0)
    verdicts = model.predict(model.featuriser.describe([compounds.molecules[row] for row in rows])).verdicts
    truth = compounds.values["lc"].to_numpy()[rows]
    assert set(verdicts[truth == 1]) == {"likely", "unsure"} and set(verdicts[truth == 0]) == {"unlikely", "unsure"}


def test_the_terminal_shows_the_verdict_in_place_of_yes_and_no():
    header, _, row, note = cli("screen", "CB7CB").out.splitlines()
    assert "verdict" in header and " lc " not in header and "measured LC" in row and "CB7CB" in note


@pytest.fixture(scope="module")
def own_model():
    """Simulated, and with a real mesogen that this laboratory says is none."""
    table = pd.concat(
        [pd.read_csv(DATA / "simulated-compounds.csv"), pd.DataFrame({"smiles": ["8CB"], "phases": ["Cr 21 I"]})]
    )
    return lcdesign.train(table, "phases", workers=ONE)


def test_own_sequences_give_the_phases_and_win_over_the_literature(own_model):
    known = pd.read_csv(DATA / "simulated-compounds.csv")
    rows = lcdesign.screen([*known["smiles"], "8CB", "CB7CB"], own_model)
    assert {f"p_{kind}" for kind in KINDS} <= set(rows) and list(rows["verdict"][-2:]) == [
        "measured not LC",
        "measured LC",
    ]
    is_smectic = known["phases"].str.contains("Sm")
    assert list(rows["phases"][:-2].str.contains("smectic")) == list(is_smectic) and rows["phases"].iloc[-2] == ""


def test_own_measurements_are_shown_in_place_of_the_ones_they_contradict(own_model):
    row = lcdesign.screen("8CB", own_model).iloc[0]
    shown = (row["measured_lc"], row["measured_melting_c"], row["measured_phases"], row["measured_source"])
    assert shown == (False, 21, "", "your own")


def test_a_source_fills_gaps_in_own_measurements_only_if_it_agrees(public_data):
    measured = pd.DataFrame({"n": [7, 8], "melting_c": [31, 35], "lc": ["yes", "no"]})
    agreeing, contradicting = lcdesign.series(CB5, [7, 8], measured=measured).itertuples()
    assert agreeing.measured_melting_c == 31 and agreeing.measured_clearing_c == pytest.approx(43, abs=1)
    assert agreeing.measured_source.startswith("your own; ") and contradicting.measured_source == "your own"
    assert np.isnan(contradicting.measured_clearing_c)


def test_a_cis_isomer_does_not_borrow_the_trans_one_s_record(public_data):
    cis, trans = lcdesign.screen(["CCCCC[C@H]1CC[C@@H](c2ccc(C#N)cc2)CC1", "PCH5"]).itertuples()
    assert (cis.verdict, trans.verdict, trans.measured_phases) == ("unsure", "measured LC", "N")


def test_the_textbook_s_epimers_do_not_count_against_the_natural_sterols():
    ester = "{}C(=O)OC1CCC2(C)C(=CCC3C2CCC2(C)C(C(C)CCCC(C)C)CCC32)C1"
    assert lcdesign.screen([ester.format(acid) for acid in ("c1ccccc1", "C" * 8, "C" * 13)])["lc"].all()


def test_a_few_series_cannot_vouch_for_dropping_anything(own_model):
    assert "unlikely" not in set(lcdesign.series(OCB.replace("cc1", "cc1C"), "1-8", model=own_model)["verdict"])


def test_series_says_where_each_phase_comes_and_goes():
    rows = lcdesign.series(OCB, "3-16")
    assert rows["p_smectic"].iloc[0] < 0.3 < 0.7 < rows["p_smectic"].iloc[-1] and rows["p_nematic"].iloc[-1] < 0.5
    assert any(line.startswith("Expected phases: nematic for n = 3–") for line in rows.attrs["statements"][OCB])


def test_measured_members_win_and_sway_their_homologues():
    before = lcdesign.series(ESTER, "3-6")
    measured = pd.DataFrame({"n": [4, 6], "phases": ["Cr 80 SmA 120 N 200 I", "Cr 90 I"]})
    after = lcdesign.series(ESTER, "3-6", measured=measured)
    assert (
        list(after["verdict"][1::2]) == ["measured LC", "measured not LC"] and after["phases"][1] == "nematic, smectic"
    )
    assert 1 - after["p_smectic"][2] < (1 - before["p_smectic"][2]) / 2 and after["measured_source"][1] == "your own"
    assert lcdesign.series(OCB, [8], measured=pd.DataFrame({"n": [8], "lc": ["no"]}))["verdict"][0] == "measured not LC"


def test_our_own_output_is_read_back_without_its_predicted_phases(tmp_path):
    assert cli("screen", DATA / "simulated-compounds.csv", "-o", tmp_path / "o.csv").code == 0
    again, first = (lcdesign.series(path, "3-5") for path in (tmp_path / "o.csv", DATA / "simulated-compounds.csv"))
    assert list(again["measured_phases"]) == list(first["measured_phases"])
    assert cli("train", tmp_path / "o.csv", "--target", "phases").fails_with("yours are in input_phases")


def test_an_unlikely_member_is_never_the_one_to_make(public_data):
    rows = lcdesign.series(CB5, "1-6")
    assert rows["verdict"][0] == "unlikely" and "Make" not in str(rows.attrs["statements"])


@pytest.mark.xfail(strict=True, reason="p_lc hardly ranks dimers or discs, and leaves these unsure")
@pytest.mark.parametrize(
    "smiles",
    [
        "N#Cc1ccc(-c2ccc(CCCCCCCCCc3ccc(-c4ccc(C#N)c(F)c4)cc3)cc2)cc1",
        "CCCCCCCCCOc1cc2c3cc(OCCCCCCCCC)c(OCCCCCCCCC)cc3c3cc(OCCCCCCCCC)c(OCCCCCCCCC)cc3c2cc1OCCCCCCCCC",
    ],
)
def test_a_textbook_dimer_or_disc_is_likely(smiles):
    assert lcdesign.screen(smiles)["verdict"][0] in ("likely", "measured LC")


@pytest.mark.xfail(strict=True, reason="it rises from 0.71 to 0.88")
def test_a_measured_smectic_adds_a_fifth_to_the_next_member_s_chance():
    measured = pd.DataFrame({"n": [4, 6], "phases": ["Cr 80 SmA 120 N 200 I", "Cr 90 I"]})
    before, after = (lcdesign.series(ESTER, "3-6", measured=own)["p_smectic"][2] for own in (None, measured))
    assert after > before + 0.2


def test_each_known_weakness_is_flagged_in_its_own_row(public_data):
    flagged = {
        "N#Cc1ccc(-c2ccc(OCCCCCCCOc3ccc(-c4ccc(C#N)c(F)c4)cc3)cc2)cc1": "weak for dimers",
        "CCOc1ccc(-c2nnc(-c3ccc(OCC)cc3)o2)cc1": "one in nine",
        "CC[C@H](C)[C@H](Cl)C(=O)Oc1ccc(-c2ccc(OCCCCCCC)cc2)cc1": "diastereomers",
        "9OCB": "clearing_c: the record does not fit its relatives",
    }
    rows = lcdesign.screen([*flagged, "5CB", "8OCB"])
    assert [words in text for words, text in zip(flagged.values(), rows["caveats"])] == [True] * 4, rows["caveats"]
    assert rows["caveats"].tolist()[4:] == ["", ""]
