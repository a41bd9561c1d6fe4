"""Simulated inputs for the timings, and ways to time a call or a command."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image

from benchmarks.simulated_textures import frames
from lcdesign.design.libraries.short_list import build_library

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


def micrographs(count: int, size: int = 1070) -> Path:
    """Simulated JPEGs, 800 × 1070 at full size."""
    folder = Path(f"frames{count}-{size}")
    folder.mkdir(exist_ok=True)
    pictures = [Image.fromarray(p[:800]) for p in frames(np.array([30.0, 31, 32]), 40, size=size)]
    for index in range(count):
        pictures[index % 3].save(folder / f"{index}.jpg", quality=90)
    return folder


def table_file(name: str, frame: pd.DataFrame) -> Path:
    frame.to_csv(name, index=False)
    return Path(name)


def spectra_file(count: int) -> Path:
    nm = np.linspace(200, 1000, 2048)
    bands = 30 * np.exp(-(((nm - RNG.uniform(450, 700, (count, 1))) / 15) ** 2))
    columns = {f"s{i}": band + RNG.normal(5, 0.4, 2048) for i, band in enumerate(bands)}
    return table_file("spectra.csv", pd.DataFrame({"nm": nm} | columns).round(2))
