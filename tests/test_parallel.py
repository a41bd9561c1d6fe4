import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import joblib
import pandas as pd
import psutil
import pytest
from conftest import BENT, DATA, cli, command
from rdkit import Chem

import lcdesign
from lcdesign import InputError, Workers, storage
from lcdesign.parallel import map_chunks

SMILES = [BENT.format("C" * (1 + i % 17)).replace("C(=O)O", "OC(=O)", i % 2) for i in range(1300)]


def test_order_and_bounded_reading():
    taken = []
    results = map_chunks(abs, (taken.append(i) or -i for i in range(500)), Workers(2))
    assert [next(results) for _ in range(20)] == list(range(20))
    assert len(taken) < 40
    results.close()


def test_any_number_of_jobs_gives_the_same_rows():
    assert lcdesign.screen(SMILES, workers=Workers(1)).equals(lcdesign.screen(SMILES, workers=Workers(2)))


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_a_killed_worker_is_reported():
    def molecules():
        for index, smiles in enumerate(SMILES * 30):
            for worker in psutil.Process().children() if index == 2000 else ():
                if "popen_loky" in " ".join(worker.cmdline()):
                    worker.kill()
            yield smiles

    with pytest.raises(InputError, match="worker process died"):
        lcdesign.screen(molecules(), workers=Workers(2))


def test_a_killed_run_resumes_without_redoing_chunks(tmp_path):
    source, folder = tmp_path / "in.smi", tmp_path / "done"
    source.write_text("\n".join("C" * (row // 500) + smiles for row, smiles in enumerate(SMILES * 6)))
    arguments = ("screen", source, "--checkpoint", folder, "--jobs", 1, "--format", "csv")
    run = subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL)
    while len(list(folder.glob("*.chunk"))) < 2:
        time.sleep(0.02)
    run.kill()
    run.wait()
    before = {path: path.stat().st_mtime_ns for path in folder.glob("*.chunk")}
    assert cli(*arguments).out == cli("screen", source, "--format", "csv").out
    assert (
        before == {path: path.stat().st_mtime_ns for path in before}
        and len(before) < len(list(folder.glob("*.chunk"))) == 16
    )


@pytest.mark.parametrize(
    "call",
    [
        partial(lcdesign.screen, pd.DataFrame({"mol": [Chem.MolFromSmiles(SMILES[0]), None]})),
        partial(lcdesign.descriptors, ["C1CC"], "mesogen2d"),
        partial(lcdesign.design_library, "60-120", sample=100),
        partial(lcdesign.texture_transitions, DATA / "simulated-textures" / "run1"),
        partial(lcdesign.texture_explain, DATA / "simulated-textures" / "runs.csv", shap=False),
    ],
    ids=lambda call: call.func.__name__,
)
def test_checkpoints_give_back_what_was_computed(call, tmp_path, monkeypatch):
    first = call(workers=Workers(1, checkpoint=tmp_path))
    monkeypatch.setattr(storage, "write_archive", None)
    pd.testing.assert_frame_equal(call(workers=Workers(1, checkpoint=tmp_path)), first)


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, protocol="tcp") as local:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host", "127.0.0.1"]
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen([*start, *options], stderr=subprocess.DEVNULL, cwd=Path.home()) for _ in range(2)]
        try:
            local.wait_for_workers(2, timeout=90)
            yield Workers(scheduler=local.scheduler_address), workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_dask_gives_the_local_rows_even_when_a_worker_is_killed(cluster):
    remote, workers = cluster
    for verb in (
        partial(lcdesign.descriptors, SMILES[:40], "mesogen2d,JGI9"),
        partial(lcdesign.design_library, "60-120", sample=600),
    ):
        assert verb(workers=remote).equals(verb())

    def molecules():
        for index, smiles in enumerate(SMILES * 3):
            if index == 3500:
                workers[0].kill()
            yield smiles

    assert lcdesign.screen(molecules(), workers=remote).equals(lcdesign.screen(SMILES * 3))
    assert workers[0].poll() is not None
