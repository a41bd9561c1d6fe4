from collections import Counter
from contextlib import suppress
from functools import reduce
from operator import and_

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, DATA, INPUTS, cli
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

import lcdesign
from benchmarks.database import database_table, given_by
from lcdesign import InputError
from lcdesign.molecules.homologues import find_chains
from lcdesign.molecules.standard import require_molecule
from lcdesign.molecules.templates import Template, parse_range
from lcdesign.screening.series import trends
from lcdesign.screening.series.choosing import member_identities

CORE = "c1ccc(-c2ccc({})cc2)cc1"


@pytest.mark.parametrize(
    ("member", "vary", "n", "wanted"),
    [
        (CB5, "both", 2, "CC" + CORE.format("C#N")),
        ("CO" + CORE.format("C(=O)OCCCCC"), "both", 3, "CCCO" + CORE.format("C(=O)OCCC")),
        ("CCCCCCO" + CORE.format("CCC"), "first", 2, "CCO" + CORE.format("CCC")),
        ("CCCCCC(=O)O" + CORE.format("F"), "both", 2, "CCC(=O)O" + CORE.format("F")),
        ("CCCCCC[C@H](C)O" + CORE.format("C#N"), "both", 5, "CCC[C@H](C)O" + CORE.format("C#N")),
        ("BrCCCCO" + CORE.format("C#N"), "both", 6, "BrCCCCCCO" + CORE.format("C#N")),
        (
            "CO" + CORE.format("OCCCO" + CORE.format("C#N").replace("1", "3").replace("2", "4")),
            "spacer",
            2,
            "COc1ccc(cc1)-c1ccc(cc1)OCCOc1ccc(cc1)-c1ccc(C#N)cc1",
        ),
        (r"CC/C=C\CCCCO" + CORE.format("C#N"), "both", 6, r"CC/C=C\CCO" + CORE.format("C#N")),
    ],
)
def test_chains_keep_their_links_and_stereo(member, vary, n, wanted):
    assert list(lcdesign.series(member, n, vary=vary)["canonical_smiles"]) == [Chem.CanonSmiles(wanted)]


@pytest.mark.parametrize(
    ("chain", "n"),
    [
        ("CCCCCCCCO", 8),
        ("CCCCCC[C@H](C)O", 8),
        ("CCCCCCC(CC)OC(=O)", 9),
        ("CCCCCCCC(=O)O", 7),
        ("CCCCCCCOC(=O)", 7),
        ("CCCCOC(=O)O", 4),
        ("CCC(C)CO", 4),
        ("CCCCC(CC)CO", 6),
        ("CC(C)CCCC(C)CCO", 8),
        ("CC(C)CCO", 4),
        ("C=CCCCCCCCCCO", 11),
        ("C/C=C/", 3),
        (r"CC/C=C\CCO", 6),
        ("CCCC#C", 5),
        ("C#CCCCO", 5),
        ("BrCCCCCCO", 6),
        ("FCCCCO", 4),
        ("OCCCCCCO", 6),
        ("N#CCCCO", 3),
        ("CCCCCC[C@H](F)CO", 8),
        ("CCCCC[C@H](Cl)C(=O)O", 6),
        ("FC(F)(F)C(F)(F)CCCCO", 4),
        ("C=CC(=O)OCCCCCCO", 6),
        ("CCCCS", 4),
    ],
)
def test_n_counts_the_carbons_along_the_chain(chain, n):
    molecule = require_molecule(chain + CORE.format("C#N"))
    assert require_molecule(find_chains(molecule).template().member(n)[0]).smiles == molecule.smiles


STEROL = "[C@H]8CC[C@@]7(C)C(=CC[C@H]6[C@@H]9CC[C@H]([C@H](C)CCCC(C)C)[C@@]9(C)CC[C@@H]67)C8"


