"""A model of the user's own blends: from a table, from spectra, or as it was saved."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lcdesign.app.calls import Call, table_of
from lcdesign.app.forms import Form, at_hand
from lcdesign.app.pages import listings
from lcdesign.app.rendering import render, report
from lcdesign.app.wording import refusal
from lcdesign.errors import InputError
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.reports import save
from lcdesign.reports.pages import Section

_MOST_SPECTRA_DRAWN = 48


def fit_table(form: Form) -> str:
    if not (file := form.file("file")):
        raise InputError("drop a table of blends here first")
    if file.suffix.lower() == ".lcd":
        raise InputError("this is a saved model, and no table; drop it under Open a model")
    options = form.options(form.text, "response", "components", "host", "odd_rows")
    options |= {"model": name} if (name := form.text("form")) else {}
    return _fitted(form, Call("mixture_fit", file, options | form.options(form.items, "process") | form.reading()))


def fit_spectra(form: Form) -> str:
    from lcdesign.reports.blends.spectra import sections_of

    if not (files := form.files("file")):
        raise InputError("drop the spectra here first")
    options = form.options(form.file, "blends") or form.options(form.text, "components")
    has_blends = bool(options)
    options |= form.options(form.text, "mode") | form.options(form.number, "low_nm", "high_nm") | form.reading()
    options |= {"polarised": True} if form.text("polarised") else {}
    result = (call := Call("mixture_peaks", files, options)).result()
    save(result, peaks := form.store.files / "peaks.csv")
    readings = result.subject[0]
    bands = sections_of(table_of(result).dropna(axis=1, how="all"), readings[:_MOST_SPECTRA_DRAWN])
    drawn = [f"The first {_MOST_SPECTRA_DRAWN} spectra are drawn."] if readings[_MOST_SPECTRA_DRAWN:] else []
    bands = report([Section("Reflection bands", [*result.notes, *drawn]), *bands])
    command = call.with_options(output=Path(peaks.name)).command
    try:  # the bands are worth seeing, and show why no model comes of them
        if not has_blends:
            raise InputError("to fit a model, give `components` for files named like 20-25-55, or a `blends`")
        (file,) = at_hand(form.store)
        return _fitted(form, Call("mixture_fit", file, form.options(form.text, "host")), bands, [command])
    except InputError as error:
        return render("colour/fit.html", job=form.store.id, refusal=refusal(error), bands=bands, commands=[command])


def _fitted(form: Form, call: Call, bands: Sequence[Section] = (), commands: Sequence[str] = ()) -> str:
    name = f"{'spectra' if bands else call.subject.stem}.lcd"
    (model := call.run()).save(form.store.files / name)
    return _described(form, model, call, name, bands, [*commands, call.with_options(output=Path(name)).command])


def open_saved(form: Form) -> str:
    if not (file := form.file("file")):
        raise InputError("drop a saved model here first")
    model, name = MixtureModel.load(file), file.with_suffix(".lcd").name
    os.link(file, form.store.files / name)
    return _described(form, model, Call("mixture_fit"), name, (), ())


def _described(
    form: Form, model: MixtureModel, call: Call, name: str, bands: Sequence[Section], commands: Sequence[str]
) -> str:
    from lcdesign.reports.blends.fit import sections_of

    summary = model.summary()
    form.store.keep(listings.Kept(f"{Path(name).stem}-fit", call, summary))
    # How the table was read comes first here, since a wrong column spoils all the rest.
    answer, *others, comparison = sections_of(model)
    sections = [replace(answer, lines=[*answer.lines, *summary.notes]), *others, replace(comparison, lines=())]
    return render(
        "colour/fit.html", job=form.store.id, name=name, sections=report(sections), bands=bands, commands=commands
    )
