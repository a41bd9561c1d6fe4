"""Self-contained HTML pages. Templates escape all text, and the page's policy forbids any request."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from lcdesign.files.atomic import replacing
from lcdesign.files.controls import without_controls
from lcdesign.files.records import rows_of, with_intervals
from lcdesign.reports.headings import heading


def _plain(value: object) -> object:
    """What a template prints. Markup is its own output, and is plain already."""
    return without_controls(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def _plain_json(value: object, **options: Any) -> str:
    return without_controls(json.dumps(value, ensure_ascii=False, **options))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("lcdesign.reports"),
    autoescape=True,
    finalize=_plain,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_function"] = _plain_json
TEMPLATES.globals.update(rows_of=rows_of, heading=heading)


@dataclass(frozen=True)
class Section:
    heading: str = ""
    lines: Sequence[str] = ()
    figure: Any = None
    table: pd.DataFrame | None = None
    code: Sequence[str] = ()
    in_words: bool = False  # whether the table's headings are, with each interval beside its value


def data_address(content: bytes, kind: str) -> str:
    return f"data:image/{'svg+xml' if kind == 'svg' else kind};base64,{base64.b64encode(content).decode()}"


def write_template(template: str, path: Path, **values: Any) -> None:
    with replacing(path) as draft, draft.open("wb") as stream:
        TEMPLATES.get_template(template).stream(values).dump(stream, "utf-8")


def write_report(path: Path, title: str, sections: Sequence[Section]) -> None:
    """A page of all the sections, or for png and svg the first figure."""
    from lcdesign.reports.look import save

    if path.suffix.lower() == ".html":
        write_template("report.html", path, title=title, sections=drawn(sections))
    else:
        save(next(section.figure for section in sections if section.figure), path)


def drawn(sections: Sequence[Section]) -> list[Section]:
    """For a template: each figure as a picture's address, and intervals beside their values."""
    from lcdesign.reports.look import rendered

    return [
        replace(
            one,
            figure=one.figure and data_address(rendered(one.figure, "svg"), "svg"),
            table=with_intervals(one.table) if one.in_words and one.table is not None else one.table,
        )
        for one in sections
    ]
