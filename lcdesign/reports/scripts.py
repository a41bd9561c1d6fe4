"""`lcdesign.report`: the pages and pictures of the command line, for what a verb returned in Python."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.atomic import writing_to
from lcdesign.reports import PICTURES, save
from lcdesign.results import MOLECULES, Result, origin_of


def result_of(answer: Any) -> Result:
    """A table that was cut or edited has lost its verb's result, but its molecules can still be drawn."""
    if not isinstance(answer, pd.DataFrame):
        if not hasattr(answer, "summary"):
            raise InputError(f"give a table or a model that lcdesign returned, and not a {type(answer).__name__}")
        return answer.summary()
    if (origin := origin_of(answer)) and origin.result.report and all(map(answer.equals, origin.result.tables)):
        return replace(origin.result, tables=[answer])
    has_molecules = "canonical_smiles" in answer
    return Result([answer], report=MOLECULES if has_molecules else "", subject=("Molecules", []))


def report(answer: Any, path: str | Path) -> None:
    """Write the page or picture that `--report` gives, or the structures as an SD file.

    Args:
        answer: The table that a verb returned, or a fitted model. Any selection of molecules will do too.
        path: A file whose name ends in .html, .png, .svg or .sdf.

    Example:
        >>> lcdesign.report(lcdesign.series("5CB", "4-8"), "series.png")
    """
    result, path = result_of(answer), Path(path)
    kinds = ["html"] if result.report == MOLECULES else list(PICTURES) if result.report else []
    if isinstance(answer, pd.DataFrame) and "canonical_smiles" in answer:
        kinds.append("sdf")
    if not kinds:
        origin = origin_of(answer)
        if not isinstance(answer, pd.DataFrame) or (origin and not origin.result.report):
            raise InputError("this kind of result has no report")
        raise InputError("a cut or edited table has no report, unless it has molecules in the column canonical_smiles")
    if path.suffix.lower().lstrip(".") not in kinds:
        raise InputError(f"cannot write {path}: end its name in .{', .'.join(kinds)}")
    origin = origin_of(answer)
    with writing_to([path], origin.inputs if origin else ()):
        save(result, path)
