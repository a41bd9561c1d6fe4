import subprocess

import numpy as np
import pytest
from conftest import BENT, BENT8, CB5, INPUTS, command
from mordred import Calculator, descriptors
from rdkit import Chem
from rdkit.Chem import AllChem

import lcdesign
from lcdesign import InputError
from lcdesign.molecules.descriptors import calculation as ours
from lcdesign.molecules.descriptors import topological
from lcdesign.molecules.descriptors.topological import chi, paths
from lcdesign.molecules.geometry.conformers import extended_conformer
from lcdesign.molecules.standard import require_molecule


def test_values_equal_mordreds():
    theirs = Calculator(descriptors, ignore_3D=True)(Chem.MolFromSmiles(CB5)).fill_missing().asdict()
    row = lcdesign.descriptors(CB5).iloc[0]
    assert row[list(theirs)].to_numpy(float) == pytest.approx(np.array(list(theirs.values()), float), nan_ok=True)


VARIED = {
    "bent-core": BENT8,
    "fused": "c1ccc2cccc2cc1 c1cc2ccc3cccc4ccc(c1)c2c34 c1ccc2[nH]ccc2c1 Cc1nnc(o1)-c1cccs1",
    "bridged and small rings": "CC12CCC(CC1)C2 C1C2CC3CC1CC(C2)C3 C12C3C4C1C5C2C3C45 C1CC12CC2",
    "sterol": "CC(C)CCCC(C)C1CCC2C1(CCC3C2CC=C4C3(CCC(C4)OC(C)=O)C)C",
    "fragments": "[Na+].[Cl-] F[B-](F)(F)F.CC[n+]1ccn(C)c1 CCO.OC(=O)c1ccncc1 [H+].[Cl-]",
    "one or two atoms": "C O [He] [Na+] CC FF C#N [C-]#[O+]",
    "charges and radicals": "O=[N+]([O-])c1ccc(N)cc1 C[N+](C)(C)CC([O-])=O [CH3] C[CH]C CC1(C)CCCC(C)(C)N1[O]",
    "isotopes": "[2H]C([2H])([2H])Oc1ccccc1[2H] [2H]O[2H] [13CH3]CC CC[13CH3]",
    "other elements": "C[Si](C)(C)O[SiH3] OB(O)c1ccccc1 FC(Cl)(Br)I FS(F)(F)(F)(F)c1ccc(C#CC#N)cc1 C[PH2](C)C",
    "metals": "C[Hg]C [Li]C O=[U]=O c1ccn(->[Pd](Cl)Cl)cc1 CC1=CC(C)=O->[Cu]2(O1)<-O=C(C)C=C(C)O2 C[Og]",
    "a chain beyond the molecular ID's longest path": "C" * 40 + "O",
}


@pytest.fixture(scope="module")
def taken_over():
    return Calculator([getattr(descriptors, family) for family in topological.FAMILIES])


def assert_equals_mordreds(calculator, smiles):
    theirs = np.array(list(calculator(Chem.MolFromSmiles(smiles)).fill_missing()), float)
    values = topological.describe(Chem.MolFromSmiles(smiles), topological.FAMILIES)
    names = np.array(list(map(str, calculator.descriptors)))
    found = np.array([values.get(name, np.nan) for name in names])
    found, theirs = (np.where(np.isfinite(row), row, np.nan) for row in (found, theirs))
    assert not list(names[~np.isclose(found, theirs, rtol=1e-10, atol=1e-10, equal_nan=True)]), smiles


@pytest.mark.filterwarnings("ignore::RuntimeWarning:mordred")
@pytest.mark.parametrize("kind", VARIED)
def test_the_families_taken_over_equal_mordreds(kind, taken_over):
    for smiles in VARIED[kind].split():
        assert_equals_mordreds(taken_over, smiles)


def test_paths_and_subgraphs_can_come_in_many_blocks(taken_over, monkeypatch):
    monkeypatch.setattr(chi, "_BLOCK", 7)
    monkeypatch.setattr(paths, "_BLOCK", 7)
    assert_equals_mordreds(taken_over, "Oc1ccc2ccccc2c1")


def test_spellings_and_enantiomers_agree_in_3d():
    rows = lcdesign.descriptors(INPUTS / "one-molecule.smi", "3d,mesogen", cache=False)
    assert len(rows.drop(columns=["smiles", "name"]).drop_duplicates()) == 1 and rows["WHIM1"].notna().all()
    pair = lcdesign.descriptors([f"CC[C{mark}H](C)Cc1ccc(C#N)cc1" for mark in ("@", "@@")], "WHIM", cache=False)
    assert len(pair.filter(like="WHIM").drop_duplicates()) == 1


