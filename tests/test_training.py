import pickle
import tempfile
import zipfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, DATA, cli

import lcdesign
from lcdesign import InputError, Workers, reports
from lcdesign.files.tables import Reading
from lcdesign.measurements.public import load_database
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training import comparison, labels
from lcdesign.screening.training.labelled import with_database

ONE = Workers(1)


@pytest.fixture(scope="module")
def compounds():
    frame = pd.read_csv(DATA / "simulated-compounds.csv")
    return frame.assign(active=np.where(frame["phases"].str.contains("N"), "LC", "NLC"))


def test_phase_sequences_give_every_target(compounds, tmp_path):
    is_unseen = compounds.index % 5 == 2  # the middle member of each series
    model = lcdesign.train(compounds[~is_unseen], "phases", tmp_path / "m.lcd", workers=ONE)
    assert set(model.report["target"]) == {"lc", "melting_c", "clearing_c", "has_N", "N_upper_c"}
    rows = lcdesign.screen(unseen := compounds[is_unseen], tmp_path / "m.lcd")
    assert list(rows["lc"]) == list(unseen["active"] == "LC")
    assert (rows["melting_c"] - unseen["phases"].str.split().str[1].astype(float)).abs().mean() < 4


def test_a_model_of_temperatures_alone_shows_its_compounds_as_measured(compounds):
    frame = compounds.assign(mp=compounds["phases"].str.split().str[1].astype(float))
    model = lcdesign.train(frame, "mp", method="cart", pool="mesogen2d", workers=ONE)
    assert lcdesign.screen(frame["smiles"][:3], model)["measured_melting_c"].tolist() == frame["mp"][:3].tolist()


def test_own_columns_are_learnt_and_then_needed(compounds):
    dft = np.random.default_rng(0).normal(size=len(compounds))
    frame = compounds.assign(dft=dft, y=10 * dft)
    model = lcdesign.train(frame, "y", own_columns=["dft"], workers=ONE)
    assert model.report["beats_dummy"][0]
    assert lcdesign.screen(frame.assign(dft=1.0), model)["y"].mean() == pytest.approx(10, abs=2)
    with pytest.raises(InputError, match="dft"):
        lcdesign.screen(CB5, model)


def test_a_useless_model_says_so(compounds, tmp_path):
    compounds.assign(y=np.random.default_rng(1).normal(size=len(compounds))).to_csv(tmp_path / "t.csv", index=False)
    assert "no better than guessing" in cli("train", tmp_path / "t.csv", "--target", "y", "--jobs", 1).err


@pytest.mark.parametrize("name", ["noise", "clearing_c"])
def test_a_noisy_target_leaves_the_others_in_their_domain(compounds, name):
    frame = compounds.assign(**{name: np.random.default_rng(1).normal(100, size=len(compounds))})
    model = lcdesign.train(frame, [name, "active"], workers=ONE)
    model.numbers[name] = replace(model.numbers[name], useless_half_width=0.1)
    row = lcdesign.screen(compounds[:1], model).iloc[0]
    assert (row["in_domain"], row["active_in_domain"], row[f"{name}_in_domain"]) == (True, True, False)
    assert (row["reason"], row["caveats"]) == ("", f"{name}: the interval is wider than guessing")
    (statements,) = lcdesign.series(row["smiles"], "4-6", model=model).attrs["statements"].values()
    assert f"a target is outside its domain ({name}:" in statements[0]


def test_a_target_speaks_only_for_molecules_like_those_that_have_it(compounds):
    fluorinated = compounds["smiles"].str.contains("F")
    frame = compounds.assign(size=compounds["smiles"].str.len().mask(fluorinated))
    rows = lcdesign.screen(compounds[fluorinated], lcdesign.train(frame, ["active", "size"], workers=ONE))
    assert rows["active_in_domain"].all() and rows["caveats"].str.match("size: no training molecule contains.*F").all()


def test_every_bad_row_is_listed_at_once(compounds):
    frame = pd.concat([compounds, compounds[:1].assign(active="no")], ignore_index=True)
    frame.loc[3, "smiles"], frame.loc[7, "active"] = "C1CC", "perhaps"
    with pytest.raises(
        InputError,
        match=r"(?s)3 problems.*rows 1, 41.*conflicting.*row 4: not a SMILES.*row 8: unknown label",
    ):
        lcdesign.train(frame, "active")


