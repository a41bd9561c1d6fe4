"""The Molecule page: one structure's answer as it is drawn, its series, and changes to it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd
from rdkit import Chem

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form
from lcdesign.app.pages import listings
from lcdesign.app.pages.own import ALSO, at_once, informed, screener_of
from lcdesign.app.pages.temperatures import axis_for
from lcdesign.app.rendering import render, report
from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import Written
from lcdesign.files.records import rows_of
from lcdesign.measurements.public import cached_sources
from lcdesign.molecules.standard import Unreadable
from lcdesign.molecules.stereo import is_chiral
from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, DELTA_EPS, MELTING
from lcdesign.reports.molecules import explanation
from lcdesign.reports.molecules.page import picture
from lcdesign.reports.molecules.structures import drawing, laid_out
from lcdesign.reports.pages import Section, data_address
from lcdesign.screening.neighbours import Neighbour
from lcdesign.screening.series.series import NoHomologues

EXAMPLES = {
    "5CB": "5CB",
    "PCH5": "PCH5",
    "Bent-core": "CCCCCCCCOc1ccc(N=Cc2ccc(C(=O)Oc3cccc(OC(=O)c4ccc(C=Nc5ccc(OCCCCCCCC)cc5)cc4)c3)cc2)cc1",
    "Dimer": "CB7CB",
    "Fluoro ester": "CCCC1CCC(c2ccc(C(=O)Oc3ccc(C#N)c(F)c3)cc2)CC1",
}
_COLOURINGS = (CLEARING.name, MELTING.name, "p_lc", DELTA_EPS.name)
_CHANGES, _PARTS_SIZE = 40, (660, 260)


@lru_cache(maxsize=512)
def small_picture(smiles: str) -> str:
    return picture(smiles, (340, 110))


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, cells)) for cells in rows_of(table)]


def standard_smiles(form: Form) -> Written:
    """Of a drawing, or of whatever was typed."""
    if not (text := form.fields.get("structure", "")).strip():
        raise InputError("draw a molecule first, or type one")
    molecule = screener_of(form).standardised(Written(text))
    if isinstance(molecule, Unreadable):
        raise InputError(molecule.reason)
    return Written(molecule.smiles)


def answer(form: Form) -> dict[str, Any]:
    smiles = standard_smiles(form)
    mol, parts = laid_out(smiles), None
    chosen = choose(form.text("colour_by") or CLEARING.name, _COLOURINGS, "target")
    try:
        why, result = at_once(Call("explain", smiles), form, explain_also=chosen == DELTA_EPS.name)
    except InputError:  # half drawn, or nothing like a mesogen
        call, result = at_once(Call("screen", smiles), form)
        commands, (row,) = [call.command], records(table_of(result))
        neighbours = Neighbour.listed_in(row["neighbours"] or "")
    else:
        explained, table = result.subject[0], table_of(result)
        commands, (row,) = [replace(why, verb="screen").command, why.command], records(explained.settled)
        neighbours, marks = explained.neighbours, explanation.marks_of(table, chosen)
        parts = {
            "targets": _COLOURINGS,
            "chosen": chosen,
            "picture": data_address(drawing(mol, _PARTS_SIZE, "svg", [marks]), "svg"),
            "rows": records(table),
        }
    shown = {"smiles": smiles, "row": row, "picture": small_picture, "has_data": len(cached_sources()) > 1}
    html = render(
        "molecule/answer.html", axis=axis_for([row]), kinds=KINDS, parts=parts, is_chiral=is_chiral(mol), **shown
    )
    details = render("molecule/details.html", neighbours=neighbours, notes=result.notes, commands=commands, **shown)
    mol.SetIntProp("_MolFileChiralFlag", 1)  # or the sketcher takes each centre for racemic
    molfile = None if form.text("is_drawn") else Chem.MolToMolBlock(mol)
    return {"html": html, "details": details, "smiles": smiles, "molfile": molfile}


def warm_up() -> None:
    with suppress(InputError):  # the first drawing will say why
        answer(Form({"structure": EXAMPLES["Bent-core"], "colour_by": DELTA_EPS.name}, {}))


def series(form: Form) -> str:
    from lcdesign.reports.molecules.series import draw_series

    call = Call("series", standard_smiles(form), form.options(form.text, "n", "vary", "goal"))
    try:
        call, result = informed(call, form)
    except NoHomologues:
        result = call.result()
        result.notes.append("None of your measured compounds belongs to this series, so they do not move its curves.")
    sections = [Section(lines=one.statements, figure=draw_series([one])) for one in result.subject[0]]
    return listings.offered(form, "series", call, result, report(sections))


def changes(form: Form) -> str:
    how = form.options(form.text, "goal") or form.options(form.text, "by")
    call = Call("design_modify", standard_smiles(form), how | {"top": _CHANGES} | ALSO)
    return listings.offered(form, "changes", *informed(call, form, workers=form.workers()))
