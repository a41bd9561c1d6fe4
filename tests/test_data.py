import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from conftest import CB5, DATA, cli

import lcdesign
from lcdesign import InputError
from lcdesign.files.downloads import Source
from lcdesign.formulation.model import MixtureModel
from lcdesign.screening.database import load_database


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "abc").mkdir()
    (tmp_path / "abc" / "f.csv").write_bytes(b"1,2\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{commit}}/"
        yield Source("set", address, "abc", "MIT", "", {"f.csv": hashlib.sha256(b"1,2\n").hexdigest()})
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
    assert database.table.query("five_ring")["lc"].value_counts().to_dict() == {1: 218, 0: 24}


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