def test_too_little_to_learn_from(compounds):
    with pytest.raises(InputError, match="only one class"):
        lcdesign.train(compounds.assign(active="yes"), "active")
    with pytest.raises(InputError, match="2 homologous series"):
        lcdesign.train(compounds[15:25], "active")


def test_the_database_fills_in_but_the_users_value_stands(public_data):
    own = labels.read_labelled(
        pd.DataFrame({"smiles": [CB5, "CCOCC"], "Clearing (°C)": [99, 5]}), ["Clearing (°C)"], [], None, Reading()
    )
    joined = with_database(own, load_database(["lc-database"]).compounds, True)
    values = dict(zip((m.smiles for m in joined.molecules), joined.numbers["Clearing (°C)"]))
    assert values[CB5] == 99 and np.count_nonzero(~np.isnan(list(values.values()))) == 536


def test_comparison_report_and_resuming(compounds, tmp_path, monkeypatch, open_page):
    pytest.importorskip("pyearth")

    assert len(comparison.MODELS) == 28
    models = ["2D-DT", "2D-MARS", "2D-FSL-SKNN", "2D-PCA-PNN", "default"]
    options = {"models": models, "protocols": ["85:15"], "repeats": 2, "describe": True, "workers": ONE}
    result = lcdesign.compare.result(compounds, "active", **options)
    table = result.table().set_index("model")
    assert set(table.index) == {*models, "dummy"} and table["g_mean"]["dummy"] == 0 and table["g_mean"]["default"] > 0.9
    assert (table[["tp", "fn", "fp", "tn"]].sum(axis=1) == 12).all()
    monkeypatch.setattr(comparison, "paper_methods", None)
    assert lcdesign.compare(compounds, "active", **options).equals(result.table())
    reports.save(result, tmp_path / "r.html")
    text = open_page(tmp_path / "r.html").inner_text("body")
    assert all(
        part in text
        for part in ("Ranking", " then ", "MARS equation", "Kohonen map", "Principal", "miss which", "meaning")
    )


def test_damaged_checkpoints_are_computed_again_and_none_is_a_pickle(compounds, tmp_path):
    compare = partial(lcdesign.compare, compounds, "active", models=["2D-DT"], repeats=3, protocols=["85:15"])
    before = compare(workers=Workers(1, checkpoint=tmp_path))
    cut, pickled, _ = tmp_path.iterdir()
    cut.write_bytes(cut.read_bytes()[:100])
    pickled.write_bytes(pickle.dumps(({}, {})))
    assert compare(workers=Workers(1, checkpoint=tmp_path)).equals(before)
    assert all(zipfile.ZipFile(path).testzip() is None for path in tmp_path.iterdir())


@cache
def beside_the_database():
    """A model with every other simulated compound added; and on the rest, its error and the shipped model's."""
    table = pd.read_csv(DATA / "simulated-compounds.csv")
    own, unseen = table.iloc[::2], lcdesign.check_data(table.iloc[1::2]).dropna(subset="clearing_c")
    own = pd.concat([own, pd.DataFrame({"smiles": [BENT8], "phases": ["Cr 100 B2 150 B1 160 I"]})])
    with tempfile.TemporaryDirectory() as folder:
        lcdesign.train(own, "phases", path := Path(folder, "m.lcd"), add_database=True)
        model = MoleculeModel.load(path)
    found = (lcdesign.screen(unseen["canonical_smiles"], one)["clearing_c"] for one in (model, "default"))
    return model, [(values - unseen["clearing_c"]).abs().mean() for values in found]


@pytest.mark.xfail(strict=True, reason="it falls from 10.8 to 6.3, and a full validation gives about the same")
def test_added_compounds_halve_the_error_of_their_homologues(public_data):
    ours, shipped = beside_the_database()[1]
    assert ours < shipped / 2


def test_a_few_compounds_join_the_database_without_validating_it_again(public_data):
    model, errors = beside_the_database()
    notes = " ".join(model.summary().notes)
    assert notes.count("Skipped") == 1 and "has_B1" in notes and "are the shipped model's" in notes
    assert errors[0] < 7 and errors[1] > 10
    ours, shipped = (lcdesign.screen(["5CB", "CB7CB", "PCH5"], one) for one in (model, "default"))
    for name, within in (("p_lc", 0.1), ("clearing_c", 5), ("melting_c_hi", 8), ("p_smectic", 0.1)):
        assert list(ours[name]) == pytest.approx(list(shipped[name]), abs=within)
