"""Time every feature through the command line and Python, small and large, beside its floor or peer.

`python -m benchmarks.speed [features] [targets] [memory]`; all three by default. Use an otherwise idle machine.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from PIL import Image
from rdkit import Chem
from rdkit.Chem import AllChem

import lcdesign
from benchmarks import markdown
from benchmarks.database import database_table
from benchmarks.features import features
from benchmarks.floors import bare_cubic, decode, mordred, parse_and_fingerprint
from benchmarks.peer import Peer
from benchmarks.workloads import (
    CB5,
    RNG,
    bent_cores,
    micrographs,
    python,
    seconds,
    shell,
    spectra_file,
    table_file,
    watched,
)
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
    some = bent_cores(100)
    with one_thread():
        yield (
            "descriptors 2d of 100 bent-cores on one core; Mordred",
            "≤ 0.33",
            seconds(partial(lcdesign.descriptors, some, "2d", cache=False, workers=ONE), 2),
            seconds(partial(mordred, some)),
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
    runs = {f"screen, {n:,} to csv": ["screen", bent_cores(n), "-o", "o.csv"] for n in (20_000, 200_000)}
    runs |= {f"design library, {n:,}": ["design", "library", "--sample", n] for n in (10_000, 50_000)}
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
