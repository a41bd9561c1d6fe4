import gzip

import numpy as np
import pandas as pd
import pytest
from conftest import BENT8, CB5, INPUTS
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import AllChem

import lcdesign
from lcdesign import InputError
from lcdesign.molecules.anatomy import dissect
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Unreadable, require_molecule, standardise
from lcdesign.screening.featuriser import Featuriser

CHOLESTERYL = "CC(=O)O[C@H]1CC[C@]2(C)C(=CC[C@H]3[C@@H]4CC[C@H]([C@H](C)CCCC(C)C)[C@@]4(C)CC[C@H]23)C1"
DISC = "CCCCOc1cc2c3cc(OCCCC)c(OCCCC)cc3c3cc(OCCCC)c(OCCCC)cc3c2cc1OCCCC"
DIMER = "N#Cc1ccc(-c2ccc(CCCCCCCc3ccc(-c4ccc(C#N)cc4)cc3)cc2)cc1"
AWKWARD = [
    BENT8,
    CHOLESTERYL,
    DISC,
    DIMER,
    r"CC/C=C\CCOc1cnc(-c2ccc(C[C@H](C)CC)c(F)c2)nc1",
    "CCCC1CCC(c2cc(F)c(N(=O)=O)cc2)CC1",
]


@given(st.sampled_from(AWKWARD), st.integers(1, 10_000), st.booleans())
def test_every_spelling_and_the_mirror_image_have_the_same_features(smiles, seed, mirrored):
    other = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, seed, kekuleSmiles=False)[0]
    other = other.replace("@@", "!").replace("@", "@@").replace("!", "@") if mirrored else other
    features = Featuriser().describe([require_molecule(smiles), require_molecule(other)]).features
    assert features.dense[0] == pytest.approx(features.dense[1], abs=1e-12)
    assert all(np.array_equal(*np.split(bag.items, 2)) for bag in features.counts.values())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("CC(O)=Nc1ccccc1", "CC(=O)Nc1ccccc1"),
        ("c1ccccc1N(=O)=O", "c1ccccc1[N+](=O)[O-]"),
        ("CS(=O)CC", "C[S+]([O-])CC"),
        ("[CH3:1][CH2:2]O", "CCO"),
        ("C/C=C/C", "CC=CC"),
        ("CC[C@H]1CC[C@H](C)CC1", "CCC1CCC(C)CC1"),
        ("CCO |$a;;$|", "CCO"),
    ],
)
def test_one_standard_form(a, b):
    assert require_molecule(a).smiles == require_molecule(b).smiles


@pytest.mark.parametrize("smiles", ["CC[C@H]1CC[C@H](C)CC1", "CC[C@H]1CC[C@@H](C)CC1", "[C@H]1(CC)CC[C@H](C)CC1"])
def test_cis_rings_agree_with_3d_geometry(smiles):
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMolecule(mol, randomSeed=1)
    atoms = mol.GetSubstructMatch(Chem.MolFromSmarts("[C;!R][C;R]1([#1])CCC([#1])([C;!R])CC1"))
    at = mol.GetConformer().GetPositions()[list(atoms)]
    normal = np.cross(at[3] - at[8], at[4] - at[9])
    same_face = ((at[0] - at[2]) @ normal) * ((at[7] - at[6]) @ normal) > 0
    assert bool(require_molecule(smiles).cis_atoms) == same_face


@pytest.mark.parametrize(
    ("smiles", "shape"),
    [(CB5, "rod"), (CHOLESTERYL, "rod"), (BENT8, "bent-core"), (DISC, "disc"), (DIMER, "dimer"), ("CCO", "other")],
)
def test_shape(smiles, shape):
    assert dissect(require_molecule(smiles)).shape == shape


def test_a_series_ignores_every_open_methylene():
    keys = [
        series_key(require_molecule(s))
        for s in (DIMER, DIMER.replace("CCCCCCC", "CCC"), DIMER.replace("CCCCCCC", "OCCCO"))
    ]
    assert keys[0] == keys[1] != keys[2]


def test_size_limit():
    assert lcdesign.screen("C" * 990 + "c1ccccc1")["status"][0] == "ok"
    assert "limit" in standardise("C" * 1001).reason


@given(st.text("CcNnO()[]=#12@H+-/\\. *%", max_size=14))
def test_any_text_gives_a_row(text):
    row = lcdesign.screen([text]).iloc[0]
    assert (row["status"] == "error") == isinstance(standardise(text), Unreadable)


def test_mixed_rows():
    rows = lcdesign.screen(INPUTS / "mixed-rows.csv")
    assert list(rows["status"][:5]) == ["ok", "error", "error", "error", "ok"]  # the name is the code 5CB
    assert "names are not looked up" in standardise("pentylcyanobiphenyl").reason
    assert len(rows) == 13 and rows["reason"][1:9].drop(4).all() and not rows["in_domain"][5:9].any()
    assert "[Cl-]" in rows["canonical_smiles"][5]


def test_spreadsheet_export_latin1_and_one_molecule():
    assert list(lcdesign.screen(INPUTS / "spreadsheet-export.csv")["Nr."]) == ["001", "002"]
    assert lcdesign.screen(INPUTS / "latin1.sdf")[["name", "note"]].to_numpy().tolist() == [["5CB", "clears at 35 °C"]]
    rows = lcdesign.screen(INPUTS / "one-molecule.smi")
    assert rows["name"][3] == "explicit hydrogens"
    assert len(rows) == 5 and len(rows.drop(columns=["smiles", "name"]).drop_duplicates()) == 1


def test_chemdraw_labels_are_errors_unless_expanded():
    rows = lcdesign.screen(INPUTS / "labels.cdxml")
    assert list(rows["status"]) == ["error", "ok", "error"]
    assert "OC8H17" in rows["reason"][0] and rows["canonical_smiles"][1] == "CCOC"


@pytest.mark.parametrize("name", ["m.tsv", "m.xlsx", "m.CSV.gz", "m.mol", "m.sdf.gz", "m.txt"])
def test_every_format(tmp_path, name):
    frame, path, block = (
        pd.DataFrame({"No": ["x"], "thing": [CB5]}),
        tmp_path / name,
        Chem.MolToMolBlock(Chem.MolFromSmiles(CB5)),
    )
    if name == "m.xlsx":
        frame.to_excel(path, index=False, startrow=2, startcol=1)
    else:
        text = (
            block
            if "mol" in name or "sdf" in name
            else f"{CB5} five CB\n"
            if "txt" in name
            else frame.to_csv(index=False, sep="\t")
        )
        path.write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    assert list(lcdesign.screen(path)["canonical_smiles"]) == [CB5]


def test_several_files():
    rows = lcdesign.screen([INPUTS / "latin1.sdf", INPUTS / "one-molecule.smi"])
    assert list(rows.columns[:4]) == ["file", "name", "note", "smiles"] and list(rows["shape"][:2]) == [
        "rod",
        "bent-core",
    ]


def test_two_structure_columns_need_a_choice():
    frame = pd.DataFrame({"before": [CB5], "after": [DIMER]})
    with pytest.raises(InputError, match="`column`"):
        lcdesign.screen(frame)
    assert lcdesign.screen(frame, column="after")["shape"][0] == "dimer"