def test_the_cage_does_not_stall_and_tripalmitin_has_a_shape():
    rows = lcdesign.descriptors(INPUTS / "mixed-rows.csv", "DetourMatrix,MolecularId,nC,length_angstrom").set_index(
        "name"
    )
    assert np.isnan(rows["DetourIndex"]["cage"]) and rows["nC"]["cage"] == 60
    assert rows["length_angstrom"]["long chains"] > 25


def test_mesogen_descriptors():
    rod, bent, chloro = lcdesign.descriptors([CB5, BENT8, BENT8.replace("Oc3cccc", "Oc3c(Cl)ccc")], "mesogen").to_dict(
        "records"
    )
    assert (rod["chain_long"], rod["core_rings"], rod["end_cyano"], bent["links_ester"], bent["esters_inward"]) == (
        5,
        2,
        1,
        2,
        2,
    )
    assert rod["bend_angle_deg"] > 175 and 105 < bent["bend_angle_deg"] < 135
    assert rod["dipole_along_debye"] > 3 * rod["dipole_across_debye"]
    assert chloro["apex_flank_bulk"] > 0 == chloro["apex_inner_bulk"]


def test_length_rises_along_a_series():
    lengths = lcdesign.descriptors([BENT.format("C" * n) for n in range(4, 15)], "length_angstrom")["length_angstrom"]
    assert (np.diff(lengths) > 0).all()


def test_rings_are_diequatorial_and_chains_trans():
    mol = extended_conformer(require_molecule("CCCCCC1CCC(C2CCC(CCC)CC2)CC1"))
    for pattern in ("[C;!R][C;!R][C;!R][C;!R]", "[C]!@[C;R]@[C]@[C]"):
        for atoms in mol.GetSubstructMatches(Chem.MolFromSmarts(pattern)):
            assert abs(AllChem.GetDihedralDeg(mol.GetConformer(), *atoms)) > 160


def test_own_coordinates_are_kept_on_request():
    mol = extended_conformer(require_molecule(CB5))
    mol.GetConformer().SetPositions(2 * mol.GetConformer().GetPositions())
    kept, remade = (
        lcdesign.descriptors([mol], "GeomDiameter", keep_coordinates=keep)["GeomDiameter"][0] for keep in (True, False)
    )
    assert kept == pytest.approx(2 * remade)
    assert "no 3D" in lcdesign.descriptors([CB5], "WHIM", keep_coordinates=True)["reason"][0]


def test_two_runs_share_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path))
    smiles = ["C" * n + "O" for n in range(1, 30)]
    runs = [
        subprocess.Popen(command("descriptors", *smiles, "--pool", "Chi", "--format", "csv"), stdout=subprocess.PIPE)
        for _ in "ab"
    ]
    assert len({run.communicate()[0] for run in runs}) == 1 and not any(run.returncode for run in runs)
    monkeypatch.setattr(ours, "_calculate", None)
    assert lcdesign.descriptors(smiles[:9], "Chi")["Xp-0d"].notna().all()


def test_an_unusable_cache_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path / "file"))
    assert lcdesign.descriptors(CB5, "nC")["nC"][0] == 18 and lcdesign.screen(CB5)["lc"][0]


def test_a_damaged_cache_is_computed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path))
    assert lcdesign.descriptors(CB5, "nC")["nC"][0] == 18
    (path,) = tmp_path.rglob("*.sqlite")
    for damaged in (path.read_bytes().replace(np.float64(18).tobytes(), np.float64(19).tobytes()), b"x" * 5000):
        path.write_bytes(damaged)
        assert lcdesign.descriptors(CB5, "nC")["nC"][0] == 18
    assert not path.exists()


@pytest.mark.parametrize("molecules", [["C(", CB5, "C)"], ["C(", "C)"]])
def test_bad_rows_keep_their_places(molecules):
    rows = lcdesign.descriptors(molecules, "nC,MPC2")
    assert list(rows)[-5:] == ["canonical_smiles", "nC", "MPC2", "status", "reason"]
    assert list(rows["nC"] == 18) == list(rows["status"] == "ok") == [smiles == CB5 for smiles in molecules]


def test_unknown_names_get_a_hint():
    with pytest.raises(InputError, match=r"did you mean.*JGI9"):
        lcdesign.descriptors(CB5, "JGI99")
