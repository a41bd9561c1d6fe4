"""Figures and self-contained HTML pages."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lcdesign.results import Result

TABLES = ("csv", "tsv", "json", "xlsx")
PICTURES = ("html", "png", "svg")


def save(result: "Result", path: Path) -> None:
    """Write a table, structures, a picture or a page, by the extension. Only that writer is imported."""
    kind = path.suffix.lower().lstrip(".")
    if kind in PICTURES:
        import_module(f"lcdesign.reports.{result.report}").write(result.stream(), path, *result.subject)
    elif kind == "sdf":
        import_module("lcdesign.molecules.formats.sdf").write_sdf(result.stream(), path)
    else:
        import_module("lcdesign.files.records").write_file(result.stream(), path)
