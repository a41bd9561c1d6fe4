"""A verb gives the same result whatever other threads are doing."""

import gc
import pickle
import random
import sqlite3
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CB5, DATA, INPUTS
from threadpoolctl import threadpool_info

import lcdesign
from lcdesign import Workers, reports, storage
from lcdesign.learn.estimators.genetic import Search
from lcdesign.molecules.descriptors import calculation
from lcdesign.parallel import map_chunks
from lcdesign.textures import cnn
from lcdesign.threads import no_warnings, one_thread

SMILES = list(pd.read_csv(INPUTS / "structures" / "threads.csv")["smiles"])
COMPOUNDS, BLENDS, TEXTURES = (
    DATA / "simulated-compounds.csv",
    DATA / "simulated-blends.csv",
    DATA / "simulated-textures",
)
IMAGES = pd.DataFrame(
    [
        {"file": str(TEXTURES / run / f"{celsius}.00C.jpg"), "label": label, "group": run}
        for run in ("run1", "run2", "run3")
        for celsius, label in ((28, "SmA"), (30, "SmA"), (36, "N"), (38, "N"))
    ]
)
MORDRED = "JGI9,nAtom,MW,WPath,ATS2m"

# Each takes 0 or 1, so that threads work on different input at once.
WITH_WORKERS = {
    "screen": lambda i, **w: lcdesign.screen(SMILES[i:8:2], "2d-dt" if i else "default", **w),
    "descriptors": lambda i, **w: lcdesign.descriptors(SMILES[i:6:2], f"{MORDRED},GeomDiameter,WHIM1", **w),
    "design_library": lambda i, **w: lcdesign.design_library("60-120", sample=40, seed=i, **w),
    "train": lambda i, **w: lcdesign.train(
        pd.read_csv(COMPOUNDS)[i::2], "phases", method=("cart", "mars")[i], pool=MORDRED, select="none", **w
    ),
    "compare": lambda i, **w: lcdesign.compare(
        pd.read_csv(COMPOUNDS)[i::2], "phases", models=["2D-DT"], protocols=["85:15"], repeats=1, **w
    ),
    "texture_features": lambda i, **w: lcdesign.texture_features(list(IMAGES["file"][i::2]), **w),
    "texture_transitions": lambda i, **w: lcdesign.texture_transitions(TEXTURES / f"run{i + 1}", **w),
    "texture_train": lambda i, **w: lcdesign.texture_train(IMAGES, method=("knn", "default")[i], **w),
    "texture_predict": lambda i, **w: lcdesign.texture_predict(
        list(IMAGES["file"][i::2]), lcdesign.texture_train(IMAGES, method="knn"), **w
    ),
    "texture_explain": lambda i, **w: lcdesign.texture_explain(IMAGES[i:], shap=False, **w),
    "texture_map": lambda i, **w: lcdesign.texture_map(IMAGES, seed=i, **w),
}
VERBS = WITH_WORKERS | {
    "series": lambda i: lcdesign.series(SMILES[20 + i], "3-6"),
    "design_modify": lambda i: lcdesign.design_modify(SMILES[i], top=3),
    "explain": lambda i: lcdesign.explain(SMILES[i], measured=pd.read_csv(COMPOUNDS)[i:9]),
    "search_data": lambda i: lcdesign.search_data(phase=("SmC", "NTB")[i]),
    "design_host": lambda i: lcdesign.design_host(SMILES[i:6], "max range", 2),
    "list_descriptors": lambda i: lcdesign.list_descriptors(),
    "build_library": lambda i: lcdesign.build_library().size,
    "list_data": lambda i: lcdesign.list_data().drop(columns="folder"),
    "color": lambda i: lcdesign.color(("20:25:55", "30:20:50")[i]),
    "color_target": lambda i: lcdesign.color_target(500 + 100 * i, top=1),
    "mixture_fit": lambda i: lcdesign.mixture_fit(BLENDS, model=("linear", "quadratic")[i]),
    "mixture_predict": lambda i: lcdesign.mixture_predict(("20:25:55", "30:20:50")[i], "cubic"),
    "mixture_optimize": lambda i: lcdesign.mixture_optimize("default", ("green", "wavelength = 600")[i], top=1),
    "mixture_dopant": lambda i: lcdesign.mixture_dopant(DATA / "simulated-dopants.csv", 500 + 100 * i),
    "mixture_map": lambda i: lcdesign.mixture_map(),
    "mixture_plan": lambda i: lcdesign.mixture_plan(["A", "B", "C"], "d-optimal", seed=i),
    "mixture_peaks": lambda i: lcdesign.mixture_peaks(
        (DATA / "simulated-spectra.csv", INPUTS / "three-spectra.csv")[i]
    ),
    "check_data": lambda i: lcdesign.check_data(pd.read_csv(DATA / "simulated-compounds.csv")[i:]),
    "mixture_eutectic": lambda i: lcdesign.mixture_eutectic(pd.read_csv(DATA / "invented-components.csv")[i:]),
}


