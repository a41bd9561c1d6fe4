"""The Molecule and List pages, through the screen, against the command line."""

from pathlib import Path

import pandas as pd
import pytest
from app_pages import by_command, choose, command_in, downloaded, drop, error_beside, numbers, run, submit
from conftest import BENT8, CB5, INPUTS, ROOT
from playwright.sync_api import expect
from rdkit import Chem

import lcdesign
from lcdesign.molecules.standard import require_molecule

TILES = ["p_lc", "melting_c", "clearing_c", "delta_eps"]
MARKUP = '<img src=x onerror="window.hit=1">'
UNDO, BOND, BENZENE = (33, 12), (12, 118), (33, 202)  # on the toolbar


def answered(page, smiles):
    expect(page.locator("#near .command")).to_contain_text(f"screen '{smiles}'")


def watch_sketcher(page):
    """Makes `drawn` the molecule in the sketcher, to know where its atoms are."""
    page.wait_for_selector("#sketcher[data-ready]")
    page.evaluate("""async () => {
      const editor = (await import("./static/sketcher/openchemlib.js")).CanvasEditor.prototype;
      const get = editor.getMolecule;
      editor.getMolecule = function () { return (window.drawn = get.call(this)); };
    }""")


def test_a_molecule_drawn_with_the_mouse_gets_the_command_lines_numbers(page):
    watch_sketcher(page)
    toolbar, canvas = (one.bounding_box() for one in page.locator("#sketcher canvas").all())

    def tool(x, y):
        page.mouse.click(toolbar["x"] + x, toolbar["y"] + y)

    def point_at(*atoms):
        page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        places = page.evaluate("atoms => atoms.map(a => [drawn.getAtomX(a), drawn.getAtomY(a)])", atoms)
        x, y = (sum(along) / len(atoms) for along in zip(*places))
        page.mouse.move(canvas["x"] + x, canvas["y"] + y)

    def click(*atoms):
        point_at(*atoms)
        page.mouse.down()
        page.mouse.up()

    tool(*BENZENE)
    page.mouse.click(canvas["x"] + 300, canvas["y"] + 200)
    expect(page.locator("#typed")).to_have_value("c1ccccc1")
    expect(page.locator("#answer .verdict")).to_have_text("Unlikely")
    tool(*BOND)
    click(0)
    tool(*BENZENE)
    click(6)
    tool(*BOND)
    for atom in (3, 12, 13, 14, 15, 9, 17):  # a pentyl chain, and two carbons at the other end
        click(atom)
    point_at(17, 18)
    page.keyboard.type("3")
    point_at(18)
    page.keyboard.type("N\n")
    answered(page, CB5)
    expect(page.locator("#typed")).to_have_value(CB5)
    assert numbers(page, ".tiles .value") == by_command(page, "#near")[TILES].iloc[0].tolist()
    parts = by_command(page, "#near", 1)
    assert f"CN at end 2: {parts['clearing_c'].iloc[-1]:g}." in page.get_attribute(".parts", "alt")
    page.check("#by-delta_eps")
    expect(page.locator(f".parts[alt*='CN at end 2: {parts['delta_eps'].iloc[-1]:g}.']")).to_be_visible()
    page.click("#clear")
    expect(page.locator("#answer .empty")).to_be_visible()
    tool(*UNDO)
    answered(page, CB5)
    page.reload()
    answered(page, CB5)


def test_the_sketcher_keeps_every_stereo_mark(page):
    written = pd.read_csv(ROOT / "lcdesign/measurements/literature/compounds.csv")["smiles"]
    asked = [
        *written[written.str.contains("@")].sample(6, random_state=0),
        BENT8,
        "CCOc1ccc(/N=N\\c2ccc(OCC)cc2)cc1",
        *(f"CCC[C@H]1CC[C{mark}H](c2ccc(C#N)cc2)CC1" for mark in ("@", "@@")),
    ]
    trip = """async structure => {
      const { ask } = await import("./static/server.js");
      const { Molecule } = await import("./static/sketcher/openchemlib.js");
      return Molecule.fromMolfile((await ask("POST", "answers/molecule", { structure })).molfile).toMolfileV3();
    }"""
    for smiles in asked:
        assert require_molecule(page.evaluate(trip, smiles)).smiles == require_molecule(smiles).smiles