@pytest.mark.parametrize(
    "pattern",
    [
        "{}C(=O)O" + STEROL,
        "{}OC(=O)O" + STEROL,
        "N#Cc1ccc(cc1)-c1ccc(cc1)O{}C(=O)O" + STEROL,
        "O(" + STEROL + ")C(=O){}C(=O)O" + STEROL,
        "{}O" + CORE.format("C(=O)O[C@H](C)CCCCCC"),
        "{}O" + CORE.format("C(=O)OCC(C)CC"),
        "N#Cc1ccc(cc1)-c1ccc(cc1)O{}O" + CORE.format("C(=O)OC[C@H](C)CC"),
        "N#Cc1ccc(cc1)-c1ccc(cc1){}" + CORE.format("C#N"),
    ],
)
def test_sterols_and_chiral_tails_stay_as_they_are(pattern):
    member, wanted = pattern.format("C" * 5), [require_molecule(pattern.format("C" * n)).smiles for n in (2, 9)]
    for source in (member, pd.DataFrame({"smiles": [member, pattern.format("C" * 4)]})):
        assert list(lcdesign.series(source, "2,9")["canonical_smiles"]) == wanted


def test_a_sterols_own_chain_is_varied_only_by_letter():
    with pytest.raises(InputError, match=r"sterol's own.*<A>"):
        lcdesign.series("Cl" + STEROL)
    chains = find_chains(require_molecule("Cl" + STEROL))
    letter = "ABCDEFG"[[run.length for run in chains.runs].index(3)]
    assert lcdesign.series("Cl" + STEROL, "5-7", vary=letter)["canonical_smiles"].nunique() == 3


@pytest.mark.parametrize("options", [{}, {"m": "2-3"}, {"vary": "first"}, {"vary": "second"}, {"vary": "B"}])
def test_a_file_is_varied_as_its_smiles_would_be(options):
    path = INPUTS / "structures" / "one-row.csv"
    from_file, from_smiles = (lcdesign.series(one, "3-5", **options) for one in (path, pd.read_csv(path)["smiles"][0]))
    assert from_file[from_smiles.columns].equals(from_smiles)


def test_homologues_in_a_file_share_one_grid():
    members = pd.DataFrame({"smiles": [f"{'C' * n}O" + CORE.format("CCCC") for n in (1, 4, 9)]})
    assert len(lcdesign.series(members, "3-5", "2-3")) == 6
    assert "keeps the other chains" in lcdesign.series.result(members, 3).notes[1]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (INPUTS / "structures" / "one-row.csv", {"vary": "spacer"}),
        (INPUTS / "structures" / "one-row.csv", {"vary": "first", "m": 3}),
        ("C{n}O" + CORE.format("CC"), {"m": 3}),
        ("C{n}O" + CORE.format("CC"), {"vary": "second"}),
    ],
)
def test_an_option_that_cannot_act_is_refused(source, options):
    with pytest.raises(InputError, match=r"no spacer|`m`"):
        lcdesign.series(source, 3, **options)


def test_a_chiral_series_keeps_its_hand():
    for smiles in lcdesign.series("CC[C@H](C)CO" + CORE.format("C#N"), "1-8")["canonical_smiles"]:
        mol = Chem.MolFromSmiles(smiles)
        rdCIPLabeler.AssignCIPLabels(mol)
        assert [atom.GetProp("_CIPCode") for atom in mol.GetAtoms() if atom.HasProp("_CIPCode")] == ["S"]


def test_free_chains_templates_and_varied_atoms():
    assert len(lcdesign.series(BENT8, "4-6", "7,8")) == 6
    assert list(lcdesign.series("C{n}O" + CORE.format("C#N"), 3).iloc[0][["smiles", "varied_atoms"]]) == [
        "CCCO" + CORE.format("C#N"),
        "1 2 3",
    ]
    assert Template("C{OCC:n}O{m-1}").member(2, 3) == ("COCCOCCOCC", [1, 2, 3, 4, 5, 6, 8, 9])


@given(st.sets(st.integers(1, 100), min_size=1), st.integers(1, 50), st.integers(0, 50), st.integers(1, 5))
def test_ranges(values, start, extra, step):
    assert parse_range(", ".join(map(str, values))) == sorted(values)
    assert parse_range(f"{start}-{start + extra}:{step}") == list(range(start, start + extra + 1, step))


