import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from conftest import CB5
from hypothesis import given
from hypothesis import strategies as st
from saved_models import FEW, FITS, FOLDER, VARIED, predictions

import lcdesign
from lcdesign import InputError
from lcdesign.files.modelfile import FORMAT_VERSION
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.molecules import anatomy
from lcdesign.molecules.descriptors import fingerprints, meanings, mesogen, order_rules
from lcdesign.molecules.descriptors.calculation import compute
from lcdesign.molecules.geometry.conformer_methods import FIRST_METHOD
from lcdesign.molecules.standard import require_molecule
from lcdesign.screening.model import MoleculeModel

SMALL = FOLDER / "1" / "mixture-tree.lcd"


@pytest.mark.parametrize("name", FITS)
def test_round_trip_is_exact(name, tmp_path):
    if "mars" in name:
        pytest.importorskip("pyearth")
    model = FITS[name]()
    model.save(tmp_path / "a.lcd")
    type(model).load(tmp_path / "a.lcd").save(tmp_path / "b.lcd")
    assert (tmp_path / "a.lcd").read_bytes() == (tmp_path / "b.lcd").read_bytes()
    assert predictions(name, model).equals(predictions(name, tmp_path / "b.lcd"))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/*.lcd")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_saved_models_give_their_old_numbers(path):
    expected = pd.read_csv(path.with_suffix(".csv"))
    found = pd.read_csv(io.StringIO(predictions(path.stem, path).to_csv(index=False)))
    # Conformers and torch vary a little between machines. All else may differ only where a last digit was a tie.
    loose = path.stem.endswith(("3d", "sequential", "inception"))
    for name, values in expected.items():
        if values.dtype.kind == "f":
            step = 10.0 ** -next(digits for digits in range(9) if values.round(digits).equals(values))
            assert list(found[name]) == pytest.approx(list(values), abs=1.01 * step, rel=0.01 * loose, nan_ok=True), (
                name
            )
            assert loose or ((found[name] - values).abs() > step / 2).mean() < 0.02, name
        else:
            assert list(found[name].fillna("")) == list(values.fillna("")), name


@pytest.mark.parametrize(
    ("family", "molecules", "tolerance"), [("mesogen2d", VARIED, 1e-6), ("mesogen3d", FEW, 0.02)], ids=["2d", "3d"]
)
def test_released_descriptors_keep_their_values(family, molecules, tolerance):
    expected = pd.read_csv(FOLDER / f"{family}.csv")
    standard, names = [require_molecule(smiles) for smiles in molecules], list(expected.columns)
    found = pd.DataFrame(compute(standard, names, use_cache=False, conformer_method=FIRST_METHOD), columns=names)
    for name, values in expected.items():
        assert list(found[name]) == pytest.approx(list(values), rel=tolerance, abs=10 * tolerance, nan_ok=True), name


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
        assert predictions("mixture", path).equals(predictions("mixture", SMALL))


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


EVERY_PART = [FOLDER / str(number) / "molecule-every-part.lcd" for number in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("path", EVERY_PART, ids=lambda path: path.parent.name)
def test_new_weights_shapes_and_descriptors_leave_a_saved_model_as_it_was(path, monkeypatch):
    before, order = predictions("molecule", path), lcdesign.descriptors(CB5, "order", cache=False)["order"][0]
    monkeypatch.setitem(order_rules._RINGS, "benzene", 2.0)
    monkeypatch.setitem(meanings.MEANINGS, "newcomer", "a descriptor of a later release")
    monkeypatch.setattr(anatomy, "SHAPE_RULES", [("sterol", lambda _: True), *anatomy.SHAPE_RULES])
    assert lcdesign.descriptors(CB5, "order", cache=False)["order"][0] != order
    assert anatomy.dissect(require_molecule(CB5), ("sterol", *anatomy.SHAPES)).shape == "sterol"
    assert predictions("molecule", path).equals(before)


@pytest.mark.parametrize("path", EVERY_PART, ids=lambda path: path.parent.name)
def test_a_changed_descriptor_or_fingerprint_is_named_on_opening(path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="end_polarity changed for its probe"):
        patch.setitem(mesogen._POLAR, "cyano", 0.9)
        MoleculeModel.load(path)
    monkeypatch.setattr(fingerprints, "_scramble", lambda codes: codes)
    with pytest.raises(InputError, match=r"the core fingerprint, the sides fingerprint.* changed"):
        MoleculeModel.load(path)


def test_a_migrated_model_saves_in_todays_format(tmp_path):
    MoleculeModel.load(EVERY_PART[0]).save(tmp_path / "m.lcd")
    assert json.loads(zipfile.ZipFile(tmp_path / "m.lcd").read("model.json"))["format"] == FORMAT_VERSION
    assert predictions("molecule", tmp_path / "m.lcd").equals(predictions("molecule", EVERY_PART[0]))
