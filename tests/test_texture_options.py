"""An option of the texture verbs acts, or is refused."""

import pytest
from conftest import DATA, cli

import lcdesign
from lcdesign import InputError, Labelling, Thermometer

RUNS = DATA / "simulated-textures"
TABLE = RUNS / "runs.csv"


@pytest.mark.parametrize(
    ("data", "options", "named"),
    [
        (TABLE, {"sequence": "N 40 Iso"}, "sequence"),
        (TABLE, {"group": "file", "independent": True}, "independent"),
        (TABLE, {"every": 2}, "every"),
        (RUNS, {"group": "sample"}, "group"),
        (RUNS, {"target": "pitch"}, "target"),
        (RUNS, {"margin_c": 2}, "margin"),
        (RUNS, {"margin_c": 2, "target": "temperature"}, "margin"),
        (RUNS, {"thermometer": Thermometer(start=27, rate=1)}, "start"),
    ],
)
def test_labelling_that_cannot_apply(data, options, named):
    with pytest.raises(InputError) as caught:
        lcdesign.texture_train(data, labelling=Labelling(**options))
    assert named in caught.value.parameters


def test_cnn_options_need_a_cnn():
    assert cli("texture", "train", TABLE, "--epochs", 50).fails_with("--method sequential")


def test_explaining_holds_no_groups_out():
    with pytest.raises(InputError, match="`independent`"):
        lcdesign.texture_explain(TABLE, shap=False, labelling=Labelling(independent=True))