def test_series_changes_and_pins(page):
    page.fill("#typed", "CCCC(c1")
    expect(error_beside(page, "#structure", "structure")).to_contain_text("bracket is not closed")
    page.reload()
    expect(page.locator("#typed")).to_have_value("CCCC(c1")
    page.fill("#typed", "5CB")
    page.click("#pin")
    page.click("text=Its series")
    expect(page.locator("#series-result [data-name=clearing_c]").nth(3)).to_be_visible()
    series = by_command(page, "#series-result")
    assert numbers(page, "#series-result [data-name=clearing_c] .value")[:4] == series["clearing_c"][:4].tolist()
    page.locator(".series").get_by_role("button", name="8", exact=True).click()
    answered(page, series["canonical_smiles"][7])
    page.click("text=Suggest changes")
    page.locator("#changes-result [data-open]").nth(1).click()
    change = by_command(page, "#changes-result").iloc[1]
    answered(page, change["canonical_smiles"])
    page.click("#pin")
    page.click("text=Pinned (2)")
    page.locator("[data-rename]").last.fill("=" + MARKUP)
    with page.expect_response("**/shared"):
        page.keyboard.press("Tab")
    assert numbers(page, "#pins [data-name=clearing_c] .value") == [series["clearing_c"][4], change["clearing_c"]]
    exported = pd.read_csv(downloaded(page, "#pins", "CSV"))
    assert exported["name"].tolist() == ["5CB", "'=" + MARKUP]
    pd.testing.assert_frame_equal(exported.iloc[:, 1:], by_command(page, "#pins"))
    other = page.context.new_page()
    other.goto(page.url)
    other.fill("#typed", "MBBA")
    expect(other.locator("#pins-tab")).to_have_text("Pinned (2)")
    page.reload()
    answered(page, change["canonical_smiles"])
    expect(page.locator("#series-result .series")).to_be_attached()
    assert not page.evaluate("window.hit")


def test_a_list_is_sorted_filtered_downloaded_and_mixed(page):
    table = pd.read_csv("simulated-compounds.csv")
    table.insert(0, "name", [MARKUP, *(f"no. {n}" for n in range(2, 41))])
    table.loc[len(table)] = ["typo", "C1CC", ""]
    name = "-my 'list'; $(x).xlsx"
    with pd.ExcelWriter(name) as book:
        table.head(2).to_excel(book, sheet_name="Old", index=False)
        table.to_excel(book, sheet_name="New", index=False)
    page.click("nav >> text=List")
    choose(page, "#screen", name)
    expect(page.locator("#screen-result .count")).to_have_text("2 of 2 molecules")
    page.click("#screen summary")
    submit(page, "#screen", sheet="Newer")
    expect(error_beside(page, "#screen", "sheet")).to_contain_text("choose from Old, New")
    submit(page, "#screen", sheet="New")
    expect(page.locator("#screen-result .block strong").first).to_have_text(MARKUP)
    expect(page.locator("#screen-result")).to_contain_text("used 'smiles' as the structures")
    whole = run(command_in(page, "#screen-result"), "--format", "csv")
    assert Path(downloaded(page, "#screen-result", "CSV")).read_text() == whole
    page.click("text=Show the cells as read")
    expect(page.locator("#check-result tbody tr").first).to_contain_text("a ring is not closed")

    page.fill("#screen-result [name=filter]", "boiling > 3")
    expect(error_beside(page, "#screen-result", "filter")).to_contain_text("no column 'boiling'")
    page.fill("#screen-result [name=filter]", "likely, clearing > 333,15 K")
    page.click("#screen-result [data-sort=clearing_c]")
    wanted = by_command(page, "#screen-result").query("verdict == 'likely' and clearing_c > 60")
    wanted = wanted.sort_values("clearing_c", ascending=False, kind="stable")
    expect(page.locator("#screen-result .count")).to_have_text(f"{len(wanted)} of 41 molecules")
    page.reload()
    expect(page.locator("#screen-result .block strong").first).to_have_text(wanted["name"].iloc[0])
    page.focus("#screen-result .scroller")
    page.keyboard.press("End")
    expect(page.locator("#screen-result .scroller").get_by_text(wanted["name"].iloc[-1], exact=True)).to_be_visible()
    assert pd.read_excel(downloaded(page, "#screen-result", "Excel"))["name"].tolist() == wanted["name"].tolist()

    submit(page, "#host", goal="melting < 40, clearing > 60", k="3")
    downloaded(page, "#host-result", "Download shown-rows.csv, which the command reads")
    host = by_command(page, "#host-result")
    assert set(host["name"]) <= set(wanted["name"]) and set(host["melting_c_from"]) == {"measured"}
    assert page.locator("#host-result figure strong").all_inner_texts() == [f"{x} wt%" for x in host["wt_percent"]]
    page.fill("#screen-result [name=filter]", "likely")
    expect(page.locator("#host-result")).to_contain_class("outdated")
    assert not page.evaluate("window.hit")


