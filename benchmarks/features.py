"""Each feature, small and large, through the shell and Python, beside a floor or peer."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lcdesign
from benchmarks import floors
from benchmarks.database import database_table
from benchmarks.examples import wavelength
from benchmarks.simulated_textures import write_run
from benchmarks.workloads import (
    CB5,
    RNG,
    bent_cores,
    micrographs,
    rods,
    seconds,
    simulated_sheet,
    spectra_file,
    table_file,
    watched,
)
from lcdesign.screening.neighbours import measurements

HOST = "melting < -10, clearing > 80, delta_eps > 8"
ESTER = "CCCCOc1ccc(C(=O)Oc2ccc(CCCCC)cc2)cc1"
PARSING = "parsing and a fingerprint"
Floor = tuple[str, Callable[[], object]]


def cases(large: bool) -> Iterator[tuple[str, list, Callable[[], object], Floor]]:
    """Each feature's name, command line, Python call, and floor."""

    def size(small: int, big: int) -> int:
        return big if large else small

    molecules = bent_cores(size(10, 10_000))
    yield (
        f"screen, {size(10, 10_000):,}",
        ["screen", molecules, "-o", "o.csv"],
        partial(lcdesign.screen, molecules),
        (PARSING, partial(floors.parse_and_fingerprint, molecules)),
    )
    some = bent_cores(size(5, 300))
    yield (
        f"screen to html, {size(5, 300)}",
        ["screen", some, "-o", "o.html"],
        lambda: lcdesign.report(lcdesign.screen(some), "o.html"),
        ("RDKit's drawing", partial(floors.draw, some)),
    )
    yield (
        f"descriptors 2d, {size(5, 300)}",
        ["descriptors", some, "--no-cache", "-o", "o.csv"],
        partial(lcdesign.descriptors, some, cache=False),
        ("Mordred", partial(floors.mordred, some)),
    )
    rows = table_file(
        "train.csv", database_table()[["smiles", "melting_c"]].dropna().sample(size(60, 800), random_state=0)
    )
    yield (
        f"train, {size(60, 800)}",
        ["train", rows, "--target", "melting_c"],
        partial(lcdesign.train, rows, "melting_c"),
        ("the peer's forest, validated", partial(floors.forest, pd.read_csv(rows))),
    )
    added, everyone = simulated_sheet(size(30, 100)), database_table()[["smiles", "melting_c"]].dropna()
    yield (
        f"train --add-database, {size(30, 100)}",
        ["train", added, "--target", "phases", "--add-database"],
        partial(lcdesign.train, added, "phases", add_database=True),
        ("one of the peer's forests", partial(floors.forest, everyone, False)),
    )
    grid = (ESTER, f"1-{size(4, 50)}", f"1-{size(4, 50)}")
    yield (
        f"series of two chains, {size(16, 2500):,}",
        ["series", ESTER, "--n", grid[1], "--m", grid[2], "-o", "o.csv"],
        partial(lcdesign.series, *grid),
        (PARSING, partial(floors.parse_and_fingerprint, list(lcdesign.series(*grid)["smiles"]))),
    )
    n = f"1-{size(12, 100)}"
    yield (
        f"series, n = {n}",
        ["series", CB5, "--n", n],
        partial(lcdesign.series, CB5, n),
        (PARSING, partial(floors.parse_and_fingerprint, list(lcdesign.series(CB5, n)["smiles"]))),
    )
    parent = some.read_text().split()[0] if large else CB5
    yield (
        f"design modify, {size(2, 5)} rings",
        ["design", "modify", parent],
        partial(lcdesign.design_modify, parent),
        (PARSING, partial(floors.parse_and_fingerprint, list(lcdesign.design_modify(parent)["smiles"]))),
    )
    yield (
        f"explain with its page, {size(2, 5)} rings",
        ["explain", parent, "-o", "o.html"],
        partial(lcdesign.explain, parent),
        (PARSING, partial(floors.parse_and_fingerprint, [parent, *lcdesign.explain(parent)["smiles_if_replaced"]])),
    )
    own = simulated_sheet(size(10, 1000))
    yield (
        f"screen 10 with {size(10, 1000):,} measured",
        ["screen", bent_cores(10), "--measured", own],
        partial(lcdesign.screen, bent_cores(10), measured=own),
        (
            "fitting the peer's forest",
            partial(floors.forest, lcdesign.check_data(own).rename(columns={"canonical_smiles": "smiles"}), False),
        ),
    )
    yield (
        f"screen with Δε and enthalpy, {size(5, 300)}",
        ["screen", some, "--also", "delta_eps,enthalpy_kj_mol"],
        partial(lcdesign.screen, some, also="delta_eps,enthalpy_kj_mol"),
        (PARSING, partial(floors.parse_and_fingerprint, some)),
    )
    stock = rods(size(20, 200))
    yield (
        f"design host, 5 of {size(20, 200)} structures",
        ["design", "host", stock, "-k", 5, "--goal", HOST],
        partial(lcdesign.design_host, stock, HOST, 5),
        (PARSING, partial(floors.parse_and_fingerprint, list(pd.read_csv(stock)["smiles"]))),
    )
    known, (option, text) = measurements(), ("phase", "SmA") if large else ("substructure", "tolane")
    yield (
        f"data search by {option}",
        ["data", "search", f"--{option}", text],
        partial(lcdesign.search_data, **{option: text}),
        ("a search of text", lambda: [one for one in known.texts if text in one])
        if large
        else ("RDKit's search", partial(floors.match, known.smiles, "cC#Cc")),
    )
    count = size(1000, 20_000)
    yield (
        f"design library, {count:,}",
        ["design", "library", "--goal", "60-120", "--sample", count],
        partial(lcdesign.design_library, "60-120", sample=count),
        (PARSING, partial(floors.parse_and_fingerprint, list(pd.read_csv(rods(count))["smiles"]))),
    )
    blends = table_file(
        "blends.csv",
        pd.DataFrame((100 * RNG.dirichlet([1] * 3, size(10, 100_000))).round(2), columns=["COC", "CC", "CP"]),
    )
    yield (
        f"color from a file, {size(10, 100_000):,}",
        ["color", blends, "-o", "o.csv"],
        partial(lcdesign.color, blends),
        ("pandas and a bare cubic", lambda: floors.bare_cubic(pd.read_csv(blends).to_numpy())),
    )
    yield (
        f"color --target, top {size(3, 30)}",
        ["color", "--target", 550, "--top", size(3, 30)],
        partial(lcdesign.color_target, 550, top=size(3, 30)),
        ("a bare cubic on 20,000 blends", partial(floors.bare_cubic, RNG.dirichlet([1] * 3, 20000))),
    )
    parts = 100 * RNG.dirichlet([2] * 3, size(20, 300)).repeat(3, axis=0)
    measured = table_file(
        "fit.csv", pd.DataFrame(parts, columns=list("ABC")).assign(nm=wavelength(parts) + RNG.normal(0, 2, len(parts)))
    )
    yield (
        f"mixture fit, {size(20, 300)} blends",
        ["mixture", "fit", measured, "-o", "m.lcd"],
        partial(lcdesign.mixture_fit, measured),
        ("one cubic, with blends left out", partial(floors.least_squares, measured, folds=min(len(parts) // 3, 50))),
    )
    yield (
        f"mixture predict, {len(parts)}",
        ["mixture", "predict", measured, "--model", "m.lcd"],
        partial(lcdesign.mixture_predict, measured, "m.lcd"),
        ("pandas and a bare cubic", lambda: floors.bare_cubic(pd.read_csv(measured).to_numpy()[:, :3])),
    )
    yield (
        f"mixture map, {size(20, 300)} blends",
        ["mixture", "map", "--model", "m.lcd", "-o", "o.png"],
        partial(lcdesign.mixture_map, "m.lcd"),
        ("a bare cubic on 5,151 blends", partial(floors.bare_cubic, RNG.dirichlet([1] * 3, 5151))),
    )
    yield (
        f"mixture plan, {size(3, 10)} components",
        ["mixture", "plan", size(3, 10), "--design", "d-optimal"],
        partial(lcdesign.mixture_plan, size(3, 10), "d-optimal"),
        ("the best of 100 random plans", partial(floors.best_of_random_plans, size(3, 10))),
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
        ("a bare cubic on 40,000 blends", partial(floors.bare_cubic, RNG.dirichlet([1] * 3, 40000))),
    )
    shares = RNG.uniform(1, 4, (size(10, 2000), size(1, 6)))
    twists = shares @ [100, -10, 30, -50, 5, 15][: shares.shape[1]] * RNG.normal(1, 0.01, len(shares))
    doped = table_file("doped.csv", pd.DataFrame(shares).add_prefix("D").assign(pitch_nm=1e5 / np.abs(twists)))
    yield (
        f"mixture dopant, {shares.shape[1]} in {len(shares):,} rows",
        ["mixture", "dopant", doped, "--target", 550],
        partial(lcdesign.mixture_dopant, doped, 550),
        ("pandas and least squares", partial(floors.least_squares, doped, False)),
    )
    spectra = spectra_file(size(3, 300))
    yield (
        f"mixture peaks, {size(3, 300)}",
        ["mixture", "peaks", spectra],
        partial(lcdesign.mixture_peaks, spectra),
        ("pandas and each maximum", lambda: pd.read_csv(spectra).idxmax()),
    )
    pure = table_file(
        "pure.csv", pd.DataFrame(RNG.uniform(20, 60, (size(3, 50), 3)), columns=["melting_c", "enthalpy", "clearing_c"])
    )
    yield (
        f"mixture eutectic, {size(3, 50)}",
        ["mixture", "eutectic", pure],
        partial(lcdesign.mixture_eutectic, pure),
        ("pandas and one root", partial(floors.eutectic, pure)),
    )
    run = micrographs(size(10, 1000))
    yield (
        f"texture features, {size(10, 1000):,}",
        ["texture", "features", run, "-o", "o.csv"],
        partial(lcdesign.texture_features, run),
        ("decoding", partial(floors.decode, run)),
    )
    yield (
        f"texture transitions, {size(10, 1000):,}",
        ["texture", "transitions", run, "--start", "30", "--rate", "0.1"],
        partial(lcdesign.texture_transitions, run, start=30, rate=0.1),
        ("decoding", partial(floors.decode, run)),
    )
    tree, count = Path(f"tree{large}"), 8 * size(10, 300)
    for video in range(4):
        for label, smectic in (("N", 0), ("SmA", 39)):
            write_run(tree / label / str(video), np.linspace(25, 38, count // 8), 40, smectic, suffix="jpg", seed=video)
    yield (
        f"texture train, {count:,}",
        ["texture", "train", tree, "-o", "t.lcd"],
        partial(lcdesign.texture_train, tree),
        ("decoding", partial(floors.decode, tree)),
    )
    yield (
        f"texture predict, {count:,}",
        ["texture", "predict", tree, "--model", "t.lcd"],
        partial(lcdesign.texture_predict, tree, "t.lcd"),
        ("decoding", partial(floors.decode, tree)),
    )
    yield (
        f"texture explain, {count:,}",
        ["texture", "explain", tree],
        partial(lcdesign.texture_explain, tree),
        ("decoding", partial(floors.decode, tree)),
    )
    yield (
        f"texture map, {count:,}",
        ["texture", "map", tree],
        partial(lcdesign.texture_map, tree),
        ("decoding", partial(floors.decode, tree)),
    )


def features() -> list[dict]:
    table = []
    for large in (False, True):
        for index, (name, arguments, call, (what, floor)) in enumerate(cases(large)):
            elapsed, peak = watched(*arguments)
            ours, theirs = (seconds(work, 1 if large or elapsed > 5 else 2) for work in (call, floor))
            row = {"Feature": name, "Shell, s": f"{elapsed:.3g}", "Peak MB": f"{peak:.0f}", "Python, s": f"{ours:.3g}"}
            table.append((index, row | {"Floor or peer, s": f"{theirs:.2g}", "Which is": what}))
    return [row for _, row in sorted(table, key=lambda item: item[0])]
