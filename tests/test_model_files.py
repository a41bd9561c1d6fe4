import io
import json
import zipfile

import numpy as np
import pytest
from conftest import CB5
from hypothesis import given
from hypothesis import strategies as st
from saved_models import FITS, FOLDER, predictions

import lcdesign
from lcdesign import InputError
from lcdesign.formulation.model import MixtureModel

SMALL = FOLDER / "1" / "mixture-tree.lcd"


@pytest.mark.parametrize("name", FITS)
def test_round_trip_is_exact(name, tmp_path):
    if "mars" in name:
        pytest.importorskip("pyearth")
    model = FITS[name]()
    model.save(tmp_path / "a.lcd")
    type(model).load(tmp_path / "a.lcd").save(tmp_path / "b.lcd")
    assert (tmp_path / "a.lcd").read_bytes() == (tmp_path / "b.lcd").read_bytes()
    assert np.array_equal(predictions(name, model), predictions(name, tmp_path / "b.lcd"), equal_nan=True)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/*.lcd")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_released_models_keep_opening(path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    assert predictions(path.stem, path) == pytest.approx(expected, rel=0.01, abs=0.011, nan_ok=True)


@given(st.integers(0, 10**6), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(tmp_path_factory, place, flip, cut):
    content = bytearray(SMALL.read_bytes())
    content[place % len(content)] ^= flip
    path = tmp_path_factory.mktemp("damaged") / "m.lcd"
    path.write_bytes(content[: place % len(content)] if cut else content)
    try:
        MixtureModel.load(path)
    except InputError as error:
        assert "m.lcd" in str(error)
    else:
        assert predictions("mixture", path) == predictions("mixture", SMALL)


def rewritten(path, name, change):
    with zipfile.ZipFile(SMALL) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


def test_newer_formats_other_kinds_and_pickles_are_refused(tmp_path):
    with pytest.raises(InputError, match="format 99"):
        MixtureModel.load(
            rewritten(tmp_path / "m", "model.json", lambda text: text.replace(b'"format": 1', b'"format": 99'))
        )
    with pytest.raises(InputError, match="is a mixture model; this command needs a molecule model"):
        lcdesign.screen(CB5, SMALL)
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        MixtureModel.load(rewritten(tmp_path / "m", "0.npy", lambda _: pickled.getvalue()))
