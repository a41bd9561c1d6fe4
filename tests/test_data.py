import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from conftest import CB5, DATA, cli

import lcdesign
from lcdesign import InputError
from lcdesign.files.downloads import Dataset
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.measurements import sources
from lcdesign.measurements.merging import PRESUMED, Measurement, merge
from lcdesign.measurements.public import five_ring_rows, load_database
from lcdesign.molecules.standard import require_molecule
from lcdesign.quantities import OF_COMPOUNDS, Quantity
from lcdesign.screening.neighbours import SHIPPED_INDEX, Measurements


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "abc").mkdir()
    (tmp_path / "abc" / "f.csv").write_bytes(b"1,2\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{commit}}/"
        yield Dataset("set", address, "abc", "MIT", "", {"f.csv": hashlib.sha256(b"1,2\n").hexdigest()})
        server.shutdown()


def test_download_from_the_pinned_commit(source):
    assert not source.is_cached
    source.download()
    assert source.path("f.csv").read_bytes() == b"1,2\n"


def test_changed_or_missing_files_are_refused(source, tmp_path):
    (tmp_path / "abc" / "f.csv").write_bytes(b"1,3\n")
    for attempt in (source.download, partial(source.copy_from, tmp_path)):
        with pytest.raises(InputError, match="checksum"):
            attempt()
    (tmp_path / "abc" / "f.csv").unlink()
    with pytest.raises(InputError, match="cannot fetch"):
        source.download()
    assert not list(source.folder.iterdir())


def test_without_data_the_message_says_how_to_get_it():
    assert cli("compare").fails_with("lcdesign data get")


def test_curation_matches_the_known_counts(public_data):
    database = load_database(["lc-database"])
    wanted = {"mesogens": 976, "hard negatives": 92, "lc conflicts dropped": 10, "cis rings read as trans": 26}
    assert wanted.items() <= database.counts.items()
    assert five_ring_rows()["lc"].value_counts().to_dict() == {1: 218, 0: 24}


def test_a_merged_value_keeps_its_reports_and_their_citation(public_data):
    reports = load_database().compounds.reports[CB5, "clearing_c"]
    assert [one.value for one in reports] == pytest.approx([35, 35], abs=1)
    assert [one.source for one in reports] == ["lc-database", "polar-nematics"]
    assert "WULAB" in reports[0].citation and "Palacio-Betancur" in reports[1].citation and reports[1].name == "5CB"


def test_each_source_gives_what_its_authors_describe(public_data):
    polar = load_database(["polar-nematics"]).compounds
    ferroelectric = np.array([named.has("ferroelectric_nematic") for named in polar.phases])
    # Its N rows do not list the phases below, and its FN rows' temperatures are no clearing points.
    assert np.nansum(ferroelectric) == 84 and 0 not in ferroelectric and polar.values["clearing_c"].count() == 151
    listed = load_database(["dielectric"]).compounds.values
    assert len(listed) > 2955 and listed["lc"].isna().all()
    assert load_database(["lc-database-tests"]).counts["clearing_c values"] == 136


def test_the_literature_ships_and_its_doubtful_rows_are_never_shown():
    counts = load_database().counts
    assert (counts["rows read"], counts["doubtful rows left out"]) == (1571, 326)
    stated, doubtful = lcdesign.screen(["CB7CB", "CCCCCOc1ccc(C(=O)Oc2ccc(C=CC(=O)OCc3ccccc3)cc2)cc1"]).itertuples()
    assert (stated.verdict, stated.measured_name, stated.phases) == (
        "measured LC",
        "CB7CB",
        "nematic, twist-bend nematic",
    )
    assert "doi:" in stated.measured_source and "model-labelled" in stated.measured_source
    assert pd.isna(doubtful.measured_lc) and not doubtful.verdict.startswith("measured")
    assert all(neighbour.count(" | ") == 2 for neighbour in doubtful.neighbours.split("; "))


def test_the_shipped_index_is_that_of_the_shipped_table():
    shipped, fresh = Measurements.load(SHIPPED_INDEX), Measurements.of_sources(["literature"])
    assert sorted(shipped.texts) == sorted(fresh.texts) and np.nansum(shipped.values) == pytest.approx(
        np.nansum(fresh.values)
    )


def test_a_measurement_beats_a_presumption():
    molecule = require_molecule(CB5)
    presumed = Measurement(molecule, "lc", 0, "a", presumed=True)
    found = [
        merge([presumed, *others]).values["lc"].iloc[0]
        for others in ([], [Measurement(molecule, "lc", 1, "b")], [Measurement(molecule, "lc", np.nan, "b")])
    ]
    assert found == pytest.approx([PRESUMED, 1, np.nan], nan_ok=True)


NEW_SOURCE = """
import pandas as pd
from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.molecules.standard import require_molecule

DATASET = Dataset("invented", "", "", "MIT", "Simulated for a test", {{}})

def measurements(counts):
    for smiles in pd.read_csv({path!r})["smiles"]:
        yield Measurement(require_molecule(smiles), "birefringence", len(smiles) / 200, DATASET.name, DATASET.citation)
"""


def test_a_new_target_is_one_quantity_and_one_source_module(public_data, tmp_path, monkeypatch):
    (tmp_path / "invented.py").write_text(NEW_SOURCE.format(path=str(DATA / "simulated-compounds.csv")))
    monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(tmp_path)])
    monkeypatch.setitem(OF_COMPOUNDS, "birefringence", Quantity("birefringence", "Birefringence", headers=("δn",)))
    known = pd.read_csv(DATA / "simulated-compounds.csv")["smiles"][0]
    assert lcdesign.screen(known)["measured_birefringence"][0] == len(known) / 200
    model = lcdesign.train(pd.DataFrame({"smiles": [CB5], "Δn": [0.18]}), "Δn", add_database=True)
    assert model.report["molecules"][0] == 41 and "Simulated for a test" in model.card["credit"]
    assert lcdesign.screen(known, model)["Δn"][0] == pytest.approx(len(known) / 200, abs=0.01)


