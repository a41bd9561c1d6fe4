"""Pinned molecules, side by side."""

import json
from itertools import count
from typing import Any

import pandas as pd

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form
from lcdesign.app.pages import listings
from lcdesign.app.pages.molecule import records, small_picture, standard_smiles
from lcdesign.app.pages.own import at_once, screener_of
from lcdesign.app.pages.temperatures import axis_for
from lcdesign.app.rendering import render
from lcdesign.errors import InputError
from lcdesign.files.inputs import Written
from lcdesign.molecules.standard import require_molecule, written_as
from lcdesign.reports.molecules.page import cell

MAX_PINS, _LONGEST_NAME = 50, 80
_COMPARED = ("verdict", "p_lc", "phases", "melting_c", "clearing_c", "delta_eps", "p_monotropic")


def change(pins: dict[str, str], form: Form) -> None:
    """Pin a structure, rename it, or take it off."""
    pins.pop(form.text("unpin") or "", None)
    if text := form.text("structure"):
        if (smiles := str(standard_smiles(form))) not in pins and len(pins) >= MAX_PINS:
            raise InputError(f"{MAX_PINS} molecules are pinned, the limit; export them, and take some off")
        code = text if written_as(text) in ("code", "") else ""
        known = screener_of(form).findings([require_molecule(smiles)]).columns()["measured_name"][0]
        unused = next(name for number in count(1) if (name := f"Molecule {number}") not in pins.values())
        pins[smiles] = str(form.text("name") or pins.get(smiles) or code or known or unused)[:_LONGEST_NAME]


def compared(pins: dict[str, str], form: Form) -> dict[str, Any]:
    if not pins:
        return {"pins": render("molecule/pins.html"), "pin_count": 0}
    call, result = at_once(Call("screen", list(map(Written, pins))), form)
    rows = [row | {"name": name} for row, name in zip(records(table_of(result)), pins.values())]
    shown = {"compared": _COMPARED, "cell": cell, "picture": small_picture, "axis": axis_for(rows)}
    return {"pins": render("molecule/pins.html", rows=rows, command=call.command, **shown), "pin_count": len(rows)}


def export(form: Form) -> str:
    if not (pins := json.loads(form.fields["pins"])):
        raise InputError("nothing is pinned")
    table = pd.DataFrame({"name": list(pins.values()), "smiles": list(pins)})
    return listings.saved(form, "pinned", at_once(Call("screen", table), form)[1])
