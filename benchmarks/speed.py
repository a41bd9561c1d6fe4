"""Time every feature through the command line and Python, small and large, beside its floor or peer.

`python -m benchmarks.speed [features] [targets] [memory]`; all three by default. Use an otherwise idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil
from PIL import Image
from rdkit import Chem
from rdkit.Chem import AllChem, rdFingerprintGenerator

import lcdesign
from benchmarks import markdown
from benchmarks.database import database_table
from benchmarks.examples import wavelength
from benchmarks.peer import Peer
from benchmarks.simulated_textures import frames, write_run
from lcdesign import ordinal
from lcdesign.design.libraries.short_list import build_library
from lcdesign.files.downloads import cache_folder
from lcdesign.files.tables import read_table
from lcdesign.learn.estimators.kohonen import train_map
from lcdesign.learn.kernels import squared_distances
from lcdesign.measurements.public import five_ring_rows
from lcdesign.molecules.geometry.conformers import extended_conformer
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import batched, map_chunks, one_thread

ONE = lcdesign.Workers(jobs=1)
CB5 = "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1"
BLOCKS = pd.DataFrame(
    [
        (kind, smiles)
        for kind, blocks in {
            "core": "*c1cccc(*)c1 *c1cccc(*)c1C *c1ccc(Cl)c(*)c1 *c1ccc(C#N)c(*)c1 *c1cccc(*)c1[N+](=O)[O-]",
            "ring": "*c1ccc(*)cc1 *c1ccc(*)c(F)c1 *c1ccc(*)c(F)c1F *c1cnc(*)nc1 *C1CCC(*)CC1",
            "link": "** *C(=O)O* *C=N* *N=N* *C#C*",
            "chain": "*CCC *CCCCC *CCCCCCC *OCCCC *OCCCCCCCC *OCCCCCCCCCCCC *C#N *F",
        }.items()
        for smiles in blocks.split()
    ],
    columns=["kind", "smiles"],
)
HOST = "melting < -10, clearing > 80, delta_eps > 8"
RNG = np.random.default_rng(2027)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def shell(*arguments: object) -> None:
    python("-m", "lcdesign", *arguments)


def watched(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak MB of the largest process."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(
        [sys.executable, "-m", "lcdesign", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(process.memory_info().rss for process in (run, *run.children())))
        time.sleep(0.02 if time.perf_counter() - start < 3 else 0.2)
    if run.returncode:
        raise RuntimeError(f"lcdesign {' '.join(map(str, arguments))} failed")
    return time.perf_counter() - start, peak / 1e6


def bent_cores(count: int) -> Path:
    """Distinct five-ring bent-cores, drawn from a library of over a billion."""
    library, path = build_library(BLOCKS, ["bent-core"], [], True), Path(f"bent{count}.smi")
    numbers = np.sort(RNG.choice(library.size, count, replace=False)).tolist()
    path.write_text("".join(f"{smiles}\n" for smiles, *_ in library.members(numbers)))
    return path


def rods(count: int) -> Path:
    library = build_library(shapes="rod")
    made = library.members(RNG.choice(library.size, count, replace=False).tolist())
    return table_file(f"rods{count}.csv", pd.DataFrame({"smiles": [one.smiles for one in made]}))


def simulated_sheet(count: int) -> Path:
    sequences = [f"Cr {RNG.integers(40, 90)} SmA 95 N {RNG.integers(100, 200)} I" for _ in range(count)]
    return table_file(f"own{count}.csv", pd.read_csv(rods(count)).assign(phases=sequences))


def parse_and_fingerprint(path: Path) -> None:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    for smiles in path.read_text().split():
        generator.GetFingerprint(Chem.MolFromSmiles(smiles))


def micrographs(count: int, size: int = 1070) -> Path:
    """Simulated JPEGs, 800 × 1070 at full size."""
    folder = Path(f"frames{count}-{size}")
    folder.mkdir(exist_ok=True)
    pictures = [Image.fromarray(p[:800]) for p in frames(np.array([30.0, 31, 32]), 40, size=size)]
    for index in range(count):
        pictures[index % 3].save(folder / f"{index}.jpg", quality=90)
    return folder


def decode(folder: Path) -> None:
    for path in folder.rglob("*.jpg"):
        np.asarray(Image.open(path))


def bare_cubic(blends: np.ndarray) -> np.ndarray:
    a, b, c = blends.T
    return np.column_stack(
        [a, b, c, a * b, a * c, b * c, a * b * (a - b), a * c * (a - c), b * c * (b - c), a * b * c]
    ) @ np.ones(10)


def table_file(name: str, frame: pd.DataFrame) -> Path:
    frame.to_csv(name, index=False)
    return Path(name)


def spectra_file(count: int) -> Path:
    nm = np.linspace(200, 1000, 2048)
    bands = 30 * np.exp(-(((nm - RNG.uniform(450, 700, (count, 1))) / 15) ** 2))
    columns = {f"s{i}": band + RNG.normal(5, 0.4, 2048) for i, band in enumerate(bands)}
    return table_file("spectra.csv", pd.DataFrame({"nm": nm} | columns).round(2))


def cases(large: bool) -> Iterator[tuple[str, list, Callable[[], object], Callable[[], object] | None]]:
    """Each feature's name, command line, Python call, and floor."""

    def size(small: int, big: int) -> int:
        return big if large else small

    molecules = bent_cores(size(10, 10_000))
    yield (
        f"screen, {size(10, 10_000):,}",
        ["screen", molecules, "-o", "o.csv"],
        partial(lcdesign.screen, molecules),
        partial(parse_and_fingerprint, molecules),
    )
    some = bent_cores(size(5, 300))
    yield f"screen to html, {size(5, 300)}", ["screen", some, "-o", "o.html"], None, None
    yield (
        f"descriptors 2d, {size(5, 300)}",
        ["descriptors", some, "--no-cache", "-o", "o.csv"],
        partial(lcdesign.descriptors, some, cache=False),
        partial(mordred, some),
    )
    rows = table_file(
        "train.csv", database_table()[["smiles", "melting_c"]].dropna().sample(size(60, 800), random_state=0)
    )
    yield (
        f"train, {size(60, 800)}",
        ["train", rows, "--target", "melting_c"],
        partial(lcdesign.train, rows, "melting_c"),
        None,
    )
    n = f"1-{size(12, 100)}"
    yield f"series, n = {n}", ["series", CB5, "--n", n], partial(lcdesign.series, CB5, n), None
    parent = some.read_text().split()[0] if large else CB5
    yield (
        f"design modify, {size(2, 5)} rings",
        ["design", "modify", parent],
        partial(lcdesign.design_modify, parent),
        None,
    )
    yield (
        f"explain with its page, {size(2, 5)} rings",
        ["explain", parent, "-o", "o.html"],
        partial(lcdesign.explain, parent),
        None,
    )
    own = simulated_sheet(size(10, 1000))
    yield (
        f"screen 10 with {size(10, 1000):,} measured",
        ["screen", bent_cores(10), "--measured", own],
        partial(lcdesign.screen, bent_cores(10), measured=own),
        None,
    )
    yield (
        f"screen with Δε and enthalpy, {size(5, 300)}",
        ["screen", some, "--also", "delta_eps,enthalpy_kj_mol"],
        partial(lcdesign.screen, some, also="delta_eps,enthalpy_kj_mol"),
        None,
    )
    stock = rods(size(20, 200))
    yield (
        f"design host, 5 of {size(20, 200)} structures",
        ["design", "host", stock, "-k", 5, "--goal", HOST],
        partial(lcdesign.design_host, stock, HOST, 5),
        None,
    )
    for option, text in (("phase", "SmA"),) if large else (("substructure", "tolane"),):
        search = partial(lcdesign.search_data, **{option: text})
        yield f"data search by {option}", ["data", "search", f"--{option}", text], search, None
    count = size(1000, 20_000)
    yield (
        f"design library, {count:,}",
        ["design", "library", "--goal", "60-120", "--sample", count],
        partial(lcdesign.design_library, "60-120", sample=count),
        None,
    )
    blends = table_file(
        "blends.csv",
        pd.DataFrame((100 * RNG.dirichlet([1] * 3, size(10, 100_000))).round(2), columns=["COC", "CC", "CP"]),
    )
    yield (
        f"color from a file, {size(10, 100_000):,}",
        ["color", blends, "-o", "o.csv"],
        partial(lcdesign.color, blends),
        lambda: bare_cubic(pd.read_csv(blends).to_numpy()),
    )
    yield (
        f"color --target, top {size(3, 30)}",
        ["color", "--target", 550, "--top", size(3, 30)],
        partial(lcdesign.color_target, 550, top=size(3, 30)),
        None,
    )
    parts = 100 * RNG.dirichlet([2] * 3, size(20, 300)).repeat(3, axis=0)
    measured = table_file(
        "fit.csv", pd.DataFrame(parts, columns=list("ABC")).assign(nm=wavelength(parts) + RNG.normal(0, 2, len(parts)))
    )
    yield (
        f"mixture fit, {size(20, 300)} blends",
        ["mixture", "fit", measured, "-o", "m.lcd"],
        partial(lcdesign.mixture_fit, measured),
        None,
    )
    yield (
        f"mixture predict, {len(parts)}",
        ["mixture", "predict", measured, "--model", "m.lcd"],
        partial(lcdesign.mixture_predict, measured, "m.lcd"),
        None,
    )
    yield (
        f"mixture map, {size(20, 300)} blends",
        ["mixture", "map", "--model", "m.lcd", "-o", "o.png"],
        partial(lcdesign.mixture_map, "m.lcd"),
        None,
    )
    yield (
        f"mixture plan, {size(3, 10)} components",
        ["mixture", "plan", size(3, 10), "--design", "d-optimal"],
        partial(lcdesign.mixture_plan, size(3, 10), "d-optimal"),
        None,
    )
    other = table_file(
        "other.csv",
        pd.DataFrame(parts, columns=list("ABC")).assign(
            clearing_c=parts @ [0.45, 0.85, 0.6] + RNG.normal(0, 0.3, len(parts))
        ),
    )
    lcdesign.mixture_fit(other, model="linear", output="c.lcd")
    goal = "wavelength = 560, max clearing"
    yield (
        f"mixture optimize, top {size(3, 30)}",
        ["mixture", "optimize", "--model", "m.lcd,c.lcd", "--goal", goal, "--top", size(3, 30)],
        partial(lcdesign.mixture_optimize, ["m.lcd", "c.lcd"], goal, top=size(3, 30)),
        None,
    )
    shares = RNG.uniform(1, 4, (size(10, 2000), size(1, 6)))
    twists = shares @ [100, -10, 30, -50, 5, 15][: shares.shape[1]] * RNG.normal(1, 0.01, len(shares))
    doped = table_file("doped.csv", pd.DataFrame(shares).add_prefix("D").assign(pitch_nm=1e5 / np.abs(twists)))
    yield (
        f"mixture dopant, {shares.shape[1]} in {len(shares):,} rows",
        ["mixture", "dopant", doped, "--target", 550],
        partial(lcdesign.mixture_dopant, doped, 550),
        None,
    )
    spectra = spectra_file(size(3, 300))
    yield (
        f"mixture peaks, {size(3, 300)}",
        ["mixture", "peaks", spectra],
        partial(lcdesign.mixture_peaks, spectra),
        None,
    )
    pure = table_file(
        "pure.csv", pd.DataFrame(RNG.uniform(20, 60, (size(3, 50), 3)), columns=["melting_c", "enthalpy", "clearing_c"])
    )
    yield (
        f"mixture eutectic, {size(3, 50)}",
        ["mixture", "eutectic", pure],
        partial(lcdesign.mixture_eutectic, pure),
        None,
    )
    run = micrographs(size(10, 1000))
    yield (
        f"texture features, {size(10, 1000):,}",
        ["texture", "features", run, "-o", "o.csv"],
        partial(lcdesign.texture_features, run),
        partial(decode, run),
    )
    yield (
        f"texture transitions, {size(10, 1000):,}",
        ["texture", "transitions", run, "--start", "30", "--rate", "0.1"],
        partial(lcdesign.texture_transitions, run, start=30, rate=0.1),
        partial(decode, run),
    )
    tree, count = Path(f"tree{large}"), 8 * size(10, 300)
    for video in range(4):
        for label, smectic in (("N", 0), ("SmA", 39)):
            write_run(tree / label / str(video), np.linspace(25, 38, count // 8), 40, smectic, suffix="jpg", seed=video)
    yield (
        f"texture train, {count:,}",
        ["texture", "train", tree, "-o", "t.lcd"],
        partial(lcdesign.texture_train, tree),
        None,
    )
    yield (
        f"texture predict, {count:,}",
        ["texture", "predict", tree, "--model", "t.lcd"],
        partial(lcdesign.texture_predict, tree, "t.lcd"),
        partial(decode, tree),
    )
    yield f"texture explain, {count:,}", ["texture", "explain", tree], partial(lcdesign.texture_explain, tree), None
    yield f"texture map, {count:,}", ["texture", "map", tree], partial(lcdesign.texture_map, tree), None


def mordred(path: Path) -> None:
    from mordred import Calculator, descriptors

    calculator = Calculator(descriptors, ignore_3D=True)
    for smiles in path.read_text().split():
        calculator(Chem.MolFromSmiles(smiles))


def features() -> list[dict]:
    table = []
    for large in (False, True):
        for index, (name, arguments, call, floor) in enumerate(cases(large)):
            elapsed, peak = watched(*arguments)
            times = [f"{seconds(work, 1 if large else 2):.3g}" if work else "" for work in (call, floor)]
            table.append(
                (
                    index,
                    {
                        "Feature": name,
                        "Shell, s": f"{elapsed:.3g}",
                        "Peak MB": f"{peak:.0f}",
                        "Python, s": times[0],
                        "Floor, s": times[1],
                    },
                )
            )
    return [row for _, row in sorted(table, key=lambda item: item[0])]


def _converged_conformer(smiles: str) -> None:
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    if AllChem.EmbedMolecule(mol, randomSeed=1) == 0:
        AllChem.MMFFOptimizeMolecule(mol, maxIters=100_000)


def pairs() -> Iterator[tuple[str, str, float, float]]:
    """What is compared, the goal for ours over theirs, our seconds and theirs."""
    import ordpy
    from minisom import MiniSom

    path = bent_cores(10_000)
    smiles = path.read_text().split()
    alone = seconds(partial(lcdesign.screen, smiles, workers=ONE), 2)
    yield (
        "screen 10,000 bent-cores on one core; RDKit's parsing and one fingerprint",
        "≤ 2.2",
        alone,
        seconds(partial(parse_and_fingerprint, path), 2),
    )
    peer = Peer(database_table().eval("lc = lc.mask(presumed, 0)").query("not textbook"))
    with one_thread():
        yield (
            "the same; the peer, its SVC as one matrix product",
            "≤ 0.5",
            alone,
            seconds(partial(peer.predict, smiles)),
        )
        peer.classifier.use_libsvm_kernel()
        plain = 10 * seconds(partial(peer.predict, smiles[::10]))
    yield "the same; the peer with scikit-learn's own RBF SVC (a tenth of the molecules × 10)", "≤ 0.5", alone, plain
    yield (
        "the same on two cores; on one",
        "≤ 0.59",
        seconds(partial(lcdesign.screen, smiles, workers=lcdesign.Workers(2)), 2),
        alone,
    )
    few, work = list(batched(smiles[:1000], 250)), partial(lcdesign.screen, workers=ONE)
    yield (
        "our parallel map on 1,000 of them; joblib's Parallel, its workers' start included",
        "≤ 1",
        seconds(lambda: list(map_chunks(work, few, lcdesign.Workers(2)))),
        seconds(lambda: joblib.Parallel(2)(joblib.delayed(work)(chunk) for chunk in few)),
    )
    yield (
        "screen one molecule from the shell; importing RDKit and pandas",
        "≤ 2",
        seconds(partial(shell, "screen", CB5), 9),
        seconds(partial(python, "-c", "import rdkit.Chem, pandas"), 9),
    )
    yield (
        "color one blend from the shell; importing pandas",
        "≤ 1.5",
        seconds(partial(shell, "color", "20:25:55"), 9),
        seconds(partial(python, "-c", "import pandas"), 9),
    )
    blends = RNG.dirichlet([1] * 3, 10**6)
    yield (
        "color a million blends; the bare NumPy cubic",
        "≤ 5",
        seconds(partial(lcdesign.color, blends), 5),
        seconds(partial(bare_cubic, blends), 5),
    )
    sheet = table_file("blends.csv", pd.DataFrame((100 * blends[:100_000]).round(2), columns=["COC", "CC", "CP"]))
    yield (
        "color on a file of 100,000 rows; pandas' reading of it",
        "≤ 10",
        seconds(partial(lcdesign.color, sheet), 9),
        seconds(partial(pd.read_csv, sheet), 9),
    )
    spectra = spectra_file(300)
    yield (
        "peaks of 300 spectra from the shell; a script that reads them with pandas",
        "≤ 3",
        seconds(partial(shell, "mixture", "peaks", spectra), 5),
        seconds(partial(python, "-c", f"import pandas; pandas.read_csv('{spectra}')"), 5),
    )
    yield (
        "the same in Python; our table reader alone",
        "≤ 3",
        seconds(partial(lcdesign.mixture_peaks, spectra), 5),
        seconds(lambda: (table := read_table(spectra)).matrix(table.columns), 5),
    )
    library = build_library()
    members = [s for s, *_ in library.members(sorted(RNG.choice(library.size, 100_000, replace=False).tolist()))]
    yield (
        "design library of 100,000; screen on as many of its molecules",
        "≤ 1.3",
        seconds(partial(lcdesign.design_library, "60-120", sample=100_000)),
        seconds(partial(lcdesign.screen, members)),
    )
    five_ring = list(five_ring_rows()["smiles"])
    assert all(extended_conformer(require_molecule(s)) for s in five_ring)
    yield (
        "conformers; ETKDG and MMFF94 to convergence",
        "≤ 0.25",
        seconds(lambda: [extended_conformer(require_molecule(s)) for s in five_ring[::8]]),
        seconds(lambda: [_converged_conformer(s) for s in five_ring[::8]]),
    )
    describe = partial(lcdesign.descriptors, smiles[:200], "2d+3d")
    first = seconds(describe)
    yield "descriptors from the cache; their first run", "≤ 0.05", seconds(describe, 2), first
    rows = RNG.normal(size=(250, 5)) @ RNG.normal(size=(5, 20)) + RNG.normal(0, 0.3, (250, 20))
    som, ours = (
        MiniSom(12, 12, 20, sigma=1.2, topology="hexagonal", random_seed=0),
        partial(train_map, rows, 20, 12, 350, False),
    )
    som.pca_weights_init(rows)  # it ends on our last radius, and has settled by 30 epochs
    theirs = seconds(partial(som.train, rows, 30, use_epochs=True, random_order=True))
    error = np.sqrt(squared_distances(rows, ours()).min(axis=1)).mean()
    with one_thread():
        yield (
            f"a 12×12 Kohonen map (quantisation error {error:.2f}); MiniSom ({som.quantization_error(rows):.2f})",
            "≤ 0.05",
            seconds(ours, 5),
            theirs,
        )
    folder = micrographs(200)
    grey = ordinal.grey_levels(np.asarray(Image.open(folder / "0.jpg")))
    yield (
        "75 patterns of 800×1070 pixels; ordpy",
        "≤ 0.001",
        seconds(partial(ordinal.pattern_frequencies, grey), 30),
        seconds(partial(ordpy.two_by_two_patterns, grey)),
    )
    yield (
        "416 edges; ordpy",
        "≤ 0.001",
        seconds(partial(ordinal.edge_weights, grey), 30),
        seconds(partial(ordpy.ordinal_network, grey, 2, 2)),
    )
    run = micrographs(1000)
    transitions, files = partial(lcdesign.texture_transitions, run, start=30, rate=0.1), list(run.glob("*.jpg"))
    yield (
        "transitions in 1,000 JPEGs on one core; decoding them",
        "≤ 3",
        seconds(partial(transitions, workers=ONE), 2),
        seconds(partial(decode, run), 2),
    )
    with ThreadPoolExecutor(2) as pool:
        both = seconds(lambda: list(pool.map(lambda path: np.asarray(Image.open(path)).size, files)), 2)
    yield "the same on two cores", "≤ 3", seconds(partial(transitions, workers=lcdesign.Workers(2)), 2), both
    yield (
        "features of 200 JPEGs on one core; decoding them",
        "≤ 4",
        seconds(partial(lcdesign.texture_features, folder, workers=ONE), 3),
        seconds(partial(decode, folder), 3),
    )


def targets() -> list[dict]:
    return [
        {
            "Ours; theirs": what,
            "Ours, s": f"{ours:.3g}",
            "Theirs, s": f"{theirs:.3g}",
            "Ratio": f"{ours / theirs:.2g}",
            "Goal": goal,
        }
        for what, goal, ours, theirs in pairs()
    ]


def memory() -> list[dict]:
    runs = {f"screen, {n:,} to csv": ["screen", bent_cores(n), "-o", "o.csv"] for n in (100_000, 1_000_000)}
    runs |= {f"design library, {n:,}": ["design", "library", "--sample", n] for n in (10_000, 100_000)}
    runs |= {
        f"texture features, {n:,} small frames": ["texture", "features", micrographs(n, 128), "-o", "o.csv"]
        for n in (1000, 10_000)
    }
    ramp = ["--start", 30, "--rate", 0.01]
    runs |= {
        f"texture transitions, {n:,} small frames": ["texture", "transitions", micrographs(n, 128), *ramp]
        for n in (1000, 10_000)
    }
    runs["compare, one split of all models"] = [
        "compare",
        "--protocols",
        "85:15",
        "--repeats",
        1,
        "--checkpoint",
        "fresh",
    ]
    return [
        dict(zip(("Run", "Seconds", "Peak MB"), (name, *(f"{x:.0f}" for x in watched(*arguments)))))
        for name, arguments in runs.items()
    ]


def main() -> None:
    public, home = cache_folder().resolve(), Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LCDESIGN_CACHE"] = scratch  # so that no descriptor is cached yet
        shell("data", "get", "--from", public)
        for part in (features, targets, memory):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print(markdown(part()), flush=True)
        os.chdir(home)


if __name__ == "__main__":
    main()