def test_measured_values_never_change_a_prediction(filled_cache, monkeypatch):
    without = lcdesign.screen(DATA / "candidates.csv")
    monkeypatch.setenv("LCDESIGN_CACHE", str(filled_cache))
    with_data = lcdesign.screen(DATA / "candidates.csv")
    predicted = without.filter(regex="^(?!measured_|neighbours|verdict|phases)")
    assert with_data[predicted.columns].equals(predicted)
    assert (without["verdict"][0], with_data["verdict"][0]) == ("likely", "measured LC")
    assert with_data["measured_clearing_c"][0] == pytest.approx(35, abs=1)
    assert CB5.replace("CCCCC", "CCCCCC") in with_data["neighbours"][0]


def test_refit_gives_the_shipped_models_again(public_data, tmp_path):
    assert cli("data", "refit", "default", "cholesteric", "--into", tmp_path).code == 0
    again, shipped = (
        lcdesign.screen(DATA / "candidates.csv", model) for model in (tmp_path / "default.lcd", "default")
    )
    assert list(again["p_lc"]) == pytest.approx(list(shipped["p_lc"]), abs=0.05)
    assert list(again["clearing_c"]) == pytest.approx(list(shipped["clearing_c"]), abs=3, nan_ok=True)
    refitted, colour = MixtureModel.load(tmp_path / "cholesteric.lcd"), MixtureModel.load("cholesteric")
    assert refitted.fit.predictor.coefficients == pytest.approx(colour.fit.predictor.coefficients)


def test_the_shipped_swatches_are_those_of_the_cie_tables():
    from benchmarks.swatches import swatch_table

    assert (swatch_table() == MixtureModel.load("cholesteric").swatches).all()