def test_own_measurements_inform_every_page(page):
    smiles = "CCCCCCCCCc1ccc(-c2ccc(C#N)cn2)cc1"
    page.fill("#typed", smiles)
    answered(page, smiles)
    before = numbers(page, ".tiles .value")
    page.click("nav >> text=List")
    page.click("#library-tab")
    submit(page, "#library", sample="lots")
    expect(error_beside(page, "#library", "sample")).to_contain_text("whole number")
    submit(page, "#library", goal="nematic, clearing > 80", sample="300", top="3")
    page.wait_for_selector("#library-result .block")
    page.click("#own")
    choose(page, "#measure", "simulated-compounds.csv")
    expect(page.locator("#own")).to_contain_text("40 compounds")
    page.click("#library-tab")
    expect(page.locator("#library-result .command")).to_contain_text("--measured simulated-compounds.csv")
    page.wait_for_selector("#library-result .block")
    shown = numbers(page, "#library-result [data-name=clearing_c] .value")
    assert shown == by_command(page, "#library-result")["clearing_c"].tolist()
    page.click("nav >> text=Molecule")
    expect(page.locator("#near .command")).to_contain_text("--measured")
    assert before != numbers(page, ".tiles .value") == by_command(page, "#near")[TILES].iloc[0].tolist()
    page.fill("#typed", "MBBA")
    page.click("text=Its series")
    expect(page.locator("#series-result")).to_contain_text("None of your measured compounds")
    page.click("#own")
    page.click("#forget")
    expect(page.locator("#near .command")).not_to_contain_text("--measured")


def test_a_long_job_shows_progress_outlives_a_reload_and_is_cancelled(page):
    page.click("nav >> text=List")
    page.click("#library-tab")
    submit(page, "#library", sample="")
    page.wait_for_selector("#library .progress:has-text('molecules')")
    page.reload()
    expect(page.locator("#library .progress")).to_contain_text(f"of {lcdesign.build_library().size:,} molecules")
    page.click("text=Cancel")
    expect(page.locator("#library .progress")).to_have_count(0)
    page.click("#screen-tab")
    drop(page, INPUTS / "latin1.sdf")
    page.wait_for_selector("#screen-result .block img")


def test_without_its_sketcher_it_says_why_and_takes_a_mol_block(page, monkeypatch):
    monkeypatch.setattr("lcdesign.app.routes.SKETCHER", Path("absent"))
    page.reload()
    expect(page.locator("#no-sketcher")).to_contain_text("could not be fetched")
    paste = """text => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", text);
      document.querySelector("#typed").dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }"""
    page.evaluate(paste, Chem.MolToMolBlock(Chem.MolFromSmiles(CB5)))
    answered(page, CB5)


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("likely", "ab"),
        ("no nematic", "cd"),
        ("smectic", "c"),
        ("Batch >= 2,5", "cd"),
        ("Batch = 10", "d"),
        ("chance > 50%; melting < 373.15 K", "ab"),
        ("BENT", "c"),
        ("mp > 50", "bd"),
        ("50 < mp < 60", "b"),
        ("clearing 30-40", "a"),
        ("measured clearing > 200", "d"),
        ("range < 10", "a"),
        ("has cyano", "a"),
        ("not has [F,Cl]", "acd"),
    ],
)
def test_the_filter(terms, names):
    from lcdesign.app.pages.sifting import View

    molecules = [CB5, "CCCC1CCC(c2ccc(C#Cc3cc(F)c(F)c(F)c3)cc2)CC1", BENT8, "CCO", "C1"]
    table = lcdesign.screen(
        pd.DataFrame(
            {"Batch": ["1", "2", "2,5", "10", ""], "mp (°C)": ["24", "54-55", "", "131", ""], "smiles": molecules}
        )
    )
    table["measured_clearing_c"] = [35, None, 174, 201, None]  # made up
    assert "".join("abcde"[row] for row in View(terms).rows(table)) == names
    assert View(sort="-Batch").rows(table).tolist() == [3, 2, 1, 0, 4]
