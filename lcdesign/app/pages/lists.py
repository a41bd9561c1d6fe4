"""The List page: screening a file, a host mixture from it, a library, and the user's measurements."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form, at_hand
from lcdesign.app.pages import listings
from lcdesign.app.pages.molecule import small_picture
from lcdesign.app.pages.own import ALSO, Own, informed, taught
from lcdesign.app.pages.sifting import View
from lcdesign.app.rendering import render, report
from lcdesign.app.workspace import Store
from lcdesign.design.mixtures.host import MAX_CANDIDATES
from lcdesign.errors import InputError
from lcdesign.files.records import write_file
from lcdesign.files.tables import Reading
from lcdesign.molecules.formats.columns import is_molecule
from lcdesign.molecules.formats.reading import Chunk, read_chunks
from lcdesign.screening.screener import Screener

MAX_ROWS = 100_000
_MOST_CHECKED = 200
_READING = ("sheet", "encoding", "use", "column")


def _chunks(files: Any, options: dict[str, Any]) -> Iterator[Chunk]:
    reading = Reading(*map(options.get, _READING[:3]))
    return read_chunks(files, 5000, options.get("column"), reading)


def _files(form: Form) -> Any:
    if "file" not in form.stores:
        raise InputError("drop a file of molecules here first")
    paths = at_hand(form.stores["file"])
    if any(path.is_dir() for path in paths):
        raise InputError("drop the files, and not their folder")
    return paths if len(paths) > 1 else paths[0]


def screen(form: Form) -> str:
    files, options = _files(form), form.reading() | form.options(form.text, "column")
    count = 0
    for chunk in _chunks(files, options):
        if (count := count + len(chunk.structures)) > MAX_ROWS:
            raise InputError(f"the app shows at most {MAX_ROWS:,} molecules; `screen()` takes any number")
    call = Call("screen", files, options | (ALSO if form.text("also") else {}))
    name = files.stem if isinstance(files, Path) else "molecules"
    return listings.offered(form, f"{name}-screened", *informed(call, form, workers=form.workers(count)))


def check(form: Form) -> str:
    if isinstance(file := _files(form), list):
        raise InputError("this shows one file at a time")
    return _as_read(form, Call("check_data", file, form.reading() | form.options(form.text, "column")))


def _as_read(form: Form, call: Call, lead: tuple[str, ...] = ()) -> str:
    table = table_of(result := call.result())
    faults_first = table.sort_values("status", kind="stable").head(_MOST_CHECKED).dropna(axis=1, how="all")
    is_sound = (table["status"] == "ok").all()
    shown = faults_first.drop(columns=["status", "reason"] if is_sound else ["status"], errors="ignore")
    return render("lists/read.html", read=shown, total=len(table), notes=[*lead, *result.notes], command=call.command)


def host(form: Form) -> str:
    from lcdesign.reports.blends.phase_diagram import sections_of

    if "job" not in form.stores:
        raise InputError("screen a file first")
    store = form.stores["job"]
    screened: Call = store.kept().call
    table = table_of(store.kept().result)
    places = np.sort(listings.shown_rows(store, View.of(form)))
    places = places[(table["status"].iloc[places] == "ok").to_numpy()]
    if not 2 <= len(places) <= MAX_CANDIDATES:
        raise InputError(f"{len(places):,} molecules are shown; filter the list to between 2 and {MAX_CANDIDATES}")
    options = {name: screened.options[name] for name in _READING if name in screened.options}
    for path in screened.subject if isinstance(screened.subject, list) else [screened.subject]:
        path.hardlink_to(store.desk / path)
    if is_chosen := len(places) < len(table):
        source, options = _chosen(form, screened, table, places), {n: options[n] for n in _READING[2:] if n in options}
    else:
        source = screened.subject
    options |= form.options(form.text, "goal") | form.options(form.whole, "k", "top")
    call, result = informed(Call("design_host", source, options | form.options(form.mass, "grams")), form)
    form.store.keep(listings.Kept("host", call, result))
    sections = report(sections_of(table_of(result), *result.subject[1:]))
    said = {line for one in result.subject[2] for line in one}
    return render(
        "lists/host.html",
        job=form.store.id,
        sections=sections,
        components=[one.components for one in result.subject[1]],
        picture=small_picture,
        count=len(places),
        chosen=source.name if is_chosen else None,
        notes=[note for note in result.notes if note not in said and not note.startswith("Mixture ")],
        command=call.command,
    )


def _chosen(form: Form, screened: Call, table: pd.DataFrame, places: np.ndarray) -> Path:
    """A file of the rows that are shown, with the user's own columns."""
    given = pd.concat(chunk.given for chunk in _chunks(screened.subject, dict(screened.options))).iloc[places]
    if not any(is_molecule(str(cell)) for cell in given.iloc[0]):  # they were drawings
        given = given.assign(smiles=table["canonical_smiles"].iloc[places].to_numpy())
    write_file([given], form.store.files / "shown-rows.csv")
    return at_hand(form.store)[0]


def library(form: Form) -> str:
    options = form.options(form.text, "goal") | form.options(form.items, "require", "forbid")
    options |= form.options(form.whole, "sample", "top", "max_chain")
    options |= form.options(form.file, "shelf") or form.options(form.text, "shapes")
    call = Call("design_library", None, options)
    return listings.offered(form, "short-list", *informed(call, form, workers=form.workers()))


def measure(form: Form) -> str:
    if not (file := form.file("file")):
        raise InputError("drop a table of your compounds here first")
    reader = Reading(**form.reading())
    screener = Screener.of(**ALSO).reading(file, reader)
    assert screener.own
    reader.notes()  # refuses an option that had nothing to act on
    form.store.keep(Own(form.stores["file"], file.name, form.reading(), len(screener.own.smiles)))
    taught(form.store).keep(screener)
    return _as_read(form, Call("check_data", file, form.reading()), (f"In use: {file.name}.", *screener.remarks))


def measurements(store: Store | None) -> dict[str, Any]:
    if not store:
        return {"measured": None}
    own = store.kept()
    return {
        "measured": {
            "id": store.id,
            "upload": own.upload.id,
            "name": own.name,
            "count": own.count,
            "html": store.answer.read_text("utf-8"),
        }
    }
