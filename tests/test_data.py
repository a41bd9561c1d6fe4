import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
from conftest import CB5, DATA, cli

import lcdesign
from lcdesign import InputError
from lcdesign.files.downloads import Dataset
from lcdesign.formulation.model import MixtureModel
from lcdesign.measurements import sources
from lcdesign.measurements.public import database_rows, load_database
from lcdesign.quantities import OF_COMPOUNDS, Quantity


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
    database = load_database()
    wanted = {"mesogens": 976, "hard negatives": 92, "lc conflicts dropped": 10, "cis rings read as trans": 26}
    assert wanted.items() <= database.counts.items()
    assert database_rows(five_ring_only=True)["lc"].value_counts().to_dict() == {1: 218, 0: 24}


def test_a_merged_value_keeps_its_reports_and_their_citation(public_data):
    (report,) = load_database().compounds.reports[CB5, "clearing_c"]
    assert (report.value, report.source) == (pytest.approx(35, abs=1), "lc-database") and "WULAB" in report.citation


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
    assert with_data[without.columns].equals(without)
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
