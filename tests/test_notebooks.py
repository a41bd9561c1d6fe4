"""What a notebook shows, in a real kernel; and every report, from Python."""

import pickle

import nbformat
import pandas as pd
import pytest
from conftest import CB5, DATA
from nbclient import NotebookClient
from rdkit import Chem

import lcdesign

MARKUP = "<img src=x onerror=alert(1)>"
CELLS = {
    "screen": f"import lcdesign, pandas\nrows = lcdesign.screen({{{MARKUP!r}: '5CB', 'b': 'MBBA', 'c': 'C1'}})\nrows",
    "selection": "rows[rows.status == 'ok'].tail(1)",
    "numbers": "rows[['p_lc', 'melting_c']]",
    "foreign": "pandas.DataFrame({'canonical_smiles': ['CCO']})",
    "colour": "lcdesign.color(['20:25:55', '0:100:0'])",
    "series": "lcdesign.series('5CB', '1-30')",
    "explain": "lcdesign.explain('5CB')",
    "transitions": "lcdesign.texture_transitions('simulated-textures/run1')",
    "model": "lcdesign.mixture_fit('simulated-blends.csv', model='linear')",
}


def test_a_kernel_draws_structures_swatches_and_plots(open_page, tmp_path):
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(book, timeout=120, resources={"metadata": {"path": str(DATA)}}).execute()
    assert all([one.output_type for one in cell.outputs] == ["execute_result"] for cell in book.cells)
    shown = {name: cell.outputs[0].data["text/html"] for name, cell in zip(CELLS, book.cells)}
    (path := tmp_path / "shown.html").write_text(
        "<meta charset=utf-8>" + "".join(f"<section id={name}>{html}</section>" for name, html in shown.items())
    )
    page = open_page(path)
    structures = {name: page.locator(f"#{name} td img").count() for name in CELLS}
    assert {name: count for name, count in structures.items() if count} == {"screen": 2, "selection": 1, "series": 10}
    plotted = [name for name in CELLS if page.locator(f"#{name} > div > img").count()]
    assert plotted == ["series", "explain", "transitions", "model"]
    assert MARKUP in page.inner_text("#screen") and "could not be used" in page.inner_text("#screen")
    swatches = page.locator("#colour td div[style*=background]")
    assert swatches.evaluate_all("all => all.map(one => one.style.background)") == ["rgb(0, 243, 0)"]


def test_a_result_stays_a_plain_table():
    rows = lcdesign.series("5CB", "4-6")
    assert type(rows) is pd.DataFrame and len(pickle.dumps(rows)) < 50_000


def test_report_writes_what_the_command_line_does(tmp_path, monkeypatch):
    from test_docs import run

    monkeypatch.chdir(tmp_path)
    blends = DATA / "simulated-blends.csv"
    for line, answer, kind in (
        ("screen 5CB MBBA", lcdesign.screen(["5CB", "MBBA"]), "html"),
        ("explain 5CB", lcdesign.explain("5CB"), "svg"),
        (f"mixture fit {blends} --model linear", lcdesign.mixture_fit(blends, model="linear"), "svg"),
    ):
        run(f"lcdesign {line} --report theirs.{kind}")
        lcdesign.report(answer, f"ours.{kind}")
        assert (tmp_path / f"ours.{kind}").read_text() == (tmp_path / f"theirs.{kind}").read_text()


def test_report_takes_a_selection_and_spares_the_input(tmp_path):
    rows = lcdesign.screen([CB5, "MBBA"])
    lcdesign.report(rows.head(1), path := tmp_path / "one.sdf")
    assert [Chem.MolToSmiles(mol) for mol in Chem.SDMolSupplier(path)] == [CB5]
    with pytest.raises(lcdesign.InputError, match="is an input"):
        lcdesign.report(lcdesign.screen(path), path)
    with pytest.raises(lcdesign.InputError, match=r"end its name in \.html, \.sdf"):
        lcdesign.report(rows, tmp_path / "rows.png")
    edited = lcdesign.mixture_map()
    edited["wavelength_nm"] += 2
    with pytest.raises(lcdesign.InputError, match="edited table has no report"):
        lcdesign.report(edited, tmp_path / "map.png")
    with pytest.raises(lcdesign.InputError, match="no report"):
        lcdesign.report(lcdesign.mixture_map().head(), tmp_path / "map.png")
