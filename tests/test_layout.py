"""The rules that keep the library usable from any front end."""

import ast
import io
import re

import pytest
from conftest import CB5, DATA, ROOT, cli
from test_docs import COMMANDS

import lcdesign
from lcdesign import InputError
from lcdesign.cli.messages import worded
from lcdesign.errors import NAMED
from lcdesign.molecules.standard import require_molecule
from lcdesign.screening.model import MoleculeModel


def library_texts():
    for path in (ROOT / "lcdesign").rglob("*.py"):
        nodes = (
            []
            if {"cli", "app"}.intersection(path.relative_to(ROOT).parts)
            else list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        )
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
                yield node.value


def test_the_library_names_parameters_that_the_command_line_has():
    known = {flag for command in COMMANDS.values() for option in command.params for flag in option.opts}
    known |= {" ".join(["lcdesign", *path]) for path in COMMANDS} | {"lcdesign descriptors --list"}
    for text in library_texts():
        assert not re.search(r"(^|\s)--[a-z]", text), text
        assert {worded(found[0]) for found in NAMED.finditer(text)} <= known, text


def test_each_front_end_words_a_parameter():
    with pytest.raises(InputError) as caught:
        lcdesign.screen(CB5, min_p=2)
    assert caught.value.parameters == ["min_p"]
    assert cli("screen", CB5, "--min-p", 2).fails_with("--min-p needs")


def test_written_text_is_never_a_file_or_standard_input():
    path = str(DATA / "candidates.csv")
    assert len(lcdesign.screen(path)) == 4
    for text in (lcdesign.Written(path), "-"):
        assert list(lcdesign.screen(text)["status"]) == ["error"]
    assert lcdesign.screen(io.StringIO(f"{CB5} five"))["name"][0] == "five"


def test_predictions_are_unrounded_and_features_named():
    model = MoleculeModel.load("default")
    described = model.featuriser.describe([require_molecule(CB5)])
    clearing = model.predict(described).estimates["clearing_c"].value[0]
    assert clearing != round(clearing, 1) == lcdesign.screen(CB5)["clearing_c"][0]
    assert dict(zip(described.features.names, described.features.dense[0]))["core_rings"] == 2