@pytest.fixture
def new_cache(tmp_path_factory, monkeypatch):
    """So that no run is given the descriptors of the one before."""
    return lambda: monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path_factory.mktemp("cache")))


def on_threads(function, inputs=(0, 1, 1, 0)):
    before = sys.getswitchinterval()
    sys.setswitchinterval(2e-4)
    try:
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(function, inputs))
    finally:
        sys.setswitchinterval(before)


def content(result):
    """Every digit of a table or a model."""
    if isinstance(result, pd.DataFrame):
        return result.to_csv()
    arrays = []
    return repr(storage._encode(result, arrays)), [array.tobytes() for array in arrays]


def test_no_verb_is_left_out():
    verbs = {name for name in lcdesign.__all__ if name.islower()}
    assert verbs - VERBS.keys() == {"get_data", "refit", "start_app", "report"}  # these have tests of their own


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_on_threads(name, new_cache):
    if name == "texture_map":
        pytest.importorskip("umap")
    verb = partial(VERBS[name], workers=Workers(1)) if name in WITH_WORKERS else VERBS[name]
    new_cache()
    together = list(map(content, on_threads(verb, (0, 1))))
    new_cache()
    assert together == [content(verb(0)), content(verb(1))]


def test_different_verbs_import_their_libraries_at_once():
    script = f"""
import lcdesign
from concurrent.futures import ThreadPoolExecutor
calls = [
    lambda: lcdesign.screen({CB5!r}),
    lambda: lcdesign.descriptors({CB5!r}, "JGI9"),
    lambda: lcdesign.list_descriptors(),
    lambda: lcdesign.series({CB5!r}, "3-4"),
    lambda: lcdesign.color_target(550, top=1),
    lambda: lcdesign.mixture_fit({str(BLENDS)!r}, model="linear"),
    lambda: lcdesign.texture_transitions({str(TEXTURES / "run1")!r}),
    lambda: lcdesign.train({str(COMPOUNDS)!r}, "phases", method="cart", pool="mesogen2d"),
]
print(len(list(ThreadPoolExecutor(8).map(lambda call: call(), calls))))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("8\n", "")


def test_fetching_and_refitting_on_threads(shared, new_cache, tmp_path):
    def refitted(name):
        lcdesign.get_data(shared / "cholesteric-colour")
        lcdesign.refit(["cholesteric"], tmp_path / name)
        return (tmp_path / name / "cholesteric.lcd").read_bytes()

    if not find_spec("colour"):  # importing it here would change how NumPy prints
        pytest.skip("needs colour-science")
    new_cache()
    assert on_threads(refitted, "ab") == [refitted("c")] * 2
    assert not np.get_printoptions()["legacy"]


@pytest.fixture(scope="module")
def threaded_worker():
    """One worker with four threads. Its cache is not the one that the tests compare it with."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, protocol="tcp") as local:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--host", "127.0.0.1"]
        options = ["--nthreads", "4", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with subprocess.Popen([*start, *options], stderr=subprocess.DEVNULL, cwd=Path.home()) as worker:
            try:
                local.wait_for_workers(1, timeout=90)
                yield Workers(scheduler=local.scheduler_address)
            finally:
                worker.kill()


def test_each_molecule_keeps_its_descriptors_on_a_worker_with_threads(threaded_worker, new_cache):
    table = partial(lcdesign.descriptors, INPUTS / "structures" / "threads.csv", "Autocorrelation,TopologicalCharge")
    new_cache()
    assert table(workers=threaded_worker).equals(table(workers=Workers(1)))


@pytest.mark.parametrize("name", WITH_WORKERS)
def test_a_verb_on_a_worker_with_threads(name, threaded_worker, new_cache):
    if name == "texture_map":
        pytest.importorskip("umap")
    new_cache()
    remote = on_threads(partial(VERBS[name], workers=threaded_worker), (0, 1))
    new_cache()
    assert list(map(content, remote)) == [content(VERBS[name](i, workers=Workers(1))) for i in (0, 1)]


def test_a_seeded_search_gives_the_released_genes_whoever_else_draws():
    def loss(genes):
        random.random()
        return round(float(((genes - 0.3) ** 2).sum()), 2)

    def worst(_):
        rng = np.random.default_rng(0)
        return Search(0.6, 0.2, 15).minimise(loss, rng.random((9, 3)), rng)[-1]

    for genes in on_threads(worst):
        assert genes == pytest.approx([0.27700143267113786, 0.09971442910527542, 0.23657125215756541])


def test_networks_train_on_threads():
    pytest.importorskip("torch")
    tiles = np.random.default_rng(0).integers(256, size=(12, 1, 16, 16), dtype=np.uint8)
    rows, options = np.arange(12), cnn.CnnTraining([2], [4], size=16, epochs=3)

    def predictions(seed):
        network, _ = cnn.fit_network("sequential", tiles, rows % 2, rows[:8], rows[8:], 2, options, seed)
        return network.predict_tiles(tiles).tolist()

    assert on_threads(predictions) == [predictions(seed) for seed in (0, 1, 1, 0)]


def test_figures_are_drawn_on_threads(tmp_path):
    import matplotlib as mpl

    def drawn(name):
        reports.save(lcdesign.mixture_eutectic.result(DATA / "invented-components.csv"), tmp_path / f"{name}.svg")
        return (tmp_path / f"{name}.svg").read_bytes()

    assert on_threads(drawn, "abc") == [drawn("d")] * 3
    assert mpl.rcParams["svg.hashsalt"] is None


def overlapping(context, look):
    """What `look` sees in the second of two threads, once the first has left `context`."""
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        seen = []
        for one, other in ((first, second), (second, first)):
            early, late = context(), context()
            one.submit(early.__enter__).result()
            other.submit(late.__enter__).result()
            one.submit(early.__exit__, None, None, None).result()
            seen.append(other.submit(look).result())
            other.submit(late.__exit__, None, None, None).result()
        return seen


def test_sums_stay_on_one_thread_until_the_last_verb_is_done():
    def limits():
        return {pool["num_threads"] for pool in threadpool_info()}

    before = threadpool_info()
    assert overlapping(one_thread, limits) == [{1}, {1}]
    assert threadpool_info() == before


def test_only_our_own_warnings_are_silenced():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        overlapping(no_warnings, partial(warnings.warn, "ours"))
        with no_warnings():
            other = threading.Thread(target=warnings.warn, args=["another thread's"])
            other.start()
            other.join()
        with no_warnings(RuntimeWarning):
            warnings.warn("another kind", stacklevel=1)
    assert [str(one.message) for one in shown] == ["another thread's", "another kind"]


def test_threads_leave_the_collector_on():
    assert on_threads(lambda _: all(map_chunks(lambda _: gc.isenabled(), range(50), Workers(1)))) == [True] * 4


def test_an_interrupted_conformer_is_not_cached(new_cache, monkeypatch):
    new_cache()
    with monkeypatch.context() as patch:
        patch.setattr(calculation, "extended_conformer", lambda *_, **__: None)
        assert lcdesign.descriptors(CB5, "WHIM1")["WHIM1"].isna().all()
    assert lcdesign.descriptors(CB5, "WHIM1")["WHIM1"][0] > 0


def test_the_released_caches_are_removed_and_nothing_else(tmp_path, monkeypatch):
    chunk = "0123456789abcdef" * 2
    stale = {
        f"comparisons/{chunk}.chunk": pickle.dumps([1]),
        f"comparisons/{chunk}.4242": pickle.dumps([1]),
        "lc-database/index-0.1.0-2025.09.1.lcd": b"PK\x03\x04",
    }
    kept = {
        "comparisons/mine.chunk": pickle.dumps([1]),
        f"comparisons/{chunk[::-1]}.chunk": b"PK\x03\x04",
        "lc-database/index-mine.lcd": b"PK\x03\x04",
        "descriptors/values.csv": b"1",
    }
    for name, data in (stale | kept).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    with closing(sqlite3.connect(tmp_path / "descriptors" / "values.sqlite")) as old:
        old.execute("CREATE TABLE found (structure, family, value, PRIMARY KEY (structure, family))")
    monkeypatch.setenv("LCDESIGN_CACHE", str(tmp_path))
    assert lcdesign.descriptors(CB5, "nAtom")["nAtom"][0] == 38
    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert left == {*kept, "descriptors/checked.sqlite"}