@given(st.sampled_from(["C{n}", "{n}", "(CH2){n}", "C{n}H{2n+1}", "[CH2]{n}"]), st.integers(1, 30))
def test_template_spellings(slot, n):
    assert Template(f"BrO{slot}F").member(n) == (f"BrO{'C' * n}F", list(range(2, n + 2)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["c1ccccc1-c1ccccc1"], "no chain"),
        (["C{k}O"], "C{k}O"),
        (["C{n}Oc1ccc"], "C{n}Oc1ccc"),
        ([CB5, "9-3"], "like 1-18"),
    ],
)
def test_bad_series_show_a_working_form(arguments, words):
    with pytest.raises(InputError) as caught:
        lcdesign.series(*arguments)
    assert words in str(caught.value)


def varies_in_one_length(molecules):
    """Apart from the runs of CH₂ that all members share, each has runs of one length, which is its own."""
    runs = [Counter(run.length for run in find_chains(molecule).runs) for molecule in molecules]
    own = [counts - reduce(and_, runs) for counts in runs]
    is_alike = all(len(counts) == 1 for counts in own) and len({counts.total() for counts in own}) == 1
    return is_alike and len({min(counts) for counts in own}) == len(own)


def test_one_member_regenerates_its_series(public_data):
    checked = 0
    for _, members in database_table().pipe(lambda table: table[given_by(table, "lc-database.*")]).groupby("series"):
        molecules = [require_molecule(key) for key in members["key"]]
        if len(molecules) >= 4 and varies_in_one_length(molecules):
            chains, made = find_chains(max(molecules, key=lambda molecule: len(molecule.labels))), []
            for vary in ("both", "first", "second", "spacer"):
                with suppress(InputError):
                    made.append(member_identities(chains.template(vary)))
            assert any(set(members["key"]) <= keys for keys in made), chains.lettered()
            checked += 1
    assert checked >= 60


@pytest.mark.parametrize(
    "template",
    ["{0}NC(=O)c1cc(C(=O)N{0})cc(C(=O)N{0})c1", "{0}Oc1ccc(C(=O)Oc2ccc(OC(=O)c3ccc(O{0})c(O{0})c3)cc2)cc1O{0}"],
)
def test_all_the_tails_of_a_polycatenar_or_a_stacking_amide_vary_together(template):
    rows = lcdesign.series(template.format("C" * 6), [9])
    assert rows["canonical_smiles"][0] == require_molecule(template.format("C" * 9)).smiles


def test_measured_members_anchor_the_curve_and_narrow_it():
    template = "C{n}Oc1ccc(C(=O)Oc2ccc(-c3ccc(F)cc3)cc2)cc1"
    before = lcdesign.series(template, "4-10")
    measured = pd.DataFrame(
        {"n": [5, 12], "Clearing point (°C)": [before["clearing_c"][1] + 30, before["clearing_c"][6] + 25]}
    )
    after = lcdesign.series(template, "4-10", measured=measured)
    assert after["clearing_c"][1] == pytest.approx(measured.iloc[0, 1], abs=0.1)
    assert (after["clearing_c"] - before["clearing_c"]).between(20, 40).all()
    assert (
        (after["clearing_c_hi"] - after["clearing_c"]) < 0.6 * (before["clearing_c_hi"] - before["clearing_c"])
    ).all()


def test_only_trends_beyond_the_noise_are_stated():
    n = np.arange(1, 11)
    table = pd.DataFrame({"n": n, "clearing_c": 50 + 2 * n + 3 * (-1) ** n, "in_domain": True})
    sure, unsure = (" ".join(trends.statements(table, {"clearing_c": np.eye(10) * width**2})) for width in (2, 40))
    assert "rises" in sure and "even members clear 6 °C higher" in sure
    assert "noise" not in sure and "rises" not in unsure and "6 °C higher" in unsure and "within the noise" in unsure
    smooth = trends.statements(table.assign(clearing_c=50 + 30 * np.log(n)), {"clearing_c": np.eye(10)})
    assert "no regular odd-even effect" in smooth[-1]


