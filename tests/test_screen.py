import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from conftest import BENT, BENT8, CB5, DATA, INPUTS, cli, command
from rdkit import Chem

import lcdesign
from lcdesign.screening import domain

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_mesogens_and_everyday_molecules():
    rows = lcdesign.screen([CB5, BENT8, "CCO", "c1ccccc1", "c1ccccc1-c1ccccc1", "CC(=O)Oc1ccccc1C(=O)O"])
    assert list(rows["lc"]) == [True, True, False, False, False, False]
    assert list(rows["clearing_c"].notna()) == [True, True, False, False, False, False]
    assert rows["clearing_c_lo"][0] < rows["clearing_c"][0] < rows["clearing_c_hi"][0]


def test_intervals_widen_away_from_the_data():
    rows = lcdesign.screen([CB5, "CCCCCc1ccc2cc(C(=O)Sc3ccc(-c4nnc(C#N)s4)cc3)ccc2c1"])
    widths = rows["clearing_c_hi"] - rows["clearing_c_lo"]
    assert rows["similarity"][1] < rows["similarity"][0] and widths[1] > 2 * widths[0]


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("CCCCC[C@H]1CC[C@@H](c2ccc(C#N)cc2)CC1", "cis ring"),
        ("CCCCC[C@H]1CC[C@H](c2ccc(C#N)cc2)CC1", ""),
        (r"CCCCc1ccc(/N=C\c2ccc(OC)cc2)cc1", "Z double bond"),
        (r"CC/C=C\CCCCOc1cnc(-c2ccc(CCCCCCC)cc2)nc1", ""),
        ("CCCCCc1ccc(-c2ccc([Sn](C)(C)C)cc2)cc1", "Sn"),
        ("CCCCCCCCOc1ccc(Cc2ccc(OCCCCCCCC)cc2)cc1", "unlike"),
        ("CCCCCCCCOc1ccc(C(=O)Oc2ccccc2OC(=O)c2ccc(OCCCCCCCC)cc2)cc1", "short bent-core"),
        pytest.param(
            "CCCCCCCCOc1ccc(C(=O)Oc2ccccc2OC(=O)c2ccc(OCCCCCCCC)cc2)cc1",
            "shorter or more bent",
            marks=pytest.mark.xfail(strict=True, reason="a weaker core of this shape is among the measured mesogens"),
        ),
    ],
)
def test_domain(smiles, reason):
    row = lcdesign.screen(smiles).iloc[0]
    assert row["in_domain"] == (not reason) and reason in row["reason"]


def test_a_domain_check_is_one_function(monkeypatch):
    monkeypatch.setattr(domain, "DOMAIN_CHECKS", list(domain.DOMAIN_CHECKS))
    domain.domain_check(lambda candidate, _: "a nitrile" if "#N" in candidate.molecule.key else None)
    assert list(lcdesign.screen([CB5, BENT8])["reason"]) == ["a nitrile", ""]


def test_molecules_and_frames_as_input():
    frame = pd.DataFrame({"mol": [Chem.MolFromSmiles(CB5), None], "lc": [1, 2]}, index=["a", "b"])
    rows = lcdesign.screen(frame)
    assert (
        list(rows.index) == ["a", "b"] and list(rows["input_lc"]) == [1, 2] and list(rows["status"]) == ["ok", "error"]
    )
    assert lcdesign.screen([Chem.MolFromSmiles(CB5)])["p_lc"][0] == rows["p_lc"]["a"]


def test_top_and_min_p():
    everything = lcdesign.screen(DATA / "candidates.csv")
    assert list(lcdesign.screen(DATA / "candidates.csv", top=2)["p_lc"]) == list(everything["p_lc"].nlargest(2))
    assert "aspirin" not in set(lcdesign.screen(DATA / "candidates.csv", min_p=0.5)["name"])


