"""A job's result: kept, shown a few rows at a time, and written out in any of its formats."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form
from lcdesign.app.pages.sifting import VERDICTS, View
from lcdesign.app.rendering import render
from lcdesign.app.workspace import Store
from lcdesign.errors import InputError, choose
from lcdesign.files.records import rows_of
from lcdesign.reports import PICTURES, TABLES, save
from lcdesign.reports.molecules.page import Page, picture
from lcdesign.reports.pages import Section
from lcdesign.results import Result

BLOCK = 4  # rows
_FORMATS = ("xlsx", "csv", "sdf", "html")


@dataclass(frozen=True)
class Kept:
    name: str  # of its downloads
    call: Call
    result: Result
    others: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # further tables to download


def _kept(form: Form) -> tuple[Store, Kept]:
    if "job" not in form.stores:
        raise InputError("the app no longer has this result; ask for it again")
    return form.stores["job"], form.stores["job"].kept()


def offered(form: Form, name: str, call: Call, result: Result, sections: Sequence[Section] = ()) -> str:
    """A table of molecules. A series has `sections` too."""
    form.store.keep(Kept(name, call, result))
    table = table_of(result)
    page, counts = _page(table), table["verdict"].value_counts()
    return render(
        "listing.html",
        job=form.store.id,
        name=name,
        page=page,
        sortable=[*page.given, *page.shown, *(one for one in page.ours if re.match("p_|delta_(?!eps_)", one))],
        total=len(table),
        counts={verdict: counts[verdict] for verdict in VERDICTS[::-1] if verdict in counts},
        faulty=int((table["status"] == "error").sum()),
        block=BLOCK,
        sections=sections,
        members=dict(zip(table["n"], table["smiles"])) if sections else {},
        notes=result.notes,
        command=call.command,
        formats=(*_FORMATS, "png", "svg") if sections else _FORMATS,
    )


def _page(table: pd.DataFrame) -> Page:
    page = Page(list(table.columns))
    page.label = next((name for name in ("change", "n") if name in page.given and "varied_atoms" in table), page.label)
    return page


@lru_cache(maxsize=16)
def shown_rows(store: Store, view: View) -> np.ndarray:
    return view.rows(table_of(store.kept().result))


def _described(kept: Kept, places: Sequence[int]) -> list[dict[str, Any]]:
    table = table_of(kept.result)
    page, described = _page(table), []
    for place, cells in zip(places, rows_of(table.iloc[places])):
        values = dict(zip(table.columns, cells))
        row = page.row(values)
        label = f"n = {row['label']}" if kept.call.verb == "series" else row["label"]
        typed = next((values[name] for name in page.given if "smiles" in name.lower()), "")
        is_own = kept.call.verb == "screen"
        own = {name: values[name] for name in page.given if name != page.label and "smiles" not in name.lower()}
        row["own"] = {name: value for name, value in own.items() if value not in (None, "")} if is_own else {}
        described.append(row | {"place": place, "label": label, "typed": typed, "columns": page.shown})
    return described


def rows(form: Form) -> dict[str, Any]:
    store, kept = _kept(form)
    places, start = shown_rows(store, View.of(form)), BLOCK * (form.whole("block") or 0)
    html = render("rows.html", rows=_described(kept, places[start : start + BLOCK].tolist()), start=start)
    meaning = "; ".join(term.meaning for term in View.of(form).terms(table_of(kept.result))) if not start else ""
    return {"html": html, "count": len(places), "meaning": meaning}


def row(form: Form) -> dict[str, Any]:
    return {"html": render("row.html", row=_described(_kept(form)[1], [form.whole("row") or 0])[0], picture=picture)}


def export(form: Form) -> str:
    """The rows that are shown, in their order."""
    store, kept = _kept(form)
    result, view = kept.result, View.of(form)
    if (other := form.fields.get("table", "")) in kept.others:
        return saved(form, f"{kept.name}-{other}", Result([kept.others[other]]))
    if view != View():
        if not len(places := shown_rows(store, view)):
            raise InputError("no row is shown, so there is nothing to download; clear the filter")
        result = replace(result, tables=[table_of(result).iloc[places]])
    os.chdir(store.desk)  # a report may show its frames
    return saved(form, kept.name, result)


def saved(form: Form, name: str, result: Result) -> str:
    kind = choose(form.text("format") or "csv", (*TABLES, "sdf", *PICTURES), "format")
    save(result, form.store.files / f"{name}.{kind}")
    return render("download.html", job=form.store.id, name=f"{name}.{kind}")