def test_a_file_is_grouped_and_reported(tmp_path, open_page):
    result = cli(
        "series", DATA / "simulated-compounds.csv", "--n", "3-9", "--format", "csv", "--report", tmp_path / "r.html"
    )
    assert result.table.groupby("series")["measured_melting_c"].count().tolist() == [5] * 8
    page = open_page(tmp_path / "r.html")
    assert page.locator("img").count() == 9 and page.get_by_text("Side by side").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


@pytest.mark.parametrize("member", ["5OBA", "CB7CB", "5CB", "8OCB", "5O.4", BENT8])
def test_a_sawtooth_is_never_denied(member):
    table = lcdesign.series(member, "3-12")
    said, steps = " ".join(*table.attrs["statements"].values()), np.diff(table["clearing_c"])[:6]
    if (steps[1:] * steps[:-1] < 0).all():
        higher = "even" if steps[0] > 0 else "odd"
        assert f"{higher} members clear" in said and "no regular" not in said
    assert ("no regular odd-even" in said) != ("There is an odd-even effect" in said)


def test_expected_phases_are_those_of_the_table():
    table = lcdesign.series("8OCB", "5-10")
    smectics = table["n"][table["phases"].str.match("(nematic, )?smectic")].to_numpy()
    assert f"smectic for {trends._listed(smectics)}" in " ".join(*table.attrs["statements"].values())


NEW_SERIES = "C{n}Oc1ccc(C(=O)Oc2ccc(-c3ccc(F)cc3)cc2)cc1"


def test_picks_follow_the_goal_and_keep_away_from_what_is_known():
    picks = {goal: lcdesign.series(NEW_SERIES, "2-14", goal=goal, pick=3) for goal in ("smectic", "no smectic")}
    long, short = (table.sort_values("pick")["n"][:3].to_numpy() for table in picks.values())
    assert long[0] > short[0] + 4 and np.diff(np.sort(long)).min() > 1
    made = pd.DataFrame({"n": [long[0]], "clearing_c": [170]})
    after = lcdesign.series(NEW_SERIES, "2-14", goal="smectic", pick=3, measured=made).dropna(subset="pick")
    assert sorted(after["pick"]) == [1, 2, 3] and (after["n"] - long[0]).abs().min() > 1


def test_a_series_says_when_no_member_meets_the_goal():
    table = lcdesign.series(NEW_SERIES, "2-6", goal="melting < -20, delta_eps > 1", pick=1)
    assert "No member is likely" in " ".join(*table.attrs["statements"].values())
    assert (table["p_goal"] == 0).all() and table["misses"].str.contains("melting_c < -20").all()
    assert table["delta_eps"].notna().all() and table["pick"].count() == 1


def test_a_phase_that_was_seen_to_end_stays_away():
    own = pd.DataFrame({"n": [8, 10], "phases": ["Cr 50 SmA 55 N 60 I", "Cr 52 SmA 65 I"]})
    table = lcdesign.series("C{n}Oc1ccc(C(=O)Oc2ccc(C#N)c(F)c2)cc1", "4-14", measured=own).set_index("n")
    assert (table["p_nematic"].loc[10:] < 0.25).all() and (table["p_nematic"].loc[:8] > 0.5).all()


def test_a_hopeless_pick_is_not_called_a_bet():
    said = " ".join(
        *lcdesign.series("CB7CB", [8, 10, 12], goal="NTB, melting < 60", pick=1).attrs["statements"].values()
    )
    assert "best bet" not in said and "would only teach" in said


def test_n_and_m_are_labelled_on_their_own_chains():
    assert Template("C{n}Oc1ccc(C{m})cc1").with_runs(3, 2)[1] == [("n", range(3)), ("m", range(8, 10))]


@pytest.mark.xfail(strict=True, reason="a lateral chain is varied only by its letter")
def test_one_member_regenerates_a_series_of_lateral_chains():
    template = "COc1ccc(C(=O)Oc2ccc(C(=O)Oc3ccc([N+](=O)[O-])cc3)cc2)c(O{})c1"
    made = lcdesign.series(template.format("C" * 7), [3])["canonical_smiles"][0]
    assert made == require_molecule(template.format("CCC")).smiles