@pytest.mark.parametrize("model", ["2d-fsl-sknn", "2d3d-ga-pnn", "2d-dt"])
def test_the_papers_models_know_only_five_ring_bent_cores(model):
    rows = lcdesign.screen([BENT8, CB5], model)
    assert rows["lc"][0] and list(rows["in_domain"]) == [True, False]


def test_standard_input_and_sdf_round_trip(tmp_path):
    assert cli("screen", "-o", tmp_path / "o.sdf", stdin=f"{CB5} five CB\nC1CC $$$$\n").code == 0
    records = list(Chem.SDMolSupplier(str(tmp_path / "o.sdf")))
    assert [(m.GetProp("_Name"), m.GetProp("status")) for m in records][:1] == [("five CB", "ok")] and len(records) == 2


def test_bad_input_gets_one_line(tmp_path):
    (tmp_path / "empty.smi").touch()
    (tmp_path / "cut.sdf").write_bytes((INPUTS / "latin1.sdf").read_bytes()[:500])
    assert cli("screen", tmp_path / "absent.csv").fails_with("no such file")
    assert cli("screen", tmp_path / "empty.smi").fails_with("no molecules")
    assert cli("screen", tmp_path / "cut.sdf", "-o", tmp_path / "o.csv").fails_with("truncated")
    assert cli("screen", CB5, "--model", tmp_path / "cut.sdf").fails_with("damaged")
    assert cli("screen", CB5, "-o", tmp_path / "no" / "o.csv").fails_with("no folder")
    assert cli("screen", tmp_path / "cut.sdf", "-o", tmp_path / "cut.sdf").fails_with("is an input")
    assert cli("screen", CB5, "C1CC", "--strict").fails_with("ring is not closed")
    assert not (tmp_path / "o.csv").exists()


@pytest.fixture
def long_file(tmp_path):
    path = tmp_path / "long.smi"
    path.write_text("".join(f"{BENT.format('C' * (1 + i % 18))} {i}\n" for i in range(30_000)))
    return path


@posix_only
def test_interrupt_leaves_no_file(long_file):
    run = subprocess.Popen(
        command("screen", long_file, "-o", long_file.with_name("out.csv")),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not any(path.stat().st_size for path in long_file.parent.glob(".*part*")):
        assert run.poll() is None
        time.sleep(0.02)
    os.killpg(run.pid, signal.SIGINT)
    assert (run.communicate()[1], run.returncode) == (b"", 130)
    assert list(long_file.parent.iterdir()) == [long_file]


@posix_only
def test_a_closed_pipe_is_quiet(long_file):
    run = subprocess.Popen(
        command("screen", long_file, "--format", "csv"), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert run.stdout.readline().startswith(b"smiles,name")
    run.stdout.close()
    assert run.stderr.read() == b""
    run.wait()


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"rdkit", "pandas", "numpy"}),
        (["screen", CB5], {"sklearn", "scipy", "matplotlib", "mordred", "requests"}),
        (["color", "20:25:55"], {"rdkit", "sklearn", "statsmodels", "scipy", "matplotlib"}),
    ],
)
def test_heavy_imports_stay_lazy(arguments, absent):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *command(*arguments)[1:]], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0
    assert not absent & {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_page_sorts_filters_and_escapes(tmp_path, open_page):
    assert cli("screen", INPUTS / "mixed-rows.csv", "-o", tmp_path / "p.html").code == 0
    page = open_page(tmp_path / "p.html")
    assert page.locator("tbody b").count() == 0 and page.get_by_text("<b>bold</b>").count() == 1
    assert page.evaluate("document.images[0].naturalWidth") > 100
    page.locator("th", has_text="Chance of a mesophase").click()
    chances = [float(text) for text in page.locator("tbody td:nth-child(3)").all_inner_texts() if text]
    assert chances == sorted(chances, reverse=True) and len(chances) == 9
    page.fill("#filter", "clearing_c > 150, bold")
    assert page.locator("tbody tr:visible").count() == 1
    page.fill("#filter", "Clearing point > 150, bold")
    assert page.locator("tbody tr:visible").count() == 1
