"""The user's measurements, as each page takes them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from lcdesign.app.calls import Call
from lcdesign.app.forms import Form, at_hand
from lcdesign.app.workspace import Store
from lcdesign.files.tables import Reading
from lcdesign.measurements.own import Measured, read_measured
from lcdesign.quantities import DELTA_EPS
from lcdesign.results import Result
from lcdesign.screening.screener import Screener

ALSO = {"also": DELTA_EPS.name}
_ONE_READING = (
    "A command has one `sheet`, `encoding` and `use` for all its files. "
    "If this one refuses them, save your measurements as a csv file of their own."
)


@dataclass(frozen=True)
class Own:
    upload: Store
    name: str
    reading: dict[str, Any]
    count: int

    @property
    def options(self) -> dict[str, Any]:
        return {"measured": Path(self.name), **self.reading}

    def read(self) -> Measured:
        return read_measured(self.upload.files / self.name, None, Reading(**self.reading))


def own_of(form: Form) -> Own | None:
    return form.measured.kept() if form.measured else None


def taught(store: Store) -> Store:
    """Where the job that read the measurements leaves the screener that learnt from them."""
    return Store(store.desk)


@lru_cache(maxsize=1)
def _screener(measured: Store | None) -> Screener:
    return taught(measured).kept() if measured else Screener.of(**ALSO)


def screener_of(form: Form) -> Screener:
    return _screener(form.measured)


def at_once(call: Call, form: Form, **instead: Any) -> tuple[Call, Result]:
    """With Δε, and from a model that has already learnt the user's compounds."""
    call, own = call.with_options(**ALSO), own_of(form)
    return call.with_options(**own.options if own else {}), call.result(model=screener_of(form), **instead)


def informed(call: Call, form: Form, **instead: Any) -> tuple[Call, Result]:
    """In a job. The measurements are read with their own sheet and columns, whatever those of the call's file."""
    if not (own := own_of(form)):
        return call, call.result(**instead)
    result = call.result(measured=own.read(), **instead)
    has_file = any(isinstance(value, Path) for value in (call.subject, *call.options.values()))
    if has_file and (own.reading or {"sheet", "encoding", "use"}.intersection(call.options)):
        result = replace(result, notes=[*result.notes, _ONE_READING])
    options = {"measured": at_hand(own.upload)[0], **own.reading, **call.options}
    return replace(call, options=options), result
