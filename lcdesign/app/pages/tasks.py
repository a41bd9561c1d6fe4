"""Every job that a page can start."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from lcdesign.app.forms import Form
from lcdesign.app.pages import colour, listings, lists, molecule, own_system, pins, textures
from lcdesign.screening.screener import Screener

TASKS: dict[str, Callable[[Form], str]] = {
    "series": molecule.series,
    "changes": molecule.changes,
    "pins": pins.export,
    "screen": lists.screen,
    "check": lists.check,
    "host": lists.host,
    "library": lists.library,
    "measure": lists.measure,
    "export": listings.export,
    "map": colour.ternary_map,
    "recipes": colour.recipes,
    "play": colour.play,
    "table": own_system.fit_table,
    "spectra": own_system.fit_spectra,
    "saved": own_system.open_saved,
    "transitions": textures.transitions,
}


def warm_up() -> None:
    with suppress(Exception):  # the job that needs it will say why
        import_module("lcdesign.reports.look")
        Screener.of()
